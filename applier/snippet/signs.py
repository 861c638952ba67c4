"""`+` and `-` before a snippet's lines become their signs, where they are not content."""

import re
from collections import Counter
from itertools import accumulate, groupby, pairwise

from applier.errors import Reason, Refused, marker_for_deleted_lines
from applier.snippet import markers
from applier.snippet.intent import Intent
from applier.snippet.lines import Line, Role, Sign
from applier.syntax import heads
from applier.syntax.fragments import definition_on
from applier.syntax.outline import Kind
from applier.syntax.source import Source, kind_of
from applier.syntax.tokens import lex
from applier.text import indent_of, with_indent


def read_signs(lines: list[Line], source: Source, intent: Intent) -> list[Line]:
    if any(line.sign is not Sign.NONE for line in lines) or not any(line.text.startswith(("+", "-")) for line in lines):
        return lines
    hunks = [list(group) for _, group in groupby(lines, _separates)]
    signed = [hunk for hunk in hunks if not _separates(hunk[0]) and _has_signs(hunk, source, intent)]
    if not signed:
        return lines
    # Once one hunk is surely signed, a lone `+` elsewhere is a sign too.
    signed += [hunk for hunk in hunks if hunk not in signed and any(_adds(line, source) for line in hunk)]
    context_offset = _offset([line.text for hunk in signed for line in hunk if line.text[:1] not in "+-"], source)
    prefixed = context_offset == 1
    read = [[_signed(line, source, prefixed=prefixed) for line in hunk] if hunk in signed else hunk for hunk in hunks]
    lines = _realigned([line for hunk in read for line in hunk], source, context_offset)
    return _with_new_rows_unsigned(lines, source)


def _with_new_rows_unsigned(lines: list[Line], source: Source) -> list[Line]:
    """Between markers, writers forget the `+` before a comment or a whole new definition. No stale quote looks so."""
    read, depth = list[Line](), None
    for line in lines:
        is_new = line.is_filled and line.sign is Sign.CONTEXT and not source.find(line.text)
        if line.sign is not Sign.CONTEXT or (
            line.is_filled
            and depth is not None
            and indent_of(line.text) <= depth
            and not heads.is_closer(line.text.strip())
        ):
            depth = None
        if (
            is_new
            and depth is None
            and (new := definition_on(line.text, source.language))
            and new.name not in source.defined
        ):
            depth = (
                indent_of(line.text) if new.kind != "variable" or lex(line.text, source.language).balance > 0 else None
            )
        is_comment = is_new and kind_of(line.text, source.language) is Kind.COMMENT
        read.append(line._replace(sign=Sign.NONE) if depth is not None or is_comment else line)
    return read


def _separates(line: Line) -> bool:
    if line.role is not Role.TEXT:
        return True
    body = markers.comment_body(line.text) if not line.text.startswith("-- ") or "..." in line.text else None
    return (
        markers.is_dots(line.text)
        or markers.is_framed_marker(line.text)
        or bool(body and body.startswith(("...", "…")))
    )


def with_margins_mended(rows: list[Line], source: Source) -> list[Line]:
    """A diff's rows, whose context may have come without its space, or whose signs with one of their own."""
    context = [f" {row.text}" for row in rows if row.sign is Sign.CONTEXT]
    offset = _offset(context, source)
    if offset == 0:
        rows = [row._replace(text=f" {row.text}") if _lost_a_column(row, source) else row for row in rows]
    if offset == 2:
        rows = [row._replace(text=f" {row.text}") if row.sign is Sign.CONTEXT else row for row in rows]
    return _realigned(rows, source, offset)


def _lost_a_column(row: Line, source: Source) -> bool:
    return row.sign is Sign.CONTEXT and any(source.lines[at].startswith(" ") for at in source.find(row.text))


def _adds(line: Line, source: Source) -> bool:
    return line.text.startswith("+") and not _is_content(line, source)


def _deletes(line: Line, source: Source) -> bool:
    return line.text.startswith("-") and not _is_content(line, source) and bool(source.find(line.text[1:]))


def _is_content(line: Line, source: Source) -> bool:
    """Whether the file has this line, with its `+` or `-` at the margin too."""
    return line.text[0] in source.initials and any(source.lines[at][0] == line.text[0] for at in source.find(line.text))


def _has_signs(hunk: list[Line], source: Source, intent: Intent) -> bool:
    hunk = _outside_fences(hunk) if source.language.prose else hunk
    plain = [line for line in hunk if not _may_be_text(line, source)]
    if any(_deletes(line, source) for line in plain):
        return True
    if "+" not in source.initials and any(_adds(line, source) for line in plain):
        return True
    # A `-` line that the file lacks: in code it can only be a deletion that no longer applies.
    minus_is_content = source.language.offside or "-" in source.initials
    if not minus_is_content and any(re.match(r"-(?!-)", line.text) for line in plain):
        return True
    context = [line.text for line in hunk if line.text[:1] not in "+-"]
    if not source.language.offside and any(line.text[:1] == "-" for line in plain) and _offset(context, source) == 1:
        return True  # the other lines have a diff's margin
    return _are_signs_in_text(hunk, source, intent)


def _may_be_text(line: Line, source: Source) -> bool:
    """A bullet, a negative number, `-include`: what the language itself starts with a sign."""
    pattern = source.language.signed_text
    is_indented_quote = line.text[1:2].isspace() and any(
        source.lines[place] == line.text[1:] for place in source.find(line.text[1:])
    )
    return bool(pattern and re.match(pattern, line.text)) and not is_indented_quote


def _are_signs_in_text(hunk: list[Line], source: Source, intent: Intent) -> bool:
    """Where each sign could be content, it takes a diff's margin, a `-` and `+` pair, or a removal to make it one."""
    gone, added = ([line for line in hunk if says(line, source)] for says in (_deletes, _adds))
    if not gone and not added:
        return False
    has_margin = _offset([line.text for line in hunk if line.text[:1] not in "+-"], source) in (1, 2)
    if has_margin or (gone and (added or intent.removes_something)):
        return True
    if gone and not intent.instruction:
        problem = f"`{gone[0].text.strip()[:100]}` may delete its line, or be that line's new text"
        remedy = "Say which in the instruction, or send a diff with an @@ header"
        raise Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=gone[0].number)
    # `+ - item` adds a bullet, and so does `+ item` in a list of dashes.
    return any(re.match(r"\+ *(?:[-*#|]|\d+\.) ", line.text) for line in added)


def _outside_fences(hunk: list[Line]) -> list[Line]:
    fences = accumulate(line.text.lstrip().startswith("```") for line in hunk)
    return [line for line, count in zip(hunk, fences) if count % 2 == 0]


def _offset(texts: list[str], source: Source) -> int | None:
    """How much deeper these lines mostly stand than in the file."""
    offsets: Counter[int] = Counter()
    for text in texts:
        width = len(text) - len(text.lstrip())
        lines = [source.lines[place] for place in source.find(text)[:20]]
        offsets.update({width - (len(line) - len(line.lstrip())) for line in lines})
    return max(offsets, key=lambda offset: (offsets[offset], -abs(offset))) if offsets else None


def _signed(line: Line, source: Source, *, prefixed: bool) -> Line:
    sign = line.text[:1]
    if sign in ("+", "-") and (prefixed or all(source.lines[place] != line.text for place in source.find(line.text))):
        comment = line.text.startswith("--") and "--" in source.language.comments and not source.find(line.text[1:])
        if not comment:
            return line._replace(text=line.text[1:], sign=Sign(sign))
    return line._replace(text=line.text.removeprefix(" ") if prefixed else line.text, sign=Sign.CONTEXT)


def _realigned(lines: list[Line], source: Source, context_offset: int | None) -> list[Line]:
    """A sign may stand before the margin, take the margin's first column, or come with a space of its own."""
    changed = (Sign.ADD, Sign.DELETE)
    offset = _offset([line.text for line in lines if line.sign is Sign.DELETE], source)
    if context_offset == 2 and offset in (None, 1):  # "+ ", "- ", and two spaces before context
        return [line._replace(text=line.text.removeprefix(" " if line.sign in changed else "  ")) if line.sign.value
                else line for line in lines]  # fmt: skip
    if offset is None:
        offset = max((0, -1, 1), key=lambda offset: _fit(lines, offset, source))
    elif context_offset not in (None, 1):
        offset -= context_offset or 0
    if offset == 0 and any(re.match(r" \S", line.text) for line in lines if line.sign is Sign.DELETE):
        return lines  # the file's own margin is one space
    return [
        line._replace(text=_moved(line.text, offset, source)) if line.sign in changed and line.is_filled else line
        for line in lines
    ]


def _moved(text: str, offset: int, source: Source) -> str:
    if offset == 1 or (
        offset == 0 and re.match(r" [^ *]", text) and not source.language.markup and not source.find(text)
    ):
        return text.removeprefix(" ")
    if offset != -1:
        return text
    return (
        with_indent(text, indent_of(text) + 1)
        if (indent_of(text) and not source.uses_tabs) or (text[0] == "*" and "/*" in source.language.comments)
        else text
    )


def _fit(lines: list[Line], offset: int, source: Source) -> int:
    """How well the added lines would sit among their neighbours with this offset undone."""
    filled = [line for line in lines if line.is_filled and line.sign is not Sign.NONE]
    depths = [indent_of(line.text) - offset * (line.sign is Sign.ADD and line.text[0] in " *") for line in filled]
    stars = [line.text.lstrip().startswith("*") and "/*" in source.language.comments for line in filled]
    depths = [depth - star for depth, star in zip(depths, stars)]
    fit = sum(depth % source.step == 0 for depth in depths)
    for index, (above, below) in enumerate(pairwise(filled)):
        if above.sign is not below.sign:
            opens = lex(above.text, source.language).code.endswith(tuple("{([:"))
            closes = below.text.lstrip().startswith(tuple("})]"))
            fit += depths[index + 1] == depths[index] + source.step * (opens - closes)
    # Added lines seldom step out of every block that the context is in.
    quoted = [depth for line, depth in zip(filled, depths) if line.sign is Sign.CONTEXT]
    return 2 * fit + 3 * (min(depths, default=0) == min(quoted, default=-1))


def check_added_markers(lines: list[Line]) -> None:
    """A `+` marker in place of `-` lines says both that they go and that they stay."""
    for is_change, group in groupby(lines, lambda line: line.sign in (Sign.ADD, Sign.DELETE)):
        run = list(group) if is_change else []
        marks = [line for line in run if line.role is Role.MARKER and line.sign is Sign.ADD]
        if marks and sum(1 if line.sign is Sign.DELETE else -1 for line in run if line.is_filled) > 0:
            raise marker_for_deleted_lines(marks[0].number)


def settle_applied(lines: list[Line], source: Source) -> list[Line]:
    """A signed hunk whose outcome the file already holds is only context."""
    if all(line.sign is Sign.NONE for line in lines):
        return lines
    text = "\n".join(["", *filter(None, map(str.strip, source.lines)), ""])

    def count(hunk: list[Line], without: Sign) -> int:
        side = "".join(f"{line.text.strip()}\n" for line in hunk if line.is_filled and line.sign is not without)
        return text.count("\n" + side) if side else 0

    settled = []
    for is_text, group in groupby(lines, lambda line: line.role is Role.TEXT):
        hunk = list(group)
        signs = {line.sign for line in hunk if line.is_filled}
        if is_text and signs & {Sign.ADD, Sign.DELETE} and (after := count(hunk, Sign.DELETE)):
            before = count(hunk, Sign.ADD)
            # Context on one side only is there whether or not a deletion was made.
            stale = Sign.ADD not in signs and not _is_framed(hunk)
            if before and Sign.CONTEXT in signs and Sign.ADD in signs and (Sign.DELETE in signs or _is_framed(hunk)):
                problem = "the file has both what this hunk changes and what it makes, so it may be applied already"
                remedy = "Add context that only one of the two places has"
                raise Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=hunk[0].number)
            if not stale and (before == 0 or (Sign.DELETE not in signs and before <= after and Sign.CONTEXT in signs)):
                hunk = [line._replace(sign=Sign.CONTEXT) for line in hunk if line.sign is not Sign.DELETE]
        settled += hunk
    return settled


def _is_framed(hunk: list[Line]) -> bool:
    filled = [line for line in hunk if line.is_filled]
    return filled[0].sign is filled[-1].sign is Sign.CONTEXT
