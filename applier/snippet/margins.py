"""Puts a snippet's indentation into the file's units, before any shift to its place."""

import itertools
from collections import Counter

from applier.snippet.lines import Line, Role
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import TAB_WIDTH, indent_of, indent_step, with_indent


def normalise_margins(lines: list[Line], source: Source) -> list[Line]:
    lines = _with_first_margin(lines, source)
    filled = [line.text for line in lines if line.is_filled]
    has_tabs = any(text.startswith("\t") for text in filled)
    indents = [indent_of(text) for text in filled]
    if has_tabs == source.uses_tabs or not any(indents):
        scale = _observed_scale(lines, source)
    elif has_tabs:
        quoted = any(source.lines[place] == text for text in filled if "\t" in text for place in source.find(text))
        if quoted:
            return lines  # the file mixes both, and the snippet follows it
        scale = source.step / TAB_WIDTH
    else:
        if any(source.lines[place] == text for text in filled if text[0] == " " and "*" not in text
               for place in source.find(text)):  # fmt: skip
            return lines
        scale = TAB_WIDTH / (indent_step(indents) or min(TAB_WIDTH, *filter(None, indents)))
        scale = 1 if indents == [1] * len(indents) else scale
    if scale == 1 and has_tabs == source.uses_tabs:
        return lines
    return [line._replace(text=_scaled(line.text, scale, source)) if line.text.strip() else line for line in lines]


def _scaled(text: str, scale: float, source: Source) -> str:
    columns = indent_of(text)
    star = columns % 2 if text.lstrip().startswith("*") else 0  # the inside of a block comment
    return with_indent(text.lstrip(" \t"), int(round((columns - star) * scale, 6)) + star, tabs=source.uses_tabs)


def _file_indent(line: Line, source: Source) -> int | None:
    indents = {source.indents[place] for place in source.find(line.text)[:20]} if line.is_filled else set()
    return indents.pop() if len(indents) == 1 else None


def _observed_scale(lines: list[Line], source: Source) -> float:
    """How the file's steps compare with the snippet's, between neighbouring lines that both have."""
    filled = [line for line in lines if not line.is_blank]
    own_step = indent_step([indent_of(line.text) for line in filled if line.is_filled])
    if own_step in (0, source.step):
        return 1
    ratios: Counter[float] = Counter()
    for above, below in itertools.pairwise(filled):
        upper, lower = _file_indent(above, source), _file_indent(below, source)
        step = indent_of(below.text) - indent_of(above.text)
        if upper is not None and lower is not None and step:
            ratios[(lower - upper) / step] += 1
    by_steps = source.step / own_step
    return by_steps if ratios[by_steps] > ratios[1] else 1


def _with_first_margin(lines: list[Line], source: Source) -> list[Line]:
    """Trimming a snippet takes the margin off its first line only."""
    if len(lines) < 2 or lines[0].role is not Role.TEXT or indent_of(lines[0].text):
        return lines
    rest = [line for line in lines[1:] if line.is_filled]
    if _file_indent(lines[0], source) == 0 and not lines[0].text.startswith("/*"):
        return lines
    if not all(indent_of(line.text) for line in rest[:3]):
        return lines
    flush = next((index for index, line in enumerate(rest) if not indent_of(line.text)), None)
    if flush is not None and rest[flush].text[0] in ")]}":
        block = [lines[0], *rest[: flush + 1]]
        if not sum(lex(line.text, source.language).balance for line in block):
            return lines  # its closer has no margin either
    known = [(indent_of(line.text), depth) for line in rest if (depth := _file_indent(line, source)) is not None]
    if 2 * sum(own == depth for own, depth in known) <= len(known):
        return lines
    depth = _file_indent(lines[0], source)
    if lines[0].text.startswith("/*") and rest[0].text.lstrip().startswith("*"):
        depth = indent_of(rest[0].text) - 1
    elif depth is None:
        opens = lines[0].text.rstrip().endswith(tuple("{([:>")) or indent_of(rest[0].text) == source.step
        below = source.find(rest[0].text)
        heads_it = len(below) == 1 and (header := source.parents[below[0]]) >= 0 and source.indents[header] == 0
        depth = 0 if heads_it else indent_of(rest[0].text) - source.step * opens
    return [lines[0]._replace(text=with_indent(lines[0].text, depth, tabs=source.uses_tabs)), *lines[1:]]
