import io
import subprocess
import tarfile
from pathlib import Path
from random import Random

import pytest

from bench.edits import SPLITS, cases, generate
from bench.edits.changes import Edit, diff, edits
from bench.edits.forms import FORMS
from bench.edits.hunks import quote
from bench.edits.instructions import describe
from bench.edits.languages import BY_SUFFIX
from bench.edits.packages import Package, pinned
from bench.edits.releases import Revision
from bench.edits.rules import fits_plain_snippet
from bench.edits.source import parse

PYTHON = BY_SUFFIX[".py"]
SHOP = """\
import decimal

LIMITS = {
    "weight": 30,
    "length": 120,
}


def subtotal(items):
    # Gifts are free.
    prices = [item.price for item in items if not item.gift]
    log("subtotal", prices)
    return sum(prices)


def legacy_fee(order):
    return order.weight * 2


def total(order):
    amount = subtotal(order.items)
    return round(amount, 2)
"""
LEGACY_FEE = "def legacy_fee(order):\n    return order.weight * 2\n\n\n"


def edit_of(before: str, after: str, text: str = SHOP) -> Edit:
    assert before in text
    old, new = text.splitlines(), text.replace(before, after, 1).splitlines()
    return Edit("shop.py", PYTHON, parse(old, PYTHON), parse(new, PYTHON), diff(old, new))


def write(name: str, edit: Edit, seed: int = 0) -> str:
    rng = Random(seed)
    hunks = quote(edit, rng, thin=False)
    assert hunks
    snippet = next(form for form in FORMS if form.name == name).write(edit, hunks, rng)
    assert snippet
    return "\n".join(snippet.lines) + "\n"


@pytest.mark.parametrize(
    ("before", "after", "fits"),
    [
        ('    log("subtotal", prices)\n', "", True),
        ("Gifts are free.", "Gifts are always free.", True),
        (LEGACY_FEE, "", True),
        ("    # Gifts are free.\n", "", False),
        ('"subtotal"', "'subtotal'", False),
        ("import decimal\n\n", "", False),
        ('    "weight": 30,\n    "length": 120,\n', '    "weight": 35,\n', False),
        (SHOP[SHOP.index("def subtotal") : SHOP.index("def legacy_fee")], "", False),
    ],
    ids=["statement", "reworded", "unused", "comment", "quotes", "edge", "keys", "still-used"],
)
def test_what_a_plain_snippet_can_express(before: str, after: str, fits: bool) -> None:
    assert fits_plain_snippet(edit_of(before, after)) is fits


@pytest.mark.parametrize(
    ("before", "after", "instruction"),
    [
        ("weight * 2", "weight * 3", "Update legacy_fee."),
        ("legacy_fee", "weight_fee", "Rename legacy_fee to weight_fee."),
        (LEGACY_FEE, "", "Remove legacy_fee."),
        ("def total", "def tax_rate():\n    return 0.2\n\n\ndef total", "Add tax_rate after legacy_fee."),
    ],
)
def test_instructions(before: str, after: str, instruction: str) -> None:
    assert describe(edit_of(before, after)) == instruction


def test_whole_function() -> None:
    assert write("whole-function", edit_of("* 2", "* 3")) == "def legacy_fee(order):\n    return order.weight * 3\n"


def test_git_applies_the_unified_diff(tmp_path: Path) -> None:
    edit = edit_of("sum(prices)", "sum(prices, 0)")
    patches = (write("unified-diff", edit, seed) for seed in range(100))
    patch = next(patch for patch in patches if patch.startswith("---") and "@@ -11,7 +11,7 @@" in patch)
    (tmp_path / "shop.py").write_text(SHOP)
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "shop.py").read_text() == SHOP.replace("sum(prices)", "sum(prices, 0)")


def test_context_grows_until_it_tells_twins_apart() -> None:
    body = "".join(f"    step_{n}(order)\n" for n in range(9))
    edit = edit_of("step_4(order)", "step_4(order, 1)", f"def first(order):\n{body}\ndef second(order):\n{body}")
    assert "def first(order):" in write("markers", edit)


def test_an_edit_that_breaks_the_syntax_is_dropped() -> None:
    assert not list(edits(Revision("shop.py", PYTHON, SHOP, SHOP.replace("sum(prices)", "sum(prices")), Random(0)))


def test_no_package_is_in_two_splits() -> None:
    names = [package.name for split in SPLITS for package in pinned(split)]
    assert len(names) == len(set(names))


def test_cases_from_cached_releases(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    updated = SHOP.replace("sum(prices)", "sum(prices, 0)")
    folder = tmp_path / "npm" / "shop"
    folder.mkdir(parents=True)
    for version, text in (("1.0.0", SHOP), ("1.1.0", updated)):
        with tarfile.open(folder / f"{version}.tgz", "w:gz") as tar:
            for path in ("package/dist/shop.py", "package/shop.py"):
                member = tarfile.TarInfo(path)
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
    monkeypatch.setattr(generate, "pinned", lambda split: [Package("shop", "npm", "MIT", split, ["1.0.0", "1.1.0"])])

    made = list(cases("study", "enough", variants=3, cache=tmp_path))

    assert [case["id"] for case in made] == ["shop:0:enough:0", "shop:0:enough:1", "shop:0:enough:2"]
    assert {(case["path"], case["original"], case["expected"]) for case in made} == {("shop.py", SHOP, updated)}
    assert made == list(cases("study", "enough", variants=3, cache=tmp_path))
