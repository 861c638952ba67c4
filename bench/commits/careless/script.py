"""An edit as one list of kept, removed and added rows, with the definitions that it touches."""

from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from bench.commits.history import Edit, lines_of

_ALIKE_BODIES = 60  # percent


@dataclass(frozen=True)
class Row:
    text: str
    old: int  # NO_LINE if it is added
    new: int  # NO_LINE if it is removed

    @property
    def is_kept(self) -> bool:
        return NO_LINE not in (self.old, self.new)


@dataclass(frozen=True)
class Block:
    """A definition, in rows. One that was changed has both names, and they differ if it was renamed."""

    rows: range
    header: int
    old_name: str | None
    new_name: str | None


class Script:
    def __init__(self, edit: Edit) -> None:
        self.path = edit.path
        self.old, self.new = Source(edit.old, edit.path), Source(edit.new, edit.path)
        self.language = self.old.language
        self.rows: list[Row] = []
        self.changes: list[range] = []
        before, after = lines_of(edit.old), lines_of(edit.new)
        # A lone carriage return may end a line for the outline, but not for git.
        self.is_numbered_alike = (self.old.lines, self.new.lines) == (before, after)
        old = new = 0
        for change in edit.changes:
            self.rows += [Row(before[line], line, new + line - old) for line in range(old, change.old.start)]
            start, old, new = len(self.rows), change.old.stop, change.new.stop
            self.rows += [Row(before[line], line, NO_LINE) for line in range(change.old.start, old)]
            self.rows += [Row(after[line], NO_LINE, line) for line in range(change.new.start, new)]
            self.changes.append(range(start, len(self.rows)))
        self.rows += [Row(before[line], line, new + line - old) for line in range(old, len(before))]
        self.row_of_old = {row.old: index for index, row in enumerate(self.rows)}
        self.row_of_new = {row.new: index for index, row in enumerate(self.rows)}

    def is_filled(self, row: int) -> bool:
        return bool(self.rows[row].text.strip())

    def removed(self, rows: range) -> list[int]:
        """This and the next two leave out blank rows."""
        return [row for row in rows if self.rows[row].new == NO_LINE and self.is_filled(row)]

    def added(self, rows: range) -> list[int]:
        return [row for row in rows if self.rows[row].old == NO_LINE and self.is_filled(row)]

    def kept(self, rows: range) -> list[int]:
        return [row for row in rows if self.rows[row].is_kept and self.is_filled(row)]

    def first_line(self, change: range) -> tuple[Source, dict[int, int], int]:
        """(The version that has it, that version's rows by line, the line): the first added, or else removed."""
        row = self.rows[next(iter(self.added(change) + self.removed(change)), change.start)]
        return (self.old, self.row_of_old, row.old) if row.new == NO_LINE else (self.new, self.row_of_new, row.new)

    def is_spacing(self, change: range) -> bool:
        old, new = ("".join(self.rows[row].text for row in own(change)).split() for own in (self.removed, self.added))
        return "".join(old) == "".join(new)

    def is_deletion(self, change: range) -> bool:
        return bool(self.removed(change)) and not self.added(change)

    def text(self, rows: list[int]) -> str:
        return "\n".join(self.rows[row].text.strip() for row in rows)

    @cached_property
    def gone(self) -> list[Block]:
        """Definitions removed whole, whose name the file no longer defines."""
        spans = _lone(self.old, self.new, self.row_of_old)
        return [Block(rows, head, name, None) for rows, head, name in spans if not self.kept(rows)]

    @cached_property
    def fresh(self) -> list[Block]:
        """Definitions added whole, under a name that the file did not define."""
        spans = _lone(self.new, self.old, self.row_of_new)
        return [Block(rows, head, None, name) for rows, head, name in spans if not self.kept(rows)]

    @cached_property
    def changed(self) -> list[Block]:
        """Definitions whose name tells them from all others, both before and after."""
        old, new = _named(self.old), _named(self.new)
        blocks = (self._paired(old[name], new[name]) for name in new if name in old)
        return [block for block in blocks if block]

    @cached_property
    def renamed(self) -> list[Block]:
        old = [line for name, line in _named(self.old).items() if name not in self.new.defined]
        new = [line for name, line in _named(self.new).items() if name not in self.old.defined]
        pairs = [(a, b) for a in old for b in new if likeness(self.old, a, self.new, b) >= _ALIKE_BODIES]
        blocks = [block for pair in pairs if (block := self._paired(*pair))]
        # With a rival, no reader could say which became which.
        return [own for own in blocks if sum(own.header in other.rows for other in blocks) == 1]

    def _paired(self, old: int, new: int) -> Block | None:
        """None if nothing changed, or if the diff does not lay the two over each other."""
        before, after = self.old.extent(old), self.new.extent(new)
        first = self.row_of_old[before[0]], self.row_of_new[after[0]]
        last = self.row_of_old[before[-1]], self.row_of_new[after[-1]]
        rows = range(min(first), max(last) + 1)
        if not self.added(rows) and not self.removed(rows):
            return None
        if any(self.rows[row].old not in before for row in self.kept(rows) + self.removed(rows)):
            return None
        if any(self.rows[row].new not in after for row in self.kept(rows) + self.added(rows)):
            return None
        return Block(rows, self.row_of_new[new], self.old.definitions[old].name, self.new.definitions[new].name)


def likeness(source: Source, header: int, other: Source, other_header: int) -> float:
    return fuzz.ratio(source.block_key(header), other.block_key(other_header))


def _named(source: Source) -> dict[str, int]:
    """The headers of the definitions that have a body and a name of their own."""
    return {name: line for name, (line, *others) in source.defined.items() if not others and source.ends[line] > line}


def _lone(source: Source, other: Source, row_of: dict[int, int]) -> list[tuple[range, int, str]]:
    return [
        (range(row_of[source.start(line)], row_of[source.ends[line]] + 1), row_of[line], name)
        for name, line in _named(source).items()
        if name not in other.defined
    ]
