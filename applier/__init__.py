"""Merge an LLM's lazy edit into a file: right, or refused. These names are the public API."""

from typing import TYPE_CHECKING

from applier.errors import ApplyEditError, Candidate, Choice, InputError, ModelError, Reason, Refused
from applier.merge import MergeResult, merge
from applier.merged import Note
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.model.stats import Stats

if TYPE_CHECKING:
    from applier.model.strategy import Hypothesis, SearchRequest, SearchStrategy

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


def _provisional(name: str) -> object:
    """Only a search of one's own needs these, and every command would pay for their import."""
    if name not in ("Hypothesis", "SearchRequest", "SearchStrategy"):
        raise AttributeError(f"module 'applier' has no attribute {name!r}")
    from applier.model import strategy

    return getattr(strategy, name)


if not TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__ = _provisional
