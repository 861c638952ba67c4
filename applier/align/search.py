"""A beam search for chains of anchors, by rough estimates. It only decides which steps are worth a closer look."""

import math
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator
from itertools import groupby, pairwise, starmap
from operator import attrgetter
from typing import NamedTuple

from applier.align.decide import ESTIMATES
from applier.align.frames import Frame, literal_pairs, loose_frame
from applier.align.job import Job
from applier.align.pairs import Pairs
from applier.align.plan import Anchor
from applier.snippet.lines import Sign
from applier.syntax.outline import NO_LINE

START = Anchor(-1, NO_LINE)
_RUN = 3  # rows in step with the file, the last of them with one place, after which no other chain is followed
_FEW_ANCHORS = 6

Step = tuple[Anchor, Anchor]


class Lattice(NamedTuple):
    steps: dict[Step, float]  # with how far the best chain through each is behind the best of all
    chains: list[list[Anchor]]  # the best of each search; the last is the literal one
    pins: list[Anchor]  # every likely chain has these, so they split the job. The first and last are the texts' ends


class _Node:
    def __init__(self, anchor: Anchor, total: float = -math.inf, rest: float = -math.inf) -> None:
        self.anchor, self.run = anchor, 0
        self.total, self.rest = total, rest  # of the best chain up to here, and from here on
        self.best: _Node | None = None
        self.arrivals: list[tuple[_Node, float]] = []

    def arrive(self, previous: "_Node", gain: float) -> None:
        self.arrivals.append((previous, gain))
        if previous.total + gain > self.total:
            self.total, self.best = previous.total + gain, previous


def lattice(pairs: Pairs) -> Lattice:
    """The search is drawn to copied code and to hunks out of order, so it runs again without them."""
    job, steps = pairs.job, dict[Step, float]()
    best = _search(pairs, steps, ())
    chains = [best]
    anchored = dict(best).keys()
    blocks = [block for block in job.lookalikes if not anchored.isdisjoint(block)]
    blocks += [job.snippet.extent(row) for row in job.whole if job.snippet.ends[row] > row and job.is_said_to_move(row)]
    bans = [job.in_lookalike.union(*blocks), *(blocks if 1 < len(blocks) <= 3 else ())] if blocks else []
    if job.new_definitions.keys() & anchored and not job.new_definitions.keys() <= job.in_lookalike:
        bans.append(job.in_lookalike.union(job.new_definitions))
    chains += [_search(pairs, steps, banned) for banned in bans]
    if strays := _out_of_order(best):
        chains.append(_search(pairs, steps, strays, in_order=True))
    if any(frame is None and len(rows) > ESTIMATES["long_snippet"] for rows, frame in zip(job.hunk_rows, job.frames)):
        frames = [frame or loose_frame(job.source, job.snippet, rows) for rows, frame in zip(job.hunk_rows, job.frames)]
        chains.append(_literal(job, best, frames))
    literal = _literal(job, best, job.frames)
    chains = [*(chain for chain in chains if chain != literal), literal]
    for chain in chains:
        steps |= dict.fromkeys(_shortcuts(pairs, chain), pairs.horizon / 4)
    for chain in chains:
        steps |= dict.fromkeys(pairwise(chain), 0.0)
    return Lattice(steps, chains, _pins(job, best, [step for step in steps if steps[step] <= pairs.horizon / 2]))


def _search(pairs: Pairs, steps: dict[Step, float], banned: Container[int], *, in_order: bool = False) -> list[Anchor]:
    """Returns the best chain, and adds to `steps`."""
    job, source = pairs.job, pairs.job.source
    nodes = [_Node(START, 0.0)]
    beam = nodes[:]
    for row in (row for row in pairs.rows if row not in banned):
        reached = _reached(pairs, beam, row, banned, in_order=in_order)
        for node in reached:
            before = node.best or node
            in_step = source.next_filled(before.anchor.line, 1) == node.anchor.line and job.is_quote(*node.anchor)
            node.run = 1 + before.run * (in_step and not job.filled_rows(before.anchor.row + 1, row))
        nodes += reached
        beam = sorted([*reached, *beam], key=attrgetter("total"), reverse=True)
        leader = beam[0]
        is_in_step = leader.anchor.row == row and leader.run >= _RUN
        if is_in_step and (row in pairs.settled or job.is_unique(row)) and row not in job.in_lookalike:
            beam = [leader]
        width = pairs.widths[job.snippet.hunk_of[row]]
        beam = [node for node in beam[:width] if node.total > leader.total - 2 * pairs.horizon]
    last = _Node(Anchor(len(job.snippet), len(source)), rest=0.0)
    for previous in beam:
        last.arrive(previous, -ESTIMATES["edit"] * bool(job.filled_rows(previous.anchor.row + 1, len(job.snippet))))
    for node in (last, *reversed(nodes)):
        for previous, gain in node.arrivals if node.total + node.rest >= last.total - pairs.horizon else ():
            previous.rest = max(previous.rest, gain + node.rest)
            behind = round(last.total - previous.total - gain - node.rest, 6)
            if behind <= steps.get((previous.anchor, node.anchor), pairs.horizon):
                steps[previous.anchor, node.anchor] = behind
    chain = [last]
    while chain[-1].best:
        chain.append(chain[-1].best)
    return [node.anchor for node in reversed(chain)]


def _reached(pairs: Pairs, beam: list[_Node], row: int, banned: Container[int], *, in_order: bool) -> list[_Node]:
    """The places of a row, each with the steps that lead there from the beam."""
    source, reached = pairs.job.source, dict[int, _Node]()
    hopeless = pairs.horizon + ESTIMATES["closer"]  # no step costs less than a closer gains
    earlier = pairs.job.snippet.next_filled(row, -1)
    for previous in beam:
        above, after = previous.anchor
        skips = above != earlier
        if skips and _passes_its_line(pairs, banned, above, row, after, 1):
            continue
        next_line, cost_to = source.next_filled(after, 1), None
        for line, gain in pairs.lines_for(row, after).items():
            node = reached.get(line)
            if line == after or (in_order and line < after) or (node and previous.total + gain < node.total - hopeless):
                continue
            if not skips or line == next_line or not _passes_its_line(pairs, banned, row, above, line, -1):
                node = node or reached.setdefault(line, _Node(Anchor(row, line)))
                cost_to = cost_to or _step_costs(pairs.job, previous.anchor, row)
                node.arrive(previous, gain - cost_to(line))
    return list(reached.values())


def _passes_its_line(pairs: Pairs, banned: Container[int], row: int, other: int, line: int, direction: int) -> bool:
    """Whether a step from `row` to `other` takes the next row for new, though the next line is that very row.

    Anchoring it reads the same or better, and most of all steps are of this kind.
    """
    job = pairs.job
    skipped, keys = job.snippet.next_filled(row, direction), job.source.keys
    if row < 0 or skipped == other:
        return False
    beside = job.source.next_filled(line, direction)
    if not 0 <= beside < len(keys) or job.snippet.keys[skipped] != keys[beside]:
        return False
    if job.markers(min(row, skipped), max(row, skipped)) or skipped in banned or job.snippet.sign(skipped) is Sign.ADD:
        return False
    is_unbroken = not job.markers(min(row, other) + 1, max(row, other))
    is_alone = is_unbroken and job.snippet.next_filled(skipped, direction) == other
    return job.is_unique(skipped) or (is_alone and direction < 0 and other >= 0)


def _step_costs(job: Job, previous: Anchor, row: int) -> Callable[[int], float]:
    """What the step to each line costs."""
    source, snippet, (above, after) = job.source, job.snippet, previous
    least = ESTIMATES["edit"] if job.filled_rows(above + 1, row) else 0.0
    parent, has_marker = snippet.parents[row], above >= 0 and job.markers(above, row)
    unanchored = snippet.keys[parent] if parent > above and not snippet.closers[row] else None
    block = job.counterpart(parent, above, after) if NO_LINE < parent <= above else NO_LINE
    must_stay = block != NO_LINE and not job.may_have_ended(parent, row)
    closes = block != NO_LINE and snippet.closes(row) == parent
    depth = snippet.indents[row] + job.shift(above, after)

    def cost_to(line: int) -> float:
        cost = least
        if (old_parent := source.parents[line]) > after and source.keys[old_parent] == unanchored:
            cost += ESTIMATES["escape"]  # the row's header is the line's, yet it has no anchor
        if above < 0:
            return cost
        if must_stay and not block < line <= source.ends[block]:
            cost += ESTIMATES["escape"]
        if closes and source.closes(line) == block:
            cost -= ESTIMATES["closer"]
        if has_marker:
            return cost + ESTIMATES["backward"] * (line < after)
        if line < after:
            are_keys = source.language.keyed and not job.is_quote(row, line) and not job.is_quote(above, after)
            return cost + ESTIMATES["backward"] + ESTIMATES["forgotten_marker"] * (not are_keys)
        if left_out := source.code_count(after + 1, line):
            deletion = max(cost, ESTIMATES["edit"]) + ESTIMATES["edit"] + math.log(left_out)
            cost = min(deletion, cost + ESTIMATES["forgotten_marker"])
        else:
            cost += math.log(line - after) / 2
        return cost + ESTIMATES["shift"] * (source.indents[line] != depth)

    return cost_to


def _literal(job: Job, chain: list[Anchor], frames: list[Frame | None]) -> list[Anchor]:
    """The chain, with each hunk that it does not hold unbroken in its frame anchored there by a plain diff."""
    found = {hunk: list(own) for hunk, own in groupby(chain[1:-1], lambda anchor: job.snippet.hunk_of[anchor.row])}
    for hunk, (rows, frame) in enumerate(zip(job.hunk_rows, frames)):
        anchors = found.get(hunk, [])
        if frame and not _fills(job, anchors, rows, frame):
            found[hunk] = list(starmap(Anchor, literal_pairs(job.source, job.snippet, rows, frame)))
    return [chain[0], *(anchor for hunk in sorted(found) for anchor in found[hunk]), chain[-1]]


def _fills(job: Job, anchors: list[Anchor], rows: list[int], frame: Frame) -> bool:
    lines = [frame.top - 1, *(anchor.line for anchor in anchors), frame.bottom + 1]
    ends = {end for end in ((rows[0], frame.top), (rows[-1], frame.bottom)) if 0 <= end[1] < len(job.source)}
    return ends <= set(anchors) and all(above < below for above, below in pairwise(lines))


def _out_of_order(chain: list[Anchor]) -> set[int]:
    """The rows outside the chain's longest rising part."""
    lines: list[int] = []  # the lowest end of a rising part of each length
    ends: list[int] = []  # their rows
    before: dict[int, int | None] = {}
    for row, line in chain:
        at = bisect_left(lines, line)
        before[row] = ends[at - 1] if at else None
        lines[at : at + 1], ends[at : at + 1] = [line], [row]
    kept: int | None = ends[-1]
    while kept is not None:
        kept = before.pop(kept)
    return set(before)


def _shortcuts(pairs: Pairs, chain: list[Anchor]) -> Iterator[Step]:
    """Steps past anchors that may be new lines after all: a lookalike, a short hunk, or the part beyond a jump."""
    job, snippet = pairs.job, pairs.job.snippet
    rows = [anchor.row for anchor in chain]
    spans = [(bisect_left(rows, block.start), bisect_left(rows, block.stop)) for block in job.lookalikes]
    for _, group in groupby(range(1, len(chain) - 1), lambda at: snippet.hunk_of[rows[at]]):
        first, *others = group
        stop = first + len(others) + 1
        jumps = [at for at in others if chain[at].line != job.source.next_filled(chain[at - 1].line, 1)]
        cuts = [span for at in jumps for span in ((first, at), (at, stop))] + list(pairwise(jumps))
        cuts += [(first, stop)] * (not any(map(job.is_unique, rows[first:stop])) or stop - first < _RUN)
        hunk = snippet.hunk_at(rows[first])
        spans += [(first, stop)] * (2 * job.new_rows(hunk.start, hunk.stop) > job.filled_rows(hunk.start, hunk.stop))
        spans += [(start, end) for start, end in cuts if end - start <= _FEW_ANCHORS]
    return ((chain[start - 1], chain[stop]) for start, stop in spans if stop > start)


def _pins(job: Job, chain: list[Anchor], steps: list[Step]) -> list[Anchor]:
    on_chain, rival_rows = set(chain), set[int]()
    for above, below in steps:
        rival_rows.update(range(above.row + 1, below.row + (below not in on_chain)))
    inner = [own for own in chain[1:-1] if own.row not in rival_rows and job.is_quote(*own)]
    return [chain[0], *(own for own in inner if own.row not in job.in_lookalike), chain[-1]]
