"""A file's uncommitted changes that are not ours: a person's, or an agent's by other means."""

from collections.abc import Iterator
from typing import NamedTuple

from applier.diff import changes
from applier.syntax.tokens import WORD
from applier.worktree.lineview import Splice, is_version, splices

Lines = list[str]


class Foreign(NamedTuple):
    undo: Splice  # of today's lines
    lines: Lines  # what it wrote
    older: Lines  # the whole file before it


def foreign_changes(stored: list[Lines], ours: list[tuple[Lines, Lines]], today: Lines) -> Iterator[Foreign]:
    """Those that still stand, the latest first. Those since HEAD and those since the index may collide."""
    timeline = [*(version for edit in ours for version in edit), today]
    steps = {
        (place, tuple(older)): (older, timeline[place])
        for version in reversed(stored)
        for place, older in _gaps(version, timeline)
    }
    for _, (older, newer) in sorted(steps.items(), key=lambda step: -step[0][0]):
        made = changes(older, newer)
        now = _places(newer, today) if made else {}
        for old_start, old_stop, start, stop in made:
            at = now.get(start, now[start - 1] + 1 if start - 1 in now else None)
            if at is not None and all(now.get(line) == at + line - start for line in range(start, stop)):
                undo = Splice(at, at + stop - start, tuple(older[old_start:old_stop]))
                yield Foreign(undo, newer[start:stop], older)


def surviving(stored: list[Lines], ours: list[tuple[Lines, Lines]], today: Lines) -> list[tuple[Lines, Lines]]:
    """Our edits, without those that were thrown away. Edits with no other change between them count as one."""
    found, later, stop = list[tuple[Lines, Lines]](), today, len(ours)
    for start in reversed(range(len(ours))):
        if start and ours[start - 1][1] == ours[start][0]:
            continue
        if _survives(ours[start][0], ours[stop - 1][1], later, stored):
            found[:0], later = ours[start:stop], ours[start][0]
        stop = start
    return found


def _survives(before: Lines, after: Lines, later: Lines, stored: list[Lines]) -> bool:
    """A line that it wrote stays or was rewritten, or one of git's that it removed is still gone."""
    if after == later or set(before).difference(after, later) & {line for version in stored for line in version}:
        return True
    restored, known = set(stored[0]) - set(before), {*stored[0], *before}
    written = (at for _, _, start, stop in changes(before, after) for at in range(start, stop))
    gone = (own for own in splices(after, later) if _has_only_others(own, after, known))
    dropped = {at for own in gone for at in range(own.start, own.stop)}
    return any(at not in dropped and after[at] not in restored and WORD.search(after[at]) for at in written)


def _has_only_others(change: Splice, after: Lines, known: set[str]) -> bool:
    """Whether each line that it writes is an older one, or a version of an older one and of none of ours."""
    replaced = after[change.start : change.stop]
    sources = ([old for old in replaced if is_version([old], [line])] for line in change.lines if line not in known)
    return all(olds and known.issuperset(olds) for olds in sources)


def _gaps(stored: Lines, timeline: list[Lines]) -> Iterator[tuple[int, Lines]]:
    """Each version that others led to, by its place, with the one that they started from.

    The timeline is before, after, before, after, today. git's version joins it where it is most alike.
    """
    known = set(stored)
    nearest = min(reversed(range(len(timeline))), key=lambda at: len(known.symmetric_difference(timeline[at])))
    first = nearest + nearest % 2
    yield first, stored
    yield from ((at, timeline[at - 1]) for at in range(first + 2, len(timeline), 2))


def _places(old: Lines, new: Lines) -> dict[int, int]:
    """Of each line that stays, and of the end."""
    found, position, shift = dict[int, int](), 0, 0
    for start, stop, _, new_stop in [*changes(old, new), (len(old) + 1, 0, 0, 0)]:
        found |= {line: line + shift for line in range(position, start)}
        position, shift = stop, new_stop - stop
    return found
