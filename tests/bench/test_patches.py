"""The property that `bench.patches` measures on public repositories, on a history made here."""

import os
import subprocess
from pathlib import Path
from random import Random

import pytest

from bench.patches.commit import read_commit
from bench.patches.forms import FORMS
from bench.patches.trial import trial
from tests.commands import MODULE, command, commit, edited, git, put

NOISE = Random(0).randbytes(3000) + b"\0"
AWKWARD = "-- \n--- a\n+++ b\n@@ -1 +1 @@\n```\n=======\n*** End Patch\n\\ no\n"
BEFORE = {
    "a.py": MODULE.encode(),
    "notes é.txt": AWKWARD.encode(),
    "dos.bat": b"@echo off\r\ncall one\r\ncall two\r\n",
    "old/deep/open.txt": b"one\ntwo",
    "latin.txt": b"caf\xe9\nth\xe9\n",
    "logo.bin": NOISE,
    "empty": b"",
}


def write(name, data):
    Path(name).write_bytes(data)


CHANGES = {
    "edits": lambda: (
        put("a.py", edited(MODULE, "alpha", "delta")),
        put("notes é.txt", AWKWARD.replace("-- \n", "++ x\n")),
    ),
    "line endings stay": lambda: put("dos.bat", "@echo off\r\ncall one\r\ncall new\r\ncall two\r\n"),
    "line endings change": lambda: put("dos.bat", "@echo off\ncall one\ncall two\n"),
    "an open last line": lambda: put("old/deep/open.txt", "one\nTWO"),
    "a last newline comes": lambda: put("old/deep/open.txt", "one\ntwo\n"),
    "a lone carriage return": lambda: put("a.py", MODULE + "# one\rtwo\n"),
    "a legacy encoding": lambda: write("latin.txt", b"caf\xe9\nr\xf4ti\nth\xe9\n"),
    "a binary delta": lambda: write("logo.bin", NOISE[:1000] + b"new" + NOISE[1000:]),
    "binary files come and go": lambda: (os.remove("logo.bin"), write("icon.bin", b"\0\1\2")),
    "renames": lambda: (
        os.renames("a.py", "my pkg/b.py"),
        put("my pkg/b.py", edited(MODULE, "beta")),
        os.rename("logo.bin", "l.bin"),
    ),
    "deletions": lambda: (os.remove("old/deep/open.txt"), os.remove("empty"), os.remove("notes é.txt")),
    "new files": lambda: (put("pkg/__init__.py", ""), put("Procfile", "web: run\n")),
    "a mode": lambda: os.chmod("a.py", 0o755),
}


@pytest.mark.parametrize("change", CHANGES)
def test_each_format_gives_the_commits_tree_and_no_cut_one_is_applied(repo, monkeypatch, change):
    monkeypatch.chdir(repo)
    for role in ("AUTHOR", "COMMITTER"):  # the commit's id decides where a patch is cut
        monkeypatch.setenv(f"GIT_{role}_DATE", "2024-01-01T00:00:00Z")
    for name, data in BEFORE.items():
        put(name, "")
        write(name, data)
    commit()
    CHANGES[change]()
    commit()
    made = read_commit(repo / ".git", git("rev-parse", "HEAD").strip())
    # With no ids, a hunk that stops early cannot always be told from one that is miscounted.
    outcomes = [own for own in trial(made) if own[:2] != ("diff with no ids", "cut applied")]
    assert [own for own in outcomes if own.verdict not in ("right", "cut refused")] == []
    assert [own.form for own in outcomes if own.verdict == "right"] == [name for name in FORMS if FORMS[name](made)]


def test_every_prefix_that_git_cannot_parse_is_refused(project):
    CHANGES["edits"]()
    os.rename("a.py", "b.py")
    git("add", "--all")
    patch = git("diff", "--cached", "--find-renames")
    git("reset", "--hard")
    prefixes = [patch[:size] for size in range(1, len(patch) - 1) if patch[size] != "\n"]
    parses = [
        subprocess.run(["git", "apply", "--numstat"], input=own.encode(), capture_output=True) for own in prefixes
    ]
    cut = [own for own, done in zip(prefixes, parses) if done.returncode]
    assert (len(cut) > 300, [own for own in cut if command("--dry-run", stdin=own).code != 1]) == (True, [])
