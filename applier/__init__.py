"""Merge an LLM's lazy edit into a file: right, or refused. These names are the public API."""

from applier.errors import ApplyEditError, Candidate, InputError, ModelError, Reason, Refused
from applier.merge import MergeResult, merge
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.model.stats import Stats
from applier.model.strategy import Hypothesis, SearchRequest, SearchStrategy

__all__ = [
    "ApplyEditError",
    "Candidate",
    "DecodeOptions",
    "Decoder",
    "Hypothesis",
    "InputError",
    "MergeResult",
    "ModelError",
    "Reason",
    "Refused",
    "SearchRequest",
    "SearchStrategy",
    "Stats",
    "merge",
]
