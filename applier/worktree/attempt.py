"""An edit that has been merged into a file on disk, and whether it can have been written from an old read."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from applier.errors import ApplyEditError
from applier.merge import exact_steps
from applier.merged import Merged
from applier.patch.parts import Step, may_create
from applier.worktree.textfile import TextFile

if TYPE_CHECKING:
    from applier.worktree.picked import FilePicks


class Attempt(NamedTuple):
    """An edit, and its merge into the file as it is."""

    path: Path
    name: str
    file: TextFile
    steps: Sequence[Step | str]
    instruction: str | None
    merged: Merged
    picks: "FilePicks | None"

    @property
    def is_exact(self) -> bool:
        """Each step quoted the file as it is."""
        is_guessed = any(note.kind == "misquoted" for note in self.merged.notes)
        return not is_guessed and not any(isinstance(step, str) or may_create(step) for step in self.steps)


def steps_of(edits: Sequence[Step | str], text: str, name: str) -> list[Step | str]:
    found: list[Step | str] = []
    for edit in edits:
        read = None
        with contextlib.suppress(ApplyEditError):  # it may have needed its letters mended, or the edit before it
            read = exact_steps(edit, text, name) if isinstance(edit, str) else None
        found += read or [edit]
    return found
