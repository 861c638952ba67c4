"""Counts what a reading would leave in the file twice."""

from itertools import takewhile

from applier.align.likeness import same_imports
from applier.align.outcome import Outcome
from applier.align.plan import BLANK, Insert
from applier.snippet.lines import Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE

_DECLARATIONS = ("const ", "let ", "val ", '"')  # unlike an assignment, these cannot be repeated


def duplicate_names(outcome: Outcome) -> int:
    """New or renamed definitions, keys and assignments whose name a hidden line of the same block has too."""
    source, snippet, count = outcome.source, outcome.snippet, 0
    renamed = {
        own.row: (own.line, source.indents[own.line])
        for own in outcome.alignment.anchored
        if not own.exact and snippet.head(own.row) != source.head(own.line)
    }
    for row, (position, depth) in (outcome.inserted | renamed).items():
        name = snippet.head(row)
        if not name or snippet.parents[row] in outcome.inserted or snippet.sign(row) is Sign.ADD:
            continue
        block = _block_at(outcome, position, depth)
        rivals = [line for line in source.headed(name) if source.parents[line] == block and outcome.is_hidden(line)]
        if rivals:
            is_local = any(map(source.is_function, source.ancestors(rivals[0])))
            defines = row in snippet.definitions or rivals[0] in source.definitions
            count += not is_local or defines or source.keys[rivals[0]].startswith(_DECLARATIONS)
    return count


def _block_at(outcome: Outcome, position: int, depth: int) -> int:
    source = outcome.source
    above = source.previous_code(position)
    for line in source.lineage(above) if above != NO_LINE else ():
        is_section = source.language.section and source.parents[line] == NO_LINE and line in source.definitions
        if source.indents[line] < depth or is_section:
            return line
    return NO_LINE


def repeated_runs(outcome: Outcome) -> int:
    """Inserted runs that repeat the lines which a marker keeps beside them."""
    return sum(_repeats(outcome, insert) for choice in outcome.choices for insert in choice.inserts)


def _repeats(outcome: Outcome, insert: Insert) -> bool:
    source, snippet, position = outcome.source, outcome.snippet, insert.position
    rows = [row for row in insert.rows if row != BLANK and not snippet.is_blank(row)]
    strong = [row for row in rows if not snippet.is_weak(row) and (row == rows[-1] or not snippet.is_decorator(row))]
    if not strong or snippet.sign(rows[0]) is not Sign.NONE:
        return False
    near = range(max(position - len(rows) - 2, 0), min(position + len(rows) + 2, len(source)))
    if {snippet.keys[row] for row in rows} <= {source.keys[line] for line in filter(outcome.is_hidden, near)}:
        return True
    beside = filter(outcome.is_hidden, (source.next_code(position - 1), source.previous_code(position)))
    keys = {source.keys[own] for line in beside for own in (line, source.closes(line)) if outcome.is_hidden(own)}

    def echoes(row: int) -> bool:
        if snippet.parents[row] not in rows:
            return snippet.ends[row] == row or snippet.keys[row].startswith("if")
        in_new_definition = any(up in outcome.alignment.anchors.new.definitions for up in snippet.ancestors(row))
        return len(snippet.places[row]) == 1 and not in_new_definition

    def imports_again(row: int) -> bool:
        whole = heads.is_import(snippet.lexed[row].code) and not snippet.indents[row] and not snippet.lexed[row].balance
        same = same_imports(snippet, row, source) if not snippet.indents[row] else []
        return any(map(outcome.is_hidden, [*same, *(snippet.places[row] if whole else ())]))

    return any(snippet.keys[row] in keys and echoes(row) for row in strong) or any(map(imports_again, rows))


def stray_edges(outcome: Outcome) -> int:
    """Ends of hunks that quote the file word for word, but that the reading would add a second time."""
    snippet, anchors, count = outcome.snippet, outcome.alignment.anchors, 0

    def is_quote(row: int) -> bool:
        return row in outcome.added and bool(anchors.quoted_places(row)) and row not in anchors.new.rows

    for rows in map(snippet.filled, snippet.hunks):
        for side in (rows, rows[::-1]) if rows and snippet.sign(rows[0]) is Sign.NONE else ():
            places = (snippet.places[row] for row in takewhile(is_quote, side))
            count += any(len(own) == 1 and outcome.is_hidden(own[0]) for own in places)
            count += _doubles_its_neighbour(outcome, side[0], first=side is rows)
    return count


def _doubles_its_neighbour(outcome: Outcome, row: int, *, first: bool) -> bool:
    if row not in outcome.inserted:
        return False
    source, (position, depth) = outcome.source, outcome.inserted[row]
    outward = range(position - 1, -1, -1) if first else range(position, len(source))
    line = next((line for line in outward if not source.is_blank(line)), NO_LINE)
    return outcome.is_hidden(line) and (source.keys[line], source.indents[line]) == (outcome.snippet.keys[row], depth)
