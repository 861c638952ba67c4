"""Writes several files, all or none, with an entry in the undo journal."""

import contextlib
import itertools
import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from applier.errors import InputError, Reason, Refused
from applier.worktree import journal
from applier.worktree.change import Change
from applier.worktree.files import read_if_there
from applier.worktree.lock import locked
from applier.worktree.places import root_or_folder
from applier.worktree.replace import is_in_place, is_torn, prepared, remove_leftovers


def write(
    changes: Sequence[Change],
    folder: Path,
    *,
    stage: bool = False,
    instruction: str | None = None,
    warn: Callable[[str], None] = lambda text: None,
) -> journal.Entry | None:
    """The entry goes into the journal of `folder`, before any file is touched. None if nothing changes."""
    changes = [change for change in changes if not change.is_empty]
    if not changes:
        return None
    with locked(change.path for change in changes):
        changes = list(map(_with_folders, changes))
        check_untouched(changes)
        _check_distinct(changes)
        then = None
        if stage:
            from applier.worktree.staging import Staging

            staging = Staging(changes)
            changes, then = staging.changes, staging.write
        entry = recorded(changes, folder, staged=stage, instruction=instruction, warn=warn)
        try:
            replace_files(changes, then=then)
        except BaseException as error:
            if entry and not any(map(_was_written, changes)):
                entry.discard()
            elif entry and isinstance(error, InputError):
                raise InputError(f"{error}. Part of the edit is written; `apply-edit undo` takes it back") from None
            raise
        if entry:
            entry.finish()
        return entry or journal.Entry(changes, stage, [])


def recorded(
    changes: Sequence[Change],
    folder: Path,
    *,
    staged: bool,
    instruction: str | None = None,
    warn: Callable[[str], None] = lambda text: None,
) -> journal.Entry | None:
    in_place = next(filter(is_in_place, changes), None)
    try:
        return journal.record(changes, folder, staged=staged, may_tear=in_place is not None, instruction=instruction)
    except OSError as error:  # sandboxes often make the git directory read-only
        cause = f"the journal could not be written ({error.strerror})"
        if in_place:
            raise InputError(f"{in_place.path.name} has hard links, so it needs a copy first, and {cause}") from None
        origins = {change.origin for change in changes}
        if gone := next((own for own in changes if own.before and own.after is None and own.path not in origins), None):
            raise InputError(f"{gone.path.name} is to be deleted, so it needs a copy first, and {cause}") from None
        warn(f"this edit cannot be undone: {cause}")
        return None


def replace_files(changes: Sequence[Change], *, then: Callable[[], None] | None = None) -> None:
    """Call it under the lock. If one file fails, or `then` does, the others go back to what they were."""
    for folder in {change.path.parent for change in changes}:
        remove_leftovers(folder)
    with contextlib.ExitStack() as stack:
        in_order = sorted(changes, key=lambda change: change.after is None)  # a renamed file is never nowhere
        ready = [stack.enter_context(prepared(change)) for change in in_order]
        check_untouched(changes)  # an editor takes no lock
        try:
            for finish in ready:
                finish()
            if then:
                then()
        except BaseException:
            stack.close()  # on a full disk, the way back needs the room
            for change in changes:
                if read_if_there(change.path) == change.after:
                    with prepared(change.reversed()) as put_back:
                        put_back()
            raise


def check_untouched(changes: Sequence[Change]) -> None:
    for change in changes:
        if read_if_there(change.path) != change.before:
            problem = f"{change.path.name} was changed by someone else during the merge"
            raise Refused(Reason.CHANGED, problem, remedy="Read it again, and make the edit for it as it is now")


def _check_distinct(changes: Sequence[Change]) -> None:
    for one, other in itertools.combinations(filter(is_in_place, changes), 2):
        if one.after != other.after and one.path.samefile(other.path):
            problem = f"{one.path.name} and {other.path.name} are hard links to one file, with an edit each"
            raise Refused(Reason.CONFLICT, problem, remedy="Send both edits under one of the names")


def _was_written(change: Change) -> bool:
    now = read_if_there(change.path)
    return (
        now == change.after != change.before or _has_new_mode(change) or (is_in_place(change) and is_torn(change, now))
    )


def _has_new_mode(change: Change) -> bool:
    return change.before == change.after and stat.S_IMODE(change.path.stat().st_mode) == change.modes[1]


def _with_folders(change: Change) -> Change:
    """As in git, a deleted file takes the folders along that it leaves empty, but not the current one."""
    if change.after is None:
        kept = (Path.cwd(), root_or_folder(change.path.parent))
        below = [above for above in change.path.parents if not any(own.is_relative_to(above) for own in kept)]
        return change._replace(folders=len(below))
    return change._replace(folders=sum(not os.path.lexists(above) for above in change.path.parents))
