"""Which lines go and where rows come, down to the blank lines around them."""

from itertools import groupby, takewhile

from applier.align.job import Job
from applier.align.plan import BLANK, Anchor, Change, Insert
from applier.snippet.lines import Role, Sign
from applier.syntax import heads
from applier.syntax.outline import Kind, Outline
from applier.syntax.source import Source


def comment_runs(source: Source, lines: range) -> list[range]:
    def in_comment(line: int) -> bool:
        return source.kinds[line] is Kind.COMMENT or (source.quoted[line] and source.is_docstring(line - 1))

    runs = [list(group) for is_comment, group in groupby(lines, in_comment) if is_comment]
    return [range(run[0], run[-1] + 1) for run in runs]


def _blanks(outline: Outline, indices: range | list[int]) -> int:
    return len(list(takewhile(outline.is_blank, indices)))


def replacing(job: Job, lines: range, rows: list[int], gap: range, below: Anchor) -> Change:
    """The rows in place of some of a gap's lines. Blank lines that both texts have stay the file's."""
    source, snippet = job.source, job.snippet
    only_blanks = _blanks(source, lines) == len(lines)
    if only_blanks and not snippet.filled(rows):
        is_meant = rows and not gap and (job.has_new_rows or not job.misquoted)
        return Change(inserts=[Insert(lines.stop, rows)] if is_meant else [])
    if below.row == len(snippet) and snippet.rows[-1].role is not Role.TEXT:  # they only set off a last note
        rows = rows[: len(rows) - _blanks(snippet, rows[::-1])]
    if lines.stop < gap.stop and not (rows and snippet.is_blank(rows[-1])):  # a spared comment keeps its distance
        lines = lines[: len(lines) - _blanks(source, lines[::-1])]
    if only_blanks and lines and not any(map(snippet.is_blank, rows)) and below.row < len(snippet):
        with_above = snippet.indents[rows[0]] >= snippet.indents[below.row]
        leads = not snippet.is_code(rows[-1]) or snippet.is_decorator(rows[-1])
        return Change(inserts=[Insert(lines.start if with_above and not leads else lines.stop, rows)])
    head = min(_blanks(source, lines), _blanks(snippet, rows))
    lines, rows = lines[head:], rows[head:]
    tail = min(_blanks(source, lines[::-1]), _blanks(snippet, rows[::-1]))
    lines, rows = lines[: len(lines) - tail], rows[: len(rows) - tail]
    return Change(deleted=list(lines), inserts=[Insert(lines.start, rows)] if rows else [])


def with_spacing(source: Source, lines: range) -> list[int]:
    """A block's lines, and the blank lines that set it off on one side."""
    start, stop = source.above_blanks(lines.start), source.below_blanks(lines.stop)
    last_in_block = stop == len(source) or source.indents[stop] < source.indents[lines.start]
    first_in_block = start == 0 or source.opens(start - 1)
    takes_above = last_in_block or (not first_in_block and lines.start - start < stop - lines.stop)
    if not (last_in_block or first_in_block) and (start == lines.start or stop == lines.stop):
        return list(lines)  # it shares its paragraph
    return list(range(start, lines.stop) if takes_above else range(lines.start, stop))


def spaced(job: Job, position: int, rows: list[int], *, marker_above: bool, marker_below: bool) -> Insert:
    """Blank rows beside a marker only set the marker off, so the file's own spacing decides there."""
    source, snippet = job.source, job.snippet
    filled = snippet.filled(rows)
    leading, trailing = _blanks(snippet, rows), _blanks(snippet, rows[::-1])
    body = rows[leading : len(rows) - trailing]
    top = min(filled, key=lambda row: snippet.indents[row])
    is_top_level = snippet.indents[top] == 0 and not heads.is_member(snippet.lexed[top].code)
    usual = source.language.top_level_gap if is_top_level else 1
    long_ones = [row for row in filled if row in snippet.definitions and snippet.ends[row] > row]
    ends_apart = any(snippet.ends[row] == filled[-1] for row in long_ones)
    starts_apart = any(snippet.start(row) == filled[0] for row in long_ones)
    if marker_above:
        is_free = position > 0 and not source.is_blank(position - 1) and not source.opens(position - 1)
        leading = (usual if starts_apart else min(leading, 1) * (not marker_below or len(filled) > 1)) * is_free
        if not marker_below and position > 0 and source.is_blank(position - 1) and starts_apart:
            leading = max(0, min(usual, trailing) - (position - source.above_blanks(position)))
    if marker_below:
        is_free = position < len(source) and not source.is_blank(position) and not source.closers[position]
        is_paragraph = leading > 0 or position == 0 or snippet.ends[top] > top
        trailing = (usual if ends_apart else min(trailing, 1) * is_paragraph) * is_free
    return Insert(position, [BLANK] * leading + body + [BLANK] * trailing)


def signed_after(job: Job, above: Anchor, rows: list[int], below: Anchor) -> Change:
    """In a diff nothing goes but by its `-`. Blank rows are not anchors, so they are matched here."""
    source, snippet = job.source, job.snippet
    change, position = Change(), above.line + 1
    while snippet.sign(above.row) is not Sign.DELETE and position < below.line and source.is_docstring(position):
        position += 1
    if not source.code_count(position, below.line) and snippet.sign(below.row) is Sign.DELETE:
        position = max(position, source.above_blanks(below.line))
    for row in (row for row in rows if snippet.rows[row].role is Role.TEXT):
        if snippet.sign(row) is Sign.ADD or not snippet.is_blank(row):
            change.inserts.append(Insert(position, [row]))
        elif position < below.line and source.is_blank(position):
            change.deleted += [position] if snippet.sign(row) is Sign.DELETE else []
            position += 1
    return change


def signed_before(job: Job, below: Anchor, rows: list[int]) -> Change:
    source, snippet = job.source, job.snippet
    change, position = Change(), below.line
    if snippet.filled(rows) and snippet.is_blank(rows[-1]) and snippet.sign(below.row) is Sign.CONTEXT:
        position = source.start(position)
    for row in reversed(rows):
        if snippet.sign(row) is Sign.ADD or not snippet.is_blank(row):
            change.inserts.insert(0, Insert(position, [row]))
        elif position > 0 and source.is_blank(position - 1):
            position -= 1
            change.deleted += [position] if snippet.sign(row) is Sign.DELETE else []
    return change
