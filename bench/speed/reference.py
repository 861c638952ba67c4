"""The reference drafter, our baseline: it finds its place by edit distance, and always drafts 64 tokens."""

from collections.abc import Sequence
from typing import cast

import mlx.core as mx

from applier import SearchRequest

LOOKAHEAD = 64


class _Distances:
    """One Levenshtein row: from the output so far to each prefix of the tokens."""

    def __init__(self, tokens: Sequence[int]) -> None:
        self.tokens = list(tokens)
        self.row = list(range(len(tokens) + 1))

    def extend(self, token: int) -> None:
        row = [self.row[0] + 1]
        for index, own in enumerate(self.tokens):
            row.append(min(self.row[index] + (own != token), self.row[index + 1] + 1, row[-1] + 1))
        self.row = row


class ReferenceDrafter:
    def __init__(self, target: Sequence[int], edit: Sequence[int]) -> None:
        self._target, self._edit = _Distances(target), _Distances(edit)
        self._seen = 0

    def draft(self, output: list[int], count: int) -> list[int]:
        target = self._target
        if not output:
            return target.tokens[:count]
        for token in output[self._seen :]:
            target.extend(token)
            self._edit.extend(token)
        self._seen = len(output)
        for text in (target, self._edit):
            place = text.row.index(min(text.row))
            if place and text.tokens[place - 1] == output[-1]:
                return text.tokens[place : place + count]
        places = (index + 1 for index, token in enumerate(target.tokens) if token == output[-1])
        place = min(places, key=target.row.__getitem__, default=len(target.tokens))
        return target.tokens[place : place + count]


def decode(request: SearchRequest, edit: Sequence[int]) -> list[int]:
    """Greedy output, without its stop token."""
    drafter, output = ReferenceDrafter(request.target, edit), list[int]()
    request.cache.resume(request.prompt[:-1])
    while len(output) < request.max_tokens:
        draft = drafter.draft(output, LOOKAHEAD)
        log_probabilities = request.cache.feed([[(output or request.prompt)[-1], *draft]])[0]
        wanted = cast(list[int], mx.argmax(log_probabilities, axis=-1).tolist())
        request.stats.forward_passes += 1
        request.stats.drafted += len(draft)
        agreed = next((at for at, token in enumerate(draft) if token != wanted[at]), len(draft))
        request.cache.rollback(len(draft) - agreed)
        for token in wanted[: agreed + 1]:
            if token in request.stop_tokens:
                return output
            output.append(token)
    return output
