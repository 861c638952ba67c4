"""Between two anchors the snippet is the truth, but comments and blank lines beside unchanged code stay."""

import math
from itertools import groupby, takewhile

from applier.align import costs
from applier.align.likeness import resemblance
from applier.align.plan import Alignment, Choice, Gap, Insert
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import Kind


def rewrite(alignment: Alignment, gap: Gap) -> Choice:
    source, snippet = alignment.source, alignment.snippet
    rows = [row for row in gap.rows if snippet.rows[row].role is Role.TEXT]
    added = snippet.filled(gap.rows)
    code = [line for line in gap.lines if source.is_code(line)]
    runs = _comment_runs(alignment, gap)
    kept = [run for run in runs if _stays(alignment, gap, run, code, added)]
    if not added and not code and len(kept) == len(runs):
        return Choice(inserts=[Insert(gap.below.line, rows)] if rows and not gap.lines else [])
    before = [run for run in kept if (run.start < code[0] if code else _comes_first(alignment, gap, run, rows))]
    after = kept[len(before) :]
    lines = range(before[-1].stop if before else gap.lines.start, after[0].start if after else gap.lines.stop)
    if after and lines and source.is_blank(lines[-1]) and not (rows and snippet.is_blank(rows[-1])):
        lines = lines[: -_blank_run(alignment, lines[::-1])]
    replaced = [line for run in runs if run not in kept for line in run if line not in lines]
    choice = _replace(alignment, gap, lines, rows, deletes_code=bool(code))
    choice.deleted += replaced
    return choice


def drops_comments(alignment: Alignment, gap: Gap) -> float:
    """A small cost, so that of two like comments the nearer is the one that the snippet quotes."""
    source = alignment.source
    count = sum(source.kinds[line] is Kind.COMMENT for line in gap.lines)
    inside = count and not source.is_code(gap.above.line) and not source.is_code(gap.below.line)
    return costs.OMITTED * math.log1p(count) + costs.EDIT * bool(inside)


def _blank_run(alignment: Alignment, lines: range) -> int:
    return len(list(takewhile(alignment.source.is_blank, lines)))


def _replace(alignment: Alignment, gap: Gap, lines: range, rows: list[int], *, deletes_code: bool) -> Choice:
    """Blank lines that both texts have stay the file's."""
    source, snippet = alignment.source, alignment.snippet
    if not any(map(snippet.is_blank, rows)) and lines and not deletes_code and all(map(source.is_blank, lines)):
        with_above = not rows or snippet.indents[rows[0]] >= snippet.indents[gap.below.row]
        leads = bool(rows) and (not snippet.is_code(rows[-1]) or snippet.is_decorator(rows[-1]))
        return Choice(inserts=[Insert(lines.start if with_above and not leads else lines.stop, rows)])
    head = min(_blank_run(alignment, lines), len(list(takewhile(snippet.is_blank, rows))))
    lines, rows = lines[head:], rows[head:]
    tail = min(_blank_run(alignment, lines[::-1]), len(list(takewhile(snippet.is_blank, rows[::-1]))))
    lines, rows = lines[: len(lines) - tail], rows[: len(rows) - tail]
    return Choice(deleted=list(lines), inserts=[Insert(lines.start, rows)])


def _comment_runs(alignment: Alignment, gap: Gap) -> list[range]:
    source = alignment.source

    def in_comment(line: int) -> bool:
        return source.kinds[line] is Kind.COMMENT or (source.quoted[line] and source.is_docstring(line - 1))

    runs = [list(group) for is_comment, group in groupby(gap.lines, in_comment) if is_comment]
    return [range(run[0], run[-1] + 1) for run in runs]


def _stays(alignment: Alignment, gap: Gap, run: range, code: list[int], added: list[int]) -> bool:
    source, snippet, above, below = alignment.source, alignment.snippet, gap.above, gap.below
    docstring = source.is_docstring(run.start)
    if code and code[0] < run.start < code[-1]:
        return False
    if code and run.start < code[0] and not docstring and not source.is_blank(run.stop):
        return False
    trails = code and run.start == code[-1] + 1 and source.is_blank(run.stop)
    if code and run.start > code[-1] and (trails or source.indents[run.start] > source.indents[below.line]):
        return False
    if _goes_with_its_line(alignment, gap, run):
        return False
    comments = [row for row in added if snippet.kinds[row] is Kind.COMMENT]
    touching = (
        (above, above.line == run.start - 1 or source.quoted[run.start]),
        (below, below.line == run.stop or source.quoted[below.line]),
    )
    joined = [anchor for anchor, touches in touching if touches and not source.is_code(anchor.line)]
    if joined and (code or comments or not all(anchor.exact for anchor in joined)):
        return False
    if len(joined) == 2 and _comment_is_edited(alignment, gap):
        return False
    if not comments:
        return docstring or not alignment.hints.removes_comments
    if docstring:
        return not any(snippet.is_docstring(row) for row in comments)
    if run.stop == below.line and comments[-1] == below.row - 1:
        return False
    if run.stop == below.line and below.exact and not code:  # comments over new code are that code's own
        comments = [row for row in comments if snippet.next_code(row) not in added]
    return not any(resemblance(snippet.keys[row], source.keys[line], source) > 0.6 for row in comments for line in run)


def _goes_with_its_line(alignment: Alignment, gap: Gap, run: range) -> bool:
    """A comment over a rewritten statement, left out with other code, or by a writer who quotes other comments."""
    source, snippet, below = alignment.source, alignment.snippet, gap.below
    if run.stop != below.line or below.exact or below.row in snippet.definitions or source.is_docstring(run.start):
        return False
    quotes = any(anchor.exact and not snippet.is_code(anchor.row) for anchor in alignment.anchored)
    return (quotes or source.code_count(gap.lines.start, run.start) > 0) and source.is_code(below.line)


def _comment_is_edited(alignment: Alignment, gap: Gap) -> bool:
    """A comment that the snippet rewrites elsewhere is restated, so what it leaves out goes."""
    snippet = alignment.snippet
    sides = (range(gap.above.row, -1, -1), range(gap.below.row, len(snippet)))
    around = (
        takewhile(lambda row: not snippet.is_code(row) and snippet.rows[row].role is Role.TEXT, side) for side in sides
    )
    return any(row in alignment.edited_rows for rows in around for row in rows)


def _comes_first(alignment: Alignment, gap: Gap, run: range, rows: list[int]) -> bool:
    """Whether a comment that the snippet leaves out stands before the new rows."""
    source, snippet = alignment.source, alignment.snippet
    if source.is_docstring(run.start) or source.quoted[run.start]:
        return True
    if run.stop == gap.below.line:
        # Rows that run straight into a changed line are part of its new version.
        leads = bool(rows) and (not gap.below.exact or snippet.is_decorator(rows[-1]))
        return leads and not any(map(snippet.is_blank, rows))
    return run.start == gap.lines.start


def rewrite_signed(alignment: Alignment, gap: Gap) -> Choice:
    """In a diff nothing goes but by its `-`. Blank rows are not anchors, so they are matched here."""
    source, snippet = alignment.source, alignment.snippet
    choice, position = Choice(), gap.lines.start
    rows = [row for row in gap.rows if snippet.rows[row].role is Role.TEXT]
    if gap.above.row >= 0 and snippet.sign(gap.above.row) is not Sign.DELETE:
        while position < gap.lines.stop and source.is_docstring(position):
            position += 1
    if not source.code_count(position, gap.lines.stop) and snippet.sign(gap.below.row) is Sign.DELETE:
        position = max([position, *(line + 1 for line in gap.lines if not source.is_blank(line))])
    for row in rows:
        if snippet.sign(row) is Sign.ADD or not snippet.is_blank(row):
            choice.inserts.append(Insert(position, [row]))
        elif position < gap.lines.stop and source.is_blank(position):
            choice.deleted += [position] if snippet.sign(row) is Sign.DELETE else []
            position += 1
    return choice
