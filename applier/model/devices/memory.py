"""Bounds the memory that MLX takes, and says what to do when there is too little."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import mlx.core as mx
from mlx.utils import tree_flatten

from applier.errors import ModelError

# Bytes beyond the weights, and how many of them may be buffers kept for reuse. Left alone, MLX keeps a buffer of every
# size that it has used, and queues a whole pass at once, so that every layer's scratch space is held together.
GPU_ALLOWANCE, GPU_SPARE = 2 << 30, 1 << 30
CPU_ALLOWANCE, CPU_SPARE = 256 << 20, 32 << 20

# As CUDA, its libraries, Metal and C++ say it.
_EXHAUSTED = re.compile(
    r"out.?of.?memory|insufficient memory|unable to allocate|bad_alloc|alloc(ation)?_failed|allowed buffer size",
    re.IGNORECASE,
)


@contextlib.contextmanager
def bounded(model: Any) -> Iterator[None]:
    """At the limit MLX drops spare buffers and waits for queued work. A step that needs more still gets it."""
    allowance, spare = (GPU_ALLOWANCE, GPU_SPARE) if mx.default_device() == mx.gpu else (CPU_ALLOWANCE, CPU_SPARE)
    limit = sum(weight.nbytes for _, weight in tree_flatten(model.parameters())) + allowance
    spare_before, before = mx.set_cache_limit(spare), mx.set_memory_limit(limit)
    try:
        mx.set_memory_limit(min(limit, before))
        yield
    finally:
        mx.set_memory_limit(before)
        mx.set_cache_limit(spare_before)


@contextlib.contextmanager
def explaining_exhaustion() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError, ModelError) as error:
        cause = error.__cause__ if isinstance(error, ModelError) else error
        if not (isinstance(cause, MemoryError) or (isinstance(cause, RuntimeError) and _EXHAUSTED.search(str(cause)))):
            raise
        with contextlib.suppress(RuntimeError):  # the device may not have had room to start
            mx.clear_cache()  # a server goes on, and others need the room
        raise ModelError(
            "the model ran out of memory; close other programs, run fewer merges at once (`apply-edit serve` shares "
            "one model), or use a smaller --model or --prefill-step-size, or --engine structure"
        ) from cause
