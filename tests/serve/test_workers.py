"""The server's worker processes, seen from its clients. A gate makes a merge slow for as long as a test needs."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai
import psutil
import pytest

from tests.commands import MODULE, command, edited, snippet
from tests.remote.servers import running, stalls
from tests.serve.test_http import PIDS, RELACE, RESULT, chat, post, server

# In each worker: a text with `# gate NAME` in it spins until that gate is opened, before its merge or in the model.
GATES = """
import os, re, sys
from pathlib import Path

def wait_at(kind, text, each_turn=lambda: None):
    if name := re.search(rf"# {kind} (\\w+)", text):
        gate = Path(__file__).with_name(name[1])
        gate.with_suffix(f".{os.getpid()}").touch()
        while not gate.exists():
            each_turn()

if "applier.serve.child" in sys.orig_argv:
    from applier.model.decoder import Decoder
    from applier.serve import replies

    Path(__file__).with_name(f"worker.{os.getpid()}").touch()
    merge, answers = replies.merge, Decoder.answers

    def gated_merge(code, *arguments, **options):
        print("a library's chatter", flush=True)
        wait_at("gate", code)
        Decoder.answers = lambda self, *arguments: gated_answers(code, self, *arguments)
        return merge(code, *arguments, **options)

    def gated_answers(code, self, *arguments):
        wait_at("model", code, lambda: self._on_progress(0))
        return answers(self, *arguments)

    replies.merge = gated_merge
"""
EXACT = {"initial_code": "a = 1\n", "edit_snippet": "<<<<<<< SEARCH\na = 1\n=======\na = 2\n>>>>>>> REPLACE\n"}


def until(condition):
    give_up = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return found


def is_running(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class Gates:
    def __init__(self, folder):
        self.folder = folder
        (folder / "sitecustomize.py").write_text(GATES)
        (folder / "empty").mkdir()

    def server(self, *arguments, engine="structure"):
        return server(self.folder / "empty", "--engine", engine, *arguments, PYTHONPATH=str(self.folder))

    def pids(self, name):
        return [int(file.suffix[1:]) for file in self.folder.glob(f"{name}.*")]

    def reached(self, name):
        return until(lambda: self.pids(name))[0]

    def open(self, name):
        (self.folder / name).touch()


@pytest.fixture
def gates(tmp_path):
    return Gates(tmp_path)


def gated(name, kind="gate", padding=0):
    return RELACE | {"initial_code": f"# {kind} {name} {'x' * padding}\n{MODULE}"}


@contextlib.contextmanager
def waiting(port, body, route="/v1/code/apply"):
    """A client that has sent its request, and leaves with the block."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("POST", route, json.dumps(body))
        yield connection


def merged(connection):
    return json.load(connection.getresponse())["mergedCode"]


@pytest.mark.parametrize("padding", [0, 200_000], ids=["short", "long"])
def test_a_small_request_passes_more_slow_ones_than_there_are_workers_and_all_finish(gates, padding):
    names = ["one", "two", "three", "four"]
    with gates.server("--workers", "2") as port, contextlib.ExitStack() as stack:
        clients = [stack.enter_context(waiting(port, gated(name, padding=padding))) for name in names]
        until(lambda: sum(bool(gates.pids(name)) for name in names) >= 2)
        assert [post(port)[1]["mergedCode"] for _ in range(3)] == [RESULT] * 3
        assert not padding or sum(len(gates.pids(name)) for name in names) == 2  # a long one never takes the spare
        for name in names:
            gates.open(name)
        assert list(map(merged, clients)) == [
            edited(gated(name, padding=padding)["initial_code"], "beta") for name in names
        ]


def test_a_slow_merge_keeps_the_spare_while_nobody_wants_it(gates):
    with gates.server("--workers", "1") as port, waiting(port, gated("first", padding=200_000)):
        gates.reached("first")
        with waiting(port, gated("second")) as second:
            before = sum(psutil.Process(pid := gates.reached("second")).cpu_times()[:2])
            until(lambda: sum(psutil.Process(pid).cpu_times()[:2]) > before + 1)  # past the server's patience
            gates.open("second")
            assert merged(second).endswith(RESULT)


def test_a_merge_that_only_lacks_a_processor_is_not_taken_for_slow(gates):
    with gates.server("--workers", "1") as port, waiting(port, gated("slow", padding=200_000)):
        gates.reached("slow")
        with waiting(port, gated("starved")) as starved:
            (worker := psutil.Process(gates.reached("starved"))).suspend()
            with waiting(port, RELACE) as behind:
                time.sleep(1)
                gates.open("starved")
                worker.resume()
                assert merged(starved).endswith(RESULT) and merged(behind) == RESULT


def test_work_stops_when_its_client_leaves(gates):
    message = {"role": "user", "content": f"<code># gate stream\n{MODULE}</code><update>{snippet('beta')}</update>"}
    requests = {"plain": (gated("plain"),), "stream": ({"messages": [message], "stream": True}, "/v1/chat/completions")}
    with gates.server("--workers", "1") as port:
        for name, request in requests.items():
            with waiting(port, *request):
                pid = gates.reached(name)
            until(lambda pid=pid: not is_running(pid))
        assert post(port)[0] == 200


def test_a_request_that_leaves_before_its_turn_is_never_merged(gates):
    with gates.server("--workers", "1") as port, waiting(port, gated("first", padding=200_000)) as first:
        gates.reached("first")
        with waiting(port, gated("second", padding=200_000)):
            assert post(port)[0] == 200
        assert post(port)[0] == 200
        gates.open("first")
        assert merged(first) and post(port, gated("first", padding=200_000))[0] == 200
    assert not gates.pids("second")


def test_the_deadline_stops_a_merge_and_says_so_in_each_protocol(gates):
    with gates.server("--workers", "3", "--deadline", "2") as port, ThreadPoolExecutor() as clients:
        chats = [clients.submit(chat, port, f"# gate late\n{MODULE}", "a", stream=own) for own in (False, True)]
        status, body = post(port, gated("late"))
        assert (status, body["code"], "--deadline" in body["error"]) == (504, "deadline_exceeded", True)
        assert "usage" not in body
        for error in (own.exception() for own in chats):
            assert (type(error), error.status_code, error.code) == (openai.InternalServerError, 504, body["code"])
            assert error.response.headers["x-should-retry"] == "false"
        assert gates.reached("late") and until(lambda: not any(map(is_running, gates.pids("late"))))


@pytest.mark.parametrize("flag", [("--deadline", "0"), ("--deadline", "nan"), ("--workers", "0")], ids=" ".join)
def test_a_limit_that_allows_no_merge_is_an_error(flag):
    done = command("serve", *flag)
    assert (done.code, flag[0] in done.err) == (2, True)


def test_a_killed_worker_costs_only_its_own_request(gates):
    with gates.server("--workers", "2") as port:
        with waiting(port, gated("lost")) as lost, waiting(port, gated("kept")) as kept:
            gates.reached("kept")
            os.kill(gates.reached("lost"), signal.SIGKILL)
            answer = lost.getresponse()
            assert (answer.status, json.load(answer)["code"]) == (500, "worker_died")
            gates.open("kept")
            assert merged(kept).endswith(RESULT)
        until(lambda: len(gates.pids("worker")) == 4)
        for pid in filter(is_running, gates.pids("worker")):  # those that are idle cost none
            os.kill(pid, signal.SIGKILL)
        assert post(port)[1]["mergedCode"] == RESULT


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=lambda own: own.name)
def test_no_worker_outlives_a_server_that_a_plain_script_started(gates, ending):
    script = gates.folder / "start.py"
    script.write_text(
        "from applier import DecodeOptions\n"
        "from applier.serve.guard import Limits\n"
        "from applier.serve.http import serve\n"
        "class Own:\n"
        "    name = 'own'\n"
        "options, say = DecodeOptions(strategy=Own()), lambda text: print(text, flush=True)\n"
        "serve('127.0.0.1', 0, Limits(None, 10_000, 8), engine='structure', options=options, say=say)\n"
    )
    (gates.folder / "empty" / "random.py").write_text("raise SystemExit('the current folder was imported')")
    line, env = [sys.executable, script], os.environ | {"PYTHONPATH": str(gates.folder)}
    with subprocess.Popen(line, cwd=gates.folder / "empty", env=env, stdout=subprocess.PIPE) as process:
        try:
            port = int(process.stdout.readline().split(b":")[-1].split(b"/")[0])
            assert post(port)[1]["mergedCode"] == RESULT
            with waiting(port, gated("busy")):
                gates.reached("busy")
                process.send_signal(ending)
                process.wait(60)
                until(lambda: not any(map(is_running, gates.pids("worker"))))
        finally:
            process.kill()


def test_ctrl_c_answers_the_merge_that_it_stops(gates):
    with contextlib.ExitStack() as clients:
        with gates.server("--workers", "1") as port:
            stopped = clients.enter_context(waiting(port, gated("busy")))
            gates.reached("busy")
        answer = stopped.getresponse()
        assert (answer.status, json.load(answer)["code"]) == (503, "shutting_down")


def test_there_is_a_worker_for_each_core_that_may_be_used_and_a_spare(gates, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # it stands in for a container's quota, which takes root to set
    with gates.server():
        assert len(gates.pids("worker")) == 2


def test_no_worker_waits_for_a_models_server_and_none_loads_a_model(gates):
    with running(stalls) as remote, gates.server("--workers", "1", "--model-url", remote.url, engine="model") as port:
        with contextlib.ExitStack() as stack:
            for _ in range(4):
                stack.enter_context(waiting(port, RELACE))
            until(lambda: any(own.body for own in remote.requests))
            assert post(port, EXACT)[1]["mergedCode"] == "a = 2\n"
            assert not with_mlx(port, gates)
        remote.play = lambda request: request.fail(400, "out of order")
        assert post(port)[1]["code"] == "model_unavailable"


def with_mlx(port, gates):
    """Only Linux tells."""
    maps = {pid: f"/proc/{pid}/maps" for pid in [PIDS[port], *gates.pids("worker")]}
    return [pid for pid, file in maps.items() if os.path.exists(file) and "libmlx" in Path(file).read_text()]


def test_one_process_owns_the_model_and_keeps_it_when_a_client_leaves(gates):
    with gates.server("--workers", "2", engine="model") as port:
        with waiting(port, gated("left", "model")):
            owner = gates.reached("left")
            assert post(port, EXACT)[1]["mergedCode"] == "a = 2\n"
        gates.open("next")
        answer = post(port, gated("next", "model"))[1]
        assert answer["mergedCode"].endswith(RESULT) and answer["usage"]["completion_tokens"] > 0
        assert gates.pids("next") == [owner]
        assert sys.platform != "linux" or with_mlx(port, gates) == [owner]
        os.kill(owner, signal.SIGKILL)
        assert post(port)[1]["usage"]["completion_tokens"] > 0


def test_a_model_that_was_asked_for_and_cannot_be_had_ends_the_start(tmp_path):
    with running(lambda request: request.fail(401, "who?"), models=None) as remote:
        for flags, said in ((["--model", tmp_path], "config.json"), (["--model-url", remote.url], "denied access")):
            done = command("serve", "--port", "0", "--workers", "1", "--engine", "model", *flags)
            assert (done.code != 0, said in done.err, "internal" in done.err) == (True, True, False)
