"""The way through, text in and text out: read, align, scope, decode, verify, diff."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import Literal, get_args

from applier.align import costs
from applier.align.readings import Reading, Readings, find_readings
from applier.align.regions import Region, Variant, find_regions, splices_for
from applier.align.render import apply_splices
from applier.diff import unified_diff
from applier.errors import InputError, Reason, Refused
from applier.model.decoder import Decoder
from applier.model.prompt import Task
from applier.model.stats import Stats
from applier.snippet.exact import apply_exactly
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import without_blanks
from applier.verify import ledger_of, violation

Engine = Literal["auto", "structure", "model"]


@dataclass(frozen=True)
class MergeResult:
    """The merged file, and the diff that leads to it."""

    text: str
    diff: str  # empty if the edit was already applied
    engine: Literal["structure", "model"]
    stats: Stats = field(compare=False)

    @property
    def changed(self) -> bool:
        return bool(self.diff)


def merge(
    original: str,
    snippet: str,
    *,
    path: str,
    instruction: str | None = None,
    engine: Engine = "auto",
    decoder: Decoder | None = None,
) -> MergeResult:
    """Merge a lazy snippet into a file's text, or raise `Refused`. `path` gives the language and the diff's names.

    A decoder loads its model when first needed and keeps it, so pass the same one to many merges.
    """
    if engine not in get_args(Engine):
        raise InputError(f"unknown engine {engine!r}: use auto, structure or model")
    started, decoder = perf_counter(), decoder or Decoder()
    job = _Merge(Source(original, path), instruction, engine, decoder)
    try:
        text = job.run(snippet)
    finally:
        job.stats.seconds = perf_counter() - started
        decoder.last_stats = job.stats
    return MergeResult(
        text, unified_diff(original, text, path), "model" if job.stats.strategy else "structure", job.stats
    )


class _Merge:
    def __init__(self, source: Source, instruction: str | None, engine: Engine, decoder: Decoder) -> None:
        self._source, self._instruction, self._engine, self._decoder = source, instruction, engine, decoder
        self._syntax = SyntaxCheck(source)
        self.stats = Stats()

    def run(self, text: str) -> str:
        exact = None if self._engine == "model" else apply_exactly(text, self._source)
        if exact is not None and self._syntax.new_error(exact) is None:
            return exact
        snippet = read_snippet(text, self._source)
        reach = costs.PLAUSIBLE if self._engine == "model" and self._decoder.options.guide else costs.MARGIN
        readings = find_readings(self._source, snippet, self._instruction, self._syntax, reach)
        if readings.refusal:
            return self._repair(readings, readings.refusal)
        best = readings.sound[0]
        if len(readings.sound) == 1 and self._engine != "model":
            return self._verified(best)
        regions = find_regions(self._source, readings.sound)
        for region in regions:
            if len(region.variants) > 1 and (self._engine == "structure" or region.is_tie):
                raise self._ambiguity(region)
        doubtful = [region for region in regions if len(region.variants) > 1 or self._engine == "model"]
        tasks = [self._task(region, region.variants) for region in doubtful]
        self._decoder.foresee(tasks, self.stats, to_end=self._engine == "model")
        chosen = [self._choose(region) for region in regions]
        # Regions do not overlap, so each choice is checked as part of its own reading's whole text.
        for reading in {variant.reading for variant in chosen}:
            self._verified(reading)
        combined = apply_splices(self._source, [splice for variant in chosen for splice in variant.splices])
        if (line := self._syntax.new_error(combined)) is not None:
            problem = f"the chosen readings together leave a syntax error at line {line}"
            raise Refused(Reason.SYNTAX, problem, remedy="Send the hunks one at a time")
        return combined

    def _verified(self, reading: Reading) -> str:
        if problem := violation(self._source, reading.alignment.snippet, ledger_of(reading), reading.text):
            raise Refused(Reason.UNVERIFIED, f"the merge failed its check: {problem}", remedy="Show more context")
        return reading.text

    def _task(self, region: Region, variants: tuple[Variant, ...]) -> Task:
        readings = tuple((variant.text, variant.cost) for variant in variants)
        return Task(region.code, region.edit, self._source.language.name, self._instruction, readings)

    def _choose(self, region: Region) -> Variant:
        if len(region.variants) == 1 and self._engine != "model":
            return region.variants[0]
        by_text = {without_blanks(variant.text): variant for variant in region.variants}

        def outcome(text: str) -> str | None:
            return without_blanks(text) if without_blanks(text) in by_text else None

        task = self._task(region, region.variants)
        text = self._decoder.decode(task, outcome, self.stats, to_end=self._engine == "model")
        if text is not None:
            return by_text[without_blanks(text)]
        if len(region.variants) > 1 and (self._decoder.options.guide or region.variants[1].cost < costs.MARGIN):
            raise self._ambiguity(region)
        problem = "the model wrote no merge that keeps every line of the file and the snippet"
        raise Refused(Reason.UNVERIFIED, problem, remedy="Leave out --no-guide, or use --engine auto")

    def _repair(self, readings: Readings, refusal: Refused) -> str:
        """Every reading breaks the syntax. The model may still find an order or a depth for the same lines."""
        reading = readings.broken[0]
        regions = find_regions(self._source, [reading])
        snippet, source = reading.alignment.snippet, self._source
        # No arrangement of lines mends brackets that do not pair, or a snippet that was cut off.
        added = sum(snippet.lexed[row].balance for row in reading.rendering.added if snippet.is_code(row))
        hopeless = added != sum(source.balance(range(line, line + 1)) for line in reading.rendering.deleted)
        if self._engine != "model" or hopeless or refusal.reason is Reason.TRUNCATED or len(regions) != 1:
            raise refusal

        def merged(text: str) -> str | None:
            splices = splices_for(source, regions[0], text)
            whole = apply_splices(source, splices) if splices else None
            sound = whole and not violation(source, snippet, ledger_of(reading)._replace(depths={}), whole)
            return whole if whole and sound and self._syntax.new_error(whole) is None else None

        text = self._decoder.decode(self._task(regions[0], ()), merged, self.stats, to_end=True)
        if text is None or (whole := merged(text)) is None:
            raise refusal
        return whole

    def _ambiguity(self, region: Region) -> Refused:
        source, snippet = self._source, region.variants[0].reading.alignment.snippet
        close = [variant for variant in region.variants if variant.cost <= max(costs.MARGIN, region.variants[1].cost)]
        shared = set.intersection(*(set(variant.splices) for variant in close))
        places = sorted(
            {
                min(own, key=lambda splice: splice.start).start
                for variant in close
                if (own := set(variant.splices) - shared)
            }
        )
        candidates = tuple(source.candidate(min(line, len(source) - 1)) for line in places[:8])
        if close[0].is_elsewhere(close[1]):
            problem = f"the hunk fits at line {' and at line '.join(str(found.line) for found in candidates)}"
            remedy = "Add the enclosing definition's first line, or context that only one place has"
        else:
            problem = f"it is unclear whether the code at line {candidates[0].line} stays or is replaced"
            remedy = "Show an unchanged line on each side of the change, with a marker wherever code is left out"
        number = snippet.rows[region.first_row].number
        return Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=number, candidates=candidates)
