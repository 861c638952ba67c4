"""Tokenizes examples with the product's prompt builder, and packs them into batches of one shape."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from applier.model.hub import BASE_MODEL, DEFAULT_MODEL, model_folder
from applier.model.profiles import PROFILES
from applier.model.prompt import Prompter
from applier.model.task import Task
from applier.model.tokenizer import load_tokenizer

LONGEST = 2048  # tokens of prompt and answer
NO_TARGET = -100
Integers = NDArray[np.int32]


class Sample(NamedTuple):
    tokens: Integers
    answer_length: int
    weight: float  # how many times it is expected in an epoch


class Shape(NamedTuple):
    tokens: int
    answer_tokens: int


class Batch(NamedTuple):
    """Samples end to end, then padding."""

    samples: list[Sample]
    tokens: Integers
    positions: Integers  # of each token in its sample
    bounds: Integers  # where each sample starts, and each piece of padding; then the end
    places: Integers  # of the tokens that an answer token follows
    targets: Integers  # those answer tokens


def task_of(example: dict[str, Any]) -> Task:
    return Task(example["code"], example["edit"], example["language"], example["instruction"])


@cache
def _prompter() -> Prompter:
    tokenizer = load_tokenizer(model_folder(BASE_MODEL))
    return Prompter(tokenizer, PROFILES[DEFAULT_MODEL], frozenset([tokenizer.eos_token_id]))


def _sample(line: bytes) -> Sample | None:
    try:
        example = json.loads(line)
    except ValueError:  # the last line of a file that is still growing
        return None
    answer = _prompter().answer(example["answer"])
    tokens = _prompter().prompt(task_of(example)) + answer
    return Sample(np.array(tokens, np.int32), len(answer), example["weight"]) if len(tokens) <= LONGEST else None


def read_samples(files: list[Path]) -> list[Sample]:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # the pool has the cores
    _prompter()  # once, for the workers to inherit
    samples: list[Sample] = []
    with Pool() as pool:
        for file in files:
            with file.open("rb") as lines:
                read = list(pool.imap(_sample, lines, chunksize=128))
            kept = list(filter(None, read))
            tokens = sum(len(sample.tokens) for sample in kept)
            print(f"{file}: {len(kept):,} examples of {len(read):,} lines, {tokens:,} tokens", flush=True)
            samples += kept
    return samples


def shape_for(samples: list[Sample], tokens: int) -> Shape:
    """With room for a little more than the usual share of answer tokens."""
    answers = sum(sample.weight * sample.answer_length for sample in samples)
    share = answers / sum(sample.weight * len(sample.tokens) for sample in samples)
    return Shape(tokens, max(LONGEST, -(-int(1.05 * share * tokens) // 256) * 256))


def epochs(samples: list[Sample], seed: int) -> Iterator[Sample]:
    """Endless."""
    chance, weights = np.random.default_rng(seed), np.array([sample.weight for sample in samples])
    while True:
        counts = (weights + chance.random(len(samples))).astype(int)
        yield from (samples[index] for index in chance.permutation(np.repeat(np.arange(len(samples)), counts)))


def batches(samples: Iterable[Sample], shape: Shape) -> Iterator[Batch]:
    group: list[Sample] = []
    room, answer_room = shape
    for sample in samples:
        if len(sample.tokens) > room or sample.answer_length > answer_room:
            yield _packed(group, shape)
            group, (room, answer_room) = [], shape
        group.append(sample)
        room, answer_room = room - len(sample.tokens), answer_room - sample.answer_length
    if group:
        yield _packed(group, shape)


def _packed(samples: list[Sample], shape: Shape) -> Batch:
    ends = np.cumsum([len(sample.tokens) for sample in samples]).tolist()
    bounds = np.array([0, *ends[:-1], *range(ends[-1], shape.tokens, LONGEST), shape.tokens], np.int32)
    tokens = np.zeros(shape.tokens, np.int32)
    tokens[: ends[-1]] = np.concatenate([sample.tokens for sample in samples])
    positions = np.arange(shape.tokens, dtype=np.int32) - np.repeat(bounds[:-1], np.diff(bounds))
    answers = np.concatenate([np.arange(end - sample.answer_length, end) for sample, end in zip(samples, ends)])
    places = np.arange(shape.answer_tokens, dtype=np.int32) % shape.tokens  # spare ones differ, or gradients queue up
    targets = np.full(shape.answer_tokens, NO_TARGET, np.int32)
    places[: len(answers)], targets[: len(answers)] = answers - 1, tokens[answers]
    return Batch(samples, tokens, positions, bounds, places, targets)
