import itertools
import random

import pytest

from applier.model.beam import BeamSearch
from applier.model.guide import Guide
from tests.model.tiny import PROMPT, VOCABULARY, chain_model, log_probability, random_model, request_for


@pytest.mark.parametrize("kind", ["plain", "sliding", "hybrid"])
def test_a_wide_beam_ranks_as_brute_force_does(kind):
    model, prompt = random_model(kind, vocabulary=4), [token % 4 for token in PROMPT]
    every = [list(tokens) for length in range(4) for tokens in itertools.product((1, 2, 3), repeat=length)]
    scored = sorted(((log_probability(model, prompt, [*tokens, 0]), tokens) for tokens in every), reverse=True)
    found = BeamSearch(width=108).search(request_for(model, prompt=prompt, stop=[0], max_tokens=4))
    finished = [hypothesis for hypothesis in found if hypothesis.finished]
    assert [hypothesis.tokens for hypothesis in finished] == [tokens for _, tokens in scored]
    assert [hypothesis.score for hypothesis in finished] == pytest.approx([score for score, _ in scored], abs=1e-3)


@pytest.mark.parametrize(("width", "best"), [(1, [1, 4]), (2, [2, 7])])
def test_a_beam_of_two_finds_what_greedy_misses(width, best):
    model = chain_model(
        {3: {1: 0.6, 2: 0.4}, 1: {4: 0.4, 5: 0.3, 6: 0.3}, 2: {7: 1}, **{n: {0: 1} for n in (4, 5, 6, 7)}}
    )
    assert BeamSearch(width).search(request_for(model, stop=[0]))[0].tokens == best


@pytest.mark.parametrize("seed", range(3))
def test_guided_ranks_as_brute_force_does(model, seed):
    chance, readings = random.Random(seed), [[7, 7, 7, 9, 1, 2, 3, 4, 5, 6, 0]]
    while len(readings) < 6:
        head = chance.choice(readings)[:-1][: chance.randint(3, 10)]
        readings.append([*head, *(chance.randrange(1, VOCABULARY) for _ in range(chance.randint(1, 6))), 0])
    costs = sorted(chance.uniform(0, 3) for _ in readings)
    scores = [0.5 * log_probability(model, PROMPT, reading) - cost for reading, cost in zip(readings, costs)]
    ranked = sorted(zip(scores, readings), reverse=True)
    found = BeamSearch(width=6).search(request_for(model, stop=[0], guide=Guide(readings, costs, trust=0.5)))
    assert [[*hypothesis.tokens, 0] for hypothesis in found] == [reading for _, reading in ranked]
    leads = [found[0].score - hypothesis.score for hypothesis in found]
    assert leads == pytest.approx([ranked[0][0] - score for score, _ in ranked], abs=1e-3)


def test_guided_keeps_a_runner_up_at_width_one():
    request = request_for(chain_model({3: {1: 0.51, 2: 0.49}}), stop=[0], guide=Guide([[1, 5, 0], [2, 5, 0]], [0, 0]))
    assert [found.tokens for found in BeamSearch(width=1).search(request)] == [[1, 5], [2, 5]]


def test_guided_reads_long_readings_and_past_a_stop_token_inside_one():
    readings = [[1, *[5] * 300, 0], [2, *[5] * 300, 0]]
    request = request_for(chain_model({3: {2: 1}}), stop=[0, 2], max_tokens=400, guide=Guide(readings, [0, 0]))
    assert BeamSearch().search(request)[0].tokens == readings[1][:-1]
