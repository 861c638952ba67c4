"""`apply-edit FILE [SNIPPET]` and `apply-edit < reply.md`."""

import os
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from applier import limits
from applier.cli import report, settings
from applier.cli.shortcut import COMMANDS
from applier.errors import ApplyEditError, InputError
from applier.merge import picks_of
from applier.model.decoder import Decoder
from applier.worktree.editor import Editor
from applier.worktree.files import read_bytes, read_file
from applier.worktree.places import diff_name, real
from applier.worktree.results import FileResult
from applier.worktree.textfile import decode_snippet

if TYPE_CHECKING:
    from applier.reply.routing import Skipped
    from applier.worktree.journal import Entry

_NO_SNIPPET = "no snippet: name its file, or pipe it in"
_NO_REPLY = "name a FILE and a SNIPPET, or pipe in a whole reply (see --help)"


def run(
    file: Path | None = None,
    snippet: str = "-",
    *,
    dry_run: bool = False,
    output: Path | None = None,
    instruction: str | None = None,
    pick: Sequence[str] | None = None,
    interactive: bool = False,
    test: str | None = None,
    stage: bool = False,
    create: bool = False,
    base: str | None = None,
    as_json: bool = False,
    stats: bool = False,
    stream: bool = False,
    **flags: Any,
) -> int:
    if test is not None and not test.strip():
        raise InputError("--test needs a command")
    file, progress = None if str(file) == "-" else file, report.Progress()
    decoder = partial(Decoder, on_text=progress.stream if stream else None, on_progress=progress.update)
    policy = settings.for_merging(flags, Path(os.path.abspath(file)).parent if file else Path.cwd(), decoder)
    editor, name = Editor(policy, instruction, base), diff_name(real(file)) if file else None
    if as_json or stats or not file:  # a reply's progress counts the tokens of all its files
        from applier.model.stats import Stats

        editor.stats = Stats()
    if not file:
        from applier.worktree.ahead import Ahead

        editor.ahead = Ahead()
    skipped: list[Skipped] = []
    given = cache(partial(_read, snippet, _NO_SNIPPET if file else _NO_REPLY))

    def edited() -> list[FileResult]:
        if file and name and create:
            from applier.worktree.sent import edit_or_create

            return [edit_or_create(real(file), name, given(), editor)]
        if file and name:  # the file first: a snippet that is still on its way was written for what it holds now
            return [editor.edit(real(file), name, read_file(file), [given()])]
        from applier.reply.files import edit_by_reply

        found, skipped[:] = edit_by_reply(given(), Path.cwd(), editor)
        return found

    def merged(chosen: Sequence[str] = ()) -> list[FileResult]:
        editor.policy = policy._replace(picks=picks_of([*(pick or ()), *chosen]))
        try:
            found = edited()
        finally:
            progress.clear()
        if editor.policy.picks and _are_sound(found):
            editor.policy.picks.check_all_met()
        return found

    saver, outcome = _Saver(output, instruction, dry_run, stage, is_tested=bool(test) and not dry_run), None
    try:
        if interactive:
            from applier.cli import review, terminal

            with terminal.opened() as opened:
                results = review.Review(opened).land(merged, saver.save)
        elif _are_sound(results := merged()) and dry_run:
            saver.save(results)
        elif _are_sound(results):
            from applier.worktree.race import land

            results = land(results, merged, saver.save)
        if test and _are_sound(results):
            results, outcome = saver.tested(test, results, as_json=as_json)
    except ApplyEditError as error:
        results = [FileResult(name, error=_with_hint(error, file))]
    is_void = saver.entry and outcome and all(result.status == "unchanged" for result in results)
    why = "the test has taken the edit back" if is_void else "the edit is already applied"
    code = report.report(
        results, as_json=as_json, stats=editor.stats, skipped=skipped, named=not file, can_pick=not interactive,
        unchanged=why + ", and nothing was staged" * stage, test=outcome,
    )  # fmt: skip
    if stats and editor.stats and code != report.USAGE:
        report.print_stats(editor.stats)
    return code


def _with_hint(error: ApplyEditError, file: Path | None) -> ApplyEditError:
    """For a FILE that is not there. A mistyped command arrives here as one."""
    if not file or os.path.lexists(file) or not isinstance(error, InputError) or file.name not in str(error):
        return error
    from difflib import get_close_matches

    close = [] if file.suffix else get_close_matches(str(file), COMMANDS, 1, 0.7)
    hint = f"Did you mean `apply-edit {close[0]}`?" if close else "With --create it may be new"
    return InputError(f"{error}. {hint}")


def _are_sound(results: list[FileResult]) -> bool:
    return not any(result.error for result in results)


def _read(name: str, complaint: str) -> str | bytes:
    most = limits.PATCH_BYTES + 1
    if name != "-":
        return decode_snippet(read_bytes(Path(name), most))
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(complaint)
    return decode_snippet(sys.stdin.buffer.read(most))


class _Saver:
    def __init__(
        self, output: Path | None, instruction: str | None, dry_run: bool, stage: bool, *, is_tested: bool
    ) -> None:
        self.output, self.instruction = output, instruction
        self.dry_run, self.stage, self.is_tested = dry_run, stage, is_tested
        self.entry: Entry | None = None  # of what was written

    def save(self, results: list[FileResult]) -> None:
        changes = [change for result in results for change in result.changes]
        if self.output and any(_is_same_file(self.output, change.path) for change in changes):
            raise InputError("--output names the file that is being edited")
        if self.output and self.is_tested:  # the test may yet change the diff, or void it
            _check_writable(self.output)
        else:
            self._save_diff(results)
        if not self.dry_run:
            from applier.worktree.write import write

            self.entry = write(changes, Path.cwd(), stage=self.stage, instruction=self.instruction, warn=report.say)
        elif self.stage:
            from applier.worktree.staging import Staging

            Staging([change for change in changes if not change.is_empty])  # it refuses as the real run would

    def tested(
        self, command: str, results: list[FileResult], *, as_json: bool
    ) -> tuple[list[FileResult], dict[str, Any] | None]:
        outcome = None
        if self.dry_run or (not self.entry and any(map(report.is_declined, results))):
            report.say("the test was not run, since nothing was written")
        else:
            from applier.cli.trial import tested

            results, outcome = tested(command, results, self.entry, as_json=as_json)
        if self.is_tested and _are_sound(results):
            try:
                self._save_diff(results)
            except InputError as error:
                raise InputError(f"the work is done, but {error}") from None
        return results, outcome

    def _save_diff(self, results: list[FileResult]) -> None:
        try:
            if self.output:
                self.output.write_bytes(b"".join(result.patch for result in results))
        except OSError as error:
            raise InputError(f"cannot write {self.output}: {error.strerror}") from None


def _check_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path if path.exists() else f"{path.parent}/.", os.W_OK):
        raise InputError(f"cannot write {path}")


def _is_same_file(one: Path, other: Path) -> bool:
    return real(one) == other or (os.path.exists(one) and os.path.exists(other) and one.samefile(other))
