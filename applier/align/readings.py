"""From a snippet to its plausible readings, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

from applier.align import costs, gaps, refusals
from applier.align.anchors import Anchors
from applier.align.hints import Hints
from applier.align.judge import Judge
from applier.align.plan import Alignment, Choice
from applier.align.removals import Move, possible_moves, with_moved_bodies
from applier.align.render import Rendering, apply_splices, render
from applier.align.search import Chain, Search
from applier.errors import Refused
from applier.snippet.read import Snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source

_ROUNDS = 4
_DEVIATIONS = 60


@dataclass(eq=False)
class Reading:
    cost: float
    text: str
    alignment: Alignment
    choices: list[Choice]
    rendering: Rendering
    fault: Refused | None  # set where the reading is that some hunk cannot be placed
    parts: dict[str, float]  # what the cost is made of


@dataclass(frozen=True)
class Readings:
    sound: list[Reading]  # best first, within the horizon; empty if every likely reading breaks the syntax
    broken: list[Reading]
    refusal: Refused | None  # why there is no sound reading


class _Explorer:
    """Prices the best chain, then the chains that leave it once, and so on from each new best."""

    def __init__(self, anchors: Anchors, syntax: SyntaxCheck) -> None:
        self._anchors, self._syntax = anchors, syntax
        self._origin: dict[Reading, tuple[Search, Move]] = {}
        self._seen: set[tuple[Move, tuple[tuple[int, int], ...]]] = set()
        self._by_outcome: dict[str | None, Reading] = {}

    def explore(self) -> list[Reading]:
        for move in (Move(), *possible_moves(self._anchors)):
            search = Search(self._anchors, move.rows)
            self._price(search, move, search.best())
        expanded: list[Alignment] = []
        for _ in range(_ROUNDS):
            ranked = self._ranked()
            sound = (
                reading for reading in ranked if not reading.fault and self._syntax.new_error(reading.text) is None
            )
            leaders = [reading for reading in (ranked[0], next(sound, ranked[0])) if reading.alignment not in expanded]
            if not leaders:
                break
            expanded.append(leaders[0].alignment)
            search, move = self._origin[leaders[0]]
            for _, chain in sorted(search.deviations(leaders[0].alignment.chain), key=lambda found: found[0])[
                :_DEVIATIONS
            ]:
                self._price(search, move, chain)
        return self._ranked()

    def _ranked(self) -> list[Reading]:
        return sorted(self._by_outcome.values(), key=lambda reading: reading.cost)

    def _price(self, search: Search, move: Move, chain: Chain) -> None:
        identity = move, tuple((anchor.row, anchor.line) for anchor in chain)
        if identity in self._seen:
            return
        self._seen.add(identity)
        alignment = Alignment(self._anchors, chain, frozenset(move.deleted))
        steps = move.cost + sum(anchor.own_cost for anchor in chain)
        for choices in _combinations([gaps.choices(alignment, gap) for gap in alignment.gaps]):
            rendering = render(alignment, choices)
            judge = Judge(alignment, choices, rendering)
            parts = {"anchors": steps, "gaps": sum(choice.cost for choice in choices), **judge.costs()}
            text, fault = apply_splices(alignment.source, rendering.splices), judge.fault()
            reading = Reading(sum(parts.values()), text, alignment, choices, rendering, fault, parts)
            # Readings that differ only in blank lines are one reading.
            outcome = None if fault else "\n".join(filter(str.strip, text.split("\n")))
            if outcome not in self._by_outcome or reading.cost < self._by_outcome[outcome].cost:
                self._by_outcome[outcome] = reading
                self._origin[reading] = search, move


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


def find_readings(
    source: Source, snippet: Snippet, instruction: str | None, syntax: SyntaxCheck, reach: float
) -> Readings:
    """The sound readings that cost at most `reach` more than the best. Raises Refused if a hunk has no place."""
    hints = Hints(instruction, snippet)
    snippet = with_moved_bodies(snippet, source, hints)
    ranked = _Explorer(Anchors(source, snippet, hints), syntax).explore()
    sound: list[Reading] = []
    broken: list[Reading] = []
    for reading in ranked:
        if reading.cost > (sound[0].cost + reach if sound else ranked[0].cost + costs.DETOUR):
            break
        if reading.fault and not sound and not broken:
            raise reading.fault
        if reading.fault and not sound:
            break
        if not reading.fault:
            (sound if syntax.new_error(reading.text) is None else broken).append(reading)
    if not sound:
        return Readings(
            [], broken, refusals.broken(broken[0].alignment, syntax.new_error(broken[0].text) or 1, broken[0].text)
        )
    best = sound[0]
    restyled = [snippet.hunks[index] for index in sorted(best.rendering.cosmetic)]
    if (
        restyled
        and not best.alignment.edited_rows
        and not hints.restyles
        and not any(choice.deleted for choice in best.choices)
    ):
        raise refusals.cosmetic(best.alignment, snippet.filled(restyled[0])[0])
    return Readings(sound, broken, None)
