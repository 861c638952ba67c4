"""A file's lines and what its syntax tree says of them. Rows count from 0, and ranges exclude their end."""

import ast
import importlib
import re
import warnings
from dataclasses import dataclass, field
from functools import cache

import tree_sitter
from tree_sitter import Node

from bench.edits.languages import Language

# Node kinds of all the grammars together; each grammar is asked only for those it has.
_KINDS = {
    "function": "function_definition function_declaration generator_function_declaration method_definition "
    "method_declaration constructor_declaration init_declaration function_item method singleton_method "
    "arrow_function function_expression",
    "type": "class_definition class_declaration abstract_class_declaration interface_declaration enum_declaration "
    "type_alias_declaration object_declaration protocol_declaration struct_declaration class_specifier "
    "struct_specifier enum_specifier struct_item enum_item trait_item type_spec rule_set",
    "comment": "comment line_comment block_comment multiline_comment js_comment",
    "string": "string template_string raw_string_literal multi_line_string_literal multiline_string_literal",
}
_WRAPPERS = ("decorated_definition", "export_statement", "template_declaration")


@dataclass(frozen=True)
class Definition:
    name: str
    start: int
    header_end: int
    end: int
    is_function: bool


@dataclass
class Source:
    lines: list[str]
    errors: int = 0
    definitions: list[Definition] = field(default_factory=list)
    comment_rows: set[int] = field(default_factory=set)  # rows that hold only a comment or docstring
    string_rows: set[int] = field(default_factory=set)  # rows whose indentation is part of a string

    @property
    def text(self) -> str:
        return "".join(line + "\n" for line in self.lines)

    def filled(self, start: int, end: int) -> list[int]:
        """The rows of a range that are not blank."""
        return [row for row in range(start, end) if self.lines[row].strip()]

    def enclosing(self, start: int, end: int) -> list[Definition]:
        """The definitions around a range, innermost first."""
        return [d for d in reversed(self.definitions) if d.start <= start < d.end and end <= d.end]


def parse(lines: list[str], language: Language) -> Source:
    source = Source(lines)
    if language.grammar is None:
        return source
    parser, query = _grammar(language.grammar)
    root = parser.parse(source.text.encode()).root_node
    found = tree_sitter.QueryCursor(query).captures(root)
    source.errors = _errors(root) + (language.name == "python" and not _is_python(source.text))
    if language.name in ("c", "cpp"):
        # Macros leave these trees with errors that can hide an unmatched #if.
        directives = re.findall(r"^[ \t]*#\s*(if|endif)", source.text, re.MULTILINE)
        source.errors += abs(directives.count("if") - directives.count("endif"))
    for kind in ("function", "type"):
        source.definitions += filter(None, (_definition(node, kind == "function") for node in found.get(kind, [])))
    source.definitions.sort(key=lambda d: (d.start, -d.end, d.name))
    for node in found.get("comment", []):
        source.comment_rows.update(_own_rows(node, lines))
    for node in found.get("string", []):
        if (
            language.name == "python"
            and node.parent
            and node.parent.type in ("expression_statement", "block", "module")
        ):
            source.comment_rows.update(_own_rows(node, lines))
        else:
            source.string_rows.update(range(node.start_point[0] + 1, _end_row(node)))
    return source


@cache
def _grammar(name: str) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    wheel, function = name.split(".")
    grammar = tree_sitter.Language(getattr(importlib.import_module(f"tree_sitter_{wheel}"), function)())
    patterns = [
        f"({kind}) @{role}"
        for role, kinds in _KINDS.items()
        for kind in kinds.split()
        if grammar.id_for_node_kind(kind, True)
    ]
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, "\n".join(patterns))


def _errors(node: Node) -> int:
    if not node.has_error:
        return 0
    return max(1, node.is_error + sum(map(_errors, node.children)))


def _is_python(text: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(text)
        except SyntaxError:
            return False
    return True


def _end_row(node: Node) -> int:
    row, column = node.end_point
    return row + (column > 0)


def _own_rows(node: Node, lines: list[str]) -> range:
    row, column = node.start_point
    follows_code = bool(lines[row].encode()[:column].strip())
    return range(row + follows_code, _end_row(node))


def _definition(node: Node, is_function: bool) -> Definition | None:
    body = node.child_by_field_name("body") or next(
        (c for c in node.children if c.type.endswith(("body", "block"))), None
    )
    if body is None and node.type.endswith("_specifier"):
        return None  # `struct point p;` only mentions the type
    if node.type in ("arrow_function", "function_expression"):
        if not node.parent or node.parent.type != "variable_declarator":
            return None
        node = node.parent
    name = node
    while inner := name.child_by_field_name("declarator") or name.child_by_field_name("name"):
        name = inner
    if node.type == "rule_set":
        name = node.children[0]
    text = "init" if node.type == "init_declaration" else (name.text or b"").decode()
    if not re.fullmatch(r"[^\n{}()]{1,60}", text):
        return None
    header_end = (body or node).start_point[0] + 1
    if body and not (body.text or b"").startswith(b"{"):
        # The body has no brace, so the header ends with the last token before it.
        header = [c for c in node.children if c.end_byte <= body.start_byte and not c.is_extra]
        header_end = _end_row(header[-1]) if header else header_end
    if node.parent and node.parent.type in _WRAPPERS:
        node = node.parent
    return Definition(text, node.start_point[0], header_end, _end_row(node), is_function)
