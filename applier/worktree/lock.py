"""Makes writers take turns. The system frees a lock when its process dies, and no file is left behind."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from applier.errors import InputError
from applier.worktree.places import has_other_names, root_or_folder

_PATIENCE = 120  # seconds; the one before may be running a model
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
                descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
                stack.callback(os.close, descriptor)
                status = os.fstat(descriptor)
                opened[status.st_dev, status.st_ino] = descriptor, path
        for identity in sorted(opened.keys() - _held):  # in one order, so that no two writers wait for each other
            _wait_for(*opened[identity])
            stack.callback(_held.discard, identity)
            _held.add(identity)
        yield


def _wait_for(descriptor: int, path: Path) -> None:
    """Windows and some network file systems have no such locks."""
    if sys.platform == "win32":
        return
    import fcntl

    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.01)
        except OSError:
            return
    raise InputError(f"another process has held the lock on {path} for {_PATIENCE} s")
