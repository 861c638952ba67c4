"""The ways a merge can end without a result."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any

import applier
from applier.moved import still_giving

# Remedies that several stages give.
SHOW_DELETION = "Show the line before and the line after what goes, with no marker between them"
SHOW_CONTEXT = "Show an unchanged line on each side of the change, with a marker wherever code is left out"
CONFIRM_DELETION = "To delete that code, say so in the instruction or send it as `-` lines"


class Reason(StrEnum):
    """Why a merge was refused. The values appear in `--json` output; new ones may be added."""

    AMBIGUOUS = "ambiguous"
    NO_MATCH = "no_match"
    WRONG_FILE = "wrong_file"
    TRUNCATED = "truncated"
    UNRESOLVED_MARKER = "unresolved_marker"
    INCOMPLETE = "incomplete"
    COSMETIC = "cosmetic"
    SYNTAX = "syntax"
    UNVERIFIED = "unverified"
    LIMIT = "limit"
    ENCODING = "encoding"
    CHANGED = "changed"
    CONFLICT = "conflict"
    NO_PATH = "no_path"
    UNSAFE_PATH = "unsafe_path"
    UNSUPPORTED = "unsupported"
    OTHER_FILE = "other_file"
    NOTHING_TO_UNDO = "nothing_to_undo"
    LAZY = "lazy"
    MALFORMED = "malformed"
    TEST_FAILED = "test_failed"


class ApplyEditError(Exception):
    """Base of every error that apply-edit raises on purpose."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling would pass the message to `__init__`, where a subclass wants more."""
        return _remade, (type(self), self.args), vars(self)


def _remade(kind: type[ApplyEditError], args: tuple[object, ...]) -> ApplyEditError:
    return kind.__new__(kind, *args)


class InputError(ApplyEditError):
    """A file, snippet or option that cannot be used."""


class ModelError(ApplyEditError):
    """The model could not be loaded or run."""


class ModelMissing(ModelError):
    """The model is not on this machine: it is not downloaded and may not be, or the download failed."""


class MlxMissing(ModelMissing):
    """MLX or huggingface_hub is not installed, or cannot be imported."""


class Refused(ApplyEditError):
    """The snippet has no single safe reading. Nothing was written."""

    def __init__(
        self,
        reason: Reason,
        problem: str,
        *,
        remedy: str,
        snippet_line: int | None = None,
        candidates: "tuple[applier.Candidate, ...]" = (),
    ) -> None:
        where = f"snippet line {snippet_line}: " if snippet_line else ""
        self.message = f"{where}{problem}. {remedy}."
        super().__init__(self.message)
        self.reason = reason
        self.snippet_line = snippet_line
        self.candidates = candidates
        self.readings: tuple[applier.Choice, ...] = ()  # of an ambiguous edit, best first

    def with_remark(self, remark: str) -> "Refused":
        self.message += f" ({remark[0].upper()}{remark[1:]}.)"
        self.args = (self.message,)
        return self


def marker_for_deleted_lines(snippet_line: int) -> Refused:
    """It says both that they go and that they stay."""
    problem, remedy = "a marker is added in place of deleted lines", "Show the lines that stay as context"
    return Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=snippet_line)


if not TYPE_CHECKING:
    __getattr__ = still_giving(__name__, "Candidate")
