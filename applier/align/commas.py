"""A list gains or loses a separator where an edit meets the items around it."""

import itertools
import re

from applier.align.plan import Plan
from applier.snippet.lines import Sign
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import indent_of, margin_of


class Piece:
    """A line of the result, from a line of the file, a row of the snippet, or both."""

    def __init__(self, text: str, line: int = NO_LINE, row: int = NO_LINE) -> None:
        self.text, self.line, self.row = text, line, row


def comma_differs(plan: Plan, row: int, line: int) -> bool:
    """At the end of a hunk, a missing comma only means that the writer stopped there."""
    source, snippet = plan.source, plan.snippet
    new, old = snippet.lexed[row].code.endswith(","), source.lexed[line].code.endswith(",")
    if new == old or snippet.sign(row) is not Sign.NONE or source.language.strict_commas:
        return False
    below = snippet.next_code(row)
    shows_next = below != NO_LINE and snippet.hunk_of[below] == snippet.hunk_of[row]
    # Before a closer it is a matter of style, and may be a slip where the hunk changes nothing else.
    if shows_next and snippet.closers[below] and snippet.hunk_of[row] not in plan.edited_hunks:
        return False
    return shows_next and not (new and snippet.lexed[row].code.endswith(";"))


def toggle_comma(text: str, source: Source) -> str:
    code = lex(text, source.language).code
    end = len(margin_of(text)) + len(code)
    return (text[: end - 1] if code.endswith(",") else text[:end].removesuffix(";") + ",") + text[end:]


def mend_commas(plan: Plan, pieces: dict[int, list[Piece]]) -> None:
    source = plan.source
    if source.language.markup or source.language.spacing == "words" or not len(source):
        return
    for line in [line for line in pieces if [piece.text for piece in pieces[line]] != source.lines[line : line + 1]]:
        for other in (source.previous_code(line), source.next_code(line - 1), source.next_code(line)):
            if other != NO_LINE:
                pieces.setdefault(other, [Piece(source.lines[other], other)])
    code = [(line, piece) for line in sorted(pieces) for piece in pieces[line] if _code(piece, source)]
    for (upper_line, upper), (lower_line, lower) in itertools.pairwise(code):
        were_neighbours = upper.line != NO_LINE and lower.line == source.next_code(upper.line)
        untouched = were_neighbours and all(own.text == source.lines[own.line] for own in (upper, lower))
        apart = any(source.is_code(line) and line not in pieces for line in range(upper_line + 1, lower_line))
        if not untouched and not apart and _comma_is_wrong(plan, upper, lower):
            upper.text = toggle_comma(upper.text, source)


def _code(piece: Piece, source: Source) -> str:
    is_code = piece.line == NO_LINE or source.is_code(piece.line)
    return lex(piece.text, source.language).code if is_code else ""


def _comma_is_wrong(plan: Plan, upper: Piece, lower: Piece) -> bool:
    source = plan.source
    above, below = _code(upper, source), _code(lower, source)
    closes = below.startswith(("}", "]", ")"))
    if source.language.strict_commas:
        if above.endswith(","):
            return closes and not source.has_trailing_commas
        return not closes and not above.endswith(("{", "[", ":")) and not below.startswith(",")
    is_unbroken = NO_LINE < upper.row < lower.row and not plan.job.markers(upper.row, lower.row)
    shown_together = is_unbroken and lower.row not in plan.change.breaks
    ends_item = re.search(r"""[\w"'`)\]}]$""", above) and not above.startswith(("@", "#", "*", "/", "<"))
    if shown_together or closes or indent_of(upper.text) != indent_of(lower.text) or not ends_item:
        return False
    item = upper.line if upper.line != NO_LINE else lower.line
    if item == NO_LINE or source.quoted[item] or re.match(r"[^\w\"'`{\[(]", below):
        return False
    item = source.closes(item) if source.closes(item) != NO_LINE else item
    neighbour = source.previous_code(item)
    is_sibling = neighbour != NO_LINE and source.indents[neighbour] == source.indents[item]
    in_list = is_sibling and source.lexed[neighbour].code.endswith(",")
    header = source.parents[item]
    return in_list and header != NO_LINE and (source.lexed[header].balance > 0 or source.keys[header + 1] == "{")
