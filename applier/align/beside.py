"""New rows with an anchor on one side and a marker on the other: where they go, and what they may overwrite."""

from collections.abc import Iterator
from itertools import islice, takewhile

from applier.align.features import placed
from applier.align.job import Job
from applier.align.plan import Anchor, Change, Insert
from applier.align.splicing import spaced
from applier.syntax.outline import NO_LINE, Kind
from applier.syntax.source import Source

_MOST_STATEMENTS = 12


def after(job: Job, anchor: Anchor, rows: list[int], stop: int) -> list[Change]:
    """Nothing from line `stop` on is touched."""
    source, filled, start = job.source, job.snippet.filled(rows), anchor.line + 1

    def change(position: int, deleted: range) -> Change:
        inserts = [spaced(job, position, rows, marker_above=False, marker_below=True)] if filled else []
        return Change({}, list(deleted), inserts)

    found = []
    for position, how in _positions_after(job, anchor, filled, stop).items() if filled else [(start, "")]:
        found.append(change(position, range(0)))
        found[-1].facts = placed.after_anchor(job, anchor, filled, position, how) if filled else {}
    for header, lines in _tails(job, anchor, stop):
        found.append(change(lines.stop, lines))
        if filled and source.lexed[lines[-1]].comment and job.is_quote(filled[-1], lines[-1]):  # the comment stays
            above = [Insert(lines[-1], list(range(rows[0], filled[-1])))] * (len(filled) > 1)
            found[-1] = Change({}, list(lines[:-1]), above, [Anchor(filled[-1], lines[-1])])
        found[-1].facts = placed.tail(job, anchor, header, filled, lines)
    first = source.below_blanks(start)
    if not filled and (lines := _shown_in_hunk(job, anchor, range(start, stop))):
        found.append(Change(placed.moved_within_hunk(job, lines), list(lines)))
    for lines in _overwritable(job, filled, _statements_below(source, first, stop)):
        found.append(Change(placed.overwrite(job, filled, lines), list(lines), [_in_place_of(lines, filled)]))
    return found


def before(job: Job, anchor: Anchor, rows: list[int], floor: int) -> list[Change]:
    """Nothing above line `floor` is touched."""
    source, snippet, filled = job.source, job.snippet, job.snippet.filled(rows)
    top, found = max(source.start(anchor.line), floor), []
    for position in dict.fromkeys((top, anchor.line)):
        facts = placed.before_anchor(job, anchor, filled, position, top)
        found.append(Change(facts, inserts=[_insert_before(job, anchor, rows, position, floor)]))
    comments = [line for line in range(top, anchor.line) if source.kinds[line] is Kind.COMMENT]
    if comments and snippet.kinds[filled[-1]] is Kind.COMMENT:
        found.append(Change(placed.new_comment(job, anchor, filled, comments), comments, found[0].inserts))
    last = source.above_blanks(anchor.line)
    for lines in _overwritable(job, filled, _statements_above(source, last, floor)):
        found.append(Change(placed.overwrite(job, filled, lines), list(lines), [_in_place_of(lines, filled)]))
    return found


def _shown_in_hunk(job: Job, anchor: Anchor, lines: range) -> range:
    """The first of these lines, as far as the hunk has them above its anchor: it may have reordered a list."""
    above = range(job.snippet.hunk_at(anchor.row).start, anchor.row)

    def is_shown(line: int) -> bool:
        row = job.unique_rows.get(line, NO_LINE)
        return row in above and job.shift(row, line) == job.shift(*anchor)

    return lines[: len(list(takewhile(is_shown, lines)))]


def _in_place_of(lines: range, filled: list[int]) -> Insert:
    return Insert(lines.start, list(range(filled[0], filled[-1] + 1)))


def _positions_after(job: Job, anchor: Anchor, filled: list[int], stop: int) -> dict[int, str]:
    """Right after the anchor, or after what it leaves unfinished: a docstring, a block or a paragraph."""
    source, snippet, first, position = job.source, job.snippet, filled[0], anchor.line + 1
    is_body = not (snippet.is_docstring(first) or snippet.quoted[first] or snippet.lexed[anchor.row].balance > 0)
    while position < stop and is_body:
        if not (source.is_docstring(position) or (source.quoted[position] and source.is_blank(position))):
            break
        position += 1
    found, below = {position: "anchor"}, source.next_code(position - 1)
    depth = snippet.indents[first] + job.shift(*anchor)
    for header in reversed(source.ancestors(below) if below > 0 else []):
        if header < position and source.indents[header] >= depth:
            found.setdefault(source.ends[header] + 1, "block")
    if first > anchor.row + 1:
        end = next((line for line in range(position, stop) if source.is_blank(line)), position)
        if all(source.indents[line] == depth for line in range(position, end)):
            found.setdefault(end, "paragraph")
    return {position: how for position, how in found.items() if position <= stop}


def _insert_before(job: Job, anchor: Anchor, rows: list[int], position: int, floor: int) -> Insert:
    """Rows that end the block above, or carry on its paragraph, go above the blank lines."""
    source, snippet, filled = job.source, job.snippet, job.snippet.filled(rows)
    depth = min(snippet.indents[row] for row in filled)
    outermost = (row for row in filled if snippet.indents[row] == depth)
    defines = any((row in snippet.definitions or not depth) and snippet.ends[row] > row for row in outermost)
    is_apart = defines or filled[-1] == rows[-1] or (filled[0] > 0 and snippet.rows[filled[0] - 1].is_blank)
    if snippet.indents[filled[0]] > snippet.indents[anchor.row] or snippet.closers[filled[0]] or not is_apart:
        position = max(source.above_blanks(position), floor)
        while snippet.is_blank(rows[-1]) and position < len(source) and source.is_blank(position):
            rows = rows[:-1]
    return spaced(job, position, rows, marker_above=True, marker_below=False)


def _tails(job: Job, anchor: Anchor, stop: int) -> Iterator[tuple[int, range]]:
    """The rest of each block around the anchor that the hunk shows from its header on: it may end sooner now."""
    source, snippet = job.source, job.snippet
    for header in snippet.lineage(anchor.row):
        line = job.counterpart(header, *anchor)
        if line != NO_LINE and snippet.hunk_of[header] == snippet.hunk_of[anchor.row]:
            end = _statement_end(source, line)
            if anchor.line < end < stop:
                yield header, range(anchor.line + 1, end + 1)


def _statement_end(source: Source, line: int) -> int:
    """A function's last line; for any other statement, where its brackets close or its continuation lines end."""
    is_bracketed = source.lexed[line].balance > 0 and not source.is_function(line)
    return source.balanced_at(line) if is_bracketed else source.ends[line]


def _statements_below(source: Source, start: int, stop: int) -> Iterator[range]:
    """The next statement, the next two, and so on to the end of their block."""
    line = start
    while line < stop and not source.closers[line] and source.indents[line] >= source.indents[start]:
        if (end := source.ends[line] + 1) > stop:
            break
        if not source.is_decorator(line):
            yield range(start, end)
        line = source.below_blanks(end)


def _statements_above(source: Source, stop: int, floor: int) -> Iterator[range]:
    line = stop - 1
    while line >= floor:
        finished = [up for up in source.lineage(line) if source.ends[up] < stop]
        first = finished[-1] if finished else line
        if first < floor:
            break
        yield range(first, stop)
        if floor <= (start := source.start(first)) < first:
            yield range(start, stop)
        line = source.above_blanks(min(start, first)) - 1 if finished else -1


def _overwritable(job: Job, rows: list[int], runs: Iterator[range]) -> list[range]:
    """Of the growing runs of statements: the shortest, the most like the rows or their helper, and a named one."""
    if not rows:
        return []
    found = list(islice(runs, _MOST_STATEMENTS))
    near = [lines for lines in found if len(lines) <= 3 * len(rows) + _MOST_STATEMENTS]
    alike = [max(near, key=lambda lines: job.likeness.of_runs(rows, lines))] if len(near) > 1 else []
    named = [lines for lines in found if placed.is_outgoing(job, lines)]
    alike += [lines for lines in found if placed.is_paragraph(job, lines)][:1]
    # Extracted code may have stood there more than once, so the longest run that the new definition covers.
    body = job.extracted_by(rows) if found else []
    may_gather = body or job.intent.restructures
    moved = [
        lines for lines in found if may_gather and job.likeness.carried_over([*rows, *body], lines) > placed.MOSTLY
    ]
    best = [max(moved, key=lambda lines: job.likeness.of_runs(body or rows, lines))] if moved else []
    return [
        lines
        for lines in dict.fromkeys([*near[:1], *alike, *named[-1:], *best, *moved[-1:]])
        if not _are_quoted(job, rows, lines)
    ]


def _are_quoted(job: Job, rows: list[int], lines: range) -> bool:
    """Then anchors say the same, and keep the lines' bytes."""
    keys = (job.snippet.keys[row] for row in rows)
    return all(key in keys for key in filter(None, job.source.keys[lines.start : lines.stop]))
