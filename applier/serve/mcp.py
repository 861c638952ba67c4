"""The Model Context Protocol server, on standard input and output."""

import asyncio
import threading
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from applier.errors import ApplyEditError, InputError
from applier.merge import Engine, Policy
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.serve.answer import answer
from applier.serve.tools import TOOLS
from applier.serve.worker import Worker
from applier.serve.workspace import Call
from applier.worktree.results import FileResult


def serve(root: Path, engine: Engine, options: DecodeOptions, *, min_confidence: float = 0.0) -> None:
    policy = Policy(Decoder(options), engine, min_confidence)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listed(name, root) for name, tool in TOOLS.items()])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        cancelled = threading.Event()
        try:
            return await worker.start(lambda: _answered(params.name, params.arguments or {}, root, policy, cancelled))
        finally:
            cancelled.set()  # if the client took the call back, or left, its thread is still at work

    async def run() -> None:
        server = Server("apply-edit", version=version("apply-edit"), on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with Worker() as worker:
        asyncio.run(run())


def _answered(
    tool: str, given: Mapping[str, Any], root: Path, policy: Policy, cancelled: threading.Event
) -> types.CallToolResult:
    shared: dict[str, Any] = {}
    try:
        if tool not in TOOLS:
            raise InputError(f"`{tool[:80]}` is none of the tools {', '.join(TOOLS)}")
        arguments = TOOLS[tool].read(given)
        shared = {name: arguments.pop(name) for name in ("instructions", "dry_run", "pick") if name in arguments}
        call = Call(root, policy, cancelled, **shared)
        results = getattr(call, tool)(**arguments)
    except ApplyEditError as error:
        return answer([FileResult(None, error=error)], dry_run=shared.get("dry_run", False))
    is_undo = tool == "undo_edit"
    return answer(results, dry_run=call.dry_run, is_undo=is_undo, warnings=call.warnings, skipped=call.skipped)
