"""What every exact format is read into: for each file, what becomes of it and the steps that edit it."""

from typing import NamedTuple, Protocol

from applier.errors import Reason, Refused
from applier.merged import Note
from applier.snippet.lines import Line, Sign

SEND_WHOLE = "Send the whole patch"

Chosen = tuple[int, ...]  # for each time in turn that a step fits in several places, which of them it takes


class Patched(NamedTuple):
    text: str
    sides: list[tuple[str, str]]  # each piece of the edit as it was read, old and new, for the checker
    notes: tuple[Note, ...] = ()


class Step(Protocol):
    """An edit in an exact format."""

    @property
    def rows(self) -> list[Line]:
        """Its old and new lines, signed."""

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        """Raises Refused or Inexact."""


class Several(Refused):
    """Old lines that fit in several places, of which the caller may choose one."""

    count = 0  # of the places that can be chosen
    so_far: str | None = None  # the text with the step's earlier hunks applied, unless they need the aligner


class Inexact(Exception):
    """The step has its place in the file, but it takes the aligner to say what it makes of it."""

    def __init__(self, rows: list[Line], note: Note) -> None:
        super().__init__(note.message)
        self.rows, self.note = rows, note


class FilePatch(NamedTuple):
    name: str | None  # None if the format leaves that to the text around it
    number: int  # of its first line
    steps: tuple[Step | str, ...] = ()  # a string is a lazy snippet
    creates: bool = False  # the file must be new
    deletes: bool = False
    source: str | None = None  # the file that it is renamed or copied from
    copies: bool = False
    executable: bool | None = None
    group: int = 0  # if not 0, the patches of one diff share it, and start from the tree before it

    @property
    def only_edits(self) -> bool:
        return not (self.deletes or self.source or self.executable is not None)

    @property
    def may_create(self) -> bool:
        return self.creates or any(map(may_create, self.steps[:1]))


def may_create(step: Step | str) -> bool:
    """A step that quotes nothing of the file can make it."""
    return not isinstance(step, str) and all(row.sign is Sign.ADD or not row.text for row in step.rows)


def cut_off(what: str, number: int) -> Refused:
    return Refused(Reason.TRUNCATED, f"{what}, so it was cut off", remedy=SEND_WHOLE, snippet_line=number)


def malformed(problem: str, remedy: str, number: int) -> Refused:
    return Refused(Reason.MALFORMED, problem, remedy=remedy, snippet_line=number)


def unsupported(problem: str, number: int | None = None) -> Refused:
    return Refused(Reason.UNSUPPORTED, problem, remedy="Do that with git", snippet_line=number)
