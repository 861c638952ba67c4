"""Where an edit landed: its lines in the new file, and the definition around them."""

from functools import cached_property
from typing import NamedTuple

from applier.diff import changes
from applier.errors import Refused
from applier.syntax.languages import is_notebook
from applier.syntax.source import Source
from applier.text import BOM, bare_lines
from applier.worktree.results import FileResult
from applier.worktree.textfile import readable

_MOST_PARSED = 20_000  # lines; a longer file's outline would hold up the answer


class Place(NamedTuple):
    line: int  # in the new file, from 1: the first that is added, or else the one after those that are removed
    added: int
    removed: int
    definition: str | None

    def __str__(self) -> str:
        lines = f"lines {self.line}-{self.line + self.added - 1}" if self.added > 1 else f"line {self.line}"
        where = lines if self.added else f"{self.removed} removed before {lines}"
        return f"{where} (in {self.definition})" if self.definition else where


def places_of(result: FileResult) -> list[Place]:
    """A deleted or binary file has none."""
    if not (change := result.change) or change.after is None:
        return []
    before = result.changes[-1].before  # a renamed file's is under its old name
    try:
        old, new = (readable(data or b"", change.encoding).removeprefix(BOM) for data in (before, change.after))
    except Refused:
        return []
    name = change.path.name
    was, now = _Side(old, name), _Side(new, name)
    return [
        Place(
            start + 1,
            stop - start,
            old_stop - old_start,
            now.definition_around(start, stop) if stop > start else was.definition_around(old_start, old_stop),
        )
        for old_start, old_stop, start, stop in changes(was.lines, now.lines)
    ]


class _Side:
    def __init__(self, text: str, name: str) -> None:
        self._text, self._name, self.lines = text, name, bare_lines(text)

    @cached_property
    def _extents(self) -> list[tuple[range, str]]:
        if len(self.lines) > _MOST_PARSED or is_notebook(self._name):
            return []
        source = Source(self._text, self._name)
        return [(source.extent(header), own.name) for header, own in source.definitions.items()]

    def definition_around(self, start: int, stop: int) -> str | None:
        """`Inventory > remove`: each that holds all of the lines, but for blank ones at their ends."""
        filled = [line for line in range(start, stop) if self.lines[line].strip()] or [start]
        first, last = filled[0], filled[-1]
        return " > ".join(name for extent, name in self._extents if first in extent and last in extent) or None
