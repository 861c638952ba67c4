"""Finds the weights under which each example's right candidates win.

Each is held near its guess. No fit starts from an earlier one, so none has seen a fold that it leaves out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from applier.align.plan import Facts

Weights = dict[str, float]
Vector = NDArray[np.float64]

_PULL = 0.5  # towards the guess, against the loss of an example of weight 1
_PLAIN = 0.5  # a weight that is guessed at this size keeps its sign


class Example(NamedTuple):
    candidates: list[Facts]
    right: list[bool]
    margins: list[float]  # by which a wrong candidate should trail


class Problem:
    """The loss of a softmax over each example's candidates."""

    def __init__(self, examples: list[Example], guesses: Weights) -> None:
        self._guesses, columns = guesses, {name: at for at, name in enumerate(guesses)}
        # What all candidates of an example share cancels, and it is most of their facts.
        rows = [(facts, example.candidates[0]) for example in examples for facts in example.candidates]
        cells = [
            (row, columns[name], difference)
            for row, (facts, first) in enumerate(rows)
            for name in facts.keys() | first.keys()
            if (difference := facts.get(name, 0) - first.get(name, 0))
        ]
        at_row, at_column, values = zip(*cells)
        self._matrix = sparse.csr_array((np.array(values, float), (at_row, at_column)), shape=(len(rows), len(columns)))
        self._sizes = np.array([len(example.candidates) for example in examples])
        self._firsts = np.cumsum(self._sizes) - self._sizes
        self._right = np.array([own for example in examples for own in example.right])
        self._margins = np.array([own for example in examples for own in example.margins]) * ~self._right

    def _softmax(self, scores: Vector) -> tuple[Vector, Vector]:
        top = np.maximum.reduceat(scores, self._firsts)
        odds = np.exp(scores - np.repeat(top, self._sizes))
        totals = np.add.reduceat(odds, self._firsts)
        return top + np.log(totals), odds / np.repeat(totals, self._sizes)

    def solved(self, counts: list[float], pull: float = _PULL) -> Weights:
        """`counts` says how much each example weighs."""
        origin, weighed = np.array(list(self._guesses.values())), np.array(counts, float)
        by_row = np.repeat(weighed, self._sizes)

        def loss(point: Vector) -> tuple[float, Vector]:
            scores = self._matrix @ point
            of_all, shares = self._softmax(scores + self._margins)
            of_right, right_shares = self._softmax(np.where(self._right, scores, -np.inf))
            slope, drift = self._matrix.T @ ((shares - right_shares) * by_row), point - origin
            return weighed @ (of_all - of_right) + pull * drift @ drift, slope + 2 * pull * drift

        bounds = [(0, None) if own >= _PLAIN else (None, 0) if own <= -_PLAIN else (None, None) for own in origin]
        options = {"maxiter": 1000, "ftol": 1e-7}
        best = optimize.minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return {name: round(float(value), 2) + 0.0 for name, value in zip(self._guesses, best.x)}
