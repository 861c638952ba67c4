"""The undo journal: one JSON file for each apply, with every file's bytes before and after it.

Release 0.1 reads the entries that record no mode or rename. An `.unfinished` file beside an entry marks a write in
place that may have been cut short.
"""

import binascii
import contextlib
import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from applier.errors import InputError
from applier.worktree.change import Change
from applier.worktree.places import git_directory, worktree_root

VERSION = 2  # which adds `modes` and `origin`
MOST_ENTRIES = 100
MOST_BYTES = 64 << 20  # the newest entry stays, whatever its size
_MOST_FOLDERS = 20  # journals of folders that are in no repository
_UNFINISHED, _PARTIAL = ".unfinished", ".partial"
_ABANDONED = 3600  # seconds after which nobody is still writing an entry


class Entry(NamedTuple):
    changes: Sequence[Change]
    staged: bool
    copies: Sequence[Path]  # the entry's files: one in each journal that has it
    instruction: str | None = None
    time: float = 0.0  # in seconds since the epoch

    @property
    def is_unfinished(self) -> bool:
        """It writes a file in place, and is not known to have come to the end."""
        return any(os.path.exists(copy.with_suffix(_UNFINISHED)) for copy in self.copies)

    def finish(self) -> None:
        for copy in self.copies:
            _remove(copy.with_suffix(_UNFINISHED))
            with contextlib.suppress(OSError):
                _prune(copy.parent)

    def amend(self, changes: Sequence[Change]) -> None:
        """With other bytes for the same files. It keeps its place, and one that has been undone stays gone."""
        if all(change.is_empty for change in changes):
            return self.discard()
        for copy in filter(os.path.exists, self.copies):
            data = json.loads(copy.read_bytes())
            for file, change in zip(data["files"], changes):
                file.update(before=_packed(change.before), after=_packed(change.after), entries=change.entries)
            _store(copy, data)

    def read_again(self) -> "Entry":
        """As another process may have amended it."""
        for copy in self.copies:
            with contextlib.suppress(InputError):
                stored = Journal(copy.parent, copy.parent)._read(copy).changes
                changes = [
                    change._replace(before=now.before, after=now.after, entries=now.entries)
                    for change, now in zip(self.changes, stored)
                ]
                return self._replace(changes=changes)
        return self

    def discard(self) -> None:
        for copy in self.copies:
            _remove(copy)
            _remove(copy.with_suffix(_UNFINISHED))


class Journal(NamedTuple):
    root: Path  # paths under it are stored relative to it, so that a repository can move
    folder: Path

    @classmethod
    def of(cls, folder: Path) -> "Journal":
        if root := worktree_root(folder):
            return cls(root, git_directory(root) / "apply-edit" / "undo")
        import hashlib

        return cls(folder, _state_folder() / hashlib.sha256(os.fsencode(folder)).hexdigest()[:24])

    def latest(self) -> Entry | None:
        while files := _entries(self.folder):
            if entry := self._read_if_there(files[0]):
                return entry
        return None

    def entries(self, after: str = "") -> Iterator[Entry | InputError]:
        """Newest first, down to the one with that name. One that cannot be read does not hide the others."""
        for file in (file for file in _entries(self.folder) if file.name > after):
            try:
                yield from filter(None, [self._read_if_there(file)])
            except InputError as error:
                yield error

    def unfinished(self) -> list[Entry]:
        files = (mark.with_suffix(".json") for mark in self.folder.glob(f"*{_UNFINISHED}"))
        return list(filter(None, map(self._read_if_there, files)))

    def drop_latest(self) -> bool:
        """Also one that cannot be read."""
        for file in _entries(self.folder):
            try:
                self._read(file).discard()
            except InputError:
                file.unlink()
            return True
        return False

    def _read_if_there(self, file: Path) -> Entry | None:
        """Another process may have undone it just now."""
        try:
            return self._read(file)
        except InputError:
            if os.path.lexists(file):
                raise
            return None

    def _read(self, file: Path) -> Entry:
        try:
            data = json.loads(file.read_bytes())
            if data["version"] not in range(1, VERSION + 1):
                raise InputError(f"{file} was written by a newer apply-edit")
            changes = [
                Change(self.root / own["path"], _unpacked(own["before"]), _unpacked(own["after"]),
                       own["executable"], own["folders"], None, tuple(own.get("modes", (None, None))),
                       own.get("origin") and self.root / own["origin"], own.get("entries") and tuple(own["entries"]))
                for own in data["files"]
            ]  # fmt: skip
            copies = [file, *(Path(other) / file.name for other in data["also_in"])]
            when = float(data.get("time") or file.stat().st_mtime)  # release 0.1 kept none
            return Entry(changes, data["staged"], copies, data.get("instruction"), when)
        except (OSError, ValueError, KeyError, TypeError, zlib.error) as error:
            raise InputError(f"cannot read {file} ({error}); `apply-edit undo --forget` drops it") from None

    def _write(self, name: str, entry: Entry, others: Iterable["Journal"]) -> None:
        changes = entry.changes
        files = [
            {
                "path": self._stored(own.path),
                "before": _packed(own.before),
                "after": _packed(own.after),
                "executable": own.executable,
                "folders": own.folders,
                "entries": own.entries,
            }
            | ({"modes": own.modes, "origin": own.origin and self._stored(own.origin)} if _needs_modes(own) else {})
            for own in changes
        ]
        version = VERSION if any(map(_needs_modes, changes)) else 1  # a hook of an older release may share the journal
        data: dict[str, Any] = {"version": version, "time": entry.time, "instruction": entry.instruction}
        data |= {"staged": entry.staged, "files": files, "also_in": [str(other.folder) for other in others]}
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of files that may be private
        _store(self.folder / name, data)

    def _stored(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def _mark_unfinished(self, name: str) -> None:
        (self.folder / name).with_suffix(_UNFINISHED).touch()
        with contextlib.suppress(OSError):  # the entry must outlast a power cut, if the torn file does
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _last_stamp(self) -> int:
        return next((int(stamp) for file in _entries(self.folder) if (stamp := file.name[:20]).isdigit()), 0)


def record(
    changes: Sequence[Change], folder: Path, *, staged: bool, may_tear: bool = False, instruction: str | None = None
) -> Entry:
    """In the journal of `folder`, and of each other worktree that the files are in: `undo` finds it from all."""
    journals = _journals(changes, folder)
    stamp = max(time.time_ns(), *(journal._last_stamp() + 1 for journal in journals))  # clocks are set back
    name = f"{stamp:020}-{os.getpid()}.json"
    entry = Entry(changes, staged, [journal.folder / name for journal in journals], instruction, time.time())
    try:
        for journal in journals:
            journal._write(name, entry, journals - {journal})
            if may_tear:
                journal._mark_unfinished(name)
    except BaseException:
        entry.discard()
        raise
    return entry


def entries_after(entry: Entry, folder: Path) -> list[Entry]:
    """Oldest first, from the journals that `entry` is in."""
    journals = _journals(entry.changes, folder) if entry.copies else ()
    found = (later for journal in journals for later in journal.entries(after=entry.copies[0].name))
    by_name = {later.copies[0].name: later for later in found if isinstance(later, Entry)}
    return [by_name[name] for name in sorted(by_name)]


def _journals(changes: Sequence[Change], folder: Path) -> set[Journal]:
    roots = {root for change in changes if (root := worktree_root(change.path.parent))}
    return {Journal.of(place) for place in (folder, *roots)}


def _store(path: Path, data: dict[str, Any]) -> None:
    partial = path.with_name(f"{path.name}{_PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(json.dumps(data).encode())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _needs_modes(change: Change) -> bool:
    return change.modes != (None, None)


def _entries(folder: Path) -> list[Path]:
    """Newest first."""
    return sorted(folder.glob("*.json"), reverse=True)


def _prune(folder: Path) -> None:
    """An unfinished entry stays: it may hold the only whole copy of a file."""
    total = 0
    for count, file in enumerate(_entries(folder)):
        total += file.stat().st_size
        if count and (count >= MOST_ENTRIES or total > MOST_BYTES) and not file.with_suffix(_UNFINISHED).exists():
            _remove(file)
    for file in folder.glob(f"*{_PARTIAL}"):
        if file.stat().st_mtime < time.time() - _ABANDONED:
            _remove(file)
    if folder.parent == _state_folder():
        import shutil

        for other in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-_MOST_FOLDERS]:
            if not any(other.glob(f"*{_UNFINISHED}")):
                shutil.rmtree(other, ignore_errors=True)


def _remove(file: Path) -> None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        file.unlink()


def _state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")) / "apply-edit" / "undo"


def _packed(data: bytes | None) -> str | None:
    return None if data is None else binascii.b2a_base64(zlib.compress(data, 1), newline=False).decode()


def _unpacked(text: Any) -> bytes | None:
    return None if text is None else zlib.decompress(binascii.a2b_base64(text))
