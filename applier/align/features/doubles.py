"""Facts about what a candidate would have twice: a new row, and an old line that it should have replaced."""

import math
from collections import Counter
from collections.abc import Iterator

from rapidfuzz import fuzz

from applier.align.features.outcome import Outcome
from applier.align.plan import Facts, facts
from applier.snippet.lines import Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD

_MOST_PLACES = 30
_NEARBY = 12  # lines
_SAME = 80  # percent


def doubles(outcome: Outcome) -> Facts:
    snippet, placed, kinds = outcome.snippet, outcome.plan.position_of, list[str]()
    if not outcome.plan.added:
        return {}
    for row, position in placed.items():
        if snippet.places[row] or not snippet.is_code(row):
            kinds += _copies(outcome, row, position)
        if snippet.parents[row] not in placed and not snippet.quoted[row] and (name := snippet.head(row)):
            kinds += _namesakes(outcome, row, position, name)
    found, calls = Counter(kinds), outcome.plan.added & outcome.job.helpers_used.keys()
    return facts(
        "result",
        function_doubled=min(found["function"], 1),
        definition_doubled=min(found["definition"], 3),
        variable_declared_twice=min(found["declaration"], 3),
        docstring_doubled=min(found["docstring"], 3),
        key_doubled=min(found["key"], 3),
        import_doubled=min(found["import"], 3),
        log_unique_lines_doubled=math.log1p(found["unique"]),
        log_nearby_lines_doubled=math.log1p(found["nearby"]),
        line_is_only_respelled=min(found["respelled"], 1),
        context_read_as_new=found["context"],
        wraps_a_copy_of_next_line=min(found["wrapped"], 1),
        wraps_a_copy_of_unique_line=min(found["wrapped unique"], 1),
        extracted_code_stays=min(sum(_leaves_extracted_code(outcome, row) for row in calls), 3),
    )


def _copies(outcome: Outcome, row: int, position: int) -> Iterator[str]:
    job, plan, source, snippet = outcome.job, outcome.plan, outcome.source, outcome.snippet
    if snippet.is_docstring(row) and not snippet.quoted[row] and position < len(source):
        yield from ["docstring"] * (source.is_docstring(position) and outcome.stays(position))
    if snippet.is_import(row) and any(map(outcome.stays, snippet.places[row])) and not snippet.opens(row):
        yield "import"
    places = snippet.places[row][:_MOST_PLACES]
    if any(job.is_misquoted(row, line) for line in plan.deleted.intersection(places)):
        yield "respelled"
    if snippet.is_weak(row) or not (kept := [at for at in places if at not in plan.row_of and outcome.stays(at)]):
        return
    is_beside = source.next_code(position - 1) in kept or source.previous_code(position) in kept
    if (
        is_beside
        and row not in job.new_definitions
        and snippet.parents[row] in plan.added
        and not source.language.keyed
    ):
        yield "wrapped unique" if job.is_unique(row) else "wrapped"
    if (
        snippet.sign(row) is Sign.NONE
        and row not in job.new_definitions
        and snippet.parents[row] not in plan.position_of
    ):
        yield from ["unique"] * job.is_unique(row)
    if snippet.sign(row) is Sign.NONE and row not in job.in_lookalike:
        yield from ["nearby"] * any(abs(line - position) <= _NEARBY for line in kept)
        yield from ["context"] * (row in job.firsts or row in job.lasts)


def _namesakes(outcome: Outcome, row: int, position: int, name: str) -> Iterator[str]:
    job, source, snippet = outcome.job, outcome.source, outcome.snippet
    definition = snippet.definitions.get(row)
    for line in source.headed(name)[:_MOST_PLACES]:
        if not outcome.stays(line) or not _is_beside(outcome, row, position, line):
            continue
        if definition is None and (job.holds_keys(source.parents[line]) or _is_argument(outcome, line)):
            yield "key"
        elif definition is None or definition.kind == "variable":
            if outcome.is_hidden(line) and WORD.findall(snippet.block_key(row)).count(name) < 2:
                yield from ["declaration"] * heads.is_declared_alike(snippet.keys[row], source.keys[line], name)
        elif definition == source.definitions.get(line) and definition.is_function:
            yield from ["function"] * (not snippet.language.overloads or job.has_same_parameters(row, line))
        elif definition == source.definitions.get(line) and definition.kind != "extension":
            yield "definition"


def _is_argument(outcome: Outcome, line: int) -> bool:
    parent = outcome.source.parents[line]
    return parent != NO_LINE and outcome.source.lexed[parent].code.endswith("(")


def _leaves_extracted_code(outcome: Outcome, row: int) -> bool:
    """Whether the row calls a new definition, right beside a line that the definition has taken over."""
    source, snippet, plan = outcome.source, outcome.snippet, outcome.plan
    if row in outcome.job.new_definitions or not (body := outcome.job.extracted_by([row])):
        return False
    start = plan.line_of.get(row, plan.position_of.get(row, 0))
    below = source.next_code(start - (row not in plan.line_of))
    while below != NO_LINE and below in plan.deleted:
        below = source.next_code(below)
    beside = [line for line in (source.previous_code(start), below) if line != NO_LINE and outcome.is_hidden(line)]
    keys = [snippet.keys[own] for own in body[1:_MOST_PLACES]]
    return any(
        fuzz.ratio(source.keys[line], key) >= _SAME for line in filter(source.is_telling, beside) for key in keys
    )


def _is_beside(outcome: Outcome, row: int, position: int, line: int) -> bool:
    """Whether a row put at this position would be in the same block as the line."""
    source, block = outcome.source, outcome.source.parents[line]
    if outcome.snippet.indents[row] + outcome.shift_at(row) != source.indents[line]:
        return False
    if block != NO_LINE:
        return block < position <= source.below_blanks(source.inside_end(block))
    is_in_section = source.language.section and source.parents[max(position - 1, 0)] != NO_LINE
    return line in source.definitions or not is_in_section
