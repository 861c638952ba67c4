"""The best path from one pin to the next through each edge between them."""

import math
from collections import deque
from operator import itemgetter

from applier.align.plan import Anchor
from applier.align.search import Step

_NO_EDGE = -1


class Routes:
    def __init__(self, edges: list[Step], values: list[float], first: Anchor, last: Anchor) -> None:
        """The edges are in order."""
        self._edges, self._values = edges, values
        # For each anchor, the best total from the first pin or to the last, and the edge by which it comes or goes.
        before = self._before = {first: (0.0, _NO_EDGE)}
        after = self._after = {last: (0.0, _NO_EDGE)}
        for at, (above, below) in enumerate(edges):
            if above in before and (total := before[above][0] + values[at]) > before.get(below, (-math.inf,))[0]:
                before[below] = total, at
        for at, (above, below) in reversed(list(enumerate(edges))):
            if below in after and (total := after[below][0] + values[at]) >= after.get(above, (-math.inf,))[0]:
                after[above] = total, at
        self.anchors = len(before)

    def through(self, edge: int) -> tuple[int, ...]:
        path = deque([edge])
        while (earlier := self._before[self._edges[path[0]][0]][1]) != _NO_EDGE:
            path.appendleft(earlier)
        while (later := self._after[self._edges[path[-1]][1]][1]) != _NO_EDGE:
            path.append(later)
        return tuple(path)

    def ranked(self, values: list[float]) -> list[tuple[float, int]]:
        """(The total of its path, an edge), best first. These values may be others than chose the paths."""
        before, after = self._totals(self._before, values, end=0), self._totals(self._after, values, end=1)
        totals = [
            (before[above] + values[at] + after[below], at)
            for at, (above, below) in enumerate(self._edges)
            if above in before and below in after
        ]
        return sorted(totals, key=itemgetter(0), reverse=True)

    def _totals(self, best: dict[Anchor, tuple[float, int]], values: list[float], *, end: int) -> dict[Anchor, float]:
        """`end` is that of an edge which is nearer the pin."""
        if values is self._values:
            return {anchor: total for anchor, (total, _) in best.items()}
        totals: dict[Anchor, float] = {}
        for anchor, (_, at) in sorted(best.items(), reverse=bool(end)):
            totals[anchor] = 0.0 if at == _NO_EDGE else totals[self._edges[at][end]] + values[at]
        return totals
