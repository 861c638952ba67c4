"""Lines and indentation, without losing a byte."""

import itertools
from collections import Counter
from collections.abc import Sequence
from operator import ne

from applier.patterns import lazy

BOM = "\ufeff"
TAB_WIDTH = 4
_LINE = lazy(r"[^\n]*\n|[^\n]+")
_CR_LINE = lazy(r"[^\r\n]*(?:\r?\n|\r)|[^\r\n]+")
_STRINGS = "|".join(r"QQQ|(?<!\w)Q[^Q\r\n]*+\r?[^Q\r\n]*+Q".replace("Q", quote) for quote in "\"'")
_MIXED_LINE = lazy(rf"(?s)(?=.)(?:{_STRINGS}|\r\r?(?=\r\n)|[^\r\n])*+(?:\r?\n|\r|\Z)")
_SURROGATE = lazy("[\ud800-\udfff]")


def split_lines(text: str) -> list[str]:
    """Split as git does, after each `\\n` only: `str.splitlines` also splits at form feeds."""
    lines = text.splitlines(keepends=True)  # faster, and the same unless it splits more often
    is_same = len(lines) == text.count("\n") and text.endswith("\n")
    return lines if is_same else _LINE.findall(text)


def source_lines(text: str) -> list[str]:
    """Split as an editor does, at a lone CR too. Where most lines end otherwise, one between quotes is data."""
    lone = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    if not lone:
        return split_lines(text)
    return (_CR_LINE if lone > text.count("\n") + text.count("\r\r\n") else _MIXED_LINE).findall(text)


def with_line_feeds(text: str) -> str:
    """In place of each lone CR that ends a line."""
    lines = source_lines(text) if "\r" in text else [text]
    return "".join(f"{line[:-1]}\n" if line.endswith("\r") else line for line in lines)


def valid_unicode(text: str) -> str:
    """Bytes that no encoding explained are kept as surrogates, which JSON readers and tokenizers reject."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def bare_lines(text: str) -> list[str]:
    """The source lines without their endings."""
    if "\r" in text:
        return list(map(chomp, source_lines(text)))
    return text.removesuffix("\n").split("\n") if text else []


def ending_of(line: str) -> str:
    return "\r\n" if line.endswith("\r\n") else line[-1:] if line.endswith(("\n", "\r")) else ""


def chomp(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def usual_ending(lines: list[str]) -> str:
    endings: Counter[str] = Counter()
    for tail, count in Counter([line[-2:] for line in lines[:1000]]).items():
        endings[ending_of(tail)] += count
    del endings[""]
    return endings.most_common(1)[0][0] if endings else "\n"


def mixes_endings(text: str) -> bool:
    return 0 < text.count("\r\n") < text.count("\n")


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How many lines or tokens the two start with alike."""
    return next(itertools.compress(itertools.count(), map(ne, one, other)), min(len(one), len(other)))


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_of(line: str) -> int:
    if "\t" in line:
        return len(margin_of(line).expandtabs(TAB_WIDTH))
    return len(line) - len(line.lstrip(" "))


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
    return "\n".join(filter(str.strip, text.split("\n" if "\n" in text else "\r")))
