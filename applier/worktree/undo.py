"""Reverts the latest entry of the journal, and keeps what was edited since."""

import os
from pathlib import Path

from applier.errors import ApplyEditError, InputError, Reason, Refused
from applier.worktree.carry import carry
from applier.worktree.change import Change
from applier.worktree.journal import Journal
from applier.worktree.places import diff_name, real
from applier.worktree.results import FileResult, all_or_none
from applier.worktree.staging import Staging
from applier.worktree.textfile import read_if_there
from applier.worktree.write import replace_files


def nothing_to_undo() -> Refused:
    return Refused(Reason.NOTHING_TO_UNDO, "no edit is on record here", remedy="Run it where the edit was made")


def undo(folder: Path, *, dry_run: bool = False) -> list[FileResult]:
    journal = Journal.of(folder)
    entry = journal.latest()
    if entry is None:
        raise nothing_to_undo()
    if not os.access(journal.folder, os.W_OK):
        raise InputError(f"cannot write {journal.folder}: it is read-only")
    results = all_or_none([_reverted(change) for change in entry.changes])
    if dry_run or any(result.error for result in results):
        return results
    backwards = [change.reversed() for change in entry.changes]
    unstage = Staging(backwards, undoing=True).write if entry.staged else None
    replace_files([result.change for result in results if result.change and not result.change.is_empty], then=unstage)
    entry.discard()
    return results


def _reverted(applied: Change) -> FileResult:
    name = diff_name(applied.path)
    try:
        now = read_if_there(applied.path)
        return FileResult(name, applied._replace(before=now, after=_without(applied, now, name)))
    except ApplyEditError as error:
        return FileResult(name, error=error)


def _without(applied: Change, now: bytes | None, name: str) -> bytes | None:
    if real(applied.path) != applied.path:
        problem = f"{name} has become a link"
    elif now in (applied.before, applied.after):  # an apply that was cut short leaves some files as they were
        return applied.before
    elif now is None:
        problem = f"{name} has been deleted or moved since"
    elif applied.before is None or applied.after is None:
        problem = f"the edit created {name}, which has been changed since"
    elif (merged := carry(applied.after, applied.before, now, name)) is not None:
        return merged
    else:
        problem = f"the edited lines of {name} have been changed since"
    raise Refused(
        Reason.CONFLICT, problem, remedy="Revert it by hand; `apply-edit undo --forget` passes over this edit"
    )
