"""A unified diff whose counts, places and bytes are all right needs no reading: it says what the result is."""

from typing import NamedTuple

from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.fences import FENCE
from applier.snippet.unwrap import names_another_file
from applier.syntax.source import Source
from applier.text import mixes_endings, split_lines

COUNTED_HEADER = lazy(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


class _Side(NamedTuple):
    start: int
    lines: list[str]


def apply_exactly(snippet: str, source: Source) -> str | None:
    """None unless the file is, at the lines that the diff names, its old side or its new side, and not both."""
    hunks = _hunks(split_lines(snippet.strip("\n") + "\n"), source) if "@@ -" in snippet else None
    if not hunks:
        return None
    lines = split_lines(source.text)
    fits = [all(lines[own.start : own.start + len(own.lines)] == own.lines for own in side) for side in zip(*hunks)]
    if fits[0] == fits[1]:
        return None
    if fits[1]:  # what is left of a hunk that only deletes at its edge is there either way
        return None if any(_is_edge(new.lines, old.lines) for old, new in hunks) else source.text
    for old, new in reversed(hunks):
        lines[old.start : old.start + len(old.lines)] = new.lines
    text = "".join(lines)
    keeps_form = text.startswith(source.bom) and (mixes_endings(source.text) or not mixes_endings(text))
    return text if keeps_form and all(line.endswith("\n") for line in lines[:-1]) else None


def _is_edge(part: list[str], whole: list[str]) -> bool:
    return part in (whole[: len(part)], whole[-len(part) :])


def _hunks(lines: list[str], source: Source) -> list[tuple[_Side, _Side]] | None:
    if FENCE.match(lines[0]) and FENCE.match(lines[-1]):
        lines = lines[1:-1]
    at = next((at for at, line in enumerate(lines) if not line.startswith(("diff ", "index ", "--- ", "+++ "))), 0)
    named = [line[4:].partition("\t")[0].strip() for line in lines[:at] if line.startswith("+++ ")]
    if any(names_another_file(name, source) for name in named):
        return None
    hunks: list[tuple[_Side, _Side]] = []
    while at < len(lines):
        header = COUNTED_HEADER.match(lines[at])
        stop = next((below for below in range(at + 1, len(lines)) if lines[below].startswith("@@")), len(lines))
        body = lines[at + 1 : stop]
        if not header or any(line[0] not in " +-\\\n" for line in body) or _is_lazy(body):
            return None
        old, new = _Side(int(header[1]) - 1, _side(body, "+")), _Side(int(header[3]) - 1, _side(body, "-"))
        counted = (len(old.lines), len(new.lines)) == (int(header[2] or 1), int(header[4] or 1))
        in_order = old.start >= (hunks[-1][0].start + len(hunks[-1][0].lines) if hunks else 0)
        in_step = new.start - old.start == sum(len(after.lines) - len(before.lines) for before, after in hunks)
        # A line number alone is no evidence of the place.
        if not (counted and in_order and in_step and "".join(old.lines).strip() and new.lines):
            return None
        hunks.append((old, new))
        at = stop
    return hunks


def _side(body: list[str], other_sign: str) -> list[str]:
    kept = []
    for line, below in zip(body, [*body[1:], ""]):
        if line[0] not in (other_sign, "\\"):
            text = line[1:] or line  # editors strip the space off a blank line of context
            kept.append(text.removesuffix("\n") if below.startswith("\\") else text)
    return kept


def _is_lazy(body: list[str]) -> bool:
    """Whether an added line may stand for deleted ones."""
    added = [line[1:] for line in body if line[0] == "+"]
    marks = [text for text in added if markers.may_elide(text.rstrip()) and markers.ALLOW not in text]
    shrinks = sum(line[0] == "-" for line in body) > len(added) - len(marks)
    return any(shrinks or markers.is_unmistakable(text) for text in marks)
