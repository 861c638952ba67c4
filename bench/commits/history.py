"""Commits and their edits, as git sees them: the merger's own diff has no say in the cases that test it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.commits.repositories import GitError, git

MOST_LINES = 2000
MOST_CHANGED_LINES = 150
_LOCK_FILE = re.compile(r"(\.lock|\.lockfile|[-.]lock\.\w+|(^|/)(go\.sum|Package\.resolved|npm-shrinkwrap\.json))$")
_REGULAR_FILE = re.compile(r":100\d+ 100\d+ (\w+) (\w+) M\0([^\0]+)\0")
_HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# Spelled out, so that a user's git settings do not change the cases.
_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=0", "--inter-hunk-context=0")
_ALGORITHM = ("--diff-algorithm=histogram", "--indent-heuristic")


@dataclass(frozen=True)
class File:
    path: str
    old_blob: str
    new_blob: str


@dataclass(frozen=True)
class Change:
    old: slice
    new: slice


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str
    changes: list[Change]


def lines_of(text: str) -> list[str]:
    """Numbered as git numbers them, without the endings and byte order mark that no writer would copy."""
    lines = text.removesuffix("\n").removeprefix("\ufeff").split("\n") if text else []
    return [line.removesuffix("\r") for line in lines]


def commits(directory: Path, pin: str) -> Iterator[tuple[str, str]]:
    """The id and subject of each commit that is not a merge, newest first."""
    listing = git(directory, "rev-list", "--no-merges", "--no-commit-header", "--format=%H %s", pin, "--")
    for line in listing.split(b"\n")[:-1]:  # a subject may hold a carriage return
        commit, _, subject = line.decode(errors="replace").partition(" ")
        yield commit, subject


def modified(directory: Path, commit: str) -> list[File]:
    listing = git(directory, "diff-tree", "-r", "-z", "--no-renames", commit).decode(errors="replace")
    return [File(path, old, new) for old, new, path in _REGULAR_FILE.findall(listing) if not _LOCK_FILE.search(path)]


def read_edit(directory: Path, file: File) -> Edit | None:
    """None unless both sides are text of a modest size, and something other than blank lines changed."""
    try:
        old, new = (git(directory, "cat-file", "blob", blob).decode() for blob in (file.old_blob, file.new_blob))
    except (GitError, UnicodeDecodeError):  # a mirror may lack some blobs
        return None
    before, after = lines_of(old), lines_of(new)
    if "\0" in old or "\0" in new or max(len(before), len(after)) > MOST_LINES:
        return None
    headers = _HUNK_HEADER.findall(git(directory, *_DIFF, *_ALGORITHM, file.old_blob, file.new_blob))
    changes = [Change(_span(*header[:2]), _span(*header[2:])) for header in headers]
    changed = [line for change in changes for line in before[change.old] + after[change.new]]
    if len(changed) > MOST_CHANGED_LINES or not any(map(str.strip, changed)):
        return None
    return Edit(file.path, old, new, changes)


def _span(number: bytes, count: bytes) -> slice:
    length = int(count or 1)
    start = int(number) - bool(length)  # an empty span is numbered by the line before it
    return slice(start, start + length)
