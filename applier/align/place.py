"""Where new rows go when a marker, not an anchor, is beside them."""

from applier.align.plan import BLANK, Alignment, Choice, Insert
from applier.align.search import Anchor
from applier.syntax import heads
from applier.syntax.outline import NO_LINE, Kind


def after_anchor(alignment: Alignment, anchor: Anchor, rows: list[int], start: int) -> Insert:
    """`start` is the line after the anchor, or after the lines that go with it."""
    source, snippet = alignment.source, alignment.snippet
    first = next(row for row in rows if not snippet.is_blank(row))
    depth, position = snippet.indents[first] + anchor.shift, start
    if not (snippet.is_docstring(first) or snippet.quoted[first]):
        while position < len(source) and (
            source.is_docstring(position) or (source.quoted[position] and source.is_blank(position))
        ):
            position += 1
    below = source.next_code(position - 1)
    inside = snippet.closers[first] or snippet.quoted[first] or not snippet.is_code(anchor.row)
    is_apart = first in alignment.anchors.new.definitions or not (source.language.section or snippet.opens(first))
    if below != NO_LINE and is_apart and not (inside or snippet.opens(rows[-1]) or source.quoted[below]):
        # The rows come after the whole of any block that the anchor leaves unfinished.
        blocks = [up for up in source.ancestors(below) if up < position and source.indents[up] >= depth]
        position = source.ends[blocks[-1]] + 1 if blocks else position
    return spaced(alignment, position, rows, marker_above=False, marker_below=True)


def before_anchor(alignment: Alignment, anchor: Anchor, rows: list[int], floor: int) -> Choice:
    """Nothing is placed above line `floor`."""
    source, snippet = alignment.source, alignment.snippet
    filled = [row for row in rows if not snippet.is_blank(row)]
    last, position, deleted = filled[-1], max(source.start(anchor.line), floor), []
    touches = last == rows[-1]
    if touches and (snippet.is_decorator(last) or not snippet.is_code(anchor.row)):
        position = anchor.line if len(filled) == 1 or not snippet.is_code(last) else position
    elif touches and snippet.kinds[last] is Kind.COMMENT and anchor.line in source.definitions:
        # A new doc comment replaces the old one; a comment of another style is only added.
        old = [line for line in range(position, anchor.line) if source.kinds[line] is Kind.COMMENT]
        opener = snippet.keys[snippet.start(anchor.row)].split(" ")[0][:3]
        deleted = old if old and source.keys[old[0]].split(" ")[0][:3] == opener else []
    elif touches and snippet.kinds[last] is Kind.COMMENT and len(filled) == 1:
        position = anchor.line
    deeper = snippet.indents[filled[0]] > snippet.indents[anchor.row] or snippet.closers[filled[0]]
    if deeper or (not touches and not _stands_apart(alignment, filled) and not _blank_before(alignment, filled[0])):
        position = max(source.above_blanks(position), floor)
        while snippet.is_blank(rows[-1]) and position < len(source) and source.is_blank(position):
            rows = rows[:-1]
    return Choice(deleted=deleted, inserts=[spaced(alignment, position, rows, marker_above=True, marker_below=False)])


def _blank_before(alignment: Alignment, row: int) -> bool:
    return row > 0 and alignment.snippet.rows[row - 1].is_blank


def _stands_apart(alignment: Alignment, rows: list[int]) -> bool:
    """Whether the rows are set off by blank lines, as definitions are."""
    snippet = alignment.snippet
    depth = min(snippet.indents[row] for row in rows)
    return any(row in snippet.definitions and snippet.indents[row] == depth and snippet.ends[row] > row for row in rows)


def spaced(alignment: Alignment, position: int, rows: list[int], *, marker_above: bool, marker_below: bool) -> Insert:
    """Blank rows beside a marker only set the marker off, so the file's own spacing decides there."""
    source, snippet = alignment.source, alignment.snippet
    filled = [row for row in rows if not snippet.is_blank(row)]
    leading, trailing = rows.index(filled[0]), len(rows) - 1 - rows.index(filled[-1])
    body = rows[leading : len(rows) - trailing]
    top = min(filled, key=lambda row: snippet.indents[row])
    is_top_level = snippet.indents[top] == 0 and not heads.is_member(snippet.lexed[top].code)
    usual = 2 if source.language.name == "python" and is_top_level else 1
    ends_apart = any(row in snippet.definitions and snippet.ends[row] == filled[-1] > row for row in filled)
    starts_apart = any(
        row in snippet.definitions and snippet.start(row) == filled[0] and snippet.ends[row] > row for row in filled
    )
    if marker_above:
        free = position > 0 and not source.is_blank(position - 1) and not source.opens(position - 1)
        leading = (usual if starts_apart else min(leading, 1) * (not marker_below or len(filled) > 1)) * free
        if not marker_below and position > 0 and source.is_blank(position - 1) and starts_apart:
            leading = max(0, min(usual, trailing) - (position - source.above_blanks(position)))
    if marker_below:
        free = position < len(source) and not source.is_blank(position) and not source.closers[position]
        is_paragraph = leading > 0 or position == 0 or snippet.ends[top] > top
        trailing = (usual if ends_apart else min(trailing, 1) * is_paragraph) * free
    return Insert(position, [BLANK] * leading + body + [BLANK] * trailing)
