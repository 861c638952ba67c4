"""How a result differs from the file, and where the snippet's rows stand in it."""

from bisect import bisect_left
from functools import cached_property
from itertools import compress, count, repeat
from operator import eq
from typing import NamedTuple

from applier.diff import changes
from applier.errors import Reason, Refused
from applier.snippet.lines import Sign
from applier.snippet.read import Snippet
from applier.syntax.outline import Kind
from applier.syntax.source import Source
from applier.syntax.tokens import lex_all
from applier.text import BOM, chomp, source_lines

_MOST_PLACES = 400  # of one row, that are tried as the start of a run


def failed(problem: str, remedy: str = "Show more context") -> Refused:
    return Refused(Reason.UNVERIFIED, f"the merge failed its check: {problem}", remedy=remedy)


class Block(NamedTuple):
    """These lines of the file became those of the result."""

    old: range
    new: range


class Run(NamedTuple):
    """Rows of one hunk that stand together in the result, with only blank lines and comments among them."""

    rows: list[int]
    lines: list[int]


class Comparison:
    def __init__(self, source: Source, snippet: Snippet, text: str) -> None:
        self.source, self.snippet, self.text = source, snippet, text
        self.raw = source_lines(text.removeprefix(BOM))
        self.keys, self.lines = list[str](), list[str]()  # of the result
        self.touched: list[Block] = []  # where any byte differs
        position = 0
        for start, stop, new_start, new_stop in changes(source.raw, self.raw):
            new = list(map(chomp, self.raw[new_start:new_stop]))
            self.lines += source.lines[position:start] + new
            self.keys += source.keys[position:start] + [lexed.key for lexed in lex_all(new, source.language)]
            self.touched.append(Block(range(start, stop), range(new_start, new_stop)))
            position = stop
        self.lines += source.lines[position:]
        self.keys += source.keys[position:]
        self._places: dict[str, list[int]] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        """Where more than spacing, quotes, trailing comments or blank lines differ."""
        if not self.touched:
            return []
        first, last = self.touched[0], self.touched[-1]
        old = [line for line in range(first.old.start, last.old.stop) if self.source.keys[line]] + [last.old.stop]
        new = [line for line in range(first.new.start, last.new.stop) if self.keys[line]] + [last.new.stop]
        found = changes([self.source.keys[line] for line in old[:-1]], [self.keys[line] for line in new[:-1]])
        return [Block(range(old[a], old[b]), range(new[c], new[d])) for a, b, c, d in found]

    @cached_property
    def removed(self) -> list[int]:
        return [line for block in self.blocks for line in block.old if self.source.keys[line]]

    @cached_property
    def added(self) -> set[int]:
        return {line for block in self.blocks for line in block.new if self.keys[line]}

    def places(self, key: str) -> list[int]:
        if not self._places:
            for line in compress(count(), map({*self.snippet.keys}.__contains__, self.keys)):
                self._places.setdefault(self.keys[line], []).append(line)
        return self._places.get(key) or list(compress(count(), map(eq, self.keys, repeat(key))))

    @cached_property
    def runs(self) -> list[Run]:
        """Each hunk in as few runs as it takes. A row that the result lacks is in none."""
        snippet, found, position = self.snippet, list[Run](), 0
        changed = sorted({*self.added, *(at for block in self.touched for at in (block.new.start - 1, block.new.stop))})
        for hunk in snippet.hunks:
            rows = [row for row in snippet.filled(hunk) if snippet.sign(row) is not Sign.DELETE]
            at = 0
            while at < len(rows):
                starts = self._starts(self.places(snippet.keys[rows[at]]), changed, len(rows) - at)
                options = [self._run(rows, at, start) for start in starts]
                lines = max(options, default=[], key=lambda own: self._merit(own, position, changed))
                found += [Run(rows[at : at + len(lines)], lines)] * bool(lines)
                at, position = at + (len(lines) or 1), lines[-1] if lines else position
        return found

    def _starts(self, places: list[int], changed: list[int], length: int) -> list[int]:
        if len(places) <= _MOST_PLACES:
            return places
        near = {
            at for line in changed for at in range(bisect_left(places, line - length), bisect_left(places, line + 1))
        }
        return [places[at] for at in sorted(near)[:_MOST_PLACES]] or places[:1]

    def _merit(self, lines: list[int], position: int, changed: list[int]) -> tuple[int, int, bool, int]:
        """The longest; then the one that explains most of what changed; then the next one down."""
        explained = bisect_left(changed, lines[-1] + 1) - bisect_left(changed, lines[0])
        return len(lines), explained, lines[0] > position, -abs(lines[0] - position)

    def _run(self, rows: list[int], at: int, line: int) -> list[int]:
        lines, keys, wanted = [line], self.keys, self.snippet.keys
        for index in range(at + 1, len(rows)):
            line += 1
            while line < len(keys) and keys[line] != wanted[rows[index]] and keys[line] in self._skippable:
                line += 1
            if line == len(keys) or keys[line] != wanted[rows[index]]:
                break
            lines.append(line)
        return lines

    @cached_property
    def _skippable(self) -> set[str]:
        return {"", *compress(self.source.keys, map(eq, self.source.kinds, repeat(Kind.COMMENT)))}

    def only_comments(self, start: int, stop: int) -> bool:
        return all(
            self.keys[line] in self._skippable or self.keys[line].startswith("#!") for line in range(start, stop)
        )

    def runs_near(self, lines: range) -> list[Run]:
        """Those that hold some of these lines of the result, or have only comments between."""
        return [
            run
            for run in self.runs
            if self.only_comments(run.lines[-1] + 1, lines.start) and self.only_comments(lines.stop, run.lines[0])
        ]

    @cached_property
    def line_of(self) -> dict[int, int]:
        """By row, its line in the result."""
        return {row: line for run in self.runs for row, line in zip(*run)}
