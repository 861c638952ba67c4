"""Carries an edit of one version of a file onto another version, three-way."""

import contextlib
import tempfile
from pathlib import Path

from applier.errors import InputError, Refused
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.worktree.git import Repository
from applier.worktree.textfile import TextFile, readable

_MOST_CONFLICTS = 127  # git's exit code counts them up to here; above is an error


def carry(before: bytes, after: bytes, onto: bytes, name: str) -> bytes | None:
    """None on a conflict. Edits of neighbouring lines are one, as in git, and so are two that break the syntax."""
    if onto in (before, after):
        return after
    if before == after:
        return onto
    if b"\0" in before:
        with contextlib.suppress(Refused):  # it is binary
            return _as_utf8(before, after, onto, name)
        return None
    if b"\0" in onto:
        return None
    if not any(b"\n" in data for data in (before, after, onto)) and b"\r" in onto:  # to git, each is one line
        before, after, onto = (data.replace(b"\r", b"\n") for data in (before, after, onto))
        carried = carry(before, after, onto, name)
        return carried and carried.replace(b"\n", b"\r")
    with tempfile.TemporaryDirectory() as folder:
        for file, data in (("onto", onto), ("before", before), ("after", after)):
            Path(folder, file).write_bytes(data)
        code, merged, errors = Repository(Path(folder)).attempt("merge-file", "--stdout", "onto", "before", "after")
    if not 0 <= code <= _MOST_CONFLICTS:
        raise InputError(f"git merge-file failed: {errors.decode(errors='replace').strip()}")
    return None if code or (_breaks(onto, merged, name) and not _breaks(before, after, name)) else merged


def _as_utf8(before: bytes, after: bytes, onto: bytes, name: str) -> bytes | None:
    """git takes UTF-16 for binary."""
    files = [TextFile.decode(data, name) for data in (before, after, onto)]
    if len({file.encoding for file in files}) > 1:
        return None
    before, after, onto = (file.text.encode(errors="surrogatepass") for file in files)
    carried = carry(before, after, onto, name)
    return carried and files[0].encode(carried.decode(errors="surrogatepass"))


def _breaks(old: bytes, new: bytes, name: str) -> bool:
    return SyntaxCheck(Source(readable(old), name)).new_error(readable(new)) is not None


def with_endings_of(model: bytes, data: bytes) -> bytes:
    """Under `autocrlf`, git's version of a file and the one on disk may differ in nothing else."""
    wanted, held = _only_ending(model), _only_ending(data)
    return data.replace(held, wanted) if wanted and held else data


def _only_ending(data: bytes) -> bytes | None:
    feeds, pairs = data.count(b"\n"), data.count(b"\r\n")
    if not feeds or 0 < pairs < feeds or b"\0" in data:
        return None
    return b"\r\n" if pairs else b"\n"
