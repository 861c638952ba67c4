"""The smallest run of whole syntax nodes that holds some lines."""

from applier.syntax.outline import NO_LINE
from applier.syntax.parse import last_row
from applier.syntax.source import Source

# A hunk that touches the edge of a long node takes only this much of it, so the model's cost follows the edit.
MOST_ADDED_LINES = 12


def _by_nodes(source: Source, first: int, last: int) -> tuple[int, int] | None:
    if source.tree is None:
        return None
    margin = len(source.lines[first]) - len(source.lines[first].lstrip())
    width = len(source.lines[last].rstrip().encode(errors="replace"))
    node = source.tree.descendant_for_point_range((first, margin), (last, width))
    if node is None:
        return None
    touched = [child for child in node.children if child.start_point[0] <= last and last_row(child) >= first] or [node]
    return touched[0].start_point[0], last_row(touched[-1])


def _by_indentation(source: Source, first: int, last: int) -> tuple[int, int]:
    shallowest = min(source.indents[line] for line in range(first, last + 1) if not source.is_blank(line))
    while source.parents[first] != NO_LINE and source.indents[first] > shallowest:
        first = source.parents[first]
    return first, max(source.ends[first : last + 1])


def scope(source: Source, lines: range) -> range:
    filled = [line for line in lines if not source.is_blank(line)]
    if not filled:
        return lines
    first, last = _by_nodes(source, filled[0], filled[-1]) or _by_indentation(source, filled[0], filled[-1])
    start = first if 0 <= lines.start - first <= MOST_ADDED_LINES else lines.start
    stop = last + 1 if 0 <= last + 1 - lines.stop <= MOST_ADDED_LINES else lines.stop
    return range(start, min(stop, len(source)))
