"""Where rows may go that have no anchor in their hunk."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from applier.align import refusals
from applier.align.features import placed
from applier.align.job import Job
from applier.align.plan import Anchor, Change, Insert, facts
from applier.align.signposts import Place, signposted
from applier.align.splicing import spaced
from applier.snippet.lines import Role, Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE
from applier.text import indent_of

_MOST_SCOPES = 8
_MOST_TWINS = 200


def places(job: Job, above: Anchor, below: Anchor, rows: list[int]) -> Iterator[list[Change]]:
    """The options for each group of statements. Imports and the members of different blocks go their own ways."""
    source, snippet = job.source, job.snippet
    if not source.places:
        yield [Change(inserts=[Insert(len(source), rows)])]
        return
    for (parent, is_import), group in groupby(_statements(job, rows), lambda part: _kind(job, part)):
        parts = list(group)
        members = [row for row in rows if parts[0].start - snippet.is_blank(row) <= row < parts[-1].stop]
        headers = [next((row for row in part if _is_header(job, row)), part.start) for part in parts]
        if is_import:
            spots = [_with_imports(job)]
        else:
            spots = _places(job, above, below, parent, headers, members)
            spots += signposted(job, above, below, headers[0], snippet.filled(members))
        has_context = any(job.is_unique(row) and row not in job.new_definitions for row in snippet.filled(members))
        found = [
            Change(
                facts("float", no_place=1, no_place_despite_context=has_context),
                fault=refusals.no_place(job, headers[0]),
            )
        ]
        for position, depth, place_facts in spots:
            insert = spaced(job, position, members, marker_above=True, marker_below=True)
            found.append(Change(place_facts, inserts=[insert._replace(depth=depth)]))
        defines = any(row in snippet.definitions for row in headers)
        yield found + (list(_in_place_of_named(job, snippet.filled(members))) if defines else [])


def rows_further_up(job: Job, above: Anchor, below: Anchor, rows: list[int]) -> int:
    """How many of the rows that lead to an anchor belong to something well above it: the imports, or a shown block."""
    source, snippet, filled = job.source, job.snippet, job.snippet.filled(rows)
    if not filled or below.row == len(snippet) or snippet.sign(below.row) is not Sign.NONE:
        return 0
    first, parent, line_above = filled[0], snippet.parents[filled[0]], source.previous_code(source.start(below.line))
    if snippet.is_import(first) and parent == NO_LINE and above.line < _with_imports(job)[0] <= line_above:
        return next(
            (
                at
                for at, row in enumerate(rows)
                if snippet.is_code(row) and not snippet.is_import(snippet.lineage(row)[-1])
            ),
            len(rows),
        )
    block = (
        job.counterpart(parent, *above)
        if NO_LINE < parent <= above.row and snippet.ends[parent] < below.row
        else NO_LINE
    )
    is_apart = block != NO_LINE and source.language.offside and source.ends[block] < line_above
    return sum(row <= snippet.ends[parent] for row in rows) if is_apart else 0


def _is_header(job: Job, row: int) -> bool:
    return job.snippet.is_code(row) and not job.snippet.is_decorator(row)


def _statements(job: Job, rows: list[int]) -> list[range]:
    """The outermost statements, each with the comments and decorators above it."""
    snippet, parts, attaches = job.snippet, list[range](), False
    for row in snippet.filled(rows):
        is_inner = snippet.parents[row] >= rows[0]
        if parts and (is_inner or attaches):
            parts[-1] = range(parts[-1].start, row + 1)
        else:
            parts.append(range(row, row + 1))
        attaches = attaches if is_inner else not _is_header(job, row)
    return parts


def _kind(job: Job, part: range) -> tuple[int, bool]:
    snippet = job.snippet
    first = next(filter(snippet.is_code, part), part.start)
    parent = snippet.parents[first]
    parent = snippet.parents[parent] if snippet.closes(first) != NO_LINE else parent
    return parent, parent == NO_LINE and snippet.is_import(first) and not snippet.indents[first]


def _with_imports(job: Job) -> Place:
    """After the imports at the file's top, or else after its shebang, package line and the like."""
    source, place_facts = job.source, facts("float", with_imports=1)
    if imports := [line for line in source.imports if source.parents[line] == NO_LINE]:
        later = (line for line in source.definitions if line > imports[0] and source.ends[line] > line)
        last = imports[bisect_left(imports, next(later, len(source))) - 1]
        return source.ends[last] + 1, source.indents[last], place_facts
    top = [line for line in range(len(source)) if source.is_code(line) and source.parents[line] == NO_LINE]
    first = next((source.start(line) for line in top if not heads.is_preamble(source.lexed[line].code)), len(source))
    return source.above_blanks(first), 0, place_facts


def _places(job: Job, above: Anchor, below: Anchor, parent: int, headers: list[int], rows: list[int]) -> list[Place]:
    source, snippet = job.source, job.snippet
    depth, filled = snippet.indents[headers[0]], snippet.filled(rows)
    # Statements may come along with a definition, but text before a heading belongs to some other section.
    defined = [row for row in headers[: 1 if source.language.section else None] if row in snippet.definitions]
    section = _in_document(job, above, below, defined[0]) if defined and source.language.prose else None
    if defined and (beside := section or _beside_definition(job, above, defined[0])):
        ends_snippet = source.language.prose and not section and snippet.row_after(filled[-1]) is None
        at_end = (source.above_blanks(len(source)), 0, facts("float", last_section=1))
        return [beside, *[at_end] * ends_snippet]
    if NO_LINE < parent <= above.row and (block := job.counterpart(parent, *above)) != NO_LINE:
        position = _end_of(job, above, below, block, defines=bool(defined))
        shift = source.indents[block] - snippet.indents[parent]
        return [(position, depth + shift, placed.end_of_shown_block(job, headers, filled, block))]
    found: list[Place] = []
    for scope, inner_depth in _scopes(job, above, below, depth).items() if defined and parent == NO_LINE else ():
        scope_facts = placed.in_scope(job, above, below, defined[0], filled, scope, inner_depth)
        found.append((_end_of(job, above, below, scope, defines=True), inner_depth, scope_facts))
    if not defined and parent == NO_LINE:
        spots = {"file_end": source.above_blanks(len(source)), "file_start": int(source.lines[0].startswith("#!"))}
        if (above.row >= 0 and snippet.is_import(above.row)) or snippet.is_import(snippet.previous_code(filled[0])):
            spots["after_imports"] = _with_imports(job)[0]
        if below.row < len(snippet) and snippet.closers[below.row]:
            spots["before_closer"] = source.above_blanks(below.line)
        if (twin := _lookalike(job, above, below, headers[0])) is not None:
            spots["after_lookalike"] = source.ends[twin] + 1
        found += [(position, depth, placed.statements(job, headers, filled, how)) for how, position in spots.items()]
    return found


def _lookalike(job: Job, above: Anchor, below: Anchor, header: int) -> int | None:
    """The block of the file that a whole block with no name may be a new sibling of."""
    source, snippet = job.source, job.snippet
    places = snippet.places[header] if header in job.whole and snippet.ends[header] > header else []
    twins = [line for line in places[:_MOST_TWINS] if above.line < line and source.ends[line] < below.line]
    if len(twins) < 2:
        return None
    rows = range(header, snippet.ends[header] + 1)
    return max(twins, key=lambda line: job.likeness.of_runs(rows, range(line, source.ends[line] + 1)))


def _in_document(job: Job, above: Anchor, below: Anchor, header: int) -> Place | None:
    """Section 3.2 follows the last of its level that is numbered 3.2 or less. Others go where the instruction says."""
    source, snippet = job.source, job.snippet
    sections = {
        line: own.name for line, own in source.definitions.items() if above.line <= source.ends[line] < below.line
    }
    number, level = heads.numbering(snippet.definitions[header].name), snippet.keys[header].partition(" ")[0] + " "
    numbers = {
        line: own
        for line, name in sections.items()
        if (own := heads.numbering(name)) and source.keys[line].startswith(level)
    }
    if earlier := [line for line in numbers if numbers[line] <= number]:
        is_newest_first = numbers[min(numbers)] > numbers[max(numbers)]  # as in a changelog
        position = source.above_blanks(earlier[0]) if is_newest_first else source.ends[earlier[-1]] + 1
        return position, 0, facts("float", by_its_number=1)
    named = [line for line, name in sections.items() if job.intent.targets(name)]
    named = [line for line in named if any(name in sections[line] for _, name in job.intent.neighbours)][:1] or named
    if len(named) != 1 or above.row >= 0:
        return None
    is_before = any(not is_after and name in sections[named[0]] for is_after, name in job.intent.neighbours)
    return (
        source.above_blanks(named[0]) if is_before else source.ends[named[0]] + 1,
        0,
        facts("float", in_named_section=1),
    )


def _beside_definition(job: Job, above: Anchor, header: int) -> Place | None:
    """After the snippet's previous definition, if only that one's body is left out, or where the instruction says."""
    source, snippet, depth = job.source, job.snippet, job.snippet.indents[header]
    markers = [row for row in snippet.rows[above.row + 1 : header] if row.role is Role.MARKER]
    if above.row >= 0 and (source.language.prose or all(indent_of(marker.text) > depth for marker in markers)):
        for row in snippet.lineage(above.row):
            line = job.counterpart(row, *above)
            is_sibling = snippet.indents[row] == depth and snippet.parents[row] == snippet.parents[header]
            if row in snippet.definitions and is_sibling and line != NO_LINE:
                return source.ends[line] + 1, source.indents[line], facts("float", after_shown_sibling=1)
    if markers and "import" in markers[-1].text and not depth and snippet.row_after(snippet.ends[header]):
        return _with_imports(job)[0], 0, facts("float", after_marker_of_imports=1)
    for is_after, name in job.intent.neighbours:
        named = [line for line, definition in source.definitions.items() if definition.short_name == name]
        if len(named) == 1 and (snippet.parents[header] == NO_LINE or source.parents[named[0]] != NO_LINE):
            position = source.ends[named[0]] + 1 if is_after else source.above_blanks(source.start(named[0]))
            return position, source.indents[named[0]], facts("float", beside_named_definition=1)
    return None


def _scopes(job: Job, above: Anchor, below: Anchor, depth: int) -> dict[int, int]:
    """The file, and the blocks that hold functions, each with the depth of its members. The nearest come first."""
    source, scopes = job.source, job.source.holders_of_functions

    def distance(line: int) -> tuple[bool, bool, int]:
        is_around = any(line < anchor.line <= source.ends[line] for anchor in (above, below))
        return not is_around, scopes[line] != depth, line - source.ends[line]

    return {NO_LINE: 0} | {line: scopes[line] for line in sorted(scopes, key=distance)[:_MOST_SCOPES]}


def _end_of(job: Job, above: Anchor, below: Anchor, block: int, *, defines: bool) -> int:
    """The end of a block's members, or of the file's definitions, but still before the next anchor."""
    source = job.source
    end = source.above_blanks(len(source) if block == NO_LINE else source.inside_end(block))
    if defines and block == NO_LINE and source.last_definition != NO_LINE:
        last = source.ends[source.last_definition] + 1
        while last < end and not source.is_blank(last):
            last += 1
        end = max(last, min(above.line + 1, end))
    if above.line < below.line < end:
        member = next((line for line in source.lineage(below.line) if source.parents[line] == block), NO_LINE)
        if member > above.line:
            return source.above_blanks(source.start(member))
    return end


def _in_place_of_named(job: Job, rows: list[int]) -> Iterator[Change]:
    """As in "replace dump_cache with save_rows"."""
    source, has_comment = job.source, not _is_header(job, rows[0])
    for line, definition in source.definitions.items() if job.intent.outgoing_stems else ():
        if job.intent.replaces(definition.short_name):
            lines = source.extent(line) if has_comment else range(line, source.ends[line] + 1)
            insert = Insert(lines.start, list(range(rows[0], rows[-1] + 1)), source.indents[line])
            yield Change(placed.overwrite(job, rows, lines) | facts("float", replaces_named=1), list(lines), [insert])
