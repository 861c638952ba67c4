"""A fixed number of worker processes, each of which can be killed alone and is then replaced.

`ProcessPoolExecutor` cannot stop a job, and fails all of them when one process dies. And `multiprocessing` would run
the caller's main script again in each. So a worker is a new interpreter on a pair of pipes, on every platform.
"""

import asyncio
import contextlib
import logging
import os
import pickle
import sys
from collections.abc import Awaitable, Callable
from typing import Any, Self

import cloudpickle
import psutil

from applier.errors import ApplyEditError
from applier.serve.child import LENGTH, Role
from applier.serve.failures import Rejected
from applier.serve.replies import Order, Reply

_PAUSE = 1  # seconds before another try to start a worker
_log = logging.getLogger("applier")


class _Died(ApplyEditError):
    pass


class _Child:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout

    @classmethod
    async def start(cls) -> Self:
        # It imports what this process would, and nothing from the current folder. Ctrl-C is for the server alone.
        line, pipe = [sys.executable, "-P", "-m", "applier.serve.child"], asyncio.subprocess.PIPE
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONUTF8": str(sys.flags.utf8_mode)}
        return cls(
            await asyncio.create_subprocess_exec(*line, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        )

    def send(self, message: object) -> None:
        self._input.write(cloudpickle.dumps(message))  # a search strategy may be a class of the main script

    async def receive(self) -> Any:
        try:
            (length,) = LENGTH.unpack(await self._output.readexactly(LENGTH.size))
            return pickle.loads(await self._output.readexactly(length))
        except asyncio.IncompleteReadError:
            raise _Died(f"a worker process ended with status {await self.ended()}") from None

    async def ended(self) -> int:
        return await self._process.wait()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()


class Work:
    """One order in one worker."""

    def __init__(self, child: _Child, order: Order, on_idle: Callable[[_Child], None]) -> None:
        self._child = child
        self.receipt: tuple[int, float] | None = None
        child.send(order)
        self.task = asyncio.create_task(self._outcome(on_idle))

    async def _outcome(self, on_idle: Callable[[_Child], None]) -> Reply | _Died | None:
        try:
            self.receipt = await self._child.receive()
            reply: Reply | None = await self._child.receive()
        except _Died as error:
            return error
        on_idle(self._child)
        return reply

    def processor_seconds(self) -> float:
        if self.receipt:
            pid, before = self.receipt  # on Windows, the process that was started may be only its launcher
            with contextlib.suppress(psutil.Error):
                times = psutil.Process(pid).cpu_times()
                return float(times.user + times.system - before)
        return 0

    def stop(self, grace: float) -> None:
        if not self.task.done():
            self._child.send(None)
            killing = asyncio.get_running_loop().call_later(grace, self._child.kill)
            self.task.add_done_callback(lambda _: killing.cancel())


class Pool:
    """A worker whose order is abandoned has `grace` seconds to finish, which costs less than a new one."""

    def __init__(self, role: Role, size: int, grace: float) -> None:
        self._role, self._size, self._grace = role, size, grace
        self.waiting = 0  # orders
        self._idle: list[_Child] = []
        self._turns = asyncio.Semaphore(0)  # one for each that is idle
        self._keepers: list[asyncio.Task[None]] = []

    async def start(self) -> ApplyEditError | None:
        """Returns once all are ready, with what kept their model from loading."""
        starts = [asyncio.get_running_loop().create_future() for _ in range(self._size)]
        self._keepers = [asyncio.create_task(self._keep_one(start)) for start in starts]
        return next(filter(None, await asyncio.gather(*starts)), None)

    async def close(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    async def _keep_one(self, first_start: "asyncio.Future[ApplyEditError | None]") -> None:
        while True:
            try:
                await self._one_life(first_start)
            except Exception as error:
                if not first_start.done():
                    return first_start.set_exception(ApplyEditError(f"cannot start a worker: {error}"))
                _log.error("cannot start a worker: %s", error)
                await asyncio.sleep(_PAUSE)

    async def _one_life(self, first_start: "asyncio.Future[ApplyEditError | None]") -> None:
        child = await _Child.start()
        try:
            child.send(self._role)
            problem = await child.receive()
            if not first_start.done():
                first_start.set_result(problem)
            self._rest(child)
            await child.ended()
        finally:
            child.kill()
            await child.ended()

    def _rest(self, child: _Child) -> None:
        self._idle.append(child)
        self._turns.release()

    async def _next_idle(self) -> _Child:
        self.waiting += 1
        try:
            await self._turns.acquire()
        finally:
            self.waiting -= 1
        return self._idle.pop()  # the latest has most of the grammars loaded

    async def run(self, order: Order, watch: Callable[[Work], Awaitable[None]] | None = None) -> Reply | None:
        """`watch` is given the work once it starts. If that raises, or this call is cancelled, the work is stopped."""
        while True:
            work = Work(await self._next_idle(), order, self._rest)
            try:
                if watch:
                    await watch(work)
                outcome = await asyncio.shield(work.task)
            finally:
                work.stop(self._grace)
            if not isinstance(outcome, _Died):
                return outcome
            if work.receipt:  # else it died while idle, which is not this request's loss
                _log.error("%s in the middle of a merge", outcome)
                raise Rejected(500, "worker_died", f"{outcome} in this merge; it may have run out of memory")
