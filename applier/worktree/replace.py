"""Gives one file its new bytes: by a rename, or in place if it has other names, which a rename would cut off."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Iterator
from io import FileIO
from itertools import zip_longest
from pathlib import Path

from applier.errors import InputError
from applier.worktree.change import Change
from applier.worktree.places import has_other_names

_TEMPORARY = ".apply-edit-"


def is_in_place(change: Change) -> bool:
    return change.after is not None and has_other_names(change.path)


def is_torn(change: Change, now: bytes | None) -> bool:
    """Whether these are the bytes of a write in place that stopped half way. A crash may leave zeros too."""
    old, new = change.before or b"", change.after or b""
    if now is None or now in (old, new) or len(now) < min(len(old), len(new)):
        return False
    return all(byte in (before, after, 0, None) for byte, before, after in zip_longest(now, old, new))


@contextlib.contextmanager
def prepared(change: Change) -> Iterator[Callable[[], None]]:
    """Does all that can be done without touching the file, and yields the one step that is left."""
    path, in_place = change.path, is_in_place(change)
    temporary = path.with_name(f"{_TEMPORARY}{os.urandom(6).hex()}")

    def finish() -> None:
        with _explained(path):
            if change.after is None:
                path.unlink()
            elif in_place:
                _overwrite(path, change.before or b"", change.after)
                if change.modes[1] is not None:
                    os.chmod(path, change.modes[1])
            else:
                os.replace(temporary, path)

    try:
        with _explained(path):
            status = None if change.before is None else path.stat()
            # The system lets root write anything, but the mode still says what its owner wants.
            if status and not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
                raise InputError(f"cannot write {path}: it is read-only")
            if change.after is not None and not in_place:
                _save(change, path if status else change.origin, temporary)
        yield finish
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
        remove_empty_folders(change)


def remove_empty_folders(change: Change) -> None:
    for above in change.path.parents[: change.folders]:
        with contextlib.suppress(OSError):  # it stays if it holds anything
            above.rmdir()


def remove_leftovers(folder: Path) -> None:
    """Of a writer that was killed. Under the lock, no living one has any."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_TEMPORARY) and re.fullmatch("[0-9a-f]{12}", name.removeprefix(_TEMPORARY)):
                (folder / name).unlink()


def _save(change: Change, model: Path | None, temporary: Path) -> None:
    """`model` is the file whose owner, attributes and mode it takes over."""
    temporary.parent.mkdir(parents=True, exist_ok=True)
    status, mode = model.stat() if model else None, change.modes[1]
    mode = stat.S_IMODE(status.st_mode) if status and mode is None else mode
    at_first = 0o600 if mode is not None else 0o777 if change.executable else 0o666  # the umask applies to a new file
    with FileIO(temporary, "x", opener=lambda name, flags: os.open(name, flags, at_first)) as file:
        _write_at(file, 0, change.after or b"")
        os.fsync(file.fileno())
    if model and status:
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):  # a user may set the one but not the other
            with contextlib.suppress(OSError, AttributeError):
                os.chown(temporary, owner, group)
        _copy_attributes(model, temporary)
    if mode is not None:
        os.chmod(temporary, mode)


def _copy_attributes(source: Path, target: Path) -> None:
    """On Linux, access lists and security labels are among them."""
    with contextlib.suppress(OSError, AttributeError):
        for name in os.listxattr(source):
            with contextlib.suppress(OSError):
                os.setxattr(target, name, os.getxattr(source, name))


def _overwrite(path: Path, old: bytes, new: bytes) -> None:
    with FileIO(path, "r+") as file:
        try:
            _write_at(file, len(old), new[len(old) :])  # first, so that a full disk stops it while the rest is whole
            _write_at(file, 0, new[: len(old)])
            file.truncate(len(new))
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(len(old))
            _write_at(file, 0, old)
            raise


def _write_at(file: FileIO, position: int, data: bytes) -> None:
    file.seek(position)
    while data:
        data = data[file.write(data) :]


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
