"""Rules about which package may know what."""

import ast
import re
from pathlib import Path

import pytest

import applier
from applier.syntax.languages import BY_NAME, LANGUAGES

PACKAGE = Path(applier.__file__).parent
# The tool keeps its own data in JSON, so that suffix says nothing about the file that is edited.
FILES = {name for language in LANGUAGES for name in language.files.split()} - {".json"}
# Within an identifier these are plain words: `rows_go_below`, `is_script`, `as_json`.
WORDS = {"basic", "c", "go", "json", "make", "script", "shell"}


def languages_named(code):
    """Strings that are a language's name or file suffix, and identifiers defined with a language's name in them."""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Constant(value=str(text)) if text in BY_NAME or text in FILES:
                yield node.lineno, text
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
                if words & BY_NAME.keys() - WORDS:
                    yield node.lineno, name


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("language.name == 'go'", ["go"]),
        ("path.endswith(('.yml', '.bak'))", [".yml"]),
        ("def is_python(): ...", ["is_python"]),
        ("class YamlKeys: ...", ["YamlKeys"]),
        ("_RUST_HEAD = 1", ["_RUST_HEAD"]),
        ("rows_go_below = 'Is it python?'  # not ruby", []),
    ],
)
def test_what_counts_as_naming_a_language(code, named):
    assert [name for _, name in languages_named(code)] == named


def test_nothing_outside_syntax_names_a_language():
    files = [file for file in sorted(PACKAGE.rglob("*.py")) if PACKAGE / "syntax" not in file.parents]
    assert PACKAGE / "merge.py" in files
    assert [
        f"{file.relative_to(PACKAGE)}:{line}: {name}"
        for file in files
        for line, name in languages_named(file.read_text(encoding="utf-8"))
    ] == []
