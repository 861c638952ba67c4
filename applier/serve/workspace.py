"""What the MCP tools do to the files under one root. Each public method is the tool of its name."""

import contextlib
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from applier import limits
from applier.errors import InputError, Reason, Refused
from applier.merge import Policy, picks_of
from applier.model.stats import Stats
from applier.patch.parts import FilePatch, Step
from applier.patch.replacement import Replacement
from applier.patch.whole import Whole
from applier.reply.files import edit_within
from applier.reply.routing import Skipped
from applier.worktree.change import Change, all_reversed
from applier.worktree.editor import Editor
from applier.worktree.journal import Entry, Journal
from applier.worktree.listing import Listing
from applier.worktree.lock import locked
from applier.worktree.places import confined, diff_name, root_or_folder
from applier.worktree.plan import Located, Plan
from applier.worktree.race import land
from applier.worktree.results import FileResult
from applier.worktree.sent import edit_or_create
from applier.worktree.undo import nothing_to_undo, revert, undo
from applier.worktree.write import write

_LAST_WORD = 0.02  # seconds in which the server can read a cancellation that came while the merge held the interpreter


@dataclass
class Call:
    """One call of a tool. Another thread may set `cancelled`."""

    root: Path
    policy: Policy
    cancelled: threading.Event
    instructions: str = ""
    dry_run: bool = False
    pick: str = ""
    warnings: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def edit_file(self, target_file: str, code_edit: str, *, create: bool = False) -> list[FileResult]:
        if create:
            return self._stepped(target_file, Whole(code_edit, 1, creates=True), len(code_edit))
        path = confined(target_file, self.root)
        name = path.relative_to(self.root).as_posix()
        return self._landed(lambda editor: [edit_or_create(path, name, code_edit, editor)])

    def replace_text(
        self, target_file: str, old_string: str, new_string: str, *, replace_all: bool = False
    ) -> list[FileResult]:
        step = Replacement(old_string, new_string, 1, None if replace_all else 1)
        return self._stepped(target_file, step, len(old_string) + len(new_string))

    def apply_patch(self, patch: str) -> list[FileResult]:
        def merged(editor: Editor) -> list[FileResult]:
            results, self.skipped = edit_within(patch, self.root, _NamingPlan(self.root, editor))
            return results

        return self._landed(merged)

    def undo_edit(self) -> list[FileResult]:
        journal = Journal.of(self.root)
        while entry := journal.latest():
            self._check_inside(entry)
            paths = [change.path for change in entry.changes]
            with locked(paths):
                results = undo(self.root, dry_run=True)
                if journal.latest() != entry:  # another process had its turn first
                    continue
                if not self.dry_run and not any(own.error for own in results):
                    reverts = {change.path: change for own in results for change in own.changes}
                    self._revert(entry, [reverts[path] for path in paths])
                return _named_from(self.root, results, paths)
        raise nothing_to_undo()

    def _revert(self, entry: Entry, reverts: list[Change]) -> None:
        self._check_wanted()
        may_be_torn = entry.is_unfinished  # half a file is not worth having back
        revert(entry, reverts, self.root)
        if self.cancelled.is_set() and not may_be_torn:
            self._write(all_reversed(reverts), entry.instruction, stage=entry.staged)

    def _check_inside(self, entry: Entry) -> None:
        """The journal is the whole worktree's, and the command writes to it too."""
        for change in entry.changes:
            made = change.path.parents[: change.folders if change.before is None else 0]  # these would go with it
            if not all(self.root in own.parents for own in (change.path, *made)):
                problem = f"the latest edit reaches outside {self.root}"
                raise Refused(Reason.UNSAFE_PATH, problem, remedy="Leave it to the user, who has `apply-edit undo`")
            confined(str(change.path), self.root)

    def _stepped(self, target: str, step: Step, size: int) -> list[FileResult]:
        limits.check_edit_size(size)
        path = confined(target, self.root)

        def merged(editor: Editor) -> list[FileResult]:
            plan = _NamingPlan(self.root, editor)
            plan.mention(path)
            plan.patch([Located(FilePatch(target, 1, (step,)), path, None)])
            return plan.results()

        return self._landed(merged)

    def _landed(self, merge: Callable[[Editor], list[FileResult]]) -> list[FileResult]:
        picks = picks_of(re.findall(r'[^\s,\[\]"]+', self.pick))  # some clients send a list as its JSON
        editor = Editor(self.policy._replace(picks=picks), self.instructions or None, stats=Stats())

        def merged() -> list[FileResult]:
            results = merge(editor)
            if picks and not any(own.error for own in results):
                picks.check_all_met()
            return results

        results = merged()
        return results if self.dry_run or any(own.error for own in results) else land(results, merged, self._save)

    def _save(self, results: list[FileResult]) -> None:
        self._check_wanted()
        entry = self._write([change for own in results for change in own.changes], self.instructions or None)
        if entry and self.cancelled.is_set():  # nobody will hear of this edit
            revert(entry, all_reversed(entry.changes), self.root)

    def _write(self, changes: list[Change], instruction: str | None, *, stage: bool = False) -> Entry | None:
        with contextlib.chdir(self.root):  # a deleted file takes its empty folders along, up to the current one
            return write(changes, self.root, stage=stage, instruction=instruction, warn=self.warnings.append)

    def _check_wanted(self) -> None:
        """Call it under the lock, for which the wait may be long."""
        if self.cancelled.wait(_LAST_WORD):
            raise InputError("the call was cancelled")


class _NamingPlan(Plan):
    """Its results are named from the root."""

    def __init__(self, root: Path, editor: Editor) -> None:
        super().__init__(Listing(root_or_folder(root)), editor)
        self._root, self._mentioned = root, list[Path]()

    def mention(self, path: Path) -> None:
        self._mentioned.append(path)
        super().mention(path)

    def results(self) -> list[FileResult]:
        return _named_from(self._root, super().results(), self._mentioned)


def _named_from(root: Path, results: list[FileResult], paths: Sequence[Path]) -> list[FileResult]:
    """A result's own name starts at its worktree or at the current folder. A failed one has no path but that."""
    by_name: dict[str | None, Path] = {diff_name(path): path for path in paths}

    def named(result: FileResult) -> FileResult:
        path = result.change.path if result.change else by_name.get(result.name)
        name = path.relative_to(root).as_posix() if path else result.name
        return result._replace(name=name, source=result.source and named(result.source))

    return list(map(named, results))
