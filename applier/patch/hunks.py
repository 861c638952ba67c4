"""Applies a file's hunks, all or none. Every format that quotes whole lines ends here."""

import contextlib
from itertools import groupby, pairwise

from applier import limits
from applier.errors import Reason, Refused
from applier.merged import Note
from applier.patch.laziness import adds_marker, is_marker
from applier.patch.margins import reindented
from applier.patch.parts import Inexact, Patched, Several, malformed
from applier.patch.placing import Hunk, Place, Placer
from applier.patch.rows import has, new_side, old_side, sides, text_of
from applier.patch.target import Splice, Target
from applier.snippet.lines import Line, Sign, marker_at


def apply_hunks(target: Target, hunks: list[Hunk], *, may_skip: bool = False) -> Patched:
    """A hunk with no old line must state its line. `may_skip`: its context may leave lines of the file out."""
    limits.check_search(len(hunks), 0, 0)
    placer, edit = Placer(target), _Edit(target)
    for hunk, following in zip(hunks, [*hunks[1:], None]):
        try:
            place = placer.place(hunk, following) if old_side(hunk.rows) else _stated(target, hunk)
        except Several as several:
            with contextlib.suppress(Inexact):
                several.so_far = edit.result().text
            raise
        if place is None:
            edit.hand_over(hunk, _why_lost(target, hunk, may_skip=may_skip and not hunk.is_counted))
        elif place.is_applied:
            edit.keep(hunk, place.line)
        else:
            edit.make(hunk, place.line)
    return edit.result()


def _stated(target: Target, hunk: Hunk) -> Place | None:
    start = hunk.start if target.lines else 0
    if start is None or start > len(target.lines):
        return None
    texts = [row.text for row in hunk.rows]
    at = start - len(texts) if hunk.at_end else start
    is_there = has(hunk.rows, Sign.ADD) and target.lines[at : at + len(texts)] == texts
    return Place(at, is_applied=True) if is_there else Place(start)


def _why_lost(target: Target, hunk: Hunk, *, may_skip: bool) -> str:
    """Raises Refused unless the file has all that the hunk quotes, though not in one piece."""
    old = old_side(hunk.rows)
    if not old and hunk.start is None:
        return "the hunk has no context"
    runs = [list(run) for is_gap, run in groupby(old, is_marker) if not is_gap]
    runs = [[row] for run in runs for row in run] if may_skip else runs
    runs = [run for run in runs if any(row.is_filled for row in run)]
    if not runs or hunk.at_end or not all(map(target.loose_places, runs)):
        if not old:
            problem = f"the hunk is for line {hunk.start}, and the file has {len(target.lines)}"
            raise Refused(Reason.NO_MATCH, problem, remedy="Add context", snippet_line=hunk.number)
        raise target.nowhere(old, hunk.number)
    if target.loose_places(old):
        problem = "the hunk's lines are in the file, but not below the hunk before it"
        raise Refused(Reason.NO_MATCH, problem, remedy="Quote the file as it is now", snippet_line=hunk.number)
    return "the hunk leaves out lines of the file"


class _Edit:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._splices: list[tuple[Splice, int]] = []  # each with its hunk's number
        self._sides: list[tuple[str, str]] = []
        self._notes: list[Note] = []
        self._rows: list[Line] = []  # of all hunks, should the aligner be needed
        self._doubt: Note | None = None
        self._as_sent = True
        self._ends_line: bool | None = None

    def keep(self, hunk: Hunk, line: int) -> None:
        self._sides.append((text_of(self._quoted(self._target.paired(_as_context(hunk.rows), line))),) * 2)
        self._notes.append(Note("applied", line + 1, f"the hunk at line {line + 1} is applied already"))

    def hand_over(self, hunk: Hunk, why: str, line: int | None = None) -> None:
        self._add_rows(hunk.rows if line is None else self._target.paired(hunk.rows, line))
        at = 1 + (line if line is not None else hunk.start or 0)
        self._doubt = self._doubt or Note("misquoted", at, f"{why}, so the patch was merged as a lazy snippet")

    def make(self, hunk: Hunk, line: int) -> None:
        target = self._target
        rows = target.paired(hunk.rows, line)
        shifted = reindented(rows, target)
        if adds_marker(hunk.rows, target.language) or shifted is None:
            if shifted is None and len(places := target.loose_places(old_side(rows))) > 1:
                raise target.several(places, hunk.number, "Quote the lines with their own indentation")
            why = "the hunk is indented unlike the file" if shifted is None else "the hunk adds a marker"
            self.hand_over(hunk, why, line)
            return
        self._add_rows(quoted := self._quoted(shifted))
        self._sides.append(sides(quoted))
        if sides(quoted) != sides(hunk.rows):
            self._notes.append(Note("misquoted", line + 1, f"the hunk at line {line + 1} is spaced unlike the file"))
        elif hunk.is_counted and hunk.start not in (None, line):
            self._notes.append(Note("placed", line + 1, f"the hunk for line {hunk.start + 1} fits at line {line + 1}"))
        self._as_sent &= all(row.has_cr == target.raw[row.hint or 0].endswith("\r\n") for row in old_side(rows))
        self._ends_line = self._ends_line if hunk.ends_line is None else hunk.ends_line
        position = next((row.hint for row in rows if row.hint is not None), line)
        for is_kept, group in groupby(shifted, lambda row: row.sign is Sign.CONTEXT):
            run = list(group)
            stop = position + len(old_side(run))
            self._splices += [] if is_kept else [(Splice(position, stop, new_side(run)), hunk.number)]
            position = stop

    def _quoted(self, rows: list[Line]) -> list[Line]:
        """With the file's own text in each old row."""
        return [row if row.hint is None else row._replace(text=self._target.lines[row.hint]) for row in rows]

    def _add_rows(self, rows: list[Line]) -> None:
        self._rows += [marker_at(rows[0].number), *rows] if rows else []

    def result(self) -> Patched:
        if self._doubt:
            raise Inexact([*self._rows, marker_at(self._rows[-1].number)], self._doubt)
        self._splices.sort(key=lambda own: own[0][:2])
        for (above, _), (below, number) in pairwise(self._splices):
            if below.start < above.stop or above == below:
                raise malformed("two hunks change the same lines", "Make them one hunk", number)
        as_sent = self._as_sent and not any(line.endswith("\r") for line in self._target.raw[:1])
        text = self._target.spliced([own for own, _ in self._splices], as_sent=as_sent, ends_line=self._ends_line)
        return Patched(text, self._sides, tuple(self._notes) if self._splices else ())


def _as_context(rows: list[Line]) -> list[Line]:
    return [row._replace(sign=Sign.CONTEXT) for row in new_side(rows)]
