"""Finds the one place of each hunk: by its lines, then by what its header says, then by its order."""

import re
from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.patch.rows import has, leading_context, new_side, old_side
from applier.patch.target import Target
from applier.snippet.lines import Line, Sign
from applier.text import indent_of

_CLEARLY_NEARER = 4  # times
_MOST_SCOPES = 8


class Hunk(NamedTuple):
    rows: list[Line]
    number: int  # of its header
    start: int | None = None  # the line that it states, from 0
    is_counted: bool = False  # its header's counts are right
    scopes: tuple[str, ...] = ()  # lines above it, the outermost first
    at_end: bool = False
    ends_line: bool | None = None  # whether the file has a final newline afterwards, if it changes that


def stacked(outer: Hunk, inner: Hunk) -> tuple[str, ...]:
    """The scopes of two `@@` lines in a row."""
    return (outer.scopes + inner.scopes)[-_MOST_SCOPES:]


class Place(NamedTuple):
    line: int
    is_applied: bool = False


class Placer:
    """For the hunks of one file, in their order."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._floor = 0  # where the hunk before ended
        self._is_fenced_in = False  # that hunk changed nothing, so it only served to move the search down
        self._drift = 0  # how far it stood from its stated line

    def place(self, hunk: Hunk, following: Hunk | None) -> Place | None:
        """None if its old lines are nowhere, and it is not applied either."""
        old = old_side(hunk.rows)
        stated = None if hunk.start is None else hunk.start + self._drift
        places = [at for at in self._as_headed(hunk, old) if at >= self._floor or not self._is_fenced_in]
        if stated not in places and (made := self._made(hunk, stated, is_lost=not places)) is not None:
            found = Place(made, is_applied=True)
        elif places or (places := self._below_scope(hunk, old)):
            line = stated if stated in places else self._chosen(hunk, places, stated, following)
            found = self._unless_made(hunk, line or 0)
        else:
            return None
        self._floor, self._is_fenced_in = found.line + 1, len(leading_context(hunk.rows)) == len(hunk.rows)
        if hunk.start is not None and hunk.is_counted:
            growth = len(new_side(hunk.rows)) - len(old)
            self._drift = found.line - hunk.start + growth * found.is_applied
        return found

    def _as_headed(self, hunk: Hunk, side: list[Line]) -> list[int]:
        """A misquoted place that the header names comes before an exact one that it does not."""
        target, fallback = self._target, list[int]()
        for find in (target.exact_places, target.loose_places):
            places = [at for at in find(side) if not hunk.at_end or self._is_last(at, side)]
            if hunk.start is None:
                if places := self._in_scope(hunk, places):
                    return places
            elif hunk.start + self._drift in places:
                return [hunk.start + self._drift]
            else:
                fallback = fallback or places
        return fallback

    def _is_last(self, start: int, side: list[Line]) -> bool:
        return sum(map(bool, map(str.strip, self._target.lines[start:]))) == sum(row.is_filled for row in side)

    def _headers(self, scopes: tuple[str, ...]) -> list[int]:
        """The lines that the last scope names, each within one that the scope before it names."""
        lines, scope = self._target.lines, scopes[-1].strip()
        found = [at for at, line in enumerate(lines) if line.strip() == scope]
        for start in (scope, scope.partition("(")[0].rstrip(" :{")):  # `class B` is `class B(A):`
            named = re.compile(rf"[\w\s]*?(?<!\w){re.escape(start)}(?!\w)")
            found = found or [at for at, line in enumerate(lines) if start and start in line and named.match(line)]
        if len(scopes) > 1 and (outer := self._headers(scopes[:-1])):
            within = [at for at in found if any(self._holds(header, at) for header in outer)]
            return within or [at for at in found if at > outer[0]]
        return found if len(scopes) == 1 else []

    def _holds(self, header: int, line: int) -> bool:
        """No other statement starts between them at the header's depth. That is how git picks a hunk's heading."""
        lines = self._target.lines
        between = (own for own in lines[header + 1 : line] if own.lstrip()[:1].isidentifier())
        return header <= line and all(indent_of(own) > indent_of(lines[header]) for own in between)

    def _in_scope(self, hunk: Hunk, places: list[int]) -> list[int]:
        if not hunk.scopes or not places:
            return places
        headers, lead = self._headers(hunk.scopes), len(leading_context(hunk.rows))
        below = [at for at in headers if at >= self._floor - 1] or headers
        for among in (below, headers):  # the hunk's own context may begin above its scope
            if found := [at for at in places if any(self._holds(own, max(at, min(own, at + lead))) for own in among)]:
                return found
        return []

    def _below_scope(self, hunk: Hunk, old: list[Line]) -> list[int]:
        """A scope that is no header of the hunk still moves the search down."""
        places = self._target.places(old) if hunk.scopes and hunk.start is None and not hunk.at_end else []
        if not places:
            return []
        headers, lines = self._headers(hunk.scopes), self._target.lines
        places = [at for at in places if headers and at > headers[0]]
        below = next(filter(str.strip, lines[headers[0] + 1 :]), "") if headers else ""
        if places and (has(hunk.rows, Sign.CONTEXT) or indent_of(below) <= indent_of(lines[headers[0]])):
            return places
        scope = " > ".join(map(str.strip, hunk.scopes))
        problem = f"the hunk's lines are not in `{scope}`" if headers else f"the file has no `{scope}`"
        raise Refused(Reason.NO_MATCH, problem, remedy="Quote the file as it is now", snippet_line=hunk.number)

    def _chosen(self, hunk: Hunk, places: list[int], stated: int | None, following: Hunk | None) -> int:
        places = [at for at in places if at >= self._floor] or places
        if len(places) > 1 and following and (later := self._as_headed(following, old_side(following.rows))):
            places = [at for at in places if at < later[-1]] or places
        if len(places) > 1 and stated is not None:
            places = self._in_scope(hunk, places) or places
            distances = sorted(abs(at - stated) for at in places)
            if hunk.is_counted and len(places) > 1 and distances[0] * _CLEARLY_NEARER <= distances[1]:
                return min(places, key=lambda at: abs(at - stated))
        return places[self._target.which(places, hunk.number) if len(places) > 1 else 0]

    def _made(self, hunk: Hunk, stated: int | None, *, is_lost: bool) -> int | None:
        """Where the hunk's result stands, if something other than that result says that this is its place."""
        new = new_side(hunk.rows)
        if not shows_when_made(hunk.rows):
            return None
        if stated is not None and stated in self._target.exact_places(new):
            if is_lost or has(new, Sign.CONTEXT):
                return stated
            problem = f"line {stated + 1} has the new text already, and the old text is at another line"
            raise Refused(Reason.AMBIGUOUS, problem, remedy="Add context", snippet_line=hunk.number)
        places = self._as_headed(hunk, new) if is_lost and has(new, Sign.CONTEXT) else []
        edges = (leading_context(hunk.rows), leading_context(hunk.rows[::-1])[::-1])
        is_pinned = any(len(self._target.places(rows)) == 1 for rows in edges if has(rows, Sign.CONTEXT))
        return places[0] if len(places) == 1 and (is_pinned or (hunk.scopes and hunk.start is None)) else None

    def _unless_made(self, hunk: Hunk, line: int) -> Place:
        """A hunk that adds at its edge, or only changes spacing, still fits once it is applied."""
        old, new = old_side(hunk.rows), new_side(hunk.rows)
        is_exact = line in self._target.exact_places(old)
        if shows_when_made(hunk.rows) and (len(new) > len(old) or not is_exact):
            filled = sum(row.is_filled for row in old)
            for start in self._target.exact_places(new):
                if (
                    start <= line < start + len(new)
                    and sum(map(bool, map(str.strip, self._target.lines[line : start + len(new)]))) >= filled
                ):
                    return Place(start, is_applied=True)
        return Place(line)


def shows_when_made(rows: list[Line]) -> bool:
    """What is left of a hunk that only deletes at its edge is there either way."""
    is_framed = bool(rows) and rows[0].sign is rows[-1].sign is Sign.CONTEXT
    return is_framed or any(row.sign is Sign.ADD for row in rows)
