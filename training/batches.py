"""Tokenizes examples with the product's prompt builder, and weights the tokens that decide."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from applier.model.guide import Guide
from applier.model.prompt import Prompter, Task

FORK_WEIGHT = 12.0
LONGEST = 3072  # tokens of prompt and answer
UNFORKED_SHARE = 0.45  # of the regions with one reading, in each epoch: they only teach copying


@dataclass(frozen=True)
class Sample:
    tokens: list[int]
    answer_start: int
    forks: list[int]  # positions at which another reading leaves the right one


def task_of(example: dict[str, Any]) -> Task:
    readings = tuple((text, cost) for text, cost in example["readings"])
    return Task(example["code"], example["edit"], example["language"], example["instruction"], readings)


def sample_of(example: dict[str, Any], prompter: Prompter) -> Sample | None:
    right, task = example["right"], task_of(example)
    if right is None or len(task.code) > 6 * LONGEST:
        return None
    prompt, answers = prompter.prompt(task), [prompter.answer(text) for text, _ in task.readings[: max(6, right + 1)]]
    others = [index for index in range(len(answers)) if index != right]
    forks = Guide(answers, [0.0] * len(answers)).forks((right, *others), 0)
    tokens = prompt + answers[right]
    return Sample(tokens, len(prompt), [len(prompt) + fork for fork in forks]) if len(tokens) <= LONGEST else None


def batches(samples: list[Sample], tokens_per_batch: int, seed: int) -> Iterator[list[Sample]]:
    """Endless. A batch holds samples of like length, so that little of it is padding."""
    chance = random.Random(seed)
    while True:
        epoch = [sample for sample in samples if sample.forks or chance.random() < UNFORKED_SHARE]
        epoch.sort(key=lambda sample: len(sample.tokens) * chance.uniform(0.95, 1.05))
        groups: list[list[Sample]] = [[]]
        for sample in epoch:
            if groups[-1] and (len(groups[-1]) + 1) * len(sample.tokens) > tokens_per_batch:
                groups.append([])
            groups[-1].append(sample)
        chance.shuffle(groups)
        yield from groups
