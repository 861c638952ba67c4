"""What a writer has chosen to show of an edit, before it is put into words."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise

from bench.commits.careless.script import Block, Script

ABOVE, BELOW = -1, 1


@dataclass
class Draft:
    script: Script
    instruction: str | None
    context: set[int] = field(default_factory=set)  # the kept rows that are shown
    stated: list[range] = field(default_factory=list)  # deletions that only the instruction tells
    loose: list[range] = field(default_factory=list)  # new definitions that may go anywhere
    renamed: list[Block] = field(default_factory=list)  # those that the instruction names
    has_signs: bool = False
    is_whole_file: bool = False

    def say(self, sentence: str) -> None:
        self.instruction = f"{self.instruction.rstrip('.')}. {sentence}" if self.instruction else sentence

    def show(self, rows: range) -> None:
        self.context.update(row for row in rows if self.script.rows[row].is_kept)

    def widen(self, rows: range, side: int, count: int = 1) -> None:
        """Show the next `count` hidden lines on one side."""
        row = rows.start - 1 if side == ABOVE else rows.stop
        while count and 0 <= row < len(self.script.rows):
            if self._is_hidden(row):
                self.context.add(row)
                count -= 1
            row += side

    def close_gaps(self, most: int) -> None:
        """Nobody writes a marker to save a line or two."""
        for above, below in pairwise(self.hunks()):
            if below.start - above.stop <= most:
                self.show(range(above.stop, below.start))

    def _is_hidden(self, row: int) -> bool:
        return self.script.rows[row].is_kept and row not in self.context and self.script.is_filled(row)

    def shows(self, rows: range) -> bool:
        return not any(map(self._is_hidden, rows))

    def hunks(self) -> list[range]:
        """The stretches between hidden lines that have something to show or to delete."""
        script, found = self.script, []
        for is_hidden, group in groupby(range(len(script.rows)), self._is_hidden):
            rows = [row for row in group if script.is_filled(row) or not script.rows[row].is_kept]
            if rows and not is_hidden:
                found.append(range(rows[0], rows[-1] + 1))
        return [hunk for hunk in found if hunk not in self.stated]

    def hunk_of(self, change: range) -> range:
        return next(hunk for hunk in self.hunks() if change.start in hunk)

    def changes_in(self, rows: range) -> list[range]:
        return [change for change in self.script.changes if change.start < rows.stop and rows.start < change.stop]

    def sides(self, hunk: range) -> int:
        """At how many of its two ends a hunk has context."""
        return sum(self.script.rows[row].is_kept for row in (hunk[0], hunk[-1]))
