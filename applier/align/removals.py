"""What the instruction or a note says to remove, though it lies under a marker."""

import math
import re
from collections.abc import Iterator

from applier.align.decide import Doubt
from applier.align.plan import Change, Facts, Plan, facts
from applier.align.splicing import with_spacing
from applier.snippet.intent import Removal, mentions, stems
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source

_MOST_TARGETS = 6


def removal_doubts(plan: Plan) -> Iterator[Doubt]:
    """One for each statement that may be meant: it goes, or it stays."""
    source, found = plan.source, dict[int, tuple[Removal, int]]()
    for removal in plan.job.intent.removals:
        lines = [line for line in plan.job.lines_named(removal) if _is_hidden(plan, line)]
        lines = [line for line in lines if not any(up in lines for up in source.ancestors(line))]
        named = [line for line in lines if removal.is_name_of(source, line)]
        for line in lines if len(lines) <= _MOST_TARGETS else named[:_MOST_TARGETS]:
            if line not in found or line in named:
                found[line] = removal, len(named if line in named else lines)
    outgoing = plan.gone.union(*(source.extent(line) for line in found))
    for line, (removal, count) in sorted(found.items()):
        # Neighbours that go together leave one gap.
        deleted = with_spacing(source, source.extent(line))
        if source.below_blanks(source.ends[line] + 1) in outgoing:
            deleted = list(range(source.above_blanks(source.start(line)), source.ends[line] + 1))
        change = Change(_facts(plan, removal, line, count, outgoing), deleted)
        yield Doubt.between(Change(), change, removal.row or 0)


def _is_hidden(plan: Plan, line: int) -> bool:
    """Whether the snippet shows nothing of a statement, and it can go by itself."""
    source = plan.source
    inside = range(line, source.ends[line] + 1)
    is_torn = source.closers[line] or (source.balance(inside) and not (source.language.markup or source.language.prose))
    if is_torn or line in plan.gone or source.quoted[line]:
        return False
    return plan.row_of.keys().isdisjoint(inside) and not any(at in inside[1:] for at in plan.position_of.values())


def _kind(source: Source, line: int) -> str:
    if source.is_import(line):
        return "import"
    return "definition" if line in source.definitions else "block" if source.ends[line] > line else "line"


def _facts(plan: Plan, removal: Removal, line: int, count: int, outgoing: set[int]) -> Facts:
    job, source, snippet = plan.job, plan.source, plan.snippet
    kind, is_name = _kind(source, line), removal.is_name_of(source, line)
    names = {source.definitions[line].short_name} if kind == "definition" else set()
    names = source.imported(line) if kind == "import" else names
    is_used = any(set(source.lines_using(name)) - outgoing for name in names)
    is_used = is_used or any(row in plan.added for name in names for row in job.rows_using.get(name, ()))
    scopes = [source.head(up) or source.keys[up] for up in source.ancestors(line)]
    named = {own.short_name for own in source.definitions.values() if mentions(removal.scope, own.short_name)}
    in_scope = any(stems(name) & stems(removal.scope) for name in scopes)
    if named:  # then a block with a like name is not meant
        in_scope = any(mentions(name, own) for name in scopes for own in named)
    is_elsewhere = bool(named) and not in_scope
    done = [other for other in plan.job.lines_named(removal) if other in plan.gone]
    beside = source.next_filled(source.start(line), -1), source.next_filled(source.ends[line], 1)
    return facts(
        "removal",
        statement=1,
        log_rivals=math.log(count),
        by_its_name=is_name,
        by_code_word=any(re.search(r"_|[a-z][A-Z]", word) for word in removal.words),
        noted=removal.row is not None,
        by_its_name_alone=is_name and kind == "definition" and not removal.noun,
        only_use_in_scope=removal.noun == "use" and in_scope and count == 1,
        noun_agrees=removal.noun == kind or (removal.noun, kind) == ("block", "line"),
        noun_disagrees=removal.noun in ("definition", "import") and removal.noun != kind,
        noun_is_a_use=removal.noun == "use" and kind in ("definition", "import"),
        imports_other_names_too=kind == "import" and len(names) > 1 and not names <= set(removal.words),
        still_used=is_used,
        unused=bool(names) and not is_used,
        in_named_scope=in_scope,
        outside_named_scope=is_elsewhere,
        snippet_removes_one_already=bool(done),
        snippet_removes_its_namesake=any(_kind(source, other) == kind for other in done),
        loses_its_last_use=kind == "definition"
        and not is_used
        and any(set(source.lines_using(name)) & plan.gone for name in names),
        only_uses_the_named_definition=kind != "definition"
        and any(
            removal.is_name_of(source, other) for other in plan.job.lines_named(removal) if other in source.definitions
        ),
        goes_with_its_definition=kind != "definition" and any(other in source.definitions for other in done),
        last_of_its_duplicates=removal.is_of_duplicate
        and sum(
            source.keys[other] == source.keys[line] or source.head(other) == source.head(line) is not None
            for other in set(job.lines_named(removal)) - plan.gone
        )
        < 2,
        far_from_its_note=removal.row is not None and not _is_under_note(plan, removal.row, line),
        between_idle_hunks=all(_is_idle_edge(plan, own) for own in _anchors_around(plan, line)),
        beside_an_anchor=any(other in plan.row_of for other in beside),
        in_shown_block=source.parents[line] != NO_LINE and source.parents[line] in plan.row_of,
        new_rows_have_its_words=any(stems(" ".join(removal.words)) <= stems(snippet.keys[row]) for row in plan.added),
    )


def _anchors_around(plan: Plan, line: int) -> tuple[int | None, int | None]:
    """The rows of the nearest above and below."""
    above, below = (own for own in plan.row_of if own < line), (own for own in plan.row_of if own > line)
    return plan.row_of.get(max(above, default=NO_LINE)), plan.row_of.get(min(below, default=NO_LINE))


def _is_under_note(plan: Plan, note: int, line: int) -> bool:
    above, below = _anchors_around(plan, line)
    return (above is None or above < note) and (below is None or note < below)


def _is_idle_edge(plan: Plan, row: int | None) -> bool:
    """A hunk that changes nothing is there for some reason: it may frame what goes."""
    return row is not None and plan.snippet.hunk_of[row] not in plan.edited_hunks
