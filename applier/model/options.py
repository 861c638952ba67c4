"""The decoder's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from applier.errors import InputError

if TYPE_CHECKING:
    from applier.model.strategy import SearchStrategy

STRATEGIES = ("auto", "speculative", "batch", "beam")
TOKEN_BUDGET = 1500  # for an edit with `--engine auto`: what two cores get through in about seven seconds


@dataclass(frozen=True, kw_only=True)
class DecodeOptions:
    """The command's options from `--guide` on."""

    model: str | None = None  # a hub name or a folder; None for the default
    model_url: str | None = None  # of an OpenAI-compatible server, which then runs the model; `model` is its name there
    profile: str | None = None  # a built-in profile's name or a TOML file; None to go by the model's name
    download: bool = True  # whether a model that is not on this machine may be fetched
    guide: bool = True
    strategy: "str | SearchStrategy" = "auto"
    lookahead: int | None = None  # the most tokens drafted for one pass; None is 511, or on CUDA 2,047
    prefill_step_size: int | None = None  # None is 512, or on CUDA 2,048
    kv_bits: int | None = None  # to quantize the cache
    max_tokens: int | None = None  # for one region; None allows what its code and edit could need
    token_budget: int | None = None  # for all that the model reads and writes of one edit; None to go by the engine
    min_acceptance: float = 0.6  # below this, `auto` falls back
    batch_size: int = 8
    temperature: float = 1.0  # a tuned model is so sure of its copying that less gives identical rows
    top_p: float = 1.0
    min_p: float = 0.01
    repetition_penalty: float = 1.0  # 1 is none: any penalty fights copying
    seed: int = 0
    beam_width: int = 4

    def __post_init__(self) -> None:
        for name in ("lookahead", "prefill_step_size", "max_tokens", "token_budget", "batch_size", "beam_width"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be at least 1")
        for name in ("min_acceptance", "top_p", "min_p"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1")
        if not (self.temperature >= 0 and self.repetition_penalty > 0 and self.seed >= 0):
            raise InputError("temperature and seed must not be negative, and repetition_penalty must be above 0")
        if self.kv_bits not in (None, 4, 8):
            raise InputError("kv_bits must be 4 or 8")
        if isinstance(self.strategy, str) and self.strategy not in STRATEGIES:
            raise InputError(f"unknown strategy {self.strategy!r}: use {', '.join(STRATEGIES)}")
