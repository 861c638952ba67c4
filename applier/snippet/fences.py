"""Markdown's code fences, as models write them. Unlike CommonMark's, they may nest, and a patch may quote one.

So markdown-it-py cuts some replies wrongly, and it takes longer to import than a merge takes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from applier.errors import Reason, Refused
from applier.patch.starts import REPLACE, SEARCH
from applier.patterns import lazy
from applier.snippet.lines import Line

FENCE = lazy(r"(?P<margin> {0,12})(?P<bar>`{3,}|~{3,})\s*(?P<header>[^`]*)$")


class Fenced(NamedTuple):
    header: str
    number: int  # of the opening fence
    lines: list[Line]  # without the fence's margin


class _Span(Protocol):
    @property
    def stop(self) -> int: ...


_Found = TypeVar("_Found", bound=_Span)


def scan(
    lines: list[Line],
    is_document: Callable[[str], bool],
    span_at: Callable[[list[Line], int], _Found | None] | None = None,
    deepest: int = 12,
) -> Iterator[Line | Fenced | _Found]:
    """The fenced blocks and the lines between them. `span_at` finds what is neither, and may hold fences of its own.

    `is_document` tells by a fence's header whether its text may have fences too.
    """
    at = 0
    while at < len(lines):
        if (opener := FENCE.match(lines[at].text)) and len(opener["margin"]) <= deepest:
            stop = _closing_fence(lines, at, opener, is_document=is_document(opener["header"]))
            body = [line._replace(text=line.text.removeprefix(opener["margin"])) for line in lines[at + 1 : stop]]
            yield Fenced(opener["header"], lines[at].number, body)
            at = stop + 1
        elif span_at and (found := span_at(lines, at)) is not None:
            yield found
            at = found.stop
        else:
            yield lines[at]
            at += 1


def _fences_below(lines: list[Line], start: int, opener: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Those that could close it. One in a SEARCH block is content."""
    at = start + 1
    while at < len(lines):
        text = lines[at].text.removeprefix(opener["margin"])
        if SEARCH.match(text):
            ends = (own for own in range(at + 1, len(lines)) if _is_block_edge(lines[own].text.lstrip(" ")))
            end = next(ends, at)
            at = end if REPLACE.match(lines[end].text.lstrip(" ")) else at
        elif (fence := FENCE.match(lines[at].text)) and fence["bar"].startswith(opener["bar"]):
            yield from [(at, fence)] * (len(fence["margin"]) <= len(opener["margin"]))
        at += 1


def _is_block_edge(text: str) -> bool:
    return bool(SEARCH.match(text) or REPLACE.match(text))


def _closing_fence(lines: list[Line], start: int, opener: re.Match[str], *, is_document: bool) -> int:
    """In a document, an inner block may be fenced like the outer one."""
    own = _fences_below(lines, start, opener)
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
        texts |= {line.number: line.as_sent for line in block}
    numbers = range(min(texts, default=1), max(texts, default=0) + 1)
    return "\n" * (numbers.start - 1) + "".join(f"{texts.get(number, '')}\n" for number in numbers)
