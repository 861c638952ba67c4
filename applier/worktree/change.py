"""What becomes of one file."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Change(NamedTuple):
    """None stands for no file."""

    path: Path  # with symbolic links resolved
    before: bytes | None
    after: bytes | None
    executable: bool = False  # of a file that comes or goes
    folders: int = 0  # how many of the folders above it come or go with it
    encoding: str | None = None  # None where it is not known
    modes: tuple[int | None, int | None] = (None, None)  # before and after; None where the edit leaves it open
    origin: Path | None = None  # the file that is renamed to it, which has a change of its own
    entries: tuple[str, str] | None = None  # if it is staged, the index's mode and id for it before and after

    @property
    def is_empty(self) -> bool:
        return self.before == self.after and (self.before is None or self.modes[0] == self.modes[1])

    def reversed(self) -> "Change":
        return self._replace(
            before=self.after,
            after=self.before,
            modes=self.modes[::-1],
            origin=None,
            entries=self.entries and self.entries[::-1],
        )

    def git_mode(self, side: int) -> str:
        """Before (0) or after (1)."""
        mode = self.modes[side]
        return "100755" if (self.executable if mode is None else mode & 0o100) else "100644"


def all_reversed(changes: Sequence[Change]) -> list[Change]:
    """With each rename going back."""
    renamed = {change.origin: change.path for change in changes}
    return [change.reversed()._replace(origin=renamed.get(change.path)) for change in changes]
