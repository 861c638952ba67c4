"""The look at only what changed must agree with a parse of the whole."""

import ast
import itertools

import pytest

from applier.syntax.check import SyntaxCheck
from applier.syntax.languages import language_of
from applier.syntax.parse import parse
from applier.syntax.source import Source

PYTHON = (
    "import os\n\n\nclass Shop:\n"
    + "".join(
        f'    @cached\n    def get_{n}(self):\n        """It is a {n}."""\n        return [{n}]\n\n' for n in range(4)
    )
    + "\ndef last():\n    return 1\n\n\nlast()\n"
)
SCRIPT = "".join(f"function é{n}(x) {{\n  if (x) {{\n    go(`a`);\n  }}\n}}\n" for n in range(4))


def python_is_valid(text):
    try:
        return bool(ast.parse(text))
    except SyntaxError:
        return False


def script_is_valid(text):
    return not parse(text.splitlines(), language_of("a.js")).has_error


@pytest.mark.parametrize(
    ("path", "text", "is_valid", "pairs"),
    [
        (
            "a.py",
            PYTHON,
            python_is_valid,
            [('"""', '"""'), ("x = (", ")"), ("    y = 1", "        z = 2"), ("else:", "")],
        ),
        ("a.js", SCRIPT, script_is_valid, [("`", "`"), ("{", "}"), ("/*", "*/"), ("}", "")]),
    ],
    ids=["python", "javascript"],
)
def test_two_new_lines_anywhere(path, text, is_valid, pairs):
    check, lines, verdicts = SyntaxCheck(Source(text, path)), text.splitlines(), set()
    for (first, second), (one, other) in itertools.product(pairs, itertools.combinations(range(len(lines) + 1), 2)):
        edited = "\n".join([*lines[:one], first, *lines[one:other], second, *lines[other:], ""])
        assert (check.new_error(edited) is None) == is_valid(edited), edited
        verdicts.add(is_valid(edited))
    assert verdicts == {True, False}


@pytest.mark.parametrize(("end", "is_sound"), [("#endif\n", True), ("", False)])
def test_a_conditional_may_part_a_statement_if_it_is_closed(end, is_sound):
    old = "class A {\n  A(int n)\n      : left(n) {}\n};\n"
    new = old.replace(": left(n)", f":\n#if DEBUG\n        most(n),\n{end}        left(n)")
    assert (SyntaxCheck(Source(old, "a.cc")).new_error(new) is None) == is_sound
