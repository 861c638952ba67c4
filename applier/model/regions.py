"""Cuts a file down to the regions that an edit touches. Only these reach the model."""

from typing import NamedTuple

from applier.align.decide import THRESHOLDS
from applier.align.readings import Reading
from applier.align.render import Splice
from applier.snippet.lines import Role
from applier.syntax.scope import scope
from applier.syntax.source import BLOCK_COMMENTS, Source
from applier.text import chomp, indent_of, margin_of, with_indent, without_blanks

ELISION = "⋮\n"  # between the separate stretches of one region
_CONTEXT = 2


class Variant(NamedTuple):
    """What some reading makes of one region."""

    text: str
    cost: float  # above the best reading's
    splices: tuple[Splice, ...]
    reading: Reading


class Region(NamedTuple):
    """Texts are as the model sees them, with `\\n` endings. A hunk with several possible places spans them all."""

    spans: tuple[range, ...]
    code: str
    edit: str
    first_row: int
    variants: tuple[Variant, ...]  # best first

    @property
    def is_tie(self) -> bool:
        """Twin places, with next to nothing to tell them apart. A model would only guess."""
        best = self.variants[0].reading
        return any(cost < THRESHOLDS["tie"] and best.is_elsewhere(other) for _, cost, _, other in self.variants[1:])


def find_regions(source: Source, readings: list[Reading]) -> list[Region]:
    snippet = readings[0].plan.snippet
    touched = {found for reading in readings for found in _touched(reading)}
    spans = _merged([_padded(source, lines) for lines in _merged([lines for lines, _ in touched], _CONTEXT)], 0)
    hunks = [{hunk for lines, hunk in touched if hunk is not None and _holds(span, lines)} for span in spans]
    splices = [[_within(reading, span) for span in spans] for reading in readings]

    links = [{index for index, own in enumerate(hunks) if hunk in own} for hunk in range(len(snippet.hunks))]
    # Where one other reading differs in several places, those places stand or fall together.
    links += [{index for index, own in enumerate(other) if own != splices[0][index]} for other in splices[1:]]
    shown = [index for index, own in enumerate(hunks) if own] or [0]
    links += [
        {index, min(shown, key=lambda other: abs(other - index))} for index in range(len(spans)) if not hunks[index]
    ]

    regions = []
    for group in _connected(links):
        own_spans = tuple(spans[index] for index in group)
        variants: dict[str, Variant] = {}
        for reading, by_span in zip(readings, splices):
            own = tuple(splice for index in group for splice in by_span[index])
            text = region_text(source, own_spans, own)
            variants.setdefault(without_blanks(text), Variant(text, reading.cost - readings[0].cost, own, reading))
        own_hunks = sorted({hunk for index in group for hunk in hunks[index]})
        first_row = snippet.hunks[own_hunks[0]].start if own_hunks else 0
        code, edit = region_text(source, own_spans, ()), _edit_text(source, readings[0], own_hunks)
        regions.append(Region(own_spans, code, edit, first_row, tuple(variants.values())))
    return regions


def _touched(reading: Reading) -> list[tuple[range, int | None]]:
    """(Lines, the hunk that quotes or edits them)."""
    hunk_of = reading.plan.snippet.hunk_of
    found: list[tuple[range, int | None]] = [(range(s.start, s.stop), None) for s in reading.splices]
    found += [(range(anchor.line, anchor.line + 1), hunk_of[anchor.row]) for anchor in reading.plan.change.anchors]
    found += [(range(position, position), hunk_of[row]) for row, position in reading.plan.position_of.items()]
    return found


def _holds(span: range, lines: range) -> bool:
    return span.start <= lines.start and lines.stop <= span.stop


def _within(reading: Reading, span: range) -> list[Splice]:
    return [splice for splice in reading.splices if _holds(span, range(splice.start, splice.stop))]


def _padded(source: Source, lines: range) -> range:
    whole = scope(source, lines)
    return range(
        max(min(whole.start, lines.start - _CONTEXT), 0), min(max(whole.stop, lines.stop + _CONTEXT), len(source))
    )


def _merged(ranges: list[range], slack: int) -> list[range]:
    merged: list[range] = []
    for lines in sorted(ranges, key=lambda lines: (lines.start, lines.stop)):
        if merged and lines.start <= merged[-1].stop + slack:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, lines.stop))
        else:
            merged.append(lines)
    return merged


def _connected(links: list[set[int]]) -> list[list[int]]:
    groups: list[set[int]] = []
    for link in filter(None, links):
        groups = [group for group in groups if not group & link] + [link.union(*(g for g in groups if g & link))]
    return sorted(map(sorted, groups))


def region_text(source: Source, spans: tuple[range, ...], splices: tuple[Splice, ...]) -> str:
    stretches = []
    for span in spans:
        lines, position = [], span.start
        for splice in splices:
            if _holds(span, range(splice.start, splice.stop)):
                lines += [*source.lines[position : splice.start], *map(chomp, splice.lines)]
                position = splice.stop
        stretches.append("".join(f"{line}\n" for line in (*lines, *source.lines[position : span.stop])))
    return ELISION.join(stretches)


def splices_for(source: Source, region: Region, text: str) -> tuple[Splice, ...] | None:
    """Free text in place of a region. A line that the region had keeps its own ending."""
    stretches = text.split(ELISION)
    if len(stretches) != len(region.spans):
        return None
    splices = []
    for span, stretch in zip(region.spans, stretches):
        raw = {source.lines[line]: source.raw[line] for line in span}
        lines = stretch.removesuffix("\n").split("\n") if stretch else []
        splices.append(Splice(span.start, span.stop, tuple(raw.get(line, line + source.ending) for line in lines)))
    return tuple(splices)


def _edit_text(source: Source, reading: Reading, hunks: list[int]) -> str:
    """The hunks as the reader cleaned them: at the depth of their place, with one spelling of the marker, no labels."""
    snippet = reading.plan.snippet
    opener = next(iter(source.language.comments), "#")
    marker = f"{opener} ... existing code ... {BLOCK_COMMENTS.get(opener, '')}".rstrip()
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
            lines += [] if row.role is Role.NOTE else [f"{row.sign.value.strip()}{text}\n"]
    return "".join(lines)
