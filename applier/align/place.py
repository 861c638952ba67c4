"""Where new rows go when a marker, not an anchor, is beside them."""

import re
from itertools import groupby

from applier.align import costs, refusals
from applier.align.plan import BLANK, Alignment, Choice, Gap, Insert
from applier.align.search import Anchor
from applier.snippet.lines import Role
from applier.syntax import heads
from applier.syntax.outline import NO_LINE, Kind
from applier.text import indent_of

_PREAMBLE = re.compile(r"""#!|package |<\?php|["']use \w+["']|#pragma once|#ifndef \w+_H|#define \w+_H\w*$""")
_MEMBER = re.compile(
    r"(?:async )?def \w+\((?:self|cls)\b|(?:public|private|protected|override) (?!.*\b(?:class|interface|enum|record)\b)|.*\bfn \w+.*\(&?(?:mut )?self\b"
)


def after_anchor(alignment: Alignment, anchor: Anchor, rows: list[int], start: int) -> Insert:
    """`start` is the line after the anchor, or after the lines that go with it."""
    source, snippet = alignment.source, alignment.snippet
    first = next(row for row in rows if not snippet.is_blank(row))
    depth, position = snippet.indents[first] + anchor.shift, start
    if not (snippet.is_docstring(first) or snippet.quoted[first]):
        while position < len(source) and (
            source.is_docstring(position) or (source.quoted[position] and source.is_blank(position))
        ):
            position += 1
    below = source.next_code(position - 1)
    continues = (
        snippet.closers[first] or snippet.quoted[first] or not snippet.is_code(anchor.row) or snippet.opens(rows[-1])
    )
    if below != NO_LINE and not continues and not source.quoted[below]:
        # The rows come after the whole of any block that the anchor leaves unfinished.
        blocks = [up for up in source.ancestors(below) if up < position and source.indents[up] >= depth]
        if (blocks and not source.language.section and not snippet.opens(first)) or (
            blocks and first in alignment.anchors.new_definitions
        ):
            position = source.ends[blocks[-1]] + 1
    return _spaced(alignment, position, rows, marker_above=False, marker_below=True)


def before_anchor(alignment: Alignment, anchor: Anchor, rows: list[int], floor: int) -> Choice:
    """Nothing is placed above line `floor`."""
    source, snippet = alignment.source, alignment.snippet
    filled = [row for row in rows if not snippet.is_blank(row)]
    last, position, deleted = filled[-1], max(source.start(anchor.line), floor), []
    touches = last == rows[-1]
    if touches and (snippet.is_decorator(last) or not snippet.is_code(anchor.row)):
        position = anchor.line if len(filled) == 1 or not snippet.is_code(last) else position
    elif touches and snippet.kinds[last] is Kind.COMMENT and anchor.line in source.definitions:
        deleted = [line for line in range(position, anchor.line) if source.kinds[line] is Kind.COMMENT]
    elif touches and snippet.kinds[last] is Kind.COMMENT and len(filled) == 1:
        position = anchor.line
    deeper = snippet.indents[filled[0]] > snippet.indents[anchor.row] or snippet.closers[filled[0]]
    if deeper or (not touches and not _stands_apart(alignment, filled) and not _blank_before(alignment, filled[0])):
        while position > floor and source.is_blank(position - 1):
            position -= 1
        while snippet.is_blank(rows[-1]) and position < len(source) and source.is_blank(position):
            rows = rows[:-1]
    return Choice(deleted=deleted, inserts=[_spaced(alignment, position, rows, marker_above=True, marker_below=False)])


def _blank_before(alignment: Alignment, row: int) -> bool:
    return row > 0 and alignment.snippet.rows[row - 1].is_blank


def _stands_apart(alignment: Alignment, rows: list[int]) -> bool:
    """Whether the rows are set off by blank lines, as definitions are."""
    snippet = alignment.snippet
    depth = min(snippet.indents[row] for row in rows)
    return any(row in snippet.definitions and snippet.indents[row] == depth and snippet.ends[row] > row for row in rows)


def _spaced(alignment: Alignment, position: int, rows: list[int], *, marker_above: bool, marker_below: bool) -> Insert:
    """Blank rows beside a marker only set the marker off, so the file's own spacing decides there."""
    source, snippet = alignment.source, alignment.snippet
    filled = [row for row in rows if not snippet.is_blank(row)]
    leading, trailing = rows.index(filled[0]), len(rows) - 1 - rows.index(filled[-1])
    body = rows[leading : len(rows) - trailing]
    top = min(filled, key=lambda row: snippet.indents[row])
    usual = (
        2
        if source.language.name == "python" and snippet.indents[top] == 0 and not _MEMBER.match(snippet.lexed[top].code)
        else 1
    )
    ends_apart = any(row in snippet.definitions and snippet.ends[row] == filled[-1] > row for row in filled)
    starts_apart = any(
        row in snippet.definitions and snippet.start(row) == filled[0] and snippet.ends[row] > row for row in filled
    )
    if marker_above:
        free = position > 0 and not source.is_blank(position - 1) and not source.opens(position - 1)
        leading = (usual if starts_apart else min(leading, 1) * (not marker_below or len(filled) > 1)) * free
        if not marker_below and position > 0 and source.is_blank(position - 1) and starts_apart:
            leading = max(
                0, min(usual, trailing) - sum(map(source.is_blank, range(max(position - usual, 0), position)))
            )
    if marker_below:
        free = position < len(source) and not source.is_blank(position) and not source.closers[position]
        trailing = (
            usual if ends_apart else min(trailing, 1) * (leading > 0 or position == 0 or snippet.ends[top] > top)
        ) * free
    return Insert(position, [BLANK] * leading + body + [BLANK] * trailing)


def floating(alignment: Alignment, gap: Gap, rows: list[int]) -> Choice:
    """Rows with no anchor in their hunk: only imports, definitions and the last members of a shown block have a place."""
    snippet, choice = alignment.snippet, Choice()
    for (parent, is_import), group in groupby(_statements(alignment, rows), lambda part: _kind(alignment, part)):
        parts = list(group)
        members = [row for row in rows if parts[0].start <= row < parts[-1].stop]
        members = [row for row in rows if row == members[0] - 1 and snippet.is_blank(row)] + members
        headers = [
            next((row for row in part if snippet.is_code(row) and not snippet.is_decorator(row)), part.start)
            for part in parts
        ]
        if is_import:
            place = None if snippet.indents[headers[0]] else _with_imports(alignment)
        elif (
            choice.inserts
            and not any(header in snippet.definitions and snippet.is_function(header) for header in headers)
            and parent == NO_LINE
            and _after_imports(alignment, members)
        ):
            place = choice.inserts[-1].position, 0
        else:
            place = _in_scope(alignment, gap, parent, headers, members)
        if place is None:
            return Choice(costs.FAULT, fault=refusals.no_context(alignment, headers[0]))
        insert = _spaced(alignment, place[0], members, marker_above=True, marker_below=True)
        choice.inserts.append(Insert(insert.position, insert.rows, place[1]))
        choice.cost += costs.FLOATING
    return choice


def _after_imports(alignment: Alignment, rows: list[int]) -> bool:
    above = alignment.snippet.previous_code(rows[0])
    return (
        above != NO_LINE
        and heads.is_import(alignment.snippet.lexed[above].code)
        and not any(row in alignment.snippet.definitions for row in rows)
    )


def _statements(alignment: Alignment, rows: list[int]) -> list[range]:
    """The outermost statements, each with the comments and decorators above it."""
    snippet, parts = alignment.snippet, list[range]()
    attaches = False
    for row in rows:
        if snippet.is_blank(row):
            continue
        inner = snippet.parents[row] in rows
        if parts and (inner or attaches):
            parts[-1] = range(parts[-1].start, row + 1)
        else:
            parts.append(range(row, row + 1))
        attaches = attaches if inner else not snippet.is_code(row) or snippet.is_decorator(row)
    return parts


def _kind(alignment: Alignment, part: range) -> tuple[int, bool]:
    snippet = alignment.snippet
    first = next((row for row in part if snippet.is_code(row)), part.start)
    parent = snippet.parents[first]
    return parent, parent == NO_LINE and heads.is_import(snippet.lexed[first].code)


def _with_imports(alignment: Alignment) -> tuple[int, int]:
    source = alignment.source
    imports = [
        line
        for line, lexed in enumerate(source.lexed)
        if source.is_code(line)
        and not source.quoted[line]
        and heads.is_import(lexed.code)
        and source.parents[line] == NO_LINE
    ]
    first_definition = next(
        (line for line in source.definitions if line not in imports and (not imports or line > imports[0])), len(source)
    )
    imports = [line for line in imports if line < first_definition]
    if imports:
        return source.ends[imports[-1]] + 1, source.indents[imports[-1]]
    first = next(
        (line for line in range(len(source)) if source.is_code(line) and not _PREAMBLE.match(source.lexed[line].code)),
        len(source),
    )
    position = source.start(first) if first < len(source) else first
    while position > 0 and source.is_blank(position - 1):
        position -= 1
    return position, 0


def _in_scope(
    alignment: Alignment, gap: Gap, parent: int, headers: list[int], rows: list[int]
) -> tuple[int, int] | None:
    """(Position, indentation)."""
    source, snippet = alignment.source, alignment.snippet
    first = headers[0]
    if not source.code_count(0, len(source)):
        return len(source), snippet.indents[first]
    # Statements may come along with a definition, but text before a heading belongs to some other section.
    defines = any(header in snippet.definitions for header in headers[: 1 if source.language.section else None])
    below = next((row for row in snippet.rows[rows[-1] + 1 :] if not row.is_blank), None)
    goes_on = below is not None and below.role is Role.MARKER
    if parent in alignment.line_of:
        block = alignment.line_of[parent]
        keyed = (
            not source.is_function(block)
            and all(map(snippet.head, headers))
            and (source.language.keyed or block in source.definitions)
        )
        ends_block = not goes_on or (below is not None and 0 < indent_of(below.text) < snippet.indents[first])
        if not (ends_block or keyed or (defines and not source.is_function(block))):
            return None
        return _end_of(alignment, gap, block, defines=defines), source.indents[block] + snippet.indents[
            first
        ] - snippet.indents[parent]
    if parent != NO_LINE:
        return None
    if not defines:
        if rows[0] == 0 and goes_on and not any(map(snippet.is_code, rows)):
            return int(source.lines[0].startswith("#!")), 0
        entries = (
            source.language.keyed
            and not source.language.section
            and snippet.indents[first] == 0
            and source.language.offside
        )
        return (
            (_end_of(alignment, gap, NO_LINE, defines=False), 0)
            if entries and all(map(snippet.head, headers))
            else None
        )
    for after, name in alignment.hints.neighbours():
        named = [line for line, definition in source.definitions.items() if definition.short_name == name]
        if len(named) == 1:
            position = source.ends[named[0]] + 1 if after else _above_blanks(alignment, source.start(named[0]))
            return position, source.indents[named[0]]
    header = next(header for header in headers if header in snippet.definitions)
    if snippet.indents[first] == 0 and not _MEMBER.match(snippet.lexed[header].code):
        return _end_of(alignment, gap, NO_LINE, defines=True), 0
    return _in_class(alignment, gap, header)


def _in_class(alignment: Alignment, gap: Gap, header: int) -> tuple[int, int] | None:
    """A method goes in the class that the instruction names, that the anchors are in, or the only one there is."""
    source = alignment.source
    depth = alignment.snippet.indents[header]
    classes = {source.parents[line]: source.indents[line] for line in source.definitions if source.is_function(line)}
    classes = {
        line: inner for line, inner in classes.items() if line in source.definitions and not source.is_function(line)
    }
    fitting = [line for line, inner in classes.items() if inner == depth] or list(classes)
    named = [line for line in fitting if alignment.hints.targets(source.definitions[line].short_name)]
    around = [
        line for line in fitting if any(line < anchor.line <= source.ends[line] for anchor in (gap.above, gap.below))
    ]
    homes = named or around or fitting
    return (_end_of(alignment, gap, homes[0], defines=True), classes[homes[0]]) if len(homes) == 1 else None


def _above_blanks(alignment: Alignment, position: int) -> int:
    while position > 0 and alignment.source.is_blank(position - 1):
        position -= 1
    return position


def _end_of(alignment: Alignment, gap: Gap, block: int, *, defines: bool) -> int:
    """The end of a block's members, or of its definitions, but still before the next anchor."""
    source = alignment.source
    end = _above_blanks(alignment, len(source) if block == NO_LINE else source.inside_end(block))
    members = [line for line in source.definitions if source.parents[line] == block]
    if defines and members and block == NO_LINE:
        last = source.ends[members[-1]] + 1
        while last < end and not source.is_blank(last):
            last += 1
        end = max(last, min(gap.above.line + 1, end))
    if gap.above.line < gap.below.line < end:
        member = next((line for line in source.lineage(gap.below.line) if source.parents[line] == block), NO_LINE)
        if member > gap.above.line:
            return _above_blanks(alignment, source.start(member))
    return end
