"""Reads unified diffs: their files, their hunks, and where each ends.

unidiff gives only the header patterns: its parser ignores a bare `@@`, and drops lines beyond a hunk's count.
"""

import re
from itertools import pairwise, takewhile

from unidiff import constants

from applier.patch.binary import Binary
from applier.patch.diffstep import Diff
from applier.patch.ending import Ending
from applier.patch.header import read_header
from applier.patch.parts import FilePatch, cut_off
from applier.patch.placing import Hunk, stacked
from applier.patch.rows import new_side, old_side, signed
from applier.patch.starts import HUNK, has_names, starts_file, starts_patch
from applier.patch.whole import Whole
from applier.patterns import lazy
from applier.snippet.lines import Line, Sign

_HEADER_STARTS = ("diff --git ", "--- ", "@@", "\\ ")
_BINARY = "GIT binary patch"
_IN_A_HUNK = lazy(r"@@|\+|-(?! \S|-+$)")  # which prose does not start with; a list and a rule do


def read_diff(lines: list[Line], start: int, *, is_fenced: bool) -> tuple[list[FilePatch], int]:
    """The files of the diff that begins at `start`, and the line after it."""
    reader, patches = _Reader(lines, start, is_fenced), []
    while True:
        patches.append(reader.file()._replace(group=lines[start].number))
        below = next((at for at in range(reader.at, len(lines)) if lines[at].is_filled), len(lines))
        if below == len(lines) or not starts_file(lines, below):
            reader.check_rest(below)
            return patches, reader.at
        reader.at = below


def hunk_header(line: Line) -> tuple[Hunk, tuple[int, int] | None]:
    """An empty hunk with what the `@@` line says, and its old and new counts if it has any."""
    if not (found := constants.RE_HUNK_HEADER.match(line.text[:1000])):
        scope = re.sub(r"^@@(?: *[-+\d,. …]+@@)? ?|\s*@@\s*$", "", line.text)
        return Hunk([], line.number, scopes=(scope,) if re.search(r"\w", scope) else ()), None
    old, new = int(found[2] or 1), int(found[4] or 1)
    start = max(int(found[1]) - bool(old), 0)  # a hunk with no old line states the line before it
    return Hunk([], line.number, start, scopes=(found[5],) if found[5].strip() else ()), (old, new)


def with_body(hunk: Hunk, body: list[Line]) -> Hunk:
    rows = [signed(line) for line in body if not line.text.startswith("\\ ")]
    unended = {signed(above).sign for above, line in pairwise(body) if line.text.startswith("\\ ")}
    return hunk._replace(rows=rows, ends_line=Sign.DELETE in unended if len(unended - {Sign.CONTEXT}) == 1 else None)


class _Reader:
    def __init__(self, lines: list[Line], start: int, is_fenced: bool) -> None:
        self._lines, self.at, self._is_fenced = lines, start, is_fenced
        self._owed: tuple[int, int] | None = None  # the lines that the last hunk's counts promise, and it lacks

    def _text(self, at: int) -> str:
        return self._lines[at].text if at < len(self._lines) else ""

    def file(self) -> FilePatch:
        header = read_header(self._lines, self.at)
        patch, ids, self.at = header.patch, header.ids, header.stop
        if self._text(self.at) == _BINARY:
            return patch._replace(steps=(self._binary(ids, patch.number),))
        if hunks := self._hunks(may_lack_header=header.has_sides):
            is_open = self._is_at_open_end()
            ending = Ending(self._owed, is_open, is_open and self._lines[-1].is_unended)
            return patch._replace(steps=(Diff(hunks, ids, ending, patch.creates, list(map(signed, self._doubtful()))),))
        if "Binary files" in header.fields:
            return patch._replace(steps=(Binary(ids, None, patch.number),))
        lacks_ids = (patch.creates or patch.deletes) and header.is_gits and not ids and self._is_at_open_end()
        if header.needs_hunks or lacks_ids:
            raise cut_off("the file's diff has no hunk", self._lines[self.at - 1].number)
        if patch.creates:
            return patch._replace(steps=(Whole("", patch.number, creates=True),))
        return patch._replace(steps=(Diff([], ids),) if ids else ())

    def _is_at_open_end(self) -> bool:
        """Nothing follows, not even a fence."""
        return not self._is_fenced and not any(self._lines[at].is_filled for at in self._from(self.at))

    def _binary(self, ids: tuple[str, ...] | None, number: int) -> Binary:
        """The way back, which follows, is not needed."""
        parts, self.at = [], self.at + 1
        while re.fullmatch(r"(?:literal|delta) \d{1,12}", self._text(self.at)):
            parts.append(list(takewhile(bool, map(self._text, self._from(self.at)))))
            self.at += len(parts[-1]) + 1
        if not parts or self.at > len(self._lines):
            raise cut_off("the binary patch does not end", self._lines[-1].number)
        return Binary(ids, parts[0], number)

    def _hunks(self, *, may_lack_header: bool) -> list[Hunk]:
        hunks: list[Hunk] = []
        while True:
            at = next((at for at in range(self.at, len(self._lines)) if self._text(at)), len(self._lines))
            if HUNK.match(self._text(at)):
                (hunk, counts), self.at = hunk_header(self._lines[at]), at + 1
            elif may_lack_header and not hunks and self._text(at)[:1] in ("+", "-", " ") and not self._is_next(at):
                hunk, counts = Hunk([], self._lines[at].number), None
            else:
                return hunks
            hunks.append(self._hunk(hunk, counts))
            if not hunks[-1].rows and (counts or not HUNK.match(self._text(self.at))):
                if counts or len(hunks) == 1 or not self._is_fenced:
                    raise cut_off("the hunk has no lines", hunk.number)
                hunks.pop()
            elif len(hunks) > 1 and not hunks[-2].rows:  # `@@ class A` above `@@ def b`
                hunks[-2:] = [hunks[-1]._replace(scopes=stacked(*hunks[-2:]))]

    def _hunk(self, hunk: Hunk, counts: tuple[int, int] | None) -> Hunk:
        start, self._owed = self.at, None
        counted = self._counted_end(counts) if counts else None
        if counted is not None and self._end(counted, is_counted=True) == counted:
            self.at = counted
            return with_body(hunk._replace(is_counted=True), self._lines[start:counted])
        self.at = self._end(start, is_counted=False)
        hunk = with_body(hunk, self._lines[start : self.at])
        owed = (counts[0] - len(old_side(hunk.rows)), counts[1] - len(new_side(hunk.rows))) if counts else (0, 0)
        self._owed = owed if min(owed) >= 0 and any(owed) else None
        return hunk

    def _counted_end(self, counts: tuple[int, int]) -> int | None:
        (old, new), at = counts, self.at
        while old > 0 or new > 0 or self._text(at).startswith("\\ "):
            sign = self._text(at)[:1] or " "
            if at == len(self._lines) or sign not in "+- \\":
                return None
            if has_names(self._lines, at) and HUNK.match(self._text(at + 2)) and (old, new) != (1, 1):
                return None
            old, new, at = old - (sign in "- "), new - (sign in "+ "), at + 1
        return at if old == new == 0 else None

    def _is_next(self, at: int) -> bool:
        """Whether something other than a hunk's line starts here. `-- ` is above a mail's signature."""
        is_signature = self._text(at) in ("-- ", "--") and self._text(at + 1)[:1] not in ("+", "-", " ", "@", "\\", "")
        return is_signature or starts_patch(self._lines, at)

    def _is_fence(self, at: int) -> bool:
        return not self._is_fenced and self._text(at).startswith(("```", "~~~"))

    def _end(self, start: int, *, is_counted: bool) -> int:
        """By the look of its lines, since models miscount. With no fence, prose may follow, but no signed line."""
        stop = next((at for at in self._from(start) if self._is_next(at) or self._is_fence(at)), len(self._lines))
        is_inner = self._is_fenced or (not is_counted and bool(HUNK.match(self._text(stop))))
        end = start
        for at in range(start, stop):
            text = self._text(at)
            is_signed = _IN_A_HUNK.match(text) or (text[:1] == " " and not any(map(self._text, range(end, at))))
            if text and (is_inner or is_signed or (at == end and text[0] in "-\\")):
                end = at + 1
        return start if end == start + 1 and self._text(start) == "-- " and is_counted else end

    def _doubtful(self) -> list[Line]:
        """Below a blank line, `- item` may be a deleted line or a list in the prose. Only the file can tell."""
        below = next((at for at in self._from(self.at) if self._text(at)), self.at)
        run = list(takewhile(lambda at: self._text(at)[:1] in ("-", " ") and not self._is_next(at), self._from(below)))
        return self._lines[self.at : run[-1] + 1] if run else []

    def _from(self, at: int) -> range:
        return range(at, len(self._lines))

    def check_rest(self, below: int) -> None:
        """What is left must not be a piece of the diff."""
        text = self._text(below)
        is_start = any(own.startswith(text) for own in _HEADER_STARTS) or text.startswith("--- ")
        is_last = bool(text) and below == self.at and not any(map(self._text, self._from(below + 2)))
        if is_last and (
            (is_start and text != "--") or (self._lines[-1].is_unended and self._text(below - 1)[:1] not in "+- \\")
        ):
            raise cut_off("the diff stops in a header", self._lines[below].number)
