"""Beam search, over the readings, the lines that a guide allows, or the whole vocabulary."""

from dataclasses import dataclass
from typing import Any, cast

import mlx.core as mx

from applier.model.guide import Branch, Guide
from applier.model.ranking import allowed_next
from applier.model.strategy import Hypothesis, SearchRequest

_LONGEST_PASS = 256  # every beam's logits for a whole pass are in memory at once


@dataclass(frozen=True)
class _Beam:
    tokens: list[int]
    branch: Branch
    log_probability: float
    score: float
    row: int  # in the cache


@dataclass
class BeamSearch:
    width: int = 4
    name: str = "beam"

    def search(self, request: SearchRequest) -> list[Hypothesis]:
        guide = request.guide
        wanted = max(self.width, 2)  # without a runner-up, a thin margin would pass for a clear one
        width = wanted if guide else self.width
        # What all readings share adds the same to every score, so it is read as prompt, or is in the cache already.
        forks = guide.forks(guide.root, 0) if guide else []
        shared = list(guide.readings[0][: forks[0]]) if guide and forks else []
        request.cache.resume([*request.prompt, *shared][:-1])
        cache, beams = request.cache.fork(1), [_Beam(shared, guide.root if guide else (), 0.0, 0.0, 0)]
        done: list[Hypothesis] = []
        while beams:
            cache.reorder([beam.row for beam in beams])
            forced = _forced(guide, beams) if guide else [[] for _ in beams]
            rows = [[(beam.tokens or request.prompt)[-1], *own] for beam, own in zip(beams, forced)]
            log_probabilities = cache.feed(rows)
            request.stats.forward_passes += 1
            request.stats.generated_tokens += sum(map(len, rows))
            request.on_tokens([])  # progress, though nothing is accepted yet
            grown = [
                longer
                for row, beam in enumerate(beams)
                for longer in self._grow(request, beam, row, forced[row], log_probabilities[row])
            ]
            beams = []
            for beam in sorted(grown, key=lambda beam: -beam.score):
                last = len(beam.tokens) - 1
                stopped = guide.ends(beam.branch, last) if guide else beam.tokens[last] in request.stop_tokens
                if len(beams) >= width and not (stopped and guide):
                    continue
                finished = stopped or (not guide and request.is_complete(beam.tokens))
                if finished or len(beam.tokens) >= request.max_tokens:
                    done.append(Hypothesis(beam.tokens[: len(beam.tokens) - stopped], beam.score, finished))
                else:
                    beams.append(beam)
            # Scores only fall, so a beam behind enough finished ones cannot catch up.
            scores = sorted((hypothesis.score for hypothesis in done if hypothesis.finished), reverse=True)
            beams = [beam for beam in beams if len(scores) < wanted or beam.score > scores[wanted - 1]]
        return sorted(done, key=lambda hypothesis: -hypothesis.score)

    def _grow(
        self, request: SearchRequest, beam: _Beam, row: int, forced: list[int], log_probabilities: Any
    ) -> list[_Beam]:
        guide, tokens, last = request.guide, [*beam.tokens, *forced], log_probabilities[-1]
        so_far = beam.log_probability
        if forced:
            so_far += log_probabilities[mx.arange(len(forced)), mx.array(forced)].sum().item()
        if guide:
            children = guide.children(beam.branch, len(tokens))
        elif request.lines:
            children = dict.fromkeys(allowed_next(request.lines, tokens, last, self.width + 1), ())
        else:
            count = min(self.width + len(request.stop_tokens), last.size)
            children = dict.fromkeys(cast(list[int], mx.argpartition(-last, count - 1)[:count].tolist()), ())
        totals = (so_far + own for own in last[mx.array(list(children), mx.int32)].tolist())
        return [
            _Beam([*tokens, token], branch, total, guide.score(branch, total) if guide else total, row)
            for (token, branch), total in zip(children.items(), totals)
        ]


def _forced(guide: Guide, beams: list[_Beam]) -> list[list[int]]:
    """Each beam's tokens up to the first point at which any of them forks or ends: one pass scores them all."""
    position = len(beams[0].tokens)
    stop = min([*guide.forks(beam.branch, position), len(guide.readings[beam.branch[0]]) - 1][0] for beam in beams)
    return [list(guide.readings[beam.branch[0]][position:stop][:_LONGEST_PASS]) for beam in beams]
