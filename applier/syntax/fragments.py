"""Definitions and imports in lines that are no whole file: a snippet, or code in the middle of a refactor.

Each block is parsed by itself, with its brackets closed and, if need be, a class around it.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from applier.syntax import heads, parse
from applier.syntax.captures import Captures, Definition, captures
from applier.syntax.languages import BY_NAME, Language
from applier.syntax.tokens import lex

if TYPE_CHECKING:
    from applier.syntax.outline import Outline

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LONGEST_HEADER = 30  # lines


def in_blocks(outline: "Outline", blocks: Iterable[int]) -> Captures:
    """`blocks` are the first lines of the blocks to look into. One that does not parse is taken apart."""
    found, pending = Captures(), list(blocks)
    while pending:
        first = pending.pop()
        stop = outline.ends[first] + 1
        whole = None if outline.closers[first] else _parsed(outline.lines[first:stop], outline.language, first)
        if whole is None and stop > first + 1:
            pending += [row for row in range(first + 1, stop) if outline.parents[row] == first and outline.is_code(row)]
            if not outline.closers[first]:
                whole = _parsed(outline.lines[first : _header_end(outline, first)], outline.language, first)
        if whole:
            found.definitions |= {row: own for row, own in whole.definitions.items() if first <= row < stop}
            found.imports += [row for row in whole.imports if first <= row < stop]
    return found


def definition_on(line: str, language: Language) -> Definition | None:
    found = _parsed([line.strip()], language, 0)
    return found.definitions.get(0) if found else None


def by_patterns(lines: list[str], language: Language, first_row: int = 0) -> Captures:
    """For a language with no grammar."""
    found, kind = Captures(), "section" if language.section else "function"
    for row, line in enumerate(map(str.strip, lines), first_row) if not language.markup else ():
        if language.definition and (header := re.match(language.definition, line[:300])):
            found.definitions[row] = Definition(kind, next(filter(None, header.groups())).strip("[]"))
        elif heads.looks_like_import(line):
            found.imports.append(row)
    return found


def _header_end(outline: "Outline", first: int) -> int:
    depth, stop = 0, min(outline.ends[first], first + _LONGEST_HEADER) + 1
    for row in range(first, stop):
        depth += outline.lexed[row].bare.count("(") - outline.lexed[row].bare.count(")")
        if depth <= 0 or outline.lexed[row].bare.endswith("=> {"):
            return row + 1 + (outline.keys[row + 1 : row + 2] == ["{"])
    return stop


def _parsed(lines: list[str], language: Language, first_row: int) -> Captures | None:
    if language.grammar is None:
        return by_patterns(lines, language, first_row)
    for dialect in [BY_NAME[name] for name in language.embeds] or [language]:
        text = "\n".join(lines)
        for body in dict.fromkeys((text + _missing_closers(lines, dialect), text)):
            for frame in dialect.frames:
                above = frame.partition("{}")[0].count("\n")
                root = parse.parse(frame.format(body).split("\n"), dialect)
                if root and not parse.has_stray_text(root, dialect):
                    return captures(root, dialect, first_row - above)
    # Where valid code has errors by the grammar, they are no reason to distrust the rest of the tree.
    closed = ("\n".join(lines) + _missing_closers(lines, language)).split("\n")
    root = None if language.judges_syntax or language.embeds else parse.parse(closed, language)
    return captures(root, language, first_row) if root else None


def _missing_closers(lines: list[str], language: Language) -> str:
    pending: list[str] = []
    for line in lines if not language.markup else ():
        if (lexed := lex(line, language)).balance or lexed.bare[:1] in ")]}":
            for bracket in re.findall(r"[][(){}]", lexed.bare):
                pending[-1:] = [] if pending[-1:] == [bracket] else [*pending[-1:], *_CLOSERS.get(bracket, "")]
    return "\n" + "".join(reversed(pending)) if pending else ""
