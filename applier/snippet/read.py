"""From a snippet's text to its outline, read against the file that it edits."""

from applier.errors import InputError
from applier.snippet.diffs import read_signs, settle_applied
from applier.snippet.inline import expand_inline
from applier.snippet.kinds import classify
from applier.snippet.lines import Line, Role, Sign
from applier.snippet.margins import normalise_margins
from applier.snippet.reply import unwrap
from applier.snippet.roles import assign_roles
from applier.syntax.outline import Outline
from applier.syntax.source import Source
from applier.text import BOM, chomp, source_lines


class Snippet(Outline):
    """Its lines are called rows, to tell them from the file's. Markers and notes are blank in the outline."""

    def __init__(self, rows: list[Line], source: Source) -> None:
        self.rows = rows
        texts = [row.text if row.role is Role.TEXT else "" for row in rows]
        markers = frozenset(index for index, row in enumerate(rows) if row.role is Role.MARKER)
        super().__init__(texts, source.language, *classify(rows, source), markers)
        self.hunks: list[range] = []  # the runs between markers, from the first row with text or a removal to the last
        self.hunk_of: list[int] = []
        open_hunk = False
        for index, row in enumerate(rows):
            if row.role is Role.MARKER:
                open_hunk = False
            elif row.is_filled or row.role is Role.REMOVAL:
                start = self.hunks.pop().start if open_hunk else index
                self.hunks.append(range(start, index + 1))
                open_hunk = True
            self.hunk_of.append(len(self.hunks) - 1)

    def has(self, role: Role, rows: range) -> bool:
        return any(self.rows[row].role is role for row in rows)

    def filled(self, rows: range) -> list[int]:
        return [row for row in rows if not self.is_blank(row)]

    def sign(self, row: int) -> Sign:
        return self.rows[row].sign if 0 <= row < len(self.rows) else Sign.NONE


def read_snippet(text: str, source: Source) -> Snippet:
    rows = [Line(chomp(line), number) for number, line in enumerate(source_lines(text.removeprefix(BOM)), 1)]
    rows = unwrap(rows, source)
    if not any(row.is_filled for row in rows):
        raise InputError("the snippet is empty")
    rows = assign_roles(read_signs(rows, source), source)
    rows = settle_applied(expand_inline(rows, source), source)
    return Snippet(normalise_margins(_without_doubled_blanks(rows), source), source)


def _without_doubled_blanks(rows: list[Line]) -> list[Line]:
    """A note with blank lines on both sides leaves one gap, not two."""
    kept: list[Line] = []
    for row in rows:
        after_note = len(kept) > 1 and kept[-1].role in (Role.NOTE, Role.REMOVAL) and kept[-2].is_blank
        if not (row.is_blank and after_note):
            kept.append(row)
    return kept
