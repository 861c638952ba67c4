"""Keeps an edit that was written from an old read from taking back the uncommitted changes made since."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from applier.errors import ApplyEditError, Reason, Refused
from applier.merged import Merged, Note
from applier.patch.parts import Step, may_create
from applier.snippet.lines import Line, Sign, numbered
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import bare_lines
from applier.worktree.attempt import Attempt
from applier.worktree.evidence import Evidence, Verdict, changes_text, filled
from applier.worktree.files import read_if_there
from applier.worktree.foreign import Foreign, Lines, foreign_changes, surviving
from applier.worktree.lineview import LineView, Splice, is_version, splices
from applier.worktree.textfile import TextFile
from applier.worktree.versions import Past

if TYPE_CHECKING:
    from applier.worktree.picked import FilePicks

_IS_KEPT = "is kept, as the edit seems older. To take it back, say so in the instruction, or send a diff"
_GOES = "is meant to be overwritten"


def without_reverts(attempt: Attempt, root: Path, past: Past, merge_into: Callable[[str], Merged]) -> Merged:
    """The merge with such changes kept, or a refusal. `merge_into` makes the same edit of another text."""
    path, name, file, steps, instruction, merged, picks = attempt
    today = LineView(file.text, name)
    rows, made = _rows(steps), splices(today.lines, LineView(merged.text, name).lines)
    if not _may_take_back(made, rows, today.lines) or not (history := _history(path, root, past, file, today)):
        return merged
    changes, edits = history
    ours = {line for before, after in edits for own in splices(before, after) for line in filled(own.lines)}
    evidence = Evidence(rows, instruction, name, today.lines, ours)
    disturbed = _disturbed(changes, made, today.lines)
    suspects = [own for own in disturbed if not evidence.quotes(own)]
    lost = [own for own in disturbed if _is_taken_back(own, made, today.lines)]
    if not suspects or (picks and picks.was_met):  # a reading that was picked is written as it was shown
        return _with_overwritten(merged, [own for own in disturbed if own in lost or own in suspects], today)
    replay = _Replay(today, suspects, merged, merge_into)
    is_resent = not replay.does_more and bool(edits) and _repeats(*edits[-1], today, merge_into)
    verdicts = [
        evidence.verdict_again(own, *edits[-1])
        if is_resent
        else evidence.verdict(own, place, replay.seen.lines, replay.own)
        for own, place in zip(suspects, replay.places)
    ]
    # If the read seems old, a change of which the edit shows nothing was not seen either.
    is_old = Verdict.STALE in verdicts or Verdict.CONFLICT in verdicts
    unseen = (Verdict.STALE, Verdict.CONFLICT, Verdict.UNKNOWN) if is_old else ()
    stale = [own for own, verdict in zip(suspects, verdicts) if verdict in unseen]
    doubted = [own for own, verdict in zip(suspects, verdicts) if verdict is not Verdict.MEANT]
    going = [own for own in disturbed if own in lost or own in doubted]
    if not stale:
        return _with_overwritten(merged, going, today)
    if stale != suspects:
        replay = _Replay(today, stale, merged, merge_into)
    others = [own for own in going if own not in stale]
    if (is_resent or replay.does_more) and any(map(evidence.quotes_older, stale)):
        return _with_overwritten(replay.carried(), others, today)
    kept = [_with_overwritten(own, others, today) for own in filter(None, [replay.giving_way()])]
    return _picked([*kept, _with_overwritten(merged, going, today)], stale[0], today, picks)


def _with_overwritten(merged: Merged, changes: list[Foreign], today: LineView) -> Merged:
    notes = (Note("overwritten", today.number(own.undo.start), f"{_named(own, today)} {_GOES}") for own in changes)
    return merged._replace(notes=(*merged.notes, *notes))


def _picked(readings: list[Merged], change: Foreign, today: LineView, picks: "FilePicks | None") -> Merged:
    """The last is the edit as it was sent."""
    from applier.choices import offer

    texts = {own.text: own for own in readings}
    for text, reading in texts.items():
        if picks and picks.meets(today.text, text):
            return reading._replace(confidence=1.0)
    if len(texts) == 1:
        remedy = "To overwrite it, pick the reading or send a diff. To keep it, make the edit for the file as it is now"
    else:
        remedy = "Pick the first reading to keep it, or the second to make the edit as sent, or send a diff"
    problem = f"the edit would take back {_named(change, today)}, which its writer may not have seen"
    refusal = Refused(Reason.AMBIGUOUS, problem, remedy=remedy)
    refusal.readings = offer(today.text, list(texts), today.name)
    raise refusal


def _repeats(before: Lines, after: Lines, today: LineView, merge_into: Callable[[str], Merged]) -> bool:
    """The edit would make all of that change again."""
    try:
        again = LineView(merge_into(today.spliced(splices(today.lines, before)).text).text, today.name).lines
    except ApplyEditError:
        return False
    old, new, redone = map(Counter, (before, after, again))
    if old == new:  # lines were moved
        return all(own in splices(before, again) for own in splices(before, after))
    return new - old <= redone - old and old - new <= old - redone


class _Replay:
    """The edit, made of the file as it was without some changes."""

    def __init__(
        self, today: LineView, changes: list[Foreign], first: Merged, merge_into: Callable[[str], Merged]
    ) -> None:
        self._today, self._changes, self._first, self._merged = today, changes, first, first
        self.seen = today.spliced(own.undo for own in changes)
        with contextlib.suppress(ApplyEditError):  # the first result is then all that is known of the edit
            self._merged = merge_into(self.seen.text)
        self.own = splices(self.seen.lines, LineView(self._merged.text, today.name).lines)
        self.places, shift = list[Splice](), 0  # the changes, made again
        for (start, _, old), new, _ in changes:
            self.places.append(Splice(start + shift, start + shift + len(old), tuple(new)))
            shift += len(old) - len(new)

    @property
    def does_more(self) -> bool:
        return changes_text(self.own, self.seen.lines)

    def carried(self) -> Merged:
        """Onto today's file. Unlike in git, edits of neighbouring lines do not conflict."""
        for change, place in zip(self._changes, self.places):
            if any(own.collides(place) for own in self.own):
                raise _conflict(change, self._today)
        if (merged := self._with(self.own)) is None:
            raise _conflict(self._changes[0], self._today)
        return merged

    def giving_way(self) -> Merged | None:
        """Without what collides with the changes. Where both only insert, the edit's lines come second."""

        def fits(own: Splice, place: Splice) -> bool:
            return not own.collides(place) or own.start == own.stop == place.start == place.stop

        return self._with([own for own in self.own if all(fits(own, place) for place in self.places)])

    def _with(self, made: list[Splice]) -> Merged | None:
        today, name = self._today, self._today.name
        text = today.spliced(map(self._moved, made)).text
        if text == self._first.text:
            return self._first
        # A notebook's lines do not show an edit of its outputs or metadata.
        is_whole = bare_lines(self.seen.spliced(self.own).text) == bare_lines(self._merged.text)
        if not is_whole or SyntaxCheck(Source(today.text, name)).new_error(text) is not None:
            return None
        # The first merge's notes have today's line numbers.
        kinds, notes = {note.kind for note in self._merged.notes}, list[Note]()
        for change in self._changes:
            notes.append(Note("stale", today.number(change.undo.start), f"{_named(change, today)} {_IS_KEPT}"))
        places = {note.line for note in notes}
        notes += [note for note in self._first.notes if note.kind in kinds and note.line not in places]
        return Merged(text, self._merged.confidence, tuple(notes))

    def _moved(self, own: Splice) -> Splice:
        shift = sum(len(new) - (stop - start) for start, stop, new in self.places if stop <= own.start)
        return own._replace(start=own.start + shift, stop=own.stop + shift)


def _rows(steps: Sequence[Step | str]) -> list[Line]:
    rows: list[Line] = []
    for step in steps:
        if isinstance(step, str):
            rows += numbered(step)
        else:  # in a whole text, a `+` says nothing of what is new
            rows += [row._replace(sign=Sign.NONE) for row in step.rows] if may_create(step) else step.rows
    return rows


def _may_take_back(made: list[Splice], rows: list[Line], today: list[str]) -> bool:
    """It removes lines, or adds some to lines that it quotes."""
    if any(own.start < own.stop for own in made):
        return True
    return bool(made) and not set(filled(today)).isdisjoint(filled(row.text for row in rows))


def _history(
    path: Path, root: Path, past: Past, file: TextFile, today: LineView
) -> tuple[list[Foreign], list[tuple[Lines, Lines]]] | None:
    """The foreign changes, and the file before and after each of our edits. None if git shows no change."""

    def lines(data: bytes) -> list[str]:
        try:
            text = data.decode()  # git holds UTF-8 where `working-tree-encoding` is set
        except UnicodeDecodeError:
            text = data.decode(file.encoding, "replace" if file.errors != "surrogateescape" else file.errors)
        return LineView(text, today.name).lines

    blobs = past.in_git(path, root)
    stored = list(map(lines, blobs))
    # `restore` edits an older version than the one on disk, and nobody has changed that.
    if all(own == today.lines for own in stored) or read_if_there(path) != file.encode(file.text):
        return None
    edits = [(lines(before), lines(after)) for before, after in past.our_edits(path, root, blobs[0])]
    edits = surviving(stored, edits, today.lines)
    return list(foreign_changes(stored, edits, today.lines)), edits


def _disturbed(changes: list[Foreign], made: list[Splice], today: list[str]) -> list[Foreign]:
    """Those whose lines go, or whose old lines come back in some version; in the file's order."""
    added = {line for own in made for line in filled(own.lines)}
    returned, found = added - set(filled(today)), list[Foreign]()
    # Of two that collide, the one whose old lines the edit has is the version that it saw.
    for change in sorted(changes, key=lambda own: -len(added.intersection(filled(own.undo.lines)))):
        start, stop, old = undo = change.undo
        beside = [own for own in made if own.touches(undo)]
        loses = any(filled(today[max(start, own.start) : min(stop, own.stop)]) for own in beside)
        revives = any(is_version([line], own.lines) for own in beside for line in old)
        if (loses or revives or returned.intersection(filled(old))) and not any(
            undo.collides(own.undo) for own in found
        ):
            found.append(change)
    return sorted(found)


def _is_taken_back(change: Foreign, made: list[Splice], today: list[str]) -> bool:
    """One of its lines goes with no version left, or an old one comes back."""
    start, stop, old = change.undo
    added = [line for own in made for line in filled(own.lines)]
    return bool(set(filled(old)).intersection(added).difference(filled(change.lines))) or any(
        line not in added and not is_version([line], own.lines)
        for own in made
        for line in filled(today[max(start, own.start) : min(stop, own.stop)])
    )


def _named(change: Foreign, today: LineView) -> str:
    start, stop, _ = change.undo
    first, last = today.number(start), today.number(stop - 1)
    if start == stop:
        return f"the uncommitted deletion {'after' if start == len(today.lines) else 'above'} line {first}"
    return f"the uncommitted change of {f'line {first}' if first == last else f'lines {first}-{last}'}"


def _conflict(change: Foreign, today: LineView) -> Refused:
    problem = f"the edit seems written for {today.name} as it was before {_named(change, today)}, and conflicts with it"
    remedy = "To keep that change, read the file again and redo the edit. To replace it, send a diff of today's lines"
    return Refused(Reason.CONFLICT, problem, remedy=remedy)
