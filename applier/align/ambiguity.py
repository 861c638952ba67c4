"""Says what two readings disagree on, and what would settle it."""

from applier.align.decide import THRESHOLDS
from applier.align.guesses import difference
from applier.align.readings import Reading
from applier.errors import SHOW_CONTEXT, Reason, Refused

_MOST_PLACES = 8


def is_tie(readings: list[Reading]) -> bool:
    """Twin places, with next to nothing to tell them apart. A model would only guess."""
    first, keys = readings[0].plan.line_of, readings[0].plan.source.keys
    near = (own.plan.line_of for own in readings[1:] if own.cost < THRESHOLDS["tie"] and readings[0].is_elsewhere(own))
    return any(all(keys[line] == keys[second[row]] for row, line in first.items()) for second in near)


def ambiguity(readings: list[Reading]) -> Refused:
    """Of the first doubt that has a rival."""
    best, source, snippet = readings[0], readings[0].plan.source, readings[0].plan.snippet
    doubt = min((own.pick[0] for own in readings if own.pick), key=lambda own: own.row)
    rivals = [own for own in readings if own.pick and own.pick[0] is doubt]
    close = [best, *(own for own in rivals if own.cost <= max(THRESHOLDS["named"], rivals[0].cost))]
    shared = set.intersection(*(set(own.splices) for own in close))
    places = sorted({min(splices).start for own in close if (splices := set(own.splices) - shared)})
    first, second = best.plan, rivals[0].plan
    is_elsewhere = best.is_elsewhere(rivals[0])
    moved = [row for row in first.line_of if first.line_of[row] != second.line_of.get(row)]
    if is_elsewhere and len(places) < 2:  # at the other place it changes nothing, or the same line
        places = sorted((first.line_of[moved[0]], second.line_of[moved[0]]))
    candidates = tuple(source.candidate(min(line, len(source) - 1)) for line in places[:_MOST_PLACES])
    if is_elsewhere:
        problem = f"the hunk fits at line {' and at line '.join(str(found.line) for found in candidates)}"
        remedy = "Add the enclosing definition's first line, or context that only one place has"
    else:
        guess, remedy = difference(first, second), SHOW_CONTEXT
        problem = (
            f"it is unclear whether {guess.message.replace(', not ', ' or ') if guess else 'the code there stays'}"
        )
    moved += [row for row in first.position_of if first.position_of[row] != second.position_of.get(row)]
    row = min(moved, default=min(doubt.row, len(snippet) - 1))
    number = snippet.rows[snippet.hunks[max(snippet.hunk_of[row], 0)].start if snippet.hunks else 0].number
    return Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=number, candidates=candidates)
