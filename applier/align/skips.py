"""Code left out with no marker is deleted, unless the marker was forgotten. This prices both readings."""

import math

from applier.align import costs
from applier.align.likeness import resemblance
from applier.align.plan import Alignment, Gap
from applier.align.search import crosses
from applier.patterns import lazy
from applier.snippet.lines import Role
from applier.syntax.outline import NO_LINE

_LONG = 20
_NEIGHBOURS = 4  # the most lines of context that a deletion is usually given on one side
_LITERAL = lazy(r"(?:[=:(,\[]|^|\breturn|\bdefault)\s*[{\[]$")


def skipped_definitions(alignment: Alignment, gap: Gap) -> list[int]:
    """Outermost definitions that lie whole in the gap. Those local to a function are just its statements."""
    source, found = alignment.source, [NO_LINE]
    for line in gap.lines:
        whole = line in source.definitions and source.ends[line] < gap.below.line
        if whole and (found[-1] == NO_LINE or line > source.ends[found[-1]]):
            owner = next((up for up in source.ancestors(line) if source.is_function(up)), NO_LINE)
            found += [line] if owner == NO_LINE else []
    return found[1:]


def delete_and_keep_costs(alignment: Alignment, gap: Gap) -> tuple[float, float]:
    source, snippet = alignment.source, alignment.snippet
    length = source.code_count(gap.lines.start, gap.lines.stop)
    added = snippet.filled(gap.rows)
    delete, keep = costs.DELETE + math.log(length), costs.JUMP - costs.EDIT * (not added)
    if snippet.has(Role.REMOVAL, gap.rows):
        return costs.DELETE, costs.DELETE + costs.EVIDENT
    if snippet.has(Role.NOTE, gap.rows):
        keep = min(keep, costs.DELETE) if length > 2 * len(added) + 2 else keep
    idle = costs.IDLE * sum(not edited for edited in _sides_edited(alignment, gap))
    delete += costs.CROSSING * crosses(alignment.anchors, gap.above, gap.below.row, gap.below.line)
    doubt = costs.ONE_SIDED * _open_sides(alignment, gap)
    delete += doubt
    keep += doubt
    if _enters_unseen(alignment, gap):
        return delete + costs.EVIDENT + 2, keep + idle / 2
    if not added and _marker_covers(alignment, gap):
        return costs.DELETE + costs.EVIDENT, costs.DELETE + 1
    if definitions := skipped_definitions(alignment, gap):
        delete, keep = _definition_costs(alignment, gap, definitions)
        return delete + doubt, keep + doubt
    if (path := _path_costs(alignment, gap)) is not None:
        return path
    if _is_restated(alignment, gap) or _comes_again(alignment, gap):
        return delete - doubt, keep + costs.EVIDENT
    return delete, keep + idle + (2 if length < _LONG else 0)


def _marker_covers(alignment: Alignment, gap: Gap) -> bool:
    """A closer right under a marker may as well end the last of the skipped blocks, as context for the edit below."""
    source, snippet, above = alignment.source, alignment.snippet, gap.above
    hunk, last = snippet.hunk_at(above.row), source.previous_code(gap.below.line)
    if not hunk.start or not all(snippet.closers[row] for row in snippet.filled(range(hunk.start, above.row + 1))):
        return False
    if (source.keys[last], source.indents[last]) != (source.keys[above.line], source.indents[above.line]):
        return False
    blocks = (line for line in gap.lines if source.parents[line] == source.parents[gap.below.line])
    if any(alignment.hints.removes(name.strip("\"'")) for name in map(source.head, blocks) if name):
        return False
    return _sides_edited(alignment, gap)[1] or len(snippet.filled(range(gap.below.row, hunk.stop))) > _NEIGHBOURS


def _open_sides(alignment: Alignment, gap: Gap) -> int:
    """On how many sides of the gap the hunk ends in something other than context."""
    snippet = alignment.snippet
    rows = snippet.filled(snippet.hunk_at(gap.above.row))
    exact = {anchor.row for anchor in alignment.anchored if anchor.exact or anchor.row in snippet.definitions}
    opener = snippet.closes(rows[-1])
    if opener != NO_LINE and alignment.line_of.keys().isdisjoint(range(opener, rows[-1])):
        exact.discard(rows[-1])  # it closes a new block, and would be there wherever that block went
    solid = {anchor.row for anchor in alignment.anchored if anchor.row in exact and anchor.gain > 4}
    above, below = [row for row in rows if row <= gap.above.row], [row for row in rows if row >= gap.below.row]
    return sum(edge not in exact and solid.isdisjoint(side) for edge, side in ((rows[0], above), (rows[-1], below)))


def _sides_edited(alignment: Alignment, gap: Gap) -> tuple[bool, bool]:
    """Whether the rows on each side of the gap have an edit of their own to be there for."""
    hunk = alignment.snippet.hunk_at(gap.above.row)
    edited = alignment.edited_rows
    # A block that ends or begins at the gap may have its edit beyond a marker.
    opened = alignment.snippet.closes(gap.above.row)
    before = range(hunk.start if opened == NO_LINE else min(opened, hunk.start), gap.below.row)
    after = range(gap.below.row, max(hunk.stop, alignment.snippet.ends[gap.below.row] + 1))
    own = {gap.below.row} if gap.below.exact else set()
    return not edited.isdisjoint(before), not (edited - own).isdisjoint(after)


def _enters_unseen(alignment: Alignment, gap: Gap) -> bool:
    """Deleting would take a definition's header and leave the rest of its body."""
    source, snippet = alignment.source, alignment.snippet
    entered = [up for up in source.ancestors(gap.below.line) if up in gap.lines and up in source.definitions]
    if not entered:
        return False
    replaced = any(row in gap.rows for row in snippet.ancestors(gap.below.row))
    unwrapped = gap.below.shift != gap.above.shift
    return not replaced and not unwrapped


def _is_restated(alignment: Alignment, gap: Gap) -> bool:
    """Whether the gap lies in a function that the snippet shows from start to end."""
    source = alignment.source
    first = source.next_code(gap.above.line)
    headers = (alignment.row_of.get(up) for up in source.ancestors(first) if source.is_function(up))
    return alignment.is_whole_file or any(
        header is not None
        and alignment.snippet.is_whole(header)
        and source.ends[alignment.line_of[header]] >= gap.lines[-1] - 2
        for header in headers
    )


def _comes_again(alignment: Alignment, gap: Gap) -> bool:
    """Whether the snippet has the gap's code among its new rows, so that it has moved."""
    source, snippet = alignment.source, alignment.snippet
    new = {snippet.keys[row] for row in snippet.hunk_at(gap.above.row) if row not in alignment.line_of}
    old = [source.keys[line] for line in gap.lines if source.is_code(line) and not source.closers[line]]
    return len(old) > 1 and sum(key in new for key in old) >= 0.75 * len(old)


def _definition_costs(alignment: Alignment, gap: Gap, definitions: list[int]) -> tuple[float, float]:
    source, snippet, hints = alignment.source, alignment.snippet, alignment.hints
    shown = {snippet.definitions[row].name for row in snippet.definitions if row not in alignment.line_of}
    shown |= {name for row in alignment.edited_rows if snippet.indents[row] == 0 and (name := snippet.head(row))}

    def is_evident(line: int) -> bool:
        definition = source.definitions[line]
        named = hints.removes(definition.short_name) or hints.renames(definition.short_name)
        return named or definition.name in shown

    if all(map(is_evident, definitions)):
        return costs.DELETE, costs.DELETE + costs.EVIDENT + costs.DANGLING / 2
    if all(is_evident(line) or _is_replaced(alignment, gap, line) for line in definitions):
        return costs.DELETE + 1, costs.DELETE + costs.EVIDENT
    if alignment.is_whole_file:
        return costs.DELETE, costs.DELETE + costs.EVIDENT
    if any(hints.removes(source.definitions[line].short_name) for line in definitions):
        return costs.DELETE + costs.EVIDENT, costs.DELETE + 1  # it names others, not these
    parent = source.parents[definitions[0]]
    shows_path = gap.above.line == parent or source.closes(gap.below.line) == parent != NO_LINE
    sides = _sides_edited(alignment, gap)
    if all(sides) or (any(sides) and shows_path and not hints.removes_something):
        return costs.DELETE + costs.EVIDENT, costs.DELETE + 1
    if any(sides):
        return costs.DELETE + 2 + math.log(len(definitions)) - 2 * hints.removes_something, costs.DELETE + 2
    return costs.DELETE + 1 - 2 * hints.removes_something, costs.DELETE + 1 + 2 * costs.IDLE


def _is_replaced(alignment: Alignment, gap: Gap, header: int) -> bool:
    """Whether a new definition in the gap is this one under another name."""
    source, snippet = alignment.source, alignment.snippet
    old = source.block_key(header)
    new = (snippet.block_key(row) for row in gap.rows if row in snippet.definitions)
    return any(resemblance(text, old, source) > 0.6 for text in new)


def may_be_resent(alignment: Alignment, gap: Gap) -> bool:
    """Whether the gap's code would be kept if the rows around it were new: they are more than its neighbours."""
    source, snippet = alignment.source, alignment.snippet
    if skipped_definitions(alignment, gap):
        hunk = snippet.hunk_at(gap.above.row)
        sides = (range(hunk.start, gap.below.row), range(gap.below.row, hunk.stop))
        shows_path = [
            gap.above.line == source.parents[source.next_code(gap.above.line)],
            snippet.closers[gap.below.row],
        ]

        def could_be_edited(rows: range) -> bool:
            whole = any(
                row in snippet.definitions and snippet.ends[row] > row and snippet.is_whole(row) for row in rows
            )
            return whole or sum(snippet.is_code(row) and not snippet.is_weak(row) for row in rows) > _NEIGHBOURS

        edits = list(map(could_be_edited, sides))
        return all(edit or path for edit, path in zip(edits, shows_path)) or bool(alignment.hints.instruction)
    header, children = _container_around(alignment, gap)
    if not children or not snippet.is_whole(header):
        return False
    left_out = sum(source.parents[line] == alignment.line_of[header] and not source.closers[line] for line in gap.lines)
    return all(snippet.ends[row] > row for row in children) or (
        all(map(snippet.head, children)) and len(children) <= left_out + 1
    )


def _container_around(alignment: Alignment, gap: Gap) -> tuple[int, list[int]]:
    """The row of the mapping or element that the gap lies in, and its children's; none if it is not shown."""
    source, snippet = alignment.source, alignment.snippet
    block = source.parents[source.next_code(gap.above.line)]
    header = alignment.row_of.get(block)
    if header is None or source.is_function(block) or alignment.is_whole_file:
        return NO_LINE, []
    code = source.lexed[block].bare
    if not (source.language.keyed or block in source.definitions or code.startswith("<") or _LITERAL.search(code)):
        return NO_LINE, []
    rows = filter(snippet.is_code, range(header + 1, snippet.inside_end(header)))
    return header, [row for row in rows if snippet.parents[row] == header and not snippet.closers[row]]


def _path_costs(alignment: Alignment, gap: Gap) -> tuple[float, float] | None:
    """A mapping or an element that shows only its edited parts keeps the others."""
    source, snippet, line_of = alignment.source, alignment.snippet, alignment.line_of
    _, children = _container_around(alignment, gap)

    def leads_to_edit(row: int) -> bool:
        inner = range(row + 1, snippet.ends[row] + 1)
        return row in line_of and (not alignment.edited_rows.isdisjoint(inner) or snippet.has(Role.MARKER, inner))

    def is_new(row: int) -> bool:
        return row not in line_of or snippet.keys[row] != source.keys[line_of[row]]

    if not children or not all(leads_to_edit(row) or is_new(row) for row in children):
        return None
    doubt = costs.EVIDENT * (not alignment.hints.removes_something)
    if any(map(leads_to_edit, children)) and (source.language.keyed or not snippet.filled(gap.rows)):
        return costs.DELETE + doubt, costs.DELETE
    if all(map(snippet.head, children)):
        versions = all(row in line_of and snippet.head(row) == source.head(line_of[row]) for row in children)
        return costs.DELETE + (doubt if versions else 0.5), costs.DELETE + (not versions)
    return None
