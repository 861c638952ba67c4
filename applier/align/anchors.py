"""Where each snippet row could stand in the file, and what it would gain there."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise

from rapidfuzz import fuzz, process

from applier.align import costs
from applier.align.hints import Hints
from applier.align.likeness import same_imports, version_gain
from applier.align.novelty import Novelty
from applier.snippet.lines import Sign
from applier.snippet.read import Snippet
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.syntax.tokens import WORD

_FEW = 24  # a line with more places than this is looked for only near other anchors
_MOST_SEEDS = 200
_NEAREST = 3
_SIMILAR = 5
_NEARBY = 8
_UNLIKE = -4.5  # a line that gains less is not tried, even right beside an anchor
_NEW_HEADER = -2.0  # an unlike header over the same body, as when `try:` becomes `with`


class Anchors:
    """The file, the snippet and the hints, with what is known of each row before any search."""

    def __init__(self, source: Source, snippet: Snippet, hints: Hints) -> None:
        self.source, self.snippet, self.hints = source, snippet, hints
        self.new = Novelty(source, snippet, hints)
        filled = snippet.filled(range(len(snippet)))
        self.rows = [row for row in filled if snippet.sign(row) is not Sign.ADD]
        plain = (row for row in self.rows if snippet.sign(row) is Sign.NONE)
        self._changeable = {row for row in plain if not snippet.is_weak(row) or snippet.closers[row]}
        self._edges = {row for hunk in snippet.hunks for row in (hunk[0], hunk[-1])}
        self.gains = {row: self._exact_gain(above, row) for above, row in pairwise([NO_LINE, *filled])}
        self._versions: dict[tuple[int, int], float] = {}
        keys = list(source.places)
        self._likely = {row: self._own_places(row, keys) for row in self.rows}
        for hunk in snippet.hunks:
            self._spread([row for row in hunk if row in self._likely])

    def gain(self, row: int, line: int) -> float:
        if self.snippet.keys[row] == self.source.keys[line]:
            return self.gains[row] + costs.HINT_GAIN * (self.snippet.rows[row].hint == line)
        if (row, line) not in self._versions:
            self._versions[row, line] = self._version_gain(row, line)
        return self._versions[row, line]

    def candidates(self, row: int, after: int, scopes: dict[int, int]) -> set[int]:
        """The places to try when the last anchor is at line `after`."""
        source, snippet, places = self.source, self.snippet, self.snippet.places[row]
        index = bisect_right(places, after)
        found = self._likely[row] | set(places[index : index + _NEAREST])
        if snippet.closers[row]:
            around = (*scopes.values(), *source.ancestors(after)) if after != NO_LINE else ()
            ends = (source.ends[line] for line in around if line >= 0)
            found |= {*places[-1:], *(end for end in ends if source.keys[end] == snippet.keys[row])}
            opener = scopes.get(snippet.closes(row), NO_LINE)
            if opener >= 0 and source.closes(source.ends[opener]) == opener and self._may_change(row):
                found.add(source.ends[opener])
        if after != NO_LINE and self._may_change(row):
            found.update(self._versions_among(row, [self._first_of_kind(row, range(after + 1, len(source)))]))
        return found

    def quoted_places(self, row: int) -> list[int]:
        """The lines that are this row, but for those outside the definition that the snippet shows it in."""
        snippet = self.snippet
        if not snippet.places[row]:
            return []
        shown = (snippet.places[up] for up in snippet.ancestors(row) if up in snippet.definitions)
        homes = next(shown, [])
        if len(homes) != 1:
            return snippet.places[row]
        places = snippet.places[row]
        return places[bisect_right(places, homes[0]) : bisect_right(places, self.source.ends[homes[0]])]

    def _exact_gain(self, above: int, row: int) -> float:
        snippet, places, key = self.snippet, self.snippet.places[row], self.snippet.keys[row]
        if not places:
            return 0.0
        if key in ("/*", "/**") and row + 1 < len(snippet) and not snippet.places[row + 1]:
            return 0.0  # it opens a new comment
        gain = min(costs.MOST_GAIN, 2.5 + 0.7 * len(WORD.findall(key)) + 0.06 * len(key))
        if above != NO_LINE and snippet.hunk_of[above] == snippet.hunk_of[row] and not snippet.is_weak(above):
            before = ("".join(filter(None, self.source.keys[max(line - 3, 0) : line])) for line in places[:_FEW])
            if any(keys.endswith(snippet.keys[above]) for keys in before):
                gain = min(gain, costs.ECHO_GAIN + (len(places) == 1))
        gain = costs.WEAK_GAIN if snippet.is_weak(row) else max(gain - math.log(len(places)), min(gain, 2.0))
        gain += costs.EDGE_GAIN * (row in self._edges) + costs.NAME_GAIN * (row in snippet.definitions)
        return gain + costs.SIGNED_GAIN * (snippet.sign(row) is not Sign.NONE)

    def _version_gain(self, row: int, line: int) -> float:
        gain, defines = version_gain(self.snippet, row, self.source, line, self.hints), row in self.snippet.definitions
        if self._is_quoted_nearby(row, line):
            return min(gain, -1.0)
        if defines and gain < 0 and self._opens_alike(row, line):
            return gain + costs.BODY_GAIN
        if not defines and gain < _NEW_HEADER and self._heads_same_body(row, line):
            return _NEW_HEADER
        if self.quoted_places(row):
            return min(gain, 0.0) - costs.QUOTED_ELSEWHERE
        return gain * costs.INNER_VERSION if gain > 0 and row not in self._edges and not defines else gain

    def _is_quoted_nearby(self, row: int, line: int) -> bool:
        """Whether another row of the hunk is this very line, and no other line near it."""
        hunk, key = self.snippet.hunk_at(row), self.source.keys[line]
        rows = self.snippet.keys[max(hunk.start, row - _NEARBY) : min(hunk.stop, row + _NEARBY + 1)]
        return key in rows and self.source.keys[max(line - _NEAREST, 0) : line + _NEAREST + 1].count(key) == 1

    def _opens_alike(self, header: int, line: int) -> bool:
        """Whether a body under a new name starts with a line that only the file's definition here has."""
        source, snippet, first = self.source, self.snippet, self.snippet.next_code(header)
        renamed = snippet.definitions[header].name not in source.defined and line in source.definitions
        return renamed and first != NO_LINE and snippet.places[first] == [source.next_code(line)]

    def _heads_same_body(self, row: int, line: int) -> bool:
        """Whether both open a block at one depth, with the same first line, where a hunk starts."""
        source, snippet = self.source, self.snippet
        first, old = snippet.next_code(row), source.next_code(line)
        opens = snippet.opens(row) and source.opens(line) and line not in source.definitions
        if not opens or row not in self._edges or first == NO_LINE or old not in snippet.places[first]:
            return False
        return snippet.indents[row] == source.indents[line] and snippet.indents[first] == source.indents[old]

    def _may_change(self, row: int) -> bool:
        return row in self._changeable

    def _first_of_kind(self, row: int, lines: range) -> int:
        kinds, kind = self.source.kinds, self.snippet.kinds[row]
        for line in lines:
            if kinds[line] is kind:
                return line
        return NO_LINE

    def _versions_among(self, row: int, lines: list[int]) -> list[int]:
        return [line for line in lines if line != NO_LINE and self._may_change(row) and self.gain(row, line) > _UNLIKE]

    def _own_places(self, row: int, keys: list[str]) -> set[int]:
        """The lines that are this row, or else that it may be a new version of."""
        source, snippet = self.source, self.snippet
        places = set(snippet.places[row]) if len(snippet.places[row]) <= _FEW else set()
        if self._may_change(row):
            places.update(same_imports(snippet, row, source))
        if self.quoted_places(row) or not self._may_change(row) or (row in self.new.rows and row not in self._edges):
            return places
        similar = process.extract(snippet.keys[row], keys, scorer=fuzz.ratio, limit=_SIMILAR, score_cutoff=55)
        lines = [line for key, _, _ in similar for line in source.places[key][:_FEW]]
        lines += source.headed(snippet.head(row) or "")[:_FEW]
        if row in snippet.definitions:
            lines += [line for line, old in source.definitions.items() if self.hints.renames(old.short_name)]
            lines += self.new.originals.get(row, [])
        return places | {line for line in lines if self.gain(row, line) > -1}

    def _spread(self, rows: list[int]) -> None:
        """The search runs forwards, so a hunk's common lines are offered the places just above its telling ones."""
        likely, places = self._likely, self.snippet.places
        if rows and not any(likely[row] for row in rows):
            rarest = min(rows, key=lambda row: len(places[row]) or math.inf)
            likely[rarest] = {*places[rarest][:_MOST_SEEDS], *places[rarest][-1:]}
        seeds: set[int] = set()
        sure: set[int] = set()  # stays a seed, since the rows above it may be new ones that only look common
        for row in reversed(rows):
            own = {line for line in likely[row] if self.gain(row, line) > 0}
            near = {line for seed in seeds | sure for line in self._just_above(row, seed)}
            likely[row] |= near
            sure = own if len(own) == 1 and row not in self.new.rows else sure
            seeds = set(sorted(own if len(own) == 1 else own | near or seeds)[:_MOST_SEEDS])

    def _just_above(self, row: int, line: int) -> list[int]:
        places = self.snippet.places[row]
        index = bisect_left(places, line)
        others = [self._first_of_kind(row, range(line - 1, -1, -1)), self.source.parents[line]]
        return [*places[max(index - 1, 0) : index], *self._versions_among(row, others)]
