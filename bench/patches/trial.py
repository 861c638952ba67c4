"""Applies one commit's patches in a scratch repository."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from applier import ApplyEditError, Decoder, Refused
from applier.merge import Policy
from applier.reply.files import edit_by_reply
from applier.worktree.editor import Editor
from applier.worktree.results import FileResult
from applier.worktree.undo import undo
from applier.worktree.write import write
from bench.patches.commit import Commit, Version
from bench.patches.forms import FORMS

_CUTS = 4  # of each patch


class Outcome(NamedTuple):
    form: str
    verdict: str  # right, wrong, or a refusal's reason; for a patch that is cut off, `cut refused` or `cut applied`
    detail: str = ""


def trial(commit: Commit) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        subprocess.run(["git", "init", "--quiet", "--template="], check=True)
        _check_out(commit)
        subprocess.run(["git", "add", "--force", "--all"], check=True, capture_output=True)
        before = _tree()
        for form, make in FORMS.items():
            if (patch := make(commit)) is not None:
                yield from _cut(form, patch, Random(commit.id))
                yield (outcome := _whole(form, patch, commit, before))
                if outcome.verdict == "wrong":
                    _check_out(commit)


def _check_out(commit: Commit) -> None:
    for path in Path().iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    for name, mode, data in commit.tree(0).values():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if mode == "120000":
            os.symlink(data, name)
        elif mode != "160000":
            Path(name).write_bytes(data)
            Path(name).chmod(int(mode[-3:], 8))


def _tree() -> dict[str, Version]:
    files = (path for path in Path().rglob("*") if path.parts[0] != ".git" and path.is_file())
    return {
        str(own): Version(str(own), "100755" if own.stat().st_mode & 0o100 else "100644", own.read_bytes())
        for own in files
    }


def _results(patch: bytes) -> list[FileResult]:
    try:
        given: str | bytes = patch.decode()
    except UnicodeDecodeError:
        given = patch
    try:
        return edit_by_reply(given, Path.cwd(), Editor(Policy(Decoder(), "structure")))[0]
    except ApplyEditError as error:
        return [FileResult(None, error=error)]


def _whole(form: str, patch: bytes, commit: Commit, before: dict[str, Version]) -> Outcome:
    """It is right if it gives the commit's tree, if `undo` takes that back, and if git takes the printed diff."""
    results = _results(patch)
    for own in results:
        if own.error and (reason := own.error.reason if isinstance(own.error, Refused) else "error") != "other_file":
            return Outcome(form, reason, f"{own.name}: {own.error}")
    write([change for own in results for change in own.changes], Path.cwd())
    after, wanted = _tree(), commit.tree(1)
    if after != wanted:
        return Outcome(form, "wrong", " ".join(own for own in after | wanted if after.get(own) != wanted.get(own)))
    undo(Path.cwd())
    if _tree() != before or not _git_takes(b"".join(own.patch for own in results), "--check"):
        return Outcome(form, "wrong", "in undo, or in the printed diff")
    return Outcome(form, "right")


def _git_takes(patch: bytes, how: str) -> bool:
    """`--check` tries it on the files, and `--numstat` only parses it."""
    command = ["git", "apply", how]
    return subprocess.run(command, input=patch, capture_output=True, check=False).returncode == 0


def _cut(form: str, patch: bytes, rng: Random) -> Iterator[Outcome]:
    """Half of the cuts are at a line's end."""
    for number in range(_CUTS):
        at = rng.randrange(1, len(patch))
        prefix = patch[: patch.rfind(b"\n", 0, at) + 1 if number % 2 else at]
        if prefix and _shows_cut(form, prefix, patch):
            is_refused = any(own.error for own in _results(prefix))
            yield Outcome(
                form, "cut refused" if is_refused else "cut applied", "" if is_refused else repr(prefix[-150:])
            )


def _shows_cut(form: str, prefix: bytes, patch: bytes) -> bool:
    """By the format's grammar, for which git is the judge of its own. A last newline is not missed."""
    prefix += next((ending for ending in (b"\n", b"\r\n") if patch.startswith(ending, len(prefix))), b"")
    if form == "SEARCH":
        return len(re.findall(rb"(?m)^<{7} SEARCH$", prefix)) > len(re.findall(rb"(?m)^>{7} REPLACE$", prefix))
    return prefix != patch if form in ("envelope", "tool calls") else not _git_takes(prefix, "--numstat")
