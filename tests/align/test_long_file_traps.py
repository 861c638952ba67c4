"""Traps of real source files, each cut down to a few lines. Only the replaced text is given for the result."""

import pytest

from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from tests.merging import merged, refusal

SLASH, HASH = "// ... existing code ...\n", "# ... existing code ...\n"
MERGES = {
    "an import grows over several lines": (
        "a.ts",
        "import { Animated, View } from 'native';\n\nimport color from 'color';\n\nexport const a = 1;\n",
        "import {\n  Animated,\n  Platform,\n  View,\n} from 'native';\n\nimport color from 'color';\n" + SLASH,
        ("import { Animated, View }", "import {\n  Animated,\n  Platform,\n  View,\n}"),
    ),
    "an imported type is no definition": (
        "a.ts",
        "export {\n  type Status,\n  type Options,\n  type Event as Change,\n} from 'core';\n\nexport const a = 1;\n",
        SLASH + "  type Options,\n} from 'base';\n\nexport const a = 1;\n",
        ("  type Event as Change,\n} from 'core'", "} from 'base'"),
    ),
    "a literal's brace keeps its own line": (
        "a.js",
        "const view = ({\n  style,\n  color,\n}) => {\n  return draw(style);\n};\n",
        "const view = (\n  {\n    style,\n    color,\n  },\n  ref\n) => {\n  return draw(style);\n};\n",
        ("({\n  style,\n  color,\n})", "(\n  {\n    style,\n    color,\n  },\n  ref\n)"),
    ),
    "an enum's last constant trades its semicolon": (
        "a.kt",
        'enum class Flash(val id: String) {\n  ON("on"),\n  OFF("off");\n\n  fun lens() = id\n}\n',
        SLASH + '  ON("on"),\n  OFF("off"),\n  SCREEN("screen");\n\n  fun lens() = id\n' + SLASH,
        ('OFF("off");', 'OFF("off"),\n  SCREEN("screen");'),
    ),
    "a macro that the grammar does not know": (
        "a.c",
        "#define local static\n\nlocal void fill(int n)\n{\n    read(n);\n}\n\nint main(void)\n{\n    fill(1);\n}\n",
        SLASH + "local void put(int n)\n{\n    write(n);\n}\n\nint main(void)\n" + SLASH,
        ("int main", "local void put(int n)\n{\n    write(n);\n}\n\nint main"),
    ),
    "a here-document ends no function": (
        "a.sh",
        "one()\n{\n\tcat <<EOF > conf\n[main]\nEOF\n\tstart one\n}\n\nerror=0\none\n",
        HASH + "\ntwo()\n{\n\tcat <<EOF > conf\n[main]\nEOF\n\tstart two\n}\n\nerror=0\n" + HASH,
        ("error=0", "two()\n{\n\tcat <<EOF > conf\n[main]\nEOF\n\tstart two\n}\n\nerror=0"),
    ),
    "a block scalar ends with its indentation": (
        "a.yaml",
        "tiers:\n  - id: low\n    size: 1\n    help: |\n      Slow.\n      Good for trials.\nregion: eu\n",
        HASH + "      Good for trials.\n  - id: high\n    size: 9\n    help: |\n      Fast.\nregion: eu\n",
        ("region", "  - id: high\n    size: 9\n    help: |\n      Fast.\nregion"),
    ),
    "a rule gains a selector": (
        "a.css",
        "a {\n  color: blue;\n}\n\na:hover {\n  color: red;\n  cursor: help;\n}\n\np {\n  margin: 0;\n}\n",
        "a:hover,\na:focus {\n  color: red;\n  cursor: help;\n}\n",
        ("a:hover {", "a:hover,\na:focus {"),
    ),
    "a note lists a definition and a statement": (
        "a.py",
        "def read():\n    return 1\n\n\ndef _test():\n    read()\n\n\nif __name__ == '__main__':\n    _test()\n",
        HASH + "def read():\n    return 1\n\n# (removed _test() and the __main__ block)\n",
        ("\n\ndef _test():\n    read()\n\n\nif __name__ == '__main__':\n    _test()\n", ""),
    ),
    "a constant is renamed with its last use": (
        "a.ts",
        "const WaitMs = 500;\n\nconst saved = {};\n\nfunction run() {\n  start();\n  sleep(WaitMs);\n  stop();\n}\n",
        f"{SLASH}const DEFAULT_WAIT_MS = 500;\n\nconst saved = {{}};\n{SLASH}  start();\n  sleep(DEFAULT_WAIT_MS);\n"
        f"  stop();\n{SLASH}",
        ("WaitMs", "DEFAULT_WAIT_MS"),
    ),
    "a comment goes with its rewritten line": (
        "a.py",
        "def run(job):\n    start(job)\n    # Old classes lack super.\n    Base.run(self, job)\n"
        "    # Done.\n    end()\n",
        HASH + "    start(job)\n    Base.run(job)\n    # Done.\n    end()\n",
        ("    # Old classes lack super.\n    Base.run(self, job)", "    Base.run(job)"),
    ),
    "a diff of lines with a margin of one space": (
        "a.yml",
        'node:\n - "18"\n - "16"\nos: linux\n',
        '@@ ... @@\n node:\n- - "18"\n+ - "20"\n  - "16"\n',
        ("18", "20"),
    ),
    "added lines stay in the block of their context": (
        "a.kt",
        "object Errors {\n  class Busy : Error()\n\n  class Full : Error()\n}\n",
        SLASH + "+ class Gone :\n+   Error()\n+\n  class Full : Error()\n" + SLASH,
        ("  class Full", "  class Gone :\n    Error()\n\n  class Full"),
    ),
}


@pytest.mark.parametrize("name", MERGES)
def test_merge(name):
    path, original, snippet, (old, new) = MERGES[name]
    assert old in original
    assert merged(path, original, snippet) == original.replace(old, new)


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
