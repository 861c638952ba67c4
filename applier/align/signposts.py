"""Where the words of the markers around them put new rows: `# ... load and save unchanged ...`."""

import re
from collections.abc import Iterator

from applier.align.job import Job
from applier.align.plan import Anchor, Facts, facts
from applier.snippet.intent import mentions, stems
from applier.snippet.lines import Line, Role
from applier.syntax.outline import NO_LINE, Outline

MARKER_WORDS = stems("existing code rest of the and other previous remains same unchanged content section")

Place = tuple[int, int, Facts]  # position, depth


def signposted(job: Job, above: Anchor, below: Anchor, header: int, rows: list[int]) -> Iterator[Place]:
    source, snippet = job.source, job.snippet
    before, after = snippet.row_before(rows[0]), snippet.row_after(rows[-1])
    depth = snippet.indents[header] + job.shift(*above)
    if not any(map(_describes, (before, after))):
        return
    parent = snippet.parents[header]
    block = job.counterpart(parent, *above) if NO_LINE < parent <= above.row else NO_LINE
    stop = below.line if block == NO_LINE else min(below.line, source.ends[block] + 1)
    lines = [line for line in range(above.line + 1, stop) if source.indents[line] == depth]
    lines = [line for line in lines if source.is_code(line) and source.ends[line] < stop]
    if header in snippet.definitions:
        if named := _named(job, before, lines):
            yield source.ends[named[-1]] + 1, depth, facts("float", after_what_a_marker_names=1)
        if named := _named(job, after, lines):
            yield source.above_blanks(source.start(named[0])), depth, facts("float", before_what_a_marker_names=1)
    start = _start(snippet, header)
    like = [line for line in lines if _start(source, line) == start]
    if like and _describes(before) and not snippet.is_function(header) and not source.language.prose:
        end = source.previous_code(source.ends[like[-1]] + 1) + 1
        yield end, depth, facts("float", after_its_like=1, after_its_like_in_shown_block=block != NO_LINE)


def _describes(row: Line | None) -> bool:
    return row is not None and row.role is Role.MARKER and row.describes


def _named(job: Job, marker: Line | None, lines: list[int]) -> list[int]:
    """A section is called by any word of its heading."""
    if not marker or not _describes(marker):
        return []
    definitions, words = job.source.definitions, stems(marker.text) - MARKER_WORDS
    names = {line: definitions[line].short_name for line in lines if line in definitions}
    if job.source.language.prose:
        return [line for line, name in names.items() if any(map(str.isalpha, words & stems(name)))]
    return [line for line, name in names.items() if mentions(marker.text, name) and stems(name) & words]


def _start(outline: Outline, index: int) -> list[str]:
    """Two lines of one kind begin with the same two words or signs, such as `CREATE INDEX`, a key aside."""
    key, name = outline.keys[index], outline.head(index)
    key = key.replace(name, "", 1) if name and index not in outline.definitions else key
    return re.findall(r"\w+|[^\w\s]+", key)[:2]
