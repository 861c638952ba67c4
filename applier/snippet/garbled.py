"""Letters beyond ASCII that were lost on the snippet's way here. Read as they stand, they would spoil the file's.

A row with a scar, such as `caf?`, `caf�` or `cafÃ©`, is the same as a line that has its shape and its letters.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from applier.diff import changes
from applier.errors import Reason, Refused
from applier.merged import Merged
from applier.patterns import lazy
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import BOM, bare_lines, source_lines

_SCAR = "\ufffd+|(?:[\xc2-\xf4][\x80-\xbf\u0152-\u02dc\u2013-\u2122]+)+"
_LETTERS = r"[^\x00-\x7f]+"
_LONE_SIGN = lazy(r"""(["'])\?\1""")  # as likely meant as left of a symbol
_NEAR = 2  # lines


def may_be_piped(text: str) -> bool:
    """Through Windows PowerShell. Anywhere else, a `?` is only a `?`."""
    return text.endswith("\r\n") and "?" in text and text.lstrip(BOM).isascii()


def with_letters_mended(text: str, original: str, path: str, merge: Callable[[str], Merged]) -> Merged:
    """Merges with each garbled quote read as the file's line. A garbled line that would be written is a refusal."""
    scar = r"\?+" if may_be_piped(text) else _SCAR
    if not re.search(scar, text):
        return merge(text)
    rows, source = source_lines(text.lstrip(BOM)), Source(original, path)
    mended = _mend(rows, source.lines, scar)
    result = merge("".join(rows))
    if not mended and re.search(r"(?m)^-.*[^\x00-\x7f]", text):
        return result  # it names the letters that go
    if (spoilt := _spoilt(result.text, source, scar, mended)) is not None:
        problem = f"letters beyond ASCII look garbled in `{spoilt[:80]}`, as by a PowerShell pipe or a wrong encoding"
        remedy = "Name a UTF-8 file as the snippet, with the file's letters. If this is meant, send `-` and `+` lines"
        raise Refused(Reason.ENCODING, problem, remedy=remedy)
    return result


def _shape(line: str) -> str:
    """Equal for a line and for what became of it, with or without a diff's sign."""
    return re.sub(r"[?\x80-\U0010ffff]+", "?", _body(line))


def _body(line: str) -> str:
    return line.lstrip("-+ \t").rstrip(" \t\r\n")


def _places(lines: list[str]) -> Iterator[tuple[int, tuple[str, str, bool]]]:
    """Each line with text, by its shape and that of the one above, and of the one below."""
    shapes = [(at, _shape(line)) for at, line in enumerate(lines) if line.strip()]
    for (upper, above), (lower, below) in pairwise(shapes):
        yield from ((upper, (above, below, False)), (lower, (above, below, True)))


def _mend(rows: list[str], lines: list[str], scar: str) -> dict[str, str]:
    """In place, each garbled row that has a neighbour of its line beside it. Returns the rows, by their lines."""
    by_place, quoted = defaultdict(set), defaultdict[int, set[str]](set)
    known, mended = set(map(_body, lines)), {}
    for at, place in _places(lines):
        by_place[place].add(_body(lines[at]))
    for at, place in _places(rows):
        if re.search(scar, rows[at]) and _body(rows[at]) not in known and not _LONE_SIGN.search(rows[at]):
            quoted[at] |= {line for line in by_place[place] if not line.isascii()}
    for at, line in [(at, min(found)) for at, found in quoted.items() if len(found) == 1]:
        if _has_no_other_letters(row := _body(rows[at]), line):
            rows[at], mended[line] = rows[at].replace(row, line, 1), row
    return mended


def _has_no_other_letters(row: str, line: str) -> bool:
    """Letters that were only misread are all still there, so a change in them shows."""
    data = line.encode(errors="replace")
    misread = data.decode("latin-1"), "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)
    return row in misread or row.isascii() or ("\ufffd" in row and set(row) <= {"\ufffd", *line, *misread[1]})


def _spoilt(result: str, source: Source, scar: str, mended: dict[str, str]) -> str | None:
    if result == source.text:  # the changed letters may be the edit
        return next(iter(mended.values()), None)
    old, new = (list(map(_body, own)) for own in (source.lines, bare_lines(result.removeprefix(BOM))))
    if copied := (Counter(new) - Counter(old)).keys() & mended:  # it was new text after all
        return mended[min(copied)]

    def found(pattern: str, *lines: str) -> list[str]:
        return re.findall(pattern, "\n".join(lines))

    for old_start, old_stop, start, stop in changes(old, new):
        gone, added = old[old_start:old_stop], new[start:stop]
        has_lost = set(found(_LETTERS, *gone)) - set(found(_LETTERS, *added))
        near = {_shape(own) for own in old[max(old_start - _NEAR, 0) : old_stop + _NEAR] if not own.isascii()}
        for line in added if len(found(scar, *added)) > len(found(scar, *gone)) else ():
            scars, lexed = found(scar, line), lex(line, source.language)
            in_text = len(scars) > len(found(scar, lexed.bare)) or not lexed.code
            if scars and (has_lost or _shape(line) in near or (mended and in_text)):
                return line
    return None
