"""Markdown's code fences, as models write them."""

import re
from collections.abc import Sequence

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.snippet.lines import Line

FENCE = lazy(r"(?P<margin> {0,12})(?P<bar>`{3,}|~{3,})\s*(?P<header>[^`]*)$")


def closing_fence(lines: Sequence[Line], start: int, opener: re.Match[str], *, is_document: bool) -> int:
    """Where the block that opens at `start` ends. In a document, an inner block may be fenced like the outer one."""
    fences = ((index, found) for index in range(start + 1, len(lines)) if (found := FENCE.match(lines[index].text)))
    own = (
        (index, fence)
        for index, fence in fences
        if fence["bar"].startswith(opener["bar"]) and len(fence["margin"]) <= len(opener["margin"])
    )
    depth, current = 1, next(own, None)
    while current:
        (index, fence), current = current, next(own, None)
        opens_inner = is_document and depth == 1 and current is not None and not current[1]["header"]
        opens_inner = opens_inner and lines[index + 1].is_filled
        depth += 1 if fence["header"] or opens_inner else -1
        if depth == 0:
            return index
    problem, remedy = "the code fence is never closed, so the reply was cut off", "Send the whole snippet"
    raise Refused(Reason.TRUNCATED, problem, remedy=remedy, snippet_line=lines[start].number)


def fenced(blocks: Sequence[Sequence[Line]], prose: Sequence[Line] = ()) -> str:
    """A snippet in which every line keeps its number, and no fence inside a block can be taken for its end."""
    longest = max((len(bar) for block in blocks for line in block for bar in re.findall("`+", line.text)), default=0)
    bar = "`" * max(4, longest + 1)
    texts = {line.number: line.text for line in prose}
    for block in filter(None, blocks):
        texts |= {block[0].number - 1: f"{bar}code", block[-1].number + 1: bar}
        texts |= {line.number: line.text + "\r" * line.has_cr for line in block}
    return "".join(f"{texts.get(number, '')}\n" for number in range(min([1, *texts]), max(texts, default=0) + 1))
