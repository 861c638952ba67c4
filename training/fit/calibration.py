"""Fits the confidence to merges whose files the other weights have not seen, and reports how they came out."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from applier.align.decide import GUESSES, THRESHOLDS, WEIGHTS, chance_against
from applier.align.plan import Facts
from applier.align.readings import find_readings
from applier.errors import Refused
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.verify.checker import Checker
from bench.casefiles import Case
from bench.judge import is_right, judge, summary
from training.fit.softmax import Example, Problem, Weights

_PULL = 2.0  # more than the choices have, since wrong merges are few
_BARS = (THRESHOLDS["least"], 0.9, 0.99)
_BANDS = (_BARS[0], 0.8, 0.9, 0.97, 0.99, 1.0)


class Trial(NamedTuple):
    outcome: str
    risk: Facts | None  # None if it was refused
    if_refused: str  # the outcome that a refusal would be


def trial(case: Case, weights: Weights) -> Trial:
    """A merge by structure alone. It sets the weights of its process."""
    WEIGHTS.update(weights)
    source, refusal = Source(case["original"], case["path"]), judge(case, None)
    try:
        checker = Checker(
            source, read_snippet(case["snippet"], source, case["instruction"]), syntax := SyntaxCheck(source)
        )
        (best, *rivals), _, problem = find_readings(source, checker.snippet, syntax)
    except Refused:
        return Trial(refusal, None, refusal)
    if rivals or problem or checker.violation(best.text):
        return Trial(refusal, None, refusal)
    return Trial(judge(case, best.text), best.risk, refusal)


def risk_weights(trials: list[Trial], counts: list[float]) -> Weights:
    merges = [(own, count) for own, count in zip(trials, counts) if own.risk]
    examples = [Example([{}, own.risk or {}], [right := is_right(own.outcome), not right], [0, 0]) for own, _ in merges]
    guesses = {name: guess for name, guess in GUESSES.items() if name.startswith("risk.")}
    return Problem(examples, guesses).solved([count for _, count in merges], _PULL)


def confidence_of(own: Trial, weights: Weights) -> float:
    WEIGHTS.update(weights)
    return chance_against(own.risk) if own.risk else 0.0


def report(rated: list[tuple[Trial, float]]) -> Iterator[str]:
    for bar in _BARS:
        outcomes = [own.outcome if confidence >= bar else own.if_refused for own, confidence in rated]
        yield f"--min-confidence {bar:<5}{summary(outcomes)}"
    for low, high in pairwise(_BANDS):
        if band := [(own, confidence) for own, confidence in rated if own.risk and low <= confidence < high]:
            stated, right = sum(confidence for _, confidence in band), sum(is_right(own.outcome) for own, _ in band)
            shares = f"stated {stated / len(band):.1%}, right {right / len(band):.1%}"
            yield f"confidence {low:.2f} to {high:.2f}: {len(band):4} merges, {shares}"
