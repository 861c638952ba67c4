"""A notebook's change as hunks of its cells, so that any choice of them leaves a notebook."""

from collections.abc import Collection, Hashable, Iterator
from itertools import zip_longest

from applier.diff import changes
from applier.errors import Refused
from applier.notebook.file import Cell, Notebook, parsed
from applier.text import split_lines
from applier.worktree.hunks import Hunk, Lines, Split
from applier.worktree.textfile import TextFile

_Pair = tuple[Cell | None, Cell | None]  # a cell before and after; None where it is added or deleted


def split_cells(before: bytes, after: bytes, name: str) -> Split | None:
    """None if the cells' text is not all that changes: the rest would be written unseen."""
    try:
        file, edited = TextFile.decode(before, name), TextFile.decode(after, name)
        old, new = Notebook.read(file.text), Notebook.read(edited.text)
        if not (old and new):
            return None
        cells = _Cells(file, old, new)
        whole = cells.made({key for hunk in cells.hunks for key in hunk.keys})
    except Refused:
        return None
    return cells if cells.hunks and parsed(TextFile.decode(whole, name).text) == new.data else None


class _Cells:
    def __init__(self, file: TextFile, old: Notebook, new: Notebook) -> None:
        self._file, self._old, self._new = file, old, new
        self._pairs = list(_paired(old, new))
        self._lines = [Lines(_rows(was), _rows(now), label=at) for at, (was, now) in enumerate(self._pairs)]
        self.hunks, place = list[Hunk](), 0
        for at, (was, now) in enumerate(self._pairs):
            place = (was.place or 0) if was else place
            hunks = self._lines[at].hunks()
            if was and now:
                self.hunks += [self._placed(hunk, place, f"cell {place + 1}") for hunk in hunks]
            else:
                heading = f"cell {place + 1} is deleted" if was else f"new {now and now.kind} cell"
                self.hunks.append(self._placed(hunks[0]._replace(heading=""), place, heading))

    def made(self, accepted: Collection[Hashable]) -> bytes:
        gone = [was for at, (was, now) in enumerate(self._pairs) if was and not now and (at, 0) in accepted]
        cells = []
        for at, (was, now) in enumerate(self._pairs):
            if was and now:
                cells.append(was._replace(source=self._lines[at].joined(accepted)[:-1]))
            elif was and (at, 0) not in accepted:
                cells.append(was)
            elif now and (at, 0) in accepted:  # one that moves keeps its outputs
                moved = next((cell for cell in gone if _name(self._old, cell) == _name(self._new, now)), None)
                gone = [cell for cell in gone if cell is not moved]
                cells.append(now._replace(place=moved.place if moved else None))
        return self._file.encode(self._old.with_cells(cells))

    def _placed(self, hunk: Hunk, place: int, cell: str) -> Hunk:
        rows = (hunk.lines[0] - 1, hunk.lines[-1] - 1)
        first, last = (self._old.line_of(place, row) if self._old.cells else 1 for row in rows)
        heading = ", ".join(filter(None, (cell, hunk.heading)))
        parts = [self._placed(part, place, cell) for part in hunk.parts]
        return hunk._replace(heading=heading, lines=range(first, last + 1), parts=parts)


def _paired(old: Notebook, new: Notebook) -> Iterator[_Pair]:
    names = [[_name(notebook, cell) for cell in notebook.cells] for notebook in (old, new)]
    old_at = new_at = 0
    for old_start, old_stop, new_start, new_stop in changes(*names):
        yield from zip(old.cells[old_at:old_start], new.cells[new_at:new_start])
        for was, now in zip_longest(old.cells[old_start:old_stop], new.cells[new_start:new_stop]):
            is_edited = was and now and was.kind == now.kind and not old.ids[was.place or 0]
            yield from [(was, now)] if is_edited else [pair for pair in ((was, None), (None, now)) if any(pair)]
        old_at, new_at = old_stop, new_stop
    yield from zip(old.cells[old_at:], new.cells[new_at:])


def _name(notebook: Notebook, cell: Cell) -> str:
    """Older notebooks have no ids."""
    return f"{cell.kind} {notebook.ids[cell.place or 0] or cell.source}"


def _rows(cell: Cell | None) -> list[str]:
    """With a newline more, since a cell's last line has none."""
    return split_lines(cell.source + "\n") if cell else []
