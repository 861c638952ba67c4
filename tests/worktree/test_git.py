import subprocess

from applier.worktree.git import diff_name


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
