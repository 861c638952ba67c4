import re
from multiprocessing import get_context
from pathlib import Path

import pytest

from applier.align.decide import GUESSES, WEIGHTS, WEIGHTS_FILE
from bench.casefiles import read_cases, tagged
from training.fit.calibration import Trial, report, risk_weights
from training.fit.examples import examples_of
from training.fit.folds import Part, choice_weights, fit
from training.fit.sets import FOLDS, REAL, fold_of
from training.fit.softmax import Example, Problem
from training.fit.weightsfile import write_weights

GOOD, BAD, UNSEEN = list(WEIGHTS)[:3]
FLAT = dict.fromkeys(WEIGHTS, 0.0)


def choice(right, wrong):
    return Example([{wrong: 1.0}, {right: 1.0}], [False, True], [1.0, 1.0])


@pytest.fixture(scope="module")
def pool():
    with get_context("spawn").Pool(1) as pool:
        yield pool


def test_a_fact_of_the_right_candidates_gains_weight():
    weights = Problem([choice(GOOD, BAD)], FLAT | {UNSEEN: 0.4}).solved([5])
    assert weights[GOOD] > 0.5
    assert weights[BAD] < -0.5
    assert weights[UNSEEN] == pytest.approx(0.4)


def test_the_heavier_example_prevails():
    weights = Problem([choice(GOOD, BAD), choice(BAD, GOOD), choice(BAD, GOOD)], FLAT).solved([5, 1, 1])
    assert weights[GOOD] > weights[BAD]


def test_a_weight_that_is_guessed_large_keeps_its_sign():
    weights = Problem([choice(GOOD, BAD)], FLAT | {GOOD: -2.0, BAD: 2.0}).solved([100])
    assert (weights[GOOD], weights[BAD]) == pytest.approx((0, 0))


def test_a_fold_learns_nothing_from_its_own_files(pool):
    case = {"path": "a.py"}
    part = Part(REAL, [case], [[choice(GOOD, BAD)]], [case], [[choice(GOOD, UNSEEN)]])
    own, other = choice_weights([part], [fold_of(case), (fold_of(case) + 1) % FOLDS], pool)
    assert own == {name: GUESSES[name] for name in own}
    assert all(other[name] != GUESSES[name] for name in (GOOD, BAD, UNSEEN))


def test_the_whole_fit_rates_each_case_and_leaves_out_no_weight(pool, monkeypatch):
    monkeypatch.setattr("training.fit.calibration.WEIGHTS", {})  # the other tests keep the shipped ones
    cases = tagged(read_cases(Path(__file__).parents[1] / "cases"), "core")[::10]
    weights, rated = fit([Part(REAL, cases, list(map(examples_of, cases)), [], [])], pool)
    assert weights.keys() == {name for name in GUESSES if not name.startswith("opinion.")}
    assert weights != GUESSES
    assert len(rated) == len(cases)
    assert all((confidence > 0) == bool(own.risk) for own, confidence in rated)


def test_a_sign_that_comes_with_wrong_merges_raises_the_risk():
    plain, signed = {"risk.merge": 1}, {"risk.merge": 1, "risk.prose": 1}
    trials = [Trial("exact", plain, "refused"), Trial("wrong", signed, "refused"), Trial("exact", signed, "refused")]
    after_wrong, after_right = (risk_weights(trials, counts)["risk.prose"] for counts in ([9, 3, 0], [9, 0, 3]))
    assert after_right < GUESSES["risk.prose"] < after_wrong


def test_the_report_counts_a_merge_below_the_bar_as_refused():
    rated = [
        (Trial(outcome, {"risk.merge": 1}, "refused"), sure) for outcome, sure in (("exact", 0.995), ("lost", 0.7))
    ]
    lowest, _, highest, first_band, last_band = report(rated)
    assert re.search(r"right 1 .* refused 0 .* wrong 1 .* lose code 1 ", lowest)
    assert re.search(r"right 1 .* refused 1 .* wrong 0 ", highest)
    assert (first_band[-24:], last_band[-26:]) == ("stated 70.0%, right 0.0%", "stated 99.5%, right 100.0%")


def test_writing_changes_only_the_weights(tmp_path):
    file, before = tmp_path / "weights.toml", WEIGHTS_FILE.read_text(encoding="utf-8")
    file.write_text(before, encoding="utf-8")
    write_weights(dict.fromkeys(WEIGHTS, 7.25), file)
    assert file.read_text(encoding="utf-8") == re.sub(r"(?m)^(\w+ = \[)[^,]+", r"\g<1>7.25", before)


def test_writing_keeps_comments_and_a_namesake_in_another_table(tmp_path):
    file = tmp_path / "weights.toml"
    text = "# size = 1\n[other]\nsize = [1, 1]  # stays\n\n[toy]  # A table.\nsize = [{}, 1]  # as in `a = [2, 3]`\n"
    file.write_text(text.format(1))
    write_weights({"toy.size": -0.46}, file)
    assert file.read_text() == text.format(-0.46)
