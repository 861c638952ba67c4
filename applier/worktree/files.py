"""Reads files, and never more of one than a limit allows."""

import os
import stat
from pathlib import Path

from applier import limits
from applier.errors import InputError


def read_bytes(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise _unreadable(path, error) from None


def read_file(path: Path) -> bytes:
    """One that is to be edited."""
    try:
        status = path.stat()
    except OSError as error:
        raise _unreadable(path, error) from None
    if not stat.S_ISREG(status.st_mode):  # reading a pipe would wait for ever
        raise InputError(f"cannot read {path}: it is not a regular file")
    limits.check_file_size(status.st_size, path.name)
    if status.st_nlink == 1:
        return read_bytes(path)
    from applier.worktree.lock import holding

    with holding({path}):  # it may be being written in place
        return read_bytes(path)


def read_if_there(path: Path) -> bytes | None:
    try:
        os.lstat(path)
    except FileNotFoundError:
        return None
    except OSError:
        pass  # reading says what is wrong
    return read_file(path)


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot read {path}: {error.strerror}")
