"""Cells as one text, each under a heading, and an edited version of that text as cells."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from applier.errors import Reason, Refused
from applier.notebook.file import CODE, KINDS, TEXT, Cell, are_equal
from applier.patterns import lazy
from applier.syntax.languages import Language
from applier.syntax.tokens import WORD

BOUNDARY = lazy(r"(?:#|//|--|<!--) ?%%(?: .*)?$")
ALIKE = 0.6  # from here on, a text is a version of a cell
_MAGIC = lazy(
    r"(?m)^([ \t]*)((?:[\w, ]+= *)?(?:%{1,2}[A-Za-z]|! ?[A-Za-z./])(?:.*\\\n)*.*?|[\w.]+\?{1,2}|\?{1,2}[\w.]+)(?=\r?$)"
)
_MASKED = lazy(r'(?m)^([ \t]*)ɱagic\((".*")\)')
_FIRST_MARK = 0xF0000  # of the characters for private use, which no edit has


def masked(code: str) -> str:
    """With `%time` and `!pip` lines as calls, which parse."""
    return _MAGIC.sub(lambda found: f"{found[1]}ɱagic({json.dumps(found[2], ensure_ascii=False)})", code)


def unmasked(code: str) -> str:
    return _MASKED.sub(lambda found: found[1] + json.loads(found[2]), code)


def with_headings_spelt(text: str) -> str:
    return re.sub(rf"(?:# )?[{chr(_FIRST_MARK)}-{chr(_FIRST_MARK + 0xFFFD)}]", "# %%", text)


def likeness(cell: Cell, source: str) -> float:
    return Indel.normalized_similarity(cell.source, source)


def comment_sign(language: Language) -> str:
    return next((own for own in language.comments if "*" not in own), "#")


class _Part(NamedTuple):
    place: int | None
    kind: str
    lines: list[str]


class Script:
    """A heading is a character that no edit can quote, in a comment if the text must parse."""

    def __init__(self, cells: Sequence[Cell], language: Language | None = None) -> None:
        self._cells, self._sign = {own.place: own for own in cells}, comment_sign(language) if language else ""
        marks = {own.place: chr(_FIRST_MARK + (own.place or 0)) for own in cells}
        form = "<!-- {} -->" if self._sign == "<!--" else f"{self._sign} {{}}".strip()
        self._headings = {form.format(marks[own.place]): own for own in cells}
        # Where the cells hold `# %%` lines themselves, so may an edit.
        self._splits = not any(BOUNDARY.match(line) for own in cells for line in own.source.split("\n"))
        self.text = "".join(f"{heading}\n{_plain(own)}\n" for heading, own in self._headings.items())

    def row_at(self, line: int) -> tuple[int, int]:
        """The cell's place and its row, for a line of `text` from 1."""
        for cell in self._cells.values():
            if line <= (size := cell.source.count("\n") + 2):
                break
            line -= size
        return cell.place or 0, max(line - 2, 0)

    def spelt(self, line: str) -> str:
        """A line of `text` as people read it."""
        if not (cell := self._headings.get(line.strip())):
            return unmasked(line)
        return f"# %%{f' [{cell.kind}]' * (cell.kind != CODE)} cell {(cell.place or 0) + 1}"

    def cells(self, text: str) -> list[Cell]:
        """What an edited version of `text` makes of them."""
        parts, found = self._identified(self._parts(text)), list[Cell]()
        for part, below in zip(parts, [*parts[1:], None]):
            source, old = "\n".join(part.lines), self._cells.get(part.place)
            if old is None:
                found += [new_cell(part.kind, source)] if source.strip() else []
            elif part.lines:  # or all its lines were deleted
                if source.strip("\n") == _plain(old).strip("\n"):  # blank lines only set cells apart
                    source = _plain(old)
                elif below and not old.source.endswith("\n"):
                    source = source.rstrip("\n")
                found.append(old if source == _plain(old) else old._replace(source=_with_endings_of(old, source)))
        return _without_repeats(found)

    def _parts(self, text: str) -> list[_Part]:
        parts = [_Part(None, next((own.kind for own in self._cells.values()), CODE), [])]
        for line in text.removesuffix("\n").split("\n"):
            above, old = parts[-1], self._headings.get(line.strip())
            is_example = not old and sum(own.startswith("```") for own in above.lines) % 2
            if old and len(parts) == 1 and above.place is None:
                parts[0] = _Part(old.place, old.kind, above.lines)  # new code at the very top joins the first cell
            elif old:
                parts.append(_Part(old.place, old.kind, []))
            elif self._splits and BOUNDARY.match(line) and not is_example:
                parts.append(_Part(None, kind_under(line), []))
            else:
                above.lines.append(line)
        return parts

    def _identified(self, parts: list[_Part]) -> list[_Part]:
        """An edit's own `# %%` may stand between a heading and its cell, or in place of the heading."""
        for at, part in enumerate(parts[:]):
            if part.place is not None:
                cell, stop = self._cells[part.place], at + 1
                while stop < len(parts) and parts[stop].place is None:
                    stop += 1
                alike = [own for own in range(at, stop) if parts[own].kind == cell.kind]
                best = (
                    at if len(alike) == 1 else max(alike, key=lambda own: likeness(cell, "\n".join(parts[own].lines)))
                )
                parts[at], parts[best] = part._replace(place=None), parts[best]._replace(place=part.place)
        for place in self._cells.keys() - {part.place for part in parts}:
            cell, free = self._cells[place], [at for at, part in enumerate(parts) if part.place is None]
            scores = {at: likeness(cell, "\n".join(parts[at].lines)) for at in free}
            if scores and scores[best := max(scores, key=scores.__getitem__)] >= ALIKE:
                parts[best] = parts[best]._replace(place=place)
            elif not self._sign or any(self._took_over(part, cell) for part in parts):
                problem = f"the edit would join cell {(place or 0) + 1} to another"
                raise Refused(Reason.AMBIGUOUS, problem, remedy="Send the edit of each cell by itself")
        return parts

    def _took_over(self, part: _Part, cell: Cell) -> bool:
        had = self._cells[part.place].source if part.place is not None else ""
        return any(WORD.search(line) and line not in had for line in set(part.lines) & set(_plain(cell).split("\n")))


def kind_under(boundary: str) -> str:
    return next((own for own in KINDS if f"[{own}]" in boundary.replace("[md]", f"[{TEXT}]")), CODE)


def new_cell(kind: str, source: str) -> Cell:
    """In a script, a text cell's lines are comments. One line such as `# Results` is a heading as it stands."""
    lines = source.strip("\n").split("\n")
    is_commented = all(re.match(r"(?:#|//)(?: |$)|$", line) for line in lines) and (len(lines) > 1 or "# #" in source)
    return Cell(
        kind, "\n".join(re.sub("^(?:#|//) ?", "", own) if kind == TEXT and is_commented else own for own in lines)
    )


def _without_repeats(cells: list[Cell]) -> list[Cell]:
    """New cells that the very next ones equal were added by the same edit before."""
    runs = [list(run) for _, run in groupby(cells, lambda cell: cell.place is None)]
    return [
        cell
        for run, below in zip(runs, [*runs[1:], []])
        if run[0].place is not None or not are_equal(run, below[: len(run)])
        for cell in run
    ]


def _plain(cell: Cell) -> str:
    return cell.source.replace("\r\n", "\n")


def _with_endings_of(cell: Cell, source: str) -> str:
    return source.replace("\n", "\r\n") if "\r\n" in cell.source else source
