import pytest

from applier.model.batch import BatchSampling
from applier.model.guide import Guide
from tests.model.tiny import PROMPT, chain_model, greedy, log_probability, request_for


def sampled(model, request=None, **options):
    return [found.tokens for found in BatchSampling(**options).search(request or request_for(model, max_tokens=8))]


def test_a_seed_repeats_and_rows_differ(model):
    rows = sampled(model, seed=3, temperature=1.5)
    assert len(set(map(tuple, rows))) == 4
    assert sampled(model, seed=3, temperature=1.5) == rows
    assert sampled(model, seed=4, temperature=1.5) != rows


def test_finished_rows_are_dropped_down_to_the_last(model):
    request = request_for(model, stop=range(4), max_tokens=200)
    found = BatchSampling(size=5, temperature=3, top_p=1, seed=2).search(request)
    lengths = sorted(len(row.tokens) for row in found)
    assert lengths[-1] > lengths[-2]  # one row went on alone
    assert request.stats.forward_passes == lengths[-1] + 1
    assert request.stats.generated_tokens == sum(lengths) + 5
    for row in found:  # its score is right only if it kept its own row of the cache
        scores = [log_probability(model, PROMPT, [*row.tokens, stop]) for stop in range(4)]
        assert min(abs(row.score - score) for score in scores) < 1e-2


def test_temperature_zero_is_one_greedy_row(model):
    assert sampled(model, temperature=0) == [greedy(model, PROMPT, 8)]


@pytest.mark.parametrize(
    ("options", "seen"), [({"top_p": 1}, {1, 2, 4}), ({"top_p": 0.7}, {1, 2}), ({"top_p": 1, "min_p": 0.8}, {1})]
)
def test_top_p_and_min_p_cut_the_tail(options, seen):
    model = chain_model({3: {1: 0.5, 2: 0.3, 4: 0.2}})
    assert {row[0] for row in sampled(model, request_for(model, max_tokens=1), size=64, **options)} == seen


def test_each_row_is_penalised_for_its_own_history():
    either = {1: 0.5, 2: 0.5}
    model = chain_model({3: either, 1: either, 2: either})
    rows = sampled(model, request_for(model, max_tokens=2), size=16, repetition_penalty=20.0)
    assert set(map(tuple, rows)) == {(1, 2), (2, 1)}


READINGS = [[1, 5, 6, 0], [2, 5, 0]]


def guided(first, costs, **options):
    model = chain_model({3: {1: first, 2: 1 - first}, 5: {9: 1}})
    return BatchSampling(**options).search(request_for(model, stop=[0, 5], guide=Guide(READINGS, costs, margin=1)))


def test_guided_rows_are_readings():
    found = guided(0.5, [0, 0], size=16)
    assert {(*row.tokens, row.finished, row.doubt) for row in found} == {(1, 5, 6, True, None), (2, 5, True, None)}


def test_guided_sampling_counts_the_costs():
    assert [(row.tokens, row.doubt) for row in guided(0.2, [0, 5], temperature=0)] == [([1, 5, 6], None)]


def test_guided_is_in_doubt_if_a_close_reading_was_not_sampled():
    assert [row.doubt for row in guided(0.55, [0, 0], temperature=0)] == ["a close reading was never sampled"]
