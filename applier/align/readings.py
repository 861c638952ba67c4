"""From a snippet to its plausible readings, best first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from applier import limits
from applier.align import costs, gaps, refusals
from applier.align.anchors import Anchors
from applier.align.faults import conflict, first_fault
from applier.align.hints import Hints
from applier.align.judge import ODDITIES, named_cost, unheeded, whole_costs
from applier.align.outcome import Outcome
from applier.align.plan import Alignment, Choice
from applier.align.removals import Move, possible_moves, with_moved_bodies
from applier.align.render import Rendering, apply_splices, render
from applier.align.search import Chain, Search
from applier.errors import Refused
from applier.snippet.read import Snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import without_blanks

_ROUNDS = 4
_DEVIATIONS = 60
_MENDING_LINES = 6  # a reading may delete this much more than a likelier, broken one


@dataclass(eq=False, repr=False)
class Reading:
    """What one chain of anchors, with one choice for each gap, makes of the file."""

    cost: float
    alignment: Alignment
    choices: list[Choice]
    rendering: Rendering
    fault: Refused | None  # set where the reading is that some hunk cannot be placed
    parts: dict[str, float]  # what the cost is made of

    @cached_property
    def text(self) -> str:
        """Made on need: a long file's rivals would fill the memory."""
        return apply_splices(self.alignment.source, self.rendering.splices)

    def is_elsewhere(self, other: "Reading") -> bool:
        """Whether the two anchor the same rows at other lines, rather than read one place in two ways."""
        first, second = self.alignment.line_of, other.alignment.line_of
        return first.keys() == second.keys() and first != second


class Readings(NamedTuple):
    sound: list[Reading]  # best first, within the horizon; empty if every likely reading breaks the syntax
    broken: list[Reading]
    refusal: Refused | None  # why there is no sound reading


class _Explorer:
    """Prices the best chain, then the chains that leave it once, and so on from each new best."""

    def __init__(self, anchors: Anchors, syntax: SyntaxCheck, reach: float) -> None:
        self._anchors, self._syntax, self._reach = anchors, syntax, reach
        self._cheapest: Reading | None = None
        self._origin: dict[Reading, tuple[Search, Move]] = {}
        self._seen: set[tuple[Move, tuple[tuple[int, int], ...]]] = set()
        self._by_result: dict[int | None, Reading] = {}
        self._budget = limits.Budget(len(anchors.snippet), len(anchors.source))

    def explore(self) -> list[Reading]:
        for move in (Move(), *possible_moves(self._anchors)):
            search = Search(self._anchors, move.rows)
            self._price(search, move, best := search.best())
            if any(above.line >= below.line for above, below in pairwise(best)):
                ordered = Search(self._anchors, move.rows, in_order=True)
                self._price(ordered, move, ordered.best())
            for blocks in self._new_block_guesses(best):
                search = Search(self._anchors, move.rows.union(*blocks))
                self._price(search, move, search.best())
        expanded: list[Alignment] = []
        for _ in range(_ROUNDS):
            ranked = self._ranked()
            sound = (
                reading for reading in ranked if not reading.fault and self._syntax.new_error(reading.text) is None
            )
            hope = next(sound, None) or self._furthest(ranked)
            leaders = [reading for reading in (ranked[0], hope) if reading.alignment not in expanded]
            if not leaders:
                break
            expanded.append(leaders[0].alignment)
            search, move = self._origin[leaders[0]]
            for _, chain in sorted(search.deviations(leaders[0].alignment.chain), key=lambda found: found[0])[
                :_DEVIATIONS
            ]:
                self._price(search, move, chain)
        return self._ranked()

    def _furthest(self, ranked: list[Reading]) -> Reading:
        """A broken reading whose first error comes later has mended one hunk, and another step may do the rest."""
        near = (reading for reading in ranked if not reading.fault and reading.cost <= ranked[0].cost + costs.DETOUR)
        beyond = (self._syntax.new_error(ranked[0].text) or 0) + _MENDING_LINES
        return next((reading for reading in near if (self._syntax.new_error(reading.text) or 0) > beyond), ranked[0])

    def _new_block_guesses(self, chain: Chain) -> list[list[range]]:
        """The search is drawn to lookalikes, so it runs again without them: without all, and without all but one."""
        blocks = list(self._anchors.new.blocks)
        drawn = [block for block in blocks if any(anchor.row in block for anchor in chain)]
        others = [[block for block in blocks if block != spared] for spared in drawn[:3] if len(drawn) > 1]
        return [blocks, *others] if drawn else []

    def _ranked(self) -> list[Reading]:
        return sorted(self._by_result.values(), key=lambda reading: reading.cost)

    def _price(self, search: Search, move: Move, chain: Chain) -> None:
        identity = move, tuple((anchor.row, anchor.line) for anchor in chain)
        if identity in self._seen:
            return
        self._seen.add(identity)
        alignment = Alignment(self._anchors, chain, frozenset(move.deleted))
        steps = move.cost + sum(anchor.own_cost for anchor in chain)
        least = steps + named_cost(alignment)  # no other cost of a whole reading is below zero
        for choices in _combinations([gaps.choices(alignment, gap) for gap in alignment.gaps]):
            if self._is_out_of_reach(least + sum(choice.cost for choice in choices)):
                continue
            self._budget.spend_a_reading()
            rendering = render(alignment, choices)
            outcome = Outcome(alignment, choices, rendering)
            clash = conflict(outcome)
            parts = {"anchors": steps, "gaps": sum(choice.cost for choice in choices)}
            parts |= whole_costs(outcome, clashes=clash is not None)
            fault = first_fault(outcome, clash)
            reading = Reading(sum(parts.values()), alignment, choices, rendering, fault, parts)
            # Readings that differ only in blank lines are one reading.
            result = None if fault else hash(without_blanks(apply_splices(alignment.source, rendering.splices)))
            if move.deleted and result == hash(without_blanks(alignment.source.text)):
                continue  # it stands there already
            if result not in self._by_result or reading.cost < self._by_result[result].cost:
                self._by_result[result] = reading
                self._origin[reading] = search, move
                self._cheapest = min(self._cheapest or reading, reading, key=lambda own: own.cost)

    def _is_out_of_reach(self, cost: float) -> bool:
        """Of a sound reading, even an odd one. Such a rival may delete half of a long file, which is slow to judge."""
        best = self._cheapest
        if best is None or best.fault or cost <= best.cost + self._reach * costs.SUSPECT_MARGIN / costs.MARGIN:
            return False
        return self._syntax.new_error(best.text) is None


def _combinations(options: list[list[Choice]]) -> Iterator[list[Choice]]:
    """The cheapest choices; each other choice alone; and all forgotten markers together, since writers repeat that."""
    cheapest = [choices[0] for choices in options]
    yield cheapest
    for index, choices in enumerate(options):
        for choice in choices[1:]:
            if choice.cost - choices[0].cost <= costs.HORIZON:
                yield [*cheapest[:index], choice, *cheapest[index + 1 :]]
    doubtful = [
        next((c for c in choices if c.jumps and c.cost - choices[0].cost < costs.EVIDENT), choices[0])
        for choices in options
    ]
    if sum(choice is not best for choice, best in zip(doubtful, cheapest)) > 1:
        yield doubtful


def _is_odd(reading: Reading) -> bool:
    return any(reading.parts[part] for part in ODDITIES)


def find_readings(
    source: Source, snippet: Snippet, instruction: str | None, syntax: SyntaxCheck, reach: float
) -> Readings:
    """The sound readings that cost at most `reach` more than the best. Raises Refused if a hunk has no place."""
    new_rows = sum(not places for key, places in zip(snippet.keys, snippet.places) if key)
    limits.check_search(len(snippet.hunks), new_rows * len(source.places), len({*source.indents, *snippet.indents}))
    hints = Hints(instruction, snippet)
    snippet = with_moved_bodies(snippet, source, hints)
    ranked = _Explorer(Anchors(source, snippet, hints), syntax, reach).explore()
    sound: list[Reading] = []
    broken: list[Reading] = []
    limit, base, scale, is_tied = ranked[0].cost + costs.DETOUR, 0.0, 1.0, False
    for reading in ranked:
        if reading.cost > limit or (reading.fault and broken and not sound):
            break
        if reading.fault and not sound:
            raise reading.fault
        if reading.fault:
            continue
        # After one tie the refusal is certain, and more only name more places.
        if not is_tied and syntax.new_error(reading.text) is not None:
            broken.append(reading)
        elif sound:
            sound.append(replace(reading, cost=(reading.cost - base) * scale))
            is_tied = is_tied or (sound[-1].cost < costs.TIE and reading.is_elsewhere(sound[0]))
        elif not broken or len(reading.rendering.deleted) <= len(broken[0].rendering.deleted) + _MENDING_LINES:
            # Rivals of an odd reading are brought nearer, so that one margin serves for all.
            is_detour = bool(broken) and reading.cost - broken[0].cost > costs.TIE
            base, scale = reading.cost, costs.MARGIN / costs.SUSPECT_MARGIN if is_detour or _is_odd(reading) else 1.0
            limit = base + reach / scale
            sound.append(replace(reading, cost=0.0))
    if not sound:
        line = syntax.new_error(broken[0].text) or 1
        return Readings([], broken, refusals.broken(broken[0].alignment, line, broken[0].text))
    best = sound[0]
    if best.text == source.text and (kept := unheeded(Outcome(best.alignment, best.choices, best.rendering))):
        raise refusals.nothing_removed(best.alignment, kept[0])
    restyled = [snippet.hunks[index] for index in sorted(best.rendering.cosmetic)]
    if (
        restyled
        and not best.alignment.edited_rows
        and not hints.restyles
        and not any(choice.deleted for choice in best.choices)
    ):
        raise refusals.cosmetic(best.alignment, snippet.filled(restyled[0])[0])
    return Readings(sound, broken, None)
