"""How a command ended for each file."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from applier.errors import ApplyEditError, Reason, Refused
from applier.merged import Note, sureness
from applier.worktree.change import Change
from applier.worktree.shown import Shown

Status = Literal["unchanged", "applied", "refused", "error"]


class FileResult(NamedTuple):
    name: str | None  # as in the diff; None if the failure is no file's
    change: Change | None = None
    engine: str | None = None
    error: ApplyEditError | None = None
    confidence: float = 1.0
    notes: tuple[Note, ...] = ()
    source: "FileResult | None" = None  # of the name that it had before a rename
    takes_from: Path | None = None  # the file whose content moves here, where that is no plain rename

    @property
    def status(self) -> Status:
        if self.error:
            return "refused" if isinstance(self.error, Refused) else "error"
        return "applied" if self.change and not self.change.is_empty else "unchanged"

    @property
    def changes(self) -> list[Change]:
        return [own.change for own in (self, self.source) if own and own.change]

    @property
    def diff(self) -> str:
        return self._shown.diff() if self._shown else ""

    @property
    def diff_to_read(self) -> str:
        return self._shown.diff(of_cells=True) if self._shown else ""

    @property
    def patch(self) -> bytes:
        return self._shown.patch() if self._shown else b""

    @property
    def _shown(self) -> Shown | None:
        change, name, source = self.change, self.name or "", self.source
        if change is None or change.is_empty:
            return None
        if source is None or source.change is None:
            return Shown(change, name, name)
        moved = change._replace(before=source.change.before, modes=(source.change.modes[0], change.modes[1]))
        return Shown(moved, source.name or "", name)


def with_renames(results: list[FileResult]) -> list[FileResult]:
    """The two ends of a rename become one result."""
    gone = {
        own.change.path: own
        for own in results
        if own.change and own.change.before is not None and own.change.after is None
    }
    sources = [
        gone.pop(own.change.origin, None) if own.change and own.change.origin and own.change.before is None else None
        for own in results
    ]
    return [
        own._replace(source=source) for own, source in zip(results, sources) if not any(own is one for one in sources)
    ]


def linked(results: list[FileResult]) -> list[list[FileResult]]:
    """In groups between which no content moves. A part of a group could drop a file that was only to move."""
    groups: list[list[FileResult]] = []
    for result in results:
        joined = [group for group in groups if any(_paths(own) & _paths(result) for own in group)]
        at = groups.index(joined[0]) if joined else len(groups)
        groups[at:] = [
            [*(own for group in joined for own in group), result],
            *(group for group in groups[at:] if group not in joined),
        ]
    return groups


def _paths(result: FileResult) -> set[Path]:
    return set(filter(None, [result.takes_from, *(change.path for change in result.changes)]))


def all_or_none(results: list[FileResult]) -> list[FileResult]:
    failed = next((result for result in results if result.error), None)
    if failed is None:
        return results
    problem = f"this file was not written, because {failed.name or 'another block'} failed"
    held = Refused(Reason.OTHER_FILE, problem, remedy="All files change or none: mend that one, and send all again")
    return [FileResult(own.name, None, own.engine, held) if own.status == "applied" else own for own in results]


def as_json(result: FileResult) -> dict[str, Any]:
    """One entry of `files`."""
    from dataclasses import asdict

    refusal = result.error if isinstance(result.error, Refused) else None
    readings = refusal.readings if refusal and refusal.reason is Reason.AMBIGUOUS else None
    return {
        "path": result.name,
        "status": result.status,
        "engine": result.engine,
        "diff": result.diff,
        "reason": refusal and refusal.reason,
        "message": result.error and one_line(result.error),
        "candidates": list(map(asdict, refusal.candidates if refusal else ())),
        **sureness(0.0 if result.error else result.confidence, result.notes),
        **({} if readings is None else {"readings": list(map(asdict, readings))}),
        **({"renamed_from": result.source.name} if result.source else {}),
    }


def one_line(error: ApplyEditError) -> str:
    return " ".join(str(error).split("\n"))
