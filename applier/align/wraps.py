"""A marker inside a new block stands for the lines that the block now wraps.

try:
    # ... existing code ...
finally:
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from applier.align.plan import Anchor, Plan
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE
from applier.text import indent_of


class Wrap(NamedTuple):
    header: int  # the row that opens the new block
    lines: range | None  # None if the snippet does not show what the marker stands for


def wraps(plan: Plan, first_row: int = NO_LINE) -> Iterator[Wrap]:
    """Of the blocks that open after `first_row`."""
    snippet = plan.snippet
    for hunk in sorted({snippet.hunk_of[row] for row in (*plan.position_of, *plan.line_of)}):
        above = plan.job.hunk_rows[hunk][-1]
        header = _new_block_around(plan, above, first_row)
        if header != NO_LINE and (above in plan.line_of or above in plan.position_of):
            yield Wrap(header, _wrapped(plan, header, above))


def unresolved_marker(plan: Plan, first: Anchor) -> int | None:
    return next((header for header, lines in wraps(plan, first.row) if lines is None), None)


def _new_block_around(plan: Plan, above: int, first_row: int) -> int:
    """The innermost row with no anchor whose block holds the marker after row `above`."""
    snippet, marker = plan.snippet, plan.snippet.row_after(above)
    if marker is None or marker.role is not Role.MARKER:
        return NO_LINE
    for header in snippet.lineage(above):
        if header <= first_row or header not in plan.position_of or not snippet.is_code(header):
            continue
        shown, end = range(header, above + 1), snippet.ends[header]
        has_closer = snippet.closes(end) == header
        if has_closer and end <= above and snippet.balance(shown) <= 0 and not snippet.opens(above):
            continue
        awaits_body = header == above and snippet.opens(header) and not snippet.language.dash_lists  # `key:` is null
        is_deeper = snippet.opens(header) and indent_of(marker.text) > snippet.indents[header]
        is_open = snippet.balance(shown) > 0 or awaits_body or (has_closer and end > above) or is_deeper
        if is_open and all(snippet.sign(row) is Sign.NONE for row in shown) and not _takes_over(plan, header):
            return header
    return NO_LINE


def _takes_over(plan: Plan, header: int) -> bool:
    """Whether a new header stands in for a deleted one, whose block goes on under the marker."""
    source, position = plan.source, plan.position_of[header]
    deleted = list(takewhile(lambda line: line in plan.deleted or source.is_blank(line), range(position, len(source))))
    return any(source.ends[line] > deleted[-1] for line in deleted)


def _wrapped(plan: Plan, header: int, above: int) -> range | None:
    source, snippet = plan.source, plan.snippet
    below = snippet.next_filled(above, 1)
    start = plan.line_of[above] + 1 if above in plan.line_of else plan.position_of[above]
    stop = plan.line_of.get(below, plan.position_of.get(below, len(source)))
    shown = [plan.line_of[row] for row in range(header, above + 1) if row in plan.line_of]
    kept = [line for line in range(start, stop) if not source.is_blank(line) and line not in plan.deleted]
    if not kept:
        return None if above == header or (header in snippet.definitions and not shown) else range(0)
    depth = min(source.indents[line] for line in shown or kept[:1])
    inside = list(takewhile(lambda line: source.indents[line] >= depth or source.quoted[line], kept))
    is_bounded = below < len(snippet) and len(inside) == len(kept)
    # With no end shown, it wraps the whole body of the block whose header is right above it.
    wraps_body = plan.line_of.get(snippet.previous_code(header), len(source)) in source.ancestors(kept[0])[:1]
    is_unended = snippet.language.offside and wraps_body and snippet.ends[header] <= above
    if (header in snippet.definitions and not shown) or not inside or not (is_bounded or is_unended):
        return None
    return range(inside[0], inside[-1] + 1)
