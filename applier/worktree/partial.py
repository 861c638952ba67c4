"""One file's result as things to accept or decline, and the result with only the accepted ones."""

from collections.abc import Collection, Hashable

from applier.errors import Refused
from applier.merged import Note
from applier.notebook.shown import as_code, cells_as_text
from applier.syntax.check import SyntaxCheck
from applier.syntax.languages import is_notebook
from applier.syntax.source import Source
from applier.worktree.change import Change
from applier.worktree.hunks import Hunk, split
from applier.worktree.results import FileResult
from applier.worktree.textfile import readable

WHOLE, RENAME, MODE = "file", "rename", "mode change"  # the keys of what is no run of lines


class Partial:
    def __init__(self, result: FileResult, change: Change) -> None:
        self._result, self._change, self._name = result, change, result.name or ""
        self._old = (result.source and result.source.change) or change  # has the bytes and the mode before
        before, after = self._old.before, change.after
        self._split = split(before or b"", after or b"", self._name, change.encoding)
        if is_notebook(self._name) and before and after:
            from applier.worktree.cell_hunks import split_cells

            self._split = split_cells(before, after, self._name) or self._split
        self.hunks = [self._whole()] if before is None or after is None else [*self._outside(), *self._split.hunks]
        self._runs = [run for hunk in self.hunks for run in hunk.parts or [hunk]]
        self._noted = [(note, self._nearest(note.line)) for note in result.notes if self._runs]

    def _whole(self) -> Hunk:
        is_new, hunks = self._change.before is None, self._split.hunks
        heading = "deleted" if not is_new else "new, executable" if self._change.git_mode(1) == "100755" else "new"
        if not hunks or not hunks[0].rows:
            heading += f", {hunks[0].heading if hunks else 'empty'}"
        return Hunk(heading, hunks[0].rows if hunks else [], frozenset([WHOLE]))

    def _outside(self) -> list[Hunk]:
        source, old, new = self._result.source, self._old.modes[0], self._change.modes[1]
        hunks = [Hunk(f"renamed from {source.name}", [], frozenset([RENAME]))] if source else []
        has_new_mode = old is not None and new is not None and old != new
        return hunks + ([Hunk(f"mode {old:o} becomes {new:o}", [], frozenset([MODE]))] if has_new_mode else [])

    def notes_of(self, hunk: Hunk) -> list[Note]:
        return [note for note, run in self._noted if run.keys <= hunk.keys]

    def _nearest(self, line: int) -> Hunk:
        """The run of changed lines that a note on that line is about."""
        runs = [run for run in self._runs if run.rows] or self._runs
        return min(runs, key=lambda run: max(run.lines[0] - line, line - run.lines[-1], 0))

    def result(self, accepted: Collection[Hashable]) -> FileResult:
        declined = [run for run in self._runs if not all(key in accepted for key in run.keys)]
        if not declined:
            return self._result
        notes = [note for note, run in self._noted if all(key in accepted for key in run.keys)]
        notes += [Note("declined", run.lines[0], _declined(run)) for run in declined]
        result, change, old = self._result._replace(notes=tuple(notes)), self._change, self._old
        if old.before is None or change.after is None:
            return result._replace(change=None)
        after = self._split.made(accepted)
        mode = change.modes[1] if MODE in accepted else old.modes[0]
        if RENAME in accepted:
            moved = change._replace(after=after, modes=(None, mode), executable=bool((mode or 0) & 0o100))
            return result._replace(change=moved)
        modes = (old.modes[0], mode) if MODE in accepted else (None, None)
        in_place = Change(old.path, old.before, after, encoding=change.encoding, modes=modes)
        return result._replace(name=(result.source or result).name, change=in_place, source=None)

    def fault(self, result: FileResult) -> str | None:
        """What is broken in this part of the edit, though not in the whole."""
        before, whole, part = self._old.before, self._change.after, result.change and result.change.after
        if before is None or whole is None or part is None or part in (before, whole):
            return None
        try:
            texts = [readable(data, self._change.encoding) for data in (before, whole, part)]
        except Refused:
            return None
        if is_notebook(self._name) and _is_sound_notebook(texts[1]) and not _is_sound_notebook(texts[2]):
            return "no valid notebook"
        (old, name), (new, _), (partly, _) = (as_code(text, result.name or "") for text in texts)
        syntax = SyntaxCheck(Source(old, name))
        if (line := syntax.new_error(partly)) is None or syntax.new_error(new) is not None:
            return None
        return "a syntax error " + (f"at line {line}" if cells_as_text(texts[2], self._name) is None else "in a cell")


def _declined(run: Hunk) -> str:
    if key := next((key for key in (WHOLE, RENAME, MODE) if key in run.keys), None):
        return f"the {key} ({run.heading})"
    return f"the change at line {run.lines[0]}" if run.heading.startswith("line") else f"the change ({run.heading})"


def _is_sound_notebook(text: str) -> bool:
    from applier.notebook.file import fault_in, parsed

    return fault_in(parsed(text)) is None
