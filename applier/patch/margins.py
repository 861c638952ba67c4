"""A hunk that quotes the file at another depth, or in other units."""

from applier.patch.rows import has, new_side
from applier.patch.target import Target
from applier.snippet.lines import Line, Sign
from applier.text import indent_of, indent_step, margin_of, with_indent


def reindented(rows: list[Line], target: Target) -> list[Line] | None:
    """With the added rows indented as the file needs. None unless the old rows show how."""
    quoted = [(row.text, target.lines[row.hint]) for row in rows if row.is_filled and row.hint is not None]
    pairs = sorted({(margin_of(text), margin_of(line)) for text, line in quoted}, key=lambda pair: indent_of(pair[0]))
    if all(one == other for one, other in pairs):
        return rows
    (least, own), known = pairs[0], dict(pairs)
    margins = [margin_of(row.text) for row in new_side(rows) if row.is_filled]
    if not has(rows, Sign.CONTEXT) and min(margins, key=indent_of, default=own) == own != least:
        return rows  # only the old side was misquoted
    if len(known) < len(pairs) or any(abs(indent_of(one) - indent_of(other)) == 1 for one, other in pairs):
        return None  # one column is a diff's lost margin
    scale = _scale(rows, pairs, target)
    tabs = "\t" in "".join(known.values()) or (not any(known.values()) and target.source.uses_tabs)
    for margin in set(margins) - known.keys():
        if scale is None:
            return None
        deeper, fraction = divmod((indent_of(margin) - indent_of(least)) * scale[0], scale[1])
        if fraction or indent_of(own) + deeper < 0:
            return None
        known[margin] = with_indent("", indent_of(own) + deeper, tabs=tabs)
    return [
        row._replace(text=known[margin_of(row.text)] + row.text.lstrip(" \t"))
        if row.sign is Sign.ADD and row.is_filled
        else row
        for row in rows
    ]


def _scale(rows: list[Line], pairs: list[tuple[str, str]], target: Target) -> tuple[int, int] | None:
    """So many of the file's columns for so many of the hunk's."""
    (least, own), *others = [(indent_of(one), indent_of(other)) for one, other in pairs]
    if scales := [(other - own, one - least) for one, other in others if one > least]:
        return scales[0] if all(files * scales[0][1] == hunks * scales[0][0] for files, hunks in scales) else None
    step = indent_step(sorted({indent_of(row.text) for row in rows if row.is_filled}))
    is_in_units = step and least and least * target.source.step == own * step
    return (target.source.step, step) if is_in_units else (1, 1)
