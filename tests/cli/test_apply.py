"""The command, run as a user runs it."""

import importlib.util
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.cli.terminal import on_terminal

ORIGINAL = b"def area(w, h):\n    size = w + h\n    return size\n"
SNIPPET = RESULT = ORIGINAL.replace(b"+", b"*")
DIFF = (
    b"diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n"
    b" def area(w, h):\n-    size = w + h\n+    size = w * h\n     return size\n"
)
TWINS = b"".join(b"def %s():\n    start()\n    work()\n    stop()\n\n\n" % name for name in (b"one", b"two"))
EITHER = b"# ... existing code ...\n    start()\n    check()\n    work()\n# ... existing code ...\n"
MAIN = "from applier.cli.main import main; main()"

needs_mlx = pytest.mark.skipif(sys.platform != "linux" and not importlib.util.find_spec("mlx"), reason="no MLX build")


@pytest.fixture(autouse=True)
def file(repo, monkeypatch):
    monkeypatch.chdir(repo)
    (repo / "edit").write_bytes(SNIPPET)
    (repo / "a.py").write_bytes(ORIGINAL)
    return repo / "a.py"


def run(*arguments, stdin=b"", before="", **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([sys.executable, "-c", before + MAIN, *arguments], input=stdin, timeout=120, **options)


def test_writes_the_file_prints_the_diff_and_keeps_the_mode(file):
    file.chmod(0o751)
    done = run("a.py", "edit")
    assert (done.returncode, done.stdout, done.stderr) == (0, DIFF, b"")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (RESULT, 0o751)
    again = run("a.py", "edit")
    assert (again.returncode, again.stdout, file.read_bytes()) == (0, b"", RESULT)
    assert b"already applied" in again.stderr


@pytest.mark.parametrize(("dash", "bom"), [([], b""), (["-"], b"\xef\xbb\xbf")])
def test_dry_run_from_standard_input_with_a_saved_patch(file, repo, dash, bom):
    assert run("a.py", *dash, "--dry-run", "--output", "patch", stdin=bom + SNIPPET).stdout == DIFF
    assert (file.read_bytes(), (repo / "patch").read_bytes()) == (ORIGINAL, DIFF)


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("crlf.py", lambda data: data.replace(b"\n", b"\r\n")),
        ("unended.py", bytes.rstrip),
        ("bom.py", lambda data: b"\xef\xbb\xbf" + data),
        ("latin café.py", lambda data: b"# caf\xe9\n" + data),
    ],
)
def test_git_apply_makes_the_written_bytes_through_a_link_in_a_subfolder(repo, name, convert):
    (folder := repo / "sub folder").mkdir()
    (folder / "link.py").symlink_to(name)
    (target := folder / name).write_bytes(convert(ORIGINAL))
    patch = run("link.py", stdin=SNIPPET, cwd=folder).stdout
    assert (target.read_bytes(), (folder / "link.py").is_symlink()) == (convert(RESULT), True)
    target.write_bytes(convert(ORIGINAL))
    subprocess.run(["git", "apply"], input=patch, check=True)
    assert target.read_bytes() == convert(RESULT)


def test_a_refusal_names_the_places(file, repo):
    file.write_bytes(TWINS)
    done = run("a.py", "--output", "patch", stdin=EITHER)
    assert (done.returncode, done.stdout, file.read_bytes(), (repo / "patch").exists()) == (1, b"", TWINS, False)
    assert done.stderr.startswith(b"apply-edit: refused (ambiguous)")
    assert b"(in one)" in done.stderr and b"(in two)" in done.stderr


@pytest.mark.parametrize(
    ("data", "snippet", "more", "code", "status", "expected"),
    [
        (ORIGINAL, SNIPPET, [], 0, "applied", {"path": "a.py", "engine": "structure", "diff": DIFF.decode()}),
        (RESULT, SNIPPET, [], 0, "unchanged", {"path": "a.py", "diff": ""}),
        (TWINS, EITHER, [], 1, "refused", {"path": "a.py", "reason": "ambiguous"}),
        (ORIGINAL, b"", [], 2, "error", {"path": "a.py", "reason": None}),
        (ORIGINAL, SNIPPET, ["--seed", "x"], 2, "error", {"path": None}),
    ],
    ids=["applied", "unchanged", "refused", "error", "usage"],
)
def test_json(file, data, snippet, more, code, status, expected):
    file.write_bytes(data)
    done = run("a.py", "--json", *more, stdin=snippet)
    answer = json.loads(done.stdout)
    [entry] = answer["files"]
    assert (done.returncode, answer["status"], entry["status"], done.stderr) == (code, status, status, b"")
    assert {key: entry[key] for key in expected} == expected
    keys = "path status engine diff reason message candidates confidence notes"
    assert " ".join(entry) == keys + " readings" * (entry["reason"] == "ambiguous")
    assert (
        " ".join(answer["stats"]) == "forward_passes prompt_tokens generated_tokens drafted accepted strategy seconds"
    )
    assert (bool(entry["message"]), len(entry["candidates"])) == (code > 0, 2 * (code == 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py", "edit"], "cannot read missing.py: No such file"),
        (["restor"], "Did you mean `apply-edit restore`?"),
        (["a.py", "missing"], "cannot read missing: No such file"),
        (["loop", "edit"], "cannot read loop"),
        (["damaged", "edit"], "cannot read damaged: it is not a regular file"),
        (["a.py"], "empty"),
        ([], "the reply is empty"),
        (["a.py", "edit", "--fast"], "No such option"),
        (["a.py", "edit", "--engine", "fast"], "unknown engine"),
        (["a.py", "edit", "--output", "a.py"], "names the file that is being edited"),
        (["a.py", "edit", "--output", "missing/patch"], "cannot write missing/patch"),
        (["a.py", "edit", "--engine", "model", "--model", "./missing"], "does not exist"),
        pytest.param(["a.py", "edit", "--engine", "model", "--model", "damaged"], "cannot load", marks=needs_mlx),
    ],
)
def test_an_error_is_one_line_and_touches_nothing(file, repo, arguments, message):
    (repo / "loop").symlink_to("loop")
    (repo / "damaged").mkdir()
    (repo / "damaged" / "config.json").write_text("{}")
    done = run(*arguments)
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout, file.read_bytes()) == (2, b"", ORIGINAL)
    assert line.startswith("apply-edit: ") and message in line


def test_a_bug_exits_with_3(file):
    done = run("a.py", "edit", before="import applier.worktree.editor as command; command.merged_text = None;")
    assert (done.returncode, done.stderr.count(b"\n"), file.read_bytes()) == (3, 1, ORIGINAL)
    assert b"internal error" in done.stderr


def test_an_interrupt_exits_with_130(file):
    os.mkfifo("pipe")
    command = [sys.executable, "-c", f"import signal; signal.signal(2, signal.default_int_handler); {MAIN}"]
    # Opening the pipe waits until the command reads its snippet.
    with subprocess.Popen([*command, "a.py", "pipe"], stderr=subprocess.PIPE) as process, open("pipe", "wb"):
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read().strip(), file.read_bytes()) == (130, b"", ORIGINAL)


def test_a_closed_pipe_does_not_turn_a_write_into_a_refusal(file):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("a.py", "edit", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr, file.read_bytes()) == (0, b"", RESULT)


def test_settings_precedence(repo, monkeypatch):
    (repo / "pyproject.toml").write_text('[tool.apply-edit]\nengine = "project"\n')
    assert b"unknown engine 'project'" in run("a.py", "edit").stderr
    monkeypatch.setenv("APPLY_EDIT_ENGINE", "environment")
    assert b"unknown engine 'environment'" in run("a.py", "edit").stderr
    assert run("a.py", "edit", "--engine", "structure").stdout == DIFF


def test_a_terminal_gets_colour_but_not_the_files_escapes(file, monkeypatch):
    file.write_bytes(b"# \x1b[2J\n" + ORIGINAL)
    shown = on_terminal("stdout", "a.py", "edit", "--dry-run")
    assert b"\x1b[31m-    size = w + h\x1b[0m\n\x1b[32m+    size = w * h\x1b[0m\n" in shown
    assert b" # \\x1b[2J\n" in shown
    file.write_bytes(ORIGINAL)
    monkeypatch.setenv("NO_COLOR", "1")
    assert on_terminal("stdout", "a.py", "edit") == DIFF


@pytest.mark.parametrize("engine", ["structure", "auto"])
def test_a_clear_merge_imports_nothing_heavy(engine, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run("a.py", "edit", "--engine", engine)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.decode().splitlines()}
    assert done.stdout == DIFF
    assert imported & {"applier", "mlx", "mlx_lm", "transformers", "huggingface_hub", "typer", "git"} == {"applier"}


def test_without_mlx_only_the_model_is_missing(repo):
    (repo / "config.json").write_text("{}")
    hidden = "import sys; sys.modules['mlx'] = sys.modules['mlx_lm'] = None;"
    done = run("a.py", "edit", "--engine", "model", "--model", ".", before=hidden)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"--engine structure for none" in done.stderr
    assert run("a.py", "edit", "--engine", "structure", before=hidden).stdout == DIFF


@needs_mlx
def test_stream_and_stats_stay_off_standard_output(file, tiny_folder):
    done = run("a.py", "edit", "--engine", "model", "--model", tiny_folder, "--stream", "--stats")
    assert (done.returncode, done.stdout, file.read_bytes()) == (0, DIFF, RESULT)
    assert done.stderr.startswith(RESULT + b"engine       model (speculative)")
    assert b"passes       1 after the prompt\n" in done.stderr


@needs_mlx
def test_sampling_shows_progress_and_needs_no_compiler(file, tiny_folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    shown = on_terminal("stderr", "a.py", "edit", "--engine=model", "--strategy=batch", "--model", tiny_folder)
    assert shown.startswith(b"\rrunning the model\x1b[K\rdecoding: 8 tokens") and shown.endswith(b"\r\x1b[K")
    assert file.read_bytes() == RESULT


@needs_mlx
def test_max_tokens_is_a_refusal(file, tiny_folder):
    done = run("a.py", "edit", "--engine", "model", "--model", tiny_folder, "--max-tokens", "5", "--json")
    assert (done.returncode, json.loads(done.stdout)["files"][0]["reason"], file.read_bytes()) == (1, "limit", ORIGINAL)


def test_help():
    assert run("--help").stdout.startswith(b"Usage: apply-edit [OPTIONS] FILE [SNIPPET]\n")
