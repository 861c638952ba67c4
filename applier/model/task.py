"""What a model is asked, here or on a server, and what it answers."""

from typing import NamedTuple

MARKER = "... existing code ..."  # in an edit, however its writer spelled it
HOPELESS = -2.5  # the log probability below which an answer settles nothing, and is not worth a budget's tokens


class Task(NamedTuple):
    """One region to merge."""

    code: str
    edit: str
    language: str
    instruction: str | None = None
    readings: tuple[tuple[str, float], ...] = ()  # (text, cost), best first
    lines: frozenset[str] = frozenset()  # without margins. If there are any, a guided answer is made of these


class Answer(NamedTuple):
    text: str
    log_probability: float | None = None  # of all its tokens, before any guide; None if it is not known
