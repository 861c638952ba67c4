"""The process is the caller's: an import or a merge leaves it as it was."""

import json
import os
import subprocess
import sys

import pytest

from tests.commands import MODULE, edited, snippet

PRELUDE = f"""
import gc, json, logging, os, resource, signal, sys

def process():
    return dict(
        environment=dict(os.environ), streams=[id(sys.stdout), id(sys.stderr)], folder=os.getcwd(),
        collector=[gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()], depth=sys.getrecursionlimit(),
        open_files=resource.getrlimit(resource.RLIMIT_NOFILE), interrupt=repr(signal.getsignal(signal.SIGINT)),
        log=[logging.root.level, len(logging.root.handlers)],
    )

def merged(**options):
    import applier
    assert applier.merge({MODULE!r}, {snippet("beta")!r}, path="a.py", **options).text == {edited(MODULE, "beta")!r}

def with_model(on_text=None, **options):
    import applier
    decoder = applier.Decoder(applier.DecodeOptions(model=sys.argv[1], **options), on_text=on_text)
    merged(engine="model", decoder=decoder)
"""
MLX = """
from applier.model.devices.blas import load_fast_blas
sys.platform == "linux" and load_fast_blas()
import mlx.core as mx

def settings():
    calls = []
    function = mx.compile(lambda value: calls.append(1) or value)
    function(function(mx.array(0)))
    spare = mx.set_cache_limit(0)
    mx.set_cache_limit(spare)
    return [spare, mx.get_memory_limit(), str(mx.default_device()), mx.random.state[0].tolist(), len(calls)]

pairs = []
for switch in (mx.disable_compile, mx.enable_compile):
    switch(), mx.set_cache_limit(123_456_789), mx.set_memory_limit(9_876_543_210), mx.random.seed(7)
    mx.random.uniform()
    before = settings()
    with_model(strategy="batch", batch_size=2)
    pairs.append([before, settings()])
print(json.dumps(pairs))
"""


def run(code, *arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MLX_", "TRANSFORMERS_"))}
    line = [sys.executable, "-c", PRELUDE + code, *arguments]
    done = subprocess.run(line, capture_output=True, text=True, env=inherited | environment)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def around(code):
    return f"before = process()\n{code}\nprint(json.dumps([before, process()]))"


@pytest.mark.parametrize("collector", ["", "gc.disable()", "gc.set_threshold(123)"])
def test_an_import_and_a_merge(collector):
    before, after = run(f"{collector}\n" + around("from applier import *\nmerged(engine='structure')"))
    assert after == before


@pytest.mark.parametrize("own", [{}, {"MLX_USE_CUDA_GRAPHS": "1", "TRANSFORMERS_NO_ADVISORY_WARNINGS": "yes"}])
def test_a_merge_through_the_model(tiny_folder, own):
    few_files = "resource.setrlimit(resource.RLIMIT_NOFILE, (512, 1024))\n"  # fewer than mlx-lm asks for
    before, after = run(few_files * bool(own) + around("with_model()"), tiny_folder, **own)
    assert after == before


def test_what_a_callback_prints_goes_to_standard_output(tiny_folder):
    code = "print('[0')\nwith_model(lambda text: print(',', len(text)))\nprint(']')"
    assert sum(run(code, tiny_folder)) > 0


def test_the_callers_mlx_settings(tiny_folder):
    (uncompiled, after_uncompiled), (compiled, after_compiled) = run(MLX, tiny_folder)
    assert (after_uncompiled, after_compiled, uncompiled != compiled) == (uncompiled, compiled, True)
