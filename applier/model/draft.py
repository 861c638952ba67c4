"""Drafts by copying: from a guess at the answer, else from the edit or the target itself."""

from collections.abc import Iterable, Sequence
from typing import Protocol

_ORDERS = (24, 12, 6, 3, 2, 1)  # lengths of the n-grams that are looked for
_SURE = 3  # a shorter match with the edit is chance, unless the target has nothing better
_FURTHEST = 64  # tokens of a hunk's edge that may be new before its context starts
_BREAK = chr(0x10FFFF)  # between hunks; no token has this number


class Drafter(Protocol):
    def draft(self, output: list[int], count: int) -> list[int]:
        """Up to `count` tokens to follow the output. Each call's output extends the previous one's."""
        ...


def _as_text(tokens: Iterable[int]) -> str:
    """A character for each token, so that a search runs in C, once a pass, and needs no index."""
    return "".join(map(chr, tokens))


def _head_in(target: str, hunk: str, start: int) -> tuple[int, int] | None:
    """(Where in the target, where in the hunk) its first context stands: at the longest match from `start` on."""
    for skipped in range(min(len(hunk), _FURTHEST)):
        grams = (hunk[skipped : skipped + order] for order in _ORDERS if order >= (2 * _SURE if skipped else _SURE))
        for gram in grams:
            if len(gram) >= _SURE and (place := target.find(gram, start)) >= 0:
                return place, skipped
    return None


def _end_in(target: str, hunk: str, start: int) -> int:
    """Where the target goes on after a hunk whose context begins at `start`."""
    for stop in range(len(hunk), max(len(hunk) - _FURTHEST, 0), -1):
        grams = (hunk[max(stop - order, 0) : stop] for order in _ORDERS if order >= _SURE)
        for gram in grams:
            if len(gram) >= _SURE and (place := target.find(gram, start)) >= 0:
                return place + len(gram)
    return start


def _spliced(target: str, hunks: list[str]) -> str:
    """A guess at the whole output. A hunk with no context stays out of it."""
    placed: list[tuple[int, int, str]] = []
    for hunk in hunks:
        head = _head_in(target, hunk, placed[-1][0] if placed else 0) or _head_in(target, hunk, 0)
        if head:
            placed.append((head[0], _end_in(target, hunk[head[1] :], head[0]), hunk[head[1] :]))
    parts, position = [], 0
    for start, stop, hunk in sorted(placed):
        parts += [target[position:start], hunk[max(position - start, 0) :]]
        position = max(position, stop)
    return "".join([*parts, target[position:]])


class CopyDrafter:
    def __init__(
        self, target: Sequence[int], edits: Sequence[Sequence[int]], answers: Sequence[Sequence[int]] = ()
    ) -> None:
        """`answers` are guesses at the whole output, likeliest first."""
        whole, hunks, guesses = _as_text(target), list(map(_as_text, edits)), list(map(_as_text, answers))
        self._texts = (guesses[0] if guesses else _spliced(whole, hunks), _BREAK.join(guesses[1:] + hunks), whole)
        self._cursors = [0, 0, 0]  # how far the output is known to have copied each
        self._output = ""
        self._following = (0, 0, 0)  # the last draft's text, its place there, and the output's length then

    def draft(self, output: list[int], count: int) -> list[int]:
        self._output += _as_text(output[len(self._output) :])
        found = self._place()
        if found is None:
            return []
        self._following = (*found, len(output))
        text = self._texts[found[0]][found[1] : found[1] + count]
        return list(map(ord, text.partition(_BREAK)[0]))

    def _place(self) -> tuple[int, int] | None:
        index, place, length = self._following
        text, new = self._texts[index], self._output[length:]
        if text.startswith(new, place) and (index == 0 or not new):
            self._cursors[index] = place + len(new)
            return index, place + len(new)
        if len(new) > 2 * _SURE and text.startswith(new[:-1], place):  # all but the model's own token was drafted
            self._cursors[index] = place + len(new) - 1
        for order in (order for order in _ORDERS if order <= len(self._output)):
            gram = self._output[-order:]
            for index in (0, 1, 2) if order >= _SURE else (0, 2, 1):
                text = self._texts[index]
                place = text.find(gram, max(self._cursors[index] - order + 1, 0))
                place = text.rfind(gram) if place < 0 and order >= 4 * _SURE else place
                if place >= 0 and text[place + order : place + order + 1] not in ("", _BREAK):
                    return index, place + order
        return None
