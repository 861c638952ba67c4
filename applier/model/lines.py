"""The guide under which the model writes: any of some lines may come next, at any indentation."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache

_PARTIAL = "\ufffd"  # what the first bytes of a character decode to
_FAR = 12.0  # log odds behind the likeliest allowed token, beyond which no other is looked for


class LineGuide:
    """It goes by the text, since a line can be spelled in many ways and a token can reach over its end."""

    def __init__(
        self, lines: Iterable[str], close_tag: str, decode: Callable[[list[int]], str], stop_tokens: frozenset[int]
    ) -> None:
        self._lines, self._close_tag, self._decode, self._stops = {"", *lines}, close_tag, decode, stop_tokens
        self._sorted = sorted({*self._lines, close_tag})
        self._ends_line = cache(lambda token: "\n" in decode([token]))

    def allows(self, tokens: Sequence[int], known: int = 0) -> bool:
        """Whether an answer can start so. Its first `known` tokens are allowed already."""
        start = next((at for at in reversed(range(known)) if self._ends_line(tokens[at])), None)
        stops = bool(tokens) and tokens[-1] in self._stops
        own = list(tokens[start : len(tokens) - stops])
        if not self._stops.isdisjoint(own):
            return False
        *done, last = self._decode(own).split("\n")[start is not None :]
        if not all(line.lstrip(" \t") in self._lines for line in done):
            return False
        return last == self._close_tag if stops else self._may_start(last.lstrip(" \t"))

    def _may_start(self, text: str) -> bool:
        whole = text.rstrip(_PARTIAL)
        at = bisect_left(self._sorted, whole + "\x80" * (whole != text))
        return at < len(self._sorted) and self._sorted[at].startswith(whole)

    def allowed_length(self, tokens: Sequence[int], known: int) -> int:
        if self.allows(tokens, known):
            return len(tokens)
        lengths = range(known + 1, len(tokens) + 1)
        return known + bisect_left(lengths, True, key=lambda length: not self.allows(tokens[:length], known))

    def likeliest(self, tokens: list[int], ranked: Iterable[tuple[int, float]], most: int) -> list[int]:
        """The first few allowed ones of (token, log probability), which come likeliest first."""
        found, floor = list[int](), float("-inf")
        for token, log_probability in ranked:
            if len(found) == most or log_probability < floor:
                break
            if self.allows([*tokens, token], len(tokens)):
                found.append(token)
                floor = max(floor, log_probability - _FAR)
        return found
