"""Runs a region through the model, and falls back when the first search is in doubt. MLX is imported on first use."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING

from applier.align.costs import MARGIN
from applier.errors import Reason, Refused
from applier.model.guide import Guide
from applier.model.hub import DEFAULT_MODEL, adapter_folder, model_folder
from applier.model.options import DecodeOptions
from applier.model.profiles import find_profile
from applier.model.prompt import Prompter, Task
from applier.model.stats import Stats
from applier.model.strategy import Hypothesis, SearchRequest, SearchStrategy
from applier.model.stream import TextStream

if TYPE_CHECKING:
    from applier.model.cache import Cache
    from applier.model.runtime import Runtime

Outcome = Callable[[str], str | None]  # None for a text that fails verification; equal for texts that merge alike


def load(name: str, *, download: bool = True) -> "Runtime":
    from applier.model.device import import_mlx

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
        self.last_stats = Stats()  # of the latest merge, also one that was refused
        self._on_text, self._on_progress = on_text, on_progress
        self._profile = find_profile(self.options.profile, self.options.model or DEFAULT_MODEL)

    @cached_property
    def _runtime(self) -> "Runtime":
        return load(self.options.model or DEFAULT_MODEL, download=self.options.download)

    @cached_property
    def _prompter(self) -> Prompter:
        return Prompter(self._runtime.tokenizer, self._profile, self._runtime.stop_tokens)

    @cached_property
    def _cache(self) -> "Cache":
        return self._runtime.new_cache(self.options.prefill_step_size)

    def warm_up(self) -> None:
        """Load the model now, rather than in the first merge that needs it."""
        with self._runtime.running():
            self._cache.resume(self._prompter.prompt(Task("", "", "text")))

    def decode(self, task: Task, outcome: Outcome, stats: Stats, *, to_end: bool) -> str | None:
        """The text that the model makes of a region; None if no candidate both verifies and clears the margin."""
        stream = TextStream(self._prompter, task, self._on_text) if self._on_text else None
        request = self._request(task, stats, stream, to_end=to_end)
        if request.guide and len(set(map(tuple, request.guide.readings))) < len(request.guide.readings):
            return None  # the tokenizer drops what tells two readings apart, so the model cannot choose
        if self._on_progress:
            self._on_progress(stats.generated_tokens)
        text = None
        with self._runtime.running():
            started = perf_counter()
            stats.prompt_tokens += self._cache.resume(request.prompt[:-1]) + 1
            prefilled = perf_counter()
            try:
                text = self._search(task, request, outcome)
            finally:
                stats.prompt_seconds += prefilled - started
                stats.decode_seconds += perf_counter() - prefilled
                stats.peak_memory = self._runtime.peak_memory()
                if stream:
                    stream.finish(text)
        return text

    def _request(self, task: Task, stats: Stats, stream: TextStream | None, *, to_end: bool) -> SearchRequest:
        prompter, profile = self._prompter, self._profile
        prompt, target, edits = prompter.prompt(task), prompter.answer(task.code), prompter.hunks(task)
        guide = None
        if self.options.guide and task.readings:
            answers = [prompter.answer(text) for text, _ in task.readings]
            costs = [cost for _, cost in task.readings]
            # The model may veto only where the aligner is in doubt itself.
            surprise = profile.surprise if min(costs[1:], default=math.inf) <= MARGIN else math.inf
            guide = Guide(answers, costs, profile.trust, profile.margin, surprise)
        needed = max(map(len, guide.readings)) if guide else len(target) + sum(map(len, edits))
        if len(prompt) + needed > self._runtime.context:
            problem = (
                f"the region needs {len(prompt) + needed} tokens, and the model's context is {self._runtime.context}"
            )
            raise Refused(
                Reason.LIMIT, problem, remedy="Send a smaller edit, or more context so that no model is needed"
            )
        limit = self.options.max_tokens or min(needed + needed // 4 + 16, self._runtime.context - len(prompt))
        if guide and needed > limit:
            raise _out_of_tokens(limit)

        def on_tokens(tokens: list[int]) -> None:
            if stream:
                stream.update(tokens)
            if self._on_progress:
                self._on_progress(stats.generated_tokens)

        return SearchRequest(
            cache=self._cache,
            prompt=prompt,
            stop_tokens=prompter.stop_tokens,
            max_tokens=limit,
            stats=stats,
            target=target,
            edits=edits,
            guide=guide,
            to_end=to_end,
            is_complete=lambda tokens: prompter.body(task, prompter.decode(tokens)) is not None,
            on_tokens=on_tokens,
        )

    def _strategies(self, *, guided: bool) -> list[SearchStrategy]:
        from applier.model.batch import BatchSampling
        from applier.model.beam import BeamSearch
        from applier.model.speculative import Speculative

        options = self.options
        if not isinstance(options.strategy, str):
            return [options.strategy]
        batch = BatchSampling(
            options.batch_size,
            options.temperature,
            options.top_p,
            options.min_p,
            options.repetition_penalty,
            options.seed,
        )
        beam = BeamSearch(options.beam_width)
        by_name: dict[str, list[SearchStrategy]] = {
            "auto": [Speculative(options.lookahead, options.min_acceptance), beam if guided else batch],
            "speculative": [Speculative(options.lookahead)],
            "batch": [batch],
            "beam": [beam],
        }
        return by_name[options.strategy]

    def _search(self, task: Task, request: SearchRequest, outcome: Outcome) -> str | None:
        stats, doubt, hypotheses = request.stats, None, list[Hypothesis]()
        for strategy in self._strategies(guided=request.guide is not None):
            if doubt:
                stats.fallbacks.append(f"{stats.strategy} -> {strategy.name}: {doubt}")
            stats.strategy = strategy.name
            hypotheses = strategy.search(request)
            text = self._winner(task, request, hypotheses, outcome)
            if text is not None:
                return None if self._surprises(request, text) else text
            doubt = next((found.doubt for found in hypotheses if found.doubt), "the result failed verification")
        if self.options.max_tokens and hypotheses and not any(found.finished or found.doubt for found in hypotheses):
            raise _out_of_tokens(request.max_tokens)
        return None

    def _winner(self, task: Task, request: SearchRequest, hypotheses: list[Hypothesis], outcome: Outcome) -> str | None:
        verified: dict[str, tuple[float, str]] = {}
        for found in sorted(hypotheses, key=lambda found: -found.score):
            text = self._text_of(task, request.guide, found.tokens) if found.finished and not found.doubt else None
            if text is not None and (merged := outcome(text)) is not None:
                verified.setdefault(merged, (found.score, text))
        ranked, margin = list(verified.values()), request.guide.margin if request.guide else MARGIN
        return ranked[0][1] if len(ranked) == 1 or (ranked and ranked[0][0] - ranked[1][0] >= margin) else None

    def _surprises(self, request: SearchRequest, text: str) -> bool:
        """The best of the readings may still be one that the model would never write: the right one can be missing."""
        from applier.model.speculative import Speculative

        if not request.guide or request.guide.surprise == math.inf or request.stats.strategy == Speculative.name:
            return False  # a speculative search checks this as it goes
        alone = replace(request.guide, readings=[self._prompter.answer(text)], costs=[0.0])
        check = replace(request, guide=alone, on_tokens=lambda tokens: None)
        return Speculative(self.options.lookahead).search(check)[0].doubt is not None

    def _text_of(self, task: Task, guide: Guide | None, tokens: list[int]) -> str | None:
        if guide:  # by position, since decoding loses some control characters
            return next(
                (text for (text, _), own in zip(task.readings, guide.readings) if list(own[:-1]) == tokens), None
            )
        text = self._prompter.decode(tokens)
        body = self._prompter.body(task, text)
        return text.rstrip().removesuffix(self._profile.close_tag) if body is None else body


def _out_of_tokens(limit: int) -> Refused:
    return Refused(Reason.LIMIT, f"the merged region is longer than {limit} tokens", remedy="Raise --max-tokens")
