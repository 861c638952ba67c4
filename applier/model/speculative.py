"""Greedy decoding by drafts: one pass verifies a draft, and the cache rolls back past what the model rejects."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import compress, count
from operator import eq
from typing import Any, cast

import mlx.core as mx

from applier.model.draft import CopyDrafter, Drafter
from applier.model.guide import Branch, Guide
from applier.model.ranking import allowed_next
from applier.model.strategy import Hypothesis, SearchRequest
from applier.text import shared_length

_WINDOW = 64
_SHORTEST_DRAFT = 8
_LONGEST_ON_A_CPU = 256  # beyond this, rejected tokens cost more than the passes that are saved


class _Acceptance:
    """The share of recently drafted tokens that equal the model's own unmasked first choice."""

    def __init__(self, floor: float) -> None:
        self._floor = floor
        self._recent: deque[bool] = deque(maxlen=_WINDOW)

    def record(self, draft: list[int], wanted: list[int]) -> None:
        self._recent.extend(map(eq, draft, wanted))

    def doubt(self, *, final: bool = False) -> str | None:
        if not self._recent or (len(self._recent) < _WINDOW // 2 and not final):
            return None
        share = sum(self._recent) / len(self._recent)
        return f"low acceptance ({share:.0%})" if share < self._floor else None


def _of_tokens(log_probabilities: Any, tokens: list[int]) -> list[float]:
    """Each token's, at its own position."""
    return cast(list[float], log_probabilities[mx.arange(len(tokens)), mx.array(tokens)].tolist())


def _copier(request: SearchRequest) -> CopyDrafter:
    return CopyDrafter(request.target, request.edits, request.drafts)


@dataclass
class Speculative:
    lookahead: int = 512
    min_acceptance: float = 0.0
    drafter: Drafter | None = None  # for one unguided search; by default, a copier of the request's texts
    name: str = "speculative"

    def search(self, request: SearchRequest) -> list[Hypothesis]:
        request.cache.resume(request.prompt[:-1])
        return [self._guided(request, request.guide) if request.guide else self._free(request)]

    def first_pass(self, request: SearchRequest) -> tuple[list[int], int] | None:
        """On a GPU: (all its tokens, how many of them are fed). None if it needs no pass."""
        if request.guide:
            draft = self._guided_draft(request, request.guide, request.guide.root, 0)
        else:
            draft = _copier(request).draft([], min(self.lookahead, request.max_tokens - 1))
        return None if draft is None else ([*request.prompt, *draft], len(draft) + 1)

    def _guided_draft(self, request: SearchRequest, guide: Guide, branch: Branch, start: int) -> list[int] | None:
        reading, forks = guide.readings[branch[0]], guide.forks(branch, start)
        end = len(reading) if request.to_end or guide.surprise < math.inf else forks[-1] + 1 if forks else start
        return list(reading[start : min(end - 1, start + self.lookahead)]) if start < end else None

    def _verify(self, request: SearchRequest, output: list[int], draft: list[int]) -> tuple[Any, list[int]]:
        """Log probabilities and first choices for each drafted position and the one after."""
        log_probabilities = request.cache.feed([[(output or request.prompt)[-1], *draft]])[0]
        request.stats.forward_passes += 1
        request.stats.drafted += len(draft)
        return log_probabilities, cast(list[int], mx.argmax(log_probabilities, axis=-1).tolist())

    def _free(self, request: SearchRequest) -> Hypothesis:
        drafter = self.drafter or _copier(request)
        acceptance, output, score = _Acceptance(self.min_acceptance), list[int](), 0.0
        # A GPU pays by the pass, so it always drafts all it may. A CPU pays by the token, and must earn long drafts.
        adapts = mx.default_device() == mx.cpu
        first = _LONGEST_ON_A_CPU if request.drafts else 4 * _SHORTEST_DRAFT
        length = min(self.lookahead, first) if adapts else self.lookahead
        while len(output) < request.max_tokens:
            draft = drafter.draft(output, min(length, request.max_tokens - len(output) - 1))
            log_probabilities, wanted = self._verify(request, output, draft)
            agreed = shared_length(draft, wanted)
            stop = next(compress(count(), map(request.stop_tokens.__contains__, wanted[: agreed + 1])), None)
            taken = wanted[: (agreed if stop is None else stop) + 1]
            if request.lines and (
                allowed := request.lines.allowed_length(output + taken, len(output)) - len(output)
            ) < len(taken):
                instead = allowed_next(request.lines, output + taken[:allowed], log_probabilities[allowed], 1)
                if not instead:
                    return Hypothesis(output, score, finished=False)
                taken[allowed:] = instead
            agreed, stops = len(taken) - 1, taken[-1] in request.stop_tokens
            request.cache.rollback(len(draft) - agreed)
            score += sum(_of_tokens(log_probabilities, taken))
            output += taken[: len(taken) - stops]
            request.stats.accepted += agreed
            request.stats.generated_tokens += agreed + 1
            request.on_tokens(output)
            acceptance.record(draft, wanted)
            if stops or request.is_complete(output):
                return Hypothesis(output, score, finished=True)
            if (doubt := acceptance.doubt()) or score < request.least_score:
                return Hypothesis(output, score, finished=False, doubt=doubt)
            if adapts:
                length = 2 * length if agreed == len(draft) > 0 else max(_SHORTEST_DRAFT, length // 2)
                length = min(length, self.lookahead, _LONGEST_ON_A_CPU)
        return Hypothesis(output, score, finished=False)

    def _guided(self, request: SearchRequest, guide: Guide) -> Hypothesis:
        """The best reading is the draft. It is only ever rejected at a fork, for another reading."""
        acceptance, branch, output, lead = _Acceptance(self.min_acceptance), guide.root, list[int](), float("inf")
        surprise = 0.0
        while (draft := self._guided_draft(request, guide, branch, len(output))) is not None:
            start, forks = len(output), guide.forks(branch, len(output))
            log_probabilities, wanted = self._verify(request, output, draft)
            kept = len(draft)
            for fork in (fork for fork in forks if fork - start <= len(draft)):
                children = guide.children(branch, fork)
                own = log_probabilities[fork - start][mx.array(list(children))].tolist()
                ranked = sorted(zip(map(guide.score, children.values(), own), children.values()), reverse=True)
                lead, changed = min(lead, ranked[0][0] - ranked[1][0]), ranked[0][1][0] != branch[0]
                branch = ranked[0][1]
                if changed:
                    kept = fork - start
                    break
            request.cache.rollback(len(draft) - kept)
            output = list(guide.readings[branch[0]][: start + kept + 1])
            if guide.surprise < math.inf:
                surprise = max(surprise, -min(_of_tokens(log_probabilities, output[start:])))
            acceptance.record(draft[:kept], wanted)
            request.stats.accepted += sum(map(eq, draft[:kept], wanted))
            request.stats.generated_tokens += kept + 1
            request.on_tokens(output)
        reading = list(guide.readings[branch[0]])
        request.on_tokens(reading[:-1])
        # With one reading there is nothing that a wider search could find.
        doubt = acceptance.doubt(final=True) if len(guide.readings) > 1 else None
        thin = f"thin margin ({lead:.1f})" if lead < guide.margin else None
        unlikely = f"an unlikely token ({math.exp(-surprise):.0%})" if surprise > guide.surprise else None
        return Hypothesis(reading[:-1], -guide.costs[branch[0]], finished=True, doubt=thin or unlikely or doubt)
