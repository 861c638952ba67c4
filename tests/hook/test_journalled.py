"""`restore` of a file that apply-edit had edited."""

import re
import subprocess

import pytest

from tests.commands import BIN, MODULE, command, edited, git, put, read, snippet

DELTA = edited(MODULE, "delta")


@pytest.fixture(autouse=True)
def _edited(project, monkeypatch):
    monkeypatch.setenv("APPLY_EDIT_ENGINE", "structure")
    assert command("a.py", stdin=snippet("delta")).code == 0


def restored_after(line, *, staged=False):
    subprocess.run(line, shell=True, check=True, capture_output=True)
    put("a.py", snippet("beta"))
    if staged:
        git("add", "a.py")
    return command("restore")


@pytest.mark.parametrize("line", ["git status", "touch b; git add b; git commit -m other"])
def test_the_uncommitted_edit_stays(line):
    done = restored_after(line)
    assert (done.code, read("a.py")) == (0, edited(MODULE, "beta", "delta"))
    assert "apply-edit last wrote" in done.err and b"check_delta" not in done.out


def test_so_does_work_by_hand_before_it_and_an_earlier_restore():
    put("a.py", DELTA + "mine()\n")
    command("a.py", stdin=snippet("alpha"))
    restored_after("true")
    put("a.py", snippet("gamma"))
    assert (command("restore").code, read("a.py")) == (
        0,
        edited(MODULE, "alpha", "beta", "gamma", "delta") + "mine()\n",
    )


@pytest.mark.parametrize(
    "line",
    [
        f"{BIN / 'apply-edit'} undo",
        "git stash",
        "git commit -am edit; git revert --no-edit HEAD",
        "git checkout -b side; git commit -am edit; git checkout -",
    ],
)
def test_an_edit_that_was_undone_or_left_in_git_does_not_come_back(line):
    assert (restored_after(line).code, read("a.py")) == (0, edited(MODULE, "beta"))


@pytest.mark.parametrize("line", ["git add a.py", "sleep 1; git commit -am edit"])
def test_what_git_took_later_is_newer(line):
    put("a.py", DELTA.replace("check_", "verify_"))
    done = restored_after(line)
    assert (done.code, "verify_delta" in read("a.py"), "check_delta" in read("a.py")) == (0, True, False)


@pytest.mark.parametrize(
    ("line", "staged"), [("git checkout a.py", False), ("git stash; git stash pop", False), ("true", True)]
)
def test_an_edit_that_git_may_have_discarded_is_refused_with_a_copy(line, staged):
    done = restored_after(line, staged=staged)
    assert (done.code, read("a.py"), read(re.search(r"is in (\S+\.py)", done.err)[1])) == (1, snippet("beta"), DELTA)


def test_there_is_no_doubt_if_the_snippet_repeats_the_edit():
    git("checkout", "a.py")
    put("a.py", snippet("delta"))
    assert (command("restore").code, read("a.py")) == (0, DELTA)
