"""`apply-edit FILE [SNIPPET]` and `apply-edit < reply.md`."""

import os
import sys
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from applier import limits
from applier.cli import report, settings
from applier.cli.shortcut import COMMANDS
from applier.errors import ApplyEditError, InputError
from applier.model.decoder import Decoder
from applier.worktree.editor import Editor
from applier.worktree.files import read_bytes, read_file
from applier.worktree.places import diff_name, real
from applier.worktree.results import FileResult
from applier.worktree.textfile import decode_snippet

if TYPE_CHECKING:
    from applier.reply.routing import Skipped

_NO_SNIPPET = "no snippet: name its file, or pipe it in"
_NO_REPLY = "name a FILE and a SNIPPET, or pipe in a whole reply (see --help)"


def run(
    file: Path | None = None,
    snippet: str = "-",
    *,
    dry_run: bool = False,
    output: Path | None = None,
    instruction: str | None = None,
    stage: bool = False,
    create: bool = False,
    base: str | None = None,
    as_json: bool = False,
    stats: bool = False,
    stream: bool = False,
    **flags: Any,
) -> int:
    file, progress = None if str(file) == "-" else file, report.Progress()
    decoder = partial(Decoder, on_text=_show if stream else None, on_progress=None if stream else progress.update)
    policy = settings.for_merging(flags, Path(os.path.abspath(file)).parent if file else Path.cwd(), decoder)
    editor, name = Editor(policy, instruction, base), diff_name(real(file)) if file else None
    skipped: list[Skipped] = []
    given = cache(partial(_read, snippet, _NO_SNIPPET if file else _NO_REPLY))

    def merged() -> list[FileResult]:
        if file and name and create:
            from applier.worktree.sent import edit_or_create

            return [edit_or_create(real(file), name, given(), editor)]
        if file and name:  # the file first: a snippet that is still on its way was written for what it holds now
            return [editor.edit(real(file), name, read_file(file), [given()])]
        from applier.reply.files import edit_by_reply

        found, skipped[:] = edit_by_reply(given(), Path.cwd(), editor)
        return found

    try:
        results, save = merged(), partial(_save, output=output, dry_run=dry_run, stage=stage, instruction=instruction)
        is_sound = not any(result.error for result in results)
        if is_sound and dry_run:
            save(results)
        elif is_sound:
            from applier.worktree.race import land

            results = land(results, merged, save)
    except ApplyEditError as error:
        results = [FileResult(name, error=_with_hint(error, file))]
    finally:
        progress.clear()
    unchanged = "the edit is already applied" + ", and nothing was staged" * stage
    code = report.report(
        results, as_json=as_json, stats=editor.stats, skipped=skipped, unchanged=unchanged, named=not file
    )
    if stats and code != report.USAGE:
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


def _show(text: str) -> None:
    report.aside(report.printable(text))


def _read(name: str, complaint: str) -> str | bytes:
    most = limits.PATCH_BYTES + 1
    if name != "-":
        return decode_snippet(read_bytes(Path(name), most))
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(complaint)
    return decode_snippet(sys.stdin.buffer.read(most))


def _save(
    results: list[FileResult], *, output: Path | None, dry_run: bool, stage: bool, instruction: str | None
) -> None:
    changes = [change for result in results for change in result.changes]
    if output:
        if any(_is_same_file(output, change.path) for change in changes):
            raise InputError("--output names the file that is being edited")
        try:
            output.write_bytes(b"".join(result.patch for result in results))
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from None
    if not dry_run:
        from applier.worktree.write import write

        write(changes, Path.cwd(), stage=stage, instruction=instruction, warn=report.say)
    elif stage:
        from applier.worktree.staging import Staging

        Staging([change for change in changes if not change.is_empty])  # it refuses as the real run would


def _is_same_file(one: Path, other: Path) -> bool:
    return real(one) == other or (os.path.exists(one) and os.path.exists(other) and one.samefile(other))
