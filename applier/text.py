"""Lines and indentation, without losing a byte."""

import itertools
import re
from collections import Counter

BOM = "\ufeff"
TAB_WIDTH = 4
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CR_LINE = re.compile(r"[^\r]*\r|[^\r]+")


def split_lines(text: str) -> list[str]:
    """Split as git does, after each `\\n` only: `str.splitlines` also splits at form feeds."""
    return _LINE.findall(text)


def source_lines(text: str) -> list[str]:
    """Split as an editor does, which differs from git where every line ends in a lone CR."""
    return _LINE.findall(text) if "\n" in text else _CR_LINE.findall(text)


def ending_of(line: str) -> str:
    return "\r\n" if line.endswith("\r\n") else line[-1:] if line.endswith(("\n", "\r")) else ""


def chomp(line: str) -> str:
    return line[: len(line) - len(ending_of(line))]


def usual_ending(lines: list[str]) -> str:
    endings = Counter(filter(None, map(ending_of, lines[:1000])))
    return endings.most_common(1)[0][0] if endings else "\n"


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_of(line: str) -> int:
    margin = margin_of(line)
    return len(margin.expandtabs(TAB_WIDTH)) if "\t" in margin else len(margin)


def with_indent(line: str, columns: int, *, tabs: bool = False) -> str:
    """The line at the given depth; untouched if it is already there."""
    columns = max(columns, 0)
    if columns == indent_of(line) and (tabs or "\t" not in margin_of(line)):
        return line
    margin = "\t" * (columns // TAB_WIDTH) + " " * (columns % TAB_WIDTH) if tabs else " " * columns
    return margin + line.lstrip(" \t")


def indent_step(indents: list[int]) -> int:
    """The commonest increase in depth from one line to the next; 0 if there is none."""
    steps = Counter(after - before for before, after in itertools.pairwise(indents) if after > before + 1)
    return min(steps, key=lambda step: (-steps[step], step)) if steps else 0


def without_blanks(text: str) -> str:
    return "\n".join(filter(str.strip, text.split("\n")))
