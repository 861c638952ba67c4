"""Facts about the names that a candidate leaves without a definition, or without a use."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import filterfalse

from applier.align.features.outcome import Outcome
from applier.align.job import Job
from applier.align.plan import Facts, facts
from applier.snippet.intent import stems
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD

_MOST_NAMES = 30


def names(outcome: Outcome) -> Facts:
    source, snippet, lost = outcome.source, outcome.snippet, outcome.lost[: 10 * _MOST_NAMES]
    if not lost or outcome.job.is_whole_file:
        return {}
    imports = [source.imported(line) - outcome.job.imported_anew for line in lost if source.is_import(line)]
    defined = set(map(snippet.head, outcome.plan.added))
    dangling = [
        line for line in lost if source.head(line) and not source.is_import(line) and _is_missed(outcome, line, defined)
    ]
    definitions = [source.definitions[line].short_name for line in dangling if line in source.definitions]
    # The uses of what is to go may lie in other doubts, or in what the instruction removes.
    outgoing = [name for name in definitions if _is_outgoing(outcome.job, name)]
    words = {word for line in lost for word in WORD.findall(source.keys[line])} & source.defined.keys()
    rare = sorted(name for name in words if source.word_counts[name] <= 2 * (len(lost) + 1))[:_MOST_NAMES]
    unused = [
        name for name in rare if _uses(outcome, name) == source.defined[name] and not _is_used_anew(outcome, name)
    ]
    idle = [own for own in imports if not any(_uses(outcome, name) or _is_used_anew(outcome, name) for name in own)]
    return facts(
        "result",
        used_definition_deleted=min(len(definitions) - len(outgoing), 2),
        used_definition_deleted_as_asked=bool(outgoing),
        used_variable_deleted=min(len(dangling) - len(definitions), 2),
        used_import_deleted=min(len(imports) - len(idle), 2),
        unused_import_deleted=any(len(source.lines_using(name)) > 1 for own in idle for name in own),
        definition_left_unused=min(sum(not _is_outgoing(outcome.job, name) for name in unused), 2),
    )


def _is_outgoing(job: Job, name: str) -> bool:
    return not job.intent.outgoing_stems.isdisjoint(stems(name)) or name in job.renames.old_of.values()


def _is_missed(outcome: Outcome, line: int, defined: set[str | None]) -> bool:
    """Whether a line that goes defines or assigns a name which is still used."""
    source, row = outcome.source, outcome.plan.row_of.get(line)
    name = source.definitions[line].short_name if line in source.definitions else source.head(line)
    if not name or source.language.keyed or source.language.prose:
        return False
    if any(own in defined or outcome.rest.defines(own) for own in (name, source.head(line))):
        return False
    if row is not None and name in WORD.findall(outcome.snippet.keys[row]):
        return False
    owner = next(filter(source.is_function, source.ancestors(line)), NO_LINE)
    lines = source.lines_using(name) if owner == NO_LINE or source.parents[line] == owner else []
    if owner != NO_LINE:
        lines = lines[bisect_left(lines, owner) : bisect_right(lines, source.ends[owner])]
    first = next(_staying(outcome, lines), None)
    if any(source.head(use) == source.head(line) for use in _staying(outcome, lines)):
        return False
    if line in source.definitions:
        return first is not None or _is_used_anew(outcome, name)
    return owner != NO_LINE and first is not None and first > line


def _staying(outcome: Outcome, lines: list[int]) -> Iterator[int]:
    return filterfalse(outcome.rest.removes, filterfalse(outcome.plan.gone.__contains__, lines))


def _uses(outcome: Outcome, name: str) -> list[int]:
    """The lines that still use a name."""
    return list(_staying(outcome, outcome.source.lines_using(name)))


def _is_used_anew(outcome: Outcome, name: str) -> bool:
    rows = (row for row in outcome.job.rows_using.get(name, ()) if name in outcome.snippet.lexed[row].bare)
    return any(row in outcome.plan.added or outcome.rest.adds(row) for row in rows)
