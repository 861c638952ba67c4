"""Reverts the latest entry of the journal, and keeps what was edited since."""

import contextlib
import os
from pathlib import Path

from applier.errors import ApplyEditError, InputError, Reason, Refused
from applier.worktree.carry import carry
from applier.worktree.change import Change, all_reversed
from applier.worktree.files import read_if_there
from applier.worktree.journal import Entry, Journal
from applier.worktree.lock import locked
from applier.worktree.places import diff_name, real
from applier.worktree.replace import is_in_place, is_torn, remove_empty_folders, remove_leftovers
from applier.worktree.results import FileResult, all_or_none, with_renames
from applier.worktree.staging import Staging
from applier.worktree.textfile import TextFile
from applier.worktree.write import recorded, replace_files


def nothing_to_undo() -> Refused:
    return Refused(Reason.NOTHING_TO_UNDO, "no edit is on record here", remedy="Run it where the edit was made")


def undo(folder: Path, *, dry_run: bool = False) -> list[FileResult]:
    journal = Journal.of(folder)
    while entry := journal.latest():
        if not os.access(journal.folder, os.W_OK):
            raise InputError(f"cannot write {journal.folder}: it is read-only")
        with locked(change.path for change in entry.changes):
            if journal.latest() != entry:  # another process had its turn first
                continue
            results = all_or_none(_all_reverted(entry))
            if not dry_run and not any(result.error for result in results):
                revert(entry, [result.change for result in results if result.change], folder)
            return with_renames(results)
    raise nothing_to_undo()


def check_not_torn(path: Path, data: bytes) -> None:
    """An edit on top of half a write would bury it."""
    for journal in {Journal.of(Path.cwd()), Journal.of(path.parent)}:
        for change in (change for entry in journal.unfinished() for change in entry.changes):
            if os.path.exists(change.path) and path.samefile(change.path) and is_torn(change, data):
                raise InputError(f"a write of {path.name} was cut short; `apply-edit undo` makes it whole again")


def revert(entry: Entry, reverts: list[Change], folder: Path) -> None:
    """Call it under the lock, with a change for each of the entry's. The entry then leaves the journal."""
    unstage = Staging(all_reversed(entry.changes), undoing=True).write if entry.staged else None
    needed = [change for change in reverts if not change.is_empty]
    if any(map(is_in_place, needed)):
        # Should this be cut short, the next `undo` finishes it, by an entry that has the later edits too.
        pending = [old if own.after == old.before else own.reversed() for old, own in zip(entry.changes, reverts)]
        renewed = recorded(pending, folder, staged=entry.staged, instruction=entry.instruction) or entry
        entry.discard()
        entry = renewed
    try:
        replace_files(needed, then=unstage)
    except BaseException:
        if not any(is_torn(change, read_if_there(change.path)) for change in entry.changes):
            entry.finish()  # or a later edit by hand could be taken for half a write
        raise
    for change in reversed(entry.changes):  # an apply that was killed may have got no further than these
        remove_leftovers(change.path.parent)
        remove_empty_folders(change)
    entry.discard()


def _all_reverted(entry: Entry) -> list[FileResult]:
    applied, backs = {own.path: own for own in entry.changes}, all_reversed(entry.changes)
    for back in backs:
        if back.origin:
            applied[back.path], applied[back.origin] = _with_later_edits(applied[back.path], applied[back.origin])
    return [_reverted(applied[back.path], back, may_be_torn=entry.is_unfinished) for back in backs]


def _with_later_edits(gone: Change, moved: Change) -> tuple[Change, Change]:
    """The two ends of a rename. What was edited under the new name goes back to the old one."""
    with contextlib.suppress(ApplyEditError):
        now = read_if_there(moved.path)
        if now is not None and (kept := carry(moved.after or b"", gone.before or b"", now, gone.path.name)) is not None:
            return gone._replace(before=kept), moved._replace(after=now)
    return gone, moved


def _reverted(applied: Change, back: Change, *, may_be_torn: bool) -> FileResult:
    name = diff_name(applied.path)
    try:
        now = read_if_there(applied.path)
        if may_be_torn and is_torn(applied, now):
            encoding = TextFile.decode(applied.before or b"", name).encoding
            return FileResult(name, back._replace(before=now, encoding=encoding))
        after = _without(applied, now, name)
        is_as_it_was = now == after and back.before != back.after  # an apply that was cut short got no further
        return FileResult(
            name, back._replace(before=now, after=after, modes=(None, None) if is_as_it_was else back.modes)
        )
    except ApplyEditError as error:
        return FileResult(name, error=error)


def _without(applied: Change, now: bytes | None, name: str) -> bytes | None:
    if real(applied.path) != applied.path:
        problem = f"{name} has become a link"
    elif now in (applied.before, applied.after):  # an apply that was cut short leaves some files as they were
        return applied.before
    elif now is None:
        problem = f"{name} has been deleted or moved since"
    elif applied.after is None:
        problem = f"the edit deleted {name}, and another file has that name now"
    elif applied.before is None:
        problem = f"the edit created {name}, which has been changed since"
    elif (merged := carry(applied.after, applied.before, now, name)) is not None:
        return merged
    else:
        problem = f"the edited lines of {name} have been changed since"
    raise Refused(
        Reason.CONFLICT, problem, remedy="Revert it by hand; `apply-edit undo --forget` passes over this edit"
    )
