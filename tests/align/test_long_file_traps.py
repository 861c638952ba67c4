"""Traps of real source files, each cut down to a few lines. Only the replaced text is given for the result."""

import pytest

from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from tests.merging import merged, refusal

SLASH, HASH = "// ... existing code ...\n", "# ... existing code ...\n"


def test_a_rename_that_the_instruction_does_not_spell_out():
    original = "class Map {\n  void setShowRoads(boolean showRoads) {\n    view.setRoadsEnabled(showRoads);\n  }\n}\n"
    snippet = "  void setShowsRoads(boolean showsRoads) {\n    view.setRoadsEnabled(showsRoads);\n  }\n"
    result = merged("Map.java", original, SLASH + snippet + SLASH, instruction="Rename the setters.")
    assert result == f"class Map {{\n{snippet}}}\n"


def test_an_import_is_replaced_only_if_the_instruction_drops_it():
    original = "import re\nfrom collections import deque\n\nqueue = deque()\n"
    snippet = f"{HASH}import shlex\nfrom collections import deque\n{HASH}"
    assert merged("a.py", original, snippet) == original.replace("import re\n", "import re\nimport shlex\n")
    assert merged("a.py", original, snippet, "Drop the re import.") == original.replace(" re\n", " shlex\n")


def test_an_added_line_that_only_a_twin_has_is_not_taken_for_applied():
    original = "def a():\n    call(\n        x,\n        y,\n        z,\n    )\n\n\ndef b():\n    call(\n        x,\n"
    snippet = f"{HASH}         x,\n+        y,\n         z,\n{HASH}"
    assert refusal("a.py", original + "        z,\n    )\n", snippet).reason == "ambiguous"


@pytest.mark.parametrize(
    ("path", "text", "stray"),
    [("a.rb", "def a\n  1\nend\n", "end\n"), ("a.sh", "if a; then\n b\nfi\n", "fi\n"), ("a.sh", "f() { b; }\n", "}\n")],
)
def test_a_closer_that_closes_nothing_is_a_syntax_error(path, text, stray):
    check = SyntaxCheck(Source(text, path))
    assert check.new_error(text + stray) == text.count("\n") + 1
    assert check.new_error(text + text) is None
