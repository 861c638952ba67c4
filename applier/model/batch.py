"""Batched sampling: one prefill, several rows sampled at once, finished rows dropped from the cache."""

from dataclasses import dataclass, replace
from typing import Any, cast

import mlx.core as mx
from mlx_lm.sample_utils import make_repetition_penalty, make_sampler

from applier.model.guide import Branch, Guide
from applier.model.ranking import allowed_next
from applier.model.strategy import Hypothesis, SearchRequest

_MOST_CHOICES = 8  # for one token, under a guide of lines


@dataclass
class _Row:
    tokens: list[int]
    branch: Branch
    log_probability: float = 0.0


@dataclass
class BatchSampling:
    size: int = 4
    temperature: float = 0.7
    top_p: float = 0.95
    min_p: float = 0.0
    repetition_penalty: float = 1.0
    seed: int = 0
    name: str = "batch"

    def search(self, request: SearchRequest) -> list[Hypothesis]:
        request.cache.resume(request.prompt[:-1])
        guide, size = request.guide, self.size if self.temperature else 1  # at 0, every row would be the same
        cache, rows = request.cache.fork(size), [_Row([], guide.root if guide else ()) for _ in range(size)]
        sample = make_sampler(temp=self.temperature, top_p=self.top_p, min_p=self.min_p)
        mx.random.seed(self.seed)
        done: list[Hypothesis] = []
        reached, rivals = set[int](), set[Branch]()
        while rows:
            log_probabilities = cache.feed([[(row.tokens or request.prompt)[-1]] for row in rows])[:, 0]
            tokens = sample(self._adjusted(request, rows, log_probabilities))
            chosen = cast(list[float], log_probabilities[mx.arange(len(rows)), tokens].tolist())
            request.stats.forward_passes += 1
            request.stats.generated_tokens += len(rows)
            request.on_tokens([])  # progress, though nothing is accepted yet
            alive = []
            for index, (row, token, own) in enumerate(zip(rows, tokens.tolist(), chosen)):
                row.log_probability += own
                if guide:
                    rivals |= _close_rivals(guide, row, token, log_probabilities[index])
                    row.branch = guide.children(row.branch, len(row.tokens))[token]
                stopped = guide.ends(row.branch, len(row.tokens)) if guide else token in request.stop_tokens
                row.tokens += [] if stopped else [token]
                finished = stopped or (not guide and request.is_complete(row.tokens))
                if finished or len(row.tokens) >= request.max_tokens:
                    score = guide.score(row.branch, row.log_probability) if guide else row.log_probability
                    done.append(Hypothesis(row.tokens, score, finished))
                    reached.update(row.branch)
                else:
                    alive.append(index)
            rows = [rows[index] for index in alive]
            if rows:
                cache.reorder(alive)
        # Rows that agree by chance must not pass for a clear margin.
        if any(reached.isdisjoint(branch) for branch in rivals):
            done = [replace(found, doubt="a close reading was never sampled") for found in done]
        return sorted(done, key=lambda hypothesis: -hypothesis.score)

    def _adjusted(self, request: SearchRequest, rows: list[_Row], log_probabilities: Any) -> Any:
        """Each row under its own history's penalty and its own branch's mask and costs."""
        if self.repetition_penalty == 1 and not (request.guide or request.lines):
            return log_probabilities
        penalise, adjusted = make_repetition_penalty(self.repetition_penalty), []
        for index, row in enumerate(rows):
            own = penalise(mx.array(row.tokens, dtype=mx.int32), mx.array(log_probabilities[index : index + 1]))[0]
            if request.guide:
                scores = _scores(request.guide, row, own)
                allowed, values = mx.array(list(scores)), mx.array(list(scores.values()))
                own = mx.put_along_axis(mx.full(own.shape, -mx.inf), allowed, values, axis=0)
            elif request.lines:  # a row that can go no further stops, and fails verification
                allowed = mx.array(
                    allowed_next(request.lines, row.tokens, own, _MOST_CHOICES) or [*request.stop_tokens]
                )
                own = mx.put_along_axis(mx.full(own.shape, -mx.inf), allowed, own[allowed], axis=0)
            adjusted.append(own - mx.logsumexp(own))
        return mx.stack(adjusted)


def _scores(guide: Guide, row: _Row, log_probabilities: Any) -> dict[int, float]:
    """Of each token that the row may take next."""
    children = guide.children(row.branch, len(row.tokens))
    own = log_probabilities[mx.array(list(children))].tolist()
    return dict(zip(children, map(guide.score, children.values(), own)))


def _close_rivals(guide: Guide, row: _Row, taken: int, log_probabilities: Any) -> set[Branch]:
    children = guide.children(row.branch, len(row.tokens))
    scores = _scores(guide, row, log_probabilities)
    return {children[token] for token in children if token != taken and scores[taken] - scores[token] < guide.margin}
