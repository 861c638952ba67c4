"""What a request must pass before it is read: the Host header, the key, and the limits."""

import asyncio
import contextlib
import hmac
import ipaddress
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import Request

from applier.serve.failures import Rejected

_SECONDS_FOR_A_BODY = 30


@dataclass(frozen=True)
class Limits:
    key: str | None
    body: int  # bytes
    queue: int  # requests, those that are being merged included
    seconds: float = 120  # for a merge, its wait included
    workers: int | None = None  # None for one a core


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _names_loopback(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return "@" not in parts.netloc and is_loopback(parts.hostname or "")
    except ValueError:
        return False


class Guard:
    def __init__(self, limits: Limits, *, on_loopback: bool) -> None:
        self._limits, self._on_loopback = limits, on_loopback
        self._held = 0

    def check_host(self, request: Request) -> None:
        """A web page can reach loopback under a name of its own, or post to it blindly. Elsewhere the key guards."""
        if not self._on_loopback:
            return
        if not _names_loopback(f"//{request.headers.get('host', '')}"):
            raise Rejected(403, "forbidden_host", "this server answers only to localhost and loopback addresses")
        origin = request.headers.get("origin", "")
        if origin.startswith(("http", "null")) and not _names_loopback(origin):
            raise Rejected(403, "forbidden_origin", "this server does not answer web pages")

    def check_key(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        sent = token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        if self._limits.key and not hmac.compare_digest(sent, self._limits.key.encode()):
            raise Rejected(401, "invalid_api_key", "send the server's key as `Authorization: Bearer KEY`")

    @contextlib.contextmanager
    def place_in_queue(self) -> Iterator[None]:
        """Taken before the body is read, so that the two limits together bound the memory."""
        if self._held >= self._limits.queue:
            raise Rejected(429, "queue_full", f"{self._held} requests are waiting; try again")
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1

    async def body(self, request: Request) -> bytes:
        too_large = Rejected(413, "too_large", f"the body is longer than {self._limits.body} bytes (--max-body)")
        if int(request.headers.get("content-length", 0)) > self._limits.body:
            raise too_large
        data = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                async for chunk in request.stream():
                    data += chunk
                    if len(data) > self._limits.body:
                        raise too_large
        except TimeoutError:
            raise Rejected(408, "timeout", "the body did not arrive in time") from None
        return bytes(data)
