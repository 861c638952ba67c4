"""Works out a snippet's answer from the commit that took it in, which may hold other changes too."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from bench.real.lines import is_marker, may_be_marker, new_side, stripped_lines

Runs = list[list[str]]

_FILE_PATH = re.compile(r"(//|#|<!--) ?filepath:")
_FURTHEST_SLIDE = 6


@dataclass(frozen=True)
class Answer:
    text: str
    is_doubtful: bool


@dataclass(frozen=True)
class _Hunk:
    kind: str
    old: range
    new: range


def runs_of(snippet: str, present: set[str]) -> Runs:
    """The lines between markers, as they should read in a new file that has the `present` lines."""
    has_signs = re.search(r"^[+-](?![+-])", snippet, re.MULTILINE)
    has_list_items = any(line.strip() in present for line in re.findall(r"^[+-] .*\w.*", snippet, re.MULTILINE))
    runs: Runs = [[]]
    for line in stripped_lines(new_side(snippet) if has_signs and not has_list_items else snippet):
        if is_marker(line) or (line not in present and (may_be_marker(line) or _FILE_PATH.match(line))):
            runs.append([])
        else:
            runs[-1].append(line)
    return [run for run in runs if run]


def _locate(runs: Runs, lines: list[str]) -> list[range]:
    """Where the runs are, each unbroken and in order. Empty if one is absent."""
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    text = "\n" + "\n".join(lines[number].strip() for number in numbers) + "\n"
    spans, start = [], 0
    for run in runs:
        needle = "\n" + "\n".join(run) + "\n"
        found = text.find(needle, start)
        if found < 0:
            return []
        first = text.count("\n", 0, found)
        spans.append(range(numbers[first], numbers[first + len(run) - 1] + 1))
        start = found + len(needle) - 1
    return spans


def answer(old: str, new: str, runs: Runs) -> Answer | None:
    """The old text with those hunks of the commit that lie in the runs. None if the commit and the runs disagree."""
    before, after = old.split("\n"), new.split("\n")
    spans = _locate(runs, after)
    if not spans or _locate(runs, before):
        return None
    covered = {number for span in spans for number in span}
    merged, anchors = list[str](), set[int]()
    is_doubtful = has_other_changes = False
    for hunk in _hunks(old, new):
        removed, added = before[hunk.old.start : hunk.old.stop], after[hunk.new.start : hunk.new.stop]
        filled = {number for number in hunk.new if after[number].strip()}
        is_enclosed = any(span.start < hunk.new.start and hunk.new.stop < span.stop for span in spans)
        if hunk.kind == "equal":
            merged += removed
            anchors |= {number for number in filled if len(after[number].strip()) > 3}
        elif filled & covered if filled else is_enclosed:
            if not filled <= covered and not _slides_into(covered, hunk, after):
                return None
            merged += added
            is_doubtful |= _is_doubtful(hunk.new, len(_stripped(removed)), len(filled), spans, anchors)
        else:
            merged += removed
            has_other_changes |= _stripped(removed) != _stripped(added)
    if not _locate(runs, merged):
        return None
    return Answer("\n".join(merged) if has_other_changes else new, is_doubtful)


@lru_cache(maxsize=8)  # one commit often takes in several snippets
def _hunks(old: str, new: str) -> list[_Hunk]:
    opcodes = SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False).get_opcodes()
    return [_Hunk(kind, range(*bounds[:2]), range(*bounds[2:])) for kind, *bounds in opcodes]


def _stripped(lines: list[str]) -> list[str]:
    return stripped_lines("\n".join(lines))


def _slides_into(covered: set[int], hunk: _Hunk, lines: list[str]) -> bool:
    """Whether it is an insertion that the diff merely drew a few lines off."""
    if hunk.kind != "insert":
        return False
    start, stop = hunk.new.start, hunk.new.stop
    for shift in range(max(-_FURTHEST_SLIDE, -start), min(_FURTHEST_SLIDE, len(lines) - stop) + 1):
        up, down = min(shift, 0), max(shift, 0)
        is_same_text = lines[start + up : start + down] == lines[stop + up : stop + down]
        if is_same_text and all(
            number in covered for number in range(start + shift, stop + shift) if lines[number].strip()
        ):
            return True
    return False


def _is_doubtful(place: range, removed: int, added: int, spans: list[range], anchors: set[int]) -> bool:
    if not removed:
        # A run of new lines with no context: other places may be as good.
        return any(place.start <= span.start and span.stop <= place.stop and anchors.isdisjoint(span) for span in spans)
    # Lines went next to a marker, perhaps by another edit.
    return removed > added + 2 and any(span[0] in place or span[-1] in place for span in spans)
