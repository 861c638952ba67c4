"""Fits the aligner's weights to merge cases, and writes them back into applier/align/weights.toml.

usage: python -m training.fit CASES[:WEIGHT]... [--start WEIGHTS.toml]

CASES is a folder such as tests/cases, or JSON lines. Each weight is held near its start, which is what decides where
the cases say little.
"""

import argparse
import re
import tomllib
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from applier.align.decide import THRESHOLDS, WEIGHTS, WEIGHTS_FILE, Doubt
from applier.align.plan import Facts
from applier.errors import ApplyEditError
from bench.casefiles import Case, read_cases
from bench.oracle import Labelled, answer, doubts_of

_PULL = 0.5  # towards the start, against the loss of a case of weight 1
_PLAIN = 1.0  # a weight that starts at this size keeps its sign
_MARGIN = 1.0  # log odds by which a right candidate should lead, beyond what is merely likely
_LOST_CODE_MARGIN = 1.5  # the same over one that deletes more


class Example(NamedTuple):
    candidates: list[Facts]
    right: list[bool]
    margins: list[float]
    weight: float = 1.0


def _example(doubt: Doubt, right: list[bool]) -> Example:
    most = max(len(own.deleted) for own, is_right in zip(doubt.candidates, right) if is_right)
    margins = [_LOST_CODE_MARGIN if len(own.deleted) > most else _MARGIN for own in doubt.candidates]
    return Example([own.facts for own in doubt.candidates], right, margins)


def _none_example(doubt: Doubt, *, is_none: bool) -> Example:
    return Example([{}, doubt.none or {}], [not is_none, is_none], [_MARGIN, _MARGIN])


def _refusal_examples(doubts: list[Doubt]) -> list[Example]:
    """Some doubt must fail. The weakest is taken to be the one, unless its rivals already see to that."""
    if any(doubt.leader.fault for doubt in doubts):
        return []
    weakest = min((doubt for doubt in doubts if doubt.none), key=lambda doubt: doubt.confidence, default=None)
    is_tie = weakest is not None and any(not rival.fault for _, rival in weakest.rivals(0.5))
    if weakest is None or is_tie:
        return []
    if any(rival.fault for _, rival in weakest.rivals(THRESHOLDS["rival"])):
        return [_example(weakest, [bool(own.fault) for own in weakest.candidates])]
    return [_none_example(weakest, is_none=True)]


def examples_of(case: Case) -> list[Example]:
    try:
        job, doubts = doubts_of(case)
    except ApplyEditError:
        return []
    found = answer(case, job, doubts) if case["expected"] is not None else None
    if found is None or found.distance:
        return _refusal_examples(doubts) if found is None or sum(bool(doubt.none) for doubt in doubts) == 1 else []

    def informative(labelled: Labelled) -> bool:
        return len(labelled.right) < len(labelled.doubt.candidates)

    ranked = filter(informative, found.aligned + found.finishing)
    examples = [_example(doubt, [own in right for own in doubt.candidates]) for doubt, right in ranked]
    return examples + [
        _none_example(doubt, is_none=False) for doubt, right in found.aligned if doubt.none and doubt.leader in right
    ]


def fitted(examples: list[Example], start: dict[str, float]) -> dict[str, float]:
    """Minimises the weighted loss of a softmax over each example's candidates."""
    columns = {name: at for at, name in enumerate(start)}
    rows = [facts for example in examples for facts in example.candidates]
    cells = [(row, columns[name], value) for row, facts in enumerate(rows) for name, value in facts.items()]
    at_row, at_column, values = zip(*cells)
    matrix = sparse.csr_array((np.array(values, float), (at_row, at_column)), shape=(len(rows), len(columns)))
    sizes = np.array([len(example.candidates) for example in examples])
    firsts, weights = np.cumsum(sizes) - sizes, np.array([example.weight for example in examples])
    right = np.array([own for example in examples for own in example.right])
    margins = np.array([own for example in examples for own in example.margins]) * ~right
    origin = np.array(list(start.values()))

    def softmax(scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        top = np.maximum.reduceat(scores, firsts)
        odds = np.exp(scores - np.repeat(top, sizes))
        totals = np.add.reduceat(odds, firsts)
        return top + np.log(totals), odds / np.repeat(totals, sizes)

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = matrix @ point
        of_all, shares = softmax(scores + margins)
        of_right, right_shares = softmax(np.where(right, scores, -np.inf))
        slope, drift = matrix.T @ ((shares - right_shares) * np.repeat(weights, sizes)), point - origin
        return weights @ (of_all - of_right) + _PULL * drift @ drift, slope + 2 * _PULL * drift

    bounds = [(0, None) if own >= _PLAIN else (None, 0) if own <= -_PLAIN else (None, None) for own in origin]
    best = optimize.minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 600})
    return dict(zip(start, map(float, best.x)))


def read_weights(file: Path) -> dict[str, float]:
    tables = tomllib.loads(file.read_text(encoding="utf-8"))
    found = {f"{table}.{name}": value for table, own in tables.items() for name, value in own.items()}
    return {name: found.get(name, value) for name, value in WEIGHTS.items()}


def write_weights(weights: dict[str, float], file: Path) -> None:
    """In place, so that the order and the comments stay."""
    table, lines = "", list[str]()
    for line in file.read_text(encoding="utf-8").splitlines(keepends=True):
        table = header[1] if (header := re.match(r"\[(\w+)\]", line)) else table
        value = weights.get(f"{table}.{line.partition(' =')[0]}")
        lines.append(line if value is None else re.sub(r"= \S+", f"= {round(value, 2) + 0.0}", line, count=1))
    file.write_text("".join(lines), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--start", type=Path, default=WEIGHTS_FILE, help="the weights to start from")
    arguments, examples = parser.parse_args(), list[Example]()
    with Pool() as pool:
        for place, _, weight in (own.partition(":") for own in arguments.cases):
            found = pool.imap(examples_of, read_cases(Path(place)), chunksize=8)
            examples += [example._replace(weight=float(weight or 1)) for own in found for example in own]
    write_weights(fitted(examples, read_weights(arguments.start)), WEIGHTS_FILE)
    print(f"fitted {len(WEIGHTS)} weights to {len(examples)} doubts")


if __name__ == "__main__":
    main()
