"""The server as a process, with the real OpenAI client."""

import contextlib
import http.client
import json
import os
import signal
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import psutil
import pytest

from tests.commands import BIN, MODULE, command, edited, snippet

PIDS = {}  # by port
RESULT = edited(MODULE, "beta")
RELACE = {"initial_code": MODULE, "edit_snippet": snippet("beta")}
EITHER = "# ... existing code ...\n    start()\n    check()\n    work()\n# ... existing code ...\n"
TWINS = "".join(f"def {name}():\n    start()\n    work()\n    stop()\n\n\n" for name in ("one", "two"))


@contextlib.contextmanager
def server(folder, *arguments, **environment):
    env = {name: value for name, value in os.environ.items() if not name.startswith("APPLY_EDIT_")} | environment
    line = [BIN / "apply-edit", "serve", "--port", "0", *arguments]
    with subprocess.Popen(line, cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(next(own for own in process.stderr if "serving on" in own).split(":")[-1].split("/")[0])
            PIDS[port] = process.pid
            yield port
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) in (0, 130)
        assert "Traceback" not in process.stderr.read()
    assert not os.listdir(folder)


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server(tmp_path_factory.mktemp("serve"), "--engine", "structure", "--max-body", "100000") as port:
        yield port


def chat(port, code, update, *, key="unused", **options):
    http_client = openai.DefaultHttpxClient(trust_env=False)
    client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key=key, max_retries=0, http_client=http_client)
    content = f"<instruction>Edit it</instruction>\n<code>{code}</code>\n<update>{update}</update>"
    return client.chat.completions.create(
        model="morph-v3-fast", messages=[{"role": "user", "content": content}], **options
    )


def post(port, body=RELACE, route="/v1/code/apply", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("POST", route, json.dumps(body) if isinstance(body, dict) else body, headers)
        answer = connection.getresponse()
        return answer.status, json.load(answer)


def test_morph(port):
    answer = chat(port, MODULE, snippet("beta"))
    assert (answer.choices[0].message.content, answer.choices[0].finish_reason) == (RESULT, "stop")
    assert (answer.model, answer.usage.total_tokens) == ("morph-v3-fast", 0)


def test_each_answer_says_how_sure_it_is(port):
    new = "def omega(job):\n    return archive(job)\n"
    relace = post(port, RELACE | {"edit_snippet": new})[1]
    assert (0.5 < relace["confidence"] < 1, [note["kind"] for note in relace["notes"]]) == (True, ["placed"])
    for answer in (chat(port, MODULE, new), list(chat(port, MODULE, new, stream=True))[-1]):
        assert (0.5 < answer.confidence < 1, answer.notes) == (True, relace["notes"])


def test_min_confidence(tmp_path):
    with server(tmp_path, "--engine", "structure", "--min-confidence", "1") as port:
        status, answer = post(port)
    assert (status, answer["code"]) == (422, "ambiguous")


def test_morph_streaming(port):
    padding = "".join(f"NAME_{number} = 'é\u2028{number}'\r\n" for number in range(600))
    code = padding + MODULE.replace("\n", "\r\n")
    chunks = list(chat(port, code, snippet("beta"), stream=True, stream_options={"include_usage": True}))
    pieces = [chunk.choices[0].delta.content or "" for chunk in chunks[:-1]]
    assert "".join(pieces) == padding + RESULT.replace("\n", "\r\n")
    assert (len(pieces) > 3, chunks[-2].choices[0].finish_reason, chunks[-1].usage.total_tokens) == (True, "stop", 0)


@pytest.mark.parametrize("stream", [False, True])
def test_a_refusal_is_a_422_with_its_reason(port, stream):
    with pytest.raises(openai.UnprocessableEntityError) as error:
        chat(port, TWINS, EITHER, stream=stream)
    assert error.value.code == "ambiguous"
    assert [own["scope"] for own in error.value.body["candidates"]] == ["one", "two"]


def test_relace(port):
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    status, body = post(port)
    assert (status, body["mergedCode"], body["usage"]) == (200, RESULT, usage)
    status, body = post(port, {"initial_code": TWINS, "edit_snippet": EITHER})
    assert (status, body["code"], "fits at line" in body["error"]) == (422, "ambiguous", True)
    settled = post(port, {"initial_code": TWINS, "edit_snippet": EITHER, "instruction": "Call check in two()"})
    assert settled[1]["mergedCode"].index("check()") > TWINS.index("two")


def test_the_protocols_tags_in_the_code_stay_text(port):
    prompt = 'PROMPT = """<code>$1\\n</code>\n<update>{edit}</update>"""\n\n\n'
    assert chat(port, prompt + MODULE, snippet("beta")).choices[0].message.content == prompt + RESULT
    with pytest.raises(openai.BadRequestError, match="unclear"):
        chat(port, f'SPLIT = "</code><update>"\n{MODULE}', snippet("beta"))


def test_the_snippet_helps_to_name_the_language(port):
    code = "export function b(y) {\n  const z = y;\n  return z;\n}\n"
    typed = code.replace("z =", "z: number =")
    assert post(port, {"initial_code": code, "edit_snippet": typed})[1]["mergedCode"] == typed


def test_a_marker_with_no_code_is_refused(port):
    assert post(port, RELACE | {"initial_code": ""})[1]["code"] == "unresolved_marker"


def test_a_file_name_in_the_snippet_is_only_a_note(port):
    assert post(port, RELACE | {"edit_snippet": f"# src/jobs.py\n{snippet('beta')}"})[1]["mergedCode"] == RESULT


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"[" * 50000, {}, RELACE | {"edit_snippet": 1}, {"messages": [1]}], ids=len
)
@pytest.mark.parametrize("route", ["/v1/code/apply", "/v1/chat/completions"])
def test_a_malformed_request(port, body, route):
    assert post(port, body, route)[0] == 400


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "site.example"}, 403),
        ({"Host": "localhost.site.example"}, 403),
        ({"Host": "site.example@localhost"}, 403),
        ({"Origin": "https://site.example"}, 403),
    ],
)
def test_only_loopback_names_are_answered(port, headers, status):
    assert post(port, **headers)[0] == status


def test_a_long_body_is_turned_away_with_or_without_its_length(port):
    assert post(port, b" " * 100001)[0] == 413
    assert post(port, iter([b" " * 60000] * 2))[0] == 413


def test_many_clients_each_get_their_own_answer(port):
    def ask(number):
        return post(port, RELACE | {"initial_code": f"NUMBER = {number}\n\n\n{MODULE}"})[1]["mergedCode"]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(32))) == [f"NUMBER = {number}\n\n\n{RESULT}" for number in range(32)]


def resident(port):
    """The bytes of the server, and of its largest worker: another may be just starting."""
    found = [own.info for own in psutil.process_iter(["ppid", "memory_info"])]  # it skips one that has just ended
    workers = [own["memory_info"].rss for own in found if own["ppid"] == PIDS[port] and own["memory_info"]]
    return psutil.Process(PIDS[port]).memory_info().rss + max(workers)


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="reads Linux's /proc")
def test_32_clients_and_their_disconnects_leave_memory_and_descriptors_flat(tmp_path):
    def visit(number):
        padding = f"BLOB = '{number} {'x' * 200_000}'\n\n\n"
        body = RELACE | {"initial_code": padding + MODULE}
        if number % 4 == 0:
            return post(port, body)[1]["mergedCode"] == padding + RESULT
        data = json.dumps(body | {"stream": True}).encode()
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", number // 4 % 2, 0))  # a reset
            client.sendall(b"POST /v1/code/apply HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(data))
            client.sendall(data[:-9] if number % 4 == 1 else data)  # it leaves in the body, the queue or the stream
            return number % 4 < 3 or client.recv(12) == b"HTTP/1.1 200"

    # glibc then gives large buffers back at once, so that what stays is what the server holds.
    serving = server(tmp_path, "--engine", "structure", "--max-queue", "256", MALLOC_MMAP_THRESHOLD_="65536")
    with serving as port, ThreadPoolExecutor(32) as clients:
        descriptors = len(os.listdir(f"/proc/{PIDS[port]}/fd"))
        assert all(clients.map(visit, range(192)))
        warm = resident(port)
        assert all(clients.map(visit, range(192, 768)))
        assert eventually(port, 200)
        assert resident(port) - warm < 25e6  # they sent 115 MB
        assert len(os.listdir(f"/proc/{PIDS[port]}/fd")) < descriptors + 8


def eventually(port, status):
    for _ in range(200):
        if post(port, Authorization="Bearer secret")[0] == status:
            return True
        time.sleep(0.05)
    return False


def test_the_key_and_the_queue(tmp_path):
    with server(tmp_path, "--engine", "structure", "--max-queue", "1", APPLY_EDIT_API_KEY="secret") as port:
        with pytest.raises(openai.AuthenticationError):
            chat(port, MODULE, snippet("beta"), key="guess")
        assert post(port)[0] == 401
        assert chat(port, MODULE, snippet("beta"), key="secret").choices[0].message.content == RESULT
        with socket.create_connection(("127.0.0.1", port)) as slow:
            head = (
                "POST /v1/code/apply HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\nContent-Length: 9"
            )
            slow.sendall(f"{head}\r\nExpect: 100-continue\r\n\r\n".encode())
            assert b"100 Continue" in slow.recv(100)
            assert eventually(port, 429)
        assert eventually(port, 200)


def test_another_address_needs_a_key(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    done = command("serve", "--host", "0.0.0.0")
    assert (done.code, "APPLY_EDIT_API_KEY" in done.err) == (2, True)


def test_the_model_serves_one_request_after_another(tmp_path):
    with server(tmp_path, "--engine", "model") as port:
        answers = [chat(port, MODULE, snippet(name)) for name in ("beta", "gamma")]
    assert [own.choices[0].message.content for own in answers] == [RESULT, edited(MODULE, "gamma")]
    assert all(own.usage.completion_tokens > 0 for own in answers)
