"""The handle on a model that a merge is given. Nothing of the model is imported until a region needs it."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from applier.model.hub import DEFAULT_MODEL, adapter_folder, model_folder
from applier.model.options import DecodeOptions
from applier.model.stats import Stats

if TYPE_CHECKING:
    from applier.model.runtime import Runtime
    from applier.model.searcher import Outcome, Searcher
    from applier.model.task import Task


def load(name: str, *, download: bool = True) -> "Runtime":
    from applier.model.devices.device import import_mlx

    folder, fast_blas = model_folder(name, download=download), import_mlx()
    from applier.model.runtime import load_runtime

    return load_runtime(folder, adapter_folder(name), fast_blas=fast_blas)


class Decoder:
    """Loads its model when first needed, and keeps it. Use one decoder from one thread.

    `on_text` gets the text as it is accepted, and `on_progress` the number of tokens so far.
    """

    def __init__(
        self,
        options: DecodeOptions | None = None,
        *,
        on_text: Callable[[str], None] | None = None,
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        self.options = options or DecodeOptions()
        self._on_text, self._on_progress = on_text, on_progress
        if self.options.profile:  # a wrong one is an error also where no model is needed
            from applier.model.profiles import find_profile

            find_profile(self.options.profile, self.options.model or DEFAULT_MODEL)

    @cached_property
    def _searcher(self) -> "Searcher":
        runtime = load(self.options.model or DEFAULT_MODEL, download=self.options.download)
        from applier.model.searcher import Searcher  # after `load`, which imports MLX behind its BLAS

        return Searcher(runtime, self.options, self._on_text, self._on_progress)

    def warm_up(self) -> None:
        """Load the model now, rather than in the first merge that needs it."""
        self._searcher.warm_up()

    def foresee(self, tasks: "list[Task]", stats: Stats, *, to_end: bool) -> None:
        """These are about to be decoded."""
        if tasks and "_searcher" not in vars(self):
            from applier.model.fit import check_before_loading

            longest = max(tasks, key=lambda task: len(task.code) + len(task.edit))
            check_before_loading(longest, self.options.model or DEFAULT_MODEL)
        if len(tasks) > 1:
            self._searcher.foresee(tasks, stats, to_end=to_end)

    def decode(self, task: "Task", outcome: "Outcome", stats: Stats, *, to_end: bool) -> str | None:
        """The text that the model makes of a region; None if no candidate both verifies and clears the margin."""
        return self._searcher.decode(task, outcome, stats, to_end=to_end)
