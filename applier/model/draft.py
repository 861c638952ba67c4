"""Drafts by copying: from the edit where the output is quoting it, else from the target."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

_ORDERS = (12, 6, 3, 2, 1)
_SURE = 3  # a shorter match with the edit is chance, unless the target has nothing better


class Drafter(Protocol):
    def draft(self, output: list[int], count: int) -> list[int]:
        """Up to `count` tokens to follow the output. Each call's output extends the previous one's."""
        ...


class _Text:
    """Tokens, with the positions that follow each n-gram."""

    def __init__(self, parts: Sequence[Sequence[int]]) -> None:
        self.tokens: list[int] = []
        self.after: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for part in parts:
            for end in range(1, len(part)):
                for order in _ORDERS:
                    if order <= end:
                        self.after[tuple(part[end - order : end])].append(len(self.tokens) + end)
            self.tokens += part

    def locate(self, gram: tuple[int, ...], cursor: int, *, wraps: bool) -> int | None:
        """The first place at or after the cursor; with `wraps`, else the last one before it."""
        places = self.after.get(gram, [])
        index = bisect_left(places, cursor)
        return places[index] if index < len(places) else places[-1] if places and wraps else None


class CopyDrafter:
    def __init__(self, target: Sequence[int], edits: Sequence[Sequence[int]]) -> None:
        self._texts = (_Text(edits), _Text([target]))
        self._cursors = [0, 0]
        self._seen = 0

    def draft(self, output: list[int], count: int) -> list[int]:
        for end in range(self._seen + 1, len(output) + 1):
            self._advance(output[max(end - _ORDERS[0], 0) : end], self._cursors)
        self._seen = len(output)
        cursors, recent, drafted = list(self._cursors), output[-_ORDERS[0] :], list[int]()
        while len(drafted) < count and (token := self._predict(recent, cursors)) is not None:
            drafted.append(token)
            recent = [*recent[1 - _ORDERS[0] :], token]
            self._advance(recent, cursors)
        return drafted

    def _advance(self, recent: list[int], cursors: list[int]) -> None:
        """A cursor moves on while the output copies its text, and jumps only on a long match."""
        for index, text in enumerate(self._texts):
            cursor = cursors[index]
            tail = recent[-_SURE:]
            if text.tokens[max(cursor + 1 - len(tail), 0) : cursor + 1] == tail:
                cursors[index] += 1
            else:
                grams = (tuple(recent[-order:]) for order in _ORDERS[:2] if order <= len(recent))
                places = (text.locate(gram, cursor, wraps=len(gram) == _ORDERS[0]) for gram in grams)
                cursors[index] = next((place for place in places if place is not None), cursor)

    def _predict(self, recent: list[int], cursors: list[int]) -> int | None:
        edit, target = self._texts
        if not recent:
            return next(iter(target.tokens), None)
        for order in _ORDERS:
            for index in (0, 1) if order >= _SURE else (1, 0):
                text = target if index else edit
                place = (
                    text.locate(tuple(recent[-order:]), cursors[index], wraps=False) if order <= len(recent) else None
                )
                if place is not None:
                    return text.tokens[place]
        return None
