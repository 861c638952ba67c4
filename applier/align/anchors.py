"""Where each snippet row could stand in the file, and what it would gain there."""

import math
import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from rapidfuzz import fuzz, process

from applier.align import costs
from applier.align.hints import Hints
from applier.align.likeness import has_one_original, version_gain
from applier.snippet.lines import Role, Sign
from applier.snippet.read import Snippet
from applier.syntax import heads
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.text import indent_of

_FEW = 24  # a line with more places than this is looked for only near other anchors
_NEAREST = 3
_SIMILAR = 5


class Anchors:
    """The file, the snippet and the hints, with what is known of each row before any search."""

    def __init__(self, source: Source, snippet: Snippet, hints: Hints) -> None:
        self.source, self.snippet, self.hints = source, snippet, hints
        self.new_definitions = [row for row in snippet.definitions if self._is_new_definition(row)]
        # A new block is often a copy of an old one with a few changes; its lines are then no context.
        priors = dict.fromkeys(filter(self._is_lookalike, range(len(snippet))), costs.NEW_BLOCK)
        for row in self.new_definitions:
            priors[row] = costs.NEW_BLOCK if snippet.definitions[row].name in source.defined else costs.NEW_NAME
        outermost = (row for row in priors if not any(up in priors for up in snippet.ancestors(row)))
        self.new_blocks = {snippet.extent(row): priors[row] for row in outermost}
        self.new_rows = {row for block in self.new_blocks for row in block}
        filled = snippet.filled(range(len(snippet)))
        self.rows = [row for row in filled if snippet.sign(row) is not Sign.ADD]
        self._edges = {row for hunk in snippet.hunks for row in (hunk[0], hunk[-1])}
        self.gains = {row: self._exact_gain(above, row) for above, row in pairwise([NO_LINE, *filled])}
        self._versions: dict[tuple[int, int], float] = {}
        self._static = self._static_places()

    def places(self, row: int) -> list[int]:
        return self.source.places.get(self.snippet.keys[row], [])

    def is_weak(self, row: int) -> bool:
        key = self.snippet.keys[row]
        bracket = not WORD.search(key) or (self.snippet.closers[row] and bool(re.fullmatch(r"\W*\w+\W*", key)))
        return bracket and len(self.places(row)) != 1

    def is_whole(self, header: int) -> bool:
        """Whether the snippet shows this block from start to end."""
        snippet, last = self.snippet, self.snippet.ends[header]
        body = range(header, last + 1)
        if snippet.has(Role.MARKER, body) or snippet.balance(body) or (len(body) == 1 and snippet.opens(header)):
            return False
        if snippet.closes(last) == header or len(body) == 1:
            return True
        if snippet.lexed[header].code.startswith("<") or snippet.lexed[header].code.endswith((" do", " then")):
            return False
        below = next((row for row in snippet.rows[body.stop :] if not row.is_blank), None)
        if below is not None and below.role is not Role.MARKER:
            return True
        # With no closing line, a block that stops at a line of the file may only be stopping at context.
        returns = snippet.parents[last] == header and heads.is_terminal(snippet.lexed[last].code)
        set_off = below is None or snippet.rows[body.stop].is_blank
        inner = below is not None and indent_of(below.text) > snippet.indents[header]
        return not inner and (returns or set_off or not self.places(last))

    def _is_new_definition(self, header: int) -> bool:
        source, snippet = self.source, self.snippet
        if snippet.sign(header) is not Sign.NONE or source.language.name == "markdown" or not self.is_whole(header):
            return False
        definition = snippet.definitions[header]
        if namesakes := source.defined.get(definition.name):
            shown = {line for row in snippet.definitions if row != header for line in self.places(row)}
            if not self.places(header) and shown.issuperset(namesakes):
                return True  # one more overload
            home = self._container(header)
            return home != NO_LINE and not any(home in source.ancestors(line) for line in namesakes)
        if self.places(header) or any(source.head(line) == definition.name for line in self._assigned(definition.name)):
            return False
        return not (self.hints.renames(definition.short_name) or self._body_fits_one(header))

    def _is_lookalike(self, header: int) -> bool:
        """A whole block with something new in it, and nothing that ties it to one block of the file."""
        source, snippet = self.source, self.snippet
        rows = snippet.filled(range(header, snippet.ends[header] + 1))
        if (
            len(rows) < 3
            or (
                header in snippet.definitions
                and (len(self.places(header)) < 2 or snippet.is_function(header) or not source.language.section)
            )
            or snippet.sign(header) is not Sign.NONE
        ):
            return False
        if all(map(self.places, rows)) or not self.is_whole(header):
            return False
        name = snippet.head(header)
        if name and not self.places(header) and (source.language.keyed or snippet.opens(header)):
            is_new = not any(source.head(line) == name for line in self._assigned(name))
            return is_new and not self.hints.renames(name) and any(not self.places(row) for row in rows[1:])
        if any(
            len(self.places(row)) == 1
            and (row == header or (len(WORD.findall(snippet.keys[row])) > 1 and not snippet.closers[row]))
            for row in rows
        ):
            return False
        telling = next(row for row in rows if not self.places(row))
        return rows.index(telling) < 3 and not has_one_original(snippet, telling, source, self.hints)

    def _assigned(self, name: str) -> list[int]:
        known = name in self.source.word_counts
        return [line for line, key in enumerate(self.source.keys) if name in key] if known else []

    def _container(self, header: int) -> int:
        """The class in the file that the rows around a definition put it in."""
        source, snippet = self.source, self.snippet
        own = snippet.extent(header)
        hunk = snippet.hunks[snippet.hunk_of[header]]
        around = [*range(own.start - 1, hunk.start - 1, -1), *range(own.stop, hunk.stop)]
        parent = snippet.parents[header]
        if parent != NO_LINE and all(
            self.places(row) for row in snippet.filled(snippet.hunks[snippet.hunk_of[parent]])
        ):
            around.append(parent)
        for row in around:
            between = snippet.filled(range(min(row, header), max(row, header) + 1))
            sibling = row == parent or all(
                snippet.indents[other] >= snippet.indents[header] for other in between if not snippet.quoted[other]
            )
            if len(places := self.places(row)) == 1 and sibling and not self.is_weak(row):
                depth = snippet.indents[header] + source.indents[places[0]] - snippet.indents[row]
                home = next((line for line in source.lineage(places[0]) if source.indents[line] < depth), NO_LINE)
                return home if home in source.definitions else NO_LINE
        return NO_LINE

    def _body_fits_one(self, header: int) -> bool:
        source, snippet = self.source, self.snippet
        body = [row for row in range(header + 1, snippet.ends[header] + 1) if snippet.is_code(row)]
        strong = [row for row in snippet.filled(range(header + 1, snippet.ends[header] + 1)) if not self.is_weak(row)]
        if not strong or not all(self.places(row) for row in body):
            return False
        keys = [snippet.keys[row] for row in body]
        owners = {
            up for line in self.places(strong[0])[:_FEW] for up in source.ancestors(line) if up in source.definitions
        }
        bodies = [
            [source.keys[line] for line in range(up + 1, source.ends[up] + 1) if source.is_code(line)] for up in owners
        ]
        shown = {definition.name for definition in snippet.definitions.values()}
        fits = [up for up, lines in zip(owners, bodies) if lines[: len(keys)] == keys]
        return len(fits) == 1 and source.definitions[fits[0]].name not in shown

    def _exact_gain(self, above: int, row: int) -> float:
        snippet, places = self.snippet, self.places(row)
        if not places:
            return 0.0
        key = snippet.keys[row]
        gain = min(costs.MOST_GAIN, 2.5 + 0.7 * len(WORD.findall(key)) + 0.06 * len(key))
        if above != NO_LINE and snippet.hunk_of[above] == snippet.hunk_of[row]:
            before = {self.source.keys[other] for line in places[:_FEW] for other in range(max(line - 3, 0), line)
                      if not any(self.source.keys[other + 1 : line])}  # fmt: skip
            if snippet.keys[above] in before and not self.is_weak(above):
                gain = min(gain, costs.ECHO_GAIN + (len(places) == 1))
        gain = costs.WEAK_GAIN if self.is_weak(row) else max(gain - math.log(len(places)), min(gain, 2.0))
        gain += costs.EDGE_GAIN * (row in self._edges) + costs.NAME_GAIN * (row in snippet.definitions)
        return gain + costs.SIGNED_GAIN * (snippet.sign(row) is not Sign.NONE)

    def gain(self, row: int, line: int) -> float:
        if self.snippet.keys[row] == self.source.keys[line]:
            return self.gains[row] + costs.HINT_GAIN * (self.snippet.rows[row].hint == line)
        if (row, line) not in self._versions:
            gain = version_gain(self.snippet, row, self.source, line, self.hints)
            if self._is_quoted_in_hunk(row, line):
                gain = min(gain, -1.0)
            elif row in self.snippet.definitions and gain < 0 and self._opens_alike(row, line):
                gain += costs.BODY_GAIN
            elif self.places(row):
                gain = min(gain, 0.0) - costs.QUOTED_ELSEWHERE
            elif gain > 0 and row not in self._edges and row not in self.snippet.definitions:
                gain *= costs.INNER_VERSION
            self._versions[row, line] = gain
        return self._versions[row, line]

    def _is_quoted_in_hunk(self, row: int, line: int) -> bool:
        """Whether another row of the hunk is this very line, which the file has only once."""
        hunk, key = self.snippet.hunks[self.snippet.hunk_of[row]], self.source.keys[line]
        near = range(max(hunk.start, row - 8), min(hunk.stop, row + 9))
        return any(self.snippet.keys[other] == key for other in near) and not any(
            self.source.keys[other] == key
            for other in range(max(line - 8, 0), min(line + 9, len(self.source)))
            if other != line
        )

    def _opens_alike(self, header: int, line: int) -> bool:
        """Whether a definition's body starts with a line that only the file's definition here has."""
        first = self.snippet.next_code(header)
        unknown = self.snippet.definitions[header].name not in self.source.defined
        return (
            unknown
            and line in self.source.definitions
            and first != NO_LINE
            and self.places(first) == [self.source.next_code(line)]
        )

    def may_change(self, row: int) -> bool:
        return self.snippet.sign(row) is Sign.NONE and (not self.is_weak(row) or self.snippet.closers[row])

    def _static_places(self) -> dict[int, set[int]]:
        source, snippet = self.source, self.snippet
        static = {row: set(self.places(row)) if len(self.places(row)) <= _FEW else set() for row in self.rows}
        keys = list(source.places)
        for row in self.rows:
            if self.may_change(row) and not self.places(row) and (row not in self.new_rows or row in self._edges):
                similar = process.extract(snippet.keys[row], keys, scorer=fuzz.ratio, limit=_SIMILAR, score_cutoff=55)
                lines = [line for key, _, _ in similar for line in source.places[key][:_FEW]]
                head = snippet.head(row)
                lines += (
                    [line for line in self._assigned(WORD.findall(head)[-1]) if source.head(line) == head][:_FEW]
                    if head and WORD.search(head)
                    else []
                )
                lines += (
                    [line for line, old in source.definitions.items() if self.hints.renames(old.short_name)]
                    if row in snippet.definitions
                    else []
                )
                static[row] |= {line for line in lines if self.gain(row, line) > -1}
        for hunk in snippet.hunks:
            rows = [row for row in hunk if row in static]
            if rows and not any(static[row] for row in rows):
                rarest = min(rows, key=lambda row: len(self.places(row)) or math.inf)
                static[rarest] = {*self.places(rarest)[: 8 * _FEW], *self.places(rarest)[-1:]}
            seeds: set[int] = set()
            for row in reversed(rows):
                own = {line for line in static[row] if self.gain(row, line) > 0}
                near = {line for seed in seeds for line in self._just_before(row, seed)}
                static[row] |= near
                seeds = own | (set() if len(own) == 1 else near) or seeds
                seeds = set(sorted(seeds)[: 8 * _FEW])
        return static

    def _just_before(self, row: int, line: int) -> list[int]:
        places = self.places(row)
        index = bisect_left(places, line)
        above = next(
            (other for other in range(line - 1, -1, -1) if self.source.kinds[other] is self.snippet.kinds[row]), NO_LINE
        )
        versions = [other for other in (above, self.source.parents[line]) if other != NO_LINE and self.may_change(row)]
        return [*places[max(index - 1, 0) : index], *(other for other in versions if self.gain(row, other) > -4.5)]

    def candidates(self, row: int, after: int, scopes: dict[int, int]) -> set[int]:
        """The places to try when the last anchor is at line `after`."""
        source, places = self.source, self.places(row)
        index = bisect_right(places, after)
        found = self._static[row] | set(places[index : index + _NEAREST])
        if self.snippet.closers[row]:
            ends = (
                [source.ends[line] for line in (*scopes.values(), *source.ancestors(after)) if line >= 0]
                if after >= 0
                else []
            )
            found |= {*places[-1:], *(end for end in ends if source.keys[end] == self.snippet.keys[row])}
            opener = scopes.get(self.snippet.closes(row), NO_LINE)
            if opener >= 0 and source.closes(source.ends[opener]) == opener and self.may_change(row):
                found.add(source.ends[opener])
        if after >= 0 and self.may_change(row):
            below = next(
                (line for line in range(after + 1, len(source)) if source.kinds[line] is self.snippet.kinds[row]),
                NO_LINE,
            )
            if below != NO_LINE and self.gain(row, below) > -4.5:
                found.add(below)
        return found
