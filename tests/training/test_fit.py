import re

import pytest

from applier.align.decide import WEIGHTS, WEIGHTS_FILE
from training.fit import Example, fitted, read_weights, write_weights

GOOD, BAD, UNSEEN = list(WEIGHTS)[:3]
START = dict.fromkeys(WEIGHTS, 0.0)


def choice(right, wrong, weight=1.0):
    return Example([{wrong: 1.0}, {right: 1.0}], [False, True], [1.0, 1.0], weight)


def test_a_fact_of_the_right_candidates_gains_weight():
    weights = fitted([choice(GOOD, BAD)] * 5, START | {UNSEEN: 0.5})
    assert weights[GOOD] > 0.5
    assert weights[BAD] < -0.5
    assert weights[UNSEEN] == pytest.approx(0.5)


def test_the_heavier_example_prevails():
    weights = fitted([choice(GOOD, BAD, weight=5), choice(BAD, GOOD), choice(BAD, GOOD)], START)
    assert weights[GOOD] > weights[BAD]


def test_a_weight_that_starts_large_keeps_its_sign():
    weights = fitted([choice(GOOD, BAD)] * 100, START | {GOOD: -2.0, BAD: 2.0})
    assert (weights[GOOD], weights[BAD]) == pytest.approx((0, 0))


def test_writing_changes_only_the_numbers(tmp_path):
    def without_numbers(text):
        return re.sub(r"(?m)^(\w+) = \S+", r"\1", text)

    file, before = tmp_path / "weights.toml", WEIGHTS_FILE.read_text(encoding="utf-8")
    file.write_text(before, encoding="utf-8")
    weights = {name: at / 4 - 10 for at, name in enumerate(WEIGHTS)}
    write_weights(weights, file)
    assert read_weights(file) == weights
    assert without_numbers(file.read_text(encoding="utf-8")) == without_numbers(before)


def test_writing_keeps_comments_and_a_namesake_in_another_table(tmp_path):
    file = tmp_path / "weights.toml"
    text = "# size = 1\n[other]\nsize = 1  # stays\n\n[toy]  # A table.\nsize = {}  # as in `a = 2`\n"
    file.write_text(text.format(1))
    write_weights({"toy.size": -0.456}, file)
    assert file.read_text() == text.format(-0.46)
