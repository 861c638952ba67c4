"""`apply-edit < reply.md`."""

import json
import os
from pathlib import Path

import pytest

from applier import Decoder
from applier.merge import Policy
from applier.worktree.editor import Editor
from bench.replies import grade
from tests.commands import KEEP, MODULE, command, commit, edited, git, put, read, snippet, tree

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "cases" / "replies.jsonl").read_bytes().splitlines()]
BETA = f"```python:a.py\n{snippet('beta')}```\n"


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reply(case):
    assert grade(case, Editor(Policy(Decoder(), "structure")))[0] == case.get("outcome", "right")


def test_the_patch_makes_the_written_files_and_the_rest_is_listed(project):
    reply = f"Two things.\n\n{BETA}\n**pkg/__init__.py**\n```python\n```\n```sh\n# run.sh\necho hi\n```\n```sh\npytest\n```\n"
    done = command("--output", project.parent / "patch", stdin=reply)
    written = tree()
    assert written == {
        "a.py": edited(MODULE, "beta").encode(),
        "pkg": None,
        "pkg/__init__.py": b"",
        "run.sh": b"echo hi\n",
    }
    assert done.err.splitlines() == [
        "apply-edit: skipped line 1: prose: Two things.",
        "apply-edit: skipped line 19: sh block that names no file: pytest",
    ]
    again = command("--json", stdin=reply).json
    assert (again["status"], [own["line"] for own in again["skipped"]], tree()) == ("unchanged", [1, 19], written)
    command("undo")
    git("apply", input=done.out)
    assert (tree(), (project.parent / "patch").read_bytes()) == (written, done.out)


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        ("```python:b.py\nprint('where?')\n```", "no_match"),
        (f"```python:new.py\nimport os\n{KEEP}```", "unresolved_marker"),
        ("```python:new.py\n    return 1\n```", "syntax"),
        (f"```python:src/b.py\n{MODULE}```", "wrong_file"),
        ("```python:../new.py\nvalue = 1\n```", "unsafe_path"),
        ("```python:out/new.py\nvalue = 1\n```", "unsafe_path"),
        ("```sh:.git/hooks/pre-commit\necho hi\n```", "unsafe_path"),
        ("```python:pipe.py\nvalue = 1\n```", "wrong_file"),
        ("--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+value = 1", "conflict"),
    ],
)
def test_one_bad_block_holds_every_file(project, block, reason):
    commit(b=MODULE)
    os.symlink(project.parent, "out")
    os.mkfifo("pipe.py")
    before, done = tree(project.parent), command("--json", stdin=f"{BETA}{block}\n")
    assert (done.code, tree(project.parent)) == (1, before)
    assert sorted(file["reason"] for file in done.json["files"]) == sorted([reason, "other_file"])
    assert not os.path.exists(".git/hooks/pre-commit")


def test_a_refusal_has_the_replys_line(project):
    done = command(stdin="One.\n\nTwo.\n\n```python:a.py\nprint('where?')\n```\n")
    assert "snippet line 6:" in done.err


def test_a_block_may_build_on_the_one_before(project):
    later = f"```python:./a.py\n{KEEP}    check_beta(job)\n    log(job)\n    return finish_beta(job)\n```\n"
    assert command(stdin=BETA + later).code == 0
    assert read("a.py") == edited(MODULE, "beta").replace("check_beta(job)\n", "check_beta(job)\n    log(job)\n")


def test_a_new_files_mode_and_last_line_follow_its_diff(project):
    diff = 'diff --git a/é x b/é x\nnew file mode 100755\n--- /dev/null\n+++ "b/\\303\\251 x"\n@@ -0,0 +1 @@\n+go\n\\ No newline\n'
    assert command(stdin=diff).code == 0
    assert (read("é x"), os.access("é x", os.X_OK)) == ("go", True)


def test_paths_from_a_subfolder(project, monkeypatch):
    put("sub/b.py", MODULE)
    monkeypatch.chdir("sub")
    assert command(stdin=BETA).code == 0
    assert command(stdin=BETA.replace("a.py", "b.py") + "```python:c.py\nc = 1\n```\n").code == 0
    assert (read("../a.py"), read("b.py"), read("c.py")) == (edited(MODULE, "beta"), edited(MODULE, "beta"), "c = 1\n")
    put("a.py", MODULE)
    assert (command("--json", stdin=BETA).json["files"][0]["reason"], read("a.py")) == ("ambiguous", MODULE)


def test_gits_own_diff_comes_back_byte_for_byte(project):
    put("a.py", edited(MODULE, "beta").rstrip())
    put("run.bat", "@echo off\r\ncall go\r\n")
    git("add", "--all")
    wanted, diff = tree(), git("-c", "diff.mnemonicPrefix=true", "diff", "--cached")
    git("reset", "--hard")
    assert (command(stdin=diff).code, tree()) == (0, wanted)


@pytest.mark.parametrize("gap", ["", "\n"])
def test_two_files_in_one_fence_need_no_blank_line_between_them(project, gap):
    first = snippet("beta").removesuffix("# ... existing code ...\n")
    assert command(stdin=f"```python\n# File: a.py\n{first}{gap}# File: b.py\nSIZE = 1\n```\n").code == 0
    assert (read("a.py"), read("b.py")) == (edited(MODULE, "beta"), "SIZE = 1\n")
