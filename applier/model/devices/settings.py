"""MLX's settings for a pass of ours. The caller may use MLX too, so each goes back to what it was."""

import contextlib
from collections.abc import Iterator
from typing import Any, cast

import mlx.core as mx
from mlx_lm.utils import maybe_set_recommended_wired_limit


@contextlib.contextmanager
def own_random_numbers() -> Iterator[None]:
    """Making a model's layers draws from MLX's generator, and sampling seeds it."""
    high, low = cast(Any, mx.random.state)[0].tolist()
    try:
        yield
    finally:
        mx.random.seed(high << 32 | low)  # a key is its seed's two halves


@contextlib.contextmanager
def wired() -> Iterator[None]:
    """Keeps the weights in a Mac's memory. mlx-lm's own `wired_limit` prints to standard output."""
    before = maybe_set_recommended_wired_limit()
    try:
        yield
    finally:
        if before is not None:
            mx.synchronize()
            mx.set_wired_limit(before)


@contextlib.contextmanager
def uncompiled() -> Iterator[None]:
    """On a CPU, MLX would run a C++ compiler for seconds, and gain nothing."""
    was_compiling = is_compiling()
    mx.disable_compile()
    try:
        yield
    finally:
        if was_compiling:
            mx.enable_compile()


def is_compiling() -> bool:
    """MLX cannot be asked, but it calls a compiled function only once."""
    calls = []

    @mx.compile
    def same(value: mx.array) -> mx.array:
        calls.append(1)
        return value

    same(same(mx.array(0)))
    return len(calls) == 1
