import mlx.core as mx
import pytest

from applier import ModelError
from applier.model.decoder import load
from applier.model.devices.memory import CPU_SPARE, GPU_ALLOWANCE, GPU_SPARE

EXHAUSTED = [
    RuntimeError("cudaMallocAsync(&data, size, stream) failed: out of memory"),
    RuntimeError("[malloc] Unable to allocate 1073741824 bytes."),
    RuntimeError("[METAL] Command buffer execution failed: Insufficient Memory"),
    MemoryError("std::bad_alloc"),
]


@pytest.fixture(scope="module")
def runtime(tiny_folder):
    return load(str(tiny_folder))


def fail_with(error, monkeypatch):
    def evaluate(*_):
        raise error

    monkeypatch.setattr(mx, "eval", evaluate)


@pytest.mark.parametrize("error", EXHAUSTED, ids=str)
def test_too_little_memory_to_load(tiny_folder, monkeypatch, error):
    fail_with(error, monkeypatch)
    with pytest.raises(ModelError, match="ran out of memory; close"):
        load(str(tiny_folder))


@pytest.mark.parametrize("error", EXHAUSTED, ids=str)
def test_too_little_memory_to_run(runtime, monkeypatch, error):
    fail_with(error, monkeypatch)
    with pytest.raises(ModelError, match="ran out of memory; close"), runtime.running():
        runtime.new_cache().feed([[1, 2]])


def test_another_failure_stays_a_bug(runtime, monkeypatch):
    fail_with(RuntimeError("an illegal memory access was encountered"), monkeypatch)
    with pytest.raises(RuntimeError, match="illegal"), runtime.running():
        runtime.new_cache().feed([[1, 2]])


def test_buffers_of_every_size_are_not_kept(runtime):
    spare = GPU_SPARE if mx.default_device() == mx.gpu else CPU_SPARE
    with runtime.running():
        for sixteenths in range(1, 17):
            mx.eval(mx.arange(spare // 4 // 16 * sixteenths))
        mx.synchronize()
        assert mx.get_cache_memory() <= 2 * spare  # the last one to be freed may go over


def test_the_limit_holds_only_while_the_model_runs(runtime):
    before = mx.set_memory_limit(8 * GPU_ALLOWANCE)
    with runtime.running():
        during = mx.set_memory_limit(before)
    assert (during < 2 * GPU_ALLOWANCE, mx.set_memory_limit(before)) == (True, 8 * GPU_ALLOWANCE)
