"""Work is counted in calls, which no machine's speed changes. `python -m bench.limits` has the times."""

import contextlib
import cProfile
import os
import pstats
import random
import subprocess
import sys

import pytest

import applier
from applier.model.hub import DEFAULT_MODEL, model_folder
from applier.syntax.tokens import forget_lines
from bench.limits import BELOW, PAST, Job, run
from tests.commands import BIN, MODULE, command, put, read, snippet
from tests.merging import merged, refusal

capped = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")


@capped
@pytest.mark.parametrize("name", PAST)
def test_a_job_past_a_limit_is_refused_by_that_limit(name):
    model_folder(DEFAULT_MODEL)
    done = run(PAST[name]())
    assert done.code == 1
    assert done.errors.startswith(f"apply-edit: refused ({'encoding' if name == 'binary' else 'limit'})")
    assert name.split()[-1] in done.errors


def calls(job):
    forget_lines()
    with cProfile.Profile() as profile, contextlib.suppress(applier.Refused):
        merged(*job[:3])
    return pstats.Stats(profile).total_calls


@pytest.mark.slow
@pytest.mark.parametrize("name", BELOW)
def test_four_times_the_job_is_not_sixteen_times_the_work(name):
    _, small, large = (calls(BELOW[name](lines)) for lines in (500, 4_000, 16_000))  # the first compiles patterns
    assert large < 8 * small


@pytest.mark.slow
def test_50_000_identical_lines():
    job = BELOW["identical lines, one place"](50_000)
    assert merged(*job[:3]) == job.original.replace("end()", "y = 2\nend()")
    assert refusal(*BELOW["identical lines, any place"](50_000)[:3]).reason == "ambiguous"


def test_a_snippet_with_doubt_at_every_line_runs_out_of_readings(monkeypatch):
    monkeypatch.setattr(applier.limits, "ROWS_WEIGHED", 100)
    letters = random.Random(0)
    lines = ["{} = {}()\n".format(*("".join(letters.choices("abcdefgh", k=6)) for _ in "ab")) for _ in range(200)]
    assert "likely readings" in str(refusal("a.py", "".join(lines), "# ...\n" + "".join(sorted(lines))))


DEEP = {
    "keys": "".join(f"{' ' * depth}key:\n" for depth in range(300)),
    "lists at their keys' depth": "a:\n" + "".join(f"{'  ' * depth}- key:\n" for depth in range(150)),
    "lists on one line": "- " * 300 + "a\n",
    "lists on a few lines": "".join(f"{' ' * 300 * row}{'- ' * 150}\n" for row in range(3)),
    "explicit keys": "? " * 300 + "a\n",
    "brackets": f"a: {'[' * 50_000}{']' * 50_000}\n",
}


@capped
@pytest.mark.parametrize("name", DEEP)
def test_deep_yaml_does_not_crash_the_process(name):
    assert run(Job("a.yaml", f"first: 1\n---\n{DEEP[name]}", "first: 2\n")).code == 0
    assert run(Job("a.yaml", "first: 1\nlast:\n", f"first: 1\nlast:\n{DEEP[name]}")).code in (0, 1)


def test_a_huge_file_or_an_endless_snippet_is_not_read_to_its_end(project):
    put("huge.py", "")
    os.truncate("huge.py", 1 << 40)
    assert command("huge.py", "--json", stdin="a = 1\n").json["files"][0]["reason"] == "limit"
    assert command("--json", stdin="```python:huge.py\na = 1\n```\n").json["files"][0]["reason"] == "limit"
    with open("/dev/zero") as endless:
        done = subprocess.run([BIN / "apply-edit", "a.py"], stdin=endless, capture_output=True, timeout=60)
    assert (done.returncode, b"(limit)" in done.stderr, command("a.py", "/dev/zero").code) == (1, True, 1)


def test_a_pipe_is_not_waited_for(project):
    os.mkfifo("pipe.py")
    assert "not a regular file" in command("pipe.py", stdin="a = 1\n").err


def test_a_file_does_not_grow_past_what_undo_can_read(project, monkeypatch):
    monkeypatch.setattr(applier.limits, "FILE_BYTES", len(MODULE))
    assert ("once merged" in command("a.py", stdin=snippet("beta")).err, read("a.py")) == (True, MODULE)


@pytest.mark.parametrize("form", ["@@ -{0},1 +{0},1 @@\n-a = 1\n+a = 2\n", "{0} | a = 1\n{0} | b = 2\n"])
def test_a_line_number_too_long_for_an_integer_is_no_crash(project, form):
    put("a.py", "a = 1\n")
    text = form.format("9" * 5000)
    assert {command("a.py", "--dry-run", stdin=text).code, command(stdin=f"--- a/a.py\n+++ b/a.py\n{text}").code} <= {
        0,
        1,
    }
