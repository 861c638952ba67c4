"""A property that no result is broken says nothing unless its parser can object."""

import pytest

from tests.parsers import parses
from tests.programs import SYNTAXES

# The sound text, then what is replaced in it and by what, each of which breaks it.
SAMPLES = {
    "a.go": ("package a\n\nfunc run() {\n\tgo1(1)\n}\n", [("}\n", ""), ("package a", ""), ("func run() {", "")]),
    "a.js": ("function run() {\n  go(1);\n}\n", [("}\n", ""), ("go(1)", "go(1"), ("function", "import a;\nfunction")]),
    "a.json": ('{\n  "a": [1]\n}\n', [("]", "],"), ("}", "")]),
    "a.py": ("def run():\n    go(1)\n", [("    go", "go"), (":", "")]),
    "a.sh": ("run() {\n\tgo 1\n}\n", [("}\n", "")]),
    "a.toml": ("[a]\nb = 1\nc = 2\n", [("c", "b"), ("]", "")]),
    "a.yaml": ("a:\n  b: 1\n  c: 2\n", [("  c", " c"), ("  c", "   c"), ("1", "[1"), ("2\n", "2\n---\n'\n")]),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_sound_code_passes_and_broken_code_does_not(path):
    sound, breaks = SAMPLES[path]
    assert parses(path, sound)
    assert [own for own in breaks if parses(path, sound.replace(*own))] == []


def test_every_generated_language_but_prose_is_tried():
    assert SYNTAXES.keys() - SAMPLES.keys() == {"a.txt"}


def test_an_unknown_language_is_not_taken_for_sound():
    with pytest.raises(KeyError):
        parses("a.rs", "fn {")


def test_a_missing_parser_is_a_failure(monkeypatch, tmp_path):
    monkeypatch.setattr("tests.parsers._INSTALLED", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="gofmt"):
        parses("a.go", "package a\n")
