"""One file's hunks of a unified diff."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.merged import Note
from applier.patch.ending import Ending
from applier.patch.hunks import apply_hunks
from applier.patch.ids import has_id
from applier.patch.parts import Chosen, Patched, malformed
from applier.patch.placing import Hunk, shows_when_made
from applier.patch.rows import new_side, old_side, text_of
from applier.patch.target import Target
from applier.patch.whole import Whole, restated_share
from applier.snippet.lines import Line, Sign
from applier.text import split_lines


class Diff(NamedTuple):
    hunks: list[Hunk]
    ids: tuple[str, ...] | None = None  # git's, of the file before and after
    ending: Ending = Ending()
    creates: bool = False
    doubtful: Sequence[Line] = ()  # rows below it that are its own if the file has them there

    @property
    def rows(self) -> list[Line]:
        return [row for hunk in self.hunks for row in hunk.rows]

    def certified(self, data: bytes) -> bytes | None:
        """The result, if git's own ids vouch for both it and the file. Such bytes need no other check."""
        if not self.ids or not all(hunk.is_counted for hunk in self.hunks):
            return None
        if not has_id(data, self.ids[0]):
            return data if has_id(data, self.ids[1]) else None
        lines = [line.encode("latin-1") for line in split_lines(data.decode("latin-1"))]
        for hunk in reversed(self.hunks):
            start, (old, new) = hunk.start or 0, (_as_bytes(side(hunk.rows)) for side in (old_side, new_side))
            if b"".join(lines[start : start + len(old)]).removesuffix(b"\n") != b"".join(old).removesuffix(b"\n"):
                return None
            lines[start : start + len(old)] = new
        whole = b"".join(lines)
        return next((own for own in (whole, whole.removesuffix(b"\n")) if has_id(own, self.ids[1])), None)

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        target = Target(text, path, self.rows, chosen)
        if not self.hunks:  # an empty file goes
            return Patched(text, [])
        is_gits = self._names(0, text) and bool(text)
        self.ending.check_by_shape(self.hunks, target, has_ids=bool(self.ids))
        result = self._as_new_file(text, path) if self.creates else self._edited(target, is_gits=is_gits)
        notes = [
            Note("miscounted", hunk.start + 1, f"the counts of the hunk for line {hunk.start + 1} are wrong")
            for hunk in self.hunks
            if hunk.start is not None and not hunk.is_counted
        ]
        if is_gits or (self.creates and self.ids and self.ending.is_unended):
            is_same = self._names(1, result.text)
            self.ending.check_by_ids(self.rows[-1].number, gives_gits_result=is_same)
            notes += [] if is_same else [Note("altered", 1, "the diff was cut or edited since git wrote it")]
        return result._replace(notes=(*notes, *result.notes) if result.text != text else ())

    def _names(self, side: int, text: str) -> bool:
        """git may store a file with other line endings than it has on disk."""
        versions = {text, text.replace("\r\n", "\n")}
        return bool(self.ids) and any(has_id(own.encode(errors="replace"), (self.ids or ())[side]) for own in versions)

    def _as_new_file(self, text: str, path: str) -> Patched:
        if stray := next((row for row in self.rows if row.sign is not Sign.ADD and row.text), None):
            raise malformed("a new file's diff has a line with no `+`", "Start every line with `+`", stray.number)
        whole = "".join(row.as_sent + "\n" for row in self.rows)
        whole = whole.removesuffix("\n") if self.hunks[-1].ends_line is False else whole
        return Whole(whole, self.hunks[0].number, creates=True).applied(text, path)

    def _edited(self, target: Target, *, is_gits: bool) -> Patched:
        borne_out = [own.start or 0 for own in self.hunks if own.start in target.exact_places(old_side(own.rows))]
        for hunk in self.hunks if target.lines else ():
            if not old_side(hunk.rows) and hunk.start is not None and not is_gits:
                # A line number is all that places it, so other ids count against it, unless a hunk below fits.
                is_stale = self.ids and hunk.start > max(borne_out, default=-1) and not self._names(1, target.text)
                if is_stale or (not hunk.start and restated_share(target, text_of(hunk.rows)) > 0.5):
                    problem = "the hunk has no context, and was made for another version of the file"
                    raise Refused(Reason.NO_MATCH, problem, remedy="Add context", snippet_line=hunk.number)
        if not is_gits and (self._names(1, target.text) or self._is_made(target)):
            return Patched(target.text, [])
        hunks = [own if own.is_counted or old_side(own.rows) else own._replace(start=None) for own in self.hunks]
        longer = [*hunks[-1].rows, *self.doubtful]
        if self.doubtful and target.places(old_side(longer)):
            hunks[-1] = hunks[-1]._replace(rows=longer, is_counted=False)
        return apply_hunks(target, hunks, may_skip=True)

    def _is_made(self, target: Target) -> bool:
        """Each new side stands at the line that its header gives it, and not each old one does."""
        olds, news, growth = [], [], 0
        for hunk in self.hunks:
            old, new = old_side(hunk.rows), new_side(hunk.rows)
            if not hunk.is_counted or hunk.start is None:
                return False
            olds += [hunk.start in target.exact_places(old)] if old else []
            news += [hunk.start + growth in target.exact_places(new)] if new else []
            growth += len(new) - len(old)
        is_shown = any(shows_when_made(hunk.rows) for hunk in self.hunks)
        return is_shown and all(news) and not (olds and all(olds)) and not any(self._only_deletes(target))

    def _only_deletes(self, target: Target) -> Iterator[bool]:
        """For each hunk that leaves no sign of itself, whether the file still has its lines."""
        return (bool(target.places(old_side(own.rows))) for own in self.hunks if not shows_when_made(own.rows))


def _as_bytes(rows: list[Line]) -> list[bytes]:
    return [(row.as_sent + "\n").encode(errors="surrogateescape") for row in rows]
