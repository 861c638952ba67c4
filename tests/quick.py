"""The rule of `make quick`, as a pytest plugin: `pytest -p tests.quick`.

What takes time is another process, a server, the model, or a long search. A test is skipped at the moment that it
reaches for one of the first three, so a new test needs no label. A long search is a property, or is marked `slow`.
git is cheaper, so a test that has a repository runs with its first parameters only. The benchmarks' and the
training's own tests are left out.
"""

import sys
from pathlib import Path

import pytest

_NOT_THE_PRODUCT = {Path(__file__).with_name(name) for name in ("bench", "training")}


def _cost(event, arguments):
    match event, arguments:
        case "subprocess.Popen", [program, *_] if Path(program).name != "git":
            return "another process"
        case "os.fork", _:
            return "another process"
        case "socket.bind", _:
            return "a server"
        case "import", ["mlx" | "mlx.core" | "mlx_lm" | "transformers", *_]:
            return "the model"
    return None


def _skip_if_costly(event, arguments):
    if event in {"subprocess.Popen", "os.fork", "socket.bind", "import"} and (cost := _cost(event, arguments)):
        pytest.skip(f"it needs {cost}", allow_module_level=True)


def pytest_sessionstart(session):
    if not session.config.pluginmanager.has_plugin("dsession"):  # which starts the workers, and runs no test
        sys.addaudithook(_skip_if_costly)


def pytest_ignore_collect(collection_path):
    return collection_path in _NOT_THE_PRODUCT or None


def pytest_collection_modifyitems(config, items):
    seen, kept, left = set(), [], []
    for item in items:
        function = item.nodeid.partition("[")[0]
        is_long = item.get_closest_marker("slow") or item.get_closest_marker("hypothesis")
        is_repeat = "repo" in item.fixturenames and function in seen
        (left if is_long or is_repeat else kept).append(item)
        seen.add(function)
    items[:] = kept
    config.hook.pytest_deselected(items=left)
