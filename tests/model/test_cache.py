import random

import mlx.core as mx
import pytest

from applier.model.cache import Cache
from tests.model.tiny import PROMPT, VOCABULARY, fresh


def filled(model, step=512):
    cache = Cache(model, prefill_step_size=step)
    cache.resume(PROMPT)
    return cache


def assert_fresh(model, cache, histories, more=(4, 2, 7)):
    found = cache.feed([more] * len(histories))
    assert cache.rows == [[*history, *more] for history in histories]
    for row, history in zip(found, histories):
        assert mx.abs(row - fresh(model, [*history, *more])[-len(more) :]).max().item() < 1e-3


def test_the_models_would_show_a_stale_token(model):
    changed = [*PROMPT[:-3], 1, *PROMPT[-2:]]
    assert mx.abs(fresh(model, PROMPT)[-1] - fresh(model, changed)[-1]).max().item() > 0.05


@pytest.mark.parametrize("step", [1, 5, 13, 512])
def test_prefill_in_chunks(model, step):
    assert_fresh(model, filled(model, step), [PROMPT])


@pytest.mark.parametrize("count", [0, 1, 11, 12, 20, 25])
def test_rollback(model, count):
    cache, history = filled(model), [*PROMPT, *range(12)]
    cache.feed([range(12)])
    cache.rollback(count)
    assert_fresh(model, cache, [history[: len(history) - count]])


def test_random_feeds_and_rollbacks(model):
    cache, history, chance = filled(model), list(PROMPT), random.Random(0)
    for _ in range(12):
        more = [chance.randrange(VOCABULARY) for _ in range(chance.randint(1, 9))]
        assert_fresh(model, cache, [history], more)
        count = chance.randint(0, min(len(more) + 3, len(cache)))
        cache.rollback(count)
        history = [*history, *more][: len(history) + len(more) - count]


@pytest.mark.parametrize(("tokens", "read"), [(PROMPT, 0), (PROMPT[:5], 0), ([*PROMPT[:9], 1, 2], 2), ([1, 2, 3], 3)])
def test_resume_reads_only_what_is_new(model, tokens, read):
    cache = filled(model)
    cache.feed([[6, 6]])
    assert cache.resume(tokens) == read
    assert_fresh(model, cache, [tokens])


def test_a_fork_and_its_parent_are_independent(model):
    cache = filled(model)
    forked = cache.fork(3)
    forked.feed([[1], [2], [3]])
    assert_fresh(model, cache, [PROMPT])
    assert_fresh(model, forked, [[*PROMPT, token] for token in (1, 2, 3)])


@pytest.mark.parametrize("order", [[2, 0, 1], [1, 1, 0, 2], [2]])
def test_reorder_then_roll_back(model, order):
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
def test_misuse_fails_loudly(model, misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(filled(model))
