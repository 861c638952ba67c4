"""Cuts a file down to the regions in which an edit is in doubt. Only these reach the model."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from applier.align.readings import Reading
from applier.align.render import Splice
from applier.model.task import MARKER
from applier.snippet.lines import Role
from applier.syntax.scope import scope
from applier.syntax.source import BLOCK_COMMENTS, Source
from applier.text import ending_of, indent_of, margin_of, with_indent

_CONTEXT = 3  # lines that are not blank


class Variant(NamedTuple):
    """What some reading makes of one region."""

    lines: list[str]  # with their endings
    reading: Reading


class Region(NamedTuple):
    """A hunk with several possible places spans them all."""

    span: range
    code: list[str]  # with the changes made that are not in doubt
    edit: list[str]
    variants: list[Variant]  # best first

    @property
    def lead(self) -> float:
        """Of the best reading over the next one here."""
        return self.variants[1].reading.cost if len(self.variants) > 1 else float("inf")

    def lines_by(self, reading: Reading) -> list[str]:
        return spliced(reading.plan.source, self.span, reading.splices)


def find_regions(readings: list[Reading], *, whole: bool = False) -> list[Region]:
    """Around the changes on which the readings differ; around all if they never do, or if `whole`."""
    best, source = readings[0], readings[0].plan.source
    everywhere = [{*reading.splices} for reading in readings]
    disputes = [own ^ everywhere[0] for own in everywhere[1:]]
    near = [range(splice.start - _CONTEXT, splice.stop + _CONTEXT) for dispute in disputes for splice in dispute]
    # A `-` row could not be shown beside code from which its line is already gone.
    is_all_open = whole or not near or best.plan.job.has_signs
    disputes += [{own} for own in best.splices if is_all_open or any(_meet(_lines(own), lines) for lines in near)]
    touched = sorted({found for reading in readings for found in _touched(reading)})

    parts: list[tuple[range, set[int]]] = []
    for dispute in filter(None, disputes):
        beside = [_padded(source, _lines(splice), 1) for splice in dispute]
        hunks = {hunk for line, hunk in touched if any(lines.start <= line <= lines.stop for lines in beside)}
        lines = _hull([*map(_lines, dispute), *(range(line, line) for line, hunk in touched if hunk in hunks)])
        span = _hull([scope(source, lines), _padded(source, lines, _CONTEXT)])
        parts.append((_hull([span, *(_lines(own) for own in best.splices if _meet(_lines(own), span))]), hunks))
    settled = everywhere[0].difference(*disputes)
    return [_region(readings, span, sorted(hunks), settled) for span, hunks in _joined(parts)]


def _region(readings: list[Reading], span: range, hunks: list[int], settled: set[Splice]) -> Region:
    source, variants = readings[0].plan.source, dict[tuple[str, ...], Variant]()
    for reading in readings:
        lines = spliced(source, span, reading.splices)
        variants.setdefault(tuple(filter(None, map(str.rstrip, lines))), Variant(lines, reading))
    return Region(span, spliced(source, span, settled), _edit_lines(readings[0], hunks), list(variants.values()))


def spliced(source: Source, span: range, splices: Iterable[Splice]) -> list[str]:
    """These lines of the file, after the splices that lie among them."""
    lines, position = [], span.start
    for splice in sorted(own for own in splices if holds(span, own)):
        lines += [*source.raw[position : splice.start], *splice.lines]
        position = splice.stop
    return [line if ending_of(line) else line + source.ending for line in (*lines, *source.raw[position : span.stop])]


def holds(span: range, splice: Splice) -> bool:
    return span.start <= splice.start and splice.stop <= span.stop


def _lines(splice: Splice) -> range:
    return range(splice.start, splice.stop)


def _meet(one: range, other: range) -> bool:
    return one.start <= other.stop and other.start <= one.stop


def _hull(ranges: list[range]) -> range:
    return range(min(lines.start for lines in ranges), max(lines.stop for lines in ranges))


def _padded(source: Source, lines: range, count: int) -> range:
    start, stop = lines.start, lines.stop
    for _ in range(count):
        start, stop = max(source.above_blanks(start) - 1, 0), min(source.below_blanks(stop) + 1, len(source))
    return range(start, stop)


def _touched(reading: Reading) -> Iterator[tuple[int, int]]:
    """(A position in the file, the hunk that has a row there)."""
    plan, hunk_of = reading.plan, reading.plan.snippet.hunk_of
    yield from ((line + side, hunk_of[row]) for row, line in plan.change.anchors for side in (0, 1))
    yield from ((position, hunk_of[row]) for row, position in plan.position_of.items())


def _joined(parts: list[tuple[range, set[int]]]) -> list[tuple[range, set[int]]]:
    joined: list[tuple[range, set[int]]] = []
    for span, hunks in sorted(parts, key=lambda part: part[0].start):
        if joined and _meet(joined[-1][0], span):
            earlier, others = joined.pop()
            span, hunks = _hull([earlier, span]), hunks | others
        joined.append((span, hunks))
    return joined


def _edit_lines(reading: Reading, hunks: list[int]) -> list[str]:
    """The hunks as the reader cleaned them: at the depth of their place, with one spelling of the marker, no labels."""
    source, snippet = reading.plan.source, reading.plan.snippet
    opener = next(iter(source.language.comments), "#")
    marker = f"{opener} {MARKER} {BLOCK_COMMENTS.get(opener, '')}".rstrip()
    depths = reading.indentation.depths
    lines = []
    for index in hunks:
        hunk = snippet.hunks[index]
        shift = next((depths[row] - snippet.indents[row] for row in snippet.filled(hunk) if row in depths), 0)
        before = [row for row in snippet.rows[: hunk.start] if row.role is Role.MARKER][-1:] * (index - 1 not in hunks)
        after = [row for row in snippet.rows[hunk.stop :] if row.role is Role.MARKER][:1]
        for row in (*before, *snippet.rows[hunk.start : hunk.stop], *after):
            text = margin_of(row.text) + marker if row.role is Role.MARKER else row.text
            text = with_indent(text, indent_of(text) + max(shift, 0), tabs=source.uses_tabs) if shift and text else text
            lines += (
                [] if row.role is Role.NOTE else [f"{row.sign.value.strip() * (not row.is_blank)}{text}{source.ending}"]
            )
    # An indented start is no file's, and its margin would share a token with the prompt's newline on a server.
    is_indented = bool(lines) and lines[0].startswith((" ", "\t"))
    return [marker + source.ending, *lines[MARKER in lines[0] :]] if is_indented else lines
