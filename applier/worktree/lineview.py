"""A text as the lines that an edit's writer sees: without endings, and in a notebook those of the cells."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from applier.diff import changes
from applier.patterns import lazy
from applier.syntax.languages import is_notebook
from applier.text import BOM, bare_lines, ending_of, source_lines, usual_ending

if TYPE_CHECKING:
    from applier.notebook.file import Notebook

_WORD = lazy(r"v?\d+(?:\.\d+)+(?:-\w+)?|\w+")  # a version number is one
_CELL = "\0"  # starts a cell's heading; no text has it


class Splice(NamedTuple):
    """The lines from `start` to `stop` give way to `lines`."""

    start: int
    stop: int
    lines: tuple[str, ...]

    def touches(self, other: "Splice") -> bool:
        return self.start <= other.stop and other.start <= self.stop

    def collides(self, other: "Splice") -> bool:
        """They share a line, one lies within the other, or both insert at one place."""
        return (self.start < other.stop and other.start < self.stop) or self[:2] == other[:2]


def splices(old: list[str], new: list[str]) -> list[Splice]:
    return [Splice(start, stop, tuple(new[first:last])) for start, stop, first, last in changes(old, new)]


class LineView:
    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name

    @cached_property
    def _notebook(self) -> "Notebook | None":
        if not is_notebook(self.name):
            return None
        from applier.notebook.file import Notebook

        return Notebook.read(self.text)

    @cached_property
    def lines(self) -> list[str]:
        if not self._notebook:
            return bare_lines(self.text.removeprefix(BOM))
        return [line for cell in self._notebook.cells for line in (_CELL + cell.kind, *cell.source.split("\n"))]

    def number(self, at: int) -> int:
        """Of the file's line, from 1."""
        at = max(min(at, len(self.lines) - 1), 0)
        headings = [row for row, line in enumerate(self.lines[: at + 1]) if line.startswith(_CELL)]
        if not self._notebook or not headings:
            return at + 1
        return self._notebook.line_of(len(headings) - 1, max(at - headings[-1] - 1, 0))

    def spliced(self, made: Iterable[Splice]) -> "LineView":
        """No two may collide. Every other line keeps its bytes."""
        backwards = sorted(made, reverse=True)
        text = self._with_cells(self._notebook, backwards) if self._notebook else self._with_lines(backwards)
        return LineView(text, self.name)

    def _with_lines(self, backwards: list[Splice]) -> str:
        lines = source_lines(self.text.removeprefix(BOM))
        usual, is_unended = usual_ending(lines), bool(lines) and not ending_of(lines[-1])
        if is_unended:
            lines[-1] += usual
        for start, stop, new in backwards:
            ending = ending_of(lines[min(start, len(lines) - 1)]) if lines else usual
            lines[start:stop] = [line + ending for line in new]
        if is_unended and lines:
            lines[-1] = lines[-1].removesuffix(ending_of(lines[-1]))
        return BOM * self.text.startswith(BOM) + "".join(lines)

    def _with_cells(self, notebook: "Notebook", backwards: list[Splice]) -> str:
        from applier.notebook.file import Cell

        lines, places = list(self.lines), iter(range(len(notebook.cells)))
        cells = [next(places) if line.startswith(_CELL) else None for line in lines]
        for start, stop, new in backwards:
            lines[start:stop], cells[start:stop] = new, [None] * len(new)
        starts = [at for at, line in enumerate(lines) if line.startswith(_CELL)]
        spans = zip(starts, [*starts[1:], len(lines)])
        return notebook.with_cells([Cell(lines[at][1:], "\n".join(lines[at + 1 : to]), cells[at]) for at, to in spans])


def words(lines: Iterable[str]) -> Counter[str]:
    return Counter(_WORD.findall("\n".join(lines)))


def is_version(old: Iterable[str], new: Iterable[str]) -> bool:
    """More than half of the old words are in the new lines."""
    had = words(old)
    return 2 * (had & words(new)).total() > had.total()
