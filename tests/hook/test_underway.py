"""`restore` in the middle of git's own work, and after it."""

import subprocess

import pytest

from tests.commands import MODULE, command, commit, edited, git, put, read, snippet

OURS = MODULE.replace("finish_delta", "end")
CONFLICTS = ["merge side", "cherry-pick side", "rebase side", "rebase --apply side"]


@pytest.fixture(autouse=True)
def _two_sides(project, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "true")
    git("checkout", "--quiet", "-b", "side")
    commit(a=edited(MODULE, "delta"))
    git("checkout", "--quiet", "-")


def attempt(line):
    subprocess.run(["git", *line.split()], capture_output=True)


def staged_and_restored(name="a.py"):
    put(name, snippet("beta"))
    git("add", name)
    done = command("restore")
    return "refused" if "git was merging" in done.err and read(name) == snippet("beta") else read(name)


@pytest.mark.parametrize("how", [*CONFLICTS, "merge --squash side", "cherry-pick --no-commit side"])
def test_a_conflict_that_a_snippet_was_staged_over(how):
    commit(a=OURS)
    attempt(how)
    assert staged_and_restored() == "refused"


@pytest.mark.parametrize("how", CONFLICTS)
@pytest.mark.parametrize("end", ["--continue", "--abort"])
def test_once_it_is_over(how, end):
    commit(a=OURS)
    attempt(how)
    put("a.py", edited(OURS, "alpha"))
    git("add", "a.py")
    git(how.split()[0], end)
    whole = read("a.py")
    assert staged_and_restored() == edited(whole, "beta")


@pytest.mark.parametrize("how", CONFLICTS)
def test_a_staged_resolution_is_the_last_whole_version(how):
    commit(a=OURS)
    attempt(how)
    put("a.py", edited(OURS, "alpha"))
    git("add", "a.py")
    put("a.py", snippet("beta"))
    assert (command("restore").code, read("a.py")) == (0, edited(OURS, "alpha", "beta"))


def test_at_a_rebases_edit_stop(monkeypatch):
    commit(a=edited(MODULE, "alpha"))
    monkeypatch.setenv("GIT_SEQUENCE_EDITOR", "perl -pi -e s/^pick/edit/")
    git("rebase", "--interactive", "side")
    assert staged_and_restored() == edited(MODULE, "alpha", "beta", "delta")


def test_a_file_that_the_merge_leaves_alone():
    commit(a=OURS, b=MODULE)
    attempt("merge side")
    assert staged_and_restored("b.py") == edited(MODULE, "beta")


def test_a_file_that_our_side_renamed():
    git("mv", "a.py", "b.py")
    commit()
    git("merge", "--no-commit", "side")
    assert staged_and_restored("b.py") == "refused"


def test_the_last_side_of_an_octopus():
    git("checkout", "--quiet", "-b", "first")
    commit(b="x = 1\n")
    git("checkout", "--quiet", "-")
    commit(c="y = 2\n")
    git("merge", "--no-commit", "first", "side")
    assert staged_and_restored() == "refused"


def test_a_revert():
    git("merge", "side")
    git("revert", "--no-commit", "HEAD")
    assert staged_and_restored() == "refused"


def test_a_stash_that_conflicts():
    put("a.py", OURS)
    git("stash")
    git("merge", "side")
    attempt("stash pop")
    assert staged_and_restored() == "refused"
