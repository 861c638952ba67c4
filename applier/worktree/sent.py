"""An edit that was sent for one file, which need not exist."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.merge import exact_steps
from applier.patch.parts import may_create
from applier.snippet.whole import as_new_file
from applier.worktree.editor import Edit, Editor
from applier.worktree.listing import Listing
from applier.worktree.places import root_or_folder
from applier.worktree.plan import Plan
from applier.worktree.results import FileResult
from applier.worktree.textfile import TextFile


class _Sent(NamedTuple):
    snippet: str | bytes
    name: str

    def as_edits(self, text: str) -> Sequence[Edit]:
        return [self.snippet]

    def as_new(self) -> tuple[str | None, Sequence[Edit]]:
        text = TextFile("").read_snippet(self.snippet)
        steps = exact_steps(text, "", self.name)
        if steps and not may_create(steps[0]):
            problem = f"{self.name} does not exist, so a patch cannot edit it"
            raise Refused(Reason.WRONG_FILE, problem, remedy="Send the file's whole text")
        return (None, steps) if steps else (as_new_file(text, self.name), [])


def edit_or_create(path: Path, name: str, snippet: str | bytes, editor: Editor) -> FileResult:
    plan = Plan(Listing(root_or_folder(path.parent)), editor)
    plan.write(path, _Sent(snippet, name))
    return plan.results()[0]._replace(name=name)
