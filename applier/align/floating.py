"""Where rows go that have no anchor in their hunk."""

from bisect import bisect_left
from itertools import groupby

from applier.align import costs, refusals
from applier.align.place import spaced
from applier.align.plan import Alignment, Choice, Gap, Insert
from applier.patterns import lazy
from applier.snippet.lines import Role
from applier.syntax import heads
from applier.syntax.outline import NO_LINE
from applier.text import indent_of

_PREAMBLE = lazy(r"""#!|package |<\?php|["']use \w+["']|#pragma once|#ifndef \w+_H|#define \w+_H\w*$""")

Place = tuple[int, int]  # position, depth


def floating(alignment: Alignment, gap: Gap, rows: list[int]) -> Choice:
    """Only imports, definitions and the last members of a shown block have a place of their own."""
    snippet, choice = alignment.snippet, Choice()
    if not any(alignment.source.keys):
        return Choice(inserts=[Insert(len(alignment.source), rows)])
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
        elif choice.inserts and parent == NO_LINE and _after_imports(alignment, members):
            place = choice.inserts[-1].position, 0
        else:
            place = _in_scope(alignment, gap, parent, headers, members)
        if place is None:
            return Choice(costs.FAULT, fault=refusals.no_context(alignment, headers[0]))
        insert = spaced(alignment, place[0], members, marker_above=True, marker_below=True)
        choice.inserts.append(Insert(insert.position, insert.rows, place[1]))
        choice.cost += costs.FLOATING
    return choice


def _after_imports(alignment: Alignment, rows: list[int]) -> bool:
    """Statements that directly follow new imports stay with them."""
    snippet = alignment.snippet
    above = snippet.previous_code(rows[0])
    return (
        above != NO_LINE and heads.is_import(snippet.lexed[above].code) and snippet.definitions.keys().isdisjoint(rows)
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


def _with_imports(alignment: Alignment) -> Place:
    """After the imports at the file's top, or else after its shebang, package line and the like."""
    source = alignment.source
    imports = [line for line in source.imports if source.parents[line] == NO_LINE]
    if imports:
        later = (line for line in source.definitions if line > imports[0] and line not in imports)
        last = imports[bisect_left(imports, next(later, len(source))) - 1]
        return source.ends[last] + 1, source.indents[last]
    top = [line for line in range(len(source)) if source.is_code(line) and source.parents[line] == NO_LINE]
    first = next((source.start(line) for line in top if not _PREAMBLE.match(source.lexed[line].code)), len(source))
    return source.above_blanks(first), 0


def _in_scope(alignment: Alignment, gap: Gap, parent: int, headers: list[int], rows: list[int]) -> Place | None:
    source, snippet, language = alignment.source, alignment.snippet, alignment.source.language
    depth, named = snippet.indents[headers[0]], all(map(snippet.head, headers))
    if not source.code_count(0, len(source)):
        return len(source), depth
    # Statements may come along with a definition, but text before a heading belongs to some other section.
    defines = any(header in snippet.definitions for header in headers[: 1 if language.section else None])
    below = snippet.row_after(rows[-1])
    goes_on = below is not None and below.role is Role.MARKER
    if defines and (sibling := _elided_sibling(alignment, gap, headers[0])) != NO_LINE:
        return source.ends[sibling] + 1, source.indents[sibling]
    if parent in alignment.line_of:
        block = alignment.line_of[parent]
        is_member = defines or (named and (language.keyed or block in source.definitions))
        ends_block = not goes_on or (below is not None and 0 < indent_of(below.text) < depth)
        shift = source.indents[block] - snippet.indents[parent]
        has_place = ends_block or (is_member and not source.is_function(block))
        return (_end_of(alignment, gap, block, defines=defines), depth + shift) if has_place else None
    if parent != NO_LINE:
        return None
    if any(snippet.closers[header] or snippet.indents[header] != depth for header in headers):
        return None  # the end of some block that the file lacks
    if defines:
        return _among_definitions(alignment, gap, next(header for header in headers if header in snippet.definitions))
    if rows[0] == 0 and goes_on and not any(map(snippet.is_code, rows)):
        return int(source.lines[0].startswith("#!")), 0  # a comment that heads the file
    is_top_key = language.keyed and language.offside and named and depth == 0
    return (_end_of(alignment, gap, NO_LINE, defines=False), 0) if is_top_key else None


def _elided_sibling(alignment: Alignment, gap: Gap, header: int) -> int:
    """The definition just above this one in the snippet, if the marker between them only stands for its body."""
    snippet, depth = alignment.snippet, alignment.snippet.indents[header]
    markers = [row for row in snippet.rows[gap.rows.start : header] if row.role is Role.MARKER]
    if gap.above.row == NO_LINE or any(indent_of(marker.text) <= depth for marker in markers):
        return NO_LINE
    beside = (
        row for row in snippet.lineage(gap.above.row) if row in snippet.definitions and snippet.indents[row] == depth
    )
    return alignment.line_of.get(next(beside, NO_LINE), NO_LINE)


def _among_definitions(alignment: Alignment, gap: Gap, header: int) -> Place | None:
    source, snippet = alignment.source, alignment.snippet
    for after, name in alignment.hints.neighbours():
        named = [line for line, definition in source.definitions.items() if definition.short_name == name]
        if len(named) == 1:
            position = source.ends[named[0]] + 1 if after else source.above_blanks(source.start(named[0]))
            return position, source.indents[named[0]]
    if snippet.indents[header] == 0 and not heads.is_member(snippet.lexed[header].code):
        return _end_of(alignment, gap, NO_LINE, defines=True), 0
    return _in_class(alignment, gap, header)


def _in_class(alignment: Alignment, gap: Gap, header: int) -> Place | None:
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


def _end_of(alignment: Alignment, gap: Gap, block: int, *, defines: bool) -> int:
    """The end of a block's members, or of its definitions, but still before the next anchor."""
    source = alignment.source
    end = source.above_blanks(len(source) if block == NO_LINE else source.inside_end(block))
    members = [line for line in source.definitions if source.parents[line] == block]
    if defines and members and block == NO_LINE:
        last = source.ends[members[-1]] + 1
        while last < end and not source.is_blank(last):
            last += 1
        end = max(last, min(gap.above.line + 1, end))
    if gap.above.line < gap.below.line < end:
        member = next((line for line in source.lineage(gap.below.line) if source.parents[line] == block), NO_LINE)
        if member > gap.above.line:
            return source.above_blanks(source.start(member))
    return end
