"""A merged text, with how sure it is and what had to be guessed."""

import math
from typing import Any, NamedTuple

from applier.errors import SHOW_CONTEXT, Reason, Refused

_MOST_SHOWN = 3  # guesses, in a refusal


class Note(NamedTuple):
    """One guess. `line` is in the file as it was before the edit, from 1."""

    kind: str
    line: int
    message: str


class Merged(NamedTuple):
    text: str
    confidence: float = 1.0  # that the text is what the edit meant
    notes: tuple[Note, ...] = ()

    def then(self, later: "Merged") -> "Merged":
        """With a further edit of the same file."""
        return Merged(later.text, self.confidence * later.confidence, self.notes + later.notes)

    def too_unsure(self, least: float) -> Refused | None:
        if self.confidence >= least:
            return None
        guessed = "".join(f"; guessed: {note.message}" for note in self.notes[:_MOST_SHOWN])
        problem = f"the merge has a confidence of {rounded(self.confidence)}, below {least}{guessed}"
        return Refused(Reason.AMBIGUOUS, problem, remedy=SHOW_CONTEXT)

    def check_confidence(self, least: float) -> None:
        if refusal := self.too_unsure(least):
            raise refusal


def rounded(confidence: float) -> float:
    """Downwards, so that only an exact format shows as 1, and a refused merge as below its bar."""
    return math.floor(confidence * 10_000) / 10_000


def sureness(confidence: float, notes: tuple[Note, ...]) -> dict[str, Any]:
    """As the command's JSON and the server's have it."""
    return {"confidence": rounded(confidence), "notes": [note._asdict() for note in notes]}
