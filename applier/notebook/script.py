"""Cells as one text, each under a `# %%` line, and such a text as cells."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from applier.errors import Reason, Refused
from applier.notebook.file import CODE, KINDS, TEXT, Cell
from applier.patterns import lazy
from applier.syntax.languages import Language
from applier.syntax.tokens import WORD

BOUNDARY = lazy(r"(?:#|//|--|<!--) ?%%(?: (?P<words>.*?))?(?: -->)?\s*$")
_MAGIC = lazy(r"(?m)^([ \t]*)((?:%{1,2}[A-Za-z]|![A-Za-z./]).*?)(?=\r?$)")
_MASKED = lazy(r'(?m)^([ \t]*)notebook_magic\((".*")\)')
_ALIKE = 0.6


def masked(code: str) -> str:
    """With `%time` and `!pip` lines as calls, which parse."""
    return _MAGIC.sub(lambda found: f"{found[1]}notebook_magic({json.dumps(found[2], ensure_ascii=False)})", code)


def unmasked(code: str) -> str:
    return _MASKED.sub(lambda found: found[1] + json.loads(found[2]), code)


class _Part(NamedTuple):
    place: int | None
    kind: str
    lines: list[str]


class Script:
    def __init__(
        self, cells: Sequence[Cell], language: Language, *, is_headed: bool = True, is_numbered: bool = True
    ) -> None:
        self._cells, self._is_headed = {own.place: own for own in cells}, is_headed
        self._is_numbered = is_numbered
        self._own_lines = {line for own in cells for line in _plain(own).split("\n")}
        self._sign = next((own for own in language.comments if "*" not in own), "#")
        self.text = "".join(f"{self._heading(own)}\n" * is_headed + f"{_plain(own)}\n" for own in cells)

    def _heading(self, cell: Cell) -> str:
        kind = f" [{cell.kind}]" * (cell.kind != CODE)
        number = f" cell {(cell.place or 0) + 1}" * self._is_numbered
        return f"{self._sign} %%{number}{kind}" + " -->" * (self._sign == "<!--")

    def row_at(self, line: int) -> tuple[int, int]:
        """The cell's place and its row, for a line of `text` from 1."""
        for cell in self._cells.values():
            size = cell.source.count("\n") + 1 + self._is_headed
            if line <= size:
                break
            line -= size
        return cell.place or 0, max(line - 1 - self._is_headed, 0)

    def cells(self, text: str) -> list[Cell]:
        """What an edited version of `text` makes of them."""
        parts = self._identified(self._parts(text))
        found = []
        for part, below in zip(parts, [*parts[1:], None]):
            source, old = "\n".join(part.lines), self._cells.get(part.place)
            if old is None:
                is_commented = part.kind == TEXT and all(line.startswith(self._sign) for line in part.lines if line)
                source = re.sub(rf"(?m)^{re.escape(self._sign)} ?", "", source) if is_commented else source
                found += [Cell(part.kind, source.strip("\n"))] if source.strip() else []
                continue
            if not part.lines and self._is_headed:  # all its lines were deleted
                continue
            if source.strip("\n") == _plain(old).strip("\n"):  # blank lines only set cells apart
                source = _plain(old)
            elif below and source.endswith("\n") and not old.source.endswith("\n"):
                source = source.rstrip("\n")
            found.append(old if source == _plain(old) else old._replace(source=_with_endings_of(old, source)))
        return _without_repeats(found)

    def _parts(self, text: str) -> list[_Part]:
        first = next(iter(self._cells.values()), Cell(CODE, ""))
        headings = {self._heading(own): own for own in self._cells.values()}
        parts = [_Part(None if self._is_headed else first.place, first.kind, [])]
        for line in text.removesuffix("\n").split("\n"):
            found = BOUNDARY.match(line) if line not in self._own_lines else None
            if found is None:
                parts[-1].lines.append(line)
                continue
            kind = next((own for own in KINDS if f"[{own}]" in line.replace("[md]", f"[{TEXT}]")), CODE)
            part, above = _Part(headings[line].place if line in headings else None, kind, []), parts[-1]
            if not "".join(above.lines).strip() and None in (above.place, part.place) and above.kind == part.kind:
                parts[-1] = part._replace(place=above.place if part.place is None else part.place)  # one boundary
            elif len(parts) == 1 and above.place is None and part.place is not None:
                parts[0] = part._replace(lines=above.lines)  # new code at the very top joins the first cell
            else:
                parts.append(part)
        return parts

    def _identified(self, parts: list[_Part]) -> list[_Part]:
        """An edit's own `# %%` may have taken the place of a cell's heading."""
        for index in self._cells.keys() - {part.place for part in parts}:
            cell, free = self._cells[index], [at for at, part in enumerate(parts) if part.place is None]
            likeness = {at: Indel.normalized_similarity(cell.source, "\n".join(parts[at].lines)) for at in free}
            if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= _ALIKE:
                parts[best] = parts[best]._replace(place=index)
            elif any(self._took_over(part, cell) for part in parts):
                problem = f"the edit would join cell {(index or 0) + 1} to another"
                raise Refused(Reason.AMBIGUOUS, problem, remedy="Send the edit of each cell by itself")
        return parts

    def _took_over(self, part: _Part, cell: Cell) -> bool:
        had = self._cells[part.place].source if part.place is not None else ""
        return any(WORD.search(line) and line not in had for line in set(part.lines) & set(_plain(cell).split("\n")))


def _without_repeats(cells: list[Cell]) -> list[Cell]:
    """New cells that the very next ones equal were added by the same edit before."""
    runs = [list(run) for _, run in groupby(cells, lambda cell: cell.place is None)]
    return [
        cell
        for run, below in zip(runs, [*runs[1:], []])
        if run[0].place is not None or [own[:2] for own in run] != [own[:2] for own in below[: len(run)]]
        for cell in run
    ]


def _plain(cell: Cell) -> str:
    return cell.source.replace("\r\n", "\n")


def _with_endings_of(cell: Cell, source: str) -> str:
    return source.replace("\n", "\r\n") if "\r\n" in cell.source else source
