"""What can be measured of a case from its texts alone, so that real and generated ones are measured alike."""

import re
from itertools import groupby

from applier.diff import changes
from applier.syntax.source import Source
from bench.casefiles import Case

# Its own pattern, so that a change to the merger's reading of markers does not move the figures.
MARKER = re.compile(
    r"""(?ix) \s* (?: (?://|\#|--|;;|<!--|\{*/\*|"|\.\\"|\.\.|REM) \s* [\[(]? (?:\.\.\.|…|existing\ code|rest\ of)
    | (?:\.\.\.|…) \s* existing )"""
)
_FILE_PATH = re.compile(r"\W*filepath:")
_WORDY = re.compile(r"\w")


def traits(case: Case) -> dict[str, bool]:
    old, new = Source(case["original"], case["path"]), Source(case["expected"], case["path"])
    before, after, written = _filled(old.lines), _filled(new.lines), case["snippet"].splitlines()
    known = {*before, *after}
    lines = [line for line in _filled(written) if not _FILE_PATH.match(line)]
    marks = [line not in known and bool(MARKER.match(line)) for line in lines]
    hunks = [[line for line, _ in run] for mark, run in groupby(zip(lines, marks), lambda pair: pair[1]) if not mark]
    is_whole = lines == after
    parts = [] if is_whole else hunks
    sides = {_sides(hunk, set(before)) for hunk in parts}
    spans = changes(before, after)
    restated, fresh = _definitions(old, new)
    new_lines = {line for body in fresh for line in body}
    return {
        "no marker at all": not any(marks),
        "whole file": is_whole,
        "no marker, part of the file": not any(marks) and not is_whole,
        "marker at the start": any(marks[:1]),
        "marker at the end": any(marks[-1:]),
        "1 hunk": len(hunks) == 1,
        "2 or 3 hunks": len(hunks) in (2, 3),
        "4 or more hunks": len(hunks) > 3,
        "a hunk with context at both ends": 2 in sides,
        "a hunk with context at one end": 1 in sides,
        "a hunk with context at neither end": 0 in sides,
        "a hunk that changes nothing": any(_holds(before, hunk) for hunk in parts),
        "opens a block it never closes": any(sum(map(_balance, hunk)) > 0 for hunk in parts),
        "deletes code": any(start == stop for _, _, start, stop in spans),
        "only adds": all(start == stop for start, stop, _, _ in spans),
        "restates a whole definition": any(_holds(hunk, body) for hunk in parts for body in restated),
        "adds a definition": bool(fresh),
        "adds one without context": any(
            set(hunk) <= new_lines and any(_holds(hunk, body) for body in fresh) for hunk in parts
        ),
        "signs": any(line[0] in "+-" and line not in known and line[1:].strip() in known for line in lines),
        "names its file": len(lines) < len(_filled(written)),
        "has an instruction": bool(case["instruction"]),
        "up to 10 lines": len(lines) <= 10,
        "over 50 lines": len(lines) > 50,
    }


def _filled(lines: list[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip()]


def _sides(hunk: list[str], old: set[str]) -> int:
    """A bare bracket is in every file, so it is not taken for context."""
    wordy = [line for line in hunk if _WORDY.search(line) and line != "end"] or hunk
    return (wordy[0] in old) + (wordy[-1] in old)


def _balance(line: str) -> int:
    return sum(map(line.count, "{([")) - sum(map(line.count, "})]"))


def _holds(lines: list[str], run: list[str]) -> bool:
    return any(line == run[0] and lines[start : start + len(run)] == run for start, line in enumerate(lines))


def _definitions(old: Source, new: Source) -> tuple[list[list[str]], list[list[str]]]:
    """The lines of those that changed, and of the new ones with their comments."""
    before = _filled(old.lines)
    changed, fresh = [], []
    for header, definition in new.definitions.items():
        body = _filled(new.lines[header : new.ends[header] + 1])
        if len(body) > 1 and definition.name not in old.defined:
            fresh.append(_filled(new.lines[new.start(header) : header]) + body)
        elif len(body) > 1 and not _holds(before, body):
            changed.append(body)
    return changed, fresh
