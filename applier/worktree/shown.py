"""A change as git shows it."""

import os
from collections.abc import Callable
from typing import NamedTuple

from applier.diff import changes, diff_body, first_line, quoted
from applier.errors import Refused
from applier.syntax.languages import is_notebook
from applier.text import split_lines, valid_unicode, with_line_feeds
from applier.worktree.change import Change
from applier.worktree.textfile import TextFile, readable


class Shown(NamedTuple):
    """A rename has an old name, and its change starts from the old file's bytes and mode."""

    change: Change
    old_name: str
    name: str

    def patch(self) -> bytes:
        """For `git apply`: its lines are in the file's bytes, and its names in the file system's."""
        change = self.change
        own = Shown(change, *(os.fsencode(name).decode("latin-1") for name in (self.old_name, self.name)))
        if change.before != change.after and b"\0" in (change.before or b"") + (change.after or b""):
            from applier.worktree.binary_patch import binary_body

            return own._header().encode("latin-1") + binary_body(change.path, change.before, change.after)
        return own._diff(lambda data: data.decode("latin-1")).encode("latin-1")

    def diff(self, *, of_cells: bool = False) -> str:
        """For display. `of_cells`: a notebook's code in place of its JSON, if that is all that changes."""
        change, own = self.change, Shown(self.change, valid_unicode(self.old_name), valid_unicode(self.name))
        try:
            longer = max(change.before or b"", change.after or b"", key=len)
            encoding = change.encoding or TextFile.decode(longer, self.name).encoding
        except Refused:
            return own._header() + "Binary files differ\n" * (change.before != change.after)
        if of_cells and is_notebook(self.name) and change.before and change.after:
            from applier.notebook.shown import cells_as_text, has_only_other_cells

            texts = [readable(data, encoding) for data in (change.before, change.after)]
            old, new = (cells_as_text(text, self.name) for text in texts)
            if old and new and old != new and has_only_other_cells(*texts):
                return own._header() + diff_body(old, new, own.old_name, own.name)
        return own._diff(lambda data: with_line_feeds(readable(data, encoding)))

    def _diff(self, decode: Callable[[bytes], str]) -> str:
        old, new = (None if data is None else decode(data) for data in (self.change.before, self.change.after))
        return self._header() + diff_body(old, new, self.old_name, self.name)

    def _header(self) -> str:
        change, header = self.change, first_line(self.old_name, self.name)
        old, new = change.git_mode(0), change.git_mode(1)
        if change.before is None or change.after is None:
            return header + (f"new file mode {new}\n" if change.before is None else f"deleted file mode {old}\n")
        header += f"old mode {old}\nnew mode {new}\n" * (old != new)
        if self.old_name != self.name:
            header += f"similarity index {_similarity(change.before, change.after)}%\n"
            header += f"rename from {quoted(self.old_name)}\nrename to {quoted(self.name)}\n"
        return header


def _similarity(before: bytes, after: bytes) -> int:
    old, new = (split_lines(data.decode("latin-1")) for data in (before, after))
    gone = sum(len(line) for start, stop, _, _ in changes(old, new) for line in old[start:stop])
    return 100 if before == after else 100 * (len(before) - gone) // max(len(before), len(after))
