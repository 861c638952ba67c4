"""What the model did for one merge."""

from dataclasses import dataclass, field


@dataclass
class Stats:
    """Counts of the tokens that went through the model, and times."""

    forward_passes: int = 0  # after the prompt
    prompt_tokens: int = 0
    generated_tokens: int = 0
    drafted: int = 0
    accepted: int = 0  # drafted tokens that were kept and were the model's own first choice
    strategy: str | None = None  # the last one that ran
    seconds: float = 0.0
    prompt_seconds: float = 0.0
    decode_seconds: float = 0.0
    model_seconds: float = 0.0  # of those two, the time in forward passes
    peak_memory: int = 0  # bytes that MLX held
    fallbacks: list[str] = field(default_factory=list)  # each says from what, to what and why
