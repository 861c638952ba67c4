import subprocess

import pytest

from applier import Reason, Refused
from applier.worktree.places import confined, diff_name


def test_a_name_is_relative_to_the_root(repo):
    assert diff_name(repo / "src" / "a.py") == "src/a.py"


def test_in_a_linked_worktree(repo):
    git = ["git", "-C", repo, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message", "Start"], check=True)
    subprocess.run([*git, "worktree", "add", "--quiet", "linked"], check=True)
    assert diff_name(repo / "linked" / "src" / "a.py") == "src/a.py"


def test_in_a_worktree_that_the_environment_names(repo, monkeypatch):
    (elsewhere := repo.parent / "elsewhere").mkdir()
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(elsewhere))
    assert diff_name(elsewhere / "src" / "a.py") == "src/a.py"


def test_outside_a_repository_it_is_relative_to_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert diff_name(tmp_path.resolve() / "src" / "a.py") == "src/a.py"


@pytest.mark.parametrize(
    "name",
    [
        "../outside.py",
        "src/../../outside.py",
        "..\\outside.py",
        "/elsewhere/a.py",
        "~/a.py",
        "C:\\a.py",
        "out/a.py",
        "dangling.py",
        "loop/../out/a.py",
        ".git/hooks/pre-commit",
        ".GIT/config",
        ".git./config",
        "GIT~1/config",
        ".g\u200cit/config",
        "sub/.git",
        "internals/config",
        "bare/hooks/update",
        "a\0.py",
        "",
        ".",
    ],
)
def test_a_path_that_must_not_be_written(repo, name):
    (repo / "out").symlink_to(repo.parent)
    (repo / "dangling.py").symlink_to(repo.parent / "missing.py")
    (repo / "loop").symlink_to("loop")
    (repo / "internals").symlink_to(".git")
    subprocess.run(["git", "init", "--quiet", "--bare", repo / "bare"], check=True)
    with pytest.raises(Refused) as refusal:
        confined(name, repo)
    assert refusal.value.reason is Reason.UNSAFE_PATH


def test_paths_that_may(repo):
    (repo / "link.py").symlink_to("src/a.py")
    assert {confined(name, repo) for name in ("link.py", "./src/a.py", "src\\a.py", f"{repo}/src/a.py")} == {
        repo / "src" / "a.py"
    }
    assert confined(".github/.gitignore", repo) == repo / ".github" / ".gitignore"
