"""The readings of an ambiguous edit, in few enough lines that the refusal above them stays in sight."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from applier.alternatives import Choice
from applier.diff import changes
from applier.text import split_lines

_MOST_ROWS, _LEAST_EACH = 20, 5  # for all readings together, and for one
_WIDTH = 160
_NEW_SPAN = re.compile(r"^@@ -(\d+).*")


def rows_of(reading: Choice) -> list[str]:
    """Without the file's names, and without new line numbers, which differ below every difference."""
    return [_NEW_SPAN.sub(r"@@ line \1", row) for row in split_lines(reading.diff)[2:]]


def listed(readings: Sequence[Choice]) -> Iterator[str]:
    diffs = [_hunks(rows_of(reading)) for reading in readings]
    shared = [hunk for hunk in diffs[0] if len(diffs) > 1 and all(hunk in diff for diff in diffs)]
    apart = [[row for hunk in diff if hunk not in shared for row in hunk] for diff in diffs]
    most = max(_MOST_ROWS // len(readings), _LEAST_EACH)
    for at, (reading, rows) in enumerate(zip(readings, apart)):
        yield f"  reading {at + 1}, with --pick {reading.id}:"
        other = apart[0] if at else next(iter(apart[1:]), [])
        nothing = "(only what all readings change)" if shared else "(the file stays as it is)"
        for row in _shortened(rows, other, most) or [nothing]:
            yield f"    {row[:_WIDTH].rstrip()}{'...' * (len(row.rstrip()) > _WIDTH)}"
    yield "  To apply a reading, add its --pick to the same command, or choose with --interactive."


def _hunks(rows: list[str]) -> list[list[str]]:
    starts = [at for at, row in enumerate(rows) if not at or row.startswith("@@")]
    return [rows[start:stop] for start, stop in zip(starts, [*starts[1:], len(rows)])]


def _shortened(rows: list[str], other: list[str], most: int) -> list[str]:
    """The rows nearest to those that tell it from the other reading, each hunk under its first line's number."""
    signed = [at for at, row in enumerate(rows) if row.startswith(("+", "-"))]
    runs = changes(rows, other)
    telling = [at for at in signed if any(start <= at < stop for start, stop, _, _ in runs)]
    focus = telling or [start for start, stop, _, _ in runs if start == stop] or signed or [0]
    headers = [at for at, row in enumerate(rows) if row.startswith("@@")]
    body = (at for at in range(len(rows)) if at not in headers)
    kept = set(sorted(body, key=lambda at: min(abs(at - near) for near in focus))[:most])
    kept |= {max((header for header in headers if header < at), default=at) for at in kept}
    groups = groupby(range(len(rows)), kept.__contains__)
    return [row for is_kept, group in groups for row in ([rows[at] for at in group] if is_kept else ["..."])]
