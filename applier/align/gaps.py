"""The ways to read each gap of a chain, cheapest first."""

from dataclasses import replace
from itertools import groupby

from applier.align import costs, place, refusals, removals, skips
from applier.align.plan import Alignment, Choice, Gap, Insert
from applier.align.rewrite import drops_comments, rewrite, rewrite_signed
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE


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
    at_edge = gap.index in (0, len(alignment.gaps) - 1)
    if not at_edge and not snippet.has(Role.MARKER, gap.rows):
        return _jumps(alignment, gap, costs.JUMP / 2)
    runs: list[list[int]] = [[]]
    for row in gap.rows:
        runs += [[]] if snippet.rows[row].role is Role.MARKER else []
        runs[-1] += [] if snippet.rows[row].role is Role.MARKER else [row]
    # Each end of the snippet counts as a marker.
    runs = [[]] * (gap.index == 0) + runs + [[]] * (gap.index == len(alignment.gaps) - 1)
    return _around_markers(alignment, gap, runs)


def _around_markers(alignment: Alignment, gap: Gap, runs: list[list[int]]) -> list[Choice]:
    """The first run follows the anchor above, the last leads to the one below, and the others float."""
    snippet = alignment.snippet
    notes = [row for row in gap.rows if snippet.rows[row].role is Role.REMOVAL]
    first, *middle, last = [[row for row in run if snippet.rows[row].role is Role.TEXT] for run in runs]
    shared = [removals.noted_removal(alignment, row, gap.lines) for row in notes]
    shared += [place.floating(alignment, gap, run) for run in middle if not all(map(snippet.is_blank, run))]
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
        return [_merged(rewrite_signed(alignment, Gap(gap.index, gap.above, reach)), *shared)]
    tails = [(0.0, range(0))]
    for delete, keep, lines in skips.unfinished_blocks(alignment, gap, first) if gap.above.row >= 0 else ():
        tails = [(delete, lines), (keep, range(0))]
    found = []
    for cost, tail in tails:
        own = Choice(cost, list(tail))
        if not all(map(snippet.is_blank, first)):
            own.inserts.append(place.after_anchor(alignment, gap.above, first, max(tail.stop, gap.lines.start)))
        found.append(_with_wraps(alignment, gap, _merged(own, *shared)))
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


def _with_wraps(alignment: Alignment, gap: Gap, choice: Choice) -> Choice:
    """A marker inside a new block stands for the lines that the block now wraps."""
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
            in_file = len(alignment.anchors.places(header)) == 1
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
        unclosed = snippet.balance(shown) > 0 or (header == above and snippet.opens(header))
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
