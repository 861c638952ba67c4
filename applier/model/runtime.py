"""Finds, downloads and loads a model. Importing this module imports MLX."""

import contextlib
import logging
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mlx.core as mx
from mlx_lm.utils import dequantize_model, load_model

from applier.errors import ModelError
from applier.model.adapter import fuse_adapter
from applier.model.borrowed import environment, only_errors
from applier.model.cache import Cache
from applier.model.devices.fixed import WIDTHS
from applier.model.devices.kernels import fast_exponentials
from applier.model.devices.memory import bounded, explaining_exhaustion
from applier.model.devices.settings import own_random_numbers, uncompiled, wired
from applier.model.fit import context_of
from applier.model.tokenizer import load_tokenizer

_log = logging.getLogger("applier")


@dataclass(frozen=True)
class Runtime:
    model: Any
    tokenizer: Any  # the Hugging Face one
    stop_tokens: frozenset[int]
    context: int  # tokens

    @property
    def per_pass(self) -> bool:
        """On CUDA a pass costs the same for one token as for a thousand."""
        return sys.platform != "darwin" and mx.default_device() == mx.gpu

    @property
    def longest_pass(self) -> int:
        return WIDTHS[-1] if self.per_pass else 512

    def new_cache(self, prefill_step_size: int | None = None, kv_bits: int | None = None) -> Cache:
        step = prefill_step_size or self.longest_pass
        return Cache(self.model, prefill_step_size=step, kv_bits=kv_bits, per_pass=self.per_pass)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with (
            explaining_exhaustion(),
            environment(),
            bounded(self.model),
            wired(),
            own_random_numbers(),
            contextlib.ExitStack() as stack,
        ):
            if mx.default_device() == mx.cpu:
                stack.enter_context(uncompiled())
                stack.enter_context(
                    fast_exponentials(self.model) if sys.platform == "linux" else contextlib.nullcontext()
                )
            yield

    @staticmethod
    def peak_memory() -> int:
        return int(mx.get_peak_memory())


@contextlib.contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        with only_errors("transformers", unless="TRANSFORMERS_VERBOSITY"):
            yield
    except Exception as error:  # loaders raise whatever a damaged file leads them to
        raise ModelError(f"cannot load the model in {os.fspath(folder)}: {error}") from error


@explaining_exhaustion()
@environment()
@own_random_numbers()
def load_runtime(folder: Path, adapter: Path | None, *, fast_blas: bool) -> Runtime:
    on_cpu = mx.default_device() == mx.cpu
    if on_cpu and not fast_blas:
        _log.warning(
            "MLX has no fast BLAS and will be slow: install scipy-openblas32, and do not import mlx.core first"
        )
    with _loading(folder), contextlib.redirect_stdout(sys.stderr):  # a few kinds of model print a warning
        model, config = load_model(folder, lazy=True, trust_remote_code=False)
    if on_cpu or adapter:
        # BLAS only speeds up float32, and 16 bits would round much of an adapter away.
        model = dequantize_model(model)
        model.set_dtype(mx.float32)
    if adapter:
        fuse_adapter(model, adapter)
    with _loading(folder), bounded(model), ThreadPoolExecutor(1) as beside:  # MLX works without the interpreter's lock
        reading = beside.submit(load_tokenizer, folder)
        mx.eval(model.parameters())
        tokenizer = reading.result()
        return Runtime(model, tokenizer, _stop_tokens(model, config, tokenizer), context_of(config))


def _stop_tokens(model: Any, config: dict[str, Any], tokenizer: Any) -> frozenset[int]:
    """As mlx-lm finds them. Its own loader would read the tokenizer again, for a detokenizer that is not used here."""
    named = config.get("eos_token_id")
    if named is None:
        named = getattr(sys.modules[type(model).__module__], "TOKENIZER_DEFAULTS", {}).get("eos_token_ids")
    tokens = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return frozenset(token for token in tokens if token is not None)
