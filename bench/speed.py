"""`python -m bench.speed [--model M]`: plain greedy, the reference drafter and ours, on the same model and work.

So that every contender does the same work, each pass of the whole-file rows is real but is forced to the known
result. They time the decoding and say nothing of accuracy. The product's row is not forced.
"""

import argparse
import os
import platform
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

from applier import DecodeOptions, Decoder, SearchRequest, Stats, merge
from applier.model.decoder import load
from applier.model.hub import DEFAULT_MODEL
from applier.model.profiles import find_profile
from applier.model.prompt import Prompter, Task


@dataclass(frozen=True)
class Edit:
    path: str
    original: str
    old: str  # whole lines, with their context
    new: str

    @property
    def snippet(self) -> str:
        marker = f"{'#' if self.path.endswith('.py') else '//'} ... existing code ...\n"
        return marker + self.new + marker

    @property
    def result(self) -> str:
        return self.original.replace(self.old, self.new)


_PYTHON = '''"""A cache that forgets what was used least recently."""

from collections import OrderedDict


class Recent:
    def __init__(self, capacity):
        self.capacity = capacity
        self.entries = OrderedDict()

    def get(self, key, default=None):
        if key not in self.entries:
            return default
        self.entries.move_to_end(key)
        return self.entries[key]

    def put(self, key, value):
        self.entries[key] = value
        while len(self.entries) > self.capacity:
            self.entries.popitem(last=False)

    def clear(self):
        self.entries.clear()

    def __len__(self):
        return len(self.entries)
'''
_JAVASCRIPT = """import { sleep } from "./time.js";

export async function retry(action, attempts = 3) {
  let failure;
  for (let attempt = 0; attempt < attempts; attempt++) {
    try {
      return await action();
    } catch (error) {
      failure = error;
      await sleep(100);
    }
  }
  throw failure;
}

export function once(action) {
  let result;
  return () => (result ??= action());
}

export function chunks(items, size) {
  const found = [];
  for (let start = 0; start < items.length; start += size) {
    found.push(items.slice(start, start + size));
  }
  return found;
}
"""
_GO = """package words

import (
\t"fmt"
\t"strings"
)

// Count returns how often each word occurs.
func Count(text string) map[string]int {
\tcounts := make(map[string]int)
\tfor _, word := range strings.Fields(text) {
\t\tfmt.Println("counting", word)
\t\tcounts[strings.ToLower(word)]++
\t}
\treturn counts
}

// Describe formats one entry.
func Describe(word string, count int) string {
\tif count == 1 {
\t\treturn word + " occurs once"
\t}
\treturn fmt.Sprintf("%s occurs %d times", word, count)
}
"""
_PUT = "    def put(self, key, value):\n        self.entries[key] = value\n"
_WHILE = "        while len(self.entries) > self.capacity:\n"
_CATCH = "    }} catch (error) {{\n      failure = error;\n      await sleep({});\n    }}\n  }}\n  throw failure;\n"
_LOOP = "\tfor _, word := range strings.Fields(text) {{\n{}\t\tcounts[strings.ToLower(word)]++\n\t}}\n"
EDITS = (  # an insertion, a change and a deletion
    Edit("recent.py", _PYTHON, _PUT + _WHILE, _PUT + "        self.entries.move_to_end(key)\n" + _WHILE),
    Edit("retry.js", _JAVASCRIPT, _CATCH.format("100"), _CATCH.format("100 * 2 ** attempt")),
    Edit("words.go", _GO, _LOOP.format('\t\tfmt.Println("counting", word)\n'), _LOOP.format("")),
)
_WARM_UP = Edit("warm.py", "import os\nsize = 1\nprint(os)\n", "size = 1\nprint(os)\n", "size = 2\nprint(os)\n")


class _Forced:
    """Runs the model, then makes the script's next token the first choice at each position."""

    def __init__(self, model: Any, script: list[int]) -> None:
        self._model, self._script = model, script

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def __call__(self, inputs: Any, cache: list[Any]) -> Any:
        import mlx.core as mx

        start, count = next(layer.offset for layer in cache if hasattr(layer, "offset")), inputs.shape[1]
        following = [self._script[min(start + step + 1, len(self._script) - 1)] for step in range(count)]
        logits = self._model(inputs, cache=cache)
        return logits.at[0, mx.arange(count), mx.array(following)].add(1000)


class _Contenders:
    """Each makes one edit, checks its text, and returns its passes after the prompt and its prompt's length."""

    def __init__(self, model: str) -> None:
        self._runtime = load(model)  # first, so that MLX is imported after the fast BLAS
        self.prompter = Prompter(self._runtime.tokenizer, find_profile(None, model), self._runtime.stop_tokens)
        self._decoder = Decoder(DecodeOptions(model=model))

    def _whole_file(self, edit: Edit, run: Callable[[_Forced, SearchRequest], list[int]]) -> tuple[int, int]:
        from applier.model.cache import Cache

        prompter, task = self.prompter, Task(edit.original, edit.snippet, Path(edit.path).suffix[1:])
        prompt, answer = prompter.prompt(task), prompter.answer(edit.result)
        model = _Forced(self._runtime.model, prompt + answer)
        request = SearchRequest(
            cache=Cache(model),
            prompt=prompt,
            stop_tokens=prompter.stop_tokens,
            max_tokens=len(answer),
            stats=Stats(),
            target=prompter.answer(edit.original),
            edits=prompter.hunks(task),
        )
        with self._runtime.running():
            if run(model, request) != answer[:-1]:
                raise SystemExit(f"wrong output for {edit.path}")
        return request.stats.forward_passes, len(prompt)

    def greedy(self, edit: Edit) -> tuple[int, int]:
        import mlx.core as mx
        from mlx_lm.generate import generate_step

        def run(model: _Forced, request: SearchRequest) -> list[int]:
            tokens = [
                token
                for token, _ in generate_step(mx.array(list(request.prompt)), model, max_tokens=request.max_tokens)
            ]
            request.stats.forward_passes = len(tokens)
            return tokens[:-1]

        return self._whole_file(edit, run)

    def reference(self, edit: Edit) -> tuple[int, int]:
        from bench.reference import decode

        return self._whole_file(edit, lambda _, request: decode(request, self.prompter.encode(edit.snippet)))

    def ours(self, edit: Edit) -> tuple[int, int]:
        from applier.model.speculative import Speculative

        return self._whole_file(edit, lambda _, request: Speculative().search(request)[0].tokens)

    def product(self, edit: Edit) -> tuple[int, int]:
        result = merge(edit.original, edit.snippet, path=edit.path, engine="model", decoder=self._decoder)
        if result.text != edit.result:
            raise SystemExit(f"wrong merge of {edit.path}")
        return result.stats.forward_passes, result.stats.prompt_tokens


def _hardware() -> str:
    import mlx.core as mx

    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    device = "CPU" if mx.default_device() == mx.cpu else mx.device_info().get("device_name", "GPU")
    processor = named[1] if named else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}; MLX {version('mlx')} on the {device}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    model = parser.parse_args().model
    contenders = _Contenders(model)
    rows = {
        "plain greedy (mlx-lm)": contenders.greedy,
        "reference drafter": contenders.reference,
        "ours, whole file": contenders.ours,
        "product (scoped, guided)": contenders.product,
    }
    tokens = sum(len(contenders.prompter.answer(edit.result)) for edit in EDITS)
    print(f"{model}, {len(EDITS)} edits\n{_hardware()}\n")
    print(f"{'':25} passes  prompt  tokens  seconds  tokens/s  vs greedy  vs reference")
    timed = []
    for name, run in rows.items():
        run(_WARM_UP)
        started = perf_counter()
        passes, prompt = map(sum, zip(*map(run, EDITS)))
        timed.append((name, passes, prompt, perf_counter() - started))
    for name, passes, prompt, seconds in timed:
        ratios = f"{timed[0][3] / seconds:9.1f}x {timed[1][3] / seconds:12.1f}x"
        print(f"{name:25} {passes:6} {prompt:7} {tokens:7} {seconds:8.2f} {tokens / seconds:9.1f} {ratios}")
    print("\nPasses are after the prompt, and seconds include it. Tokens are those of the whole merged files, of")
    print("which the product decodes only the edited regions. The first three rows run real passes, but their")
    print("output is forced to the known result.")


if __name__ == "__main__":
    main()
