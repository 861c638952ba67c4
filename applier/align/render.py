"""Turns a chain and its choices into text, with a ledger of what it takes and gives."""

from typing import NamedTuple

from applier.align.commas import comma_differs, mend_commas, toggle_comma
from applier.align.cosmetic import cosmetic_hunks
from applier.align.indent import Indentation
from applier.align.plan import BLANK, Alignment, Choice, Piece
from applier.align.search import Anchor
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


class Rendering(NamedTuple):
    splices: tuple[Splice, ...]
    pieces: dict[int, list[Piece]]  # the lines that each touched line of the file becomes, inserts first
    deleted: frozenset[int]  # lines that are gone or replaced
    added: frozenset[int]  # rows whose text is in the result
    shifted: frozenset[int]
    cosmetic: frozenset[int]  # hunks whose only edit is a matter of style


def apply_splices(source: Source, splices: list[Splice] | tuple[Splice, ...]) -> str:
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


def render(alignment: Alignment, choices: list[Choice]) -> Rendering:
    source, snippet = alignment.source, alignment.snippet
    deleted = {*alignment.moved, *(line for choice in choices for line in choice.deleted)}
    deleted |= {anchor.line for anchor in alignment.anchored if snippet.sign(anchor.row) is Sign.DELETE}
    indentation = Indentation(alignment, choices, deleted)
    retyped = {anchor.row for anchor in alignment.anchored if _is_retyped(alignment, anchor)}
    cosmetic = cosmetic_hunks(alignment, choices, retyped, deleted, indentation)
    for rows, lines in cosmetic.values():
        retyped |= rows
        deleted |= lines

    def from_snippet(row: int) -> str:
        text = "" if row == BLANK else snippet.lines[row]
        return with_indent(text, indentation.depths[row], tabs=_tabs(source, text)) if text.strip() else text

    pieces: dict[int, list[Piece]] = {}
    for insert in sorted(
        (insert for choice in choices for insert in choice.inserts), key=lambda insert: insert.position
    ):
        pieces.setdefault(insert.position, []).extend(Piece(from_snippet(row), row=row) for row in insert.rows)
    rows_at = alignment.row_of | {alignment.line_of[row]: row for row in retyped}
    shifted = {
        line for line, shift in indentation.shifts.items() if shift and (line in rows_at or _can_shift(source, line))
    }
    for line in {*pieces, *deleted, *shifted, *rows_at} - {len(source)}:
        row, text = rows_at.get(line, NO_LINE), source.lines[line]
        if line in shifted:
            text = with_indent(text, source.indents[line] + indentation.shifts[line], tabs=source.uses_tabs)
        if row in retyped:
            text = (
                snippet.lines[row]
                if snippet.quoted[row] and not snippet.indents[row]
                else margin_of(text) + snippet.lines[row].lstrip(" \t")
            )
        elif row != NO_LINE and comma_differs(alignment, row, line):
            text = toggle_comma(text, source)
        pieces.setdefault(line, []).extend([] if line in deleted else [Piece(text, line, row)])
    mend_commas(source, pieces)
    added = {piece.row for group in pieces.values() for piece in group if piece.line == NO_LINE} - {BLANK}
    deleted |= {alignment.line_of[row] for row in retyped}
    return Rendering(
        _splices(source, pieces),
        pieces,
        frozenset(deleted),
        frozenset(added | retyped),
        frozenset(shifted),
        frozenset(cosmetic),
    )


def _tabs(source: Source, text: str) -> bool:
    return source.uses_tabs or "\t" in margin_of(text)


def _can_shift(source: Source, line: int) -> bool:
    """The inside of a string is data, and a preprocessor line belongs at its own column."""
    in_string = source.quoted[line] and source.is_code(line) and not source.language.keyed
    directive = source.is_code(line) and source.lines[line].startswith("#")
    return not source.is_blank(line) and not in_string and not directive


def _is_retyped(alignment: Alignment, anchor: Anchor) -> bool:
    source, snippet = alignment.source, alignment.snippet
    if snippet.sign(anchor.row) is not Sign.NONE:
        return False
    comment, old_comment = snippet.lexed[anchor.row].comment, source.lexed[anchor.line].comment
    in_string = source.quoted[anchor.line] and source.is_code(anchor.line)
    respaced = (
        in_string
        and snippet.lines[anchor.row].split() != source.lines[anchor.line].split()
        and source.lines[anchor.line].isascii()
    )
    recommented = (
        bool(comment)
        and snippet.is_code(anchor.row)
        and lex(comment, source.language).key != lex(old_comment, source.language).key
    )
    return not anchor.exact or respaced or recommented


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
