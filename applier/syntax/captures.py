"""What a language's query finds in a tree: definitions, imports, comments and strings.

A query captures one of `KINDS` (as `@function`) with its `@name` and perhaps the `@_owner` that it extends, and
`@import`, `@comment`, `@docstring` and `@string`. `@embedded.NAME` hands a node to another language.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from applier.syntax import parse
from applier.syntax.languages import BY_NAME, Language

KINDS = ("function", "class", "extension", "variable", "section")  # an extension may stand twice under one name


class Definition(NamedTuple):
    kind: str
    name: str

    @property
    def is_function(self) -> bool:
        return self.kind == "function"

    @property
    def short_name(self) -> str:
        """The name as a caller or an instruction would write it: `Store::open` is `open`."""
        return self.name if self.kind == "section" or " " in self.name else re.split(r"[.:]", self.name)[-1]


class Embedded(NamedTuple):
    language: Language
    first_row: int
    lines: list[str]
    root: Node


class Captures:
    """Everything is by row. A definition's row is that of its name."""

    def __init__(
        self,
        definitions: dict[int, Definition] | None = None,
        extents: dict[int, range] | None = None,
        imports: list[int] | None = None,
    ) -> None:
        self.definitions, self.imports = definitions or {}, imports or []
        self.extents = extents or {}  # of the definitions that parse
        self.quoting: dict[int, tuple[bool, int]] = {}  # (is it a comment, its last row)
        self.embedded: list[Embedded] = []


@cache
def _query(language: Language) -> Query:
    file = Path(__file__).with_name("queries") / f"{language.query or language.name}.scm"
    return Query(parse.grammar(language), file.read_text(encoding="utf-8"))


def captures(root: Node, language: Language, first_row: int = 0, into: Captures | None = None) -> Captures:
    found = into or Captures()
    # Of two patterns that match one node, the earlier wins.
    for _, nodes in sorted(QueryCursor(_query(language)).matches(root), key=lambda match: match[0]):
        for capture, (node, *_) in nodes.items():
            if capture == "name" or capture[0] == "_":
                continue
            rows = range(first_row + node.start_point[0], first_row + parse.last_row(node) + 1)
            if capture in KINDS:
                names = sorted(nodes["name"], key=lambda name: name.start_byte)
                header = first_row + names[0].start_point[0]
                owner = "".join(f"{_name(own).replace(' ', '')}." for own in nodes.get("_owner", ()))
                if header not in found.definitions:
                    found.definitions[header] = Definition(capture, owner + " ".join(map(_name, names)))
                    found.extents |= {} if node.has_error else {header: rows}
            elif capture == "import":
                found.imports.append(rows.start)
            elif capture.startswith("embedded."):
                _embed(node, BY_NAME[capture.removeprefix("embedded.")], rows.start, found)
            elif len(rows) > 1 or capture == "docstring":
                is_comment = capture != "string" or found.quoting.get(rows.start, (False,))[0]
                found.quoting[rows.start] = is_comment, rows[-1]
    return found


def _name(node: Node) -> str:
    return " ".join((node.text or b"").decode(errors="replace").split()).strip("\"'`")


def _embed(node: Node, language: Language, first_row: int, found: Captures) -> None:
    lines = (node.text or b"").decode(errors="replace").split("\n")
    if all(other.first_row != first_row for other in found.embedded) and (root := parse.parse(lines, language)):
        found.embedded.append(Embedded(language, first_row, lines, root))
        captures(root, language, first_row, found)
