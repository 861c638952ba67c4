"""Drafts that no reader is asked about: often only what the code means tells what such a snippet replaces.

They are no fair test, but a model learns from them.
"""

from random import Random

from bench.commits.careless.draft import ABOVE, BELOW, Draft
from bench.commits.careless.script import Script
from bench.commits.careless.telling import instruction

_THIN_CONTEXTS = ((0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (1, 1), (1, 1), (2, 1), (2, 2))  # above, below
_LONGEST_STRETCH = 40  # rows, from a change to the edge of its block
_NEAR, _EDGE, _STRETCH = "near", "edge", "stretch"  # what is shown on one side: thin context, the block's edge, or all
_REACHES = (
    *[(_STRETCH, _STRETCH)] * 3,
    *[(_STRETCH, _NEAR)] * 2,
    (_NEAR, _STRETCH),
    *[(_EDGE, _NEAR)] * 2,
    (_EDGE, _EDGE),
    (_EDGE, _STRETCH),
)
_TOLD = 0.6  # how often the instruction is an agent's


def thin(draft: Draft, chance: Random) -> bool:
    for change in draft.script.changes:
        _widen(draft, change, *chance.choice(_THIN_CONTEXTS))
    return _finish(draft, chance)


def by_blocks(draft: Draft, chance: Random) -> bool:
    """Each change reaches for the edges of some block around it, be that a function, a loop or a branch."""
    script, (upwards, downwards), is_in_a_block = draft.script, chance.choice(_REACHES), False
    for change in script.changes:
        above, below = chance.choice(_THIN_CONTEXTS)
        if blocks := _blocks_around(script, change):
            block, is_in_a_block = chance.choice(blocks[:3]), True
            above *= not _reach(draft, range(block.start, change.start), block.start, upwards)
            below *= not _reach(draft, range(change.stop, block.stop), block[-1], downwards)
        _widen(draft, change, above, below)
    return is_in_a_block and _finish(draft, chance)


def _blocks_around(script: Script, change: range) -> list[range]:
    """In rows, innermost first."""
    source, row_of, line = script.first_line(change)
    headers = sorted({*source.ancestors(line), *[line] * (source.ends[line] > line)}, reverse=True)
    return [range(row_of[header], row_of[source.ends[header]] + 1) for header in headers]


def _reach(draft: Draft, between: range, edge: int, reach: str) -> bool:
    """Whether the change needs no other context on this side."""
    is_whole = reach == _STRETCH and len(between) <= _LONGEST_STRETCH
    if reach != _NEAR:
        draft.show(between if is_whole else range(edge, edge + 1))
    return is_whole


def _widen(draft: Draft, change: range, above: int, below: int) -> None:
    """A deletion shows only between two lines that stay."""
    for side, count, beside in ((ABOVE, above, change.start - 1), (BELOW, below, change.stop)):
        draft.widen(change, side, max(count, draft.script.is_deletion(change) and beside not in draft.context))


def _finish(draft: Draft, chance: Random) -> bool:
    script, new = draft.script, draft.script.new
    known = {*script.old.defined, *(block.new_name for block in script.renamed)}
    # A diff may take a new definition's first or last lines for an old one's, but its writer spells them out.
    for line in (lines[0] for name, lines in new.defined.items() if name not in known):
        draft.show(range(script.row_of_new[new.start(line)], script.row_of_new[new.ends[line]] + 1))
    draft.close_gaps(chance.choice((2, 4, 8)))
    if chance.random() < _TOLD:
        draft.instruction = instruction(draft.script, draft.instruction, chance)
    return True
