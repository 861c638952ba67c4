"""A marker inside a new block stands for the lines that the block now wraps."""

from dataclasses import replace
from itertools import groupby

from applier.align import costs, refusals
from applier.align.plan import Alignment, Choice, Gap
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE


def with_wraps(alignment: Alignment, gap: Gap, choice: Choice) -> Choice:
    source, snippet = alignment.source, alignment.snippet
    positions = {row: insert.position for insert in choice.inserts for row in insert.rows}
    marked = (list(rows) for is_marker, rows in groupby(gap.rows, snippet.is_blank) if is_marker)
    for rows in marked:
        above, below = rows[0] - 1, rows[-1] + 1
        header = _new_block_around(alignment, range(rows[0], below)) if above >= 0 else NO_LINE
        if header == NO_LINE:
            continue
        start = positions.get(above, gap.lines.start)
        kept = [line for line in range(start, positions.get(below, gap.below.line)) if not source.is_blank(line)]
        depth = min(
            (source.indents[line] for line in alignment.row_of if header < alignment.row_of[line] <= above),
            default=source.indents[kept[0]] if kept else 0,
        )
        wrapped = [line for line in kept if source.indents[line] >= depth or source.quoted[line]]
        bounded = below < len(snippet) and len(wrapped) == len(kept)
        nothing = not kept and above == header
        shows_old_lines = any(header < row <= above for row in alignment.line_of)
        if (header in snippet.definitions and not shows_old_lines) or not bounded or nothing:
            fault = refusals.marker_in_new_block(alignment, header)
            in_file = len(alignment.snippet.places[header]) == 1
            return replace(choice, cost=choice.cost + costs.FAULT + costs.EVIDENT * in_file, fault=fault)
        choice.wraps += [(header, range(kept[0], kept[-1] + 1))] if kept else []
    return choice


def _new_block_around(alignment: Alignment, rows: range) -> int:
    """The innermost row without an anchor whose block holds a marker among these rows."""
    snippet, above = alignment.snippet, rows.start - 1
    markers = [snippet.rows[row].text for row in rows if snippet.rows[row].role is Role.MARKER]
    for header in snippet.lineage(above) if markers else ():
        if header in alignment.line_of or not snippet.is_code(header):
            continue
        shown = range(header, above + 1)
        if (
            snippet.ends[header] <= above
            and snippet.closes(snippet.ends[header]) == header
            and snippet.balance(shown) <= 0
            and not snippet.opens(above)
        ):
            continue
        awaits_body = header == above and snippet.opens(header) and snippet.language.name != "yaml"  # `key:` is null
        unclosed = snippet.balance(shown) > 0 or awaits_body
        closes_later = snippet.ends[header] > above and snippet.closes(snippet.ends[header]) == header
        indented = snippet.opens(header) and len(markers[0]) - len(markers[0].lstrip()) > snippet.indents[header]
        replaces = any(snippet.sign(row) is not Sign.NONE for row in shown)
        if (unclosed or closes_later or indented) and not replaces and not _takes_over(alignment, header):
            return header
    return NO_LINE


def _takes_over(alignment: Alignment, header: int) -> bool:
    """Whether a new header stands in for one that the snippet leaves out: the context under it keeps its depth."""
    gap = next(gap for gap in alignment.gaps if header in gap.rows)
    return not alignment.is_open(gap) and bool(gap.lines) and gap.below.shift == gap.above.shift
