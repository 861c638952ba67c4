"""The versions that files have had since their last commit, as git and the journal know them."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path

from applier import limits
from applier.errors import InputError
from applier.patterns import lazy
from applier.worktree.change import Change

_SECONDS = 5
_MOST_ENTRIES = 30  # of the journal, each of which takes time to unpack
_FOUND = lazy(r"[0-9a-f]+ (\w+) (\d+)")


class Past:
    """Of files that have all been read by now. git and the journal are asked once for them all, and only if need be."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = set(paths)
        self._stored: dict[Path, dict[Path, list[bytes]] | None] = {}  # by worktree
        self._journalled: dict[Path, Iterator[list[Change]]] = {}

    def in_git(self, path: Path, root: Path) -> list[bytes]:
        """HEAD's and the index's, as stored. None of a file that is untracked or unmerged, or if git fails."""
        if root not in self._stored:
            self._stored[root] = _in_git([own for own in self._paths if own.is_relative_to(root)], root)
        stored = self._stored[root]
        if stored is None and len(self._paths) > 1:  # another file may be the trouble
            stored = _in_git([path], root)
        return (stored or {}).get(path, [])

    def our_edits(self, path: Path, root: Path, since: bytes) -> list[tuple[bytes, bytes]]:
        """The file before and after each of our recent edits, oldest first."""
        self._journalled[root], entries = tee(self._journalled.get(root) or self._recent(root))
        found: list[tuple[bytes, bytes]] = []
        for changes in entries:
            found += [(own.before or b"", own.after or b"") for own in changes if own.path == path]
            if found and since in found[-1]:
                break
        return found[::-1]

    def _recent(self, root: Path) -> Iterator[list[Change]]:
        from applier.worktree.journal import Journal

        with contextlib.suppress(OSError):
            for entry in islice(Journal.of(root).entries(), _MOST_ENTRIES):
                changes = () if isinstance(entry, InputError) else entry.changes  # `undo` reports a damaged one
                yield [own for own in changes if own.path in self._paths]


def _in_git(paths: list[Path], root: Path) -> dict[Path, list[bytes]] | None:
    """None if git fails. One direct call: importing GitPython would double the command's time."""
    import subprocess

    names = {path: name for path in paths if b"\n" not in (name := os.fsencode(path.relative_to(root).as_posix()))}
    try:
        output = subprocess.run(
            ["git", "cat-file", "--batch"],
            input=b"".join(b":0:%b\nHEAD:%b\n" % (name, name) for name in names.values()),
            cwd=root,
            env=os.environ | {"GIT_NO_LAZY_FETCH": "1"},
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    blobs = _blobs(output)
    return {
        path: list(dict.fromkeys(filter(None, (committed, staged))))  # `git add -N` stores an empty one
        for path, staged, committed in zip(names, blobs, blobs)
        if staged is not None
    }


def _blobs(output: bytes) -> Iterator[bytes | None]:
    """One for each name that was asked for; None if it is missing, too large, or no file."""
    position = 0
    while start := output.find(b"\n", position) + 1:
        found = _FOUND.fullmatch(output[position : start - 1].decode("latin-1"))
        size = int(found[2]) if found else 0
        yield output[start : start + size] if found and found[1] == "blob" and size <= limits.FILE_BYTES else None
        position = start + size + bool(found)
