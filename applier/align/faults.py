"""Why a reading cannot be used, however well it scores."""

from collections import Counter
from itertools import pairwise

from applier.align import costs, refusals
from applier.align.outcome import Outcome
from applier.align.search import Anchor
from applier.align.skips import may_be_resent
from applier.errors import Refused
from applier.snippet.lines import Role, Sign


def first_fault(outcome: Outcome, clash: Refused | None) -> Refused | None:
    """`clash` is the outcome's `conflict`, which its cost needs too."""
    placed = next((choice.fault for choice in outcome.choices if choice.fault), None)
    unsupported = (_unsupported(outcome, hunk) for hunk in range(len(outcome.by_hunk)))
    return placed or clash or _cut_off(outcome) or _resent(outcome) or next(filter(None, unsupported), None)


def conflict(outcome: Outcome) -> Refused | None:
    """Two hunks that want different things of the same lines."""
    alignment, snippet = outcome.alignment, outcome.snippet
    dropped = alignment.moved | {line for choice in outcome.choices for line in choice.deleted}
    edited = outcome.added | {row for row in alignment.line_of if snippet.sign(row) is Sign.DELETE}
    starts = Counter(
        anchors[0].line
        for index, (rows, anchors) in enumerate(zip(snippet.hunks, outcome.by_hunk))
        if anchors and anchors[0].row == rows.start and len(anchors) < len(rows) and outcome.edits(index)
    )
    seen: dict[int, int] = {}
    for anchor in alignment.anchored:
        twice = anchor.line in seen and not edited.isdisjoint((anchor.row, seen[anchor.line]))
        if twice or anchor.line in dropped or starts[anchor.line] > 1:
            return refusals.overlap(alignment, anchor.row, anchor.line)
        seen[anchor.line] = anchor.row
    if any(choice.jumps for choice in outcome.choices):
        return None  # a hunk with a jump may have another inside it
    spans = sorted((anchors[0].line, anchors[-1].line, anchors[0].row) for anchors in outcome.by_hunk if anchors)
    for (_, stop, _), (start, end, row) in pairwise(spans):
        if start < stop and any(start < position <= min(stop, end) for position, _ in outcome.inserted.values()):
            return refusals.overlap(alignment, row, start)
    return None


def _cut_off(outcome: Outcome) -> Refused | None:
    """A last row that stops in the middle of a word of the file's line."""
    last = len(outcome.snippet) - 1
    line = outcome.alignment.line_of.get(last)
    new, old = outcome.snippet.keys[last], "" if line is None else outcome.source.keys[line]
    stops = old.startswith(new) and old[len(new) - 1 : len(new) + 1].isalpha() and len(old) > len(new)
    return refusals.cut_off(outcome.alignment, last) if stops else None


def _resent(outcome: Outcome) -> Refused | None:
    """Once an edit is applied its snippet is all context, and a marker that it forgot looks like a deletion."""
    alignment = outcome.alignment
    if outcome.added or alignment.hints.removes_something:
        return None
    for gap, choice in zip(alignment.gaps, outcome.choices):
        deletes = not alignment.is_open(gap) and any(map(outcome.source.is_code, choice.deleted))
        if deletes and not outcome.snippet.has(Role.REMOVAL, gap.rows) and may_be_resent(alignment, gap):
            return refusals.perhaps_applied(alignment, gap.below.row, outcome.source.next_code(gap.above.line))
    return None


def _unsupported(outcome: Outcome, hunk: int) -> Refused | None:
    """A hunk that edits on the strength of too little context may be meant for another file."""
    alignment, snippet, anchors = outcome.alignment, outcome.snippet, outcome.by_hunk[hunk]
    if not anchors or not outcome.edits(hunk):
        return None
    rows = snippet.filled(snippet.hunks[hunk])
    strong = [anchor for anchor in anchors if not snippet.is_weak(anchor.row)]
    loose = [row for row in rows if row not in alignment.line_of and row not in alignment.anchors.new.rows]
    if _is_another_manifest(outcome, strong):
        return refusals.weak_context(alignment, strong[0].row)
    around = (up for row in (rows[0], rows[-1]) for up in snippet.ancestors(row) if up not in rows)
    if any(up in alignment.line_of for up in around) or not (loose or strong):
        return None
    # Any file of a kind has the same keys, so new values for several of them say little.
    values = [anchor for anchor in strong if not anchor.exact and anchor.row not in snippet.definitions]
    discount = costs.SUPPORT * (len(loose) + sum(not anchor.exact for anchor in strong) > 2)
    support = sum(max(anchor.gain - discount * (anchor in values), 0) for anchor in strong)
    support += 0.5 * (len(anchors) - len(strong))
    open_edges = (rows[0] in loose) + (rows[-1] in loose)
    needed = costs.SUPPORT + 1.5 * open_edges + 0.25 * min(len(loose), 12) * bool(open_edges)
    return refusals.weak_context(alignment, (loose or rows)[0]) if support < needed else None


def _is_another_manifest(outcome: Outcome, strong: list[Anchor]) -> bool:
    """A new top-level `name`, unasked, among other new values: every project's manifest has these keys."""
    source, hints = outcome.source, outcome.alignment.hints
    changed = [anchor.line for anchor in strong if not anchor.exact and len(source.lineage(anchor.line)) <= 2]
    asked = hints.renames_something or hints.targets("name")
    return source.language.keyed and len(changed) > 2 and "name" in map(source.head, changed) and not asked
