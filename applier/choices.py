"""The readings that an ambiguous refusal offers, and the picks that answer it."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import groupby

from applier.alternatives import Choice
from applier.diff import changes, diff_body
from applier.errors import Reason, Refused
from applier.text import split_lines

MOST_CHOICES = 6
_LONGEST_WHOLE = 40  # lines of a diff that is shown as it is
_CONTEXT = 4
_CUT = "...\n"


def _id_of(original: str, result: str) -> str:
    """From both whole texts. By the result alone, an old pick could delete a line that was added since."""
    return sha256(f"{original}\0{result}".encode(errors="surrogatepass")).hexdigest()[:8]


def offer(original: str, results: list[str], path: str) -> tuple[Choice, ...]:
    """The first few of the results, which are best first."""
    diffs = [split_lines(diff_body(original, result, path, path)) for result in results]
    return tuple(
        Choice(_id_of(original, result), _short(rows, diffs)) for result, rows in zip(results[:MOST_CHOICES], diffs)
    )


def _short(rows: list[str], others: list[list[str]]) -> str:
    """A long diff is cut down to each place where it parts from another, since a pick settles them all."""
    if len(rows) <= _LONGEST_WHOLE:
        return "".join(rows)
    own, *rest = (["@@" if row.startswith("@@") else row for row in diff] for diff in (rows, *others))
    edges = {edge for other in rest for start, stop, _, _ in changes(own, other) for edge in (start, stop)}
    kept = {0, 1, *(at for edge in edges for at in range(edge - _CONTEXT, edge + _CONTEXT) if at >= 0)}
    kept |= set() if edges else set(range(_LONGEST_WHOLE))
    headers = [at for at, row in enumerate(rows) if row.startswith("@@")]
    kept |= {max((header for header in headers if header <= at), default=0) for at in kept if at < len(rows)}
    runs = groupby(range(len(rows)), kept.__contains__)
    return "".join("".join(rows[at] for at in run) if is_kept else _CUT for is_kept, run in runs)


class Picks:
    """The ids that a caller has picked. Each must be met by a reading of some file."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids, self._met = {own.strip().lower() for own in ids}, set[str]()

    def meets(self, original: str, result: str) -> bool:
        found = self._ids & {_id_of(original, result)}
        self._met |= found
        return bool(found)

    def check_all_met(self) -> None:
        """After the last file. It starts afresh, for an edit that is merged again."""
        stale, self._met = self._ids - self._met, set()
        if stale:
            problem = f"no reading has the id {min(stale)}: the file or the edit is not what it was"
            raise Refused(Reason.CHANGED, problem, remedy="Send the edit again with no pick")
