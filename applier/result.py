"""What `merge` returns."""

from dataclasses import dataclass, field
from typing import Literal

from applier.merged import Note
from applier.model.stats import Stats


@dataclass(frozen=True)
class MergeResult:
    """The merged file, and the diff that leads to it."""

    text: str
    diff: str  # empty if the edit was already applied
    engine: Literal["structure", "model"]
    stats: Stats = field(compare=False)
    confidence: float = field(default=1.0, compare=False)  # that the text is what the edit meant
    notes: tuple[Note, ...] = field(default=(), compare=False)  # what had to be guessed

    @property
    def changed(self) -> bool:
        return bool(self.diff)
