import random

import mlx.core as mx
import pytest

from applier import ModelError
from applier.model.cache import Cache
from tests.model.tiny import PROMPT, VOCABULARY, fresh, random_model


@pytest.fixture(params=[False, True], ids=["per token", "per pass"])
def filled(request):
    def filled(model, step=512):
        cache = Cache(model, prefill_step_size=step, per_pass=request.param)
        cache.resume(PROMPT)
        return cache

    return filled


def assert_fresh(model, cache, histories, more=(4, 2, 7)):
    found = cache.feed([more] * len(histories))
    assert cache.rows == [[*history, *more] for history in histories]
    for row, history in zip(found, histories):
        assert mx.abs(row - fresh(model, [*history, *more])[-len(more) :]).max().item() < 1e-3


def test_the_models_would_show_a_stale_token(model):
    changed = [*PROMPT[:-3], 1, *PROMPT[-2:]]
    assert mx.abs(fresh(model, PROMPT)[-1] - fresh(model, changed)[-1]).max().item() > 0.05


@pytest.mark.parametrize("step", [1, 5, 13, 512])
def test_prefill_in_chunks(model, filled, step):
    assert_fresh(model, filled(model, step), [PROMPT])


@pytest.mark.parametrize("count", [0, 1, 11, 12, 20, 25])
def test_rollback(model, filled, count):
    cache, history = filled(model), [*PROMPT, *range(12)]
    cache.feed([range(12)])
    cache.rollback(count)
    assert_fresh(model, cache, [history[: len(history) - count]])


def test_random_feeds_and_rollbacks(model, filled):
    cache, history, chance = filled(model), list(PROMPT), random.Random(0)
    for _ in range(12):
        more = [chance.randrange(VOCABULARY) for _ in range(chance.randint(1, 9))]
        assert_fresh(model, cache, [history], more)
        count = chance.randint(0, min(len(more) + 3, len(cache)))
        cache.rollback(count)
        history = [*history, *more][: len(history) + len(more) - count]


@pytest.mark.parametrize(("tokens", "read"), [(PROMPT, 0), (PROMPT[:5], 0), ([*PROMPT[:9], 1, 2], 2), ([1, 2, 3], 3)])
def test_resume_reads_only_what_is_new(model, filled, tokens, read):
    cache = filled(model)
    cache.feed([[6, 6]])
    assert cache.resume(tokens) == read
    assert_fresh(model, cache, [tokens])


def test_a_fork_and_its_parent_are_independent(model, filled):
    cache = filled(model)
    forked = cache.fork(3)
    forked.feed([[1], [2], [3]])
    assert_fresh(model, cache, [PROMPT])
    assert_fresh(model, forked, [[*PROMPT, token] for token in (1, 2, 3)])


@pytest.mark.parametrize("order", [[2, 0, 1], [1, 1, 0, 2], [2]])
def test_reorder_then_roll_back(model, filled, order):
    forked = filled(model).fork(3)
    forked.feed([[1], [2], [3]])
    forked.feed([[5, 5]] * 3)
    forked.reorder(order)
    assert_fresh(model, forked, [[*PROMPT, row + 1, 5, 5] for row in order])
    forked.rollback(4)
    assert_fresh(model, forked, [[*PROMPT, row + 1, 5] for row in order])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda cache: cache.rollback(len(PROMPT) + 1), "cannot roll back"),
        (lambda cache: cache.rollback(-1), "cannot roll back"),
        (lambda cache: cache.fork(2).rollback(1), "cannot roll back"),
        (lambda cache: cache.fork(2).feed([[1], [1, 2]]), "of one length"),
        (lambda cache: cache.fork(2).reorder([2]), "cannot keep"),
        (lambda cache: cache.fork(2).resume(PROMPT), "one row"),
    ],
)
def test_misuse_fails_loudly(model, filled, misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(filled(model))


class Watched:
    """Records the shape of each pass, and the length of the keys that it attends to."""

    def __init__(self, model):
        self._model, self.shapes = model, []

    def __getattr__(self, name):
        return getattr(self._model, name)

    def __call__(self, inputs, cache):
        logits = self._model(inputs, cache=cache)
        self.shapes.append((*inputs.shape, cache[0].keys.shape[2]))
        return logits


def watched(kind="plain"):
    cache = Cache(model := Watched(random_model(kind)), per_pass=True)
    model.shapes.clear()
    return model, cache


def test_per_pass_the_prompt_shares_a_pass_and_shapes_repeat():
    model, cache = watched()
    cache.resume(PROMPT)
    for count in (3, 1, 17, 40):
        cache.feed([[1] * count])
        cache.rollback(count // 2)
    assert model.shapes == [(1, 64, 1024)] * 4


@pytest.mark.parametrize("kind", ["plain", "sliding"])
def test_per_pass_the_buffer_grows_and_shrinks(kind):
    model, cache = watched(kind)
    history = random.Random(0).choices(range(VOCABULARY), k=1100)
    for tokens in (history, history[:20]):
        cache.resume(tokens)
        assert_fresh(model._model, cache, [tokens])
    assert [shape[2] for shape in model.shapes] == [1024, 1024, 2048, 1024]


def test_foreseen_passes_share_a_batch_and_the_cache_catches_up():
    model, cache = watched()
    prompts = [PROMPT, PROMPT[3:], [7, 7, 1]]
    cache.foresee([([*prompt, 4, 2, 7], 3) for prompt in prompts])
    for prompt in prompts:
        cache.resume(prompt)
        assert_fresh(model._model, cache, [prompt])
    assert model.shapes == [(4, 64, 1024)]
    cache.rollback(1)
    assert_fresh(model._model, cache, [[*prompts[-1], 4, 2]])


@pytest.mark.parametrize("per_pass", [False, True])
def test_a_quantized_cache_is_close_rolls_back_and_forks_exactly(per_pass):
    model = random_model("plain", head_dim=32)
    cache = Cache(model, kv_bits=8, per_pass=per_pass)
    cache.resume(PROMPT)
    cache.feed([[9, 9, 9]])
    cache.rollback(3)
    error = mx.abs(cache.feed([[4, 2]])[0] - fresh(model, [*PROMPT, 4, 2])[-2:]).max().item()
    assert 1e-4 < error < 0.3
    assert_fresh(model, cache.fork(2), [[*PROMPT, 4, 2]] * 2)


def test_a_model_whose_keys_cannot_be_quantized_says_so():
    with pytest.raises(ModelError, match="--kv-bits 4"):
        Cache(random_model("plain"), kv_bits=4).resume(PROMPT)


def test_a_failed_pass_leaves_nothing_behind(model, filled, monkeypatch):
    cache = filled(model)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(mx, "eval", lambda *arrays: 1 / 0)
        cache.feed([[1, 2]])
    cache.resume(PROMPT[:5])
    assert_fresh(model, cache, [PROMPT[:5]])
