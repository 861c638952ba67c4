"""Choose the unchanged lines that a snippet quotes around its changes."""

from dataclasses import dataclass
from random import Random

from bench.edits.changes import Change, Edit
from bench.edits.lines import is_distinctive

MAX_CONTEXT = 12
RIVAL_REACH = 25  # another match of the context is a rival place unless it would delete this many more lines


@dataclass(frozen=True)
class Hunk:
    """Old rows `start:end`: some changes and their context."""

    start: int
    end: int
    changes: list[Change]

    @property
    def new_start(self) -> int:
        return self.changes[0].new_start - (self.changes[0].start - self.start)

    @property
    def new_end(self) -> int:
        return self.changes[-1].new_end + (self.end - self.changes[-1].end)

    def before(self, edit: Edit) -> list[str]:
        return edit.old.lines[self.start : self.end]

    def after(self, edit: Edit) -> list[str]:
        return edit.new.lines[self.new_start : self.new_end]

    def signed(self, edit: Edit) -> list[tuple[str, str]]:
        """Each line with its sign in a diff."""
        lines: list[tuple[str, str]] = []
        row = self.start
        for change in self.changes:
            for sign, run in zip(
                " -+", (edit.old.lines[row : change.start], edit.removed(change), edit.added(change)), strict=True
            ):
                lines += [(sign, line) for line in run]
            row = change.end
        return lines + [(" ", line) for line in edit.old.lines[row : self.end]]


def quote(edit: Edit, rng: Random, *, thin: bool) -> list[Hunk] | None:
    """The edit's hunks in file order, or None if some change cannot be anchored."""
    groups = list(edit.groups)
    while True:
        hunks = [hunk for group in groups if (hunk := (_thin if thin else _enough)(edit, group, rng))]
        if len(hunks) < len(groups):
            return None
        touching = [i for i in range(len(hunks) - 1) if not edit.old.filled(hunks[i].end, hunks[i + 1].start)]
        if not touching:
            return hunks
        i = touching[0]
        groups[i : i + 2] = [groups[i] + groups[i + 1]]


def places(lines: list[str], wanted: list[str]) -> list[int]:
    """Where `wanted` occurs, ignoring indentation and blank lines, and counting only lines that are not blank."""
    haystack, needle = ([text for line in run if (text := line.strip())] for run in (lines, wanted))
    return [i for i in range(len(haystack) - len(needle) + 1) if haystack[i : i + len(needle)] == needle]


def _sides(edit: Edit, group: list[Change]) -> tuple[list[int], list[int]]:
    """The rows that could be quoted above and below, nearest first."""
    return edit.old.filled(0, group[0].start)[::-1], edit.old.filled(group[-1].end, len(edit.old.lines))


def _hunk(group: list[Change], above: list[int], below: list[int]) -> Hunk:
    return Hunk(above[-1] if above else group[0].start, below[-1] + 1 if below else group[-1].end, group)


def _enough(edit: Edit, group: list[Change], rng: Random) -> Hunk | None:
    lines = edit.old.lines
    above, below = _sides(edit, group)
    up, down = (_reach(lines, rows, rng.choice((2, 2, 3, 3, 4))) for rows in (above, below))
    while max(up, down) <= MAX_CONTEXT:
        hunk = _hunk(group, above[:up], below[:down])
        if _has_one_place(edit, hunk):
            return hunk
        up, down = up + 1, down + 1
    return None


def _reach(lines: list[str], rows: list[int], least: int) -> int:
    return max(least, next((count for count, row in enumerate(rows, 1) if is_distinctive(lines[row])), len(rows)))


def _has_one_place(edit: Edit, hunk: Hunk) -> bool:
    """Plain snippets do not show what they remove, so the two sides alone must fix the place."""
    old, start, end = edit.old, hunk.changes[0].start, hunk.changes[-1].end
    lead, trail = old.lines[hunk.start : start], old.lines[end : hunk.end]
    if places(old.lines, hunk.after(edit)):
        return False  # it would read as already applied
    if not lead or not trail:
        return len(places(old.lines, lead or trail)) == 1
    shortest = len(old.filled(hunk.start, start))
    longest = len(old.filled(hunk.start, end)) + RIVAL_REACH
    trails = places(old.lines, trail)
    return sum(shortest <= below - above <= longest for above in places(old.lines, lead) for below in trails) == 1


def _thin(edit: Edit, group: list[Change], rng: Random) -> Hunk | None:
    above, below = _sides(edit, group)
    reworded = [line for change in group if edit.is_rewording(change) for line in edit.removed(change)]
    up, down = rng.choices(((0, 0), (1, 0), (0, 1), (1, 1)), (25, 30, 15, 30))[0]
    up, down = up or _needs_neighbour(edit, group[0], 0), down or _needs_neighbour(edit, group[-1], -1)
    for hunk in (_hunk(group, above[:up], below[:down]), _hunk(group, above[:1], below[:1])):
        if any(map(is_distinctive, reworded + [line for sign, line in hunk.signed(edit) if sign == " "])):
            return hunk
    return None


def _needs_neighbour(edit: Edit, change: Change, side: int) -> bool:
    """Beside a marker, neither a deletion nor a new blank line can be seen."""
    deletes = change.end > change.start and not edit.is_rewording(change)
    return deletes or not edit.added(change)[side].strip()
