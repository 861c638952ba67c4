"""Measures how the model's score and the aligner's should combine, on examples that it was not trained on.

usage: python -m training.calibrate score EXAMPLES.jsonl [--model M] > scores.jsonl
       python -m training.calibrate table scores.jsonl
"""

import argparse
import json
import math
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from applier.model.decoder import load
from applier.model.guide import Guide
from applier.model.hub import DEFAULT_MODEL
from applier.model.profiles import find_profile
from applier.model.prompt import Prompter
from training.batches import LONGEST, task_of

Scored = dict[str, Any]
Pick = Callable[[Scored, Guide], tuple[int, float]]
Setting = tuple[float, float, float]  # trust, margin, surprise
_TRUSTS = (0.25, 0.5, 1.0)
_MARGINS = (0.5, 1.0, 1.5, 2.0, 2.5, 4.0)
_SURPRISES = (1.0, 2.0, 3.0, 5.0, math.inf)
_SETTLED = 0.45
_BUCKET = 256  # on CUDA each new shape costs more than a pass


@cache
def _loaded(model: str) -> tuple[Any, Prompter]:
    runtime = load(model)
    return runtime.model, Prompter(runtime.tokenizer, find_profile(None, model), runtime.stop_tokens)


def _score(job: tuple[dict[str, Any], str]) -> Scored | None:
    """For each reading: its tokens, their log probabilities, and the share that were the model's first choice."""
    example, (model, prompter) = job[0], _loaded(job[1])
    import mlx.core as mx  # only after `load` has found a fast BLAS

    task = task_of(example)
    prompt, answers = prompter.prompt(task), [prompter.answer(text) for text, _ in task.readings[:6]]
    if len(prompt) + max(map(len, answers)) > LONGEST:
        return None
    own, agrees = [], []
    for answer in answers:
        tokens = mx.array([[*prompt, *answer, *[0] * (-(len(prompt) + len(answer)) % _BUCKET)]])
        logits = model(tokens)[0].astype(mx.float32)
        following, span = mx.roll(tokens[0], -1), slice(len(prompt) - 1, len(prompt) + len(answer) - 1)
        chosen: Any = mx.take_along_axis(logits, following[:, None], axis=-1)[:, 0] - mx.logsumexp(logits, axis=-1)
        first: Any = mx.argmax(logits, axis=-1) == following
        own.append([round(value, 3) for value in chosen.tolist()[span]])
        agrees.append(sum(first.tolist()[span]) / len(answer))
    costs = [cost for _, cost in task.readings[:6]]
    return {
        "id": example["id"],
        "right": example["right"],
        "costs": costs,
        "answers": answers,
        "log_probabilities": own,
        "acceptance": agrees,
    }


def by_forks(found: Scored, guide: Guide) -> tuple[int, float]:
    """The reading that speculative decoding picks, and its narrowest lead."""
    branch, position, lead = guide.root, 0, float("inf")
    while forks := guide.forks(branch, position):
        children = guide.children(branch, forks[0]).values()
        ranked = sorted((guide.score(own, found["log_probabilities"][own[0]][forks[0]]), own) for own in children)
        branch, position, lead = ranked[-1][1], forks[0] + 1, min(lead, ranked[-1][0] - ranked[-2][0])
    return branch[0], lead


def by_sequence(found: Scored, guide: Guide) -> tuple[int, float]:
    """The same for beam search."""
    ranked = sorted((guide.score((index,), sum(own)), index) for index, own in enumerate(found["log_probabilities"]))
    return ranked[-1][1], ranked[-1][0] - ranked[-2][0]


def _outcome(found: Scored, picks: tuple[Pick, ...], setting: Setting) -> str:
    guide = Guide(found["answers"], found["costs"], *setting)
    for pick in picks:
        picked, lead = pick(found, guide)
        if lead >= guide.margin and min(found["log_probabilities"][picked]) >= -guide.surprise:
            return "right" if picked == found["right"] else "wrong"
    return "refused"


def _counts(scores: list[Scored], picks: tuple[Pick, ...], setting: Setting) -> Counter[str]:
    return Counter(_outcome(found, picks, setting) for found in scores)


def best_setting(scores: list[Scored]) -> Setting:
    """The trust, margin and surprise with the fewest wrong picks, among those that settle enough regions rightly."""

    def merit(setting: Setting) -> tuple[float, int, int]:
        counts = _counts(scores, (by_forks, by_sequence), setting)
        return min(counts["right"], _SETTLED * len(scores)), -counts["wrong"], counts["right"]

    return max(product(_TRUSTS, _MARGINS, _SURPRISES), key=merit)


def table(scores: list[Scored]) -> None:
    print(f"{len(scores)} regions; the first reading is right in {sum(found['right'] == 0 for found in scores)}")
    for name, picks in (("speculative alone", (by_forks,)), ("with the beam", (by_forks, by_sequence))):
        print(f"\n{name}: right/wrong by trust and surprise (rows), and margin")
        print(" " * 10, *(f"{margin:^10}" for margin in _MARGINS))
        for trust, surprise in product(_TRUSTS, _SURPRISES):
            row = (_counts(scores, picks, (trust, margin, surprise)) for margin in _MARGINS)
            print(f"{trust:5}{surprise:5}", *(f"{counts['right']:5}/{counts['wrong']:<4}" for counts in row))
    print("\nbest trust, margin and surprise:", *best_setting(scores))
    print("\nacceptance of the picked reading: regions, and how many of the picks are wrong")
    chosen = [(found, by_forks(found, Guide(found["answers"], found["costs"]))[0]) for found in scores]
    for floor, ceiling in ((0, 0.8), (0.8, 0.9), (0.9, 0.97), (0.97, 0.99), (0.99, 1.01)):
        own = [picked != found["right"] for found, picked in chosen if floor <= found["acceptance"][picked] < ceiling]
        print(f"{floor:5} to {ceiling:<5} {len(own):5} {sum(own):5}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("score", "table"))
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.file.read_bytes().splitlines()]
    if arguments.step == "table":
        return table(rows)
    forked = [(example, arguments.model) for example in rows if len(example["readings"]) > 1 and not example["tie"]]
    with get_context("spawn").Pool(arguments.jobs) as pool:
        for scored in filter(None, pool.imap_unordered(_score, forked)):
            print(json.dumps(scored), flush=True)


if __name__ == "__main__":
    main()
