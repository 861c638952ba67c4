"""Addresses, secrets, and the ways in which a connection fails."""

import base64
import signal
import socket
import subprocess
import sys
import threading
import traceback
from pathlib import Path

import pytest

from applier.errors import InputError, ModelError
from applier.model.remote import transport
from applier.model.remote.deadline import TIMEOUT, Deadline
from applier.model.remote.server import Server
from applier.model.remote.transport import KEY
from tests.remote.servers import MERGED, RAW, llama, stalls, write


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(Deadline, "sleep", lambda _, seconds: taken.append(seconds))
    return taken


def failure(url, kind=ModelError):
    with pytest.raises(kind) as caught:
        write(url)
    assert "\n" not in str(caught.value)
    assert "hunter" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    ("end", "path"),
    [
        *((end, "/v1/completions") for end in ("", "/", "/v1", "/v1/")),
        ("/llm", "/llm/v1/completions"),
        ("/v2/openai?version=1", "/v2/openai/completions?version=1"),
    ],
)
def test_forms_of_a_url(serve, end, path):
    fake = serve(llama)
    write(fake.url + end)
    assert fake.requests[0].path == path


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1:{}",
        "ftp://me:hunter@127.0.0.1:{}",
        "http://me:hunter/2@127.0.0.1:{}",
        "http://127.0.0.1:{}x",
        "http://127.0.0.1:{}/a b",
        "http://[",
    ],
)
def test_a_bad_url_is_refused(serve, url):
    assert "must be http or https" in failure(url.format(serve(llama).server_port), InputError)


@pytest.mark.parametrize(("name", "value"), [(TIMEOUT, "soon"), (TIMEOUT, "0"), (TIMEOUT, "nan"), (KEY, "hunter\n2")])
def test_a_bad_variable_is_refused(serve, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert name in failure(serve(llama).url, InputError)


def test_only_our_own_key_or_the_urls_login_is_sent(serve, monkeypatch):
    fake = serve(llama)
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    write(fake.url)
    write(fake.url.replace("//", "//me:a%2Fb@"))
    monkeypatch.setenv(KEY, "ours\n")
    write(fake.url)
    sent = [request.headers.get("Authorization") for request in fake.requests]
    assert sent == [None, f"Basic {base64.b64encode(b'me:a/b').decode()}", "Bearer ours"]


@pytest.mark.parametrize(("status", "said"), [(401, f"set {KEY}"), (400, "(no *** or ***)"), (500, "try again")])
def test_secrets_stay_out_of_messages(serve, monkeypatch, pauses, status, said):
    monkeypatch.setenv(KEY, "hunter-key")
    fake = serve(lambda request: request.fail(status, "no hunter-key\nor hunter2"))
    assert said in failure(fake.url.replace("//", "//me:hunter2@"))


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(serve, status):
    other = serve(llama)
    fake = serve(lambda request: request.send(b"", status, Location=f"{other.url}/v1/completions"))
    assert "redirects" in failure(fake.url)
    assert other.requests == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_goes_past_the_proxy(serve, monkeypatch, host):
    proxy, fake = serve(llama), serve(llama)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url)
    write(f"http://{host}:{fake.server_port}")
    assert (len(proxy.requests), len(fake.requests)) == (0, 1)
    monkeypatch.setattr(transport, "_is_loopback", lambda _: False)
    write(f"http://{host}:{fake.server_port}")
    assert len(proxy.requests) == 1


FAULTS = {
    "busy": lambda request: request.fail(429, "busy"),
    "loading": lambda request: request.fail(503, "Loading model"),
    "dropped": lambda request: None,
    "half sent": lambda request: request.send(b'{"cho', Content_Length=99),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_a_few_times(serve, pauses, fault):
    plays = iter([FAULTS[fault], FAULTS[fault], llama])
    assert write(serve(lambda request: next(plays)(request)).url).text == MERGED
    assert pauses == [0.25, 0.5]
    fake = serve(FAULTS[fault])
    failure(fake.url)
    assert len(fake.requests) == 4


@pytest.mark.parametrize(("seconds", "expected"), [(2, [2, 2, 2]), (3600, [])])
def test_only_a_short_retry_after_is_waited_for(serve, pauses, seconds, expected):
    assert "429" in failure(serve(lambda request: request.fail(429, "busy", Retry_After=seconds)).url)
    assert pauses == expected


@pytest.mark.parametrize("status", [400, 401, 404])
def test_a_refusal_is_not_retried(serve, status):
    fake = serve(lambda request: request.send(b"<html>\nno\x1b[0m" + b"o" * 9999, status))
    message = failure(fake.url)
    assert (str(status) in message, message.isprintable(), len(message) < 400, len(fake.requests)) == (*[True] * 3, 1)


def test_a_dead_server(pauses):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "start it" in failure(f"http://me:hunter2@127.0.0.1:{unheard.getsockname()[1]}")
    assert pauses == []


def trickles(request):
    request.send(b"", Content_Length=10**6)
    while not request.server.closing.wait(0.02):
        request.wfile.write(b" ")


@pytest.mark.parametrize("play", [stalls, trickles])
def test_a_slow_server_meets_the_deadline(serve, monkeypatch, play):
    monkeypatch.setenv(TIMEOUT, "0.3")
    assert f"in 0.3 seconds; raise {TIMEOUT}" in failure(serve(play).url)


def test_a_huge_response_is_not_read(serve):
    assert "sent more than" in failure(serve(lambda request: request.send(b" " * (transport.LARGEST_RESPONSE + 1))).url)


@pytest.mark.parametrize(
    "data", [b"<html>", b"\xff", [], None, {"choices": []}, {"choices": [{"text": 1}]}, {"choices": [{"text": None}]}]
)
def test_a_body_that_is_not_the_expected_json(serve, data):
    url = serve(lambda request: request.send(data), models=None).url
    assert "JSON of an OpenAI server" in failure(url)
    with pytest.raises(ModelError, match="JSON of an OpenAI server"):
        Server(url, None, RAW, guide=False).check()


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGINT to send")
def test_ctrl_c_does_not_wait_for_the_server(serve, monkeypatch):
    asked = threading.Event()
    fake = serve(lambda request: (asked.set(), stalls(request)))
    monkeypatch.setenv(TIMEOUT, "600")
    start = "import signal; signal.signal(2, signal.default_int_handler); from tests.remote.servers import write"
    line = [sys.executable, "-c", f"{start}; write({fake.url!r})"]
    with subprocess.Popen(line, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL) as process:
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
