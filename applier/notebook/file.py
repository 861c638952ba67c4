"""A notebook's cells, and its text with other cells. All that an edit leaves alone keeps its bytes."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from applier.syntax.languages import PAGE_TAGS, Language, kernel_language
from applier.text import BOM, split_lines

CODE, TEXT = "code", PAGE_TAGS[0]
KINDS = (CODE, TEXT, "raw")
_SPACE = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
_OUTPUT_KEYS = {
    "stream": ("name", "text"),
    "display_data": ("data", "metadata"),
    "execute_result": ("data", "metadata", "execution_count"),
    "error": ("ename", "evalue", "traceback"),
}
_FIRST_WITH_IDS = 5  # the minor version


class Cell(NamedTuple):
    kind: str
    source: str
    place: int | None = None  # in the notebook as it was; None for a new one


def are_equal(cells: Sequence[Cell], others: Sequence[Cell]) -> bool:
    """In kind and source, wherever they stand."""
    return [(own.kind, own.source) for own in cells] == [(own.kind, own.source) for own in others]


class _Value(NamedTuple):
    start: int
    stop: int
    value: Any


def fault_in(data: Any) -> str | None:
    """What keeps JSON from being a notebook of format 4."""
    if not isinstance(data, dict) or not isinstance(data.get("cells"), list) or data.get("nbformat") != 4:
        return "it has no list of cells in format 4"
    if data.keys() != {"cells", "metadata", "nbformat", "nbformat_minor"}:
        return "its keys are not a notebook's"
    for number, cell in enumerate(data["cells"], 1):
        if not _is_cell(cell) or cell["cell_type"] not in KINDS or not isinstance(cell.get("metadata"), dict):
            return f"cell {number} lacks its type, source or metadata"
        own = {"outputs", "execution_count"} if cell["cell_type"] == CODE else set()
        if cell.keys() - {"cell_type", "source", "metadata", "id", *([] if own else ["attachments"])} != own:
            return f"cell {number} does not have the keys of a {cell['cell_type']} cell"
        if own and not (isinstance(cell["outputs"], list) and all(map(_is_output, cell["outputs"]))):
            return f"cell {number} has an output that lacks its type or its data"
    ids = [str(cell["id"]) for cell in data["cells"] if "id" in cell]
    if len(set(ids)) != len(data["cells"]) * _has_ids(data):
        return "its cells' ids are missing, repeated, or too new for its format"
    return None


def _is_output(output: Any) -> bool:
    keys = _OUTPUT_KEYS.get(str(output.get("output_type"))) if isinstance(output, dict) else None
    return keys is not None and output.keys() == {"output_type", *keys}


def _has_ids(data: dict[str, Any]) -> bool:
    return isinstance(minor := data.get("nbformat_minor"), int) and minor >= _FIRST_WITH_IDS


def _stored_id(metadata: Any) -> Any:
    """Where Colab keeps it."""
    return metadata.get("id") if isinstance(metadata, dict) else None


def _is_cell(cell: Any) -> bool:
    source = cell.get("source") if isinstance(cell, dict) else None
    is_text = isinstance(source, str) or (isinstance(source, list) and all(isinstance(own, str) for own in source))
    return is_text and isinstance(cell.get("cell_type"), str)


def parsed(text: str) -> Any:
    try:
        return json.loads(text.removeprefix(BOM))
    except (ValueError, RecursionError):
        return None


class Notebook:
    def __init__(self, text: str, data: dict[str, Any]) -> None:
        self.text, self.data = text, data
        self.cells = [Cell(own["cell_type"], "".join(own["source"]), at) for at, own in enumerate(data["cells"])]
        self.ids = [own.get("id") or _stored_id(own.get("metadata")) for own in data["cells"]]

    @classmethod
    def read(cls, text: str) -> "Notebook | None":
        data = parsed(text)
        has_cells = isinstance(data, dict) and "nbformat" in data and isinstance(data.get("cells"), list)
        return cls(text, data) if has_cells and all(map(_is_cell, data["cells"])) else None

    @property
    def language(self) -> Language:
        metadata = self.data.get("metadata")
        places = (("language_info", "name"), ("kernelspec", "language"))
        tables = ((metadata.get(table), key) for table, key in places if isinstance(metadata, dict))
        return kernel_language(
            next((str(own[key]) for own, key in tables if isinstance(own, dict) and key in own), None)
        )

    def with_cells(self, cells: Sequence[Cell]) -> str:
        if list(cells) == self.cells:
            return self.text
        whole = self._member(self.text.index("{"), "cells")
        old = list(self._items(whole.start))
        taken = {*map(str, self.ids)}
        made = [self._changed(own, old[own.place]) if own.place is not None else self._new(own, taken) for own in cells]
        return self.text[: whole.start] + self._listed(made, whole, depth=1) + self.text[whole.stop :]

    def line_of(self, place: int, row: int) -> int:
        """The line of the JSON, from 1, that holds a cell's row."""
        cell = list(self._items(self._member(self.text.index("{"), "cells").start))[place]
        source = self._member(cell.start, "source")
        rows = [source] if isinstance(source.value, str) else list(self._items(source.start)) or [source]
        return 1 + self.text.count("\n", 0, rows[min(row, len(rows) - 1)].start)

    def _items(self, start: int) -> Iterator[_Value]:
        """An array's values, or an object's keys and values in turn."""
        at = start + 1
        while self.text[at := _SPACE.match(self.text, at).end()] not in "]}":  # type: ignore[union-attr]
            value, stop = _DECODER.raw_decode(self.text, at)
            yield _Value(at, stop, value)
            at = stop

    def _member(self, start: int, name: str) -> _Value:
        items = list(self._items(start))
        return [value for key, value in zip(items[::2], items[1::2]) if key.value == name][-1]

    def _changed(self, cell: Cell, old: _Value) -> str:
        before = self.cells[cell.place or 0]
        if cell.kind != before.kind:
            return self._written(cell, {key: old.value[key] for key in ("id", "metadata") if key in old.value})
        if cell.source == before.source:
            return self.text[old.start : old.stop]
        source = self._member(old.start, "source")
        if isinstance(source.value, str):
            new = self._dumped(cell.source)
        else:
            spelt = {own.value: self.text[own.start : own.stop] for own in self._items(source.start)}
            new = self._listed([spelt.get(line) or self._dumped(line) for line in split_lines(cell.source)], source, 3)
        return self.text[old.start : source.start] + new + self.text[source.stop : old.stop]

    def _new(self, cell: Cell, taken: set[str]) -> str:
        """Its id comes from its text, so that a dry run shows what is then written."""
        made = (hashlib.sha256(f"{at}{cell.source!a}".encode()).hexdigest()[:8] for at in range(len(taken) + 1))
        taken.add(identity := next(own for own in made if own not in taken))
        return self._written(cell, {"id": identity} if _has_ids(self.data) else {})

    def _written(self, cell: Cell, kept: dict[str, Any]) -> str:
        fields = {"cell_type": cell.kind, "metadata": {}, "source": split_lines(cell.source)} | kept
        fields |= {"execution_count": None, "outputs": []} if cell.kind == CODE else {}
        return self._dumped(dict(sorted(fields.items()))).replace("\n", self._line_start(2))

    def _listed(self, items: list[str], like: _Value, depth: int) -> str:
        """Laid out as the array that it replaces."""
        old = list(self._items(like.start))
        first = self.text[like.start + 1 : old[0].start] if old else self._line_start(depth + 1)
        last = self.text[old[-1].stop : like.stop - 1] if old else self._line_start(depth)
        between = (
            self.text[old[0].stop : old[1].start] if len(old) > 1 else f",{first or ' ' * (': ' in self.text[:40])}"
        )
        return f"[{first}{between.join(items)}{last}]" if items else "[]"

    def _line_start(self, depth: int) -> str:
        found = re.match(r"\W?\s*\{(\r?\n)([ \t]*)", self.text)
        return found[1] + found[2] * depth if found else ""

    def _dumped(self, value: Any) -> str:
        step = self._line_start(1).lstrip("\r\n") if self._line_start(1) else None
        is_escaped = self.text.isascii() and bool(re.search(r"\\u(?!00[0-7])[0-9a-fA-F]{4}", self.text))
        separators = (",", ":") if step is None and ": " not in self.text[:40] else None
        return json.dumps(value, ensure_ascii=is_escaped, indent=step, separators=separators)
