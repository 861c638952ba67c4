"""`--interactive`: asks which reading is meant and which hunks to apply, before anything is written."""

from collections.abc import Callable, Hashable, Sequence

from applier.cli.readings import rows_of
from applier.cli.report import worded
from applier.cli.terminal import BOLD, CYAN, YELLOW, Terminal
from applier.errors import Reason, Refused
from applier.worktree.change import Change
from applier.worktree.hunks import Hunk
from applier.worktree.partial import MODE, RENAME, WHOLE, Partial
from applier.worktree.places import diff_name
from applier.worktree.results import FileResult, linked
from applier.worktree.write import check_untouched

_ANSWERS = {
    "yes": "apply this",
    "no": "do not apply this",
    "all": "apply this and the rest of this file",
    "done": "apply neither this nor the rest of this file",
    "quit": "apply nothing more, and write what is accepted so far",
}
_SPLIT = {"split": "ask about each part of this hunk"}
_TOGETHER = {"yes": "apply all of these", "no": "apply none of these", "quit": _ANSWERS["quit"]}
_IF_BROKEN = {"yes": "write it all the same", "no": "leave this file as it is", "review": "go through this file again"}
_QUESTIONS: dict[Hashable, str] = {RENAME: "Rename it", MODE: "Change its mode"}

Merge = Callable[[Sequence[str]], list[FileResult]]  # with these picks


class Review:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal, self._has_quit = terminal, False
        self._decided: dict[tuple[Change, ...], list[FileResult]] = {}

    def land(self, merge: Merge, save: Callable[[list[FileResult]], None]) -> list[FileResult]:
        """Returns what was saved. No lock is held while the user thinks, so a file that changes is shown anew."""
        while True:
            results = self._with_readings_picked(merge)
            if any(result.error for result in results):
                return results
            self._has_quit = False
            results = [result for group in linked(results) for result in self._reviewed(group)]
            try:
                check_untouched([change for result in results for change in result.changes if not change.is_empty])
                save(results)
                return results
            except Refused as refusal:
                if refusal.reason is not Reason.CHANGED:
                    raise
                self._terminal.drop_typed()
                self._terminal.show("\nA file has changed meanwhile. Here is the edit for it as it is now.", YELLOW)

    def _with_readings_picked(self, merge: Merge) -> list[FileResult]:
        picks: list[str] = []
        while True:
            results = merge(picks)
            failed = [result for result in results if result.error and _reason(result) is not Reason.OTHER_FILE]
            # All files change or none, so a pick is of no use beside another kind of failure.
            if not failed or not all(isinstance(one.error, Refused) and one.error.readings for one in failed):
                return results
            pick = self._picked(failed[0])
            if pick is None or pick in picks:
                return results
            picks.append(pick)

    def _picked(self, result: FileResult) -> str | None:
        readings = result.error.readings if isinstance(result.error, Refused) else ()
        self._terminal.show(f"\n{result.name} is ambiguous: {result.error}", BOLD)
        for number, reading in enumerate(readings, 1):
            self._terminal.show(f"\nReading {number}", BOLD)
            self._terminal.show_rows(rows_of(reading) or [" (the file stays as it is)\n"])
        ids = {str(number): reading.id for number, reading in enumerate(readings, 1)}
        answers = {number: f"go on with reading {number}" for number in ids}
        answers |= {"no": "none of these: refuse the edit", "quit": "the same"}
        return ids.get(self._terminal.ask("Which reading", answers))

    def _reviewed(self, group: list[FileResult]) -> list[FileResult]:
        files = [(Partial(own, own.change), own) for own in group if own.change and own.status == "applied"]
        if files and (key := tuple(change for own in group for change in own.changes)) not in self._decided:
            self._decided[key] = [self._sound_part(*files[0])] if len(group) == 1 else self._together(files)
        return [*(self._decided[key] if files else ()), *(own for own in group if own.status != "applied")]

    def _together(self, files: list[tuple[Partial, FileResult]]) -> list[FileResult]:
        if not self._has_quit:
            for file, result in files:
                for hunk in file.hunks:
                    self._show(hunk, file, result)
            moves = ", ".join(f"{diff_name(own.takes_from)} to {own.name}" for _, own in files if own.takes_from)
            self._terminal.show(f"\nThese changes depend on each other{moves and f': they move {moves}'}.", YELLOW)
            answer = self._terminal.ask("Apply them together", _TOGETHER)
            if answer == "yes":
                return [result for _, result in files]
            self._has_quit = answer == "quit"
        return [file.result(()) for file, _ in files]

    def _sound_part(self, file: Partial, whole: FileResult) -> FileResult:
        had_quit = self._has_quit
        while True:
            part = file.result(() if self._has_quit else self._accepted(file, whole))
            if not (fault := file.fault(part)):
                return part
            self._terminal.show(f"\nThe accepted hunks alone leave {part.name} with {fault}.", YELLOW)
            if (answer := self._terminal.ask("Write it all the same", _IF_BROKEN)) != "review":
                return part if answer == "yes" else file.result(())
            self._has_quit = had_quit

    def _accepted(self, file: Partial, result: FileResult) -> set[Hashable]:
        hunks, accepted, at = list(file.hunks), set[Hashable](), 0
        while at < len(hunks):
            hunk = hunks[at]
            self._show(hunk, file, result)
            question = f"({at + 1}/{len(hunks)}) {_question(hunk, result)}"
            answer = self._terminal.ask(question, _ANSWERS | (_SPLIT if hunk.parts else {}))
            if answer == "split":
                hunks[at : at + 1] = hunk.parts
                continue
            accepted.update(*(one.keys for one in {"yes": [hunk], "all": hunks[at:]}.get(answer, [])))
            self._has_quit = answer == "quit"
            at = at + 1 if answer in ("yes", "no") else len(hunks)
        return accepted

    def _show(self, hunk: Hunk, file: Partial, result: FileResult) -> None:
        self._terminal.show(f"\n{result.name}: ", BOLD, end="")
        self._terminal.show(hunk.heading, CYAN)
        self._terminal.show_rows(hunk.rows)
        for note in file.notes_of(hunk):
            self._terminal.show(worded(note), YELLOW)


def _reason(result: FileResult) -> Reason | None:
    return result.error.reason if isinstance(result.error, Refused) else None


def _question(hunk: Hunk, result: FileResult) -> str:
    if WHOLE in hunk.keys:
        return "Create this file" if result.change and result.change.before is None else "Delete this file"
    return _QUESTIONS.get(next(iter(hunk.keys)), "Apply this hunk")
