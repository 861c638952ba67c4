"""Decoders on whole files. Every pass is real, but its choice is forced to the known result, so all do one job."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import mlx.core as mx
from mlx_lm.generate import generate_step
from mlx_lm.models import qwen2

from applier import SearchRequest, Stats
from applier.model.prompt import Prompter
from applier.model.runtime import Runtime
from applier.model.speculative import Speculative
from applier.model.task import Task
from bench.casefiles import Case
from bench.speed import reference
from bench.speed.rows import Tally

GREEDY, REFERENCE, OURS, PERFECT = "plain greedy", "reference drafter", "our drafter", "one pass, perfect draft"
QUANTIZED = "our drafter, --kv-bits 8"
_SHAPE_OF_1_5B = {
    "model_type": "qwen2", "hidden_size": 1536, "num_hidden_layers": 28, "intermediate_size": 8960,
    "num_attention_heads": 12, "num_key_value_heads": 2, "rms_norm_eps": 1e-6, "vocab_size": 151936,
}  # fmt: skip


def with_large_model(runtime: Runtime) -> Runtime:
    """Random weights in the shape of Qwen2.5-Coder-1.5B, behind the same tokenizer."""
    model = qwen2.Model(qwen2.ModelArgs.from_dict(_SHAPE_OF_1_5B))
    model.set_dtype(mx.float32 if mx.default_device() == mx.cpu else mx.bfloat16)
    mx.eval(model.parameters())
    return replace(runtime, model=model)


class _Forced:
    """Runs the model, then makes the script's next token the first choice at each position."""

    def __init__(self, model: Any, script: list[int]) -> None:
        self._model, self._following = model, mx.array(script[1:])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def __call__(self, inputs: Any, cache: list[Any]) -> Any:
        start, positions = next(layer.offset for layer in cache if hasattr(layer, "offset")), mx.arange(inputs.shape[1])
        following = self._following[mx.minimum(start + positions, self._following.size - 1)]
        return self._model(inputs, cache=cache).at[0, positions, following].add(1000)


class Contest:
    """The drafters all get the product's cache and kernels, so only their drafts differ."""

    def __init__(self, runtime: Runtime, prompter: Prompter) -> None:
        self._runtime, self._prompter = runtime, prompter

    def decode(self, name: str, case: Case, tally: Tally) -> None:
        runtime, prompter = self._runtime, self._prompter
        task = Task(case["original"], case["snippet"], Path(case["path"]).suffix[1:], case["instruction"])
        prompt, answer, snippet = prompter.prompt(task), prompter.answer(case["expected"]), prompter.encode(task.edit)
        model = _Forced(runtime.model, prompt + answer)
        request = SearchRequest(
            cache=replace(runtime, model=model).new_cache(kv_bits=8 if name == QUANTIZED else None),
            prompt=prompt,
            stop_tokens=prompter.stop_tokens,
            max_tokens=len(answer),
            stats=Stats(),
            target=prompter.answer(task.code),
            edits=prompter.hunks(task),
        )
        ours = Speculative(runtime.longest_pass - 1)
        contenders: dict[str, Callable[[], list[int]]] = {
            GREEDY: lambda: _greedy(model, request),
            REFERENCE: lambda: reference.decode(request, snippet),
            OURS: lambda: ours.search(request)[0].tokens,
            QUANTIZED: lambda: ours.search(request)[0].tokens,
            PERFECT: lambda: _in_one_pass(request, answer),
        }
        with runtime.running():
            started = perf_counter()
            output = contenders[name]()
            tally.seconds.append(perf_counter() - started)
        if output != answer[:-1]:
            raise SystemExit(f"wrong output of {name} for {case['id']}")
        tally.file_tokens += len(answer)
        tally.prompt_tokens += len(prompt)
        tally.decoded_tokens += request.stats.drafted + request.stats.forward_passes
        tally.passes += request.stats.forward_passes
        tally.decoding_seconds += tally.seconds[-1]
        tally.model_seconds += request.cache.seconds[0]


def _greedy(model: _Forced, request: SearchRequest) -> list[int]:
    steps = generate_step(mx.array(list(request.prompt)), model, max_tokens=request.max_tokens)
    tokens = [token for token, _ in steps]
    request.stats.forward_passes = len(tokens)
    return tokens[:-1]


def _in_one_pass(request: SearchRequest, answer: list[int]) -> list[int]:
    request.cache.resume(request.prompt[:-1])
    request.stats.forward_passes, request.stats.drafted = 1, len(answer) - 1
    chosen: Any = mx.argmax(request.cache.feed([[request.prompt[-1], *answer[:-1]]])[0], axis=-1).tolist()
    return list(chosen[:-1])
