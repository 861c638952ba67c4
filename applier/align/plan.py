"""What a reading does to the file, before any text is made."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from applier.align.anchors import Anchors
from applier.align.search import Anchor, Chain
from applier.errors import Refused
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE

_FEWEST_QUOTED = 10  # a shorter snippet that spans the file may just as well be a path into it
BLANK = -1  # in place of a row: a blank line that separates


@dataclass(eq=False, repr=False)
class Insert:
    position: int  # before this line of the file
    rows: list[int]
    indent: int | None = None  # of the first row, where no anchor gives it


@dataclass(eq=False, repr=False)
class Choice:
    """One way to read the gap between two anchors."""

    cost: float = 0.0
    deleted: list[int] = field(default_factory=list)
    inserts: list[Insert] = field(default_factory=list)
    wraps: list[tuple[int, range]] = field(default_factory=list)  # (a new header's row, the kept lines under it)
    jumps: bool = False  # keeps code that the snippet leaves out with no marker
    fault: Refused | None = None


class Gap(NamedTuple):
    number: int  # of `above` in the chain
    above: Anchor
    below: Anchor

    @property
    def rows(self) -> range:
        return range(self.above.row + 1, self.below.row)

    @property
    def lines(self) -> range:
        return range(self.above.line + 1, self.below.line)


class Alignment:
    """A chain, with the questions that its gaps ask of it."""

    def __init__(self, anchors: Anchors, chain: Chain, moved: frozenset[int]) -> None:
        self.moved = moved  # lines of definitions that the snippet shows in a new place
        self.anchors, self.source, self.snippet, self.hints = anchors, anchors.source, anchors.snippet, anchors.hints
        self.chain = chain
        self.anchored = chain[1:-1]
        self.line_of = {anchor.row: anchor.line for anchor in self.anchored}
        self.row_of = {anchor.line: anchor.row for anchor in self.anchored}
        self.by_hunk: list[list[Anchor]] = [[] for _ in self.snippet.hunks]
        for anchor in self.anchored:
            self.by_hunk[self.snippet.hunk_of[anchor.row]].append(anchor)
        self.gaps = [Gap(index, above, below) for index, (above, below) in enumerate(pairwise(chain))]

    def is_open(self, gap: Gap) -> bool:
        """Whether the snippet says that the gap's lines stay."""
        edge = gap.number in (0, len(self.gaps) - 1)
        return edge or gap.below.line <= gap.above.line or self.snippet.has(Role.MARKER, gap.rows)

    @cached_property
    def edited_rows(self) -> set[int]:
        """Rows that are new or changed, or that follow code which the snippet leaves out."""
        snippet, source = self.snippet, self.source
        unchanged = {
            anchor.row for anchor in self.anchored if anchor.exact and snippet.sign(anchor.row) is not Sign.DELETE
        }
        edited = set(snippet.filled(range(len(snippet)))) - unchanged
        for gap in self.gaps:
            skipped = not self.is_open(gap) and source.code_count(gap.lines.start, gap.lines.stop)
            if skipped and not any(line in source.definitions for line in gap.lines):
                edited.add(gap.below.row)
        return edited

    @cached_property
    def open_ends(self) -> int:
        """The snippet's ends that have no marker, though the file goes on."""
        ends = (self.gaps[0], self.gaps[-1])
        unmarked = (gap.lines for gap in ends if not self.snippet.has(Role.MARKER, gap.rows))
        return sum(self.source.code_count(lines.start, lines.stop) > 0 for lines in unmarked)

    @cached_property
    def is_whole_file(self) -> bool:
        if not self.anchored or self.snippet.has(Role.MARKER, range(len(self.snippet))):
            return False
        source = self.source
        outside = source.code_count(0, self.anchored[0].line) + source.code_count(
            self.anchored[-1].line + 1, len(source)
        )
        return not outside and len(self.anchored) >= max(_FEWEST_QUOTED, 0.6 * source.code_count(0, len(source)))


@dataclass(eq=False, repr=False)
class Piece:
    """A line of the result, from a line of the file, a row of the snippet, or both."""

    text: str
    line: int = NO_LINE
    row: int = NO_LINE
