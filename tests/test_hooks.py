"""The hooks, under real `git commit` and real pre-commit."""

import os
import shutil
import subprocess

import pytest

from tests.commands import BIN, KEEP, MODULE, PROJECT, commit, edited, git, put, read, snippet


@pytest.fixture(autouse=True)
def _commands(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))


def install_pre_commit(folder, hook, *, args=(), stage="pre-commit"):
    """From the real manifest, but with the command that is installed already."""
    git("init", "--quiet", folder)
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", folder)
    git("-C", folder, "add", ".")
    git("-C", folder, "commit", "--quiet", "--message", "Hooks")
    revision = git("-C", folder, "rev-parse", "HEAD").strip()
    entry = f"id: {hook}, language: system, args: {list(args)}"
    put(
        ".pre-commit-config.yaml",
        f"repos: [{{repo: {folder}, rev: {revision}, hooks: [{{{entry}}}]}}]\n",
    )
    git("add", ".pre-commit-config.yaml")
    subprocess.run(["pre-commit", "install", "--hook-type", stage], check=True, capture_output=True)


@pytest.fixture(params=["plain", "pre-commit"])
def hooked(request, repo, tmp_path, monkeypatch):
    """A repository with the hook, and no commit yet."""
    monkeypatch.chdir(repo)
    if request.param == "plain":
        os.makedirs(".git/hooks", exist_ok=True)
        shutil.copy(PROJECT / "hooks" / "pre-commit", ".git/hooks")
    else:
        install_pre_commit(tmp_path / "hooks", "apply-edit")
    return request.param


def commits(*arguments):
    return subprocess.run(["git", "commit", "--message", "Work", *arguments], capture_output=True).returncode == 0


def test_a_snippet_stops_the_commit_and_is_restored_but_not_staged(hooked):
    commit(a=MODULE)
    put("a.py", snippet("beta"))
    git("add", "a.py")
    assert not commits()
    assert (read("a.py"), git("show", ":a.py")) == (edited(MODULE, "beta"), snippet("beta"))
    assert not commits()
    assert commits("--all")
    assert git("show", "HEAD:a.py") == edited(MODULE, "beta")


@pytest.mark.parametrize("how", ["--all", "a.py"])
def test_staged_work_comes_back_when_git_uses_another_index(hooked, how):
    commit(a=MODULE)
    put("a.py", edited(MODULE, "delta"))
    git("add", "a.py")
    put("a.py", snippet("beta"))
    assert not commits(how)
    assert (read("a.py"), git("show", ":a.py")) == (edited(MODULE, "beta", "delta"), edited(MODULE, "delta"))


def test_an_unstaged_snippet_does_not_stop_a_whole_staged_version(hooked):
    commit(a=MODULE)
    put("a.py", edited(MODULE, "delta"))
    git("add", "a.py")
    put("a.py", snippet("beta"))
    assert commits()
    assert (read("a.py"), git("show", "HEAD:a.py")) == (snippet("beta"), edited(MODULE, "delta"))


def test_unstaged_lines_on_a_staged_snippet_are_not_lost(hooked):
    commit(a=MODULE)
    put("a.py", snippet("beta"))
    git("add", "a.py")
    put("a.py", snippet("beta") + snippet("delta").removeprefix(KEEP))
    assert not commits()
    subprocess.run(["apply-edit", "restore"], capture_output=True)  # pre-commit takes a conflicting fix back
    assert (read("a.py"), git("show", ":a.py")) == (edited(MODULE, "beta", "delta"), snippet("beta"))


def test_a_first_commit(hooked):
    put("a.py", snippet("beta"))
    git("add", "a.py")
    assert (commits(), read("a.py")) == (False, snippet("beta"))
    put("a.py", MODULE + "# ...\n")
    assert commits("--all")


def test_in_a_subfolder_of_a_linked_worktree(hooked, repo, monkeypatch):
    put("src/a.py", MODULE)
    commit()
    git("worktree", "add", "--quiet", repo.parent / "linked")
    monkeypatch.chdir(repo.parent / "linked" / "src")
    put("a.py", snippet("beta"))
    assert not commits("--all")
    assert (read("a.py"), read(repo / "src" / "a.py")) == (edited(MODULE, "beta"), MODULE)


def test_the_check_hook_only_reports_also_over_a_range(project, tmp_path):
    install_pre_commit(tmp_path / "hooks", "apply-edit-check")
    commit()
    put("a.py", snippet("beta"))
    assert (commits("--all"), read("a.py")) == (False, snippet("beta"))
    commit()
    done = subprocess.run(["pre-commit", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD"], capture_output=True)
    assert (done.returncode, b"a.py:1: 3 lines are gone" in done.stdout) == (1, True)


@pytest.mark.parametrize("name", ["-x.py", "--staged", "--help", "--base", "--json", "--"])
def test_a_file_named_like_an_option(hooked, name):
    put(name, MODULE)
    commit(a=MODULE)
    put(name, edited(MODULE, "alpha"))
    assert commits("--all")
    put(name, snippet("beta"))
    put("a.py", snippet("beta"))
    assert not commits("--all")
    assert (read(name), read("a.py")) == (edited(MODULE, "alpha", "beta"), edited(MODULE, "beta"))


def test_the_users_args_stay_options_beside_files_of_those_names(project, tmp_path):
    install_pre_commit(tmp_path / "hooks", "apply-edit", args=["--base", "trunk", "--dry-run"])
    put("trunk", "A file too.\n")
    commit()
    git("branch", "trunk")
    commit(a=snippet("beta"))
    put("--dry-run", "Text.\n")
    put("a.py", lazy := snippet("beta").replace("check_beta", "verify_beta"))
    git("add", "--all")
    assert (commits(), read("a.py")) == (False, lazy)


@pytest.mark.parametrize("hook", ["apply-edit", "apply-edit-check"])
def test_a_range_that_is_not_checked_out(project, tmp_path, hook):
    install_pre_commit(tmp_path / "hooks", hook)
    commit()
    for branch, text in (("good", edited(MODULE, "beta")), ("lazy", snippet("beta"))):
        git("checkout", "--quiet", "-b", branch)
        commit(a=text)
        git("checkout", "--quiet", "-")
    for branch, code in (("good", 0), ("lazy", 1)):
        done = subprocess.run(["pre-commit", "run", "--from-ref", "HEAD", "--to-ref", branch], capture_output=True)
        assert (done.returncode, b"checked out" in done.stdout, read("a.py")) == (code, bool(code), MODULE)


def test_a_range_that_is_checked_out_is_restored(project, tmp_path):
    install_pre_commit(tmp_path / "hooks", "apply-edit")
    commit()
    commit(a=edited(MODULE, "alpha"))
    commit(a=snippet("beta"))
    done = subprocess.run(["pre-commit", "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD"], capture_output=True)
    assert (done.returncode, read("a.py")) == (1, edited(MODULE, "alpha", "beta"))


@pytest.mark.parametrize("remote_has", ["nothing", "the base", "the branch"])
@pytest.mark.parametrize("checked_out", ["work", "trunk"])
def test_a_push_is_judged_by_its_commits(project, tmp_path, remote_has, checked_out):
    git("init", "--quiet", "--bare", tmp_path / "remote")
    git("remote", "add", "origin", tmp_path / "remote")
    install_pre_commit(tmp_path / "hooks", "apply-edit-check", stage="pre-push")
    commit()
    git("branch", "--move", "trunk")
    if remote_has != "nothing":
        git("push", "origin", "trunk:work" if remote_has == "the branch" else "trunk")
    git("checkout", "--quiet", "-b", "work")
    commit(a=snippet("beta"))
    git("checkout", "--quiet", checked_out)
    put("a.py", MODULE)  # a cure that is only staged is not pushed
    git("add", "a.py")
    done = subprocess.run(["git", "push", "origin", "work"], capture_output=True, text=True)
    assert (done.returncode, "a.py:1: 3 lines are gone" in done.stdout) == (1, True)
    git("checkout", "--quiet", "--force", "work")
    subprocess.run(done.stdout.split("`")[1].split(), capture_output=True)
    assert read("a.py") == edited(MODULE, "beta")
    commit()
    put("a.py", snippet("delta"))  # nor is a snippet
    git("add", "a.py")
    git("push", "origin", "work")


def test_a_merges_own_hook_does_not_restore_over_the_other_side(project, tmp_path):
    install_pre_commit(tmp_path / "hooks", "apply-edit", stage="pre-merge-commit")
    commit()
    git("checkout", "--quiet", "-b", "side")
    commit(a=edited(MODULE, "alpha"))
    commit(a=snippet("beta"))
    git("checkout", "--quiet", "-")
    done = subprocess.run(["git", "merge", "--no-ff", "--no-edit", "side"], capture_output=True)
    assert (b"git was merging" in done.stdout + done.stderr, read("a.py")) == (True, snippet("beta"))
