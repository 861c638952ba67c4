"""Settles the regions in which readings differ, by the model, and refuses where that cannot be done."""

from applier.align import costs
from applier.align.readings import Readings
from applier.align.regions import Region, Variant, find_regions, splices_for
from applier.align.render import apply_splices
from applier.errors import Reason, Refused
from applier.model.decoder import Decoder
from applier.model.prompt import Task
from applier.model.stats import Stats
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import without_blanks
from applier.verify import ledger_of, verified, violation


class Chooser:
    def __init__(
        self, source: Source, syntax: SyntaxCheck, instruction: str | None, engine: str, decoder: Decoder, stats: Stats
    ) -> None:
        self._source, self._syntax, self._instruction = source, syntax, instruction
        self._engine, self._decoder, self._stats = engine, decoder, stats

    def settle(self, readings: Readings) -> str:
        if readings.refusal:
            return self._repair(readings, readings.refusal)
        regions = find_regions(self._source, readings.sound)
        for region in regions:
            if len(region.variants) > 1 and (self._engine == "structure" or region.is_tie):
                raise self._ambiguity(region)
        doubtful = [region for region in regions if len(region.variants) > 1 or self._engine == "model"]
        tasks = [self._task(region, region.variants) for region in doubtful]
        self._decoder.foresee(tasks, self._stats, to_end=self._engine == "model")
        chosen = [self._choose(region) for region in regions]
        # Regions do not overlap, so each choice is checked as part of its own reading's whole text.
        for reading in {variant.reading for variant in chosen}:
            verified(reading)
        combined = apply_splices(self._source, [splice for variant in chosen for splice in variant.splices])
        if (line := self._syntax.new_error(combined)) is not None:
            problem = f"the chosen readings together leave a syntax error at line {line}"
            raise Refused(Reason.SYNTAX, problem, remedy="Send the hunks one at a time")
        return combined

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
        text = self._decoder.decode(task, outcome, self._stats, to_end=self._engine == "model")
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

        text = self._decoder.decode(self._task(regions[0], ()), merged, self._stats, to_end=True)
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
        is_elsewhere = close[0].reading.is_elsewhere(close[1].reading)
        if is_elsewhere and len(places) < 2:  # at the other place it changes nothing, or the same line
            first, second = (variant.reading.alignment.line_of for variant in close[:2])
            places = next(sorted((first[row], second[row])) for row in first if first[row] != second[row])
        candidates = tuple(source.candidate(min(line, len(source) - 1)) for line in places[:8])
        if is_elsewhere:
            problem = f"the hunk fits at line {' and at line '.join(str(found.line) for found in candidates)}"
            remedy = "Add the enclosing definition's first line, or context that only one place has"
        else:
            problem = f"it is unclear whether the code at line {candidates[0].line} stays or is replaced"
            remedy = "Show an unchanged line on each side of the change, with a marker wherever code is left out"
        number = snippet.rows[region.first_row].number
        return Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=number, candidates=candidates)
