"""The rest of a block that the snippet ends sooner than the file does, at a marker or at its own end."""

import re

from applier.align import costs
from applier.align.plan import Alignment, Gap
from applier.snippet.lines import Role
from applier.syntax.heads import is_terminal
from applier.syntax.outline import NO_LINE


def unfinished_blocks(alignment: Alignment, gap: Gap, rows: list[int]) -> list[tuple[float, float, range]]:
    """(Cost to delete, cost to keep, lines) for the rest of a block that the snippet ends sooner than the file does."""
    source, snippet, above = alignment.source, alignment.snippet, gap.above
    last = max([above.row, *snippet.filled(range(above.row, rows[-1] + 1))]) if rows else above.row
    found = []
    for header in snippet.lineage(above.row):
        line = alignment.line_of.get(header, NO_LINE)
        if line == NO_LINE or snippet.hunk_of[header] != snippet.hunk_of[above.row] or not line <= above.line:
            continue
        end = _statement_end(alignment, line)
        if end <= above.line or above.line < gap.below.line <= end:
            continue
        shown = range(header, min(snippet.ends[header], last) + 1)
        tail = range(above.line + 1, end + 1)
        goes_on = source.balance(range(line, tail.start)) > 0 or _ends_sooner(alignment, shown, line)
        has_no_closer = source.is_function(line) and source.closes(end) != line
        if goes_on and snippet.balance(shown) <= 0:
            doubt = costs.ONE_SIDED * (len(snippet.places[header]) > 1)
            found.append((1.0 + doubt, 1.0 + costs.EVIDENT, tail))
        elif has_no_closer and len(shown) > 1 and snippet.is_whole(header):
            found.append((*_tail_costs(alignment, gap, header, tail), tail))
    return found[-1:]


def _statement_end(alignment: Alignment, line: int) -> int:
    """A function's last line; for any other statement, where its brackets close or its continuation lines end."""
    source, depth = alignment.source, 0
    if source.lexed[line].balance > 0 and not source.is_function(line):
        for index in range(line, len(source)):
            depth += source.balance(range(index, index + 1))
            if depth <= 0:
                return index
    return source.ends[line]


def _ends_sooner(alignment: Alignment, shown: range, line: int) -> bool:
    """A statement that the snippet ends with `;`, and the file continues on deeper lines."""
    source, snippet = alignment.source, alignment.snippet
    plain = not source.is_function(line) and not source.opens(line) and not source.language.offside
    return plain and snippet.lexed[shown[-1]].code.endswith(";") and not source.lexed[line].code.endswith(";")


def _tail_costs(alignment: Alignment, gap: Gap, header: int, tail: range) -> tuple[float, float]:
    """A function with no closing line may be restated in full, or only begun."""
    source, snippet = alignment.source, alignment.snippet
    end = snippet.ends[header]
    below = snippet.row_after(end)
    marked = below is not None and below.role is Role.MARKER
    last = next(row for row in snippet.lineage(end) if snippet.parents[row] == header or row == header)
    if is_terminal(snippet.lexed[last].code):
        return 1.0, 1.0 + costs.EVIDENT
    if below is not None and not marked:
        return costs.DELETE, costs.DELETE + costs.EVIDENT / 2
    words = set(re.findall(r"\w{4,}", " ".join(source.keys[line] for line in tail)))
    if not marked and any(map(alignment.hints.removes, words - {snippet.head(header)})):
        return 1.0, 1.0 + costs.EVIDENT / 2
    ends_with_context = end == gap.above.row and gap.above.exact
    if marked or ends_with_context:
        return costs.EVIDENT, 0.0
    unmarked = not snippet.has(Role.MARKER, range(len(snippet)))
    return (1.0, 2.0) if unmarked else (2.0, 1.0)
