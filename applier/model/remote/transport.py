"""JSON over HTTP, bounded in time and size, with no secret in any message."""

import base64
import contextlib
import http.client
import ipaddress
import json
import os
import re
import urllib.request
from typing import Any
from urllib.parse import unquote, urlsplit

from applier.errors import InputError, ModelError
from applier.model.remote.deadline import Deadline

KEY = "APPLY_EDIT_MODEL_KEY"
LARGEST_RESPONSE = 16 << 20  # bytes; with its log probabilities a token takes some 200
_BACK_OFF = (0.25, 0.5, 1.0)  # seconds before each retry
_LONGEST_RETRY_AFTER = 5.0
_DROPPED = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, http.client.IncompleteRead)


class Rejected(ModelError):
    """An HTTP error. `said` is the server's own message, which may hold secrets."""

    def __init__(self, message: str, status: int, said: str) -> None:
        super().__init__(message)
        self.status, self.said = status, said


class Transport:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url.strip())
            host, _ = parts.hostname or "", parts.port
            # An `@` further on ends a password with a `/` in it.
            if parts.scheme not in ("http", "https") or not host or "@" in "".join(parts[2:]):
                raise ValueError
            address, path = parts.netloc.rpartition("@")[2], parts.path.rstrip("/")
            if not re.fullmatch("[!-~]+", address + path + parts.query) or not host.encode("idna"):
                raise ValueError
        except ValueError:
            raise InputError("the model's URL must be http or https, as in http://127.0.0.1:8080/v1") from None
        self.url = f"{parts.scheme}://{address}{path}{'' if re.search(r'/v[0-9]', path) else '/v1'}"
        self._query = f"?{parts.query}" if parts.query else ""

        key, password = os.environ.get(KEY, "").strip(), parts.password or ""
        if not re.fullmatch("[ -~]*", key):
            raise InputError(f"{KEY} holds a character that cannot be sent; set it to the key alone")
        login = base64.b64encode(unquote(f"{parts.username}:{password}").encode()).decode() if parts.username else ""
        self._secrets = sorted(filter(None, (key, login, password, unquote(password), parts.query)), key=len)[::-1]
        self._headers = {"Content-Type": "application/json", "User-Agent": "apply-edit"}
        if key or login:
            self._headers["Authorization"] = f"Bearer {key}" if key else f"Basic {login}"

        # With only these handlers, no redirect is followed and every status comes back as a response.
        self._opener = urllib.request.OpenerDirector()
        proxies = urllib.request.ProxyHandler({} if _is_loopback(host) else None)
        secure = [urllib.request.HTTPSHandler()] if hasattr(urllib.request, "HTTPSHandler") else []
        for handler in (proxies, urllib.request.HTTPHandler(), urllib.request.UnknownHandler(), *secure):
            self._opener.add_handler(handler)

    def call(self, route: str, body: dict[str, Any] | None, deadline: Deadline) -> Any:
        data = None if body is None else json.dumps(body).encode()
        pauses = iter(_BACK_OFF)
        while True:
            pause = next(pauses, None)
            try:
                status, retry_after, content = self._exchange(route, data, deadline)
            except (OSError, http.client.HTTPException) as error:
                cause = getattr(error, "reason", None) or error
                if isinstance(cause, TimeoutError):
                    raise deadline.missed() from None
                if pause is None or not isinstance(cause, _DROPPED):
                    problem = f"gave no answer ({self.shown(str(cause))})"
                    raise ModelError(self.message(problem, "start it, or correct --model-url")) from None
            else:
                if status == 200:
                    with contextlib.suppress(ValueError, RecursionError):
                        return json.loads(content)
                    raise self.unexpected()
                if pause is None or not (status == 429 or status >= 500) or retry_after > _LONGEST_RETRY_AFTER:
                    raise self._rejected(status, content)
                pause = max(pause, retry_after)
            deadline.sleep(pause)

    def _exchange(self, route: str, data: bytes | None, deadline: Deadline) -> tuple[int, float, bytes]:
        request = urllib.request.Request(f"{self.url}/{route}{self._query}", data, dict(self._headers))
        with self._opener.open(request, timeout=deadline.left()) as response:
            content = bytearray()
            while chunk := response.read1(1 << 16):
                deadline.left()
                content += chunk
                if len(content) > LARGEST_RESPONSE:
                    raise ModelError(self.message(f"sent more than {LARGEST_RESPONSE >> 20} MB", "check --model-url"))
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
            seconds = response.headers.get("Retry-After", "")
            return response.status, float(seconds) if re.fullmatch(r"\d+(\.\d+)?", seconds) else 0.0, bytes(content)

    def _rejected(self, status: int, content: bytes) -> Rejected:
        said = content.decode(errors="replace")
        with contextlib.suppress(ValueError, AttributeError, RecursionError):
            data = json.loads(said)
            error = data.get("error") or data
            said = str(error if isinstance(error, str) else error.get("message") or said)
        if status in (401, 403):  # its words may quote a part of the key
            message = self.message(f"denied access ({status})", f"set {KEY} to its key")
        elif 300 <= status < 400:
            message = self.message(f"redirects ({status})", "give its final address as --model-url")
        else:
            remedy = "try again later" if status == 429 or status >= 500 else "check --model-url and --model"
            message = self.message(f"answered {status} ({self.shown(said) or 'with no reason'})", remedy)
        return Rejected(message, status, said)

    def message(self, problem: str, remedy: str) -> str:
        return f"the model server at {self.url} {problem}; {remedy}"

    def unexpected(self) -> ModelError:
        return ModelError(self.message("did not answer with the JSON of an OpenAI server", "check --model-url"))

    def shown(self, text: str) -> str:
        """A server's words, fit for one line of a message."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        line = "".join(filter(str.isprintable, " ".join(text[:2000].split())))
        return line if len(line) <= 200 else f"{line[:200]}..."


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified
