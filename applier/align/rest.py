"""What the other doubts do while one is judged. A long edit has many, so no answer takes a look at them all."""

from functools import cached_property

from applier.align.plan import Plan


class Draft(Plan):
    """Every doubt at its best so far."""

    @cached_property
    def copy_of(self) -> dict[int, int]:
        """By each line that stands once in the file, the new row that repeats it."""
        rows = (row for row in self.added if self.job.is_unique(row) and row not in self.job.new_definitions)
        return {self.snippet.places[row][0]: row for row in rows}

    @cached_property
    def rows_naming(self) -> dict[str | None, list[int]]:
        found: dict[str | None, list[int]] = {}
        for row in self.added:
            found.setdefault(self.snippet.head(row), []).append(row)
        return found


class Rest:
    """A whole draft, less one doubt's part of it."""

    def __init__(self, draft: Draft, part: Plan) -> None:
        self._draft, self._part = draft, part

    def removes(self, line: int) -> bool:
        return line in self._draft.gone and line not in self._part.gone

    def adds(self, row: int) -> bool:
        return row in self._draft.added and row not in self._part.added

    def edits(self, hunk: int) -> bool:
        return hunk in self._draft.edited_hunks and hunk not in self._part.edited_hunks

    def copies(self, line: int) -> bool:
        return line in self._draft.copy_of and self.adds(self._draft.copy_of[line])

    def defines(self, name: str | None) -> bool:
        return any(map(self.adds, self._draft.rows_naming.get(name, ())))

    def row_at(self, line: int) -> int | None:
        row = self._draft.row_of.get(line)
        return None if row in self._part.line_of else row
