"""Markers in a text that should be a whole file: a new one, or one that an agent wrote over."""

from collections import Counter
from dataclasses import dataclass

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.fences import FENCE, Fenced, fenced, scan
from applier.snippet.inline import inline_marker, is_placeholder
from applier.snippet.lines import Line, Role, numbered
from applier.snippet.roles import is_allowed, role_of
from applier.syntax.check import SyntaxCheck
from applier.syntax.languages import language_of
from applier.syntax.source import Source
from applier.text import ending_of, source_lines, usual_ending

_DECLARES_STUB = lazy(r"@(?:\w+\.)?(?:abstract\w+|overload)\b|^\s*class .*\bProtocol\b")


@dataclass(frozen=True)
class Mark:
    line: int  # from 0
    sure: bool  # its words can only mean that code was left out
    inline: bool


def marks_in(new: Source, old: Source) -> list[Mark]:
    """The markers of `new` that `old` lacks, or has less often."""
    lines = [Line(text, number) for number, text in enumerate(new.lines, 1)]
    surplus = Counter(map(str.strip, new.lines)) - Counter(map(str.strip, old.lines))
    found = []
    for index, text in enumerate(new.lines):
        if text.strip() not in surplus or not markers.may_elide(text) or is_allowed(lines, index):
            continue
        if markers.decorated_marker(text):
            found.append(Mark(index, sure=True, inline=False))
            continue
        words = markers.comment_body(text)
        inline = words is None and not markers.is_bare_marker(text)
        words = inline_marker(text, new.language) if inline else words or text.strip()
        if words is None or _is_syntax(words, index, new):
            continue
        if inline or role_of(lines, index, old) is Role.MARKER:
            found.append(
                Mark(index, markers.is_unmistakable(words), inline and not is_placeholder(new.lexed[index].code))
            )
    return found


def _is_syntax(words: str, index: int, source: Source) -> bool:
    ends_document = source.language.dash_lists and source.lines[index].rstrip() == "..."
    heads = (line for header in source.lineage(index) for line in range(source.start(header), header + 1))
    is_stub = source.path.endswith(source.language.stub_files)
    is_stub = is_stub or any(_DECLARES_STUB.search(source.lines[line]) for line in heads)
    return words == "..." and (ends_document or (is_stub and markers.comment_body(source.lines[index]) is None))


def as_snippet(text: str, path: str) -> str:
    """A document's own fences must not be taken for those of a reply."""
    has_fences = language_of(path).markup and any(FENCE.match(line.text) for line in numbered(text))
    return fenced([numbered(text)]) if has_fences else text


def as_new_file(snippet: str, path: str) -> str:
    """Without a fence around all of it, and with its last line ended."""
    lines = numbered(snippet.strip())
    if lines and FENCE.match(lines[0].text) and not language_of(path).markup:
        parts: list[object] = list(scan(lines, lambda _: False))
        if len(parts) == 1 and isinstance(parts[0], Fenced):
            return "".join(f"{line.text}\n" for line in parts[0].lines)
    return snippet if not snippet or ending_of(snippet) else snippet + usual_ending(source_lines(snippet))


def check_no_markers(text: str, path: str, *, is_said_whole: bool = True) -> None:
    """Where the edit's format says that the text is a whole file, only an unmistakable marker counts."""
    new, nothing = Source(text, path), Source("", path)
    for mark in marks_in(new, nothing):
        # In an example, in prose, or beside code, a few dots need not stand for anything.
        in_prose = new.language.markup and markers.comment_body(new.lines[mark.line]) is None
        if not new.quoted[mark.line] and (mark.sure or not (mark.inline or in_prose or is_said_whole)):
            problem = f"{path} has no code yet, so `{new.lines[mark.line].strip()[:80]}` stands for nothing"
            remedy = "Write a new file in full, or name the file that exists"
            raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy=remedy)


def check_whole(text: str, path: str) -> None:
    """Raises Refused unless a block of code can stand as a new file."""
    check_no_markers(text, path, is_said_whole=False)
    if (line := SyntaxCheck(Source("", path)).new_error(text)) is not None:
        problem = f"{path} has no code yet, and this text alone would have a syntax error at line {line}"
        raise Refused(Reason.SYNTAX, problem, remedy="Write a new file in full, or name the file that exists")
