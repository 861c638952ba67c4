import os
import subprocess
import sys

from applier.model.hub import BASE_MODEL, model_folder

COMMAND = [sys.executable, "-c", "from applier.cli.main import main; main()"]


def run(*arguments, cwd, snippet="", **environment):
    env = os.environ | environment
    return subprocess.run([*COMMAND, *arguments], cwd=cwd, input=snippet, env=env, capture_output=True, text=True)


def offline(tmp_path):
    return {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}


def test_pull_fetches_the_pinned_base_model(tmp_path):
    done = run("pull", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert str(model_folder(BASE_MODEL)) in done.stderr
    assert model_folder(BASE_MODEL).name == "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def test_offline_with_no_model_a_clear_merge_works(tmp_path):
    (tmp_path / "a.py").write_text("width = 1\nheight = 2\n")
    done = run("a.py", cwd=tmp_path, snippet="width = 1\ndepth = 3\nheight = 2\n", **offline(tmp_path))
    assert done.returncode == 0
    assert (tmp_path / "a.py").read_text() == "width = 1\ndepth = 3\nheight = 2\n"


def test_offline_with_no_model_the_error_says_how_to_get_it(tmp_path):
    (tmp_path / "a.py").write_text("width = 1\nheight = 2\n")
    done = run("a.py", "--engine", "model", cwd=tmp_path, snippet="width = 5\nheight = 2\n", **offline(tmp_path))
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert "run `apply-edit pull`" in done.stderr
    assert (tmp_path / "a.py").read_text() == "width = 1\nheight = 2\n"
