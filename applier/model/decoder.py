"""The handle on a model that a merge is given. Nothing of the model is imported until a region needs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import applier

if TYPE_CHECKING:
    from applier.model.profiles import Profile
    from applier.model.remote.server import Server
    from applier.model.runtime import Runtime
    from applier.model.searcher import Outcome, Searcher
    from applier.model.stats import Stats
    from applier.model.task import Answer, Task


def load(name: str, *, download: bool = True) -> Runtime:
    from applier.model.devices.device import import_mlx
    from applier.model.hub import adapter_folder, model_folder

    folder, fast_blas = model_folder(name, download=download), import_mlx()
    from applier.model.runtime import load_runtime

    return load_runtime(folder, adapter_folder(name), fast_blas=fast_blas)


class Decoder:
    """Loads its model when first needed, and keeps it. Use one decoder from one thread.

    `on_text` gets the text as it is accepted, and `on_progress` the number of tokens so far.
    """

    def __init__(
        self,
        options: applier.DecodeOptions | None = None,
        *,
        on_text: Callable[[str], None] | None = None,
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        self._options = options
        self._on_text, self._on_progress = on_text, on_progress
        if options and options.profile:  # a wrong one is an error also where no model is needed
            _ = self._profile

    @cached_property
    def options(self) -> applier.DecodeOptions:
        return self._options or applier.DecodeOptions()

    @property
    def _model(self) -> str:
        from applier.model.hub import DEFAULT_MODEL

        return self.options.model or DEFAULT_MODEL

    @cached_property
    def _profile(self) -> Profile:
        from applier.model.profiles import find_profile

        return find_profile(self.options.profile, self._model)

    @property
    def trust(self) -> float:
        """The weight of this model's opinion, where the default's has 1."""
        return self._profile.trust

    @cached_property
    def _searcher(self) -> Searcher:
        runtime = load(self._model, download=self.options.download)
        from applier.model.searcher import Searcher  # after `load`, which imports MLX behind its BLAS

        return Searcher(runtime, self.options, self._profile, self._on_text, self._on_progress)

    @cached_property
    def _server(self) -> Server | None:
        from applier.model.remote.server import Server

        url, model = self.options.model_url, self.options.model
        return Server(url, model, self._profile, guide=self.options.guide) if url else None

    def warm_up(self) -> None:
        """Load the model now, or see that its server answers, rather than in the first merge that needs it."""
        if self._server:
            self._server.check()
        else:
            self._searcher.warm_up()

    def answers(
        self, tasks: list[Task], outcomes: Sequence[Outcome], stats: Stats, spare: float
    ) -> list[Answer | None]:
        """For the regions of one edit; None where the text has no outcome. Fallbacks may cost `spare` tokens."""
        from applier.model.task import HOPELESS

        if self._on_progress:
            self._on_progress(stats.generated_tokens)
        answers: list[Answer | None]
        if self._server:
            written = self._server.write(tasks, stats, self.options.max_tokens, self._on_progress)
            if self._on_text:
                self._on_text("".join(answer.text for answer in written))
            answers = [None if outcome(own.text) is None else own for own, outcome in zip(written, outcomes)]
        else:
            self._foresee(tasks, stats)
            share = spare / len(tasks)
            answers = [self._searcher.answer(task, outcome, stats, share) for task, outcome in zip(tasks, outcomes)]
        # A search gives up on these sooner or later, by the length of its drafts. All machines must end alike.
        least = HOPELESS if self.options.guide and spare < math.inf else -math.inf
        return [own if own and (own.log_probability or 0) >= least else None for own in answers]

    def _foresee(self, tasks: list[Task], stats: Stats) -> None:
        """These are about to be decoded on this machine."""
        if "_searcher" not in vars(self):
            from applier.model.fit import check_before_loading

            longest = max(tasks, key=lambda task: len(task.code) + len(task.edit))
            check_before_loading(longest, self._model)
        if len(tasks) > 1:
            self._searcher.foresee(tasks, stats)
