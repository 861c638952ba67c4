"""Runs a region through the model, and falls back when the first search is in doubt."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import perf_counter

from applier.errors import Reason, Refused
from applier.model.batch import BatchSampling
from applier.model.beam import BeamSearch
from applier.model.devices.fixed import WIDTHS
from applier.model.fit import check_fits
from applier.model.guide import Guide
from applier.model.lines import LineGuide
from applier.model.options import DecodeOptions
from applier.model.profiles import Profile
from applier.model.prompt import Prompter
from applier.model.runtime import Runtime
from applier.model.speculative import Speculative
from applier.model.stats import Stats
from applier.model.strategy import Hypothesis, SearchRequest, SearchStrategy
from applier.model.stream import TextStream
from applier.model.task import HOPELESS, Answer, Task

_CLOSE = 2.5  # log odds: the lead that one free text needs over another, and the aligner's below which it is in doubt
_STEP = 24  # tokens that a CPU gets through in the time of one step of a fallback
Outcome = Callable[[str], str | None]  # None for a text that fails verification; equal for texts that merge alike


class Searcher:
    def __init__(
        self,
        runtime: Runtime,
        options: DecodeOptions,
        profile: Profile,
        on_text: Callable[[str], None] | None,
        on_progress: Callable[[int], None] | None,
    ) -> None:
        self._runtime, self._options, self._on_text, self._on_progress = runtime, options, on_text, on_progress
        self._profile = profile
        self._prompter = Prompter(runtime.tokenizer, self._profile, runtime.stop_tokens)
        self._cache = runtime.new_cache(options.prefill_step_size, options.kv_bits)
        self._lookahead = options.lookahead or runtime.longest_pass - 1  # a pass starts with the last token

    def warm_up(self) -> None:
        token = self._prompter.prompt(Task("a", "a", "text"))[0]
        with self._runtime.running():
            for width in WIDTHS if self._cache.per_pass else (1,):  # there, each new shape is slow once
                self._cache.resume([])
                self._cache.feed([[token] * width])
            for rows in (4, 8):
                self._cache.foresee([([token] * WIDTHS[1], 1)] * rows)
            self._cache.foresee([])
        if self._cache.per_pass:  # the first use of an operation may compile it
            task = Task("a\n", "b\n", "text", None, (("a\nb\n", 0.0), ("b\n", 0.0)))
            with contextlib.suppress(Refused):
                self.answer(task, lambda text: text, Stats())
                self.answer(task._replace(lines=frozenset("ab")), lambda text: text, Stats())

    def foresee(self, tasks: list[Task], stats: Stats) -> None:
        """Where a pass costs the same however long it is, the regions of an edit share their first."""
        if self._options.strategy not in ("auto", "speculative") or not self._cache.per_pass:
            return
        requests = (self._request(task, stats, None) for task in tasks)
        passes = list(filter(None, map(Speculative(self._lookahead).first_pass, requests)))
        with self._runtime.running(), self._timed(stats):
            self._cache.foresee(passes)

    @contextlib.contextmanager
    def _timed(self, stats: Stats, *, is_prompt: bool = False) -> Iterator[None]:
        started, in_model = perf_counter(), self._cache.seconds[0]
        try:
            yield
        finally:
            seconds = perf_counter() - started
            stats.prompt_seconds += seconds * is_prompt
            stats.decode_seconds += seconds * (not is_prompt)
            stats.model_seconds += self._cache.seconds[0] - in_model

    def answer(self, task: Task, outcome: Outcome, stats: Stats, spare: float = math.inf) -> Answer | None:
        """`spare` is how many tokens a fallback may cost."""
        stream = TextStream(self._prompter, task, self._on_text) if self._on_text else None
        request = self._request(task, stats, stream)
        if request.guide and len(set(map(tuple, request.guide.readings))) < len(request.guide.readings):
            return None  # the tokenizer drops what tells two readings apart, so the model cannot choose
        answer = None
        with self._runtime.running():
            with self._timed(stats, is_prompt=True):
                stats.prompt_tokens += self._cache.resume(request.prompt[:-1]) + 1
            try:
                with self._timed(stats):
                    answer = self._search(task, request, outcome, spare)
            finally:
                stats.peak_memory = self._runtime.peak_memory()
                if stream:
                    stream.finish(answer.text if answer else None)
        return answer

    def _request(self, task: Task, stats: Stats, stream: TextStream | None) -> SearchRequest:
        prompter, profile = self._prompter, self._profile
        prompt, target, edits, guide, lines = prompter.prompt(task), list[int](), list[list[int]](), None, None
        answers = [prompter.answer(text) for text, _ in task.readings]
        is_own = not isinstance(self._options.strategy, str)
        # A strategy of one's own may know nothing of lines.
        if self._options.guide and task.lines and not is_own:
            lines = LineGuide(task.lines, profile.close_tag, prompter.decode, prompter.stop_tokens)
        elif self._options.guide and task.readings:
            costs = [cost for _, cost in task.readings]
            # The model may veto only where the aligner is in doubt itself.
            surprise = profile.surprise if min(costs[1:], default=math.inf) <= _CLOSE else math.inf
            guide = Guide(answers, costs, profile.trust, profile.margin, surprise)
        if not guide or is_own:  # a choice among readings drafts from them alone
            target, edits = prompter.answer(task.code), prompter.hunks(task)
        needed = max(map(len, answers)) if guide or (lines and answers) else len(target) + sum(map(len, edits))
        check_fits(len(prompt) + needed, self._runtime.context)
        limit = self._options.max_tokens or min(needed + needed // 4 + 16, self._runtime.context - len(prompt))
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
            lines=lines,
            drafts=answers,
            is_complete=lambda tokens: prompter.body(task, prompter.decode(tokens)) is not None,
            on_tokens=on_tokens,
        )

    def _strategies(self, *, guided: bool) -> list[SearchStrategy]:
        options = self._options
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
            "auto": [Speculative(self._lookahead, options.min_acceptance), beam if guided else batch],
            "speculative": [Speculative(self._lookahead)],
            "batch": [batch],
            "beam": [beam],
        }
        return by_name[options.strategy]

    def _search(self, task: Task, request: SearchRequest, outcome: Outcome, spare: float) -> Answer | None:
        stats, doubt, hypotheses = request.stats, None, list[Hypothesis]()
        request = replace(request, least_score=HOPELESS) if request.lines and spare < math.inf else request
        for strategy in self._strategies(guided=bool(request.guide or request.lines)):
            if doubt and not request.guide:  # it goes token by token
                if min(map(len, request.drafts), default=0) * _STEP > spare:
                    stats.fallbacks.append(f"{stats.strategy} -> none: {doubt}, and the budget is spent")
                    return None
                request = replace(request, max_tokens=int(min(request.max_tokens, spare / _STEP)))
            if doubt:
                stats.fallbacks.append(f"{stats.strategy} -> {strategy.name}: {doubt}")
            stats.strategy = strategy.name
            hypotheses = strategy.search(request)
            if answer := self._winner(task, request, hypotheses, outcome):
                return None if self._surprises(request, answer.text) else answer
            doubt = next((found.doubt for found in hypotheses if found.doubt), None)
            if request.lines and not doubt:
                break  # the model followed its drafts, so its second thoughts would be less likely still
            doubt = doubt or "the result failed verification"
        limit = self._options.max_tokens or math.inf
        if hypotheses and all(not own.finished and len(own.tokens) >= limit for own in hypotheses):
            raise _out_of_tokens(request.max_tokens)
        return None

    def _winner(self, task: Task, request: SearchRequest, found: list[Hypothesis], outcome: Outcome) -> Answer | None:
        verified: dict[str, tuple[float, str]] = {}
        for own in sorted(found, key=lambda own: -own.score):
            text = self._text_of(task, request.guide, own.tokens) if own.finished and not own.doubt else None
            if text is not None and (merged := outcome(text)) is not None:
                verified.setdefault(merged, (own.score, text))
        ranked, margin = list(verified.values()), request.guide.margin if request.guide else _CLOSE
        if not ranked or (len(ranked) > 1 and ranked[0][0] - ranked[1][0] < margin):
            return None
        # Among readings, a score has the aligner's costs in it. What a strategy of one's own scores is unknown.
        is_probability = not request.guide and isinstance(self._options.strategy, str)
        return Answer(ranked[0][1], ranked[0][0] if is_probability else None)

    def _surprises(self, request: SearchRequest, text: str) -> bool:
        """The best of the readings may still be one that the model would never write: the right one can be missing."""
        if not request.guide or request.guide.surprise == math.inf or request.stats.strategy == Speculative.name:
            return False  # a speculative search checks this as it goes
        alone = replace(request.guide, readings=[self._prompter.answer(text)], costs=[0.0])
        check = replace(request, guide=alone, on_tokens=lambda tokens: None)
        return Speculative(self._lookahead).search(check)[0].doubt is not None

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
