"""Fits the weights once to all cases, and once for each fold of files without it."""

from multiprocessing.pool import Pool
from typing import NamedTuple

from applier.align.decide import GUESSES
from bench.casefiles import Case
from training.fit.calibration import Trial, confidence_of, risk_weights, trial
from training.fit.sets import FOLDS, REAL, SETS, calibration_weight, fold_of
from training.fit.softmax import Example, Problem, Weights

_AGAIN = 0.25  # of its set's weight, for an edit that is sent a second time
_NO_FOLD = -1


class Part(NamedTuple):
    name: str
    cases: list[Case]
    examples: list[list[Example]]  # by case
    again: list[Case]
    examples_again: list[list[Example]]


def choice_weights(parts: list[Part], folds: list[int], pool: Pool) -> list[Weights]:
    """For each of `folds`, all but the confidence's."""
    weighed = [
        (example, SETS[part.name].weight * share, fold_of(case) if SETS[part.name].calibrates else None)
        for part in parts
        for cases, examples, share in ((part.cases, part.examples, 1), (part.again, part.examples_again, _AGAIN))
        for case, own in zip(cases, examples)
        for example in own
    ]
    guesses = {name: guess for name, guess in GUESSES.items() if not name.startswith(("risk.", "opinion."))}
    problem = Problem([example for example, _, _ in weighed], guesses)
    return pool.map(problem.solved, [[count * (own != fold) for _, count, own in weighed] for fold in folds])


def fit(parts: list[Part], pool: Pool) -> tuple[Weights, list[tuple[Trial, float]]]:
    """The weights, and each real case's outcome and confidence under weights that no edit of its file has touched."""
    *by_fold, weights = choice_weights(parts, [*range(FOLDS), _NO_FOLD], pool)
    cases = [(part.name, case, fold_of(case)) for part in parts if SETS[part.name].calibrates for case in part.cases]
    trials = pool.starmap(trial, [(case, by_fold[fold]) for _, case, fold in cases], chunksize=4)
    *risks, risk = (
        risk_weights(trials, [calibration_weight(name, case) * (own != fold) for name, case, own in cases])
        for fold in (*range(FOLDS), _NO_FOLD)
    )
    rated = [(own, confidence_of(own, risks[fold])) for own, (name, _, fold) in zip(trials, cases) if name == REAL]
    return weights | risk, rated
