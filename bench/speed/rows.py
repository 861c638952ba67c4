"""A line of the table."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    work: str
    value: float
    unit: str
    most: float | None = None  # the target
    least: float | None = None
    detail: str = ""

    def __str__(self) -> str:
        target = f"<= {self.most:g}" if self.most else f">= {self.least:g}" if self.least else ""
        met = self.value <= (self.most or self.value) and self.value >= (self.least or self.value)
        verdict = "" if not target else "met" if met else "MISSED"
        return f"{self.work:<52}{self.value:>9.2f} {self.unit:<3} {target:<8}{verdict:<7} {self.detail}"


@dataclass
class Tally:
    """One decoder's work on some files."""

    seconds: list[float] = field(default_factory=list)  # by file, the prompt included
    file_tokens: int = 0  # of the merged files
    prompt_tokens: int = 0
    decoded_tokens: int = 0  # that went through the model after the prompt, rejected drafts too; padding aside
    passes: int = 0  # after the prompt
    decoding_seconds: float = 0.0  # in the decoder: all but aligning, tokenizing and verifying
    model_seconds: float = 0.0

    @property
    def total(self) -> float:
        return sum(self.seconds)

    def __str__(self) -> str:
        counts = (len(self.seconds), self.passes, self.prompt_tokens, self.decoded_tokens, self.file_tokens)
        return f"{''.join(f'{count:>9}' for count in counts)}{self.total:>9.2f}{self.file_tokens / self.total:>15.0f}"
