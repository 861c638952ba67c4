"""The HTTP server: text in, text out."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from typing import Any

import loky
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from applier.errors import InputError
from applier.merge import Engine
from applier.model.options import DecodeOptions
from applier.serve.child import Role
from applier.serve.dispatch import Dispatcher, dispatching
from applier.serve.failures import Rejected
from applier.serve.guard import Guard, Limits, is_loopback
from applier.serve.protocols import MODEL_NAME
from applier.serve.replies import Order, Reply, failure_reply, json_reply

_Handler = Callable[[Request], Awaitable[Reply]]
_RELACE = "/code/apply"
_BASE = re.compile(r"\A/(?:/|v1/|apply/)*")


def serve(
    host: str,
    port: int,
    limits: Limits,
    engine: Engine,
    options: DecodeOptions,
    say: Callable[[str], None],
    *,
    min_confidence: float = 0.0,
) -> None:
    if not is_loopback(host) and not limits.key:
        raise InputError(f"on {host or 'every address'}, other machines can connect: set a key in APPLY_EDIT_API_KEY")

    workers = limits.workers or loky.cpu_count()  # in a container, those of its quota and not all of the host's

    async def run(listener: socket.socket) -> None:
        async with dispatching(Role(engine, options, min_confidence), workers, say) as dispatcher:
            app = _Routes(Guard(limits, on_loopback=is_loopback(host)), dispatcher, limits.seconds).app()
            config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=5)
            say(f"serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/v1")
            await uvicorn.Server(config).serve([listener])

    with _listener(host, port) as listener:
        asyncio.run(run(listener))


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {(error.strerror or '').partition(' (')[0]}") from None
    # Connections inherit it. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Routes:
    def __init__(self, guard: Guard, dispatcher: Dispatcher, seconds: float) -> None:
        self._guard, self._dispatcher, self._seconds = guard, dispatcher, seconds

    def app(self) -> ASGIApp:
        routes = [
            Route("/chat/completions", self._guarded(self._merge), methods=["POST"]),
            Route(_RELACE, self._guarded(self._merge), methods=["POST"]),
            Route("/models", self._guarded(self._models)),
            Route("/health", self._guarded(self._health, needs_key=False)),
        ]
        return _under_any_base(Starlette(routes=routes, exception_handlers={HTTPException: _failure}))

    def _guarded(self, handler: _Handler, *, needs_key: bool = True) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Response:
            try:
                self._guard.check_host(request)
                if needs_key:
                    self._guard.check_key(request)
                return Response(*await handler(request))
            except ClientDisconnect:
                return Response(status_code=499)
            except asyncio.CancelledError:  # by uvicorn, which would print a traceback and answer in plain text
                return _failure(request, Rejected(503, "shutting_down", "the server was stopped; send the edit again"))
            except Exception as error:
                return _failure(request, error)

        return guarded

    async def _merge(self, request: Request) -> Reply:
        is_extra_long = request.headers.get("x-morph-apply-context") == "extralong"
        with self._guard.place_in_queue():
            order = Order(await self._guard.body(request), _is_relace(request), is_extra_long)
            merging = asyncio.create_task(self._dispatcher.reply(order))
            # After the body, only a disconnect comes.
            leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([merging, leaving], timeout=self._seconds, return_when=asyncio.FIRST_COMPLETED)
                if merging.done():
                    return merging.result()
                if leaving.done():
                    raise ClientDisconnect
                problem = f"the merge was stopped after {self._seconds:g} seconds (--deadline)"
                raise Rejected(504, "deadline_exceeded", f"{problem}; send a smaller edit, or try again later")
            finally:
                merging.cancel()
                leaving.cancel()

    async def _models(self, request: Request) -> Reply:
        model = {"id": MODEL_NAME, "object": "model", "created": 0, "owned_by": "local"}
        return json_reply({"object": "list", "data": [model]})

    async def _health(self, request: Request) -> Reply:
        return json_reply({"status": "ok"})


def _under_any_base(app: ASGIApp) -> ASGIApp:
    """Morph's SDK adds `/v1` to the URL that it is given, OpenAI's adds nothing, and Relace's ends in `/v1/apply`."""

    async def rebased(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": _BASE.sub("/", scope["path"])}, receive, send)

    return rebased


def _is_relace(request: Request) -> bool:
    return bool(request.scope["path"] == _RELACE)


def _failure(request: Request, error: Exception) -> Response:
    return Response(*failure_reply(error, is_relace=_is_relace(request)))
