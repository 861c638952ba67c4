"""Runs requests side by side under one time limit, and walks away from them on an error or Ctrl-C."""

import contextlib
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from applier.errors import InputError, ModelError

TIMEOUT = "APPLY_EDIT_MODEL_TIMEOUT"
AT_ONCE = 4  # llama-server's slots, by default
_POLL = 0.1  # seconds; on Windows, Ctrl-C does not end a wait
_DAY = 86400.0  # sockets reject a time-out that is much longer

Result = TypeVar("Result")


def timeout() -> float:
    with contextlib.suppress(ValueError):
        if (seconds := float(os.environ.get(TIMEOUT) or 60)) > 0:
            return min(seconds, _DAY)
    raise InputError(f"{TIMEOUT} must be a number of seconds above 0")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._end, self._over = seconds, time.monotonic() + seconds, threading.Event()

    def missed(self) -> ModelError:
        return ModelError(f"the model server did not finish in {self._seconds:g} seconds; raise {TIMEOUT}")

    def left(self) -> float:
        """Raises once the time is up, or nobody waits for the result."""
        left = self._end - time.monotonic()
        if left <= 0 or self._over.is_set():
            raise self.missed()
        return left

    def sleep(self, seconds: float) -> None:
        self._over.wait(min(seconds, self.left()))

    def run(
        self, jobs: Sequence[Callable[[], Result]], on_result: Callable[[Result], None] | None = None
    ) -> list[Result]:
        """The results in order. `on_result` gets each as it comes, on this thread."""
        waiting, results = deque(enumerate(jobs)), dict[int, Result]()
        done: queue.SimpleQueue[tuple[int, Result] | Exception] = queue.SimpleQueue()

        def work() -> None:
            while not self._over.is_set():
                try:
                    index, job = waiting.popleft()
                except IndexError:
                    return
                try:
                    done.put((index, job()))
                except Exception as error:
                    done.put(error)
                    return

        try:
            for _ in jobs[:AT_ONCE]:
                threading.Thread(target=work, daemon=True).start()  # Python would wait for a pool's threads at exit
            while len(results) < len(jobs):
                try:
                    outcome = done.get(timeout=min(_POLL, self.left()))
                except queue.Empty:
                    continue
                if isinstance(outcome, Exception):
                    raise outcome
                results[outcome[0]] = outcome[1]
                if on_result:
                    on_result(outcome[1])
        finally:
            self._over.set()
        return [results[index] for index in range(len(jobs))]
