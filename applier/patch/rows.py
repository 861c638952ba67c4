"""A hunk's signed rows, and its two sides."""

from itertools import takewhile

from applier.snippet.lines import Line, Sign


def old_side(rows: list[Line]) -> list[Line]:
    return [row for row in rows if row.sign is not Sign.ADD]


def new_side(rows: list[Line]) -> list[Line]:
    return [row for row in rows if row.sign is not Sign.DELETE]


def text_of(rows: list[Line]) -> str:
    return "".join(f"{row.text}\n" for row in rows)


def sides(rows: list[Line]) -> tuple[str, str]:
    return text_of(old_side(rows)), text_of(new_side(rows))


def has(rows: list[Line], sign: Sign) -> bool:
    return any(row.sign is sign and row.is_filled for row in rows)


def leading_context(rows: list[Line]) -> list[Line]:
    return list(takewhile(lambda row: row.sign is Sign.CONTEXT, rows))


def signed(line: Line) -> Line:
    """A line of a diff. Editors strip the space off blank context, and models off other context too."""
    if line.text[:1] in ("+", "-", " "):
        return line._replace(text=line.text[1:], sign=Sign(line.text[0]))
    return line._replace(sign=Sign.CONTEXT)


def rows_of(text: str, number: int) -> list[Line]:
    return [Line(own, number) for own in text.removesuffix("\n").split("\n")] if text else []


def compared(old: list[Line], new: list[Line]) -> list[Line]:
    """Two versions of some lines, as a diff's rows."""
    from rapidfuzz.distance import Indel  # slow to import, and a diff has its rows already

    rows = []
    for step in Indel.opcodes(*([line.as_sent for line in own] for own in (old, new))):
        sign = Sign.CONTEXT if step.tag == "equal" else Sign.DELETE
        rows += [line._replace(sign=sign) for line in old[step.src_start : step.src_end]]
        if step.tag != "equal":
            rows += [line._replace(sign=Sign.ADD) for line in new[step.dest_start : step.dest_end]]
    return rows
