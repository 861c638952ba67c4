"""The ways to read what lies between two anchors. They aim at recall, and leave opinions to the weights."""

from itertools import product

from applier.align import beside, floating, refusals
from applier.align.decide import best_first
from applier.align.features import between, omitted
from applier.align.job import Job
from applier.align.plan import Anchor, Change, combined, facts
from applier.align.splicing import comment_runs, replacing, signed_after, signed_before, with_spacing
from applier.snippet.lines import Role, Sign

_MOST_RUNS = 2  # of comments that may be spared, on each side


def readings_of_gap(job: Job, above: Anchor, below: Anchor) -> list[Change]:
    snippet, rows = job.snippet, range(above.row + 1, below.row)
    is_edge = above.row < 0 or below.row == len(snippet)
    if not rows and below.line == above.line + 1:
        return [Change()]
    if missing := [row for row in snippet.filled(rows) if snippet.sign(row) in (Sign.DELETE, Sign.CONTEXT)]:
        return [Change(facts("step", diff_line_not_found=1), fault=refusals.not_in_file(job, missing[0]))]
    if job.markers(rows.start, rows.stop) or is_edge:
        found = _around_markers(job, above, below, _runs(job, above, below))
        # A bare fragment that meets an end of the file by chance gains nothing by it.
        may_reach_end = job.has_markers or job.is_whole_file or job.source.next_filled(above.line, 1) < below.line
        if not job.markers(rows.start, rows.stop) and not job.has_signs and may_reach_end:
            found += _replacements(job, above, below)
    elif below.line <= above.line:
        found = _forgotten_marker(job, above, below)
    elif Sign.NONE not in (snippet.sign(above.row), snippet.sign(below.row)):
        skips = job.source.code_count(above.line + 1, below.line)
        found = _forgotten_marker(job, above, below) if skips else [signed_after(job, above, list(rows), below)]
        if skips and not rows and snippet.sign(below.row) is Sign.DELETE:  # it may have gone already
            found.append(Change(facts("step", minus_apart_from_context=1), fault=refusals.not_in_file(job, below.row)))
    else:
        skips = job.source.code_count(above.line + 1, below.line)
        found = _replacements(job, above, below) + (_forgotten_marker(job, above, below) if skips else [])
    return found + [combined([change, move]) for move in _moves(job, rows) for change in best_first(found)[:2]]


def _runs(job: Job, above: Anchor, below: Anchor) -> list[list[int]]:
    """The rows between markers. Each end of the snippet counts as one."""
    runs: list[list[int]] = [[]]
    for row in range(above.row + 1, below.row):
        if job.snippet.rows[row].role is Role.MARKER:
            runs.append([])
        else:
            runs[-1].append(row)
    return [*[[]] * (above.row < 0), *runs, *[[]] * (below.row == len(job.snippet))]


def _replacements(job: Job, above: Anchor, below: Anchor) -> list[Change]:
    """The literal reading, in which the rows replace the lines, and those that spare the comments at either end."""
    source, lines = job.source, range(above.line + 1, below.line)
    rows = [row for row in range(above.row + 1, below.row) if job.snippet.rows[row].role is Role.TEXT]
    code, comments = list(filter(source.is_code, lines)), comment_runs(source, lines)
    leading = [run for run in comments if not code or run.start < code[0]]
    trailing = [run for run in comments if not code or run.start > code[-1]]
    starts = [lines.start, *(run.stop for run in leading[:_MOST_RUNS] + leading[_MOST_RUNS:][-1:])]
    stops = [lines.stop, *(run.start for run in trailing[-_MOST_RUNS:] + trailing[:-_MOST_RUNS][:1])]
    code_facts = omitted.code(job, above, below) if code else {}
    is_edge = above.row < 0 or below.row == len(job.snippet)
    outer = {run: omitted.kept_comment(job, above, below, run, code) for run in {*leading, *trailing} if not is_edge}
    found = []
    for start, stop in product(starts, stops):
        if start <= stop:
            change = replacing(job, range(start, stop), rows, lines, below)
            change.facts = code_facts | between.spared_comments(job, above, below, range(start, stop), comments)
            change.facts |= omitted.comments(job, above, below, range(start, stop))
            spared = (Change(own) for run, own in outer.items() if not start <= run.start < stop)
            found.append(combined([change, *spared]))
    return found


def _forgotten_marker(job: Job, above: Anchor, below: Anchor) -> list[Change]:
    """Read the gap as if it had a marker. New rows could then stand on either side of it."""
    snippet, rows = job.snippet, list(range(above.row + 1, below.row))
    blanks = filter(snippet.is_blank, rows)
    pauses = [row - rows[0] for row in blanks if not above.row < snippet.parents[snippet.next_filled(row, 1)] < row]
    found = []
    for split in dict.fromkeys([*pauses[-1:], *pauses[:1], len(rows), 0] if snippet.filled(rows) else [0]):
        forgotten = Change(between.forgotten_marker(job, above, below, above.row + 1 + split), breaks=[below.row])
        runs = [rows[:split], rows[split:]]
        found += _around_markers(job, above, below, runs, forgotten)
    return found


def _around_markers(job: Job, above: Anchor, below: Anchor, runs: list[list[int]], *shared: Change) -> list[Change]:
    """The first run follows the anchor above, the last leads to the one below, and the others float.

    Returns the best way to read each run, and each other way alone.
    """
    snippet, is_forward = job.snippet, above.line < below.line
    first, *middle, last = [[row for row in run if snippet.rows[row].role is Role.TEXT] for run in runs]
    if is_forward and (count := floating.rows_further_up(job, above, below, last)):
        middle, last = [*middle, last[:count]], last[count:]
    parts = [own for run in middle if snippet.filled(run) for own in floating.places(job, above, below, run)]
    if snippet.sign(above.row) is not Sign.NONE:
        reach = Anchor(first[-1] + 1 if first else above.row + 1, below.line if is_forward else len(job.source))
        parts.insert(0, [signed_after(job, above, first, reach)])
    elif above.row >= 0:
        parts.insert(0, beside.after(job, above, first, below.line if is_forward else len(job.source)))
    if snippet.sign(below.row) is not Sign.NONE:
        parts.append([signed_before(job, below, last)])
    elif snippet.filled(last):
        parts.append(beside.before(job, below, last, above.line + 1 if is_forward else 0))
    parts = [[Change(between.marker(job, above, below))], *map(best_first, parts)]
    best = [options[0] for options in parts]
    others = ([*best[:at], option, *best[at + 1 :]] for at, options in enumerate(parts) for option in options[1:])
    return [combined([*choice, *shared]) for choice in (best, *others)]


def _moves(job: Job, rows: range) -> list[Change]:
    """A whole block among the new rows may have left its place in the file."""
    source, snippet, found = job.source, job.snippet, list[Change]()
    for header in rows:
        is_block = header in snippet.definitions or snippet.ends[header] > header + 1
        is_inside = snippet.ends[header] < rows.stop and snippet.parents[header] not in rows
        if is_block and is_inside and header in job.whole:
            definition, homes = snippet.definitions.get(header), snippet.places[header]
            homes = job.namesakes(header) if definition and len(homes) != 1 else homes
            if len(homes) == 1 and snippet.sign(header) is Sign.NONE:
                found.append(Change(between.move(job, header, homes[0]), with_spacing(source, source.extent(homes[0]))))
    return found[:3] + [combined(found)] * (len(found) > 1)
