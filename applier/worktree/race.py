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
    with locked(change.path for own in first for change in own.changes if not change.is_empty):
        while True:
            try:
                save(results)
                return results
            except Refused as refusal:
                tries -= 1
                if refusal.reason is not Reason.CHANGED or not tries:
                    raise
                results = merge_again()
                earlier = {own.name: own.change for own in first}
                if any(own.error or not _is_same_edit(earlier.get(own.name), own.change) for own in results):
                    raise


def _is_same_edit(first: Change | None, second: Change | None) -> bool:
    """Blank lines and a list's commas follow their neighbours and may differ, unless that brings back what has gone."""
    if first is None or second is None:
        return second is None
    if (first.before, first.after) == (second.before, second.after):
        return True
    if first.after is None or (second.before is None and first.before is not None):
        return False
    base, ours, now, merged = (
        bare_lines(readable(data or b"", own.encoding)) for own in (first, second) for data in (own.before, own.after)
    )
    brought_back = (_added(now, merged) - _added(base, ours)) & _added(now, base)
    base, ours, now, merged = (
        [line.rstrip(", \t") for line in lines if line.strip()] for lines in (base, ours, now, merged)
    )
    return not brought_back and _added(now, merged) <= _added(base, ours) and _added(merged, now) <= _added(ours, base)


def _added(old: list[str], new: list[str]) -> Counter[str]:
    return Counter(line for _, _, start, stop in changes(old, new) for line in new[start:stop])
