"""Splits the job at the pins, and lists the candidates between each two."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import filterfalse, pairwise
from typing import NamedTuple

from applier import limits
from applier.align import refusals
from applier.align.decide import ESTIMATES, WEIGHTS, Doubt, score
from applier.align.features import anchors, between
from applier.align.features.doubles import doubles
from applier.align.features.names import names
from applier.align.features.none import none_of_these
from applier.align.features.outcome import Outcome, not_literal, sent_again
from applier.align.gaps import readings_of_gap
from applier.align.job import Job
from applier.align.pairs import Pairs
from applier.align.plan import Anchor, Change, Facts, Plan, combined
from applier.align.rest import Draft, Rest
from applier.align.routes import Routes
from applier.align.search import Step, lattice
from applier.align.whole import restated_file, with_whole_file
from applier.align.wraps import unresolved_marker
from applier.snippet.lines import Sign

_MOST_OF_A_CHAIN = 4
_LOSES_MORE = "not_literal.loses_more_than_careful_writer"
_DEPARTURES = ("forgotten.marker", "kept_comment.comment", "tail.", "overwrite.", "move.", "before.replaces")
_NOT_LITERAL = {name for name in WEIGHTS if name.startswith(_DEPARTURES)}
# Many of these are no more proof than a few.
_DAMPED = {name for name in WEIGHTS if name.startswith(("asked.", "twin.", "block.outside"))}
_BARRED = -1000.0  # more than any score
_REFUSED = -1  # the result of every candidate with a fault


class _Edge(NamedTuple):
    above: Anchor
    below: Anchor
    change: Change
    score: float


_Path = tuple[int, ...]  # indices of edges


class Stretch:
    """The steps between two pins, with every way to read each."""

    def __init__(self, pairs: Pairs, first: Anchor, last: Anchor, steps: list[Step], chains: list[set[Step]]) -> None:
        job = self._job = pairs.job
        self.first, self._last, self._reach = first, last, ESTIMATES["reach"] * pairs.breadth
        self._edges: list[_Edge] = []
        self._plans: dict[_Path, Plan] = {}
        by_anchor: dict[Anchor, Facts] = {}
        for above, below in sorted(steps):
            is_anchor = below.row < len(job.snippet)
            if below not in by_anchor:
                by_anchor[below] = anchors.anchor(job, below) if is_anchor and below != last else {}
            shared = between.step(job, above, below) if len(steps) > 1 else {}  # all candidates would have them
            step = Change(by_anchor[below] | shared, anchors=[below] * is_anchor)
            for change in readings_of_gap(job, above, below):
                change = combined([change, step])
                self._edges.append(_Edge(above, below, change, score(change.facts)))
        changes = [edge.change for edge in self._edges]
        touched = [line for own in changes for line in (*own.deleted, *(insert.position for insert in own.inserts))]
        anchored = (own for own in by_anchor if own.row < len(job.snippet))
        touched += [own.line for own in anchored if job.snippet.sign(own.row) is Sign.DELETE or not job.is_quote(*own)]
        self._span = range(min(touched, default=0), max(touched, default=0) + 1)
        self.draft = self._literal = self._add_paths([0] * len(changes), int(ESTIMATES["paths"]))
        for chain in chains if len(steps) > 1 and len(chains) > 1 else ():
            self._add_paths([_BARRED * (edge[:2] not in chain) for edge in self._edges], _MOST_OF_A_CHAIN)
        if len(changes) > 1:  # the literal reading, one with no forgotten marker, and the one that deletes least
            self._literal = self._add_paths([_BARRED * _departures(job, edge, chains[-1]) for edge in self._edges], 1)
            self._add_paths([_BARRED * len(own.breaks) for own in changes], 1)
            self._add_paths([_BARRED * len(Plan(job, own).gone) for own in changes], 1)

    def _add_paths(self, bonuses: list[float], most: int, *, only_steer: bool = False) -> Plan:
        """The best path, which is returned, and then the best through each edge that no path has had yet.

        Bonuses that `only_steer` choose the rest of each path, and do not count in its rank.
        """
        edges, values = self._edges, [edge.score + bonus for edge, bonus in zip(self._edges, bonuses)]
        routes = Routes([edge[:2] for edge in edges], values, self.first, self._last)
        through = routes.ranked([edge.score for edge in edges] if only_steer else values)
        results, used, paths = set[int](), set[int](), list[_Path]()
        for total, at in through:
            if len(results) == most or len(used) > 40 * most + routes.anchors or total < through[0][0] - self._reach:
                break
            if at not in used:
                path = routes.through(at)
                used.update(path)
                paths.append(path)
                if path not in self._plans:
                    plan = self._plans[path] = Plan(self._job, combined(edges[index].change for index in path))
                    plan.change.result = hash(tuple(keys := plan.keys(self._span)))
                    plan.change.code = hash(tuple(filterfalse(self._job.comments.__contains__, keys)))
                results.add(self._plans[path].change.result)
        return self._plans[paths[0]]

    def doubt(self, rest: Rest) -> Doubt:
        """Features of a whole result can favour a path that its steps do not, so that path's neighbours join."""
        if len(self._plans) == 1 and not self.draft.added and not self.draft.gone:
            return Doubt([self.draft.change], self.first.row + 1)
        judged = {path: self._judged(plan, rest) for path, plan in self._plans.items()}
        leader = max(judged, key=lambda path: score(judged[path].facts))
        if self._plans[leader].change.result != self.draft.change.result:
            bonuses = [ESTIMATES["favour"] * (at in leader) for at in range(len(self._edges))]
            self._add_paths(bonuses, int(ESTIMATES["paths"]) // 2, only_steer=True)
            judged |= {path: self._judged(plan, rest) for path, plan in self._plans.items() if path not in judged}
        if self._keeps_to_frames(judged):
            judged = {path: own for path, own in judged.items() if _LOSES_MORE not in own.facts}
        doubt = Doubt(list(judged.values()), self.first.row + 1)
        self.draft = next(self._plans[path] for path in judged if judged[path] is doubt.leader)
        is_literal = doubt.leader.result == self._literal.change.result and "edge.code" not in doubt.leader.facts
        # A careful writer can rely on the literal reading: it need only be the likeliest.
        doubt.is_promised = is_literal and (
            self._job.is_careful_with_markers or (self._job.is_careful and self._job.has_new_rows)
        )
        return doubt

    def _keeps_to_frames(self, judged: dict[_Path, Change]) -> bool:
        """A careful writer loses no code outside its hunks, unless it says so or restates a function."""
        intent = self._job.intent
        takes_out = intent.removes_something or intent.replaces_something or intent.restructures
        literal = [own for path, own in judged.items() if self._plans[path] is self._literal]
        is_sound = not any(own.fault or "result.function_doubled" in own.facts for own in literal)
        return self._job.is_careful_with_markers and is_sound and not takes_out

    def _judged(self, plan: Plan, rest: Rest) -> Change:
        outcome, fault = Outcome(plan, rest, self.first, self._last), plan.change.fault
        found = plan.change.facts | outcome.facts() | doubles(outcome) | names(outcome) | sent_again(outcome)
        found |= {name: 1 + math.log(found[name]) for name in _DAMPED & found.keys() if found[name] > 1}
        if plan.change.result != self._literal.change.result:
            found |= not_literal(outcome, self._literal)
        if "result.hunks_overlap" in found and (anchor := outcome.overlap()):
            fault = fault or refusals.overlap(self._job, *anchor)
        if not self._job.is_careful and (header := unresolved_marker(plan, self.first)) is not None:
            found["result.marker_in_new_block"], fault = 1, fault or refusals.marker_in_new_block(self._job, header)
        judged = plan.change.with_facts(found)
        if fault:
            judged.fault, judged.result, judged.code = fault, _REFUSED, _REFUSED
        return judged


def _departures(job: Job, edge: _Edge, literal: set[Step]) -> int:
    """From the reading in which each hunk replaces its frame, and nothing else changes."""
    found, frames = edge.change.facts, job.frames or [None]
    count = 10 * ((edge.above, edge.below) not in literal) + len(_NOT_LITERAL.intersection(found))
    is_start, is_end = edge.above.row < 0, edge.below.row == len(job.snippet)
    first, last = frames[0], frames[-1]
    reaches = (is_start and first and first.top < 0) or (is_end and last and last.bottom == len(job.source))
    kept = edge.below.line - edge.above.line - 1 - len(edge.change.deleted)
    return count + (min(kept, 9) if reaches else bool(edge.change.deleted) * (is_start or is_end))


class Context:
    """Pins that follow each other in both texts, as most of a long snippet's do. They have one reading."""

    def __init__(self, job: Job, anchors: list[Anchor]) -> None:
        self.draft = Plan(job, Change(anchors=anchors))

    def doubt(self, rest: Rest) -> Doubt:
        return Doubt([self.draft.change], self.draft.change.anchors[0].row)


def _is_unchanged(job: Job, first: Anchor, last: Anchor) -> bool:
    """Whether two pins are as far apart in both texts, with only blank lines between."""
    is_next = last.row - first.row == last.line - first.line and job.source.next_filled(first.line, 1) == last.line
    is_inner = first.row >= 0 and last.row < len(job.snippet) and job.snippet.sign(last.row) is not Sign.DELETE
    return is_next and is_inner and all(job.snippet.rows[row].is_blank for row in range(first.row + 1, last.row))


def _stretches(job: Job) -> Iterator[Stretch | Context]:
    steps, found, pins = lattice(pairs := Pairs(job))
    chains, anchored = [set(pairwise(chain)) for chain in found], list(map(set, found))
    rows, groups = [pin.row for pin in pins], [list[Step]() for _ in pins]
    for step in sorted(steps, key=steps.__getitem__):
        at = bisect_right(rows, step[0].row) - 1
        first, last = pins[at], pins[at + 1]
        if (step[0] == first or step[0].row > first.row) and (step[1] == last or step[1].row < last.row):
            groups[at].append(step)
    budget, context = limits.Budget(), list[Anchor]()
    for (first, last), group in zip(pairwise(pins), groups):
        if len(group) == 1 and _is_unchanged(job, first, last):
            context.append(last)
            continue
        if context:
            yield Context(job, context)
            context = []
        most = min(ESTIMATES["steps"] + 2 * (last.row - first.row), ESTIMATES["most_steps"])
        kept = [step for at, step in enumerate(group) if at < most or any(own.issuperset(step) for own in anchored)]
        budget.spend(sum(below.row - above.row for above, below in kept))
        yield Stretch(pairs, first, last, kept, chains)


def find_doubts(job: Job) -> list[Doubt]:
    if whole_file := restated_file(job):
        return [Doubt([whole_file], 0)]
    stretches = list(_stretches(job))
    for _ in range(2):  # each doubt is judged with the others at their best, which the first round may change
        drafts = [stretch.draft for stretch in stretches]
        draft = Draft(job, combined(plan.change for plan in drafts))
        doubts = [stretch.doubt(Rest(draft, stretch.draft)) for stretch in stretches]
        if all(stretch.draft.change.result == plan.change.result for stretch, plan in zip(stretches, drafts)):
            break
    whole = Plan(job, combined(doubt.leader for doubt in doubts))
    for doubt, found in zip(doubts, none_of_these(whole, [Plan(job, doubt.leader) for doubt in doubts])):
        doubt.none = found
    return with_whole_file(whole, doubts)
