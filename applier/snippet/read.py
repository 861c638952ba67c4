"""From a snippet's text to its outline, read against the file that it edits."""

import re
from functools import cached_property

from applier.errors import InputError
from applier.snippet.inline import expand_inline
from applier.snippet.kinds import classify
from applier.snippet.lines import Line, Role, Sign, numbered
from applier.snippet.margins import normalise_margins
from applier.snippet.roles import assign_roles
from applier.snippet.signs import check_added_markers, read_signs, settle_applied
from applier.snippet.unwrap import unwrap
from applier.syntax import heads
from applier.syntax.outline import Kind, Outline
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.text import indent_of

_UNSIGNED = Sign.NONE  # looking a member up on its enum is slow


class Snippet(Outline):
    """Its lines are called rows, to tell them from the file's. Markers and notes are blank in the outline."""

    def __init__(self, rows: list[Line], source: Source) -> None:
        self.rows = rows
        self._signs = {index: row.sign for index, row in enumerate(rows)}
        texts = [row.text if row.role is Role.TEXT else "" for row in rows]
        markers = frozenset(index for index, row in enumerate(rows) if row.role is Role.MARKER)
        super().__init__(texts, source.language, *classify(rows, source), markers)
        self.places = [source.places.get(key, []) for key in self.keys]  # the file's lines that mean the same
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
        kinds, blank = self.kinds, Kind.BLANK
        return [row for row in rows if kinds[row] is not blank]

    def hunk_at(self, row: int) -> range:
        return self.hunks[self.hunk_of[row]]

    def row_after(self, row: int) -> Line | None:
        """The next text, marker or note."""
        return next((below for below in self.rows[row + 1 :] if not below.is_blank), None)

    def is_weak(self, row: int) -> bool:
        """Brackets or a closing word, which the file has in many places."""
        return self._weak[row]

    @cached_property
    def _weak(self) -> list[bool]:
        return [
            len(places) != 1 and (not WORD.search(key) or (closes and bool(re.fullmatch(r"\W*\w+\W*", key))))
            for key, closes, places in zip(self.keys, self.closers, self.places)
        ]

    def is_path(self, rows: list[int]) -> bool:
        """Whether the rows of a hunk open a block that goes on past it."""
        return any(self.ends[row] > rows[-1] for row in rows) or self.opens(rows[-1])

    def is_whole(self, header: int) -> bool:
        """Whether the snippet shows this block from start to end."""
        last, code = self.ends[header], self.lexed[header].code
        body = range(header, last + 1)
        if self.has(Role.MARKER, body) or self.balance(body) or (last == header and self.opens(header)):
            return False
        if last == header or self.closes(last) == header:
            return True
        if code.startswith("<") or code.endswith((" do", " then")):
            return False
        below = self.row_after(last)
        if below is None or below.role is not Role.MARKER:
            return True
        # With no closing line, a block that stops at a line of the file may only be stopping at context.
        returns = self.parents[last] == header and heads.is_terminal(self.lexed[last].code)
        ends_plainly = returns or self.rows[body.stop].is_blank or not self.places[last]
        return ends_plainly and indent_of(below.text) <= self.indents[header]

    def sign(self, row: int) -> Sign:
        return self._signs.get(row, _UNSIGNED)


def read_snippet(text: str, source: Source) -> Snippet:
    rows = unwrap(numbered(text), source)
    if not any(row.is_filled for row in rows):
        raise InputError("the snippet is empty")
    rows = assign_roles(read_signs(rows, source), source)
    rows = expand_inline(rows, source)
    check_added_markers(rows)
    rows = settle_applied(rows, source)
    return Snippet(normalise_margins(_without_doubled_blanks(rows), source), source)


def _without_doubled_blanks(rows: list[Line]) -> list[Line]:
    """A note with blank lines on both sides leaves one gap, not two."""
    kept: list[Line] = []
    for row in rows:
        after_note = len(kept) > 1 and kept[-1].role in (Role.NOTE, Role.REMOVAL) and kept[-2].is_blank
        if not (row.is_blank and after_note):
            kept.append(row)
    return kept
