"""What a reading does to the file, before any text is made."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import NamedTuple

from applier.align.job import Job
from applier.errors import Refused
from applier.snippet.lines import Sign

BLANK = -1  # in place of a row: a blank line that separates

Facts = dict[str, float]  # by the feature's name


def facts(table: str, **values: float) -> Facts:
    """`table` and each name must be in weights.toml."""
    return {f"{table}.{name}": value for name, value in values.items() if value}


class Anchor(NamedTuple):
    """A row of the snippet that quotes this line of the file, or is a new version of it."""

    row: int
    line: int


class Insert(NamedTuple):
    position: int  # before this line of the file
    rows: list[int]
    depth: int | None = None  # of the first row, where no anchor gives it


class Change:
    """One way to read some part of the edit, with the facts that speak for it or against it."""

    def __init__(
        self,
        facts: Facts | None = None,
        deleted: list[int] | None = None,
        inserts: list[Insert] | None = None,
        anchors: list[Anchor] | None = None,
        *,
        breaks: list[int] | None = None,  # rows before which a marker was forgotten
        retyped: list[int] | None = None,  # quoted rows that take the snippet's spelling
        as_written: list[int] | None = None,  # hunks that take the snippet's indentation
        fault: Refused | None = None,  # set if the reading is that the part cannot be merged
    ) -> None:
        self.facts, self.deleted, self.inserts, self.anchors = facts or {}, deleted or [], inserts or [], anchors or []
        self.breaks, self.retyped, self.as_written, self.fault = breaks or [], retyped or [], as_written or [], fault
        self.is_whole = False  # it reads all of the edit, and overrides every other part
        self.result = 0  # equal for the candidates of a doubt that make the same of the file
        self.code = 0  # the same, comments aside

    def with_facts(self, facts: Facts) -> "Change":
        other = copy(self)
        other.facts = facts
        return other


def combined(parts: Iterable[Change]) -> Change:
    whole, parts = Change(), list(parts)
    found = whole.facts
    for part in [part for part in parts if part.is_whole] or parts:
        if found.keys().isdisjoint(part.facts):
            found |= part.facts
        else:
            for name, value in part.facts.items():
                found[name] = found[name] + value if name in found else value
        whole.deleted += part.deleted
        whole.inserts += part.inserts
        whole.anchors += part.anchors
        whole.breaks += part.breaks
        whole.retyped += part.retyped
        whole.as_written += part.as_written
        whole.fault = whole.fault or part.fault
    return whole


class Plan:
    """A change, with the questions that features and the renderer ask of it."""

    def __init__(self, job: Job, change: Change) -> None:
        self.job, self.source, self.snippet, self.change = job, job.source, job.snippet, change
        self.line_of = dict(change.anchors)
        self.row_of = {line: row for row, line in change.anchors}
        rows, lines, blank = job.snippet.keys, job.source.keys, job.blank_rows
        self.versions = [anchor for anchor in change.anchors if rows[anchor.row] != lines[anchor.line]]
        self.deleted = set(change.deleted)
        if job.has_signs:
            self.deleted.update(line for row, line in change.anchors if job.snippet.sign(row) is Sign.DELETE)
        self.position_of = {row: own.position for own in change.inserts for row in own.rows if row not in blank}
        self.gone = self.deleted.union([line for _, line in self.versions])  # the lines whose text goes
        self.added = {*self.position_of, *[row for row, _ in self.versions]}  # the rows whose text comes

    def keys(self, span: range) -> list[str]:
        """What becomes of these lines, which hold all that the plan touches. Blank lines and spelling are left out."""
        keys, rows = self.source.keys[span.start : span.stop], self.snippet.keys
        for line in self.deleted:
            keys[line - span.start] = ""
        for row, line in self.versions:
            keys[line - span.start] = rows[row]
        for position, inserted, _ in sorted(self.change.inserts, key=lambda insert: insert.position)[::-1]:
            keys[position - span.start : position - span.start] = [rows[row] for row in inserted if row != BLANK]
        return list(filter(None, keys))

    @property
    def is_the_snippet(self) -> bool:
        """Whether the file would have the snippet's code and no other."""
        both = self.keys(range(len(self.source) + 1)), filter(None, self.snippet.keys)
        ours, theirs = ([key for key in keys if key not in self.job.comments] for keys in both)
        return ours == theirs

    @cached_property
    def by_hunk(self) -> dict[int, list[Anchor]]:
        found: dict[int, list[Anchor]] = {}
        for anchor in self.change.anchors:
            found.setdefault(self.snippet.hunk_of[anchor.row], []).append(anchor)
        return found

    @cached_property
    def edited_hunks(self) -> set[int]:
        """Those that add a row, or beside whose anchors a line goes."""
        source, gone = self.source, {line for line in self.gone if not self.source.is_blank(line)}
        rows = set(self.added)
        for row, line in self.change.anchors if gone else ():
            if line in gone or source.above_blanks(line) - 1 in gone or source.below_blanks(line + 1) in gone:
                rows.add(row)
        return {self.snippet.hunk_of[row] for row in rows}
