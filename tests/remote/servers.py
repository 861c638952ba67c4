"""A server on loopback, and the ways of real ones for it to play."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from applier.model.hub import DEFAULT_MODEL
from applier.model.profiles import PROFILES
from applier.model.remote.server import Server
from applier.model.stats import Stats
from applier.model.task import Task

RAW, CHAT = PROFILES[DEFAULT_MODEL], PROFILES["generic"]
TASK = Task("a = 1\nb = 2\n", "b = 3\n", "python")
MERGED = "a = 1\nb = 3\n"
EACH = -0.25  # the log probability of every token


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict | None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.requests.append(Request(self.path, dict(self.headers), self.body))
        with contextlib.suppress(ConnectionError):
            if self.path.endswith("/v1/models") and self.server.models is not None:
                self.send({"object": "list", "data": [{"id": name} for name in self.server.models]})
            else:
                self.server.play(self)

    def send(self, data, status=200, **headers):
        content = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        for name, value in ({"Content_Length": len(content)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def fail(self, status, message, **headers):
        self.send({"error": {"message": message}}, status, **headers)

    def complete(self, text=MERGED + "</merged>", *, shape=None, finish="stop", usage=None, **more):
        """A token is a character, and the end token comes last."""
        limit = self.body.get("max_tokens", 16)
        tokens = [*text, ""][:limit]
        choice = {"finish_reason": finish if len(text) < limit else "length", "logprobs": shape and shape(tokens)}
        choice |= {"message": {"content": "".join(tokens)}} if "/chat/" in self.path else {"text": "".join(tokens)}
        counts = {"prompt_tokens": len(self.prompt), "completion_tokens": len(tokens)} | (usage or {})
        self.send({"choices": [choice], "usage": counts, **more})

    @property
    def prompt(self):
        return self.body.get("prompt") or self.body["messages"][-1]["content"]


@contextlib.contextmanager
def running(play, models=("only",)):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.play, server.models, server.requests, server.closing = play, models, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def write(url, task=TASK, *, profile=RAW, model=None, guide=False, max_tokens=None):
    return Server(url, model, profile, guide=guide).write([task], Stats(), max_tokens)[0]


def new_shape(tokens):
    entries = ({"token": token, "bytes": list(token.encode()), "logprob": EACH} for token in tokens)
    return {"content": [entry | {"top_logprobs": [entry]} for entry in entries]}


def old_shape(tokens):
    return {"tokens": tokens, "token_logprobs": [EACH] * len(tokens), "top_logprobs": [{t: EACH} for t in tokens]}


def says(text, **options):
    return lambda request: request.complete(text, **({"shape": new_shape} | options))


def llama(request):
    request.complete(shape=new_shape if request.body.get("logprobs") else None)


def vllm(request, context=200):
    if len(request.prompt) + request.body.get("max_tokens", 16) > context:
        said = f"This model's maximum context length is {context} tokens."
        return request.send({"object": "error", "message": said, "type": "BadRequestError"}, 400)
    request.complete(shape=old_shape if request.body.get("logprobs") else None)


def mlx(request):
    if not isinstance(request.body.get("logprobs", False), bool):
        return request.send({"error": "logprobs must be of type bool"}, 400)
    if "model" in request.body:
        return request.complete("the base model, with no adapter")
    scored = request.body.get("logprobs")
    request.complete(shape=lambda tokens: scored and {"content": [{"id": 1, "logprob": EACH} for _ in tokens]})


def ollama(request, context=4096):
    if request.body.get("model") not in request.server.models:
        return request.fail(*((404, "model not found") if "model" in request.body else (400, "model is required")))
    request.complete(usage={"prompt_tokens": min(len(request.prompt), context)}, system_fingerprint="fp_ollama")


def strict(request):
    """It names one unknown field at a time."""
    known = "model|prompt|temperature|stream|max_tokens|logprobs|(frequency|presence)_penalty"
    if unknown := [name for name in request.body if not re.fullmatch(known, name)]:
        return request.fail(400, f"Unrecognized request argument supplied: {unknown[0]}")
    request.complete(shape=old_shape)


def stalls(request):
    request.server.closing.wait()
