"""The literal reading of a hunk: it stands unbroken between the context that it begins and ends with."""

from bisect import bisect_left
from typing import NamedTuple

from applier.diff import changes
from applier.snippet.lines import Role, Sign
from applier.snippet.read import Snippet
from applier.syntax.source import Source

_MOST_PLACES = 1000
_MOST_OUTSIDE = 100  # rows
_LONGEST_CONTEXT = 24  # rows


class Frame(NamedTuple):
    top: int  # the line of the hunk's first row, or -1 for the file's start
    bottom: int  # of its last, or the file's length
    is_exact: bool  # the file has both ends once, to the byte, as when a careful writer quotes it


def frame_of(source: Source, snippet: Snippet, rows: list[int]) -> Frame | None:
    """A long hunk's ends may be found by chance, around a stretch that has few of the lines which it quotes."""
    if (frame := _between_ends(source, snippet, rows)) is None:
        return None
    quoted = [snippet.places[row][0] for row in rows if len(snippet.places[row]) == 1]
    outside = sum(not frame.top <= line <= frame.bottom for line in quoted)
    return None if outside > max(len(quoted) / 2, _MOST_OUTSIDE) else frame


def _between_ends(source: Source, snippet: Snippet, rows: list[int]) -> Frame | None:
    """Where a writer of markers leaves out the first or the last, that end of the file serves as context."""
    rows = [row for row in rows if snippet.sign(row) is not Sign.ADD]
    if len(rows) < 2 or all(map(snippet.is_weak, rows)):
        return None
    tops, above = _longest_runs(source, snippet, rows, 1)
    bottoms, below = _longest_runs(source, snippet, rows[::-1], -1)
    # The two ends may share rows only if the hunk changes nothing.
    length = max(min(above + below, len(rows)) - 1, 1)
    pairs = [(top, bottoms[at]) for top in tops if (at := bisect_left(bottoms, top + length)) < len(bottoms)]
    spans = sorted((bottom - top, top, bottom) for top, bottom in pairs)
    is_marked = [snippet.has(Role.MARKER, own) for own in (range(rows[0]), range(rows[-1], len(snippet)))]
    # Whether each end stands once in the file, and to the byte.
    top_is_exact = len(tops) == 1 and source.lines[tops[0]] == snippet.lines[rows[0]]
    bottom_is_exact = len(bottoms) == 1 and source.lines[bottoms[0]] == snippet.lines[rows[-1]]
    if spans and len(tops) == len(bottoms) == 1:
        return Frame(*spans[0][1:], top_is_exact and bottom_is_exact)
    if is_marked == [False, True] and len(bottoms) == 1:
        return Frame(-1, bottoms[0], bottom_is_exact)
    ends_sooner = spans and source.code_count(bottoms[-1] + 1, len(source))
    if is_marked == [True, False] and len(tops) == 1 and not ends_sooner:
        return Frame(tops[0], len(source), top_is_exact)
    return Frame(*spans[0][1:], False) if spans and (len(spans) == 1 or spans[0][0] < spans[1][0]) else None


def loose_frame(source: Source, snippet: Snippet, rows: list[int]) -> Frame | None:
    """For a hunk whose ends are new: the stretch of twice its length that has the most of its unique lines."""
    lines = sorted(snippet.places[row][0] for row in rows if len(snippet.places[row]) == 1)
    counts = [bisect_left(lines, line + 2 * len(rows)) - at for at, line in enumerate(lines)]
    if max(counts, default=0) < 2:
        return None
    first = counts.index(most := max(counts))
    slack = len(rows) // 4
    return Frame(max(lines[first] - slack, 0), min(lines[first + most - 1] + slack, len(source) - 1), False)


def _longest_runs(source: Source, snippet: Snippet, rows: list[int], direction: int) -> tuple[list[int], int]:
    """The lines from which the most rows follow each other as in the file, and how many rows that takes to tell."""
    places = snippet.places[rows[0]]
    if len(places) > _MOST_PLACES:  # those around the nearest row that has one place
        near = next((snippet.places[row][0] for row in rows if len(snippet.places[row]) == 1), 0)
        places = places[max(bisect_left(places, near) - _MOST_PLACES // 2, 0) :][:_MOST_PLACES]
    runs = [(line, line) for line in [at for at in places if source.indents[at] == snippet.indents[rows[0]]] or places]
    length = 1
    for row in rows[1:_LONGEST_CONTEXT] if len(runs) > 1 else ():
        longer = [(first, source.next_filled(line, direction)) for first, line in runs]
        longer = [run for run in longer if 0 <= run[1] < len(source) and source.keys[run[1]] == snippet.keys[row]]
        if not longer:
            break
        runs, length = longer, length + 1
        if len(runs) == 1:
            break
    return [first for first, _ in runs], length


def literal_pairs(source: Source, snippet: Snippet, rows: list[int], frame: Frame) -> list[tuple[int, int]]:
    """(Row, line) for what a diff finds in both the hunk and its frame."""
    rows = [row for row in rows if snippet.sign(row) is not Sign.ADD]
    lines = [line for line in range(max(frame.top, 0), min(frame.bottom + 1, len(source))) if source.keys[line]]
    old, new = [source.keys[line] for line in lines], [snippet.keys[row] for row in rows]
    pairs, old_at, new_at = list[tuple[int, int]](), 0, 0
    for old_start, old_stop, new_start, new_stop in [*changes(old, new), (len(old), 0, len(new), 0)]:
        pairs += zip(rows[new_at:new_start], lines[old_at:old_start])
        old_at, new_at = old_stop, new_stop
    return pairs
