"""The costs that can only be seen in a whole reading."""

from itertools import pairwise

from applier.align import costs, doubles, leftovers
from applier.align.outcome import Outcome
from applier.align.plan import Alignment
from applier.snippet.lines import Role
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD

# A best reading with any of these may be only the least bad one.
ODDITIES = ("idle", "duplicate", "stray", "dangling", "unbound", "dead", "parted", "overwritten", "unheeded",
            "disordered", "orphaned")  # fmt: skip


def whole_costs(outcome: Outcome, *, clashes: bool) -> dict[str, float]:
    hunks = range(len(outcome.by_hunk))
    return {
        "idle": costs.IDLE * sum(not outcome.edits(hunk) and not _shows_the_way(outcome, hunk) for hunk in hunks),
        "named": named_cost(outcome.alignment),
        "lookalike": _lookalikes(outcome),
        "unheeded": costs.EVIDENT * bool(unheeded(outcome)),
        "overwritten": costs.OVERWRITE * _overwritten(outcome),
        "supplanted": costs.EVIDENT * _supplanted(outcome),
        "disordered": costs.BACKWARD * _disordered(outcome),
        "marooned": costs.EVIDENT * _marooned(outcome),
        "conflict": costs.HORIZON * clashes,
        "duplicate": costs.DUPLICATE * (doubles.duplicate_names(outcome) + doubles.repeated_runs(outcome)),
        "stray": costs.STRAY * doubles.stray_edges(outcome),
        "dangling": costs.DANGLING * (leftovers.has_dangling_name(outcome) or leftovers.has_lost_imports(outcome)),
        "orphaned": costs.STRAY * leftovers.orphaned_neighbours(outcome),
        "unbound": costs.DEAD_CODE * leftovers.has_unbound_variable(outcome),
        "dead": costs.DEAD_CODE * leftovers.has_dead_statement(outcome),
        "parted": costs.DUPLICATE * leftovers.parted_comments(outcome),
    }


def unheeded(outcome: Outcome) -> list[int]:
    """Definitions that the instruction says to remove, and that the reading keeps out of sight."""
    hints = outcome.alignment.hints
    definitions = outcome.source.definitions.items() if hints.removes_something else ()
    return [line for line, found in definitions if outcome.is_hidden(line) and hints.removes(found.short_name)]


def _overwritten(outcome: Outcome) -> int:
    """Lines, up to two, whose words are lost beside a marker, though the instruction only asks to add."""
    source, snippet, count = outcome.source, outcome.snippet, 0
    for rows, anchors in zip(snippet.hunks, outcome.by_hunk) if outcome.alignment.hints.only_adds else ():
        solid = [anchor.line for anchor in anchors if anchor.exact and not snippet.is_weak(anchor.row)]
        words = {word for row in rows for word in WORD.findall(snippet.keys[row])}
        lines = range(anchors[0].line, anchors[-1].line + 1) if anchors and not snippet.sign(rows[0]).value else ()
        for line in outcome.deleted.intersection(lines):
            framed = bool(solid) and solid[0] < line < solid[-1]
            olds = (word for word in WORD.findall(source.keys[line]) if not word.isdigit())
            lost = (old for old in olds if not any(new.startswith(old) for new in words))
            count += not framed and source.is_code(line) and any(lost)
    return min(count, 2)


def _supplanted(outcome: Outcome) -> int:
    """Named blocks that a hunk ends in under another name, with nothing to show that they are the file's."""
    source, snippet, hints, count = outcome.source, outcome.snippet, outcome.alignment.hints, 0
    for anchors in outcome.by_hunk:
        for anchor in reversed(anchors):
            row, line = anchor.row, anchor.line
            if anchor.exact and len(snippet.places[row]) == 1:
                break
            new, old = snippet.head(row), source.head(line)
            if new and old and new != old and snippet.opens(row) and not source.language.markup:
                asked = hints.renames(old.split(".")[-1]) or hints.removes(old)
                is_named = line in source.definitions or source.language.keyed
                count += is_named and not asked and not snippet.is_whole(row) and not _fits_below(outcome, row)
    return count


def _fits_below(outcome: Outcome, header: int) -> bool:
    """Whether a later hunk quotes the inside of this block."""
    snippet = outcome.snippet
    inside = range(snippet.hunk_at(header).stop, snippet.ends[header] + 1)
    return any(len(snippet.places[row]) == 1 and row in outcome.alignment.line_of for row in inside)


def _disordered(outcome: Outcome) -> int:
    """Steps back in the file with no marker or note, by a writer who does use markers."""
    snippet = outcome.snippet
    if not snippet.has(Role.MARKER, range(len(snippet))):
        return 0
    steps = (gap for gap in outcome.alignment.gaps[1:-1] if gap.below.line <= gap.above.line)
    return sum(all(snippet.rows[row].role is Role.TEXT for row in gap.rows) for gap in steps)


def _marooned(outcome: Outcome) -> int:
    """Stretches between two forgotten markers that only resemble the file's lines, and name nothing."""
    chain, snippet = outcome.alignment.chain, outcome.snippet
    jumps = [index for index, choice in enumerate(outcome.choices) if choice.jumps]
    stretches = (chain[above + 1 : below + 1] for above, below in pairwise(jumps))
    return sum(not any(anchor.exact or snippet.head(anchor.row) for anchor in own) for own in stretches)


def _shows_the_way(outcome: Outcome, hunk: int) -> bool:
    """Whether a hunk opens or closes blocks for other hunks, or marks the block that the next one is in."""
    source, snippet, own = outcome.source, outcome.snippet, outcome.by_hunk[hunk]
    if [(anchor.row, anchor.line) for anchor in own] == [(0, 0)] and len(outcome.by_hunk) > 1:
        return True  # the file's first line, such as `<?php`
    following = next(iter(outcome.by_hunk[hunk + 1 : hunk + 2]), [])
    block = source.parents[own[-1].line] if own and following else NO_LINE
    if block != NO_LINE and own[-1].line < following[0].line <= source.ends[block]:
        return True
    rows = snippet.filled(snippet.hunks[hunk])
    headers = [anchor for anchor in own if anchor.row in snippet.definitions]
    if following and headers and headers[-1].row in snippet.ancestors(following[0].row):
        return headers[-1].line < following[0].line <= source.ends[headers[-1].line]
    return all(snippet.closers[row] for row in rows) or snippet.is_path(rows)


def named_cost(alignment: Alignment) -> float:
    """A gain for each block around a hunk that the instruction names, up to two a hunk."""
    source, hints, count = alignment.source, alignment.hints, 0
    for anchors in alignment.by_hunk if hints.instruction else ():
        around = {up for anchor in anchors for up in source.ancestors(anchor.line)}
        names = {source.definitions[up].short_name if up in source.definitions else source.head(up) for up in around}
        count += min(2, sum(hints.targets(name.strip("[]# .")) for name in names if name))
    return -costs.NAMED_GAIN * count


def _lookalikes(outcome: Outcome) -> float:
    """Takes back what anchors in a new-looking block gained: a copy would match as well."""
    snippet, cost = outcome.snippet, 0.0
    takes_definition = not outcome.deleted.isdisjoint(outcome.source.definitions)
    for block, prior in outcome.alignment.anchors.new.blocks.items():
        hunk = outcome.by_hunk[snippet.hunk_of[block.start]]
        if not (inside := [anchor for anchor in hunk if anchor.row in block]):
            continue
        code = list(filter(snippet.is_code, block))
        header = next((row for row in code if snippet.ends[row] == block[-1]), code[0])  # past any decorators
        deeper = any(anchor.shift > inside[0].shift for anchor in hunk if anchor.row not in block)
        wraps = deeper and header in outcome.inserted and not takes_definition
        share = costs.COPIED if header in snippet.definitions and not wraps else costs.REUSED
        telling = sum(anchor.gain for anchor in inside if anchor.exact and len(snippet.places[anchor.row]) == 1)
        credit = min(share * telling, costs.NEW_NAME / 2) if share == costs.COPIED else share * telling
        cost += prior + sum(max(anchor.gain, 0) for anchor in inside) - credit
    return cost
