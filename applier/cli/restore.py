"""`apply-edit restore`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from applier.cli import report, settings
from applier.cli.check import TO_ALLOW, as_argument, as_refusal, base_or_default
from applier.errors import ApplyEditError
from applier.hook.overwritten import Overwritten, find_overwritten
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
    base = base_or_default(base)
    found = list(find_overwritten(Path.cwd(), files, base=base, staged=staged))
    if not found:
        return report.report([], as_json=as_json)
    from applier.worktree.write import write

    # Files with the same settings share a loaded model.
    stats, decoder_for = Stats(), cache(lambda options: Decoder(replace(options, download=False)))
    results = [_restored(repository, own, flags, decoder_for, stats) for repository, own in found]
    # Each file is its own edit: one that is refused does not hold the others back.
    made = [(own, result.change) for (_, own), result in zip(found, results) if result.change]
    if not dry_run:
        write([Change(own.path, own.on_disk, change.after) for own, change in made], Path.cwd(), warn=report.say)
    code = report.report(results, as_json=as_json, stats=stats, named=True)
    for (_, own), result in zip(found, results) if not as_json else ():
        if advice := _advice(own, result, base or "HEAD", dry_run=dry_run):
            report.say(f"{result.name}: {advice}")
    return code or (report.REFUSED if dry_run or any(own.staged for _, own in found) else 0)


def _restored(
    repository: Repository,
    found: Overwritten,
    flags: dict[str, Any],
    decoder_for: Callable[[DecodeOptions], Decoder],
    stats: Stats,
) -> FileResult:
    """Its change starts at the last whole version, since that is the diff to review."""
    from applier.hook.losses import check_restored
    from applier.snippet.whole import as_snippet
    from applier.worktree.editor import Editor
    from applier.worktree.textfile import TextFile, decode_snippet, readable

    name = diff_name(found.path)
    if found.on_disk is None or found.whole is None or found.is_being_merged:
        return FileResult(name, error=as_refusal(found))
    try:
        editor = Editor(settings.for_merging(flags, found.path.parent, decoder_for), stats=stats)
        version = repository.checked_out(found.whole)
        snippet = as_snippet(TextFile.decode(version, name).read_snippet(decode_snippet(found.on_disk)), name)
        result = editor.edit(found.path, name, version, [snippet])
        if change := result.change:
            whole, merged = (readable(data or b"", change.encoding) for data in (change.before, change.after))
            check_restored(whole, merged, name, found.losses)
        return result
    except ApplyEditError as error:
        return FileResult(name, error=error)


def _advice(found: Overwritten, result: FileResult, base: str, *, dry_run: bool) -> str | None:
    if found.on_disk is None or found.whole is None or found.is_being_merged:
        return None
    if result.error:
        line = found.losses[0].line
        whole = f"git show {found.whole.id[:12]}"
        return f"it is still a lazy snippet (line {line}); `{whole}` prints its last whole version. {TO_ALLOW}."
    version = "the staged version" if found.whole_is_staged else base
    then = f", then `git add {as_argument(found.path)}`" if found.staged else ""
    if dry_run:
        return f"a lazy snippet, which would be merged into {version}"
    if result.status == "unchanged":
        return f"restored, and now as in {version}. If the change was meant, run `apply-edit undo`. {TO_ALLOW}."
    return f"restored: the snippet is merged into {version}. Review it{then}"
