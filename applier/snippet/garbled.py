"""Letters beyond ASCII that were lost on the snippet's way here. Read as they stand, they would spoil the file's."""

import re
from collections.abc import Callable
from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.syntax.source import Source
from applier.text import BOM, source_lines

_WIDE = lazy(r"[^\x00-\x7f]+")
_AROUND = 3  # characters


class _Damage(NamedTuple):
    scar: str  # a pattern for what is left
    done_to: Callable[[str], str]
    cause: str


def _misread(text: str) -> str:
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode(errors="replace"))


_PIPED = _Damage(r"\?+", lambda text: "?", "as through a pipe in Windows PowerShell")
_REPLACED = _Damage("\ufffd+", lambda text: "\ufffd", "as when a file is read in the wrong encoding")
_MISREAD = _Damage("[\xc2-\xf4][^\x00-\x7f]+", _misread, "as when UTF-8 is read as Windows-1252")


def mend_garbled(text: str, source: Source) -> str:
    """A garbled quote of a line becomes that line. New text cannot be mended, so a scar on it is a refusal."""
    is_piped = text.endswith("\r\n") and text.lstrip(BOM).isascii()  # elsewhere, a `?` is only a `?`
    for damage in (*[_PIPED] * is_piped, _REPLACED, _MISREAD):
        if re.search(damage.scar, text):
            text = _mended(text, source, damage)
    return text


def _mended(text: str, source: Source, damage: _Damage) -> str:
    def form(own: str) -> str:
        """One scar may stand for a letter, for one of its bytes or for several letters."""
        return own if damage is _MISREAD else re.sub(damage.scar, damage.done_to(""), own)

    def garbled(own: str) -> str:
        return form(_WIDE.sub(lambda found: damage.done_to(found[0]), own))

    known = set(map(str.strip, source.lines))
    originals: dict[str, set[str]] = {}
    for line in (own for own in known if not own.isascii()):
        originals.setdefault(garbled(line), set()).add(line)
    lines, mended, scarred, is_edit = source_lines(text), list[int](), list[int](), False
    for index, line in enumerate(lines):
        bodies = [own.strip() for own in (line.lstrip(BOM), line[line[0] in "+-" :])]
        if not bodies[0] or known.intersection(bodies):
            is_edit = is_edit or (bool(bodies[0]) and bodies[0] not in known)
        elif body := next((own for own in bodies if len(originals.get(form(own), ())) == 1), None):
            lines[index] = line.replace(body, min(originals[form(body)]), 1)
            mended.append(index)
        elif re.search(damage.scar, line):
            scarred.append(index)
        else:
            is_edit = is_edit or "..." not in line
    scars = {own for line in originals for own in _surroundings(line, damage)}
    scars -= {own for line in known for own in _surroundings(form(line), damage)}
    spoilt = [index for index in scarred if mended or scars & _surroundings(form(lines[index].strip()), damage)]
    # With nothing else new, the changed letters may be the edit.
    if spoilt := spoilt or ([] if is_edit else mended):
        problem = f"letters beyond ASCII look garbled, {damage.cause}"
        remedy = "Save the snippet as UTF-8 with the letters that the file has, and name that file in the command"
        raise Refused(Reason.ENCODING, problem, remedy=remedy, snippet_line=spoilt[0] + 1)
    return "".join(lines)


def _surroundings(line: str, damage: _Damage) -> set[str]:
    """Each scar with what stands beside it, by which a new version of a garbled line is known."""
    return {line[max(scar.start() - _AROUND, 0) : scar.end() + _AROUND] for scar in re.finditer(damage.scar, line)}
