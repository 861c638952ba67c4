"""From a snippet's text to its outline, read against the file that it edits."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from applier.errors import InputError
from applier.snippet.inline import expand_inline
from applier.snippet.intent import Intent
from applier.snippet.kinds import classify
from applier.snippet.lines import Line, Role, Sign, numbered
from applier.snippet.margins import normalise_margins
from applier.snippet.moves import with_moved_bodies
from applier.snippet.partial import with_whole_edges
from applier.snippet.roles import assign_roles
from applier.snippet.signs import check_added_markers, read_signs, settle_applied, with_margins_mended
from applier.snippet.unwrap import has_stray_quotes, unwrap
from applier.syntax import fragments, heads
from applier.syntax.captures import Captures
from applier.syntax.outline import NO_LINE, Kind, Outline
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.text import indent_of

_UNSIGNED = Sign.NONE  # looking a member up on its enum is slow


class Snippet(Outline):
    """Its lines are called rows, to tell them from the file's. Markers and notes are blank in the outline."""

    def __init__(self, rows: list[Line], source: Source, instruction: str | None) -> None:
        self.rows = rows
        self.was_reindented = False  # its writer used other units than the file
        self.had_stray_quotes = False
        self.intent = Intent(instruction, rows, source.path)
        self._signs = {index: row.sign for index, row in enumerate(rows)}
        texts = [row.text if row.role is Role.TEXT else "" for row in rows]
        self._rows_with = {role: [index for index, row in enumerate(rows) if row.role is role] for role in Role}
        super().__init__(texts, source.language, *classify(rows, source), frozenset(self._rows_with[Role.MARKER]))
        self.places = [source.places.get(key, []) for key in self.keys]  # the file's lines that mean the same
        self._adopt(self._structure(source))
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

    def _structure(self, source: Source) -> Captures:
        """A row that the file has is what it is there. Blocks with new rows are parsed."""
        code = [row for row in range(len(self)) if self.is_code(row) and not self.quoted[row]]
        found = fragments.in_blocks(self, {self.lineage(row)[-1] for row in code if not self.places[row]})
        for row in code:
            known = self.places[row][0] if self.places[row] else NO_LINE
            if known in source.definitions:
                found.definitions[row] = source.definitions[known]
            elif source.is_import(known):
                found.imports.append(row)
        # Parsed without its function, a local variable looks like a constant of the file.
        local = [
            row
            for row, definition in found.definitions.items()
            if definition.kind == "variable"
            and self.indents[row]
            and not self.places[row]
            and (self.parents[row] not in found.definitions or found.definitions[self.parents[row]].is_function)
        ]
        return Captures({row: own for row, own in found.definitions.items() if row not in local}, {}, found.imports)

    def has(self, role: Role, rows: range) -> bool:
        found = self._rows_with[role]
        return bool(rows) and bisect_left(found, rows.start) < bisect_left(found, rows.stop)

    def filled(self, rows: Iterable[int]) -> list[int]:
        kinds, blank = self.kinds, Kind.BLANK
        return [row for row in rows if kinds[row] is not blank]

    def hunk_at(self, row: int) -> range:
        return self.hunks[self.hunk_of[row]]

    def row_after(self, row: int) -> Line | None:
        """The next text, marker or note."""
        return next((self.rows[at] for at in range(row + 1, len(self)) if not self.rows[at].is_blank), None)

    def row_before(self, row: int) -> Line | None:
        return next((self.rows[at] for at in range(row - 1, -1, -1) if not self.rows[at].is_blank), None)

    def is_weak(self, row: int) -> bool:
        """Brackets or a closing word, which the file has in many places."""
        return self._weak[row]

    @cached_property
    def _weak(self) -> list[bool]:
        return [
            len(places) != 1 and (not WORD.search(key) or (closes and len(WORD.findall(key)) == 1))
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
        if last > header and self.next_code(header) not in body:  # only a docstring so far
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


def read_snippet(text: str | list[Line], source: Source, instruction: str | None) -> Snippet:
    """In place of a text, it takes the rows of a patch that did not match exactly."""
    intent, sent = Intent(instruction, [], source.path), numbered(text) if isinstance(text, str) else []
    rows = unwrap(sent, source) if isinstance(text, str) else with_margins_mended(text, source)
    if not any(row.is_filled for row in rows):
        raise InputError("the snippet is empty")
    rows = assign_roles(read_signs(rows, source, intent), source)
    rows = with_whole_edges(expand_inline(rows, source), source)
    check_added_markers(rows)
    rows = _without_doubled_blanks(settle_applied(rows, source))
    snippet = Snippet(rows if intent.reindents else normalise_margins(rows, source), source, instruction)
    snippet.was_reindented = rows[1:] != snippet.rows[1:]
    rows = with_moved_bodies(snippet, source)
    snippet = snippet if rows == snippet.rows else Snippet(rows, source, instruction)
    snippet.had_stray_quotes = has_stray_quotes(sent, source)
    return snippet


def _without_doubled_blanks(rows: list[Line]) -> list[Line]:
    """A note with blank lines on both sides leaves one gap, not two."""
    kept: list[Line] = []
    for row in rows:
        after_note = len(kept) > 1 and kept[-1].role in (Role.NOTE, Role.REMOVAL) and kept[-2].is_blank
        if not (row.is_blank and after_note):
            kept.append(row)
    return kept
