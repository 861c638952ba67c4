"""Makes writers take turns. The system frees a lock when its process dies, and no file is left behind."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from applier.errors import InputError
from applier.worktree.places import root_or_folder

_PATIENCE = 120  # seconds; the one before may be running a model
_held: set[Path] = set()


@contextlib.contextmanager
def locked(paths: Iterable[Path]) -> Iterator[None]:
    """Locks each file's worktree, or else its folder: a rename would leave the file's own lock behind. It nests."""
    folders = {root_or_folder(next(filter(os.path.isdir, path.parents))) for path in paths}
    with contextlib.ExitStack() as stack:
        for folder in sorted(folders - _held):  # in one order, so that no two writers wait for each other
            with contextlib.suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                lock(descriptor, folder)
                stack.callback(_held.discard, folder)
                _held.add(folder)
        yield


def lock(descriptor: int, path: Path, *, shared: bool = False) -> None:
    """Until the descriptor is closed. Windows and some network file systems have no such locks."""
    if sys.platform == "win32":
        return
    import fcntl

    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.01)
        except OSError:
            return
    raise InputError(f"another process has held the lock on {path} for {_PATIENCE} s")
