"""Context at a hunk's edge may quote only part of a line. It then stands for the whole line.

fn run(                        the file has `fn run(job: Job) {`
// ... existing code ...
"""

import re

from applier.snippet.lines import Line, Role, Sign
from applier.syntax.source import Source

_SHORTEST = 8  # characters
_MOST_PLACES = 200


def with_whole_edges(lines: list[Line], source: Source) -> list[Line]:
    shown = [at for at, line in enumerate(lines) if not line.is_blank]
    lines = lines[:]
    for above, at, below in zip([None, *shown], shown, [*shown[1:], None]):
        starts, ends = (other is None or lines[other].role is Role.MARKER for other in (above, below))
        text = lines[at].text.strip()
        if (starts or ends) and lines[at].is_filled and lines[at].sign is Sign.NONE:
            inner = below if starts else above
            beside = _beside(lines[inner].text, source, -1 if starts else 1) if inner is not None else set()
            wholes = {own for own in beside if text in own} - {source.lines[line] for line in _places(text, source)}
            if not wholes and len(text) >= _SHORTEST and not source.find(text) and text in source.text:
                wholes = {own for own in source.lines if text in own}
            is_last = (
                below is not None and ends and not any(line.text.lstrip()[:1] == ")" for line in lines[at : at + 4])
            )
            if len(wholes) == 1 and _is_part(text, whole := wholes.pop(), starts=starts, ends=is_last):
                lines[at] = lines[at]._replace(text=whole)
    return lines


def _places(text: str, source: Source) -> list[int]:
    return source.find(text)[:_MOST_PLACES]


def _beside(text: str, source: Source, direction: int) -> set[str]:
    """The lines above, or below, those with this text."""
    found = (source.next_filled(line, direction) for line in _places(text, source))
    return {source.lines[line] for line in found if 0 <= line < len(source)}


def _is_part(text: str, line: str, *, starts: bool, ends: bool) -> bool:
    """A call's opening, or one of two lines that were joined with their margin between them."""
    before, _, after = line.strip().partition(text)
    if not after:
        return starts and bool(re.search(r"[{};]\s{2,}$", before))
    return ends and not before and (text.endswith("(") or after.startswith("  "))
