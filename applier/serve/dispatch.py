"""Which worker merges a request, so that a small one waits neither for a slow one nor for the model.

There is one worker more than slow merges may hold. A merge counts as slow from the start if its body is large, and
else once it has run for a while. If it then holds the spare and another request comes, it is stopped, and starts
again when its turn comes. No worker waits for the model: a merge that needs it is handed back, and goes to the model's
own process.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from applier.errors import MlxMissing, ModelError
from applier.serve import go_on_without_mlx
from applier.serve.child import Role
from applier.serve.pool import Pool, Work
from applier.serve.replies import Order, Reply

_LARGE = 128 << 10  # bytes
_PATIENCE = 0.5  # seconds
_POLL = 0.02
_GRACE = 0.1
_GRACE_WITH_WEIGHTS = 5  # they are slow to load again, and the model stops by itself after its current pass


class _NoRoom(Exception):
    """For one more slow merge."""


class Dispatcher:
    def __init__(self, workers: Pool, model: Pool | None, most_slow: int) -> None:
        self._workers, self._model, self._slow = workers, model, asyncio.Semaphore(most_slow)

    async def reply(self, order: Order) -> Reply:
        reply = await self._without_model(order)
        if self._model and not reply:
            reply = await self._model.run(order)
        assert reply
        return reply

    async def _without_model(self, order: Order) -> Reply | None:
        if len(order.body) < _LARGE:
            with contextlib.suppress(_NoRoom):
                return await self._as_quick(order)
        async with self._slow:
            return await self._workers.run(order)

    async def _as_quick(self, order: Order) -> Reply | None:
        async def watch(work: Work) -> None:
            await asyncio.wait([work.task], timeout=_PATIENCE)
            while not work.task.done() and self._slow.locked():
                if self._workers.waiting and work.processor_seconds() > _PATIENCE:  # on a busy machine, all are late
                    raise _NoRoom
                await asyncio.wait([work.task], timeout=_POLL)
            if not work.task.done():
                await held.enter_async_context(self._slow)

        async with contextlib.AsyncExitStack() as held:
            return await self._workers.run(order, watch)


@contextlib.asynccontextmanager
async def dispatching(role: Role, workers: int, say: Callable[[str], None]) -> AsyncIterator[Dispatcher]:
    async with contextlib.AsyncExitStack() as pools:
        model = None
        if role.engine != "structure":
            size, grace = (workers, _GRACE) if role.options.model_url else (1, _GRACE_WITH_WEIGHTS)
            model = Pool(role._replace(owns_model=True), size, grace)
            pools.push_async_callback(model.close)
            match await model.start():
                case MlxMissing() as error:
                    go_on_without_mlx(error, role.engine, say)
                    await model.close()
                    model = None
                case ModelError() as error if role.engine != "model" and not role.options.model:
                    say(f"{error}. Until then, an edit that needs the model gets 503")
                case Exception() as error:
                    raise error
        plain = Pool(role._replace(hands_back=bool(model)), workers + 1, _GRACE)
        pools.push_async_callback(plain.close)
        await plain.start()
        yield Dispatcher(plain, model, workers)
