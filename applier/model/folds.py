"""Hides the runs of lines that no reading parts, and the ends of long lines, so that the model reads only the doubt.

    def total(items):        def total(items):
        a = 1                    @@1: 3 lines
        b = 2          ->        return a + b + c
        c = 3
        return a + b + c

To the model a fold is a line like any other: it may keep it, drop it, move it or indent it.
"""

from collections.abc import Iterator
from itertools import groupby

from applier.diff import changes
from applier.model.task import MARKER
from applier.text import indent_of, margin_of, with_indent

SIGN = "@@"  # in ASCII, since a server may not score the bytes of other characters
_LEAST_HIDDEN = 3  # lines; a fold costs about as much as one
_WIDEST = 110  # characters
_LEAST_SHARED = 12  # characters. Fewer agree by chance, as brackets do


class Folds:
    """Texts are lists of lines with no endings, none of them blank."""

    def __init__(
        self, code: list[str], edit: list[str], readings: list[list[str]], pinned: set[str], keep: int
    ) -> None:
        """`keep` lines stay on each side of a place where two texts part. So do `pinned` ones that are unique."""
        self._hidden: dict[str, list[str]] = {}  # by the line that stands for them
        self._by_start: dict[str, list[tuple[list[str], str]]] = {}
        self._shortened: dict[str, str] = {}
        self._pinned, self._keep = pinned, keep
        self._fold(code, [edit, *readings], set())
        markers = {at + side for at, line in enumerate(edit) if MARKER in line for side in (0, 1)}
        self._fold(edit, [code, *readings], {0, len(edit), *markers})

    def _fold(self, text: list[str], others: list[list[str]], breaks: set[int]) -> None:
        bare = list(map(str.strip, text))
        breaks = breaks.union(*(_breaks(bare, list(map(str.strip, other))) for other in others))
        shown = {line for at in breaks for line in range(at - self._keep, at + self._keep)}
        shown |= {line for lines, name in self._pieces(bare) if name for line in lines}  # another fold has them
        shown |= {bare.index(line) for line in self._pinned if bare.count(line) == 1}
        for is_shown, group in groupby(range(len(text)), shown.__contains__):
            lines = list(group)
            run = slice(lines[0], lines[-1] + 1)
            if not is_shown and len(lines) >= _LEAST_HIDDEN:
                name = f"{SIGN}{len(self._hidden) + 1}: {len(lines)} lines"
                self._hidden[name] = text[run]
                self._by_start.setdefault(bare[run.start], []).append((bare[run], name))

    def _pieces(self, bare: list[str]) -> Iterator[tuple[range, str | None]]:
        """Each line alone, or the lines of a fold with its name."""
        at = 0
        while at < len(bare):
            fitting = (own for own in self._by_start.get(bare[at], ()) if bare[at : at + len(own[0])] == own[0])
            run, name = max(fitting, key=lambda own: len(own[0]), default=(bare[at : at + 1], None))
            yield range(at, at + len(run)), name
            at += len(run)

    def folded(self, text: list[str]) -> list[str]:
        pieces = self._pieces(list(map(str.strip, text)))
        return [
            margin_of(text[lines[0]]) + (name or self._short(text[lines[0]].lstrip(" \t"))) for lines, name in pieces
        ]

    def _short(self, bare: str) -> str:
        if len(bare) > _WIDEST and bare not in self._shortened:
            self._shortened[bare] = name = f"{bare[: _WIDEST * 2 // 3]} {SIGN}{len(self._hidden) + 1}"
            self._hidden[name] = [bare]
        return self._shortened.get(bare, bare)

    def unfolded(self, text: list[str]) -> list[str]:
        """A fold's lines shift with it."""
        lines = []
        for line in text:
            hidden = self._hidden.get(line.lstrip(" \t"), [line])
            shift, tabs = indent_of(line) - indent_of(hidden[0]), "\t" in margin_of(line)
            lines += [with_indent(own, indent_of(own) + shift, tabs=tabs) if shift else own for own in hidden]
        return lines


def _breaks(text: list[str], other: list[str]) -> set[int]:
    """The positions in the text at which the other stops or starts to follow it."""
    edges = [at for start, stop, _, _ in changes(text, other) for at in (start, stop)]
    by_chance = [pair for pair in zip(edges[1::2], edges[2::2]) if len("".join(text[slice(*pair)])) < _LEAST_SHARED]
    kept = set(edges[:1] + edges[-1:]) | {
        at for pair in zip(edges[1::2], edges[2::2]) if pair not in by_chance for at in pair
    }
    return kept - {0, len(text)}
