"""Markers that share a line with code, such as `function a() { ... }`, become whole lines."""

import re

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.lines import Line, Role, Sign, marker_at
from applier.snippet.roles import is_allowed, is_stub
from applier.syntax import heads
from applier.syntax.languages import Language
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import indent_of, margin_of

_INLINE = lazy(
    r"(?P<comment>\{/\*.*?\*/\}|/\*.*?\*/|<!--.*?-->)"
    r"|(?<=[{(\[>,:=])\s*(?P<dots>(?:\.\.\.|…)(?: ?(?:existing|other|same|rest of|unchanged)\b(?: [\w ]+?"
    r"| ?(?=\.\.\.)) ?(?:\.\.\.)?)?)"
    r"\s*(?=[})\]<,;]|$)"
)
_EDIT_NOTE = lazy(
    r"(?i)\W*(?:<-+.*|(?:add(?:ed)?|change[d]?|update[d]?) (?:this|here)(?: \w+)?|renamed from \S+|new|added|changed|"
    r"updated|modified|new line|unchanged|existing(?: line| code)?|no change|same)\W*"
)
_DELETE_NOTE = lazy(r"(?i)\W*(?:(?:remove|delete)(?: (?:this|me)(?: \w+)?)?|removed|deleted)\W*")


def expand_inline(lines: list[Line], source: Source) -> list[Line]:
    expanded: list[Line] = []
    for index, line in enumerate(lines):
        text = line.text.strip()
        is_new = line.is_filled and not any(source.lines[place].strip() == text for place in source.find(text)[:50])
        is_code = is_new and markers.comment_body(text) is None and text != "..."
        expanded += _expand(line, lines, source) if is_code and not is_allowed(lines, index) else [line]
    return _with_braces_as_in_file(expanded, source)


def is_placeholder(code: str) -> bool:
    """It only keeps a body from being empty."""
    return code.strip().removesuffix(";") in ("pass", "...", "todo!()", "unimplemented!()")


def inline_marker(line: str, language: Language) -> str | None:
    """The words of what may be a marker on a line of code."""
    lexed = lex(line, language)
    for found in _INLINE.finditer(lexed.bare):
        words = found["dots"] or markers.comment_body(found[0]) or ""
        before = lexed.bare[: found.start()].rstrip()
        is_code = words == "..." and not before.endswith(("{", "):"))  # a value, or a C function's last parameter
        if markers.is_marker_wording(words) and not is_code:
            return words
    words = markers.comment_body(lexed.comment) or ""
    return words if markers.is_marker_wording(words) else None


def _with_braces_as_in_file(lines: list[Line], source: Source) -> list[Line]:
    """Whether `{` ends a header's line or has its own is a matter of spacing."""
    restyled: list[Line] = []
    for line in lines:
        if not (line.text.endswith("{") and line.is_filled and line.sign is Sign.NONE):
            restyled.append(line)
            continue
        header, above = line.text.removesuffix("{").rstrip(), restyled[-1] if restyled else line
        plain = not (header or above.text).endswith(("(", "[", ","))  # a literal's brace, not a block's
        if plain and header.strip() and not source.find(line.text):
            alone = any(source.keys[place + 1 : place + 2] == ["{"] for place in source.find(header))
            restyled += [line._replace(text=text) for text in (header, margin_of(header) + "{")] if alone else [line]
        elif (
            plain
            and not header.strip()
            and above.is_filled
            and not source.find(above.text)
            and source.find(above.text + " {")
        ):
            restyled[-1] = above._replace(text=above.text + " {")
        else:
            restyled.append(line)
    return restyled


def _expand(line: Line, lines: list[Line], source: Source) -> list[Line]:
    lexed, margin = lex(line.text, source.language), margin_of(line.text)
    if not lexed.code:
        return [line]
    comment = lexed.comment or "".join(re.findall(r"\s(// \.\.\..*)$", lexed.bare))
    body, bare = (
        markers.comment_body(comment) or "",
        line._replace(text=margin + lexed.code.removesuffix(comment).rstrip()),
    )
    if body and line.sign is Sign.NONE and _DELETE_NOTE.fullmatch(body) and (source.find(bare.text) or "this" in body):
        return [bare._replace(sign=Sign.DELETE)]
    if body and markers.is_marker_wording(body) and is_placeholder(bare.text):
        return [line._replace(text=margin + comment, role=Role.MARKER)]
    if body and (markers.is_marker_wording(body) or _EDIT_NOTE.fullmatch(body)):
        opens = lexed.balance > 0 or bare.text.endswith(":")
        elides = "..." in body or (opens and markers.is_marker_wording(body) and not _has_body(line, lines))
        if elides or _EDIT_NOTE.fullmatch(body) or source.find(bare.text) or "..." in bare.text or "/*" in bare.text:
            note = [Line(comment, line.number, Role.NOTE)] if "renamed" in body else []
            marker = [marker_at(line.number, margin + "    " * opens)] if elides else []
            return [*note, *_split(bare, lines, source), *marker]
    return _split(line, lines, source)


def _has_body(header: Line, lines: list[Line]) -> bool:
    below = next((line for line in lines if line.number > header.number and not line.is_blank), None)
    return below is not None and indent_of(below.text) > indent_of(header.text)


def _split(line: Line, lines: list[Line], source: Source) -> list[Line]:
    lexed, margin = lex(line.text, source.language), margin_of(line.text)
    for found in _INLINE.finditer(lexed.bare):
        sure = bool(found["comment"]) or found["dots"] not in ("...", "…")
        if found["comment"] and not markers.is_marker_wording(markers.comment_body(found[0]) or ""):
            continue
        before, after = lexed.code[: found.start()].rstrip(), lexed.code[found.end() :].lstrip()
        if not before:
            return [marker_at(line.number, margin), line._replace(text=margin + after)]
        if (line.sign is Sign.ADD or source.language.prose) and not sure:
            continue
        if source.language.stubs and not sure:
            if before.endswith(":") and not after and not is_stub(before, lines, source):
                return [line._replace(text=margin + before), marker_at(line.number, margin + "    ")]
            if not (before.endswith(("(", "{")) and after.startswith((")", "}"))):
                continue  # `...` is a value in Python
        parts = _resolve(line, before, after, source, sure=sure)
        if parts == [line]:
            continue  # the file has the same dots there, so they are code
        if parts:
            return [
                whole
                for part in parts
                for whole in (_split(part, lines, source) if _hides_more(part, after) else [part])
            ]
        if sure:
            problem = f"no line of the file shows what the marker in `{lexed.code}` stands for"
            raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Write the line in full", snippet_line=line.number)
    return [line]


def _hides_more(part: Line, after: str) -> bool:
    return part.role is Role.TEXT and bool(_INLINE.search(after)) and part.text.endswith(after)


def _closing(bare: str, start: int) -> int | None:
    """Where the bracket that is open at `start` closes."""
    depth = 1
    for position in range(start, len(bare)):
        depth += (bare[position] in "([{") - (bare[position] in ")]}")
        if depth == 0:
            return position
    return None


def _resolve(line: Line, before: str, after: str, source: Source, *, sure: bool) -> list[Line] | None:
    margin, language = margin_of(line.text), source.language
    start, end = lex(before, language).key, lex(after, language).key
    marker = marker_at(line.number, margin + "    ")
    places = [index for index, key in enumerate(source.keys) if key.startswith(start) and source.is_code(index)]
    texts = {source.lines[place].strip() for place in places}
    if before.endswith("{") and after.startswith("}") and not any(source.keys[place] != start for place in places):
        return [line._replace(text=margin + before), marker, line._replace(text=margin + after)]
    if len(texts) != 1:
        return None
    place, text = places[0], texts.pop()
    whole = line._replace(text=margin + text)
    if (
        source.keys[place].endswith(end)
        and source.lexed[place].balance == lex(before + after, language).balance
        and end
    ):
        return [whole]
    if source.ends[place] > place and heads.is_closer(after) and source.lexed[place].code.endswith(before[-1]):
        return [whole, marker, line._replace(text=margin + after)]
    if not after:
        return [whole, marker]
    joined = _joined(before, after, source.lexed[place].code, source.lexed[place].bare)
    real_code = not sure and after.startswith(")") and language.variadics and before.endswith(",")
    return [line._replace(text=margin + joined)] if joined and not real_code else None


def _joined(before: str, after: str, code: str, bare: str) -> str | None:
    """`f(/* existing args */, extra)` with the file's arguments in the marker's place."""
    squeezed, length = "".join(before.split()).rstrip(","), 0
    while length < len(code) and len("".join(code[:length].split())) < len(squeezed):
        length += 1
    close = _closing(bare, length)
    if close is None:
        return None
    kept = code[:close].rstrip()
    padding = code[len(kept) : close] if after[0] in ")]}" else "" if after[0] == "," else ", "
    return kept + padding + after
