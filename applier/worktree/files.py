"""Reads files, and never more of one than a limit allows."""

import os
import stat
from pathlib import Path

from applier import limits
from applier.errors import InputError
from applier.worktree.lock import lock


def read_bytes(path: Path, most: int = -1, *, may_be_written: bool = False) -> bytes:
    try:
        with path.open("rb") as file:
            if may_be_written:
                lock(file.fileno(), path, shared=True)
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
    return read_bytes(path, limits.FILE_BYTES + 1, may_be_written=status.st_nlink > 1)


def has_other_names(path: Path) -> bool:
    try:
        return path.stat().st_nlink > 1
    except OSError:
        return False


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
