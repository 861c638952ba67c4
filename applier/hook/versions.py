"""A file's versions as text, whatever git does to them on the way to the disk."""

import os
import shlex
from collections.abc import Iterable
from operator import lt
from pathlib import PurePosixPath

from applier.errors import InputError, Refused
from applier.notebook.shown import as_code
from applier.snippet.markers import may_elide
from applier.text import BOM, with_line_feeds
from applier.worktree.files import read_bytes
from applier.worktree.git import Blob, Difference, Repository
from applier.worktree.textfile import readable

_LARGEST = 4 << 20  # bytes; no model wrote a longer file
_WITHOUT_BOM = ("UTF16LE", "UTF16BE", "UTF32LE", "UTF32BE")


class Versions:
    """Keeps what it has read. None stands for no file, a binary one, or one that is too large."""

    def __init__(self, repository: Repository, names: Iterable[str]) -> None:
        self.repository, self._names = repository, set(names)
        self._stored: dict[str, str | None] = {}  # by id
        self._filtered: dict[Blob, str | None] = {}
        self._conversions: dict[str, dict[str, str]] = {}

    def read(self, blobs: Iterable[Blob | None]) -> None:
        """Many at once cost little more than one."""
        if unread := [blob for blob in blobs if blob and blob.id not in self._stored]:
            found = self.repository.contents(unread, _LARGEST)
            self._stored |= {blob.id: _as_text(found.get(blob.id)) for blob in unread}

    def stored(self, blob: Blob | None) -> str | None:
        self.read([blob])
        return self._stored[blob.id] if blob else None

    def text(self, blob: Blob | None) -> str | None:
        if blob is None or not self.is_filtered(blob.name):
            return self.stored(blob)
        if blob not in self._filtered:
            try:
                self._filtered[blob] = self.decoded(self.repository.checked_out(blob), blob.name)
            except InputError:  # a required filter has failed
                self._filtered[blob] = self.stored(blob)
        return self._filtered[blob]

    def assume(self, blob: Blob, text: str | None) -> None:
        """Spares a run of the filter."""
        self._filtered[blob] = text

    def on_disk(self, name: str) -> bytes | None:
        path = self.repository.root / name
        is_regular = os.path.isfile(path) and not path.is_symlink() and path.stat().st_size <= _LARGEST
        return read_bytes(path) if is_regular else None

    def decoded(self, data: bytes | None, name: str) -> str | None:
        return _as_text(self.missing_bom(data, name) + data) if data is not None and len(data) <= _LARGEST else None

    def missing_bom(self, data: bytes, name: str) -> bytes:
        """A `working-tree-encoding` such as UTF-16LE has none, and without one the text passes for binary."""
        encoding = self._attributes(name).get("working-tree-encoding", "") if b"\0" in data else ""
        plain = encoding.upper().replace("-", "")
        bom = BOM.encode(f"utf-{plain[3:]}") if plain in _WITHOUT_BOM else b""
        return b"" if data.startswith(bom) else bom

    def how_to_print(self, blob: Blob) -> str:
        filtered = f"cat-file --filters --path={shlex.quote(blob.name)}"
        return f"git {filtered if self.is_filtered(blob.name) else 'show'} {blob.id[:12]}"

    def is_filtered(self, name: str) -> bool:
        return "filter" in self._attributes(name)

    def _attributes(self, name: str) -> dict[str, str]:
        if name not in self._conversions:
            self._conversions |= self.repository.conversions({name, *self._names} - self._conversions.keys())
        return self._conversions[name]

    def earlier(self, name: str, text: str, changes: list[Difference]) -> Blob | None:
        """What a changed file was before the changes, under whatever name."""
        if old := next((own.old for own in changes if own.new and own.new.name == name), None):
            return old
        # A snippet is too unlike its file for git to see a rename. The deleted file that it quotes most is the one.
        path, lines = PurePosixPath(name), longer_lines(text)
        deleted = [
            own.old for own in changes if own.old and not own.new and PurePosixPath(own.old.name).suffix == path.suffix
        ]
        self.read(deleted)
        scores = {
            blob: len(lines & longer_lines(self.text(blob) or "")) / max(len(lines), 1)
            + 0.2 * (PurePosixPath(blob.name).name == path.name)
            for blob in deleted
        }
        best, runner_up = [*sorted(scores.values(), reverse=True), 0, 0][:2]
        return max(scores, key=scores.__getitem__) if best >= 0.2 and best > runner_up else None


def _as_text(data: bytes | None) -> str | None:
    try:
        return None if data is None else with_line_feeds(readable(data)).replace("\r\n", "\n").removeprefix(BOM)
    except Refused:
        return None


def may_be_lazy(before: str | None, text: str | None, name: str) -> bool:
    """Rules most files out without a parser."""
    before, text = (as_code(own or "", name)[0] for own in (before, text))
    old, new = (own.split("\n") for own in (before, text))
    if any(map(may_elide, set(new).difference(old))):
        return True
    # A new marker may be spelled like a line that the file had.
    dotted = ([line for line in lines if "..." in line and may_elide(line)] for lines in (old, new))
    return text.count("...") > before.count("...") and lt(*map(len, dotted))


def longer_lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if len(line.strip()) > 8 and not may_elide(line)}
