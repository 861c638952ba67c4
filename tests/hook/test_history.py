"""`restore --base` keeps the work of every commit, or refuses."""

import itertools
import subprocess

import pytest

from tests.commands import KEEP, MODULE, command, commit, edited, git, put, read, snippet

RETRIES = MODULE.replace("'beta')", "'beta', retries=3)")


@pytest.fixture(autouse=True)
def _on_a_branch(project):
    git("branch", "--move", "trunk")
    git("checkout", "--quiet", "-b", "work")


def restored(name="a.py"):
    assert command("check", "--base", "trunk").code == 1
    command("restore", "--base", "trunk")
    return read(name)


def refusal():
    before, done = read("a.py"), command("restore", "--base", "trunk")
    assert (done.code, read("a.py")) == (1, before)
    return done.err


def on_trunk(**files):
    git("checkout", "--quiet", "trunk")
    commit(**files)
    git("checkout", "--quiet", "work")


def amend(text):
    put("a.py", text)
    git("commit", "--quiet", "--all", "--amend", "--no-edit")


@pytest.mark.parametrize("kinds", [own for own in itertools.product(["good", "lazy"], repeat=3) if "lazy" in own])
def test_good_and_lazy_commits_in_any_order(kinds):
    for count, (kind, name) in enumerate(zip(kinds, ["delta", "alpha", "gamma"])):
        if kind == "lazy":
            commit(a=snippet(name))
        else:
            text = read("a.py")
            at = text.index("def beta" if KEEP not in text else "def ")
            commit(a=text[:at] + text[at:].replace("(job):\n", f"(job):\n    step_{count}(job)\n", 1))
    steps = [f"    step_{count}(job)\n" for count, kind in enumerate(kinds) if kind == "good"]
    text = restored()
    assert [text.count(step) for step in steps] == [1] * len(steps)
    rest = "".join(line for line in text.splitlines(keepends=True) if line not in steps)
    assert rest == edited(MODULE, *(name for kind, name in zip(kinds, ["delta", "alpha", "gamma"]) if kind == "lazy"))


@pytest.mark.parametrize("base", [[], ["--base", "trunk"]])
def test_snippets_in_a_commit_in_the_index_and_on_disk(base):
    commit(a=snippet("alpha") if base else edited(MODULE, "alpha"))
    put("a.py", snippet("beta"))
    git("add", "a.py")
    put("a.py", snippet("delta"))
    command("restore", *base)
    assert read("a.py") == edited(MODULE, "alpha", "beta", "delta")
    assert (command("undo").code, read("a.py")) == (0, snippet("delta"))


def test_a_whole_version_ends_the_snippets_before_it():
    commit(a=snippet("alpha"))
    commit(a=edited(MODULE, "beta"))
    assert command("check", "--base", "trunk").code == 0
    commit(a=snippet("delta"))
    assert restored() == edited(MODULE, "beta", "delta")


def test_a_file_that_the_branch_added():
    commit(b=MODULE)
    commit(b=snippet("beta"))
    assert restored("b.py") == edited(MODULE, "beta")


def test_a_marker_that_hides_only_the_branchs_own_code():
    commit(a=(longer := f"{MODULE}\n\ndef omega(job):\n    close(job)\n    return None\n"))
    commit(a=f"{edited(MODULE, 'beta')}\n\n{KEEP}")
    assert restored() == edited(longer, "beta")


def test_a_deleted_file_that_comes_back_as_a_snippet():
    commit(a=edited(MODULE, "alpha"))
    git("rm", "--quiet", "a.py")
    commit()
    commit(a=snippet("delta"))
    assert restored() == edited(MODULE, "alpha", "delta")


@pytest.mark.parametrize("name", ["b.py", "odd\nname.py"])
@pytest.mark.parametrize("when", ["before", "with", "after", "uncommitted"])
def test_a_rename(when, name):
    commit(a=edited(MODULE, "alpha"))
    if when in ("after", "uncommitted"):
        commit(a=snippet("delta"))
    git("mv", "a.py", name)
    if when == "before":
        commit()
    put(name, snippet("delta"))
    if when != "uncommitted":
        commit()
    assert restored(name) == edited(MODULE, "alpha", "delta")


def test_a_snippet_that_came_with_a_side_branch():
    commit(a=edited(MODULE, "alpha"))
    git("checkout", "--quiet", "-b", "side")
    commit(a=edited(MODULE, "alpha", "beta"))
    commit(a=snippet("delta"))
    git("checkout", "--quiet", "work")
    on_trunk(other="x = 1\n")
    git("merge", "trunk")
    git("merge", "side")
    assert restored() == edited(MODULE, "alpha", "beta", "delta")


def test_a_snippet_after_a_merge():
    commit(a=edited(MODULE, "alpha"))
    on_trunk(a=edited(MODULE, "gamma"))
    git("merge", "trunk")
    commit(a=snippet("delta"))
    assert restored() == edited(MODULE, "alpha", "gamma", "delta")


@pytest.mark.parametrize("ours", [snippet("delta"), edited(MODULE, "alpha")])
def test_a_merge_that_was_settled_with_a_snippet_is_refused(ours):
    commit(a=ours)
    on_trunk(a=edited(MODULE, "gamma"))
    subprocess.run(["git", "merge", "--no-commit", "trunk"], capture_output=True)
    commit(a=snippet("delta"))
    commit(other="x = 1\n")
    assert "both sides of the merge" in refusal()


def test_after_a_rebase():
    commit(a=edited(MODULE, "alpha"))
    commit(a=snippet("delta"))
    on_trunk(a=(theirs := MODULE.replace("finish_gamma", "end")))
    git("rebase", "--strategy-option", "theirs", "trunk")
    assert restored() == edited(theirs, "alpha", "delta")


def test_amended_commits_count():
    commit(a=edited(MODULE, "alpha"))
    amend(snippet("beta"))
    amend(snippet("delta"))
    assert restored() == edited(MODULE, "alpha", "beta", "delta")


def test_work_that_a_squash_took_off_the_branch_is_refused():
    commit(a=edited(MODULE, "alpha"))
    commit(a=snippet("delta"))
    git("reset", "--soft", "trunk")
    commit()
    assert git("show", refusal().split("git show ")[1][:12]) == edited(MODULE, "alpha")


@pytest.mark.parametrize("work", [RETRIES, MODULE.replace("'beta')\n", "'beta')\n    log(job)\n")])
def test_a_snippet_that_has_not_seen_a_commit_is_refused(work):
    commit(a=work)
    commit(a=snippet("beta"))
    assert "which a commit added" in refusal()


def test_a_commits_line_is_kept_under_staged_work_too():
    commit(a=RETRIES)
    put("a.py", edited(RETRIES, "alpha"))
    git("add", "a.py")
    put("a.py", snippet("beta"))
    assert "which a commit added" in refusal()


def test_a_snippet_may_edit_a_commits_line():
    commit(a=RETRIES)
    commit(a=snippet("beta").replace("'beta')", "'beta', retries=5)"))
    assert restored() == edited(RETRIES, "beta").replace("=3", "=5")


def test_an_earlier_snippet_that_cannot_be_merged_is_not_skipped():
    commit(a=(hopeless := f"{KEEP}print('where?')\n{KEEP}"))
    commit(a=snippet("beta"))
    assert git("show", refusal().split("git show ")[1][:12]) == hopeless


def test_a_shallow_clone_that_lacks_the_commits_is_refused(project, monkeypatch):
    commit(a=edited(MODULE, "alpha"))
    commit(a=snippet("delta"))
    git("clone", "--depth", "1", "--no-single-branch", project.as_uri(), project.parent / "shallow")
    monkeypatch.chdir(project.parent / "shallow")
    git("branch", "trunk", "origin/trunk")
    assert "shallow clone" in refusal()
