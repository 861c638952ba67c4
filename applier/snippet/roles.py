"""Gives each line its role. Wording suggests one; the file and the neighbouring lines settle it."""

import re

from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.lines import Line, Role, Sign
from applier.syntax import heads
from applier.syntax.fragments import definition_on
from applier.syntax.outline import Kind
from applier.syntax.source import Source, kind_of
from applier.syntax.tokens import WORD, lex
from applier.text import indent_of

_STUB_CONTEXT = lazy(r"\b(?:Protocol|ABC|abstractmethod|overload)\b|^\s*\.\.\.\s*$|: \.\.\.\s*$", re.MULTILINE)


def assign_roles(lines: list[Line], source: Source) -> list[Line]:
    roles = (role_of(lines, index, source) if line.is_filled else line.role for index, line in enumerate(lines))
    return [line if role is line.role else line._replace(role=role) for line, role in zip(lines, roles)]


def is_allowed(lines: list[Line], index: int) -> bool:
    """Whether the line, or a comment above it that holds nothing else, says that it is no marker."""
    above = lines[index - 1].text if index else ""
    return markers.ALLOW in lines[index].text or (
        markers.ALLOW in above and markers.comment_body(above) == markers.ALLOW
    )


def role_of(lines: list[Line], index: int, source: Source) -> Role:
    line = lines[index]
    if is_allowed(lines, index):
        return Role.TEXT
    if source.language.prose and _is_in_new_fence(lines, index, source):
        return Role.TEXT
    if markers.is_framed_marker(line.text) and markers.comment_body(line.text) is None and not source.find(line.text):
        return Role.MARKER
    if markers.is_bare_marker(line.text):
        return Role.TEXT if _dots_are_code(lines, index, source) else Role.MARKER
    body = markers.comment_body(line.text)
    if markers.is_numbered_label(body or line.text.strip()) and not source.find(line.text):
        return Role.NOTE
    if body is None:
        return Role.TEXT
    if markers.is_canonical(body):
        # Where the file has this very line, the marker keeps it like any other.
        return Role.TEXT if line.sign is Sign.DELETE and source.find(line.text) else Role.MARKER
    if any(map(source.is_telling, source.find(body))):
        return Role.TEXT  # a line that is commented out, whatever its words
    if (quote := re.fullmatch(r"(?i)(?:removed?|deleted?):? (.+)", body)) and source.find(quote[1]):
        return Role.REMOVAL
    if source.find(line.text):
        quotes_it = line.sign is not Sign.NONE or not markers.is_marker_wording(body)
        return Role.TEXT if quotes_it or _is_in_its_place(lines, index, source) else Role.MARKER
    if line.sign is Sign.ADD and markers.is_marker_wording(body) and markers.is_unmistakable(body):
        return Role.MARKER
    heading = source.language.prose and line.text.startswith("#")
    if (heading or line.sign is Sign.ADD or _continues_comment(lines, index, source)) and not body.startswith(
        ("...", "…")
    ):
        return Role.TEXT
    if markers.asks_for_more(body) and not _is_new_code(_neighbour(lines, index, 1), source):
        return Role.MARKER
    if markers.tells_of_removal(body) and _is_removal(lines, index, body, source, past=True):
        return Role.REMOVAL
    if markers.is_marker_wording(body) and not _heads_new_code(lines, index, body, source):
        return Role.MARKER
    if markers.asks_for_removal(body) and _is_removal(lines, index, body, source, past=False):
        return Role.REMOVAL
    if markers.is_label(body) or _narrates(lines, index, body, source):
        return Role.NOTE
    return Role.TEXT


def _neighbour(lines: list[Line], index: int, direction: int) -> Line | None:
    others = range(index + 1, len(lines)) if direction > 0 else range(index - 1, -1, -1)
    return next((lines[at] for at in others if not lines[at].is_blank), None)


def _is_in_its_place(lines: list[Line], index: int, source: Source) -> bool:
    """Whether the file has the line beside one of the same neighbours."""
    for direction in (-1, 1):
        beside = _neighbour(lines, index, direction)
        for place in source.find(lines[index].text)[:50] if beside else ():
            others = range(place + 1, len(source)) if direction > 0 else range(place - 1, -1, -1)
            key = next((source.keys[other] for other in others if not source.is_blank(other)), None)
            if beside and key == lex(beside.text, source.language).key:
                return True
    return False


def _is_elision(line: Line) -> bool:
    return markers.is_bare_marker(line.text) or markers.is_marker_wording(markers.comment_body(line.text) or "")


def _continues_comment(lines: list[Line], index: int, source: Source) -> bool:
    """Whether the line is part of a paragraph of comment, where any words may come first or last."""
    beside = [lines[other] for other in (index - 1, index + 1) if 0 <= other < len(lines)]
    bodies = [
        markers.comment_body(line.text) or ""
        for line in beside
        if kind_of(line.text, source.language) is Kind.COMMENT
        and indent_of(line.text) == indent_of(lines[index].text)
        and not _is_elision(line)
        and not source.find(line.text)
    ]
    spoken = (markers.tells_of_removal, markers.is_label, markers.is_narration)
    return any(len(body.split()) > 5 and not any(says(body) for says in spoken) for body in bodies)


def _is_new_code(line: Line | None, source: Source) -> bool:
    return bool(line and line.is_filled and not source.find(line.text) and markers.comment_body(line.text) is None)


def _heads_new_code(lines: list[Line], index: int, body: str, source: Source) -> bool:
    """`# Other settings` above new settings is their heading, and `# the cursor stays the same` explains them."""
    below = lines[index + 1] if index + 1 < len(lines) else None
    sure = re.search(r"(?i)\.\.\.|…|existing|unchanged|rest of|as before|omitted|remains? the same|^\(", body)
    return not sure and body.isascii() and _is_new_code(below, source) and not _is_elision(lines[index + 1])


def _dots_are_code(lines: list[Line], index: int, source: Source) -> bool:
    line = lines[index]
    if line.text.strip().startswith('"') and not source.language.strict_commas:
        return True
    if index and re.match(r"\s*(?:>>> |\.\.\.  +)\S", lines[index - 1].text):
        return True  # a doctest
    if source.language.prose and line.text.strip() == "..." and _is_in_new_sample(lines, index, source):
        return True
    if line.sign in (Sign.ADD, Sign.DELETE) and line.text.strip() == "...":
        return source.language.stubs or source.language.markup or bool(source.find(line.text))
    if not source.language.stubs or line.text.strip() != "...":
        return _is_in_its_place(lines, index, source)
    header = _stub_header(lines, index)
    if header is None:
        return _is_in_its_place(lines, index, source)
    return is_stub(header.text, lines, source)


def _is_in_new_fence(lines: list[Line], index: int, source: Source) -> bool:
    """An example of which the document has no line can stand for none of it, so its `// ...` is content."""
    if not re.fullmatch(r"\W*\.\.\.\W*", lines[index].text):
        return False
    fences = [at for at, line in enumerate(lines) if line.text.lstrip().startswith("```")]
    inside = next((lines[top + 1 : end] for top, end in zip(fences[::2], fences[1::2]) if top < index < end), [])
    others = [line for line in inside if line is not lines[index] and WORD.search(line.text)]
    return len(others) > 1 and not any(source.find(line.text) for line in others)


def _is_in_new_sample(lines: list[Line], index: int, source: Source) -> bool:
    """Between two new lines of a fenced or an indented example."""
    is_sample = sum(line.text.lstrip().startswith("```") for line in lines[:index]) % 2 or indent_of(lines[index].text)
    beside = lines[max(index - 1, 0) : index + 2 : 2]
    return (
        bool(is_sample) and len(beside) == 2 and all(line.is_filled and not source.find(line.text) for line in beside)
    )


def is_stub(header: str, lines: list[Line], source: Source) -> bool:
    """Whether `...` as the whole body of this Python definition is meant literally."""
    definition = definition_on(header, source.language)
    if definition is None:
        return False
    same = [line for line in source.find(header) if line in source.definitions] or source.defined.get(definition.name)
    if same and not any("overload" in line.text for line in lines):
        return any(source.keys[source.ends[line]].endswith("...") for line in same)
    shown = " ".join(line.text for line in lines if "..." not in line.text)
    return not definition.is_function or bool(_STUB_CONTEXT.search(source.text) or _STUB_CONTEXT.search(shown))


def _stub_header(lines: list[Line], index: int) -> Line | None:
    """The header of which the line is the whole body, a docstring aside."""
    depth, below = indent_of(lines[index].text), _neighbour(lines, index, 1)
    if below and indent_of(below.text) >= depth and not _is_elision(below):
        return None
    body: list[str] = []
    for line in reversed(lines[:index]):
        text = line.text.strip()
        if text and indent_of(line.text) < depth and not text.startswith(")"):
            return line if not body or body[0].endswith(('"""', "'''", ":")) else None
        body += [text] if text else []
    return None


def _named_definitions(body: str, source: Source) -> bool:
    names = {definition.short_name for definition in source.definitions.values()}
    return any(word in names and re.search(r"_|.[A-Z]", word) for word in WORD.findall(body))


def _is_removal(lines: list[Line], index: int, body: str, source: Source, *, past: bool) -> bool:
    below = lines[index + 1] if index + 1 < len(lines) else None
    if past and re.match(r"(?i)[(\[]|\.\.\.|(?:removed|deleted):", body):
        return True
    if past:
        says_what = re.search(r"(?i)\w\W* (?:removed|deleted)$", body)
        return not _is_new_code(below, source) or _named_definitions(body, source) or bool(says_what)
    if re.match(r"\W*(?:REMOVE|DELETE)\b|\((?:remove|delete) ", body):
        return not _is_new_code(below, source)
    if re.match(r"(?i)\W*(?:remove|delete) (?:this|these|the following)\b", body):
        return not _is_new_code(below, source)
    stands_alone = below is None or below.is_blank or _is_elision(below) or heads.is_closer(below.text.strip())
    return stands_alone or (_named_definitions(body, source) and not _is_new_code(below, source))


def _narrates(lines: list[Line], index: int, body: str, source: Source) -> bool:
    above, below = _neighbour(lines, index, -1), _neighbour(lines, index, 1)
    if markers.is_narration(body):
        speaks_of_edit = re.search(
            r"(?i)\b(?:th(?:is|ese) (?:new )?(?:version|methods?|functions?|imports?)"
            r"|the file|renamed|formerly|replaces|with this)\b"
            r"|^(?:add|insert|put|paste) th(?:is|ese)(?: (?:new )?(?:lines?|code|block))?(?::?$| (?:here|\w+ .*:$))",
            body,
        )
        return above is None or _is_elision(above) or bool(speaks_of_edit) or indent_of(lines[index].text) == 0
    # "Update foo to ..." directly above foo describes the edit, not foo.
    about = re.match(r"(?i)(?:update|modify|change|replace|rename|rewrite)d? (?:the )?`?(\w+)", body)
    defined = about and below and definition_on(below.text, source.language)
    return bool(about and defined and about[1] == defined.short_name and defined.name in source.defined)
