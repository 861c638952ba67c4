"""Cut a file's diff into edits of the size that an LLM sends at once."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from random import Random

from bench.edits.languages import Language
from bench.edits.lines import is_distinctive, is_marker_like, is_new_version
from bench.edits.releases import Revision
from bench.edits.source import Definition, Source, parse

MAX_REMOVED = 25
MAX_ADDED = 60
MAX_ERRORS = 20  # past this the grammar does not know the dialect, and its outline cannot be trusted


@dataclass(frozen=True)
class Change:
    """Old rows `start:end` become new rows `new_start:new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


@dataclass
class Edit:
    path: str
    language: Language
    old: Source
    new: Source
    groups: list[list[Change]]

    @property
    def changes(self) -> list[Change]:
        return [change for group in self.groups for change in group]

    def removed(self, *changes: Change) -> list[str]:
        return [line for c in changes or self.changes for line in self.old.lines[c.start : c.end]]

    def added(self, *changes: Change) -> list[str]:
        return [line for c in changes or self.changes for line in self.new.lines[c.new_start : c.new_end]]

    def is_rewording(self, change: Change) -> bool:
        """Whether each removed line has its new version, one for one."""
        removed, added = self.removed(change), self.added(change)
        return len(removed) == len(added) and all(map(is_new_version, removed, added))

    @property
    def is_version_bump(self) -> bool:
        return re.sub(r"\d+", "0", "\n".join(self.removed())) == re.sub(r"\d+", "0", "\n".join(self.added()))

    @cached_property
    def lost_definitions(self) -> list[Definition]:
        return _only_in(self.old, self.new, [range(c.start, c.end) for c in self.changes])

    @cached_property
    def new_definitions(self) -> list[Definition]:
        return _only_in(self.new, self.old, [range(c.new_start, c.new_end) for c in self.changes])

    @cached_property
    def rename(self) -> tuple[str, str] | None:
        if len(self.lost_definitions) != 1 or len(self.new_definitions) != 1:
            return None
        old, new = self.lost_definitions[0], self.new_definitions[0]
        body = {line for line in self.old.lines[old.header_end : old.end] if is_distinctive(line)}
        kept = body.intersection(self.new.lines[new.header_end : new.end])
        return (old.name, new.name) if 2 * len(kept) > len(body) else None


def _only_in(source: Source, other: Source, changed: list[range]) -> list[Definition]:
    surplus = Counter(d.name for d in source.definitions) - Counter(d.name for d in other.definitions)
    found = [
        d
        for d in source.definitions
        if d.name in surplus and any(row in rows for rows in changed for row in range(d.start, d.header_end))
    ]
    return [d for d in found if not any(outer.start < d.start and d.end <= outer.end for outer in found)]


def edits(revision: Revision, rng: Random) -> Iterator[Edit]:
    """Edits of one to four neighbouring groups of changes, none shared, in random order."""
    old_lines, new_lines = revision.old.splitlines(), revision.new.splitlines()
    groups = [group for group in diff(old_lines, new_lines) if _is_usable(group, old_lines, new_lines)]
    if not groups or (old := parse(old_lines, revision.language)).errors > MAX_ERRORS:
        return
    runs = []
    while groups:
        size = rng.choices((1, 2, 3, 4), (45, 30, 15, 10))[0]
        runs.append(groups[:size])
        del groups[:size]
    rng.shuffle(runs)
    for run in runs:
        lines, rebased = _apply(run, old_lines, new_lines)
        new = parse(lines, revision.language)
        if new.errors <= old.errors:
            yield Edit(revision.path, revision.language, old, new, rebased)


def diff(old: Sequence[str], new: Sequence[str]) -> list[list[Change]]:
    """Changes, grouped where too little lies between them for either to stand alone."""
    groups: list[list[Change]] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if not groups or sum(map(is_distinctive, old[groups[-1][-1].end : start])) > 2:
            groups.append([])
        groups[-1].append(Change(start, end, new_start, new_end))
    return groups


def _is_usable(group: list[Change], old: list[str], new: list[str]) -> bool:
    removed = [line for c in group for line in old[c.start : c.end]]
    added = [line for c in group for line in new[c.new_start : c.new_end]]
    return (
        len(removed) <= MAX_REMOVED
        and len(added) <= MAX_ADDED
        and [line.strip() for line in removed if line.strip()] != [line.strip() for line in added if line.strip()]
        and not any(map(is_marker_like, removed + added))
        and all(line == line.rstrip() for line in added)  # no reader can tell whether trailing spaces are meant
    )


def _apply(groups: list[list[Change]], old: list[str], new: list[str]) -> tuple[list[str], list[list[Change]]]:
    """The old file with only these groups applied, and the groups renumbered to match it."""
    lines: list[str] = []
    rebased: list[list[Change]] = []
    row = 0
    for group in groups:
        rebased.append([])
        for change in group:
            lines += old[row : change.start]
            new_start = len(lines)
            lines += new[change.new_start : change.new_end]
            rebased[-1].append(Change(change.start, change.end, new_start, len(lines)))
            row = change.end
    return lines + old[row:], rebased
