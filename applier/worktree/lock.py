"""Makes writers take turns. The system frees a lock when its process dies, and the worktree gains no file."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from applier.errors import InputError
from applier.worktree.places import has_other_names, root_or_folder

_PATIENCE = 120  # seconds; the one before may be running a model
_IS_WINDOWS = os.name == "nt"
_held: set[tuple[int, int]] = set()


def locked(paths: Iterable[Path]) -> contextlib.AbstractContextManager[None]:
    """Locks each file's worktree, or else its folder: a rename would leave the file's own lock behind."""
    files = set(paths)
    folders = {root_or_folder(next(filter(os.path.isdir, path.parents))) for path in files}
    return holding(folders.union(filter(has_other_names, files)))  # those names may be in other worktrees


@contextlib.contextmanager
def holding(paths: set[Path]) -> Iterator[None]:
    """The lock of each of these files or folders. It nests, on one thread."""
    with contextlib.ExitStack() as stack:
        opened = {}
        for path in paths:
            with contextlib.suppress(OSError):
                descriptor = _opened(path)
                stack.callback(os.close, descriptor)
                status = os.fstat(descriptor)
                opened[status.st_dev, status.st_ino] = descriptor, path
        for identity in sorted(opened.keys() - _held):  # in one order, so that no two writers wait for each other
            _wait_for(*opened[identity])
            stack.callback(_held.discard, identity)
            _held.add(identity)
        yield


def _opened(path: Path) -> int:
    if not _IS_WINDOWS:
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    import tempfile

    status = path.stat()  # Windows opens no folder, and a file's lock would bar our own reads, so a file stands in
    name = f"apply-edit-{status.st_dev}-{status.st_ino}.lock"
    return os.open(Path(tempfile.gettempdir(), name), os.O_RDWR | os.O_CREAT, 0o600)


def _wait_for(descriptor: int, path: Path) -> None:
    """The public `lock_file` opens its path for writing, which no folder allows."""
    import locket

    attempt = partial(locket._lock_file_non_blocking, SimpleNamespace(fileno=lambda: descriptor))
    try:
        with contextlib.suppress(OSError):  # some network file systems have no locks
            locket._acquire_non_blocking(attempt, _PATIENCE, retry_period=0.01, path=path)
    except locket.LockError:
        raise InputError(f"another process has held the lock on {path} for {_PATIENCE} s") from None
