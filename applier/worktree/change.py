"""What becomes of one file."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from applier.diff import first_line, unified_diff
from applier.text import valid_unicode, with_line_feeds
from applier.worktree.textfile import TextFile, readable


class Change(NamedTuple):
    """None stands for no file."""

    path: Path  # with symbolic links resolved
    before: bytes | None
    after: bytes | None
    executable: bool = False  # of a file that comes or goes
    folders: int = 0  # how many of the folders above it come or go with it
    encoding: str | None = None  # None where it is not known

    @property
    def is_empty(self) -> bool:
        return self.before == self.after

    def reversed(self) -> "Change":
        return self._replace(before=self.after, after=self.before)

    def patch(self, name: str) -> bytes:
        """With its lines in the file's bytes and its names in the file system's."""
        as_bytes = os.fsencode(name).decode("latin-1")
        if self.before and self.after and not self.is_empty and b"\0" in self.before + self.after:
            from applier.worktree.binary_patch import binary_body

            return first_line(as_bytes).encode("latin-1") + binary_body(self.path, self.before, self.after)
        return self._diff(as_bytes, lambda data: data.decode("latin-1")).encode("latin-1")

    def diff(self, name: str) -> str:
        """For display."""
        encoding = self.encoding or TextFile.decode(max(self.before or b"", self.after or b"", key=len), name).encoding
        return self._diff(valid_unicode(name), lambda data: with_line_feeds(readable(data, encoding)))

    def _diff(self, name: str, decode: Callable[[bytes], str]) -> str:
        old, new = (None if data is None else decode(data) for data in (self.before, self.after))
        return unified_diff(old, new, name, executable=self.executable)
