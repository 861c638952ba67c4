"""Merge an LLM's lazy edit into a file: right, or refused. These names are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from applier.errors import ApplyEditError, InputError, ModelError, Reason, Refused
from applier.merge import merge
from applier.merged import Note
from applier.model.decoder import Decoder

if TYPE_CHECKING:
    from applier.alternatives import Candidate, Choice
    from applier.model.options import DecodeOptions
    from applier.model.stats import Stats
    from applier.model.strategy import Hypothesis, SearchRequest, SearchStrategy
    from applier.result import MergeResult

__all__ = [
    "ApplyEditError",
    "Candidate",
    "Choice",
    "DecodeOptions",
    "Decoder",
    "Hypothesis",
    "InputError",
    "MergeResult",
    "ModelError",
    "Note",
    "Reason",
    "Refused",
    "SearchRequest",
    "SearchStrategy",
    "Stats",
    "merge",
]

# Every command imports this package, and most need none of these.
_ON_FIRST_USE = {
    "Candidate": "alternatives",
    "Choice": "alternatives",
    "DecodeOptions": "model.options",
    "Hypothesis": "model.strategy",
    "MergeResult": "result",
    "SearchRequest": "model.strategy",
    "SearchStrategy": "model.strategy",
    "Stats": "model.stats",
}


def _imported(name: str) -> object:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'applier' has no attribute {name!r}")
    return getattr(import_module(f"applier.{_ON_FIRST_USE[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_ON_FIRST_USE]


if not TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__ = _imported
