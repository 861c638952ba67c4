"""A rendered reading, with the questions that judging it needs answered."""

from applier.align.plan import BLANK, Alignment, Choice
from applier.align.render import Rendering
from applier.snippet.lines import Role
from applier.syntax.outline import NO_LINE
from applier.text import indent_of


class Outcome:
    def __init__(self, alignment: Alignment, choices: list[Choice], rendering: Rendering) -> None:
        self.alignment, self.source, self.snippet = alignment, alignment.source, alignment.snippet
        self.choices, self.deleted, self.added = choices, rendering.deleted, rendering.added
        self._shifted = rendering.shifted
        self.inserted = {  # row: (the line that it goes before, its depth)
            piece.row: (line, indent_of(piece.text))
            for line, pieces in rendering.pieces.items()
            for piece in pieces
            if piece.line == NO_LINE and piece.row != BLANK and piece.text.strip()
        }
        self.by_hunk = alignment.by_hunk

    def is_hidden(self, line: int) -> bool:
        """Whether a line stays in the result though the snippet does not show it."""
        return line != NO_LINE and line not in self.deleted and line not in self.alignment.row_of

    def edits(self, hunk: int) -> bool:
        anchors, rows = self.by_hunk[hunk], self.snippet.hunks[hunk]
        if not self.added.isdisjoint(rows) or self.snippet.has(Role.REMOVAL, rows):
            return True
        lines = range(anchors[0].line, anchors[-1].line + 2) if anchors else range(0)
        return any(line in self.deleted or line in self._shifted for line in lines)
