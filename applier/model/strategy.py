"""The protocol that every search follows. Provisional: it may still change between releases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from applier.model.guide import Guide
from applier.model.lines import LineGuide
from applier.model.stats import Stats

if TYPE_CHECKING:
    from applier.model.cache import Cache


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    cache: "Cache"  # one row; `cache.resume(prompt[:-1])` brings it to the prompt, whatever it holds
    prompt: Sequence[int]
    stop_tokens: frozenset[int]
    max_tokens: int
    stats: Stats
    target: Sequence[int] = ()  # the code's tokens, to draft from
    edits: Sequence[Sequence[int]] = ()  # each hunk's tokens, likewise
    guide: Guide | None = None  # if set, the output must be one of its readings
    lines: LineGuide | None = None  # if set, the output must be made of its lines
    drafts: Sequence[Sequence[int]] = ()  # whole answers that may be right, likeliest first
    least_score: float = float("-inf")  # a search may give up on an answer that falls below it
    to_end: bool = True  # if not, a guided search may stop at the last fork
    is_complete: Callable[[list[int]], bool] = lambda tokens: False  # for answers that end without a stop token
    on_tokens: Callable[[list[int]], None] = lambda tokens: None  # called with all that is accepted so far


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without the stop token
    score: float  # higher is better; differences are log odds
    finished: bool  # False if it ran into `max_tokens`, or the search gave up
    doubt: str | None = None  # why another strategy should look again


class SearchStrategy(Protocol):
    name: str

    def search(self, request: SearchRequest) -> list[Hypothesis]:
        """Best first. The decoder verifies each, and refuses if two different ones score alike."""
        ...
