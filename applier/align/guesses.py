"""Puts into words what a reading guesses: where a rival came near, and where the snippet does not say."""

from collections.abc import Iterable, Iterator

from applier.align.decide import THRESHOLDS, Doubt
from applier.align.plan import Change, Plan
from applier.merged import Note


def guesses(whole: Plan, picks: Iterable[tuple[Doubt, Change]]) -> list[Note]:
    job, notes = whole.job, dict[int, Note]()
    for doubt, pick in picks:
        rivals = [doubt.leader, *(rival for _, rival in doubt.rivals(THRESHOLDS["note"]))]
        near = [rival for rival in rivals if rival.result != pick.result and not rival.fault]
        plan = Plan(job, pick)
        for note in (*_unshown(plan, whole), *(difference(plan, Plan(job, rival)) for rival in near[:1])):
            if note:
                notes.setdefault(note.line, note)
    return [notes[line] for line in sorted(notes)]


def difference(plan: Plan, rival: Plan) -> Note | None:
    """What the first does and the second does not."""
    source = plan.source
    gone, spared = (
        sorted(filter(source.keys.__getitem__, own)) for own in (plan.gone - rival.gone, rival.gone - plan.gone)
    )
    places = ((_place(plan, row), _place(rival, row)) for row in sorted(plan.added & rival.added))
    here, there = next((pair for pair in places if pair[0] != pair[1]), (0, 0))
    if here != there and bool(gone) == bool(spared):
        return _note(plan, "placed", [here], f"the change goes at line {here + 1}, not at line {there + 1}")
    if gone:
        kind = "replaced" if plan.added else "deleted"
        return _note(plan, kind, gone, f"{_subject(plan, gone)} {kind}, not kept")
    if spared:
        return _note(
            plan, "kept", spared, f"{_subject(plan, spared)} kept, not {'replaced' if rival.added else 'deleted'}"
        )
    return None


def _unshown(plan: Plan, whole: Plan) -> Iterator[Note]:
    """These are guesses however sure they are."""
    source, change = plan.source, plan.change
    tables = {name.partition(".")[0] for name in change.facts}
    deleted = sorted(filter(source.keys.__getitem__, change.deleted))
    if "removal" in tables:
        yield _note(plan, "deleted", deleted, f"{_subject(plan, deleted)} deleted from under a marker, as asked")
    elif deleted and "whole" in tables:
        yield _note(plan, "replaced", deleted, "the snippet is the whole file, and what it leaves out is deleted")
    elif deleted and tables & {"edge", "overwrite", "move"}:
        kind = "moved" if "move" in tables else "replaced" if plan.added else "deleted"
        yield _note(plan, kind, deleted, f"{_subject(plan, deleted)} {kind}, not kept")
    for row in change.breaks:
        above = whole.line_of[max(other for other in whole.line_of if other < row)]
        if kept := [
            line for line in range(above + 1, plan.line_of[row]) if source.keys[line] and line not in whole.gone
        ]:
            yield _note(
                plan,
                "kept",
                kept,
                f"{_subject(plan, kept)} kept, though no marker stands for {'it' if len(kept) == 1 else 'them'}",
            )
    for insert in change.inserts if tables & {"float", "scope"} else ():
        if insert.depth is not None and (rows := plan.snippet.filled(row for row in insert.rows if row >= 0)):
            shown = plan.snippet.lines[next(filter(plan.snippet.is_code, rows), rows[0])].strip()[:60]
            where = f"after line {insert.position}" if insert.position else "at the start"
            yield _note(plan, "placed", [insert.position - 1], f"`{shown}` has no context, and goes {where}")


def _place(plan: Plan, row: int) -> int:
    return plan.position_of[row] if row in plan.position_of else plan.line_of[row]


def _subject(plan: Plan, lines: list[int]) -> str:
    """Of the first run among them."""
    count = next(
        (at for at in range(1, len(lines)) if plan.source.next_filled(lines[at - 1], 1) != lines[at]), len(lines)
    )
    return f"line {lines[0] + 1} is" if count == 1 else f"lines {lines[0] + 1} to {lines[count - 1] + 1} are"


def _note(plan: Plan, kind: str, lines: list[int], message: str) -> Note:
    return Note(kind, max(min(lines[0] + 1, len(plan.source)), 1), message)
