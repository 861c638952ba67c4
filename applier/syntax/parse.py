"""Tree-sitter: parsing, and syntax errors."""

import importlib
import re
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from types import ModuleType

import tree_sitter

from applier.patterns import lazy
from applier.syntax.languages import Language
from applier.text import BOM

_DEEPEST_YAML = 200  # its scanner overflows a fixed buffer at about 250 levels and kills the process
_YAML_OPENERS = lazy(r"[ \t]*(?:[-?:](?:[ \t]+|$))*")


@cache
def grammar(language: Language) -> tree_sitter.Language:
    module, _, function = (language.grammar or "").partition(":")
    return tree_sitter.Language(getattr(_binding(f"tree_sitter_{module}"), function)())


def _binding(package: str) -> ModuleType:
    """A grammar's compiled part alone: its package imports much of the standard library, for files of queries."""
    spec = None if package in sys.modules else PathFinder.find_spec(package)
    inner = spec and PathFinder.find_spec(f"{package}._binding", spec.submodule_search_locations)
    if not inner or not inner.loader or not (module := inner.loader.create_module(inner)):
        return importlib.import_module(package)
    inner.loader.exec_module(module)
    return module


def parse(lines: list[str], language: Language) -> tree_sitter.Node | None:
    """The root node of lines that have no endings, or None where no grammar applies."""
    tree = parse_tree(lines, language)
    return tree.root_node if tree else None


def parse_tree(lines: list[str], language: Language, old: tree_sitter.Tree | None = None) -> tree_sitter.Tree | None:
    if language.grammar is None or (language.dash_lists and _most_levels(lines) > _DEEPEST_YAML):
        return None
    parser = tree_sitter.Parser(grammar(language))
    return parser.parse(_encoded(lines), old) if old else parser.parse(_encoded(lines))


def _most_levels(lines: list[str]) -> int:
    """An upper bound: each open block starts at a column of its own, but for a list at that of its key."""
    starts = {found[0] for found in map(_YAML_OPENERS.match, lines) if found}
    items = {column for start in starts for column, sign in enumerate(start) if not sign.isspace()}
    return len(items) + len(set(map(len, starts)))


def _encoded(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).replace("\r", " ").encode(errors="replace")  # YAML would see more lines


def edited(
    tree: tree_sitter.Tree, old: list[str], new: list[str], changes: list[tuple[int, int, int, int]]
) -> tree_sitter.Tree:
    """A copy that knows which lines changed, so that a parse of the new ones can reuse the rest."""
    tree, offset, row = tree.copy(), 0, 0
    for old_start, old_stop, start, stop in changes:
        offset, row = offset + len(_encoded(new[row:start])), start
        gone, added = len(_encoded(old[old_start:old_stop])), len(_encoded(new[start:stop]))
        tree.edit(offset, offset + gone, offset + added, (start, 0), (start + old_stop - old_start, 0), (stop, 0))
    return tree


def last_row(node: tree_sitter.Node) -> int:
    row, column = node.end_point
    return row - 1 if column == 0 and row > node.start_point[0] else row


def has_stray_text(root: tree_sitter.Node, language: Language) -> bool:
    """Whether a fragment fails to parse. Its last `;` may be missing, and a loose grammar has errors anyway."""
    return any(
        (node.is_error and (language.judges_syntax or node.start_point[0] == root.start_point[0]))
        or (node.is_missing and node.end_byte < root.end_byte - 1 and language.judges_syntax)
        for node in error_nodes(root)
    )


def error_nodes(root: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        faulty = [child for child in node.children if child.has_error]
        if node.is_error or node.is_missing or not faulty:
            yield node
        pending += faulty


def error_rows(root: tree_sitter.Node, lines: list[str], language: Language) -> list[int]:
    strays = _stray_keyword_rows(root, lines, language) + _stray_statement_rows(root, language)
    return sorted([*strays, *(node.start_point[0] for node in error_nodes(root))])


def _stray_statement_rows(root: tree_sitter.Node, language: Language) -> list[int]:
    """Of the first one. Some grammars take any statement at the top level, so that fragments parse."""
    nodes = [node for node in root.named_children if not (node.is_extra or node.is_error)] if language.top_level else []
    allowed = re.match(language.top_level, "".join(f"{node.type} " for node in nodes))
    return [node.start_point[0] for node in nodes[allowed[0].count(" ") if allowed else 0 :][:1]]


def _stray_keyword_rows(root: tree_sitter.Node, lines: list[str], language: Language) -> list[int]:
    """Some grammars take an `end` or a `fi` that closes nothing for a name."""
    keywords, rows = language.stray_closers, []
    for row, line in enumerate(lines) if keywords else ():
        if line.strip() in keywords:
            point = row, len(line) - len(line.lstrip())
            node = root.descendant_for_point_range(point, (row, point[1] + 1))
            rows += [row] if node and node.type in ("identifier", "word") else []
    return rows


def strict_error_row(lines: list[str], language: Language) -> int | None:
    """Where the language's own parser stops, if the standard library has one."""
    if not language.strict_parser:
        return None
    module, function = language.strict_parser.split(":")
    parser = getattr(importlib.import_module(module), function)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parser("\n".join([*lines, ""]).removeprefix(BOM))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return (getattr(error, "lineno", None) or 1) - 1
    return None
