"""Replaces a string, which may begin and end inside a line."""

from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.patch.hunks import apply_hunks
from applier.patch.laziness import adds_marker
from applier.patch.parts import Chosen, Patched
from applier.patch.placing import Hunk
from applier.patch.rows import compared, rows_of
from applier.patch.target import Target
from applier.patch.whole import Whole
from applier.patterns import lazy
from applier.snippet.lines import Line

_IN_WORD = lazy(r"(?a)(?<=\w)(?:\w|-[A-Za-z])|(?<=[A-Za-z]-)[A-Za-z]|(?<=\d)\.\d|(?<=\d\.)\d")


class Replacement(NamedTuple):
    old: str
    new: str
    number: int
    times: int | None = 1  # None for all
    line: int | None = None  # where it starts, from 0
    is_of_words: bool = False  # it begins and ends with a word, not inside one

    @property
    def rows(self) -> list[Line]:
        return compared(*(rows_of(own, self.number) for own in self._plain))

    @property
    def _plain(self) -> tuple[str, str]:
        return self.old.replace("\r\n", "\n"), self.new.replace("\r\n", "\n")

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        target, (old, new) = Target(text, path, self.rows, chosen), self._plain
        if not old:
            if target.plain.strip() and target.plain != new:
                problem = "the text to replace is empty, which makes a new file, but the file exists"
                raise Refused(Reason.CONFLICT, problem, remedy="Quote the text to replace", snippet_line=self.number)
            return Whole(self.new, self.number).applied(text, path)
        starts = self.starts(target)
        if not starts:
            return self._misquoted(target)
        if self.times not in (None, len(starts)):
            lines = [target.plain.count("\n", 0, start) for start in starts]
            if self.times != 1 or adds_marker(self.rows, target.language):
                raise target.several(lines, self.number)
            starts = [starts[target.which(lines, self.number)]]
        if old in new and all(self._is_made(target.plain, start) for start in starts):
            return Patched(text, [(new, new)])
        if adds_marker(self.rows, target.language):
            return apply_hunks(target, [Hunk(self.rows, self.number)])
        if self.times == 1:
            plain = target.plain[: starts[0]] + new + target.plain[starts[0] + len(old) :]
            return Patched(target.rewritten(plain), [(old, new)])
        return Patched(target.rewritten(target.plain.replace(old, new)), [(old, new)] * len(starts))

    def starts(self, target: Target) -> list[int]:
        """Overlapping places are several too, unless all are to be replaced."""
        old, found, at = self._plain[0], [], 0
        while (at := target.plain.find(old, at)) >= 0:
            found += [at] * (not self.is_of_words or _is_apart(target.plain, at, at + len(old)))
            at += 1 if self.times == 1 else len(old)
        if self.line is None or len(found) < 2:
            return found
        first = sum(len(line) + 1 for line in target.lines[: self.line])
        return [at for at in found if at >= first and "\n" not in target.plain[first:at]] or found

    def _is_made(self, plain: str, start: int) -> bool:
        """A replacement that holds the old text still finds it once it is applied."""
        old, new = self._plain
        return any(plain.startswith(new, start - at) for at in {new.find(old), new.rfind(old)} if at <= start)

    def _misquoted(self, target: Target) -> Patched:
        if self.times != 1 and len(target.loose_places(rows := rows_of(self._plain[0], self.number))) != 1:
            raise target.nowhere(rows, self.number)
        return apply_hunks(target, [Hunk(self.rows, self.number, self.line)])


def _is_apart(text: str, start: int, stop: int) -> bool:
    return not any(_IN_WORD.match(text, at) for at in (start, stop))
