import pytest

from bench.judge import judge

OLD = "// Totals.\nfunction a() {\n  return 1;\n}\n"
NEW = "function b() {\n  return 2;\n}\n"
CASE = {"path": "a.js", "original": OLD, "expected": OLD + NEW, "also_ok": [], "may_refuse": False}


@pytest.mark.parametrize(
    ("text", "strict", "loose", "in_any_order"),
    [
        (OLD + NEW, "exact", "exact", "exact"),
        (OLD + "\n" + NEW, "right", "right", "right"),
        (OLD + "// Doubles.\n" + NEW.replace("  ", "    "), "wrong", "right", "right"),
        (NEW + OLD, "wrong", "wrong", "right"),
        (OLD + NEW + "// ... existing code ...\n", "wrong", "wrong", "wrong"),
        (OLD.partition("\n")[2] + NEW, "wrong", "wrong", "wrong"),
        (OLD, "wrong", "wrong", "wrong"),
        (NEW, "lost", "lost", "lost"),
        (None, "refused", "refused", "refused"),
    ],
)
def test_outcomes(text, strict, loose, in_any_order):
    found = [judge(CASE | {"tags": tags}, text) for tags in ([], ["loose"], ["loose", "any-order"])]
    assert found == [strict, loose, in_any_order]
