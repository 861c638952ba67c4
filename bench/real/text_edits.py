"""VS Code's text edits, in which a chat export records what happened to a file."""

from dataclasses import dataclass
from typing import Any

Batches = list[list[dict[str, Any]]]

_FEWEST_LINES = 4  # fewer may be another tool's small edit at the top of a file


@dataclass(frozen=True)
class Rewrite:
    """A file that was written anew, one edit to a line. The old text is not recorded, but its outline is."""

    text: str
    old_lengths: list[int]
    cut_until: int | None  # the last line number, if the old file was longer and its tail was cut off

    def fits(self, old: str) -> bool:
        """Whether `old` has the outline of the file that was replaced."""
        lines, known = old.split("\n"), len(self.old_lengths)
        if len(lines) < known or any(_length(line) != length for line, length in zip(lines, self.old_lengths)):
            return False
        return self.cut_until - len(lines) in (0, 1) if self.cut_until else not any(lines[known:])


def as_rewrite(batches: Batches) -> Rewrite | None:
    lines, old_lengths, cut_until = list[str](), list[int](), None
    for edit in (edit for batch in batches for edit in batch):
        first, start, last, end = _range(edit)
        if first != last:
            cut_until = last
            continue
        if (first, start) != (len(lines) + 1, 1):
            return None
        text = _text(edit)
        if not text.startswith("\n"):  # or else it adds a line past the old end
            old_lengths.append(end - 1)
        lines.append(text.removeprefix("\n"))
    return Rewrite("\n".join(lines), old_lengths, cut_until) if len(lines) >= _FEWEST_LINES else None


def replay(text: str, batches: Batches) -> str:
    lines = text.split("\n")
    for batch in batches:
        # Backwards, since the edits of a batch all refer to the text before it.
        for edit in sorted(batch, key=lambda edit: _range(edit)[:2], reverse=True):
            first, start, last, end = _range(edit)
            head = lines[first - 1][: start - 1] if first <= len(lines) else lines[-1]
            tail = lines[last - 1][end - 1 :] if last <= len(lines) else ""
            lines[min(first, len(lines)) - 1 : last] = (head + _text(edit) + tail).split("\n")
    return "\n".join(lines)


def _range(edit: dict[str, Any]) -> tuple[int, int, int, int]:
    place = edit["range"]
    return place["startLineNumber"], place["startColumn"], place["endLineNumber"], place["endColumn"]


def _text(edit: dict[str, Any]) -> str:
    return str(edit["text"]).replace("\r\n", "\n")


def _length(line: str) -> int:
    """In the UTF-16 units that VS Code counts columns in."""
    return len(line.encode("utf-16-le", "replace")) // 2
