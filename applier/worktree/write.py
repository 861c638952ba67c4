"""Writes several files, all or none. A reader sees each file old or new, never a part of it."""

import contextlib
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from applier.errors import InputError, Reason, Refused
from applier.worktree import journal
from applier.worktree.change import Change
from applier.worktree.textfile import read_if_there


def write(
    changes: Sequence[Change], folder: Path, *, stage: bool = False, warn: Callable[[str], None] = lambda text: None
) -> None:
    """With an entry in the undo journal of `folder`."""
    changes = [_with_folders(change) for change in changes if not change.is_empty]
    if not changes:
        return
    then = None
    if stage:
        from applier.worktree.staging import Staging

        then = Staging(changes).write

    @contextlib.contextmanager
    def journalled() -> Iterator[None]:
        entry = None
        try:
            entry = journal.record(changes, folder, staged=stage)
        except OSError as error:  # sandboxes often make the git directory read-only
            warn(f"this edit cannot be undone: the journal could not be written ({error.strerror})")
        try:
            yield
        except BaseException:
            if entry and not any(read_if_there(change.path) == change.after for change in changes):
                entry.discard()
            raise

    replace_files(changes, around=journalled(), then=then)


def replace_files(
    changes: Sequence[Change],
    *,
    around: contextlib.AbstractContextManager[None] | None = None,
    then: Callable[[], None] | None = None,
) -> None:
    """`around` encloses the renames. If one fails, or `then` does, the files go back to what they were."""
    with contextlib.ExitStack() as stack:
        _lock({change.path.parents[change.folders] for change in changes}, stack)
        ready = [stack.enter_context(_prepared(change)) for change in changes]
        stack.enter_context(around or contextlib.nullcontext())
        for change in changes:
            if read_if_there(change.path) != change.before:
                problem = f"{change.path.name} changed during the merge"
                raise Refused(Reason.CHANGED, problem, remedy="Run the command again")
        try:
            for put_in_place in ready:
                put_in_place()
            if then:
                then()
        except BaseException:
            for change in changes:
                if read_if_there(change.path) == change.after:
                    with _prepared(change.reversed()) as put_back:
                        put_back()
            raise


def _with_folders(change: Change) -> Change:
    return change._replace(folders=sum(not os.path.lexists(above) for above in change.path.parents))


def _lock(folders: set[Path], stack: contextlib.ExitStack) -> None:
    """The folders, since a rename leaves a file's own lock behind. In one order, so that no two writers deadlock."""
    if sys.platform == "win32":
        return
    import fcntl

    for folder in sorted(folders):
        with contextlib.suppress(OSError):  # some network file systems have no locks
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)


@contextlib.contextmanager
def _prepared(change: Change) -> Iterator[Callable[[], None]]:
    """Puts the new bytes on disk beside the file, and yields the one step that is left."""
    path = change.path
    temporary = path.with_name(f".apply-edit-{os.urandom(6).hex()}")

    def put_in_place() -> None:
        with _explained(path):
            path.unlink() if change.after is None else os.replace(temporary, path)

    try:
        if change.after is not None:
            with _explained(path):
                _save(change, change.after, temporary)
        yield put_in_place
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
        for above in path.parents[: change.folders]:
            with contextlib.suppress(OSError):  # it stays if it holds anything
                above.rmdir()


def _save(change: Change, data: bytes, temporary: Path) -> None:
    status = None if change.before is None else change.path.stat()
    if status and not os.access(change.path, os.W_OK):
        raise InputError(f"cannot write {change.path}: it is read-only")
    temporary.parent.mkdir(parents=True, exist_ok=True)
    mode = 0o600 if status else 0o777 if change.executable else 0o666  # the umask applies to a new file
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if status:
        with contextlib.suppress(PermissionError, AttributeError):
            os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
