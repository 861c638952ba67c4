"""From a snippet to its readings: the best, and one for each candidate that comes near it."""

import math
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from applier import limits
from applier.align import refusals
from applier.align.decide import THRESHOLDS, Doubt, chance_against
from applier.align.doubts import find_doubts
from applier.align.features.risk import risk
from applier.align.guesses import guesses
from applier.align.indent import Indentation
from applier.align.job import Job
from applier.align.plan import Change, Facts, Plan, combined
from applier.align.removals import removal_doubts
from applier.align.render import apply_splices, render
from applier.align.restyle import restyle_doubts
from applier.errors import Refused
from applier.merged import Merged
from applier.snippet.read import Snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source

_MOST_REPAIRS = 24  # candidates that are tried against a syntax error
_MOST_RIVALS = 8  # of one doubt


class Reading:
    """One candidate of each doubt. The doubts that follow from those take their leaders."""

    def __init__(
        self,
        job: Job,
        doubts: list[Doubt],
        other: tuple[Doubt, Change] | None = None,
        cost: float = 0.0,
        flip: int | None = None,
    ) -> None:
        """Each doubt gives its leader, but for the `other` pick, and the removal with the index `flip`."""
        self.pick, self.cost = other, cost  # how far it is behind the best, in log odds
        self._picks = {doubt: doubt.leader for doubt in doubts} | dict([other] if other else [])
        aligned = Plan(job, combined(self._picks.values()))
        self.indentation = Indentation(aligned)
        self.removals = list(removal_doubts(aligned))
        self.restyles = list(restyle_doubts(aligned, self.indentation))
        following = {doubt: doubt.leader for doubt in self.removals + self.restyles}
        if flip is not None:
            following[self.removals[flip]] = self.removals[flip].rivals(math.inf)[0][1]
        self._picks |= following
        self.plan = Plan(job, combined([aligned.change, *following.values()]))
        if self.plan.change.as_written:
            self.indentation = Indentation(self.plan, self.plan.change.as_written)
        self.splices = render(self.plan, self.indentation)

    @cached_property
    def text(self) -> str:
        return apply_splices(self.plan.source, self.splices)

    @property
    def risk(self) -> Facts:
        chance = math.prod(starmap(Doubt.chance_of, self._picks.items()))
        return risk(self.plan, chance, max((doubt.none_odds for doubt in self._picks), default=0))

    @cached_property
    def merged(self) -> Merged:
        return Merged(self.text, chance_against(self.risk), tuple(guesses(self.plan, self._picks.items())))

    def is_elsewhere(self, other: "Reading") -> bool:
        """Whether the two anchor the same rows at other lines, rather than read one place in two ways."""
        first, second = self.plan.line_of, other.plan.line_of
        return first.keys() == second.keys() and first != second


class Readings(NamedTuple):
    found: list[Reading]  # best first. More than one means that the aligner is not sure
    doubts: list[Doubt]
    refusal: Refused | None = None  # if even the best is broken or unconvincing

    def within(self, reach: float, syntax: SyntaxCheck) -> list[Reading]:
        """With the nearest rivals of the doubts that are sure. If the best is broken, they may be too."""
        best, known = self.found[0], {reading.pick for reading in self.found}
        options = [(lead, doubt, own) for doubt in self.doubts for lead, own in doubt.rivals(reach) if not own.fault]
        found = [
            Reading(best.plan.job, self.doubts, (doubt, rival), lead)
            for lead, doubt, rival in sorted(options, key=lambda option: option[0])[:_MOST_RIVALS]
            if (doubt, rival) not in known
        ]
        found = [own for own in found if own.text.split() != best.text.split()]
        is_broken = syntax.new_error(best.text) is not None
        sound = (own for own in found if is_broken or syntax.new_error(own.text) is None)
        return sorted([*self.found, *sound], key=lambda reading: reading.cost)

    def worth_offering(self, syntax: SyntaxCheck) -> list[Reading]:
        """To a caller who may pick one. Those whose removal falls the other way are among them."""
        best = self.found[0]
        flips = [(lead, at) for at, doubt in enumerate(best.removals) for lead, _ in doubt.rivals(THRESHOLDS["rival"])]
        flipped = [Reading(best.plan.job, self.doubts, None, lead, at) for lead, at in flips[:_MOST_RIVALS]]
        return sorted(self.within(THRESHOLDS["rival"], syntax) + flipped, key=lambda reading: reading.cost)


def start_job(source: Source, snippet: Snippet) -> Job:
    new_rows = sum(not places for key, places in zip(snippet.keys, snippet.places) if key)
    limits.check_search(len(snippet.hunks), new_rows * len(source.places), len({*source.indents, *snippet.indents}))
    return Job(source, snippet)


def find_readings(source: Source, snippet: Snippet, syntax: SyntaxCheck) -> Readings:
    """Raises Refused if a hunk has no place."""
    job = start_job(source, snippet)
    doubts = find_doubts(job)
    if fault := next((doubt.leader.fault for doubt in doubts if doubt.leader.fault), None):
        raise fault
    best = _repaired(job, doubts, syntax)
    if (line := syntax.new_error(best.text)) is not None:
        return Readings([best], doubts, refusals.broken(best.plan, line, best.text))
    try:
        rivals = [rival for doubt in doubts for rival in _rivals(job, doubts, doubt, best, syntax)]
        _check_finish(job, best)
    except Refused as refusal:
        return Readings([best], doubts, refusal)
    return Readings([best, *sorted(rivals, key=lambda reading: reading.cost)], doubts)


def _check_finish(job: Job, best: Reading) -> None:
    for doubt in best.removals:
        if not doubt.is_sure:
            lines = (line for own in doubt.candidates for line in own.deleted)
            raise refusals.unsure_removal(job, min(filter(job.source.is_code, lines)))
    is_only_style = not best.plan.added and not best.plan.gone
    for doubt in best.restyles if is_only_style else ():
        if not doubt.is_sure or (not best.splices and any(own.retyped for own in doubt.candidates)):
            raise refusals.cosmetic(best.plan, doubt.row)


def _repaired(job: Job, doubts: list[Doubt], syntax: SyntaxCheck) -> Reading:
    """Leaders that break the syntax give way to near rivals that mend it, or that put the first error further down."""
    best = Reading(job, doubts)
    if (error := syntax.new_error(best.text)) is None:
        return best
    options = [(lead, doubt, rival) for doubt in doubts for lead, rival in doubt.rivals(THRESHOLDS["repair"])]
    tries, repaired = _MOST_REPAIRS, set[Doubt]()
    for _, doubt, rival in sorted(options, key=lambda option: option[0]):
        if rival.fault or doubt in repaired or (tries := tries - 1) < 0:
            continue
        reading = Reading(job, doubts, (doubt, rival))
        later = syntax.new_error(reading.text)
        lines = reading.text.count("\n") - best.text.count("\n")
        if later is None or later > error + max(lines, 0) + THRESHOLDS["further_lines"]:
            doubt.drop_those_ahead_of(rival)
            best = reading
            if later is None:
                break
            error = later
            repaired.add(doubt)
    return best


def _rivals(job: Job, doubts: list[Doubt], doubt: Doubt, best: Reading, syntax: SyntaxCheck) -> list[Reading]:
    """None if the doubt is sure, once the candidates that break the syntax or come to the same text are set aside."""
    found = []
    for lead, rival in doubt.rivals(THRESHOLDS["rival"])[:_MOST_RIVALS]:
        if doubt.is_sure:
            break
        reading = None if rival.fault else Reading(job, doubts, (doubt, rival), lead)
        if reading and (reading.text.split() == best.text.split() or syntax.new_error(reading.text) is not None):
            doubt.drop(rival)
        elif reading:
            found.append(reading)
    if doubt.is_sure:
        return []
    if not found or doubt.none_odds > 1 / THRESHOLDS["sure"] - 1:
        fault = next((rival.fault for _, rival in doubt.rivals(THRESHOLDS["rival"]) if rival.fault), None)
        raise fault or refusals.unconvincing(Plan(job, doubt.leader), doubt)
    return found
