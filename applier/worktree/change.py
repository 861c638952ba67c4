"""What becomes of one file."""

from pathlib import Path
from typing import NamedTuple

from applier.diff import unified_diff
from applier.worktree.textfile import encoding_of


class Change(NamedTuple):
    """None stands for no file."""

    path: Path  # with symbolic links resolved
    before: bytes | None
    after: bytes | None
    executable: bool = False  # of a file that comes or goes
    folders: int = 0  # how many of the folders above it come or go with it

    @property
    def is_empty(self) -> bool:
        return self.before == self.after

    def reversed(self) -> "Change":
        return self._replace(before=self.after, after=self.before)

    def patch(self, name: str) -> bytes:
        """With its lines in the file's bytes and its names in the file system's."""
        as_bytes = name.encode(errors="surrogateescape").decode("latin-1")
        return self._diff(as_bytes, "latin-1").encode("latin-1")

    def diff(self, name: str) -> str:
        """For display."""
        return self._diff(name, encoding_of((self.before or b"") + b"\n" + (self.after or b"")))

    def _diff(self, name: str, encoding: str) -> str:
        old, new = (None if data is None else data.decode(encoding) for data in (self.before, self.after))
        return unified_diff(old, new, name, executable=self.executable)
