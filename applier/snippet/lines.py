"""The lines of a snippet once it is read."""

from enum import Enum, auto
from typing import NamedTuple

from applier.text import BOM, chomp, mixes_endings, source_lines, split_lines


class Role(Enum):
    TEXT = auto()  # may reach the file
    MARKER = auto()  # stands for lines of the file
    NOTE = auto()  # speaks to the merger: a label or narration
    REMOVAL = auto()  # a note that something was removed or moved from here


_TEXT = Role.TEXT  # looking a member up on its enum is slow


class Sign(Enum):
    NONE = ""
    CONTEXT = " "
    ADD = "+"
    DELETE = "-"


class Line(NamedTuple):
    text: str
    number: int  # in the snippet as it was given, from 1
    role: Role = Role.TEXT
    sign: Sign = Sign.NONE
    hint: int | None = None  # the file's line, from 0, by a diff header or a gutter
    has_cr: bool = False  # it ends in CRLF where the text's other lines do not, as a real diff's may
    is_unended: bool = False  # it is the last, and has no ending

    @property
    def as_sent(self) -> str:
        return self.text + "\r" * self.has_cr

    @property
    def is_blank(self) -> bool:
        return self.role is _TEXT and not self.text.strip()

    @property
    def describes(self) -> bool:
        """Whether a marker says what it stands for."""
        return "existing code" not in self.text and any(map(str.isalpha, self.text))

    @property
    def is_filled(self) -> bool:
        return self.role is _TEXT and bool(self.text.strip())


def numbered(text: str) -> list[Line]:
    """In git's diffs only LF ends a line."""
    lines = (split_lines if "\n@@ -" in text else source_lines)(text.lstrip(BOM))
    is_mixed, body = mixes_endings(text), text.lstrip("\r\n")
    # The empty lines above `fenced`'s text only keep the numbers, and a long reply has thousands for each file.
    padding = text.count("\n", 0, len(text) - len(body)) if body.startswith("````code") else 0
    unsigned = Sign.NONE
    return [
        Line(bare := chomp(line), at, _TEXT, unsigned, None, is_mixed and line.endswith("\r\n"), line == bare)
        for at, line in enumerate(lines[padding:], padding + 1)
    ]


def marker_at(number: int, margin: str = "") -> Line:
    return Line(f"{margin}...", number, Role.MARKER)
