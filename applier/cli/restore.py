"""`apply-edit restore`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from applier.cli import report, settings
from applier.cli.check import TO_ALLOW, as_argument, as_refusal, obstacle
from applier.errors import ApplyEditError, Reason, Refused
from applier.hook.overwritten import Overwritten, Span, find_overwritten
from applier.hook.versions import Versions
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.model.stats import Stats
from applier.worktree.change import Change
from applier.worktree.git import Repository
from applier.worktree.places import diff_name
from applier.worktree.results import FileResult

if TYPE_CHECKING:
    from applier.hook.journalled import Journalled


def run(
    files: list[Path],
    *,
    base: str | None = None,
    staged: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
    **flags: Any,
) -> int:
    span = Span.of_hook(base)
    found = list(find_overwritten(Path.cwd(), files, span, staged=staged, to_mend=True))
    if not found:
        return report.report([], as_json=as_json)
    from applier.worktree.write import write

    # Files with the same settings share a loaded model.
    stats, decoder_for = Stats(), cache(lambda options: Decoder(replace(options or DecodeOptions(), download=False)))
    newer = [_newer(repository, own) for repository, own in found]
    results = [
        _restored(repository, own, ours, span, flags, decoder_for, stats)
        for (repository, own), ours in zip(found, newer)
    ]
    # Each file is its own edit: one that is refused does not hold the others back.
    made = [(own, result.change) for (_, own), result in zip(found, results) if result.change]
    if not dry_run:
        results = [_with_copy(*own, ours, result) for own, ours, result in zip(found, newer, results)]
        write([Change(own.path, own.on_disk, change.after) for own, change in made], Path.cwd(), warn=report.say)
    code = report.report(results, as_json=as_json, stats=stats, named=True)
    for (repository, own), ours, result in zip(found, newer, results) if not as_json else ():
        if advice := _advice(repository, own, ours, result, dry_run=dry_run):
            report.say(f"{result.name}: {advice}")
    return code or (report.REFUSED if dry_run or any(own.staged for _, own in found) else 0)


def _newer(repository: Repository, found: Overwritten) -> "Journalled | None":
    from applier.hook.journalled import newer_version

    return newer_version(found, found.whole, Versions(repository, ())) if found.whole and not obstacle(found) else None


def _restored(
    repository: Repository,
    found: Overwritten,
    newer: "Journalled | None",
    span: Span,
    flags: dict[str, Any],
    decoder_for: Callable[[DecodeOptions | None], Decoder],
    stats: Stats,
) -> FileResult:
    from applier.hook.replay import Replay
    from applier.worktree.editor import Editor

    name = diff_name(found.path)
    if found.on_disk is None or found.whole is None or obstacle(found):
        return FileResult(name, error=as_refusal(found, span))
    try:
        editor = Editor(settings.for_merging(flags, found.path.parent, decoder_for), stats=stats)
        replay = Replay(found, name, Versions(repository, ()), editor)
        result = replay.restored(found.whole, found.on_disk, newer.data if newer else None)
        if newer and not newer.is_sure and result.change:
            plain = replay.restored(found.whole, found.on_disk)
            return plain if plain.change and plain.change.after == result.change.after else _in_doubt(name)
        return result
    except ApplyEditError as error:
        return FileResult(name, error=error)


def _in_doubt(name: str) -> FileResult:
    problem = "the journal has an edit of this file that git lacks, and that may have been discarded since"
    remedy = "Move the snippet aside, put back the version that you want, and apply the snippet with `apply-edit FILE`"
    return FileResult(name, error=Refused(Reason.CONFLICT, problem, remedy=remedy))


def _with_copy(
    repository: Repository, found: Overwritten, newer: "Journalled | None", result: FileResult
) -> FileResult:
    """No command prints the journal's version, so a refusal names a copy of it."""
    from applier.worktree.kept import set_aside

    if not (newer and isinstance(refusal := result.error, Refused)):
        return result
    try:
        copy = set_aside(found.path, newer.data, repository.root)
    except OSError:
        return result
    return result._replace(error=refusal.with_remark(f"the version that apply-edit last wrote is in {copy}"))


def _advice(
    repository: Repository, found: Overwritten, newer: "Journalled | None", result: FileResult, *, dry_run: bool
) -> str | None:
    if found.on_disk is None or found.whole is None or obstacle(found):
        return None
    if result.error:
        line = found.losses[0].line
        whole = Versions(repository, ()).how_to_print(found.whole)
        which = "the last whole version that git has" if newer else "its last whole version"
        return f"it is still a lazy snippet (line {line}); `{whole}` prints {which}. {TO_ALLOW}."
    committed = "its last whole version" if found.committed.snippets else "HEAD"
    version = committed if found.whole == found.committed.whole else "the staged version"
    version = "the version that apply-edit last wrote" if newer and newer.is_sure else version
    then = f", then `git add {as_argument(found.path)}`" if found.staged else ""
    if dry_run:
        return f"a lazy snippet, which would be merged into {version}"
    if result.status == "unchanged":
        return f"restored, and now as in {version}. If the change was meant, run `apply-edit undo`. {TO_ALLOW}."
    return f"restored: the snippet is merged into {version}. Review it{then}"
