"""The versions that a file has had since its last commit, as git and the journal know them."""

import contextlib
import os
import subprocess
from itertools import islice
from pathlib import Path

from applier import limits
from applier.errors import InputError

_SECONDS = 5
_MOST_ENTRIES = 30  # of the journal, each of which takes time to unpack


def in_git(path: Path, root: Path) -> list[bytes]:
    """HEAD's and the index's, as stored. None of a file that is untracked or unmerged, or if git fails.

    One direct call: importing GitPython would double the command's time.
    """
    name = os.fsencode(path.relative_to(root).as_posix())
    try:
        output = subprocess.run(
            ["git", "cat-file", "--batch"],
            input=b":0:%b\nHEAD:%b\n" % (name, name),
            cwd=root,
            env=os.environ | {"GIT_NO_LAZY_FETCH": "1"},
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    found: list[bytes] = []
    while output:
        header, _, output = output.partition(b"\n")
        *kind, size = header.split(b" ")[1:] or [b""]
        if kind != [b"blob"] or not size.isdigit() or int(size) > limits.FILE_BYTES:
            break
        found.insert(0, output[: int(size)])
        output = output[int(size) + 1 :]
    return list(dict.fromkeys(filter(None, found)))  # `git add -N` stores an empty one


def our_edits(path: Path, root: Path, since: bytes) -> list[tuple[bytes, bytes]]:
    """The file before and after each of our recent edits, oldest first."""
    from applier.worktree.journal import Journal

    found: list[tuple[bytes, bytes]] = []
    with contextlib.suppress(OSError):
        for entry in islice(Journal.of(root).entries(), _MOST_ENTRIES):
            changes = () if isinstance(entry, InputError) else entry.changes  # `undo` reports a damaged one
            found += [(own.before or b"", own.after or b"") for own in changes if own.path == path]
            if found and since in found[-1]:
                break
    return found[::-1]
