"""Spacing, quotes and dropped comments are sloppy context, unless they are all that a hunk holds."""

from applier.align.commas import comma_differs
from applier.align.indent import Indentation
from applier.align.plan import Alignment, Choice
from applier.syntax.outline import Kind


def cosmetic_hunks(
    alignment: Alignment, choices: list[Choice], retyped: set[int], deleted: set[int], indentation: Indentation
) -> dict[int, tuple[set[int], set[int]]]:
    """By hunk, (rows to retype, comment lines to delete) where such a difference is all that the hunk holds."""
    source, snippet, found = alignment.source, alignment.snippet, {}

    def is_restyled(row: int) -> bool:
        new, old = snippet.lines[row].strip(), source.lines[alignment.line_of[row]].strip()
        trimmed = source.language.name == "json" or snippet.closers[row]
        return new.rstrip(",") != old.rstrip(",") if trimmed else new != old

    editing = {snippet.hunk_of[row] for row in alignment.edited_rows}
    # A writer who misquotes context beside a real edit misquotes it elsewhere too.
    if any(
        snippet.hunk_of[row] in editing
        and row not in retyped
        and is_restyled(row)
        and not comma_differs(alignment, row, line)
        for row, line in alignment.line_of.items()
    ):
        return {}
    for index, hunk in enumerate(snippet.hunks):
        rows = snippet.filled(hunk)
        if not rows or any(row not in alignment.line_of or row in retyped or snippet.sign(row).value for row in rows):
            continue
        lines = range(alignment.line_of[rows[0]], alignment.line_of[rows[-1]] + 1)
        jumps = any(choice.jumps for gap, choice in zip(alignment.gaps, choices) if gap.above.row in hunk)
        if snippet.is_path(rows) or jumps or any(line in deleted or indentation.shifts.get(line) for line in lines):
            continue
        restyled = set(filter(is_restyled, rows))
        dropped = {line for line in lines if source.kinds[line] is Kind.COMMENT and line not in alignment.row_of}
        dropped |= {
            line for line in lines if source.quoted[line] and source.is_blank(line) and dropped & {line - 1, line + 1}
        }
        if restyled or dropped:
            found[index] = restyled, dropped
    return found
