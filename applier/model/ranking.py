"""The likeliest tokens that a request's lines allow."""

from collections.abc import Iterator
from typing import Any

import mlx.core as mx

from applier.model.lines import LineGuide

_FIRST_FEW = 64


def _ranked(log_probabilities: Any) -> Iterator[tuple[int, float]]:
    order = mx.argsort(-log_probabilities)
    for part in (order[:_FIRST_FEW], order[_FIRST_FEW:]):
        yield from zip(part.tolist(), log_probabilities[part].tolist())  # type: ignore[arg-type]


def allowed_next(lines: LineGuide, tokens: list[int], log_probabilities: Any, most: int) -> list[int]:
    """Likeliest first. There is none only if the tokenizer cannot spell the rest of any line."""
    return lines.likeliest(tokens, _ranked(log_probabilities), most)
