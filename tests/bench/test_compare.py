import json
import sys

import pytest

from bench.commits import compare
from bench.commits.traits import traits

MARKER = "// ... existing code ...\n"
ONE, TWO = "fn one() {\n    a();\n    b();\n}\n", "fn two() {\n    c();\n}\n"
CHANGED, NEW = ONE.replace("a()", "z()"), "fn three() {\n    d();\n}\n"


def case(snippet, expected=CHANGED + TWO, tags=()):
    return {
        "path": "a.rs",
        "original": ONE + TWO,
        "snippet": snippet,
        "expected": expected,
        "instruction": None,
        "tags": list(tags),
    }


@pytest.mark.parametrize(
    ("measured", "has", "lacks"),
    [
        (case(CHANGED + TWO), {"whole file", "no marker at all"}, {"restates a whole definition"}),
        (case(CHANGED + MARKER), {"restates a whole definition", "marker at the end"}, {"marker at the start"}),
        (
            case("fn one() {\n    z();\n"),
            {"opens a block it never closes", "a hunk with context at one end", "no marker, part of the file"},
            {"whole file", "deletes code"},
        ),
        (case(MARKER + NEW, ONE + TWO + NEW), {"adds one without context", "only adds"}, {"signs"}),
        (case(TWO + NEW, ONE + TWO + NEW), {"adds a definition"}, {"adds one without context"}),
        (case("-    a();\n+    z();\n"), {"signs"}, {"names its file"}),
        (case("// filepath: a.rs\n" + MARKER + "z();\n"), {"names its file", "marker at the start"}, set()),
        (
            case("fn one() {\n    b();\n" + MARKER * 2 + TWO, ONE.replace("    a();\n", "") + TWO),
            {"deletes code", "2 or 3 hunks", "a hunk that changes nothing"},
            {"only adds"},
        ),
    ],
)
def test_traits_come_from_the_texts(measured, has, lacks):
    found = {trait for trait, holds in traits(measured).items() if holds}
    assert has <= found and not lacks & found


def test_the_table_has_both_shares_and_their_gap(tmp_path, monkeypatch, capsys):
    whole, part = case(CHANGED + TWO), case(CHANGED + MARKER)
    sets = {"real": [whole, part, case(CHANGED, tags=["private"])], "made": [whole, part, part, part]}
    for name, cases in sets.items():
        (tmp_path / name).write_text("".join(json.dumps(own) + "\n" for own in cases))
    monkeypatch.setattr(sys, "argv", ["compare", *(str(tmp_path / name) for name in sets), "--without", "private"])
    compare.main()
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"cases 2 4", "whole file 50% 25% -25"} <= set(rows)
