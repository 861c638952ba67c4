"""Every way of dropping, repeating, swapping or inventing one line of a right result must be caught."""

import itertools

import pytest

from applier.align import costs
from applier.align.readings import find_readings
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.verify import ledger_of, violation

PYTHON = """import os


def load(path):
    # Read it whole.
    text = open(path).read()
    print(text)
    return text


def save(path, text):
    os.makedirs(path.parent)
    path.write_text(text)
    return text
"""
SCRIPT = "function a(x) {\n  if (x) {\n    one(x);\n  }\n  two(x);\n}\n\nfunction b(y) {\n  three(y);\n}\n"
JSON = '{\n  "name": "a",\n  "tags": [\n    "x",\n    "y"\n  ]\n}\n'
M = "# ... existing code ...\n"
SAVE = "def save(path, text):\n    os.makedirs(path.parent)\n"
GUARD = "def save(path, text):\n    check(path)\n    log(text)\n    os.makedirs(path.parent)\n"
NOTED = "def save(path, text):\n    # Make room.\n    log(text)\n    os.makedirs(path.parent)\n"
READ = "    text = open(path).read()\n"
DROP = "def drop(path):\n    os.remove(path)\n"
BODY = "    os.makedirs(path.parent)\n    path.write_text(text)\n"
WRAPPED = "    with lock:\n        os.makedirs(path.parent)\n        path.write_text(text)\n"
CASES = {  # path, original, snippet, result
    "insert": ("a.py", PYTHON, M + GUARD + M, PYTHON.replace(SAVE, GUARD)),
    "comment": ("a.py", PYTHON, M + NOTED + M, PYTHON.replace(SAVE, NOTED)),
    "delete": ("a.py", PYTHON, f"{M}{READ}    return text\n{M}", PYTHON.replace("    print(text)\n", "")),
    "replace": (
        "a.py",
        PYTHON,
        f"{M}{READ}    print(text, 1)\n    return text\n{M}",
        PYTHON.replace("print(text", "print(text, 1"),
    ),
    "append": ("a.py", PYTHON, M + DROP, f"{PYTHON}\n\n{DROP}"),
    "wrap": ("a.py", PYTHON, f"{M}def save(path, text):\n{WRAPPED}    return text\n", PYTHON.replace(BODY, WRAPPED)),
    "crlf": ("a.py", PYTHON.replace("\n", "\r\n"), M + GUARD + M, PYTHON.replace(SAVE, GUARD).replace("\n", "\r\n")),
    "braces": (
        "a.js",
        SCRIPT,
        "// ... existing code ...\nfunction b(y) {\n  if (y) {\n    four(y);\n  }\n  three(y);\n}\n",
        SCRIPT.replace("  three", "  if (y) {\n    four(y);\n  }\n  three"),
    ),
    "comma": (
        "a.json",
        JSON,
        '// ... existing code ...\n    "x",\n    "y",\n    "z"\n  ]\n// ... existing code ...\n',
        JSON.replace('"y"', '"y",\n    "z"'),
    ),
}


def dropped(lines, filled):
    return ([*lines[:at], *lines[at + 1 :]] for at in filled)


def repeated(lines, filled):
    return ([*lines[:to], lines[at], *lines[to:]] for at in filled for to in range(len(lines) + 1))


def swapped(lines, filled):
    for one, other in itertools.combinations(filled, 2):
        if lines[one].strip() != lines[other].strip():
            yield [*lines[:one], lines[other], *lines[one + 1 : other], lines[one], *lines[other + 1 :]]


def invented(lines, filled):
    for line in ("invented()\n", "# invented\n", M):
        yield from ([*lines[:at], line, *lines[at:]] for at in range(len(lines) + 1))
    yield from (
        [*lines[:at], lines[at].replace(lines[at].strip(), lines[at].strip() + "x"), *lines[at + 1 :]] for at in filled
    )


def checker(path, original, text):
    source = Source(original, path)
    best = find_readings(source, read_snippet(text, source), None, SyntaxCheck(source), costs.MARGIN).sound[0]
    return lambda result: violation(source, best.alignment.snippet, ledger_of(best), result)


@pytest.mark.parametrize("damage", [dropped, repeated, swapped, invented])
@pytest.mark.parametrize("case", CASES)
def test_damage_is_caught(case, damage):
    *edit, result = CASES[case]
    check, lines = checker(*edit), result.splitlines(keepends=True)
    assert check(result) is None
    damaged = ["".join(own) for own in damage(lines, [at for at, line in enumerate(lines) if line.strip()])]
    assert len(damaged) >= 8
    assert [text for text in damaged if check(text) is None] == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("\ufeff", "", "the byte order mark is gone"),
        ("import os\n", "import os\r\n", "line 1 of the file would move or change"),
        ("import os\n", "import os \n", "line 1 of the file would move or change"),
        ("    print", "print", "line 7 of the file would move or change"),
    ],
)
def test_a_kept_line_keeps_its_bytes(old, new, problem):
    path, original, snippet, result = CASES["insert"]
    assert checker(path, "\ufeff" + original, snippet)(("\ufeff" + result).replace(old, new)) == problem
