"""Refits the `opinion` table of applier/align/weights.toml in place, to edits that the model was not trained on.

usage: python -m training.fit.opinion --real CASES --generated CASES --answers FILE
"""

import argparse
import json
import math
from collections.abc import Iterator
from hashlib import sha256
from itertools import compress, pairwise
from multiprocessing import Pool
from pathlib import Path

from applier import DecodeOptions, Decoder, Refused, Stats
from applier.align.decide import GUESSES, THRESHOLDS, WEIGHTS, WEIGHTS_FILE, chance_against
from applier.align.readings import find_readings
from applier.merge import by_structure
from applier.model.choose import Chooser
from applier.model.task import Answer, Task
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.verify.checker import Checker
from bench.casefiles import Case, is_lazy, read_cases
from bench.judge import is_right, judge
from training.fit.sets import fold_of
from training.fit.softmax import Example, Problem
from training.fit.weightsfile import write_weights

_PULL = 1.0
_WITHOUT_ODDS = 0.25  # how much each merge also counts as from a server that gives no log probabilities
_TAUGHT_REAL_FOLD, _UNTAUGHT_GENERATED_FOLD = 0, 4
_REAL = "real"
_COUNTS = {_REAL: 3.0, "tests": 1.0, "careless": 1.0, "hurried": 0.5}
_BANDS = (0.0, 0.3, 0.6, 0.8, 0.9, 0.97, 1.0)


def chooser_of(case: Case) -> Chooser | None:
    """None if `--engine auto` would not ask the model."""
    source = Source(case["original"], case["path"])
    try:
        checker = Checker(source, read_snippet(case["snippet"], source, case["instruction"]), SyntaxCheck(source))
        readings = find_readings(source, checker.snippet, checker.syntax)
    except Refused:
        return None
    verdict, chooser = by_structure(readings, checker), Chooser(checker, readings, "auto", Decoder(), Stats())
    is_asked = chooser.can_help(verdict) if isinstance(verdict, Refused) else verdict.confidence < THRESHOLDS["trusted"]
    return chooser if is_asked else None


def tasks_of(case: Case) -> list[Task]:
    chooser = chooser_of(case) if is_lazy(case) else None
    return [view.task for view in chooser.views()] if chooser else []


def answers_for(tasks: list[list[Task]], model: str | None, file: Path) -> Iterator[list[Answer | None]]:
    """For each edit's tasks. They are kept in the file, so that a GPU can make them and any machine can fit."""
    known = dict(map(json.loads, file.read_bytes().splitlines())) if file.exists() else {}
    decoder = Decoder(DecodeOptions(model=model))
    with file.open("a", encoding="utf-8") as kept:
        for own in tasks:
            if (key := sha256(json.dumps([task[:4] for task in own]).encode()).hexdigest()) not in known:
                known[key] = decoder.answers(own, [str] * len(own), Stats(), 0)
                print(json.dumps([key, known[key]]), file=kept, flush=True)
            yield [answer and Answer(*answer) for answer in known[key]]


def examples_of(case: Case, answers: list[Answer | None]) -> list[tuple[Example, float]]:
    """Each merge that the model's answers lead to, and how much it counts."""
    chooser = chooser_of(case)
    assert chooser
    views, found = chooser.views(), []
    sound = [own if own and chooser.outcome(views, view, own.text) else None for view, own in zip(views, answers)]
    for told, count in ((sound, 1.0), ([own and Answer(own.text) for own in sound], _WITHOUT_ODDS)):
        for proposal in chooser.proposals(list(zip(views, told))):
            right = is_right(judge(case, proposal.text))
            found.append((Example([{}, proposal.risk], [right, not right], [0, 0]), count))
    return found


def _offset(example: Example, kind: str) -> Example:
    """Other edits are wrong more or less often than real ones. They only show how much each fact says."""
    risk = example.candidates[1]
    name = f"{kind}.{'opinion.model_overrules' in risk}"
    return example if kind == _REAL else example._replace(candidates=[{}, risk | {name: 1}])


def _report(examples: list[Example]) -> Iterator[str]:
    rated = [(chance_against(own.candidates[1]), own.right[0]) for own in examples]
    for low, high in pairwise(_BANDS):
        if band := [own for own in rated if low <= own[0] < high]:
            stated, right = (math.fsum(column) / len(band) for column in zip(*band))
            yield f"confidence {low:.2f} to {high:.2f}: {len(band):4} merges, stated {stated:.1%}, right {right:.1%}"


def _cases(real: Path, generated: Path) -> Iterator[tuple[str, Case]]:
    yield from ((_REAL, case) for case in read_cases(real) if fold_of(case) != _TAUGHT_REAL_FOLD)
    yield from (("tests", case) for case in read_cases(Path(__file__).parents[2] / "tests/cases"))
    untaught = (case for case in read_cases(generated) if fold_of(case) == _UNTAUGHT_GENERATED_FOLD)
    yield from (("hurried" if "hurried" in case["tags"] else "careless", case) for case in untaught)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.fit.opinion", description=__doc__)
    parser.add_argument("--real", type=Path, required=True, help="from `python -m bench.real`")
    parser.add_argument("--generated", type=Path, required=True, help="from `python -m bench.commits --careless`")
    parser.add_argument("--answers", type=Path, required=True, help="where the model's answers are kept")
    parser.add_argument("--model", help="in place of the default")
    arguments = parser.parse_args()
    every = list(_cases(arguments.real, arguments.generated))
    with Pool() as pool:  # before MLX starts, since it forks
        tasks = pool.map(tasks_of, [case for _, case in every], chunksize=4)
        kinds, cases = map(list, zip(*compress(every, tasks)))
        answers = answers_for(list(filter(None, tasks)), arguments.model, arguments.answers)
        found = pool.starmap(examples_of, zip(cases, answers), chunksize=4)
    counted = [(kind, example, count) for kind, own in zip(kinds, found) for example, count in own]
    examples = [_offset(example, kind) for kind, example, _ in counted]
    guesses = {name: guess for name, guess in GUESSES.items() if name.startswith("opinion.")}
    offsets = {name: 0.0 for example in examples for name in example.candidates[1] if name not in guesses}
    weights = Problem(examples, guesses | offsets).solved([_COUNTS[kind] * count for kind, _, count in counted], _PULL)
    write_weights(weights, WEIGHTS_FILE)
    WEIGHTS.update(weights)
    for name in _COUNTS:
        print(name, *_report([own for kind, own, count in counted if kind == name and count == 1]), sep="\n  ")


if __name__ == "__main__":
    main()
