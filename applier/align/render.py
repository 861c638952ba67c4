"""Turns a plan into text."""

from collections.abc import Iterable
from typing import NamedTuple

from applier.align.commas import Piece, comma_differs, mend_commas, toggle_comma
from applier.align.indent import Indentation
from applier.align.plan import BLANK, Plan
from applier.snippet.lines import Sign
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import chomp, ending_of, margin_of, with_indent


class Splice(NamedTuple):
    """Lines `start` to `stop` of the file become these, which carry their endings."""

    start: int
    stop: int
    lines: tuple[str, ...]


def apply_splices(source: Source, splices: Iterable[Splice]) -> str:
    lines, position = [], 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
        lines += [*source.raw[position : splice.start], *splice.lines]
        position = splice.stop
    lines += source.raw[position:]
    if source.raw and not ending_of(source.raw[-1]):
        # A last line that is no longer last gains its newline; the file still ends without one.
        lines = [line if ending_of(line) else line + source.ending for line in lines]
        lines[-1:] = [chomp(line) for line in lines[-1:]]
    return source.bom + "".join(lines)


def render(plan: Plan, indentation: Indentation) -> tuple[Splice, ...]:
    source, snippet = plan.source, plan.snippet
    retyped = {*plan.change.retyped, *(row for row, line in plan.change.anchors if is_retyped(plan, row, line))}
    as_written = {hunk for hunk in plan.change.as_written if not indentation.bases.get(hunk)}

    def from_snippet(row: int) -> str:
        text = "" if row == BLANK else snippet.lines[row]
        is_exact = text.strip() and plan.job.framed[snippet.hunk_of[row]]
        if not text.strip() or (is_exact and indentation.depths[row] == snippet.indents[row]):
            return text
        return with_indent(text, indentation.depths[row], tabs=source.uses_tabs or "\t" in margin_of(text))

    pieces: dict[int, list[Piece]] = {}
    for insert in plan.change.inserts:
        pieces.setdefault(insert.position, []).extend(Piece(from_snippet(row), row=row) for row in insert.rows)
    rows_at = plan.row_of | {plan.line_of[row]: row for row in retyped}
    shifts = indentation.shifts
    shifted = {line for line in shifts if shifts[line] and (line in rows_at or _can_shift(source, line))}
    for line in {*pieces, *plan.deleted, *shifted, *rows_at} - {len(source)}:
        row, text = rows_at.get(line, NO_LINE), source.lines[line]
        margin = margin_of(from_snippet(row) if line in shifted and row != NO_LINE else text)
        is_flush_string = row in retyped and snippet.quoted[row] and not snippet.indents[row]
        if is_flush_string or (row != NO_LINE and snippet.hunk_of[row] in as_written):
            margin = margin_of(snippet.lines[row])
        elif line in shifted and row == NO_LINE:
            margin = margin_of(with_indent(text, source.indents[line] + shifts[line], tabs=source.uses_tabs))
        text = margin + (snippet.lines[row] if row in retyped else text).lstrip(" \t")
        if row != NO_LINE and row not in retyped and comma_differs(plan, row, line):
            text = toggle_comma(text, source)
        pieces.setdefault(line, []).extend([] if line in plan.deleted else [Piece(text, line, row)])
    mend_commas(plan, pieces)
    return _splices(source, pieces)


def _can_shift(source: Source, line: int) -> bool:
    """The inside of a string is data, and a preprocessor line belongs at its own column."""
    in_string = source.quoted[line] and source.is_code(line) and not source.language.keyed
    directive = source.is_code(line) and source.lines[line].startswith("#")
    return not source.is_blank(line) and not in_string and not directive


def is_retyped(plan: Plan, row: int, line: int) -> bool:
    """Whether a row says something new: other code, a new comment at its end, or other spaces inside a string."""
    source, snippet = plan.source, plan.snippet
    if snippet.sign(row) is not Sign.NONE or snippet.lines[row] == source.lines[line]:
        return False
    comments = (lex(lexed.comment, source.language).key for lexed in (snippet.lexed[row], source.lexed[line]))
    recommented = bool(snippet.lexed[row].comment) and snippet.is_code(row) and len(set(comments)) > 1
    in_string = source.quoted[line] and source.is_code(line) and source.lines[line].isascii()
    respaced = in_string and snippet.lines[row].split() != source.lines[line].split()
    return row in plan.added or respaced or recommented


def _splices(source: Source, pieces: dict[int, list[Piece]]) -> tuple[Splice, ...]:
    splices: list[Splice] = []
    for line in sorted(pieces):
        old = source.raw[line : line + 1]
        ending = ending_of(old[0]) if old else ""
        new = [piece.text + (ending if piece.line != NO_LINE else ending or source.ending) for piece in pieces[line]]
        stays = bool(old) and new[-1:] == old
        if new != old:
            splice = Splice(line, line + (len(old) - stays), tuple(new[: len(new) - stays]))
            if splices and splices[-1].stop == line:
                earlier = splices.pop()
                splice = Splice(earlier.start, splice.stop, earlier.lines + splice.lines)
            splices.append(splice)
    return tuple(splices)
