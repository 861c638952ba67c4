"""Letters beyond ASCII that were lost on the snippet's way here. Read as they stand, they would spoil the file's."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from applier.diff import changes
from applier.errors import Reason, Refused
from applier.merged import Merged
from applier.patterns import lazy
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import BOM, bare_lines, source_lines

_WIDE = lazy(r"[^\x00-\x7f]+")
_LONE_SIGN = lazy(r"""(["'])\?\1""")  # as likely meant as left of a symbol
_NEAR = 2  # lines


class _Damage(NamedTuple):
    scar: str  # a pattern for what is left
    do: Callable[[re.Match[str]], str]
    cause: str

    def form(self, line: str) -> str:
        """Equal for a line and for what became of it, whether a scar stands for each letter or each byte."""
        whole = re.sub(f"({self.scar})|[^\x00-\x7f]", lambda found: found[1] or self.do(found), line.strip())
        return re.sub(r"([?\ufffd])\1+", r"\1", whole)


def _misread(found: re.Match[str]) -> str:
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in found[0].encode(errors="replace"))


_PIPED = _Damage(r"\?+", lambda _: "?", "as through a pipe in Windows PowerShell")
_REPLACED = _Damage("\ufffd+", lambda _: "\ufffd", "as when a file is read in the wrong encoding")
_MISREAD = _Damage(
    "(?:[\xc2-\xf4][\x80-\xbf\u0152-\u02dc\u2013-\u2122]+)+", _misread, "as when UTF-8 is read as Windows-1252"
)


def may_be_piped(text: str) -> bool:
    """Anywhere else, a `?` is only a `?`."""
    return text.endswith("\r\n") and "?" in text and text.lstrip(BOM).isascii()


def with_letters_mended(text: str, original: str, path: str, merge: Callable[[str], Merged]) -> Merged:
    """Merges with each garbled quote read as the file's line. A garbled line that would be written is a refusal."""
    damages = (*[_PIPED] * may_be_piped(text), _REPLACED, _MISREAD)
    damage = next((own for own in damages if re.search(own.scar, text)), None)
    if damage is None:
        return merge(text)
    lines, source = source_lines(text.lstrip(BOM)), Source(original, path)
    mended = _mend(lines, source, damage)
    result = merge("".join(lines))
    if not mended and re.search(r"(?m)^-.*[^\x00-\x7f]", text):
        return result  # it names the letters that go
    # With nothing else changed, the changed letters may be the edit.
    spoilt = next(iter(mended), None) if result.text == source.text else _spoilt(result.text, source, damage, mended)
    if spoilt is not None:
        problem = f"letters beyond ASCII look garbled in `{spoilt[:80]}`, {damage.cause}"
        remedy = "Name a UTF-8 file as the snippet, with the file's letters. If this is meant, send `-` and `+` lines"
        raise Refused(Reason.ENCODING, problem, remedy=remedy)
    return result


def _mend(lines: list[str], source: Source, damage: _Damage) -> list[str]:
    """In place, each line that has a neighbour of its original beside it. Returns the originals."""
    filled = [line.strip() for line in source.lines if line.strip()]
    known, forms = set(filled), [line if line.isascii() else damage.form(line) for line in filled]
    by_neighbour: dict[tuple[str, int, str], set[str]] = {}
    for at, side in ((at, side) for at, line in enumerate(filled) if not line.isascii() for side in (-1, 1)):
        if 0 <= at + side < len(filled):
            by_neighbour.setdefault((forms[at], side, damage.form(filled[at + side])), set()).add(filled[at])
    rows, mended = [at for at, line in enumerate(lines) if line.strip()], []
    bodies = [{lines[row].strip(), lines[row][lines[row][0] in "+-" :].strip()} for row in rows]
    for at, row in enumerate(rows):
        is_meant = known.intersection(bodies[at]) or _LONE_SIGN.search(lines[row])
        sides = [side for side in (-1, 1) if 0 <= at + side < len(rows)]
        for body in () if is_meant or not re.search(damage.scar, lines[row]) else sorted(bodies[at]):
            keys = ((damage.form(body), side, damage.form(other)) for side in sides for other in bodies[at + side])
            if len(originals := {own for key in keys for own in by_neighbour.get(key, ())}) == 1:
                mended.append(originals.pop())
                lines[row] = lines[row].replace(body, mended[-1], 1)
    return mended


def _spoilt(result: str, source: Source, damage: _Damage, mended: list[str]) -> str | None:
    old, new = ([line.strip() for line in own] for own in (source.lines, bare_lines(result.removeprefix(BOM))))
    if copied := (Counter(new) - Counter(old)).keys() & mended:  # it was new text after all
        return damage.form(min(copied))

    def scars(lines: list[str]) -> int:
        return len(re.findall(damage.scar, "\n".join(lines)))

    def letters(lines: list[str]) -> set[str]:
        return set(_WIDE.findall("\n".join(lines)))

    for old_start, old_stop, start, stop in changes(old, new):
        gone, added = old[old_start:old_stop], new[start:stop]
        near = {damage.form(own) for own in old[max(old_start - _NEAR, 0) : old_stop + _NEAR] if not own.isascii()}
        for line in added if scars(added) > scars(gone) else ():
            in_text = scars([line]) > scars([lex(line, source.language).bare]) or not lex(line, source.language).code
            if scars([line]) and (letters(gone) - letters(added) or damage.form(line) in near or (mended and in_text)):
                return line
    return None
