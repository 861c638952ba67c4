"""`apply-edit restore`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from applier.cli import report, settings
from applier.cli.check import TO_ALLOW, as_argument, as_refusal, obstacle
from applier.errors import ApplyEditError
from applier.hook.overwritten import Overwritten, Span, find_overwritten
from applier.hook.versions import Versions
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.model.stats import Stats
from applier.worktree.change import Change
from applier.worktree.git import Repository
from applier.worktree.places import diff_name
from applier.worktree.results import FileResult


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
    stats, decoder_for = Stats(), cache(lambda options: Decoder(replace(options, download=False)))
    results = [_restored(repository, own, span, flags, decoder_for, stats) for repository, own in found]
    # Each file is its own edit: one that is refused does not hold the others back.
    made = [(own, result.change) for (_, own), result in zip(found, results) if result.change]
    if not dry_run:
        write([Change(own.path, own.on_disk, change.after) for own, change in made], Path.cwd(), warn=report.say)
    code = report.report(results, as_json=as_json, stats=stats, named=True)
    for (repository, own), result in zip(found, results) if not as_json else ():
        if advice := _advice(repository, own, result, dry_run=dry_run):
            report.say(f"{result.name}: {advice}")
    return code or (report.REFUSED if dry_run or any(own.staged for _, own in found) else 0)


def _restored(
    repository: Repository,
    found: Overwritten,
    span: Span,
    flags: dict[str, Any],
    decoder_for: Callable[[DecodeOptions], Decoder],
    stats: Stats,
) -> FileResult:
    from applier.hook.replay import Replay
    from applier.worktree.editor import Editor

    name = diff_name(found.path)
    if found.on_disk is None or found.whole is None or obstacle(found):
        return FileResult(name, error=as_refusal(found, span))
    try:
        editor = Editor(settings.for_merging(flags, found.path.parent, decoder_for), stats=stats)
        return Replay(found, name, Versions(repository, ()), editor).restored(found.whole, found.on_disk)
    except ApplyEditError as error:
        return FileResult(name, error=error)


def _advice(repository: Repository, found: Overwritten, result: FileResult, *, dry_run: bool) -> str | None:
    if found.on_disk is None or found.whole is None or obstacle(found):
        return None
    if result.error:
        line = found.losses[0].line
        whole = Versions(repository, ()).how_to_print(found.whole)
        return f"it is still a lazy snippet (line {line}); `{whole}` prints its last whole version. {TO_ALLOW}."
    committed = "its last whole version" if found.committed.snippets else "HEAD"
    version = committed if found.whole == found.committed.whole else "the staged version"
    then = f", then `git add {as_argument(found.path)}`" if found.staged else ""
    if dry_run:
        return f"a lazy snippet, which would be merged into {version}"
    if result.status == "unchanged":
        return f"restored, and now as in {version}. If the change was meant, run `apply-edit undo`. {TO_ALLOW}."
    return f"restored: the snippet is merged into {version}. Review it{then}"
