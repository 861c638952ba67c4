"""Settles the regions in which readings differ, by the model, and refuses where that cannot be done."""

from applier.align.decide import THRESHOLDS
from applier.align.guesses import difference
from applier.align.readings import Reading, Readings
from applier.align.render import apply_splices
from applier.errors import SHOW_CONTEXT, Reason, Refused
from applier.merged import Merged
from applier.model.decoder import Decoder
from applier.model.regions import Region, Variant, find_regions, splices_for
from applier.model.stats import Stats
from applier.model.task import Task
from applier.text import without_blanks
from applier.verify import Checker


class Chooser:
    def __init__(self, checker: Checker, engine: str, decoder: Decoder, stats: Stats) -> None:
        self._checker, self._source, self._snippet = checker, checker.source, checker.snippet
        self._engine, self._decoder, self._stats = engine, decoder, stats

    def settle(self, readings: Readings) -> Merged:
        """The text that is returned is not checked yet."""
        if readings.syntax_error:
            first = readings.found[0]
            return first.merged._replace(text=self._repair(first, readings.syntax_error))
        regions = find_regions(self._source, readings.found)
        for region in regions:
            if len(region.variants) > 1 and (self._engine == "structure" or region.is_tie):
                raise self._ambiguity(region)
        doubtful = [region for region in regions if len(region.variants) > 1 or self._engine == "model"]
        tasks = [self._task(region, region.variants) for region in doubtful]
        self._decoder.foresee(tasks, self._stats, to_end=self._engine == "model")
        chosen = list(map(self._choose, regions))
        text = apply_splices(self._source, [splice for variant in chosen for splice in variant.splices])
        # The model's opinion is not counted as evidence: the least likely of its picks speaks for all.
        weakest = max((variant.reading for variant in chosen), key=lambda own: own.cost, default=readings.found[0])
        return weakest.merged._replace(text=text)

    def _task(self, region: Region, variants: tuple[Variant, ...]) -> Task:
        readings = tuple((variant.text, variant.cost) for variant in variants)
        return Task(
            region.code, region.edit, self._source.language.name, self._snippet.intent.instruction or None, readings
        )

    def _choose(self, region: Region) -> Variant:
        if len(region.variants) == 1 and self._engine != "model":
            return region.variants[0]
        by_text = {without_blanks(variant.text): variant for variant in region.variants}

        def outcome(text: str) -> str | None:
            return without_blanks(text) if without_blanks(text) in by_text else None

        task = self._task(region, region.variants)
        text = self._decoder.decode(task, outcome, self._stats, to_end=self._engine == "model")
        if text is not None:
            return by_text[without_blanks(text)]
        if len(region.variants) > 1 and (
            self._decoder.options.guide or region.variants[1].cost < THRESHOLDS["model_margin"]
        ):
            raise self._ambiguity(region)
        problem = "the model wrote no merge that keeps every line of the file and the snippet"
        raise Refused(Reason.UNVERIFIED, problem, remedy="Leave out --no-guide, or use --engine auto")

    def _repair(self, reading: Reading, refusal: Refused) -> str:
        """Every reading breaks the syntax. The model may still find an order or a depth for the same lines."""
        regions = find_regions(self._source, [reading])
        snippet, source = self._snippet, self._source
        # No arrangement of lines mends brackets that do not pair, or a snippet that was cut off.
        added = sum(snippet.lexed[row].balance for row in reading.plan.added if snippet.is_code(row))
        hopeless = added != sum(source.balance(range(line, line + 1)) for line in reading.plan.gone)
        if self._engine != "model" or hopeless or refusal.reason is Reason.TRUNCATED or len(regions) != 1:
            raise refusal

        def merged(text: str) -> str | None:
            splices = splices_for(source, regions[0], text)
            whole = apply_splices(source, splices) if splices else None
            return whole if whole and self._checker.violation(whole) is None else None

        text = self._decoder.decode(self._task(regions[0], ()), merged, self._stats, to_end=True)
        if text is None or (whole := merged(text)) is None:
            raise refusal
        return whole

    def _ambiguity(self, region: Region) -> Refused:
        source, snippet = self._source, self._snippet
        close = [
            variant
            for variant in region.variants
            if variant.cost <= max(THRESHOLDS["model_margin"], region.variants[1].cost)
        ]
        shared = set.intersection(*(set(variant.splices) for variant in close))
        places = sorted(
            {
                min(own, key=lambda splice: splice.start).start
                for variant in close
                if (own := set(variant.splices) - shared)
            }
        )
        is_elsewhere = close[0].reading.is_elsewhere(close[1].reading)
        if is_elsewhere and len(places) < 2:  # at the other place it changes nothing, or the same line
            first, second = (variant.reading.plan.line_of for variant in close[:2])
            places = next(sorted((first[row], second[row])) for row in first if first[row] != second[row])
        candidates = tuple(source.candidate(min(line, len(source) - 1)) for line in places[:8])
        if is_elsewhere:
            problem = f"the hunk fits at line {' and at line '.join(str(found.line) for found in candidates)}"
            remedy = "Add the enclosing definition's first line, or context that only one place has"
        else:
            guess = difference(close[0].reading.plan, close[1].reading.plan)
            problem = (
                f"it is unclear whether {guess.message.replace(', not ', ' or ') if guess else 'the code there stays'}"
            )
            remedy = SHOW_CONTEXT
        number = snippet.rows[region.first_row].number
        return Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=number, candidates=candidates)
