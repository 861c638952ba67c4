"""A beam search for chains of anchors: snippet rows paired with the file's lines, in the snippet's order."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from applier.align import costs
from applier.align.anchors import Anchors
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE

_WIDTH = 48
_REACH = 28.0
_ESCAPED = -2


@dataclass(slots=True, eq=False, repr=False)
class Anchor:
    """A chain starts with an anchor before the first row, and ends with one after the last."""

    row: int
    line: int
    exact: bool = True
    shift: int = 0  # the file's indentation less the snippet's
    gain: float = 0.0
    own_cost: float = 0.0  # of this step, without the gap before it: a finished chain prices its gaps properly
    total: float = 0.0  # of the best chain up to here, with estimates for its gaps
    previous: "Anchor | None" = None
    scopes: dict[int, int] = field(default_factory=dict)  # the lines of the anchored rows that enclose this one
    hunk_line: int = NO_LINE  # the first anchored line of this hunk
    rivals: list["Anchor"] = field(default_factory=list)  # every way to reach this row and line


Chain = list[Anchor]


class Search:
    def __init__(self, anchors: Anchors, unanchored: frozenset[int], *, in_order: bool = False) -> None:
        self._in_order = in_order
        self._anchors, self._source, self._snippet = anchors, anchors.source, anchors.snippet
        rows = self._snippet.rows
        self._markers = [0, *accumulate(row.role is Role.MARKER for row in rows)]
        self._notes = [0, *accumulate(row.role is Role.NOTE for row in rows)]
        self._filled = [0, *accumulate(row.is_filled for row in rows)]
        self._rows = [row for row in anchors.rows if row not in unanchored]
        self._headers = {self._snippet.start(row) for row in self._snippet.definitions} | set(self._snippet.definitions)
        self._dedented = any(self._snippet.indents[row] == 0 for row in anchors.rows)

    def best(self) -> Chain:
        beam = [Anchor(NO_LINE, NO_LINE)]
        for row in self._rows:
            reached: dict[int, list[Anchor]] = {}
            for previous in beam:
                for line in self._anchors.candidates(row, previous.line, previous.scopes):
                    if anchor := self._step(previous, row, line):
                        reached.setdefault(line, []).append(anchor)
            grown = (anchor for rivals in reached.values() for anchor in self._survivors(rivals))
            beam = sorted([*beam, *grown], key=lambda anchor: (anchor.total, anchor.line))
            beam = [anchor for anchor in beam[:_WIDTH] if anchor.total <= beam[0].total + _REACH]
        return _unwound(_best_of([self._finish(anchor) for anchor in beam]), {})

    def _survivors(self, rivals: list[Anchor]) -> list[Anchor]:
        """The best way here, and the best that anchors the row's header: only that one can gain from the closer."""
        best, header = _best_of(rivals), self._snippet.parents[rivals[0].row]
        headed = [] if header in best.scopes else [anchor for anchor in rivals if header in anchor.scopes]
        return [best, *sorted(headed, key=lambda anchor: anchor.total)[:1]]

    def deviations(self, chain: Chain) -> Iterator[tuple[float, Chain]]:
        """Each chain that leaves this one once, with its estimated extra cost."""
        positions = {(anchor.row, anchor.line): index for index, anchor in enumerate(chain)}
        for index, anchor in enumerate(chain):
            for rival in anchor.rivals:
                if rival is not anchor and rival.total - anchor.total <= costs.HORIZON:
                    detour = _unwound(rival, positions)
                    left = positions[detour[0].row, detour[0].line]
                    if not self._reads_the_same(chain, left, index):
                        yield rival.total - anchor.total, [*chain[: left + 1], *detour[1:], *chain[index + 1 :]]

    def _reads_the_same(self, chain: Chain, first: int, last: int) -> bool:
        """Between two lines of context in a short run of statements, any alignment gives the snippet's text."""
        above, below = chain[first], chain[last]
        if first == 0 or last == len(chain) - 1 or self._markers[below.row] > self._markers[above.row]:
            return False
        lines = range(above.line + 1, below.line)
        plain = self._snippet.sign(below.row) is Sign.NONE and 0 <= below.line - above.line < 20
        return plain and not any(line in self._source.definitions for line in lines)

    def _step(self, previous: Anchor, row: int, line: int) -> Anchor | None:
        source, snippet = self._source, self._snippet
        marked = previous.row < 0 or self._markers[row] > self._markers[previous.row]
        exact = snippet.keys[row] == source.keys[line]
        backward = line <= previous.line
        if backward and not marked and (self._in_order or not self._may_restart(previous, row, line)):
            return None
        loose = source.quoted[line] or snippet.quoted[row] or not source.is_code(line)
        shift = previous.shift if loose and not marked else source.indents[line] - snippet.indents[row]
        gain = self._anchors.gain(row, line) + self._closer_gain(previous, row, line, marked=marked)
        scopes, escapes = self._scopes(previous, row, line)
        estimate = self._estimate(previous, row, line, marked=marked, exact=exact)
        own_cost = (
            escapes * (1 if marked else 2)
            - gain
            + self._shift_cost(previous, shift, marked=marked, edited=estimate > 0)
        )
        if not marked and not backward and crosses(self._anchors, previous, row, line):
            estimate += costs.CROSSING
        if not exact and previous.exact and (marked or estimate == 0):
            own_cost += costs.EDIT
        if backward:
            # Hunks close together may quote the same line of context twice.
            own_cost += costs.BACKWARD * (0.5 if marked and previous.line - line < 4 and exact else 1)
        elif previous.row < 0:
            own_cost += costs.OPEN_END * (not self._markers[row] and source.code_count(0, line) > 0)
        elif marked and not source.code_count(previous.line + 1, line):
            described = any(other.role is Role.MARKER and other.describes for other in snippet.rows[previous.row : row])
            own_cost += costs.EMPTY_MARKER * (1 + described)
        total = previous.total + own_cost + estimate
        hunk_line = line if marked else previous.hunk_line
        return Anchor(row, line, exact, shift, gain, own_cost, total, previous, scopes, hunk_line)

    def _may_restart(self, previous: Anchor, row: int, line: int) -> bool:
        """With no marker, only a definition, or a hunk under a note, can come out of order."""
        if self._notes[row] > self._notes[previous.row]:
            return True
        outside = not self._source.extent(line).stop > previous.line
        return row in self._headers and outside and line < previous.hunk_line

    def _closer_gain(self, previous: Anchor, row: int, line: int, *, marked: bool) -> float:
        source, snippet = self._source, self._snippet
        if not snippet.closers[row] or snippet.sign(row) is not Sign.NONE:
            return 0.0
        if self._snippet.places[row] == [line] and snippet.opens(row):
            return costs.CLOSER_GAIN  # such as `} else if (...) {`, which is known by what it opens
        opener, closed = snippet.closes(row), source.closes(line)
        shown_at = previous.scopes.get(opener)
        if opener == NO_LINE or shown_at == _ESCAPED:
            if marked and shown_at == _ESCAPED:
                return 0.0
            if not marked and closed > previous.line:
                return -costs.CLOSER_GAIN  # it would close a block that the snippet leaves out
            return costs.CLOSER_GAIN * (snippet.keys[row] == source.keys[line])
        if shown_at is not None:
            if closed != shown_at:
                return -costs.CLOSER_GAIN - self._anchors.gains[row]
            # A closer is no better evidence than its opener.
            doubt = min(0.0, self._anchors.gain(opener, shown_at) - costs.CLOSER_GAIN)
            exact = snippet.keys[opener] == source.keys[shown_at]
            return costs.CLOSER_GAIN if exact else max(costs.CLOSER_GAIN + 2 * doubt, -self._anchors.gains[row])
        # The block is new, so its closer is too, unless the block replaces one whose header is left out.
        replaces = not marked and closed > previous.hunk_line and closed not in previous.scopes.values()
        return (costs.WEAK_GAIN if replaces else -costs.CLOSER_GAIN) - self._anchors.gains[row]

    def _scopes(self, previous: Anchor, row: int, line: int) -> tuple[dict[int, int], float]:
        scopes, escapes = {row: line}, 0
        for header in self._snippet.ancestors(row):
            if (shown_at := previous.scopes.get(header)) is not None:
                inside = shown_at != _ESCAPED and shown_at < line <= self._source.ends[shown_at]
                escapes += not inside and shown_at != _ESCAPED
                scopes[header] = shown_at if inside else _ESCAPED
        return scopes, costs.ESCAPE * math.sqrt(escapes)

    def _shift_cost(self, previous: Anchor, shift: int, *, marked: bool, edited: bool) -> float:
        if shift == previous.shift:
            return 0.0
        if not marked:
            return costs.SHIFT * (1 if edited else 2)
        if shift == 0:
            return costs.SHIFT / 2
        return costs.SHIFT * (1 if shift > 0 and self._dedented and previous.row < 0 else 2)

    def _estimate(self, previous: Anchor, row: int, line: int, *, marked: bool, exact: bool) -> float:
        added = self._filled[row] - self._filled[previous.row + 1]
        if marked:
            return costs.EDIT * bool(added)
        left_out = self._source.code_count(previous.line + 1, line)
        edit = costs.EDIT * previous.exact
        if line <= previous.line:
            return costs.JUMP / 2
        if not left_out:
            comments = sum(not self._source.is_blank(other) for other in range(previous.line + 1, line))
            return edit * bool(added) + costs.OMITTED * math.log1p(comments)
        enters = any(up > previous.line and up in self._source.definitions for up in self._source.ancestors(line))
        if self._snippet.sign(row) is not Sign.NONE or (enters and not added):
            return costs.JUMP
        return min(edit + costs.DELETE + math.log(left_out), costs.JUMP) + costs.ESCAPE * enters

    def _finish(self, previous: Anchor) -> Anchor:
        end = len(self._snippet)
        open_end = previous.row >= 0 and self._markers[end] == self._markers[previous.row]
        short = open_end and self._source.code_count(previous.line + 1, len(self._source)) > 0
        # Only its being last can tell which `}` a marker runs up to.
        alone = short and previous.line == previous.hunk_line and self._snippet.is_weak(previous.row)
        alone = alone and self._snippet.closes(previous.row) == NO_LINE
        own_cost = costs.OPEN_END * short + costs.MARGIN * alone
        estimate = costs.EDIT * (self._filled[end] > self._filled[previous.row + 1])
        total = previous.total + own_cost + estimate
        return Anchor(end, len(self._source), own_cost=own_cost, total=total, previous=previous)


def crosses(anchors: Anchors, previous: Anchor, row: int, line: int) -> bool:
    """Whether the lines left out leave one block for another, though the snippet stays at its depth."""
    source, snippet = anchors.source, anchors.snippet
    entered = [up for up in source.ancestors(line) if up > previous.line]
    if not entered or source.quoted[line]:
        return False
    shown = min(snippet.indents[other] for other in snippet.filled(range(previous.row, row + 1)))
    leaves = source.indents[entered[-1]] < shown + previous.shift
    return leaves or (source.closes(line) in entered and snippet.closes(row) <= previous.row and len(entered) > 1)


def _best_of(rivals: list[Anchor]) -> Anchor:
    for rival in rivals:
        rival.rivals = rivals
    return min(rivals, key=lambda anchor: anchor.total)


def _unwound(last: Anchor, stops: dict[tuple[int, int], int]) -> Chain:
    """The chain that leads to an anchor, from its start or from the nearest of `stops`."""
    chain = [last]
    while (previous := chain[-1].previous) is not None:
        chain.append(previous)
        if (previous.row, previous.line) in stops:
            break
    return chain[::-1]
