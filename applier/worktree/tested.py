"""Keeps or takes back an edit once its test has run. The test, or anyone else, may have changed its files meanwhile.

Another apply is known by its entry in the journal, and stays. Any other change counts as the test's, since a
formatter's cannot be told from an editor's: it joins an edit that passed, and goes with one that failed.
Either way it may be taken back with the edit, so a copy is kept.
"""

import contextlib
import stat
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from applier.errors import ApplyEditError, InputError
from applier.worktree.carry import carry
from applier.worktree.change import Change, all_reversed
from applier.worktree.files import read_if_there
from applier.worktree.journal import Entry, entries_after
from applier.worktree.kept import set_aside
from applier.worktree.lock import locked
from applier.worktree.places import diff_name, real
from applier.worktree.staging import Staging, repository_of
from applier.worktree.undo import revert

_Versions = list[bytes | None]  # of one file: before the later applies, and after each


class OnTrial:
    """An edit that has just been written. No lock is held during its test, which may run apply-edit itself."""

    def __init__(self, entry: Entry, folder: Path, warn: Callable[[str], None]) -> None:
        self._entry, self._folder, self._warn = entry, folder, warn
        self._modes = {change.path: _mode(change.path) for change in entry.changes}
        self._later: list[Entry] = []

    def keep(self) -> list[Change]:
        """The changes as they now stand, which the journal and the index follow."""
        with locked(self._modes):
            entry, final, versions = self._as_recorded(), [], {}
            for change in entry.changes:
                if (found := self._rewritten(change)) and self._may_join(change, found[0]):
                    versions[change.path] = found
                    change = self._followed(change, found[0])
                final.append(change)
            try:
                if versions:
                    entry.amend(final)
                    self._rebase_later(versions)
            except OSError as error:
                self._warn(f"`undo` will not know of that: the journal could not be written ({error.strerror})")
            return final

    def take_back(self) -> list[Path]:
        """Returns the copies of files that held more than the edit."""
        with locked(self._modes):
            entry = self._as_recorded()
            versions = {change.path: self._without(change) for change in entry.changes}
            backs = [self._back(back, versions[back.path][-1]) for back in all_reversed(entry.changes)]
            copies = [
                set_aside(back.path, back.before, self._folder)
                for change, back in zip(entry.changes, backs)
                if back.before is not None and back.before != back.after and not self._is_on_record(change, back.before)
            ]
            _outlast_caches(backs)
            revert(entry._replace(changes=list(map(self._as_staged_now, entry.changes))), backs, self._folder)
            with contextlib.suppress(OSError):  # `undo` merges three-way, so it copes without
                self._rebase_later(versions)
            return copies

    def _as_recorded(self) -> Entry:
        """An earlier apply whose own test has ended may have rebased it."""
        self._later = entries_after(self._entry, self._folder)
        return self._entry.read_again()

    def _later_changes(self, path: Path) -> list[Change]:
        return [change for entry in self._later for change in entry.changes if change.path == path]

    def _is_on_record(self, change: Change, now: bytes | None) -> bool:
        """Whether the applies alone lead to these bytes."""
        chain = [change, *self._later_changes(change.path)]
        return [link.after for link in chain] == [*(link.before for link in chain[1:]), now]

    def _rewritten(self, change: Change) -> _Versions | None:
        """None if the edit stands as it was written, or what became of it cannot be told."""
        with contextlib.suppress(ApplyEditError):
            versions = [_read(change.path)]
            if self._is_on_record(change, versions[0]):
                return None
            for later in reversed(self._later_changes(change.path)):
                versions.insert(0, _carried(later.reversed(), versions[0]))
            if change.after is not None and versions[0] is not None:
                return versions
        self._warn(f"{diff_name(change.path)} was changed during the test, and the diff does not show that")
        return None

    def _may_join(self, change: Change, now: bytes | None) -> bool:
        """Only with a copy, since `undo` will delete what has joined."""
        changed, kept = f"{diff_name(change.path)} was changed during the test", ""
        if now is not None and now not in (change.before, change.after):
            try:
                kept = f". `undo` takes it back too, so it is kept in {set_aside(change.path, now, self._folder)}"
            except OSError:
                self._warn(f"{changed}, and the diff does not show that")
                return False
        self._warn(f"{changed}, and the diff includes that{kept}")
        return True

    def _followed(self, change: Change, now: bytes | None) -> Change:
        entries = change.entries
        if self._entry.staged:
            try:
                staging = Staging([Change(change.path, change.after, now)])
                staging.write()
                entries = entries and staging.changes[0].entries and (entries[0], staging.changes[0].entries[1])
            except ApplyEditError as error:
                self._warn(f"only the edit itself is staged: {error}")
        return change._replace(after=now, entries=entries, encoding=None)

    def _without(self, change: Change) -> _Versions:
        versions = [change.before]
        for later in self._later_changes(change.path):
            versions.append(_carried(later, versions[-1]))
        return versions

    def _back(self, back: Change, wanted: bytes | None) -> Change:
        now, mode = _read(back.path), _mode(back.path)
        old_mode = back.modes[1] or (mode if self._later_changes(back.path) else self._modes[back.path])
        modes = (None, None) if wanted is None or mode == old_mode else (mode, old_mode)
        origin = back.origin if back.origin and back.origin.exists() else None
        return back._replace(before=now, after=wanted, modes=modes, origin=origin)

    def _as_staged_now(self, change: Change) -> Change:
        """So that the index goes back to what it was, even if the test ran `git add`."""
        if not change.entries or self._later_changes(change.path):
            return change
        repository, name = repository_of(change.path, "--stage")
        blob = repository.in_index(name)
        return change._replace(entries=(change.entries[0], f"{blob.mode} {blob.id}" if blob else ""))

    def _rebase_later(self, versions: dict[Path, _Versions]) -> None:
        """Or a later apply whose test fails too would bring back what has just gone."""
        steps = {path: pairwise(found) for path, found in versions.items()}
        for entry in self._later:
            changes = list(entry.changes)
            for at, change in enumerate(changes):
                if change.path in steps:
                    before, after = next(steps[change.path])
                    changes[at] = change._replace(before=before, after=after, entries=None)
            if changes != entry.changes:
                entry.amend(changes)


def _read(path: Path) -> bytes | None:
    if real(path) != path:
        raise InputError(f"{diff_name(path)} has become a link")
    return read_if_there(path)


def _mode(path: Path) -> int | None:
    return stat.S_IMODE(path.stat().st_mode) if path.exists() else None


def _carried(change: Change, onto: bytes | None) -> bytes | None:
    if onto == change.before:
        return change.after
    is_edit = not (change.before is None or change.after is None or onto is None)
    carried = carry(change.before or b"", change.after or b"", onto or b"", change.path.name) if is_edit else None
    if carried is None:
        raise InputError(f"a later apply builds on it in {diff_name(change.path)}")
    return carried


def _outlast_caches(backs: list[Change]) -> None:
    """Python's bytecode cache knows a file by its size and its time in whole seconds, and would keep the edit."""
    for back in backs:
        if back.before and back.after and back.before != back.after and len(back.before) == len(back.after):
            left = int(back.path.stat().st_mtime) + 1.02 - time.time()  # the file system's clock lags by a tick
            time.sleep(left if 0 < left <= 1.02 else 0)
