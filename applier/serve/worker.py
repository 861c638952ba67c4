"""The one thread on which the MCP server merges: MLX must stay on the thread that it started on."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from applier.syntax.tokens import forget_lines

_Result = TypeVar("_Result")


class Worker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "merge")

    def call(self, job: Callable[[], _Result]) -> _Result:
        return self._thread.submit(job).result()

    def start(self, job: Callable[[], _Result]) -> "asyncio.Future[_Result]":
        """A job that is cancelled before its turn never runs, and the queue does not hold its texts till then."""
        held = [job]
        future = self._thread.submit(lambda: _run_and_tidy(held[0]))
        future.add_done_callback(lambda _: held.clear())
        return asyncio.wrap_future(future)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._thread.submit(_release_mlx)
        self._thread.shutdown()


def _run_and_tidy(job: Callable[[], _Result]) -> _Result:
    try:
        return job()
    finally:
        forget_lines()


def _release_mlx() -> None:
    """Or MLX aborts the process when the thread ends."""
    if core := sys.modules.get("mlx.core"):
        core.clear_streams()
