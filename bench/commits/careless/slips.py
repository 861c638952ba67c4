"""Liberties taken in writing a draft down. Each changes a layout, and says whether a reader would see through it."""

import re
from itertools import groupby, pairwise
from random import Random

from applier.syntax.outline import NO_LINE, Kind
from applier.syntax.source import Source
from bench.commits.careless.layout import Layout
from bench.commits.careless.reader import is_placed
from bench.commits.careless.script import Script

_REMOVES = re.compile(r"(?i)\b(remov|delet|drop|clean|simplif|refactor|replac|revert|unused|dead|mov(e|ing)|extract)")
_COMMENTS = re.compile(r"(?i)comment|doc|typo")
_LEAST_FORGOTTEN = 15  # lines: a shorter gap reads as a deletion


def no_markers(layout: Layout, chance: Random) -> bool:
    draft = layout.draft
    # A fragment with much of the file in it reads as all of it.
    is_small = 2 * len(draft.context) < len(draft.script.kept(range(len(draft.script.rows))))
    is_small &= len(layout.hunks[0]) < len(draft.script.old)
    layout.marks_start = layout.marks_end = False
    return len(layout.hunks) == 1 and is_small and not layout.needs_end_marker()


def unmarked_end(layout: Layout, chance: Random) -> bool:
    """One of the outer markers is left out, or both if there are others."""
    ends = [*[(False, True)] * 4, (True, False), *[(False, False)] * (len(layout.hunks) > 1)]
    layout.marks_start, layout.marks_end = chance.choice(ends)
    if not layout.marks_end and layout.needs_end_marker():
        return False
    hides_start, hides_end = (bool(layout.draft.script.kept(gap)) for gap in (layout.gap(0), layout.gap(-1)))
    drops = (hides_start and not layout.marks_start) or (hides_end and not layout.marks_end)
    keeps = len(layout.hunks) > 1 or (hides_start and layout.marks_start) or (hides_end and layout.marks_end)
    return drops and keeps


def forgotten_marker(layout: Layout, chance: Random) -> bool:
    """None between two hunks that each make a change, though what lies between them is still in use."""
    draft, script = layout.draft, layout.draft.script
    if _REMOVES.search(draft.instruction or "") or any(map(script.is_deletion, script.changes)):
        return False
    for number, pair in enumerate(pairwise(layout.hunks), 1):
        lines = [script.rows[row].new for row in script.kept(layout.gap(number))]
        names = [script.new.definitions[line].short_name for line in lines if line in script.new.definitions]
        is_used = any(not set(script.new.lines_using(name)) <= set(lines) for name in names)
        stand_alone = all(draft.changes_in(hunk) and is_placed(draft, hunk) for hunk in pair)
        if len(lines) >= _LEAST_FORGOTTEN and is_used and stand_alone and _are_whole_blocks(script.new, lines):
            layout.forgotten.add(number)
    return bool(layout.forgotten)


def _are_whole_blocks(source: Source, lines: list[int]) -> bool:
    """Whether the text still looks complete without these lines, which is how a marker comes to be forgotten."""
    first, below = lines[0], source.next_filled(lines[-1], 1)
    is_start = source.start(first) == first and not source.closers[first] and not source.quoted[first]
    return is_start and below < len(source) and source.parents[first] == source.parents[below]


def out_of_order(layout: Layout, chance: Random) -> bool:
    draft, hunks = layout.draft, layout.hunks
    if len(hunks) < 2 or not all(draft.changes_in(hunk) and is_placed(draft, hunk) for hunk in hunks):
        return False
    layout.order.insert(0, layout.order.pop(chance.randrange(1, len(hunks))))
    return True


def dropped_comments(layout: Layout, chance: Random) -> bool:
    """All the context's comments are left out, under an instruction that gives no reason to delete one."""
    draft, script = layout.draft, layout.draft.script
    if not draft.instruction or _REMOVES.search(draft.instruction) or _COMMENTS.search(draft.instruction):
        return False
    if any(_is_old_comment(script, row) for change in script.changes for row in script.removed(change)):
        return False
    whole = [block.rows for block in script.changed if draft.shows(range(block.header, block.rows.stop))]
    for hunk in layout.hunks:
        rows = list(filter(script.is_filled, hunk))
        for is_comment, group in groupby(rows, lambda row: _is_old_comment(script, row)):
            if not is_comment:
                continue
            run = list(group)
            first, last = rows.index(run[0]), rows.index(run[-1])
            beside = [script.rows[row].is_kept for row in rows[max(first - 1, 0) : first] + rows[last + 1 : last + 2]]
            # Elsewhere a comment may be what places the hunk, or what a change lies above or below.
            if beside != [True, True] or not any(run[0] in block for block in whole):
                return False
            layout.skipped.update(range(run[0], run[-1] + 1))
    # A single one that is missing reads as deleted; only several show a habit.
    return sum(row - 1 not in layout.skipped for row in layout.skipped) > 1


def _is_old_comment(script: Script, row: int) -> bool:
    line = script.rows[row].old
    return line != NO_LINE and script.old.kinds[line] is Kind.COMMENT


def dedented(layout: Layout, chance: Random) -> bool:
    """Written from the margin. Context shows the true depth, unless depth is what changes."""
    script = layout.draft.script
    rows = [row for hunk in layout.hunks for row in script.kept(hunk) + script.added(hunk)]
    texts = [script.rows[row].text for row in rows]
    margin = min((text[: len(text) - len(text.lstrip())] for text in texts), key=len, default="")
    is_quoted = any(script.new.quoted[script.rows[row].new] for row in rows)
    moves = any(
        {script.rows[row].text.strip() for row in script.removed(change)}
        & {script.rows[row].text.strip() for row in script.added(change)}
        for change in script.changes
    )
    if is_quoted or moves or script.language.markup or not all(map(script.kept, layout.hunks)):
        return False
    layout.margin = margin
    return bool(margin) and all(text.startswith(margin) for text in texts)
