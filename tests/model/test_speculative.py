import random

import pytest

from applier.model.guide import Guide
from applier.model.profiles import PROFILES
from applier.model.prompt import Prompter
from applier.model.speculative import Speculative
from applier.model.task import Task
from tests.model.tiny import PROMPT, VOCABULARY, chain_model, greedy, log_probability, request_for


class Spoiled:
    """Drafts the right tokens, but for a share of wrong ones."""

    def __init__(self, right, share):
        self._right, self._share, self._chance = right, share, random.Random(0)

    def draft(self, output, count):
        return [
            (token + self._chance.randrange(1, VOCABULARY)) % VOCABULARY
            if self._chance.random() < self._share
            else token
            for token in self._right[len(output) :][:count]
        ]


@pytest.mark.parametrize(("share", "passes"), [(0, [4]), (0.3, range(5, 40)), (1, [40])], ids=["good", "random", "bad"])
def test_equals_greedy(model, share, passes):
    expected, request = greedy(model, PROMPT, 40), request_for(model)
    [found] = Speculative(lookahead=9, drafter=Spoiled(expected, share)).search(request)
    assert len(set(expected)) > 3
    assert (found.tokens, found.finished) == (expected, False)
    assert found.score == pytest.approx(log_probability(model, PROMPT, expected), abs=1e-2)
    assert request.stats.forward_passes in passes
    assert request.stats.accepted == 40 - request.stats.forward_passes


def test_equals_greedy_with_the_copying_drafter(model):
    expected = greedy(model, PROMPT, 40)
    request = request_for(model, target=[*expected[:12], 1, 1, *expected[22:]], edits=[expected[8:26]])
    assert Speculative().search(request)[0].tokens == expected
    assert request.stats.forward_passes < 20


def test_equals_greedy_on_smollm(smollm):
    prompter = Prompter(smollm.tokenizer, PROFILES["generic"], smollm.stop_tokens)
    task = Task("def area(w, h):\n    size = w + h\n    return size\n", "    size = w * h\n", "python")
    prompt = prompter.prompt(task)
    expected = greedy(smollm.model, prompt, 20)
    target, edits = prompter.answer(task.code), prompter.hunks(task)
    request = request_for(smollm.model, prompt=prompt, max_tokens=20, target=target, edits=edits)
    assert Speculative().search(request)[0].tokens == expected
    assert request.stats.forward_passes < 20


def test_stops_at_a_stop_token_inside_a_draft(model):
    expected = greedy(model, PROMPT, 40)
    stop = list(dict.fromkeys(expected))[3]
    [found] = Speculative(drafter=Spoiled(expected, 0)).search(request_for(model, stop=[stop]))
    assert (found.tokens, found.finished) == (expected[: expected.index(stop)], True)


def test_gives_up_on_low_acceptance(model):
    drafter = Spoiled(greedy(model, PROMPT, 40), 1)
    [found] = Speculative(min_acceptance=0.6, drafter=drafter).search(request_for(model))
    assert found.doubt.startswith("low acceptance")
    assert not found.finished


@pytest.mark.parametrize("lookahead", [1, 3, 512])
def test_guided_follows_the_model_at_each_fork(model, lookahead):
    own = greedy(model, PROMPT, 20)

    def leaving(at):
        return [*own[:at], (own[at] + 1) % VOCABULARY, *own[at + 1 :], 0]

    request = request_for(model, guide=Guide([leaving(4), leaving(13), [*own, 0]], [0, 0, 0]))
    [found] = Speculative(lookahead).search(request)
    assert (found.tokens, found.finished, found.doubt) == (own, True, None)
    assert request.cache.rows == [[*PROMPT, *own]]  # both rejected drafts are gone
    assert lookahead < 512 or request.stats.forward_passes == 3


FORKING = {3: {1: 1}, 1: {4: 0.1, 5: 0.9}}  # the second reading leads by log 9 = 2.2
READINGS = [[1, 4, 6, 7, 8, 0], [1, 5, 6, 7, 8, 0]]


@pytest.mark.parametrize(
    ("cost", "trust", "margin", "chosen", "doubt"),
    [(1, 1, 1, 1, None), (4, 1, 1, 0, None), (1, 0.25, 0, 0, None), (1, 1, 2, 1, "thin margin (1.2)")],
)
def test_guided_weighs_the_model_against_the_costs(cost, trust, margin, chosen, doubt):
    [found] = Speculative().search(request_for(chain_model(FORKING), guide=Guide(READINGS, [0, cost], trust, margin)))
    assert (found.tokens, found.doubt) == (READINGS[chosen][:-1], doubt)


@pytest.mark.parametrize(("readings", "passes", "generated"), [(READINGS, 1, 2), (READINGS[1:], 0, 0)])
def test_guided_stops_at_the_last_fork(readings, passes, generated):
    request = request_for(chain_model(FORKING), guide=Guide(readings, [0, 0]), to_end=False)
    assert Speculative().search(request)[0].tokens == READINGS[1][:-1]
    assert (request.stats.forward_passes, request.stats.generated_tokens) == (passes, generated)
