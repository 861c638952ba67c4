"""What a refusal offers in place of a result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """A place in the file that the snippet might mean. Lines count from 1."""

    line: int
    text: str
    scope: str | None = None

    def at(self, path: str) -> str:
        return f"{path}:{self.line}{f' (in {self.scope})' if self.scope else ''}: {self.text}"


@dataclass(frozen=True)
class Choice:
    """One reading of an ambiguous edit. A long diff is cut down to what tells it from the others."""

    id: str
    diff: str
