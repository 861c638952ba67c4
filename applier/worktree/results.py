"""How a command ended for each file."""

from typing import Literal, NamedTuple

from applier.errors import ApplyEditError, Reason, Refused
from applier.merged import Note
from applier.worktree.change import Change

Status = Literal["unchanged", "applied", "refused", "error"]


class FileResult(NamedTuple):
    name: str | None  # as in the diff; None if the failure is no file's
    change: Change | None = None
    engine: str | None = None
    error: ApplyEditError | None = None
    confidence: float = 1.0
    notes: tuple[Note, ...] = ()

    @property
    def status(self) -> Status:
        if self.error:
            return "refused" if isinstance(self.error, Refused) else "error"
        return "applied" if self.change and not self.change.is_empty else "unchanged"

    @property
    def diff(self) -> str:
        return self.change.diff(self.name or "") if self.change else ""

    @property
    def patch(self) -> bytes:
        return self.change.patch(self.name or "") if self.change else b""


def all_or_none(results: list[FileResult]) -> list[FileResult]:
    failed = next((result for result in results if result.error), None)
    if failed is None:
        return results
    problem = f"this file was not written, because {failed.name or 'another block'} failed"
    held = Refused(Reason.OTHER_FILE, problem, remedy="All files change or none: mend that one, and send all again")
    return [FileResult(own.name, None, own.engine, held) if own.status == "applied" else own for own in results]
