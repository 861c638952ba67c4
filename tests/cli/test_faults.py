"""Races, kills, full disks and closed pipes, all real."""

import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest

from applier.worktree import lock
from tests.commands import BIN, KEEP, MODULE, command, commit, edited, git, put, read, snippet, tree
from tests.faults import before_write, in_child, signalled

RESULT = edited(MODULE, "beta")
SHORTER = MODULE.replace("    start(job, 'beta')\n", "")
REPLY = (
    f"```python:a.py\n{snippet('beta')}```\n\n```python:linked.py\n{snippet('beta')}```\n\n"
    "```python:new/deep/c.py\nSIZE = 1\n```\n\n"
    "```diff\n--- a/short.py\n+++ b/short.py\n"
    " def beta(job):\n-    start(job, 'beta')\n     return finish_beta(job)\n```\n"
)
LINKED = ("linked.py", "twin.py", "short.py", "short twin.py")


def race(snippets, *arguments):
    """Each has read its file before any gets its snippet, so all but one lose."""
    pipes = [Path(f"../pipe{number}") for number in range(len(snippets))]
    processes = []
    for number, pipe in enumerate(pipes):
        os.mkfifo(pipe)
        line = [BIN / "apply-edit", *(own[number % len(own)] for own in arguments[:1]), pipe, "--json", *arguments[1:]]
        processes.append(subprocess.Popen(line, stdout=subprocess.PIPE))
    for writer, text in zip([pipe.open("w") for pipe in pipes], snippets):
        with writer:
            writer.write(text)
    return [json.loads(process.communicate(timeout=120)[0])["files"][0] for process in processes]


def step(number, body):
    return f"def step_{number}(job):\n    load(job, {number})\n    {body}\n"


@pytest.mark.parametrize("how", ["renamed", "hard links", "staged"])
def test_sixteen_processes_all_land_and_each_can_be_undone(project, how):
    before, after = ("\n\n".join(step(own, f"return {word}(job)") for own in range(16)) for word in ("run", "run_now"))
    commit(a=before)
    names = ["a.py", "../outside.py"] if how == "hard links" else ["a.py"]
    for name in names[1:]:
        os.link("a.py", name)
    snippets = [KEEP + step(own, "return run_now(job)") + KEEP for own in range(16)]
    answers = race(snippets, names, *["--stage"] * (how == "staged"))
    assert [(own["status"], own["diff"].count("\n+ ")) for own in answers] == [("applied", 1)] * 16
    assert {read(name) for name in names} == {after}
    assert git("show", ":a.py") == (after if how == "staged" else before)
    undos = [subprocess.Popen([BIN / "apply-edit", "undo"], stdout=subprocess.DEVNULL) for _ in range(16)]
    assert ([own.wait(120) for own in undos], git("status", "--short")) == ([0] * 16, "")


def test_sixteen_additions_at_one_place_all_land(project):
    words = ["red", "green", "blue", "cyan", "black", "white", "pink", "teal"]
    keys = [*words, *(f"not {word}" for word in words)]
    put("a.json", '{\n  "name": "app"\n}\n')
    answers = race([f'{{\n  // ... existing code ...\n  "{key}": [{len(key)}]\n}}\n' for key in keys], ["a.json"])
    assert [own["status"] for own in answers] == ["applied"] * 16
    assert json.loads(read("a.json")) == {"name": "app"} | {key: [len(key)] for key in keys}


def test_of_two_edits_of_one_line_the_second_is_refused(project):
    answers = race([MODULE.replace("'beta'", f"'beta', {own}") for own in (1, 2)], ["a.py"])
    assert {(own["status"], own["reason"]) for own in answers} == {("applied", None), ("refused", "changed")}
    assert read("a.py") == MODULE.replace("'beta'", f"'beta', {1 + (answers[1]['status'] == 'applied')}")


@pytest.mark.parametrize(
    ("saved", "lands"),
    [
        (edited(MODULE, "delta"), True),
        (RESULT, True),
        (MODULE.replace("    return finish_beta", "    mine()\n    return finish_beta"), False),
        (SHORTER, False),
        ("", False),
        (MODULE.replace("'beta')", "'beta'),"), None),
    ],
    ids=["elsewhere", "the same edit", "a line among the context", "context deleted", "emptied", "a comma"],
)
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_save_at_the_last_moment_is_not_overwritten(project, saved, lands, is_linked):
    if is_linked:
        os.link("a.py", "twin.py")
    saving = before_write(1, lambda: put("a.py", saved), {"fsync"})  # after the journal's, and before the rename
    code = in_child(saving, "a.py", stdin=snippet("beta"))
    lands = code == 0 if lands is None else lands  # either is right, so long as the save stays
    assert (code, read("a.py")) == ((0, saved if saved == RESULT else edited(saved, "beta")) if lands else (1, saved))


def test_two_names_of_one_file_with_an_edit_each_are_refused(project):
    os.link("a.py", "b.py")
    done = command(stdin=f"```python:a.py\n{snippet('beta')}```\n\n```python:b.py\n{snippet('delta')}```\n")
    assert (done.code, "hard links to one file" in done.err, read("a.py")) == (1, True, MODULE)


def test_an_undo_that_failed_does_not_make_a_later_edit_look_torn(project):
    os.link("a.py", "b.py")
    command("a.py", stdin=snippet("beta"))
    Path("a.py").chmod(0o444)
    assert command("undo").code == 2
    Path("a.py").chmod(0o644)
    put("a.py", RESULT[:-10])
    assert (command("undo").code, read("a.py")) == (0, MODULE[:-10])


def test_a_lock_that_is_never_freed_is_an_error(project, monkeypatch):
    monkeypatch.setattr(lock, "_PATIENCE", 0.1)
    descriptor = os.open(project, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    done = command("a.py", stdin=snippet("beta"))
    os.close(descriptor)
    assert (done.code, "held the lock" in done.err, read("a.py")) == (2, True, MODULE)


@pytest.fixture
def trees(project):
    """Before and after the reply."""
    commit(linked=MODULE, short=MODULE)
    os.link("linked.py", "twin.py")
    os.link("short.py", "short twin.py")
    before = tree()
    assert command(stdin=REPLY).code == 0
    after = tree()
    assert (read("twin.py"), read("short twin.py"), command("undo").code, tree()) == (RESULT, SHORTER, 0, before)
    return before, after


def torn(before, after):
    return {name for name in after if Path(name).is_file() and tree()[name] not in (before.get(name), after[name])}


def test_a_kill_at_any_point_can_be_undone(trees):
    seen = set()
    for number in count():
        code = in_child(signalled(number, signal.SIGKILL), stdin=REPLY)
        seen |= torn(*trees)
        for name in torn(*trees):
            assert "was cut short" in command(name, stdin=snippet("beta")).err
        assert (command("undo").code in (0, 1), tree()) == (True, trees[0])
        if code != -signal.SIGKILL:
            break
    assert (code, seen) == (0, set(LINKED))


@pytest.mark.parametrize("later", [False, True], ids=["at once", "after a later edit"])
def test_an_undo_that_is_killed_can_be_run_again(trees, later):
    for number in count():
        assert command(stdin=REPLY).code == 0
        put("linked.py", edited(RESULT, *["delta"] * later))
        code = in_child(signalled(number, signal.SIGKILL), "undo")
        while command("undo").code == 0:
            pass
        assert read("twin.py") == edited(MODULE, *["delta"] * later)
        put("linked.py", MODULE)
        assert tree() == trees[0]
        if code != -signal.SIGKILL:
            break
    assert (code, number > 15) == (0, True)


def test_ctrl_c_at_any_point_changes_all_files_or_none(trees):
    for number in count():
        code = in_child(signalled(number, signal.SIGINT), stdin=REPLY)
        assert tree() in trees
        if tree() == trees[1]:
            assert (command("undo").code, tree()) == (0, trees[0])
        if code != 130:
            break
    assert (code, number > 20) == (0, True)


def test_the_next_write_removes_what_a_killed_one_left(project):
    assert in_child(before_write(1, lambda: signal.raise_signal(9), {"fsync"}), "a.py", stdin=snippet("beta")) == -9
    assert len(tree()) == 2
    assert (command("a.py", stdin=snippet("beta")).code, tree()) == (0, {"a.py": RESULT.encode()})


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("room", [0, 4000, 100_005])
def test_a_limit_on_file_size(project, is_linked, room):
    text = MODULE + "#" * (100_000 - len(MODULE) - 1) + "\n"
    commit(a=text)
    if is_linked:
        os.link("a.py", "twin.py")
    before = tree()
    code = in_child(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)), "a.py", stdin=snippet("beta"))
    assert (code, tree(), command("undo").code) == (2, before, 1)


FULL_DISK = """
mount -t tmpfs -o size=256k none disk || exit 77
cp -a files/. disk && cd disk
head -c "$1" /dev/zero > spare; cat /dev/zero > filler; rm spare
"$0" < ../reply; code=$?
rm filler; cp -a . ../result; exit $code
"""


def test_a_disk_that_fills_up_at_any_point(tmp_path, monkeypatch):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("a small disk cannot be mounted here")
    monkeypatch.chdir(tmp_path)
    for name in ("a", "linked", "short"):
        put(f"files/{name}.py", MODULE + "#" * (4095 - len(MODULE)) + "\n")  # one byte more needs another page
    os.link("files/linked.py", "files/twin.py")
    put("reply", REPLY)
    os.mkdir("disk")
    before, codes = {name.replace("files", "result"): data for name, data in tree("files").items()}, []
    while 0 not in codes:
        shutil.rmtree("result", ignore_errors=True)
        line = ["unshare", "-rm", "sh", "-c", FULL_DISK, BIN / "apply-edit", str(4096 * len(codes))]
        done = subprocess.run(line, capture_output=True, text=True)
        if done.returncode == 77:
            pytest.skip("a small disk cannot be mounted here")
        if done.returncode:
            assert (done.returncode, done.stdout, tree("result")) == (2, "", before)
            assert ": No space left on device" in done.stderr.splitlines()[-1]
        codes.append(done.returncode)
    assert (len(codes) > 3, read("result/twin.py").startswith(RESULT)) == (True, True)


def test_a_read_only_file_stops_every_file(trees):
    Path("short.py").chmod(0o444)
    done = command(stdin=REPLY)
    assert (done.code, "short.py: it is read-only" in done.err, tree(), command("undo").code) == (2, True, trees[0], 1)


def test_a_file_with_hard_links_is_not_written_without_a_journal(project):
    os.link("a.py", "twin.py")
    put(".git/apply-edit", "in the way")
    done = command("a.py", stdin=snippet("beta"))
    assert (done.code, "has hard links" in done.err, read("a.py")) == (2, True, MODULE)


@pytest.mark.parametrize(
    ("redirection", "code"),
    [(">&-", 0), ("--stats 2>&-", 0), ("--stats 2>/dev/full", 0), (">/dev/full", 2), ("--json >/dev/full", 2)],
)
def test_output_that_cannot_be_written(project, redirection, code):
    if not os.path.exists("/dev/full"):
        pytest.skip("no such device here")
    line = ["sh", "-c", f'"$0" a.py {redirection}', BIN / "apply-edit"]
    done = subprocess.run(line, input=snippet("beta"), capture_output=True, text=True)
    assert (done.returncode, read("a.py"), "engine" in done.stdout) == (code, RESULT, False)
    assert done.stderr.count("\n") == done.stderr.count("output is cut short") == (code == 2)
