"""Reads unified diffs, with all that git adds to them."""

import codecs
import re
from itertools import pairwise, takewhile

from unidiff import constants

from applier.patch.binary import Binary
from applier.patch.diffstep import Diff
from applier.patch.parts import FilePatch, Step, cut_off, malformed, unsupported
from applier.patch.placing import Hunk, stacked
from applier.patch.rows import new_side, old_side, signed
from applier.patch.starts import HUNK, has_names, starts_file, starts_patch
from applier.patch.whole import Whole
from applier.patterns import lazy
from applier.snippet.lines import Line, Sign

_FIELD = lazy(
    r"(index|new file mode|deleted file mode|old mode|new mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)"
    r"|Binary files) (.*)"
)
_IDS = lazy(r"([0-9a-f]{7,64})\.\.([0-9a-f]{7,64})")
_GIT_NAMES = lazy(r'("(?:[^"\\]|\\.)*"|.+?) ("(?:[^"\\]|\\.)*"|[^ /]+/.+|\S+)')
_EMPTY_IDS = ("e69de29", "473a0f4")  # of a file with no bytes, by SHA-1 and by SHA-256
_FILE_MODES = (None, "100644", "100755", "100664")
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
        first, fields, names = self._lines[self.at], dict[str, str](), None
        if first.text.startswith("diff "):
            names = _git_names(first.text.removeprefix("diff --git ")) if first.text.startswith("diff --git ") else None
            self.at += 1
            while found := _FIELD.match(self._text(self.at)):
                fields[found[1]], self.at = found[2].strip(), self.at + 1
        old, new = names or ("", "")
        if has_sides := has_names(self._lines, self.at):
            old, new = (_unquoted(self._text(at)[4:].partition("\t")[0].strip()) for at in (self.at, self.at + 1))
            self.at += 2
        patch = _operation(first.number, fields, names, old, new)
        ids = found.groups() if (found := _IDS.match(fields.get("index", ""))) else None
        if self._text(self.at) == _BINARY:
            step: Step = self._binary(ids, first.number)
        elif hunks := self._hunks(may_lack_header=has_sides):
            is_open = self._is_at_open_end()
            is_unended, doubtful = is_open and self._lines[-1].is_unended, list(map(signed, self._doubtful()))
            step = Diff(hunks, ids, self._owed, is_open, is_unended, patch.creates, doubtful)
        elif "Binary files" in fields:
            step = Binary(ids, None, first.number)
        else:
            is_empty = not ids or any(own.startswith(_EMPTY_IDS) for own in ids)
            is_same = not ids and fields.get("similarity index", "100%") == "100%" and not patch.only_edits
            if not (is_empty if patch.creates or patch.deletes else is_same) or (has_sides and names and ids):
                raise cut_off("the file's diff has no hunk", self._lines[self.at - 1].number)
            if (patch.creates or patch.deletes) and names and not ids and self._is_at_open_end():
                raise cut_off("the file's diff stops in its header", self._lines[-1].number)
            step = Whole("", first.number, creates=True) if patch.creates else Diff([], ids)
            return patch._replace(steps=(step,) if ids or patch.creates else ())
        return patch._replace(steps=(step,))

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


def _operation(number: int, fields: dict[str, str], names: tuple[str, str] | None, old: str, new: str) -> FilePatch:
    creates = "new file mode" in fields or old == constants.DEV_NULL
    deletes = "deleted file mode" in fields or new == constants.DEV_NULL
    mode, kept = fields.get("new file mode") or fields.get("new mode"), fields.get("index", "").partition(" ")[2]
    for own in (mode, kept or None, fields.get("deleted file mode")):
        if own not in _FILE_MODES:
            if own not in (constants.SYMLINK_FILE_MODE, constants.SUBMODULE_FILE_MODE):
                raise malformed(f"{own} is no file's mode", "Send the diff as git wrote it", number)
            raise unsupported(
                f"the diff is of a {'link' if own == constants.SYMLINK_FILE_MODE else 'submodule'}", number
            )
    how = "copy" if "copy from" in fields or "copy to" in fields else "rename"
    source, name = (fields.get(f"{how} {end}") for end in ("from", "to"))
    if (source is None) != (name is None) or ("old mode" in fields) != ("new mode" in fields):
        raise cut_off("the diff's header stops half way", number)
    if source is None or name is None:
        if "similarity index" in fields and "index" not in fields:
            raise cut_off("the diff's header stops half way", number)
        name = _bare_name(*(names if names and (creates or deletes) else (old, new))) or None
    elif (name := _unquoted(name)) and names and not f"/{' '.join(names)}".endswith((f"/{name}", f" {name}")):
        raise malformed(f"the diff's header has two names for {name}", "Send the diff as git wrote it", number)
    executable = mode == "100755" if mode and (not creates or mode == "100755") else None
    return FilePatch(name, number, (), creates, deletes, source and _unquoted(source), how == "copy", executable)


def _git_names(both: str) -> tuple[str, str]:
    """Names with spaces are not quoted, but where they are equal the middle tells them apart."""
    old, new = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    if old.partition("/")[2] != new.partition("/")[2] or both[len(old) : len(old) + 1] != " ":
        old, new = found.groups() if (found := _GIT_NAMES.fullmatch(both)) else (both, both)
    return _unquoted(old), _unquoted(new)


def _bare_name(old: str, new: str) -> str:
    """Without the folder that only tells the two sides apart."""
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if new == constants.DEV_NULL:
        return old.removeprefix("a/")
    if old_top != new_top and old_rest == new_rest != "":
        return new_rest
    return new if old == new else new.removeprefix("b/")


def _unquoted(name: str) -> str:
    if not re.fullmatch(r'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    return codecs.escape_decode(name[1:-1].encode(errors="surrogateescape"))[0].decode(errors="surrogateescape")
