"""Which rows are code and which are comment. A hunk may start inside a string, so the file's lines are consulted."""

import re
from itertools import groupby

from applier.patterns import lazy
from applier.snippet.lines import Line, Role
from applier.syntax.outline import Kind
from applier.syntax.source import Source, heredoc_lines, kind_of, starts_docstring, unclosed_comment
from applier.syntax.tokens import lex
from applier.text import indent_of

_BLOCK_SCALAR = lazy(r"[:-] +[|>][-+\d]*$")
_State = tuple[Kind, bool]  # a line's kind, and whether it starts inside a string or a block comment


def classify(rows: list[Line], source: Source) -> tuple[list[Kind], list[bool]]:
    states: list[_State] = []
    for _, group in groupby(rows, lambda row: row.role is Role.MARKER):
        lines = [row.text if row.role is Role.TEXT else "" for row in group]
        texts = [line.strip() for line in lines]
        in_file = {text: _state_in_file(text, source) for text in set(texts)}
        known = [in_file[text] for text in texts]
        disagreements, own = _scan(texts, known, None, source)
        if disagreements:
            others = (_scan(texts, known, start, source) for start in (Kind.COMMENT, Kind.CODE))
            _, own = min((disagreements, own), *others, key=lambda scan: scan[0])
        if source.language.dash_lists:
            own = _with_block_scalars(lines, own, source)
        for index in heredoc_lines(lines, source.language):
            own[index] = Kind.CODE if texts[index] else Kind.BLANK, True
        states += own
    return [kind for kind, _ in states], [quoted for _, quoted in states]


def _with_block_scalars(lines: list[str], states: list[_State], source: Source) -> list[_State]:
    """A YAML block scalar has no closing mark: it ends where the indentation falls back."""
    found, key_depth = list[_State](), None
    for line, (kind, quoted) in zip(lines, states):
        if kind is Kind.BLANK:
            found.append((kind, key_depth is not None))
            continue
        if key_depth is not None and indent_of(line) <= key_depth:
            key_depth = None
        if key_depth is None and quoted and (places := [at for at in source.find(line) if source.quoted[at]]):
            key_depth = indent_of(line) - source.indents[places[0]] + source.indents[source.parents[places[0]]]
        elif key_depth is None and quoted and not found:
            key_depth = indent_of(line) - 1
        found.append((Kind.CODE, True) if key_depth is not None else (kind_of(line, source.language), False))
        if key_depth is None and _BLOCK_SCALAR.search(lex(line, source.language).bare):
            key_depth = indent_of(line) + 2 * bool(re.match(r"- \S+:", line.lstrip()))
    return found


def _state_in_file(text: str, source: Source) -> _State | None:
    states = {(source.kinds[place], source.quoted[place]) for place in source.find(text)[:20]}
    return states.pop() if len(states) == 1 else None


def _scan(
    texts: list[str], known: list[_State | None], inside: Kind | None, source: Source
) -> tuple[int, list[_State]]:
    """(How often the file disagrees, the states), starting inside a string or comment of the given kind."""
    language, states, disagreements = source.language, list[_State](), 0
    delimiters = ("```",) if language.prose else ('"""', "'''", "`")
    awaited, code_above, just_opened = "", "", False
    for text, state in zip(texts, known):
        if state and state != (inside or state[0], inside is not None):
            disagreements += 1
            # Old lines in a new string or comment are quoted now; otherwise the file knows best.
            inside = inside if just_opened and not state[1] else state[0] if state[1] else None
        if not text:
            states.append((Kind.BLANK, inside is not None))
        elif inside:
            states.append((inside, True))
            ends = [awaited] if awaited else ["*/", "-->", *delimiters[: 1 + language.docstrings], "`"]
            if any(text.count(end) % 2 for end in ends if end != "`" or (inside is Kind.CODE and not language.offside)):
                inside, awaited, just_opened = None, "", False
        elif "/*" in language.comments and (text.startswith(("* ", "*/")) or text == "*") and text[-1] not in ";{":
            states.append((Kind.COMMENT, True))
        else:
            kind = Kind.COMMENT if starts_docstring(text, code_above, language) else kind_of(text, language)
            code = text if language.markup else lex(text, language).code
            opened = [delimiter for delimiter in delimiters if code.count(delimiter) % 2]
            awaited = unclosed_comment(text, language) or "".join(opened[:1])
            awaited = "" if awaited == "`" and (language.offside or kind is Kind.COMMENT) else awaited
            states.append((kind, False))
            inside, just_opened = kind if awaited else None, bool(awaited) and not source.find(text)
            code_above = text if kind is Kind.CODE else code_above
    return disagreements, states
