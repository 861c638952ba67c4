import pytest

from bench.commits.careless import careless

MARKER = "# ... existing code ...\n"
LINES = [f"step_{name}()\n" for name in "abcdefghij"]
ABOVE, BELOW, NEW = "".join(LINES[3:5]), "".join(LINES[5:7]), "log(1)\n"


def careful(new=NEW, old="", tags=(), tail=""):
    head, rest = "".join(LINES[:5]), "".join(LINES[5:]) + tail
    return {
        "original": head + old + rest,
        "snippet": MARKER + ABOVE + new + BELOW + MARKER,
        "expected": head + new + rest,
        "instruction": "Log the step",
        "tags": list(tags),
    }


def drawn(case):
    """The form is drawn from the id, so many ids show all that can become of a case."""
    return [own for number in range(100) if (own := careless(case | {"id": str(number)}))]


def snippets(case):
    found = {}
    for own in drawn(case):
        found.setdefault(*own["tags"], set()).add(own["snippet"])
    return found


def test_the_forms():
    assert snippets(careful()) == {
        "whole-file": {careful()["expected"]},
        "unmarked-ends": {ABOVE + NEW + BELOW, MARKER + ABOVE + NEW + BELOW},
        "one-sided": {MARKER + ABOVE + NEW + MARKER, MARKER + NEW + BELOW + MARKER},
    }


def test_the_change_and_its_instruction_stay_and_the_draw_repeats():
    case = careful()
    found = drawn(case)
    assert (len(found), found) == (100, drawn(case))
    for number, own in enumerate(found):
        assert own == case | {"id": f"{number}:{own['tags'][0]}", "snippet": own["snippet"], "tags": own["tags"]}


@pytest.mark.parametrize(
    ("case", "forms"),
    [
        pytest.param(careful(old="log(2)\n"), {"whole-file", "unmarked-ends", "one-sided"}, id="a reworded line"),
        pytest.param(careful(old="raise Stop\n"), {"whole-file", "unmarked-ends"}, id="an unlike line"),
        pytest.param(careful(new="", old=NEW), {"whole-file", "unmarked-ends"}, id="a deletion"),
        pytest.param(careful(tail=ABOVE + BELOW), {"whole-file", "unmarked-ends"}, id="context that recurs"),
        pytest.param(careful(tail="wait()\n" * 150), {"unmarked-ends", "one-sided"}, id="a long file"),
        pytest.param(careful(tags=["at-edge"]), {"whole-file"}, id="at the file's edge"),
    ],
)
def test_a_form_that_cannot_tell_the_change_is_left_out(case, forms):
    assert snippets(case).keys() == forms
