"""The ways to read each gap of a chain, cheapest first."""

from dataclasses import replace

from applier.align import costs, place, refusals, removals, skips
from applier.align.floating import floating
from applier.align.plan import Alignment, Choice, Gap, Insert
from applier.align.rewrite import drops_comments, rewrite, rewrite_signed
from applier.align.tails import unfinished_blocks
from applier.align.wraps import with_wraps
from applier.snippet.lines import Role, Sign


def choices(alignment: Alignment, gap: Gap) -> list[Choice]:
    snippet = alignment.snippet
    if not gap.rows and not gap.lines and not alignment.is_open(gap):
        return [Choice()]
    missing = [row for row in snippet.filled(gap.rows) if snippet.sign(row) in (Sign.DELETE, Sign.CONTEXT)]
    if missing:
        return [Choice(costs.FAULT, fault=refusals.not_in_file(alignment, missing[0]))]
    found = _open(alignment, gap) if alignment.is_open(gap) else _closed(alignment, gap)
    deletes = not alignment.is_open(gap) and alignment.source.code_count(gap.lines.start, gap.lines.stop) > 0
    opens_edit = costs.EDIT * (gap.above.exact and (deletes or bool(snippet.filled(gap.rows))))
    return sorted((replace(choice, cost=choice.cost + opens_edit) for choice in found), key=lambda choice: choice.cost)


def _closed(alignment: Alignment, gap: Gap) -> list[Choice]:
    source, snippet = alignment.source, alignment.snippet
    skipped = source.code_count(gap.lines.start, gap.lines.stop)
    notes = [row for row in gap.rows if snippet.rows[row].role is Role.REMOVAL]
    if snippet.sign(gap.above.row) is not Sign.NONE and snippet.sign(gap.below.row) is not Sign.NONE:
        rest = range(gap.below.row, snippet.hunk_at(gap.below.row).stop)
        if skipped and all(snippet.sign(row) is not Sign.CONTEXT for row in snippet.filled(rest)):
            return [Choice(costs.JUMP, fault=refusals.not_in_file(alignment, gap.below.row))]
        return _jumps(alignment, gap, costs.JUMP) if skipped else [rewrite_signed(alignment, gap)]
    if not skipped:
        found = replace(rewrite(alignment, gap), cost=drops_comments(alignment, gap))
        return [
            _merged(found, *(removals.noted_removal(alignment, row, gap.lines) for row in notes if not found.deleted))
        ]
    if all(line in alignment.moved for line in gap.lines if source.is_code(line)):
        return [rewrite(alignment, gap)]
    definitions = skips.skipped_definitions(alignment, gap)
    named = {line for row in notes for line in removals.named_definitions(alignment, row)}
    if named & set(definitions) and set(definitions) - named:
        return _jumps(alignment, gap, costs.DELETE)
    delete, keep = skips.delete_and_keep_costs(alignment, gap)
    return [replace(rewrite(alignment, gap), cost=delete), *_jumps(alignment, gap, keep)]


def _jumps(alignment: Alignment, gap: Gap, cost: float) -> list[Choice]:
    """Read the gap as if it had a marker. New rows could then stand on either side of it."""
    snippet = alignment.snippet
    rows, filled = list(gap.rows), snippet.filled(gap.rows)
    if not filled:
        splits = [(0, 0.0)]
    elif breaks := [
        row
        for row in rows
        if snippet.is_blank(row) and (not snippet.rows[row].is_blank or _is_outermost(alignment, gap, row))
    ]:
        splits = [(rows.index(breaks[-1]), 0.0)]
    else:
        above, below = gap.above, gap.below
        fits_above = (
            snippet.indents[filled[0]] >= snippet.indents[above.row] and snippet.closes(below.row) not in filled
        )
        in_path = snippet.closers[below.row] or snippet.opens(above.row)
        splits = [(len(rows), 0.0 if fits_above else costs.MARGIN), (0, costs.MARGIN + 0.5 if in_path else 1.0)]
    found = []
    for split, extra in splits:
        for choice in _around_markers(alignment, gap, [rows[:split], rows[split:]]):
            found.append(replace(choice, cost=choice.cost + cost + extra, jumps=True))
    return found


def _is_outermost(alignment: Alignment, gap: Gap, row: int) -> bool:
    """Whether a blank row lies between the gap's statements rather than inside one."""
    snippet = alignment.snippet
    below = next(other for other in range(row, gap.below.row + 1) if not snippet.is_blank(other))
    return snippet.parents[below] not in gap.rows


def _open(alignment: Alignment, gap: Gap) -> list[Choice]:
    snippet = alignment.snippet
    at_edge = gap.number in (0, len(alignment.gaps) - 1)
    if not at_edge and not snippet.has(Role.MARKER, gap.rows):
        return _jumps(alignment, gap, costs.JUMP / 2)
    runs: list[list[int]] = [[]]
    for row in gap.rows:
        runs += [[]] if snippet.rows[row].role is Role.MARKER else []
        runs[-1] += [] if snippet.rows[row].role is Role.MARKER else [row]
    # Each end of the snippet counts as a marker.
    runs = [[]] * (gap.number == 0) + runs + [[]] * (gap.number == len(alignment.gaps) - 1)
    return _around_markers(alignment, gap, runs)


def _around_markers(alignment: Alignment, gap: Gap, runs: list[list[int]]) -> list[Choice]:
    """The first run follows the anchor above, the last leads to the one below, and the others float."""
    snippet = alignment.snippet
    notes = [row for row in gap.rows if snippet.rows[row].role is Role.REMOVAL]
    first, *middle, last = [[row for row in run if snippet.rows[row].role is Role.TEXT] for run in runs]
    shared = [removals.noted_removal(alignment, row, gap.lines) for row in notes]
    shared += [floating(alignment, gap, run) for run in middle if not all(map(snippet.is_blank, run))]
    forward = gap.above.line < gap.below.line
    if last and snippet.sign(gap.below.row) is not Sign.NONE:
        shared.append(_signed_before(alignment, gap, last))
    elif not all(map(snippet.is_blank, last)):
        shared.append(place.before_anchor(alignment, gap.below, last, gap.lines.start if forward else 0))
    if gap.above.row >= 0 and snippet.sign(gap.above.row) is not Sign.NONE:
        reach = replace(
            gap.below,
            row=first[-1] + 1 if first else gap.above.row + 1,
            line=gap.below.line if forward else len(alignment.source),
        )
        return [_merged(rewrite_signed(alignment, Gap(gap.number, gap.above, reach)), *shared)]
    tails = [(0.0, range(0))]
    for delete, keep, lines in unfinished_blocks(alignment, gap, first) if gap.above.row >= 0 else ():
        tails = [(delete, lines), (keep, range(0))]
    found = []
    for cost, tail in tails:
        own = Choice(cost, list(tail))
        if not all(map(snippet.is_blank, first)):
            own.inserts.append(place.after_anchor(alignment, gap.above, first, max(tail.stop, gap.lines.start)))
        found.append(with_wraps(alignment, gap, _merged(own, *shared)))
    return found


def _signed_before(alignment: Alignment, gap: Gap, rows: list[int]) -> Choice:
    source, snippet = alignment.source, alignment.snippet
    choice, position = Choice(), gap.below.line
    added = [row for row in rows if not snippet.is_blank(row)]
    if added and snippet.is_blank(rows[-1]) and snippet.sign(gap.below.row) is Sign.CONTEXT:
        position = source.start(position)
    for row in reversed(rows):
        if snippet.sign(row) is Sign.ADD or not snippet.is_blank(row):
            choice.inserts.insert(0, Insert(position, [row]))
        elif position > 0 and source.is_blank(position - 1):
            position -= 1
            choice.deleted += [position] if snippet.sign(row) is Sign.DELETE else []
    return choice


def _merged(*parts: Choice) -> Choice:
    return Choice(
        sum(part.cost for part in parts),
        [line for part in parts for line in part.deleted],
        [insert for part in parts for insert in part.inserts],
        fault=next((part.fault for part in parts if part.fault), None),
    )
