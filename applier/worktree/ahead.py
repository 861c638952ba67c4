"""Merges the last files of a long reply on spare cores, while the command works from the first.

Nothing waits for a worker: what is not ready, not sure or refused is merged in the usual way. Results pass through
files, since a pool of processes can hang when it is stopped amid a long result.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from applier.merge import Engine, Policy, merged_text
from applier.merged import Merged
from applier.model.decoder import Decoder

Job = tuple[str, str, str]  # a file's text, a snippet and the file's name
_FILES_FOR_A_CORE = 6  # fewer do not pay for a process


def _work(places: list[tuple[Job, Path]], instruction: str | None, engine: Engine) -> None:
    import pickle

    from applier.align.decide import THRESHOLDS

    for job, place in places:
        with contextlib.suppress(Exception):  # the command will meet it too, and report it
            merged = merged_text(*job, instruction, Policy(Decoder(), "structure"), None)
            if engine == "structure" or merged.confidence >= THRESHOLDS["trusted"]:
                (unfinished := place.with_suffix(".part")).write_bytes(pickle.dumps(merged))
                unfinished.rename(place)


class Ahead:
    """It forks, so it is only for a process with no other threads."""

    def __init__(self) -> None:
        self._places: dict[Job, Path] = {}

    @staticmethod
    def spare_cores(files: int) -> int:
        return max(min(os.cpu_count() or 1, files // _FILES_FOR_A_CORE) - 1, 0)

    @contextlib.contextmanager
    def merging(self, jobs: list[Job], instruction: str | None, engine: Engine) -> Iterator[None]:
        spare = self.spare_cores(len(jobs))
        with contextlib.ExitStack() as stack:
            if spare and engine != "model" and hasattr(os, "fork"):
                with contextlib.suppress(OSError):  # a sandbox may allow no more processes or files
                    self._start(stack, spare, jobs, instruction, engine)
            yield

    def _start(
        self, stack: contextlib.ExitStack, count: int, jobs: list[Job], instruction: str | None, engine: Engine
    ) -> None:
        """By forking: a fresh interpreter would import from the current folder, which is the user's project."""
        import signal
        import tempfile

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self._places = {job: folder / str(number) for number, job in enumerate(reversed(jobs))}
        stack.callback(self._places.clear)
        for share in range(count):
            if not (worker := os.fork()):
                try:
                    _work(list(self._places.items())[share::count], instruction, engine)
                finally:
                    os._exit(0)
            stack.callback(os.waitpid, worker, 0)
            stack.callback(os.kill, worker, signal.SIGKILL)

    def ready(self, job: Job) -> Merged | None:
        if not (place := self._places.get(job)) or not place.exists():
            return None
        import pickle

        merged: Merged = pickle.loads(place.read_bytes())
        return merged
