"""The HTTP server: text in, text out."""

import asyncio
import json
import re
import socket
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from applier.errors import InputError, MlxMissing, ModelError
from applier.merge import MergeResult, Policy, merge
from applier.serve import go_on_without_mlx, protocols
from applier.serve.failures import failure_of
from applier.serve.guard import Guard, Limits, is_loopback
from applier.serve.protocols import Job, Json
from applier.serve.worker import Worker
from applier.snippet.whole import as_new_file, check_whole

_Handler = Callable[[Request], Awaitable[Response]]
_RELACE = "/code/apply"
_BASE = re.compile(r"\A/(?:/|v1/|apply/)*")


def serve(host: str, port: int, limits: Limits, policy: Policy, say: Callable[[str], None]) -> None:
    if not is_loopback(host) and not limits.key:
        raise InputError(f"on {host or 'every address'}, other machines can connect: set a key in APPLY_EDIT_API_KEY")
    decoder, engine, least, _ = policy
    with _listener(host, port) as listener, Worker() as worker:
        try:
            if engine != "structure":
                worker.call(decoder.warm_up)
        except MlxMissing as error:
            go_on_without_mlx(error, engine, say)
        except ModelError as error:
            if engine == "model" or decoder.options.model:
                raise
            say(f"{error}. Until then, an edit that needs the model gets 503")

        def apply(job: Job) -> MergeResult:
            path = job.file_name()
            if not job.code.strip():
                check_whole(as_new_file(job.snippet, path), path)
            result = merge(
                job.code,
                job.snippet,
                path=path,
                instruction=job.instruction,
                engine=engine,
                decoder=decoder,
                min_confidence=least,
                pick=job.picks,
            )
            return replace(result, text=job.table.answer(result.text)) if job.table else result

        app = _Routes(Guard(limits, on_loopback=is_loopback(host)), worker, apply).app()
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=5)
        say(f"serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/v1")
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {(error.strerror or '').partition(' (')[0]}") from None
    # Connections inherit it. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Routes:
    def __init__(self, guard: Guard, worker: Worker, apply: Callable[[Job], MergeResult]) -> None:
        self._guard, self._worker, self._apply = guard, worker, apply

    def app(self) -> ASGIApp:
        routes = [
            Route("/chat/completions", self._guarded(self._morph), methods=["POST"]),
            Route(_RELACE, self._guarded(self._relace), methods=["POST"]),
            Route("/models", self._guarded(self._models)),
            Route("/health", self._guarded(self._health, needs_key=False)),
        ]
        return _under_any_base(Starlette(routes=routes, exception_handlers={HTTPException: _failure}))

    def _guarded(self, handler: _Handler, *, needs_key: bool = True) -> _Handler:
        async def guarded(request: Request) -> Response:
            try:
                self._guard.check_host(request)
                if needs_key:
                    self._guard.check_key(request)
                return await handler(request)
            except ClientDisconnect:
                return Response(status_code=499)
            except Exception as error:
                return _failure(request, error)

        return guarded

    async def _merged(self, request: Request, read: Callable[[Json], Job]) -> tuple[MergeResult, Json]:
        with self._guard.place_in_queue():
            data = protocols.read_json(await self._guard.body(request))
            merging = self._worker.start(lambda: self._apply(read(data)))
            # After the body, only a disconnect comes.
            leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([merging, leaving], return_when=asyncio.FIRST_COMPLETED)
                if not merging.done():
                    raise ClientDisconnect
                return merging.result(), data
            finally:
                merging.cancel()
                leaving.cancel()

    async def _morph(self, request: Request) -> Response:
        is_extra_long = request.headers.get("x-morph-apply-context") == "extralong"
        result, data = await self._merged(request, partial(protocols.morph_job, is_extra_long=is_extra_long))
        return _streamed(result, data) if data.get("stream") else _json(protocols.morph_answer(result, data))

    async def _relace(self, request: Request) -> Response:
        result, data = await self._merged(request, protocols.relace_job)
        return _streamed(result, data) if data.get("stream") else _json(protocols.relace_answer(result))

    async def _models(self, request: Request) -> Response:
        model = {"id": protocols.MODEL_NAME, "object": "model", "created": 0, "owned_by": "local"}
        return _json({"object": "list", "data": [model]})

    async def _health(self, request: Request) -> Response:
        return _json({"status": "ok"})


def _under_any_base(app: ASGIApp) -> ASGIApp:
    """Morph's SDK adds `/v1` to the URL that it is given, OpenAI's adds nothing, and Relace's ends in `/v1/apply`."""

    async def rebased(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": _BASE.sub("/", scope["path"])}, receive, send)

    return rebased


def _streamed(result: MergeResult, request: Json) -> Response:
    """It starts once the merge is verified: a stream cannot be taken back."""
    return StreamingResponse(protocols.morph_events(result, request), media_type="text/event-stream")


def _json(data: Json, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(data), status, headers, "application/json")  # as ASCII, which holds any string


def _failure(request: Request, error: Exception) -> Response:
    failure = failure_of(error)
    body = failure.for_relace() if request.scope["path"] == _RELACE else failure.for_openai()
    return _json(body, failure.status, failure.headers)
