"""Deletions that a note asks for, and definitions that the snippet shows in a new place."""

import re
from typing import NamedTuple

from applier.align import costs, refusals
from applier.align.anchors import Anchors
from applier.align.hints import Hints, mentions
from applier.align.plan import Alignment, Choice
from applier.patterns import lazy
from applier.snippet.lines import Line, Role, Sign
from applier.snippet.markers import comment_body
from applier.snippet.read import Snippet
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.text import indent_of, with_indent

_FILLER = lazy(
    r"(?i)(?:re)?mov\w*|delet\w*|drop\w*|the|an?|old|was|were|is|are|has|have|been|here|this|these|that|now|and|"
    r"lines?|calls?|fields?|columns?|tags?|imports?|methods?|functions?|rules?|keys?|entry|blocks?|unused|entirely"
    r"|routes?|endpoints?|handlers?|services?|steps?|sections?|tests?|options?|propert(?:y|ies)"
)
_REASON = lazy(r"\b(?:use|see|replaced by|in favou?r of|to|into|from|after|before|since|because)\b")
_CODE_NAME = lazy(r"\w*(?:_|[a-z][A-Z])\w*")


def with_spacing(source: Source, lines: range) -> list[int]:
    """A block's lines, and the blank lines that set it off on one side."""
    start, stop = source.above_blanks(lines.start), lines.stop
    while stop < len(source) and source.is_blank(stop):
        stop += 1
    last_in_block = stop == len(source) or source.indents[stop] < source.indents[lines.start]
    first_in_block = start == 0 or source.opens(start - 1)
    takes_above = last_in_block or (not first_in_block and lines.start - start < stop - lines.stop)
    return list(range(start, lines.stop) if takes_above else range(lines.start, stop))


def named_definitions(alignment: Alignment, row: int) -> list[int]:
    note, source = _REASON.split(alignment.snippet.rows[row].text)[0], alignment.source
    return [
        line
        for line, definition in source.definitions.items()
        if mentions(note, definition.short_name)
        and line not in alignment.row_of
        and not _FILLER.fullmatch(definition.short_name)
    ]


def noted_removal(alignment: Alignment, row: int, lines: range) -> Choice:
    """What a removal note beside a marker deletes, of the lines that the marker would keep."""
    source, snippet = alignment.source, alignment.snippet
    named = named_definitions(alignment, row)
    found = [line for line in named if line in lines] or named
    names = [source.definitions[line].short_name for line in found]
    note = re.split(r"[,;]| - |\b(?:use|see|from|since|because)\b", comment_body(snippet.rows[row].text) or "")[0]
    words = [word.lower() for word in re.findall(r"\w+", note) if not _FILLER.fullmatch(word)]
    if not found and source.language.keyed:
        found = [line for word in words for line in source.headed(word) if line in lines]
        names = [""] * len(found)
    if not found and words:
        found = [
            line for line in lines if source.is_code(line) and all(word in source.keys[line].lower() for word in words)
        ]
        found = [line for line in found if not any(up in found for up in source.ancestors(line))]
        names = [""] * len(found)
    lists_several = re.search(r",|\band\b|&", snippet.rows[row].text) and len(set(names)) == len(names)
    if named and lists_several:
        others = _other_items(alignment, row, found, lines)
        if any(len(places) > 1 for places in others):
            return Choice(costs.FAULT, fault=refusals.vague_removal(alignment, row, max(others, key=len)))
        found = sorted({*found, *(line for places in others for line in places)})
    if len(found) == 1 or (found and lists_several):
        elsewhere = costs.BACKWARD * (found[0] not in lines)
        return Choice(elsewhere, [line for own in _joined(source, found) for line in with_spacing(source, own)])
    # A note that names one thing, which the file does not have, was carried out before.
    is_name = (len(words) == 1 and not re.search(r"(?i)\b(?:the|old|some|all) \w+\W*$", note)) or re.search(
        r"\w_\w|[a-z][A-Z]|\(\)", note
    )
    gone_already = not found and is_name and any(word not in source.text.lower() for word in words)
    if gone_already and not alignment.edited_rows:
        return Choice()
    return Choice(costs.FAULT, fault=refusals.vague_removal(alignment, row, found))


def _joined(source: Source, headers: list[int]) -> list[range]:
    """The blocks' extents. Neighbours are one, so that they leave one gap."""
    extents: list[range] = []
    for own in map(source.extent, sorted(headers)):
        follows = bool(extents) and source.above_blanks(own.start) == extents[-1].stop
        extents.append(range(extents.pop().start, own.stop) if follows else own)
    return extents


def _other_items(alignment: Alignment, row: int, found: list[int], lines: range) -> list[list[int]]:
    """For each name in a note's list that is no definition, the statements beside the found ones that have it."""
    source = alignment.source
    listed = _REASON.split(alignment.snippet.rows[row].text)[0]
    names = set(_CODE_NAME.findall(listed)) - {definition.short_name for definition in source.definitions.values()}
    beside = [line for line in lines if source.parents[line] == source.parents[found[0]] and source.is_code(line)]
    return [[line for line in beside if line not in found and mentions(source.keys[line], name)] for name in names]


class Move(NamedTuple):
    """The hypothesis that some definitions leave their place for the one where the snippet shows them."""

    rows: frozenset[int] = frozenset()
    deleted: tuple[int, ...] = ()
    cost: float = 0.0


def with_moved_bodies(snippet: Snippet, source: Source, hints: Hints) -> Snippet:
    """A definition that moves takes its body along, so a marker for that body becomes the file's lines."""
    rows = list(snippet.rows)
    for header, definition in reversed(snippet.definitions.items()):
        homes, end = source.find(snippet.lines[header]), snippet.ends[header]
        body = range(header + 1, end if snippet.closes(end) == header else min(header + 2, len(rows)))
        elided = len(body) == 1 and snippet.has(Role.MARKER, body) and (end == header or end == body.stop)
        if elided and len(homes) == 1 and hints.moves(definition.short_name):
            shift = snippet.indents[header] - source.indents[homes[0]]
            rows[body.start : body.stop] = [
                Line(
                    with_indent(text, indent_of(text) + shift, tabs=source.uses_tabs) if text else "",
                    rows[header].number,
                )
                for text in source.lines[homes[0] + 1 : source.inside_end(homes[0])]
            ]
    return snippet if rows == snippet.rows else Snippet(rows, source)


def possible_moves(anchors: Anchors) -> list[Move]:
    snippet = anchors.snippet
    singles = [move for header in snippet.definitions if (move := _move_of(anchors, header))][:6]
    asked = [move for move, evident in singles if evident]
    together = Move(
        frozenset().union(*(move.rows for move in asked)),
        tuple(line for move in asked for line in move.deleted),
        sum(move.cost for move in asked),
    )
    return [move for move, _ in singles] + [together] * (len(asked) > 1)


def _move_of(anchors: Anchors, header: int) -> tuple[Move, bool] | None:
    source, snippet, hints = anchors.source, anchors.snippet, anchors.hints
    definition = snippet.definitions[header]
    homes = source.defined.get(definition.name, [])
    homes = [line for line in homes if line in anchors.snippet.places[header]] if len(homes) > 1 else homes
    if len(homes) != 1 or not anchors.snippet.is_whole(header) or snippet.sign(header) is not Sign.NONE:
        return None
    rows, home = snippet.extent(header), source.extent(homes[0])
    evident = hints.moves(definition.short_name) or any(
        mentions(note, definition.short_name) for note in hints.removals
    )
    if not (evident or _is_out_of_place(anchors, header, homes[0])):
        return None
    old_keys = set(source.keys[home.start : home.stop])
    kept = [row for row in snippet.filled(rows) if snippet.keys[row] in old_keys]
    edited = len(kept) < len(snippet.filled(rows))
    edited |= snippet.indents[header] != source.indents[homes[0]] or header in anchors.new.definitions
    if edited and not evident:
        return None
    cost = -costs.EVIDENT if evident else costs.MOVE * (not hints.moves_something)
    credit = sum(anchors.gains.get(row, 0.0) + costs.CLOSER_GAIN * snippet.closers[row] for row in kept)
    return Move(frozenset(rows), tuple(with_spacing(source, home)), cost - credit), evident


def _is_out_of_place(anchors: Anchors, header: int, home: int) -> bool:
    """Whether the context in a definition's hunk contradicts its place in the file."""
    source, snippet = anchors.source, anchors.snippet
    rows, hunk = snippet.extent(header), snippet.hunk_at(header)
    sides = (range(rows.start - 1, hunk.start - 1, -1), range(rows.stop, hunk.stop))
    above, below = (
        next((snippet.places[row][0] for row in side if len(snippet.places[row]) == 1), None) for side in sides
    )
    if (above is not None and above > source.ends[home]) or (below is not None and below < source.start(home)):
        return True
    if above is None or below is None or above < home < below or source.language.markup:
        return False
    # Between two neighbours in its own block, it can only have moved.
    block = next((up for up in source.ancestors(below) if source.indents[up] < source.indents[home]), NO_LINE)
    return source.code_count(above + 1, below) <= 3 and block == source.parents[home]
