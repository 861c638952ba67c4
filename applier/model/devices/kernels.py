"""Exponentials by NumPy on Linux CPUs. MLX takes them one by one there, and they are over half of a pass."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import mlx.core as mx
import numpy as np
from mlx_lm.models import activations, base

_BLOCK = 128  # queries at a time, so that their scores stay in the processor's cache
_LEAST = -60.0  # much below this, products become denormal numbers, which some processors multiply slowly


def _is_slow(array: mx.array) -> bool:
    return sys.platform == "linux" and mx.default_device() == mx.cpu and array.dtype == mx.float32


def log_softmax(logits: mx.array) -> mx.array:
    """Evaluated, and in float32."""
    logits = logits.astype(mx.float32)
    if _is_slow(logits):
        mx.eval(logits)
        own = np.asarray(logits)
        most = own.max(axis=-1, keepdims=True)
        totals = [
            np.exp(np.maximum(row - top, _LEAST)).sum() for row, top in zip(own.reshape(most.size, -1), most.flat)
        ]
        result = logits - mx.array(most + np.log(totals, dtype=np.float32).reshape(most.shape))
    else:
        result = logits - mx.logsumexp(logits, axis=-1, keepdims=True)
    mx.eval(result)
    return result


def _swiglu(gate: mx.array, values: mx.array) -> Any:
    if not _is_slow(gate):
        return activations.swiglu(gate, values)
    mx.eval(gate, values)
    own = np.asarray(gate)
    result = np.minimum(-own, -_LEAST)
    np.exp(result, out=result)
    result += 1
    np.divide(own, result, out=result)
    result *= np.asarray(values)
    return mx.array(result)


def _attention(queries: mx.array, keys: Any, values: Any, cache: Any, scale: float, mask: Any, **more: Any) -> Any:
    is_plain = (mask is None or isinstance(mask, str)) and not hasattr(cache, "bits")
    if not (is_plain and _is_slow(queries)) or any(value is not None for value in more.values()):
        return base.scaled_dot_product_attention(queries, keys, values, cache, scale, mask, **more)
    count, queries, blocks = queries.shape[2], queries * scale, []
    for start in range(0, count, _BLOCK):
        stop = min(start + _BLOCK, count)
        seen = keys.shape[2] - (count - stop if mask else 0)
        blocks.append(_attend(queries[:, :, start:stop], keys[:, :, :seen], values[:, :, :seen], causal=bool(mask)))
    return mx.concatenate(blocks, axis=2)


def _attend(queries: mx.array, keys: mx.array, values: mx.array, *, causal: bool) -> mx.array:
    rows, heads, count, size = queries.shape
    scores = queries.reshape(rows, keys.shape[1], -1, size) @ keys.swapaxes(
        -1, -2
    )  # heads that share keys are one matrix
    mx.eval(scores)
    future = np.triu(np.full((count, count), -np.inf if causal else 0, np.float32), 1)
    totals = []
    for own in np.asarray(scores).reshape(rows * heads, count, -1):  # views: the softmax is made in place
        own[:, -count:] += future[:, : own.shape[1]]
        own -= own.max(axis=-1, keepdims=True)
        np.exp(np.maximum(own, _LEAST, out=own), out=own)
        totals.append(own.sum(axis=-1))
    result = (scores @ values).reshape(rows, heads, count, -1) / mx.array(np.stack(totals)).reshape(rows, heads, -1, 1)
    mx.eval(result)
    return result


@contextlib.contextmanager
def fast_exponentials(model: Any) -> Iterator[None]:
    """For a model whose module uses mlx-lm's shared activation and attention; any other runs as it is."""
    names = vars(sys.modules[type(model).__module__])
    swaps = {
        "swiglu": (activations.swiglu, _swiglu),
        "scaled_dot_product_attention": (base.scaled_dot_product_attention, _attention),
    }
    own = {name: pair for name, pair in swaps.items() if names.get(name) is pair[0]}
    names.update({name: pair[1] for name, pair in own.items()})
    try:
        yield
    finally:
        names.update({name: pair[0] for name, pair in own.items()})
