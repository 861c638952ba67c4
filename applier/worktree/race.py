"""Lands an edit although its files changed during the merge, if it takes back nothing of that change."""

from collections import Counter
from collections.abc import Callable

from applier.diff import changes
from applier.errors import Reason, Refused
from applier.text import bare_lines
from applier.worktree.change import Change
from applier.worktree.lock import locked
from applier.worktree.results import FileResult
from applier.worktree.textfile import readable

_TRIES = 3  # under the lock, only a program that does not take it can come between


def land(
    first: list[FileResult], merge_again: Callable[[], list[FileResult]], save: Callable[[list[FileResult]], None]
) -> list[FileResult]:
    """Returns what was saved."""
    results, tries = first, _TRIES
    with locked(own.change.path for own in first if own.change and not own.change.is_empty):
        while True:
            try:
                save(results)
                return results
            except Refused as refusal:
                tries -= 1
                if refusal.reason is not Reason.CHANGED or not tries:
                    raise
                results = merge_again()
                if any(own.error for own in results) or not _lines_edited(results) <= _lines_edited(first):
                    raise


def _lines_edited(results: list[FileResult]) -> Counter[tuple[str | None, str, str]]:
    return Counter((own.name, *edit) for own in results if own.change for edit in _edits(own.change))


def _edits(change: Change) -> list[tuple[str, str]]:
    """Blank lines and a list's commas follow their neighbours, and may differ between two merges of one edit."""
    old, new = (
        [line.rstrip(", \t") for line in bare_lines(readable(data or b"", change.encoding)) if line.strip()]
        for data in (change.before, change.after)
    )
    found = [("creates", "")] * (change.before is None)
    for old_start, old_stop, start, stop in changes(old, new):
        found += [*(("-", line) for line in old[old_start:old_stop]), *(("+", line) for line in new[start:stop])]
    return found
