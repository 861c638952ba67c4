"""Morph's SDK sends a large file as a table of fragments and a skeleton, which has a placeholder for each:

    ⟪MORPH_DEFINITIONS_BEGIN_0⟫
    ⟪M0:0:line⟫="def handle(request, context):"
    ⟪MORPH_DEFINITIONS_END_0⟫
    ⟪MORPH_CODE_BEGIN_0⟫
    ⟪M0:0:line⟫
        return None

The SDK takes a number after `M` that no placeholder in the file or the edit has, so any others are plain text.
"""

import contextlib
import json
import re
from dataclasses import dataclass

from applier import limits
from applier.errors import InputError, Reason, Refused

_TABLE_START = re.compile(r"⟪MORPH_DEFINITIONS_BEGIN_(\d+)⟫\n")
_NOTICE = "\n\nLARGE-FILE ANCHOR PROTOCOL:\n"
_FRAGMENTS = (r"[^\r\n]+", r"<[^<>]*>|[^<]+")  # lines; in a web page, tags and the text between them
_TURN_OFF = "`anchorCompaction: false` makes Morph's SDK send the file as it is"


def without_notice(instruction: str) -> str:
    """The SDK appends a paragraph on the protocol, whose "remove" would be read as leave to delete."""
    own, notice, paragraph = instruction.rpartition(_NOTICE)
    return own if notice and "⟪MORPH_CODE_BEGIN_" in paragraph else instruction


def has_table(code: str) -> bool:
    return bool(_TABLE_START.match(code))


@dataclass(frozen=True)
class Table:
    number: str
    fragments: dict[str, str]  # by placeholder

    def expanded(self, skeleton: str) -> str:
        placeholder = re.compile(f"⟪M{self.number}:[^⟪⟫]*⟫?")
        used = placeholder.findall(skeleton)
        if unknown := next((own for own in used if own not in self.fragments), None):
            raise _damaged(f"{unknown[:40]!r} is not in its table")
        if unused := self.fragments.keys() - used:
            raise _damaged(f"it lacks {min(unused)[:40]!r}, so a part of the file is missing")
        limits.check_file_size(sum(len(self.fragments[own]) for own in used), "the file")  # before it is built
        return placeholder.sub(lambda found: self.fragments[found[0]], skeleton)

    def answer(self, merged: str) -> str:
        """The SDK drops all up to the last line that starts a skeleton, so one that the file holds must be hidden."""
        start = f"⟪MORPH_CODE_BEGIN_{self.number}⟫"
        hidden = {fragment: placeholder for placeholder, fragment in self.fragments.items() if start in fragment}
        for pattern in _FRAGMENTS if hidden else ():
            merged = re.sub(pattern, lambda found: hidden.get(found[0], found[0]), merged)
        if start in merged:
            problem = f"the result holds {start}, and the client would drop all that is above it"
            raise Refused(Reason.UNSUPPORTED, problem, remedy=_TURN_OFF)
        return merged


def read_table(code: str) -> tuple[Table, str]:
    """And the text after it."""
    if not (start := _TABLE_START.match(code)):
        raise _damaged("it has no table")
    number = start[1]
    rows, end, rest = code[start.end() :].partition(
        f"\n⟪MORPH_DEFINITIONS_END_{number}⟫\n⟪MORPH_CODE_BEGIN_{number}⟫\n"
    )
    if not end:
        raise _damaged("its table has no end")
    return Table(number, dict(_definition(row, f"⟪M{number}:{at}:") for at, row in enumerate(rows.split("\n")))), rest


def _definition(row: str, start: str) -> tuple[str, str]:
    name, _, value = row.partition("⟫=")
    if name.startswith(start) and value.startswith('"'):
        with contextlib.suppress(ValueError):
            return f"{name}⟫", json.loads(value)
    raise _damaged(f'its table has {row[:40]!r} where {start}…⟫="…" should be')


def _damaged(problem: str) -> InputError:
    return InputError(f"the skeleton of the large file is damaged: {problem}. {_TURN_OFF}")
