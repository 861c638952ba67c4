"""Turns a chain and its choices into text, with a ledger of what it takes and gives."""

import re
from dataclasses import dataclass

from applier.align.indent import Indentation
from applier.align.plan import BLANK, Alignment, Choice
from applier.align.search import Anchor
from applier.snippet.lines import Sign
from applier.syntax.outline import NO_LINE, Kind
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import chomp, ending_of, indent_of, margin_of, with_indent


@dataclass(frozen=True)
class Splice:
    """Lines `start` to `stop` of the file become these, which carry their endings."""

    start: int
    stop: int
    lines: tuple[str, ...]


@dataclass
class Piece:
    """A line of the result, from a line of the file, a row of the snippet, or both."""

    text: str
    line: int = NO_LINE
    row: int = NO_LINE


@dataclass(frozen=True)
class Rendering:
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
    cosmetic = _cosmetic_hunks(alignment, choices, retyped, deleted, indentation)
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
        elif row != NO_LINE and _comma_differs(alignment, row, line):
            text = toggle_comma(text, source)
        pieces.setdefault(line, []).extend([] if line in deleted else [Piece(text, line, row)])
    _mend_commas(source, pieces)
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


def _comma_differs(alignment: Alignment, row: int, line: int) -> bool:
    """At the end of a hunk, a missing comma only means that the writer stopped there."""
    source, snippet = alignment.source, alignment.snippet
    new, old = snippet.lexed[row].code.endswith(","), source.lexed[line].code.endswith(",")
    if new == old or snippet.sign(row) is not Sign.NONE or source.language.name == "json":
        return False
    below = snippet.next_code(row)
    shows_next = below != NO_LINE and snippet.hunk_of[below] == snippet.hunk_of[row]
    return shows_next and not (new and snippet.lexed[row].code.endswith(";"))


def toggle_comma(text: str, source: Source) -> str:
    code = lex(text, source.language).code
    end = len(margin_of(text)) + len(code)
    return (text[: end - 1] if code.endswith(",") else text[:end].removesuffix(";") + ",") + text[end:]


def _cosmetic_hunks(
    alignment: Alignment, choices: list[Choice], retyped: set[int], deleted: set[int], indentation: Indentation
) -> dict[int, tuple[set[int], set[int]]]:
    """By hunk, (rows to retype, comment lines to delete) where such a difference is all that the hunk holds."""
    source, snippet, found = alignment.source, alignment.snippet, {}

    def is_restyled(row: int) -> bool:
        new, old = snippet.lines[row].strip(), source.lines[alignment.line_of[row]].strip()
        trimmed = source.language.name == "json" or snippet.closers[row]
        return new.rstrip(",") != old.rstrip(",") if trimmed else new != old

    editing = {snippet.hunk_of[row] for row in alignment.edited_rows}
    # A writer who misquotes context beside a real edit misquotes it elsewhere too.
    if any(
        snippet.hunk_of[row] in editing
        and row not in retyped
        and is_restyled(row)
        and not _comma_differs(alignment, row, line)
        for row, line in alignment.line_of.items()
    ):
        return {}
    for index, hunk in enumerate(snippet.hunks):
        rows = snippet.filled(hunk)
        if not rows or any(row not in alignment.line_of or row in retyped or snippet.sign(row).value for row in rows):
            continue
        lines = range(alignment.line_of[rows[0]], alignment.line_of[rows[-1]] + 1)
        is_path = any(snippet.ends[row] >= hunk.stop for row in rows) or snippet.opens(rows[-1])
        jumps = any(choice.jumps for gap, choice in zip(alignment.gaps, choices) if gap.above.row in hunk)
        if is_path or jumps or any(line in deleted or indentation.shifts.get(line) for line in lines):
            continue
        restyled = set(filter(is_restyled, rows))
        dropped = {line for line in lines if source.kinds[line] is Kind.COMMENT and line not in alignment.row_of}
        dropped |= {
            line for line in lines if source.quoted[line] and source.is_blank(line) and dropped & {line - 1, line + 1}
        }
        if restyled or dropped:
            found[index] = restyled, dropped
    return found


def _mend_commas(source: Source, pieces: dict[int, list[Piece]]) -> None:
    """A list gains or loses a separator where an edit meets the items around it."""
    if source.language.markup or source.language.spacing == "words":
        return
    changed = (
        [
            line
            for line, group in pieces.items()
            if len(group) != 1 or group[0].text != source.lines[min(line, len(source) - 1)]
        ]
        if len(source)
        else []
    )
    for line in changed:
        for other in (source.previous_code(line), source.next_code(line - 1), source.next_code(line)):
            if other != NO_LINE:
                pieces.setdefault(other, [Piece(source.lines[other], other)])
    code = [(line, piece) for line in sorted(pieces) for piece in pieces[line] if _code(piece, source)]
    for (upper_line, upper), (lower_line, lower) in zip(code, code[1:]):
        untouched = (
            upper.line != NO_LINE
            and lower.line == source.next_code(upper.line)
            and (upper.text, lower.text) == (source.lines[upper.line], source.lines[lower.line])
        )
        apart = any(source.is_code(line) and line not in pieces for line in range(upper_line + 1, lower_line))
        if not untouched and not apart and _comma_is_wrong(source, upper, lower, upper_line):
            upper.text = toggle_comma(upper.text, source)


def _code(piece: Piece, source: Source) -> str:
    is_code = piece.line == NO_LINE or source.is_code(piece.line)
    return lex(piece.text, source.language).code if is_code else ""


def _comma_is_wrong(source: Source, upper: Piece, lower: Piece, line: int) -> bool:
    above, below = _code(upper, source), _code(lower, source)
    closes = below.startswith(("}", "]", ")"))
    if source.language.name == "json":
        if above.endswith(","):
            return closes and not re.search(r",\s*[}\]]", source.text)
        return not closes and not above.endswith(("{", "[", ":")) and not below.startswith(",")
    shown_together = upper.row != NO_LINE and lower.row != NO_LINE and 0 < lower.row - upper.row <= 1
    siblings = indent_of(upper.text) == indent_of(lower.text) and not closes
    if (
        shown_together
        or not siblings
        or not re.search(r"""[\w"'`)\]}]$""", above)
        or above.startswith(("@", "#", "*", "/", "<"))
    ):
        return False
    item = upper.line if upper.line != NO_LINE else lower.line
    if item == NO_LINE or source.quoted[item] or re.match(r"[^\w\"'`{\[(]", below):
        return False
    item = source.closes(item) if source.closes(item) != NO_LINE else item
    neighbour = source.previous_code(item)
    in_list = (
        neighbour != NO_LINE
        and source.indents[neighbour] == source.indents[item]
        and source.lexed[neighbour].code.endswith(",")
    )
    return in_list and source.parents[item] != NO_LINE and source.lexed[source.parents[item]].balance > 0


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
