"""A file's change as hunks, and the file with only some of them. Lines are passed on as the bytes that they are."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple, Protocol

from applier.diff import changes
from applier.errors import Refused
from applier.text import source_lines
from applier.worktree.textfile import TextFile

_CONTEXT = 3


class Hunk(NamedTuple):
    heading: str
    rows: Sequence[str]  # each with its sign and its line ending
    keys: frozenset[Hashable]  # of the runs of changed lines that it holds
    lines: range = range(1, 2)  # in the file as it was, from 1
    parts: "Sequence[Hunk]" = ()  # that it can be split into


class Split(Protocol):
    @property
    def hunks(self) -> list[Hunk]: ...

    def made(self, accepted: Collection[Hashable]) -> bytes: ...


class Lines:
    """Two versions of a text. `label` keeps its keys apart from those of another."""

    def __init__(self, old: list[str], new: list[str], shown: Callable[[str], str] = str, label: Hashable = "") -> None:
        self._old, self._new, self._shown, self._label = old, new, shown, label
        self._runs = changes(old, new)

    def hunks(self) -> list[Hunk]:
        runs = self._runs
        starts = [at for at in range(len(runs)) if not at or runs[at][0] - runs[at - 1][1] > 2 * _CONTEXT]
        return [self._hunk(range(start, stop)) for start, stop in zip(starts, [*starts[1:], len(runs)])]

    def joined(self, accepted: Collection[Hashable]) -> str:
        lines, position = [], 0
        for at, (old_start, old_stop, new_start, new_stop) in enumerate(self._runs):
            if (self._label, at) in accepted:
                lines += [*self._old[position:old_start], *self._new[new_start:new_stop]]
                position = old_stop
        return "".join([*lines, *self._old[position:]])

    def _hunk(self, group: range) -> Hunk:
        runs = self._runs[group.start : group.stop]
        start = position = max(runs[0][0] - _CONTEXT, self._runs[group.start - 1][1] if group.start else 0)
        following = self._runs[group.stop][0] if group.stop < len(self._runs) else len(self._old)
        rows: list[str] = []
        for old_start, old_stop, new_start, new_stop in runs:
            rows += self._signed(" ", self._old[position:old_start]) + self._signed("-", self._old[old_start:old_stop])
            rows += self._signed("+", self._new[new_start:new_stop])
            position = old_stop
        rows += self._signed(" ", self._old[position : min(position + _CONTEXT, following)])
        keys = frozenset((self._label, at) for at in group)
        parts = [self._hunk(range(at, at + 1)) for at in group] if len(group) > 1 else []
        return Hunk(f"line {start + 1}", rows, keys, range(runs[0][0] + 1, max(position, runs[0][0] + 1) + 1), parts)

    def _signed(self, sign: str, lines: list[str]) -> list[str]:
        return [sign + self._shown(line) for line in lines]


class _Text:
    def __init__(self, before: bytes, after: bytes, encoding: str) -> None:
        # Latin-1 holds any bytes, and in all but the wide encodings a line ends at the same ones.
        self._codec = encoding if _is_wide(encoding) else "latin-1"
        old, new = (source_lines(data.decode(self._codec, "surrogatepass")) for data in (before, after))
        self._lines = Lines(old, new, lambda line: self._encoded(line).decode(encoding, "replace"))
        self.hunks = self._lines.hunks()

    def made(self, accepted: Collection[Hashable]) -> bytes:
        return self._encoded(self._lines.joined(accepted))

    def _encoded(self, text: str) -> bytes:
        return text.encode(self._codec, "surrogatepass")


class _Binary:
    def __init__(self, before: bytes, after: bytes) -> None:
        self._before, self._after = before, after
        hunk = Hunk(f"binary, from {len(before)} to {len(after)} bytes", [], frozenset(["bytes"]))
        self.hunks = [hunk] if before != after else []

    def made(self, accepted: Collection[Hashable]) -> bytes:
        return self._after if "bytes" in accepted else self._before


def split(before: bytes, after: bytes, name: str, encoding: str | None = None) -> Split:
    try:
        encodings = [TextFile.decode(data, name).encoding for data in (before, after) if data] or ["utf-8"]
    except Refused:
        return _Binary(before, after)
    if len(set(encodings)) > 1 and any(map(_is_wide, encodings)):  # the two have no line in common
        return _Binary(before, after)
    return _Text(before, after, encoding or encodings[before.isascii() and -1])


def _is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))
