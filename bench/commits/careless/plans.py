"""Ways to choose what a snippet shows. Each fills a draft, and says whether it suits the edit."""

from random import Random

from bench.commits.careless.draft import ABOVE, BELOW, Draft
from bench.commits.careless.reader import doubts
from bench.commits.careless.script import Block, Script, likeness

_LONGEST_FILE = 150  # lines, that is sent whole
_LONGEST_DEFINITION = 90
_LONGEST_HEADER = 8
_MOST_REPAIRS = 12
_LOOKALIKE = 75  # percent


def settle(draft: Draft) -> bool:
    """Add context until a reader has no doubt left, if that can be done."""
    for attempt in range(_MOST_REPAIRS):
        if not (found := doubts(draft)):
            return True
        for hunk, side in found:
            draft.widen(hunk, side or (ABOVE, BELOW)[attempt % 2])
    return False


def _surround(draft: Draft, chance: Random, changes: list[range]) -> None:
    for change in changes:
        for side in (ABOVE, BELOW):
            draft.widen(change, side, chance.choice((1, 2, 2, 3, 3, 4)))


def _finish(draft: Draft, chance: Random, told: list[range]) -> bool:
    """Give ordinary context to the changes that the plan did not deal with."""
    done = [change for rows in told for change in draft.changes_in(rows)]
    _surround(draft, chance, [change for change in draft.script.changes if change not in done])
    return bool(told) and settle(draft)


def both_sides(draft: Draft, chance: Random) -> bool:
    _surround(draft, chance, draft.script.changes)
    draft.close_gaps(chance.choice((3, 6, 12)))
    return settle(draft)


def one_side(draft: Draft, chance: Random) -> bool:
    side = chance.choice((ABOVE, ABOVE, BELOW))
    for change in draft.script.changes:
        draft.widen(change, side, chance.randint(1, 3))
    draft.close_gaps(3)
    return settle(draft) and any(draft.sides(hunk) == 1 for hunk in draft.hunks())


def no_context(draft: Draft, chance: Random) -> bool:
    draft.close_gaps(chance.randint(2, 5))
    return settle(draft) and any(draft.sides(hunk) == 0 for hunk in draft.hunks())


def one_stretch(draft: Draft, chance: Random) -> bool:
    """Everything from the first change to the last."""
    rows = range(draft.script.changes[0].start, draft.script.changes[-1].stop)
    draft.show(rows)
    for side in (ABOVE, BELOW):
        draft.widen(rows, side, chance.randint(0, 3))
    return len(draft.script.kept(rows)) <= _LONGEST_DEFINITION // 2 and settle(draft)


def whole_file(draft: Draft, chance: Random) -> bool:
    draft.show(range(len(draft.script.rows)))
    draft.is_whole_file = True
    return len(draft.script.new) <= _LONGEST_FILE and not doubts(draft)


def signs(draft: Draft, chance: Random) -> bool:
    draft.has_signs = True
    for change in draft.script.changes:
        for side in (ABOVE, BELOW):
            draft.widen(change, side, chance.randint(0, 2))
    draft.close_gaps(2)
    if draft.script.language.signed_text or not settle(draft):
        return False
    return not any(draft.script.rows[row].text.startswith(("+", "-")) for row in draft.context)


def restated(draft: Draft, chance: Random) -> bool:
    """Each changed function whole, and nothing around it."""
    script = draft.script
    blocks = [block for block in script.changed if len(block.rows) <= _LONGEST_DEFINITION]
    functions = [block for block in blocks if script.new.is_function(script.rows[block.header].new)]
    innermost = [block for block in blocks if not any(_holds(block, other) for other in blocks)]
    chosen = functions + [block for block in innermost if block not in functions]
    for block in chosen:
        draft.show(block.rows if chance.random() < 0.5 else range(block.header, block.rows.stop))
    return _finish(draft, chance, [block.rows for block in chosen])


def _holds(block: Block, other: Block) -> bool:
    return other is not block and other.header in block.rows


def renamed(draft: Draft, chance: Random) -> bool:
    """Each renamed definition whole, with nothing but the instruction to say which it replaces."""
    blocks = [block for block in draft.script.renamed if " " not in f"{block.old_name}{block.new_name}"]
    draft.renamed = [block for block in blocks if len(block.rows) <= _LONGEST_DEFINITION][:3]
    for block in draft.renamed:
        draft.show(block.rows)
        wording = chance.choice(("Rename `{}` to `{}`.", "Replace {} with {}.", "`{}` is now called `{}`."))
        draft.say(wording.format(block.old_name, block.new_name))
    return _finish(draft, chance, [block.rows for block in draft.renamed])


def header_path(draft: Draft, chance: Random) -> bool:
    """The headers around each change, with markers inside."""
    script, old = draft.script, draft.script.old
    closes, headers = chance.random() < 0.6, set[int]()
    for change in script.changes:
        source, row_of, first = script.first_line(change)
        named = [line for line in source.ancestors(first) if source.head(line)]
        headers.update(script.rows[row_of[line]].old for line in named if script.rows[row_of[line]].is_kept)
        draft.widen(change, ABOVE, chance.randint(0, 2))
        draft.widen(change, BELOW, chance.randint(0, 2))
    for header in headers:
        last = header
        while last < min(header + _LONGEST_HEADER, old.ends[header]) and (
            old.lines[last].rstrip().endswith(("(", ",")) or old.lines[last + 1].strip().startswith((")", "{"))
        ):
            last += 1
        draft.show(range(script.row_of_old[header], script.row_of_old[last] + 1))
        if closes and old.closes(old.ends[header]) == header:
            draft.show(range(end := script.row_of_old[old.ends[header]], end + 1))
    return settle(draft) and any(not draft.changes_in(hunk) for hunk in draft.hunks())


def open_block(draft: Draft, chance: Random) -> bool:
    """From a function's header to just past the change, and no further."""
    script = draft.script
    blocks = [block for block in script.changed if script.new.is_function(script.rows[block.header].new)]
    told = []
    for block in blocks:
        rows = range(block.header, draft.changes_in(block.rows)[-1].stop)
        if 0 < len(rows) <= _LONGEST_DEFINITION // 2:
            draft.show(rows)
            draft.widen(rows, BELOW, chance.randint(0, 3))
            told.append(rows)
    is_sound = _finish(draft, chance, told)
    return is_sound and any(block.header in draft.context and not draft.shows(block.rows) for block in blocks)


def omission(draft: Draft, chance: Random) -> bool:
    return any(map(draft.script.is_deletion, draft.script.changes)) and both_sides(draft, chance)


def stated_deletion(draft: Draft, chance: Random) -> bool:
    """Whole definitions go that the snippet does not mention. It must have some other change to show."""
    script = draft.script
    for change in filter(script.is_deletion, script.changes):
        blocks = _filling(script.gone, script.removed(change))
        if 0 < len(blocks) <= 3 and not script.language.prose:
            draft.stated.append(change)
            wording = chance.choice(("Remove {}.", "Delete {}.", "Also drop {}, no longer needed."))
            draft.say(wording.format(" and ".join(f"`{block.old_name}`" for block in blocks)))
    others = [change for change in script.changes if change not in draft.stated]
    return bool(others) and _finish(draft, chance, draft.stated) and _stand_alone(draft, draft.stated)


def _filling(blocks: list[Block], rows: list[int]) -> list[Block]:
    """The outermost of the blocks that these rows consist of, or none if there is more to the rows."""
    inside = [block for block in blocks if block.header in rows]
    is_filled = all(any(row in block.rows for block in inside) for row in rows)
    return [block for block in inside if is_filled and not any(_holds(other, block) for other in inside)]


def _stand_alone(draft: Draft, changes: list[range]) -> bool:
    rows = draft.script.rows
    hunks = [hunk for hunk in draft.hunks() if any(change.start in hunk for change in changes)]
    return not any(rows[row].is_kept for hunk in hunks for row in hunk)


def new_definition(draft: Draft, chance: Random) -> bool:
    return not draft.script.language.prose and _loose(draft, chance)


def new_section(draft: Draft, chance: Random) -> bool:
    return draft.script.language.prose and _loose(draft, chance)


def lookalike(draft: Draft, chance: Random) -> bool:
    """A new definition much like an old one, which stays."""
    blocks = [block for block in draft.script.fresh if _has_twin(draft.script, block)]
    return bool(blocks) and chance.choice((_loose, one_side))(draft, chance)


def _has_twin(script: Script, block: Block) -> bool:
    line = script.rows[block.header].new
    return any(likeness(script.old, other, script.new, line) >= _LOOKALIKE for other in script.old.definitions)


def _loose(draft: Draft, chance: Random) -> bool:
    script = draft.script
    for change in script.changes:
        blocks = [] if script.removed(change) else _filling(script.fresh, script.added(change))
        if blocks and all(_may_go_anywhere(script, block) for block in blocks):
            draft.loose.append(change)
            # Or the reader might take it for its twin renamed.
            if twins := [f"`{block.new_name}`" for block in blocks if _has_twin(script, block)]:
                draft.say(f"Add {' and '.join(twins)}.")
    return _finish(draft, chance, draft.loose) and _stand_alone(draft, draft.loose)


def _may_go_anywhere(script: Script, block: Block) -> bool:
    """Its order means nothing, and only one block of the file has members at its depth."""
    new, line = script.new, script.rows[block.header].new
    if new.language.prose:
        return True
    if new.definitions[line].kind == "variable" or new.language.spacing == "style":
        return False
    peers = [other for other in new.definitions if new.indents[other] == new.indents[line]]
    has_old_peer = any(script.rows[script.row_of_new[other]].is_kept for other in peers)
    return has_old_peer and len({new.parents[other] for other in peers}) == 1
