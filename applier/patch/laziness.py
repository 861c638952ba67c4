"""A patch may match exactly and still be lazy: written as it stands, its marker would take the place of code."""

from itertools import groupby

from applier.errors import Refused, marker_for_deleted_lines
from applier.snippet import markers
from applier.snippet.lines import Line, Sign
from applier.syntax.languages import Language

_FEW = 3  # lines


def is_marker(row: Line) -> bool:
    return markers.may_elide(row.text.rstrip()) and markers.ALLOW not in row.text


def adds_marker(rows: list[Line], language: Language) -> bool:
    """Whether it adds one whose words can mean nothing else. Raises Refused if any stands in place of deleted lines."""
    had = {row.text.strip() for row in rows if row.sign is Sign.DELETE}
    marks = [row for row in rows if row.sign is Sign.ADD and is_marker(row) and row.text.strip() not in had]
    for _, group in groupby(rows, lambda row: row.sign is Sign.CONTEXT) if marks else ():
        run = [row for row in group if row.is_filled]
        gone, added = (sum(row.sign is sign for row in run) for sign in (Sign.DELETE, Sign.ADD))
        for mark in (row for row in run if row in marks and gone >= added):
            heads_code = mark is not run[-1] and "..." not in mark.text
            if _is_plain(mark.text, language, is_gutted=gone >= max(_FEW, 2 * added) and not heads_code):
                raise marker_for_deleted_lines(mark.number)
    return any(markers.is_unmistakable(row.text) for row in marks)


def is_lazy_version(rows: list[Line], language: Language) -> bool:
    """Of a whole file, whose writer did not ask for the deleted lines to go."""
    try:
        return adds_marker(rows, language)
    except Refused:
        return True


def _is_plain(text: str, language: Language, *, is_gutted: bool) -> bool:
    """People write `# Other settings` too, and dots in a sentence."""
    if markers.is_unmistakable(text) or markers.is_bare_marker(text):
        return True
    is_comment = markers.comment_body(text) is not None and not (language.prose and text.startswith("#"))
    has_dots = "..." in text or (is_comment and "…" in text)
    return (is_comment and (has_dots or is_gutted)) or (has_dots and is_gutted and not language.prose)
