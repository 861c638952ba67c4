"""Could a careful reader get the commit's result from this draft? Where in doubt, the answer is no.

A hunk needs a place. Each change in it needs evidence of where it begins and of where it ends.
"""

from itertools import groupby

from applier.syntax.outline import NO_LINE
from bench.commits.careless.draft import ABOVE, BELOW, Draft
from bench.commits.careless.lines import is_rewording, may_replace
from bench.commits.careless.script import Block, Script

_NEIGHBOURS = 3  # hidden lines that an added one beside them might be taken to replace
_NEARBY = 25


def doubts(draft: Draft) -> list[tuple[range, int]]:
    """Each hunk that needs more context, with the side on which it does, or 0 for either."""
    found: list[tuple[range, int]] = []
    for hunk in draft.hunks():
        changes = draft.changes_in(hunk)
        if not changes or hunk in draft.loose:
            continue
        open_sides = [side for side in (ABOVE, BELOW) if not all(_has_edge(draft, hunk, own, side) for own in changes)]
        found += [(hunk, side) for side in open_sides]
        if not open_sides and not (is_placed(draft, hunk) or _is_placed_by_header(draft, hunk)):
            found.append((hunk, 0))
    return found


def is_placed(draft: Draft, hunk: range) -> bool:
    """Whether the hunk alone says where in the whole file it goes."""
    script = draft.script
    if draft.is_whole_file or _restated(draft, hunk):
        return True
    lines = [line.strip() for line in script.old.lines]
    for run in _runs(draft, hunk):
        if any(map(script.old.is_telling, run)) and _count([lines[line] for line in run], lines) == 1:
            return True
    pairs = (
        (script.rows[old].old, script.rows[new].new)
        for change in draft.changes_in(hunk)
        for old in script.removed(change)
        for new in script.added(change)
    )
    return any(is_rewording(script, old, new, range(len(lines))) for old, new in pairs)


def _is_placed_by_header(draft: Draft, hunk: range) -> bool:
    """Its context stands once in a block whose header, which the file has once, was shown before."""
    old = draft.script.old
    for run in _runs(draft, hunk):
        for header in old.ancestors(run[0]):
            is_shown = draft.script.row_of_old[header] in draft.context and len(old.find(old.lines[header])) == 1
            if is_shown and _count([old.lines[line] for line in run], old.lines[header : old.ends[header] + 1]) == 1:
                return True
    return False


def _runs(draft: Draft, hunk: range) -> list[list[int]]:
    """The old lines that the hunk quotes, broken where it leaves some out."""
    script = draft.script
    rows = [script.rows[row] for row in hunk if script.rows[row].old != NO_LINE and script.is_filled(row)]
    groups = groupby(rows, lambda row: row.is_kept or draft.has_signs)
    return [[row.old for row in group] for is_quoted, group in groups if is_quoted]


def _count(run: list[str], lines: list[str]) -> int:
    filled = [line for line in lines if line.strip()]
    return sum(line == run[0] and filled[start : start + len(run)] == run for start, line in enumerate(filled))


def _restated(draft: Draft, hunk: range) -> list[Block]:
    blocks = draft.script.changed + draft.renamed
    return [block for block in blocks if block.header in hunk and draft.shows(block.rows)]


def _has_edge(draft: Draft, hunk: range, change: range, side: int) -> bool:
    """Whether the reader sees how far the change reaches on one side."""
    script = draft.script
    if draft.has_signs:
        return True
    # These three run from the change outwards.
    beyond = script.kept(
        range(change.start - 1, hunk.start - 1, -1) if side == ABOVE else range(change.stop, hunk.stop)
    )
    removed, added = script.removed(change)[::side], script.added(change)[::side]
    if beyond:
        # Context that the removed lines have too could be read as one of them, and the deletion as shorter.
        context = [script.rows[row].text for row in beyond]
        return _count(context, [script.rows[row].text for row in removed] + context) == 1
    if not added or script.is_spacing(change):
        return False
    if draft.is_whole_file:
        return True
    if removed and not _replaces(draft, hunk, removed[-1], added):
        return False
    return not _reaches_further(script, change, added, side)


def _replaces(draft: Draft, hunk: range, removed: int, added: list[int]) -> bool:
    """Whether the outermost removed row is seen to go, though there is no context beyond it."""
    script, line = draft.script, draft.script.rows[removed].old
    for block in _restated(draft, hunk):
        # A comment above the header stays unless it is restated too.
        if removed in block.rows and script.old.is_code(line) and any(row in block.rows for row in added):
            return True
    rivals = range(max(line - _NEARBY, 0), min(line + _NEARBY, len(script.old)))
    return any(is_rewording(script, line, script.rows[row].new, rivals) for row in added)


def _reaches_further(script: Script, change: range, added: list[int], side: int) -> bool:
    """Whether added rows look like the hidden lines beside them, which they might then be taken to replace."""
    outwards = range(change.start - 1, -1, -1) if side == ABOVE else range(change.stop, len(script.rows))
    hidden = [script.rows[row].old for row in script.kept(outwards)[:_NEARBY]]
    # The lines of a new definition may be like any others: its name sets it apart.
    lines = [script.rows[row].new for row in added if not any(row in block.rows for block in script.fresh)]
    if any(may_replace(script, old, new) for old in hidden[:_NEIGHBOURS] for new in lines):
        return True
    outermost = [script.new.keys[line] for line in lines if script.new.is_telling(line)][-1:]
    return any(script.old.keys[line] in outermost for line in hidden)
