import mlx.core as mx
import pytest
from mlx_lm.models import activations, llama

from applier.model.cache import Cache
from applier.model.devices.kernels import fast_exponentials, log_softmax
from tests.model.tiny import PROMPT, fresh, random_model


@pytest.mark.parametrize("rows", [1, 3])
def test_the_logits_are_mlxs_own(rows, monkeypatch):
    monkeypatch.setattr("applier.model.devices.kernels._BLOCK", 2)
    model = random_model("plain", num_attention_heads=4, num_key_value_heads=2)
    expected, cache = fresh(model, [*PROMPT, 4, 2, 7])[-3:], Cache(model, prefill_step_size=5)
    with fast_exponentials(model):
        assert llama.swiglu is not activations.swiglu
        cache.resume(PROMPT)
        cache = cache.fork(rows) if rows > 1 else cache
        found = mx.concatenate([cache.feed([[4, 2]] * rows), cache.feed([[7]] * rows)], axis=1)
    assert mx.abs(found - expected).max().item() < 1e-3
    assert llama.swiglu is activations.swiglu


def test_log_softmax_of_extreme_logits():
    logits = mx.array([[[1000.0, 999.0, -1000.0], [0.0, 0.0, -mx.inf]]])
    assert mx.allclose(log_softmax(logits), logits - mx.logsumexp(logits, axis=-1, keepdims=True), atol=1e-4)
