"""A long reply's files, merged on spare cores."""

import os
import time

import pytest

from applier import Refused, merge
from applier.align.decide import THRESHOLDS
from applier.worktree.ahead import Ahead
from tests.commands import KEEP, MODULE, command, commit, edited, snippet, tree

NAMES = [f"m{number}" for number in range(30)]
JOBS = [(MODULE, snippet("beta"), f"{name}.py") for name in NAMES]
UNSURE = (MODULE, "def omega(job):\n    return archive(job)\n", "unsure.py")
REFUSED = (MODULE, f"{KEEP}print('where?')\n{KEEP}", "refused.py")


@pytest.fixture(autouse=True)
def _cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def results(jobs, engine):
    """The first job is the worker's last."""
    ahead, deadline = Ahead(), time.monotonic() + 120
    with ahead.merging(jobs, None, engine):
        while not ahead.ready(jobs[0]):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return list(map(ahead.ready, jobs))


def test_a_worker_gives_the_merge_that_the_command_would():
    wanted = merge(MODULE, snippet("beta"), path="a.py")
    assert set(results(JOBS, "auto")) == {(wanted.text, wanted.confidence, wanted.notes)}


def test_refusals_and_merges_that_need_a_second_opinion_are_left_to_the_command(monkeypatch):
    with pytest.raises(Refused):
        merge(*REFUSED[:2], path="a.py", engine="structure")
    monkeypatch.setitem(THRESHOLDS, "trusted", merge(*JOBS[0][:2], path="a.py").confidence)
    jobs = [*JOBS, REFUSED, UNSURE]
    assert results(jobs, "auto")[-2:] == [None, None]
    assert results(jobs, "structure")[-1].text == merge(*UNSURE[:2], path="a.py", engine="structure").text


def test_no_worker_or_file_is_left_after_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    fork, workers = os.fork, []
    monkeypatch.setattr(os, "fork", lambda: workers.append(fork()) or workers[-1])
    with pytest.raises(KeyboardInterrupt), Ahead().merging(JOBS, None, "auto"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    with pytest.raises(ProcessLookupError):
        os.kill(workers[0], 0)


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_long_reply_is_written_whole_or_not_at_all(project, monkeypatch, can_fork):
    def deny():
        raise PermissionError

    if not can_fork:
        monkeypatch.setattr(os, "fork", deny)
    commit(**{name: f"# {name}\n{MODULE}" for name in NAMES})
    before, reply = tree(), "".join(f"```python:{name}.py\n{snippet('beta')}```\n" for name in NAMES)
    refused = command("--json", stdin=f"{reply}```python:a.py\n{REFUSED[1]}```\n").json
    assert (refused["files"][-1]["reason"], tree()) == ("no_match", before)
    command(stdin=reply)
    assert tree() == before | {f"{name}.py": f"# {name}\n{edited(MODULE, 'beta')}".encode() for name in NAMES}
