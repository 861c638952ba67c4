"""The checker sees only the file, the edit and the result. A broken aligner must not get past it."""

import ast
import itertools
import subprocess
import sys
from pathlib import Path

import pytest

import applier
from applier.align import readings
from applier.align.render import Splice
from applier.diff import unified_diff
from applier.patch.target import Target
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.verify.checker import Checker
from tests.merging import merged, refusal

PYTHON = """import os


def load(path):
    # Read it whole.
    text = open(path).read()
    print(text)
    return text


def save(path, text):
    os.makedirs(path.parent)
    path.write_text(text)
    return len(text)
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
    "append": ("a.py", PYTHON, M + DROP + M, f"{PYTHON}\n\n{DROP}"),
    "wrap": (
        "a.py",
        PYTHON,
        f"{M}def save(path, text):\n{WRAPPED}    return len(text)\n",
        PYTHON.replace(BODY, WRAPPED),
    ),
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


def dropped(lines, filled, quoted):
    return ([*lines[:at], *lines[at + 1 :]] for at in filled)


def repeated(lines, filled, quoted):
    """A second copy of context is left out: the snippet may have meant that row as a new line."""
    others = [at for at in filled if at not in quoted]
    return ([*lines[:to], lines[at], *lines[to:]] for at in others for to in range(len(lines) + 1))


def swapped(lines, filled, quoted):
    """Context is left out here too: it may part from its hunk where a marker was forgotten."""
    for one, other in itertools.combinations([at for at in filled if at not in quoted], 2):
        if lines[one].strip() != lines[other].strip():
            yield [*lines[:one], lines[other], *lines[one + 1 : other], lines[one], *lines[other + 1 :]]


def invented(lines, filled, quoted):
    for line in ("invented()\n", "# invented\n", M):
        yield from ([*lines[:at], line, *lines[at:]] for at in range(len(lines) + 1))
    yield from (
        [*lines[:at], lines[at].replace(lines[at].strip(), lines[at].strip() + "x"), *lines[at + 1 :]] for at in filled
    )


def violation(path, original, text, result, instruction=None):
    source = Source(original, path)
    return Checker(source, read_snippet(text, source, instruction), SyntaxCheck(source)).violation(result)


@pytest.mark.parametrize("damage", [dropped, repeated, swapped, invented])
@pytest.mark.parametrize("case", CASES)
def test_damage_to_any_one_line_is_caught(case, damage):
    *edit, result = CASES[case]
    lines = result.splitlines(keepends=True)
    assert violation(*edit, result) is None
    filled = [at for at, line in enumerate(lines) if line.strip()]
    quoted = {at for at in filled if all(lines[at].strip().rstrip(",") in text for text in edit[1:])}
    damaged = ["".join(own) for own in damage(lines, filled, quoted)]
    assert len(damaged) >= 3
    assert [text for text in damaged if violation(*edit, text) is None] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("\ufeff", ""), ("import os\n", "import os\r\n"), ("import os\n", "import os \n"), ("    print", "print")],
)
def test_a_kept_line_keeps_its_bytes(old, new):
    path, original, snippet, result = CASES["insert"]
    assert violation(path, "\ufeff" + original, snippet, ("\ufeff" + result).replace(old, new)).reason == "unverified"


GUARDED = "def run(job):\n    if job.ready:\n        start(job)\n        fetch(job)\n    finish(job)\n"
ROUTES = 'ROUTES = [\n    page("home/", home),\n    page("about/", about),\n]\n'
BROKEN_ALIGNERS = {  # original, snippet, instruction, the right result, what the broken aligner makes
    "deletes all that a marker keeps": (
        GUARDED, f"def run(job):\n    check(job)\n    {M}", None,
        GUARDED.replace("    if", "    check(job)\n    if"), "def run(job):\n    check(job)\n"),
    "deletes what a marker between two hunks keeps": (
        GUARDED, f"def run(job):\n    {M}    finish(job)\n    log(job)\n", None,
        GUARDED + "    log(job)\n", "def run(job):\n    finish(job)\n    log(job)\n"),
    "drops a new line": (
        GUARDED, f"{M}        start(job)\n        log(job)\n        wait(2)\n        fetch(job)\n{M}", None,
        GUARDED.replace("fetch", "log(job)\n        wait(2)\n        fetch"),
        GUARDED.replace("fetch", "log(job)\n        fetch")),
    "drops a new line that the file has elsewhere": (
        GUARDED, f"{M}        start(job)\n        finish(job)\n        wait(2)\n        fetch(job)\n{M}", None,
        GUARDED.replace("fetch", "finish(job)\n        wait(2)\n        fetch"),
        GUARDED.replace("fetch", "wait(2)\n        fetch")),
    "moves a new line out of its if": (
        GUARDED, f"{M}        fetch(job)\n        log(job)\n    finish(job)\n", None,
        GUARDED.replace("    finish", "        log(job)\n    finish"),
        GUARDED.replace("    finish", "    log(job)\n    finish")),
    "moves a kept line out of its if": (
        GUARDED, f"{M}    finish(job)\n    log(job)\n", None,
        GUARDED + "    log(job)\n", GUARDED.replace("        fetch", "    fetch") + "    log(job)\n"),
    "overwrites a sibling": (
        ROUTES, f'{M}    page("home/", home),\n    page("shop/", shop),\n{M}', "Add the shop route",
        ROUTES.replace('    page("about', '    page("shop/", shop),\n    page("about'),
        ROUTES.replace("about", "shop")),
    "overwrites a definition": (
        PYTHON, f"{M}{DROP}", None,
        f"{PYTHON}\n\n{DROP}", PYTHON[: PYTHON.index("def save")] + DROP),
    "says unchanged of an addition": (
        GUARDED, f"{M}    finish(job)\n    log(job)\n", None, GUARDED + "    log(job)\n", GUARDED),
    "says unchanged of a deletion": (
        GUARDED, f"{M}        start(job)\n    finish(job)\n", None,
        GUARDED.replace("        fetch(job)\n", ""), GUARDED),
    "says unchanged of a minus line": (
        GUARDED, "-        fetch(job)\n", None, GUARDED.replace("        fetch(job)\n", ""), GUARDED),
    "leaves what the instruction removes": (
        PYTHON, f"import os\nimport sys\n{M}", "Import sys, and remove the save function",
        PYTHON[: PYTHON.index("\n\ndef save")].replace("os\n", "os\nimport sys\n", 1),
        PYTHON.replace("os\n", "os\nimport sys\n", 1)),
    "leaks a marker": (
        GUARDED, f"{M}    finish(job)\n    log(job)\n", None,
        GUARDED + "    log(job)\n", f"{M}{GUARDED}    log(job)\n"),
}  # fmt: skip


@pytest.mark.parametrize("name", BROKEN_ALIGNERS)
def test_a_broken_aligner_is_stopped(name, monkeypatch):
    original, snippet, instruction, right, wrong = BROKEN_ALIGNERS[name]
    assert merged("a.py", original, snippet, instruction) == right
    monkeypatch.setattr(readings, "render", lambda plan, _: (Splice(0, len(plan.source), (wrong,)),))
    assert refusal("a.py", original, snippet, instruction).reason in ("unverified", "ambiguous")


@pytest.mark.parametrize(
    "wrong",
    [PYTHON, PYTHON.replace(SAVE, GUARD).replace("    print(text)\n", ""), PYTHON.replace(SAVE, GUARD) + "end()\n"],
)
def test_an_exact_diff_is_checked_too(wrong, monkeypatch):
    diff = unified_diff(PYTHON, PYTHON.replace(SAVE, GUARD), "a.py")
    assert merged("a.py", PYTHON, diff) == PYTHON.replace(SAVE, GUARD)
    monkeypatch.setattr(Target, "spliced", lambda *_, **__: wrong)
    assert refusal("a.py", PYTHON, diff).reason == "unverified"


def test_dots_do_not_replace_text():
    original = '<head>\n  <script src="grid.js" integrity="sha384-Qm9ndXNIYXNo"></script>\n</head>\n'
    snippet = '<head>\n  <script defer src="grid.js" integrity="..."></script>\n</head>\n'
    assert refusal("a.html", original, snippet).reason == "unresolved_marker"


def test_an_edit_that_asks_for_more_than_it_shows_names_the_places_left():
    original = "def calc(a):\n    return a\n\n\ndef one():\n    return calc(1)\n\n\ndef two():\n    return calc(2)\n"
    refused = refusal("a.py", original, f"def total(a):\n    return a\n{M}", "Rename calc to total everywhere")
    assert (refused.reason, [place.line for place in refused.candidates]) == ("incomplete", [6, 10])
    whole = original.replace("calc", "total")
    assert merged("a.py", original, whole, "Rename calc to total everywhere") == whole


def test_the_checker_imports_nothing_from_the_aligner():
    package, seen, pending = Path(applier.__file__).parent, set(), ["applier.verify.checker", "applier.verify.patches"]
    while pending:
        path = package.parent.joinpath(*pending.pop().split("."))
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if file.exists() and file not in seen and path != package:  # every import runs the package's own
            seen.add(file)
            nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
            pending += [own.name for node in nodes if isinstance(node, ast.Import) for own in node.names]
            imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
            pending += [
                name for node in imports for name in (node.module, *(f"{node.module}.{own.name}" for own in node.names))
            ]
    assert package / "verify" / "warrants.py" in seen
    assert [file for file in seen if package / "align" in file.parents] == []
    script = "import sys, applier.verify.checker, applier.verify.patches; sys.exit('applier.align' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
