import gc
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from applier.model.devices.blas import load_fast_blas

# The models here are too small to gain from threads, and lose much to them on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if sys.platform == "linux":
    load_fast_blas()  # before any test module imports MLX

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children

collect_ignore = ["cases"]  # a thousand folders of data

_UNTIMED = {
    "deadline": None,
    "database": None,
    "suppress_health_check": [HealthCheck.too_slow, HealthCheck.filter_too_much],
}
settings.register_profile("seeded", max_examples=100, derandomize=True, **_UNTIMED)
settings.register_profile("thorough", max_examples=3000, derandomize=False, **_UNTIMED)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every test and imported module again


@pytest.fixture(autouse=True)
def _no_user_settings(monkeypatch, tmp_path_factory):
    for name in [
        name for name in os.environ if name.startswith(("APPLY_EDIT_", "GIT_", "PRE_COMMIT")) or name == "NO_COLOR"
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def repo(tmp_path, _no_user_settings) -> Path:
    root = tmp_path.resolve() / "repo"
    subprocess.run(["git", "init", "--quiet", root], check=True)
    return root


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory) -> Path:
    """A random model on disk, with a token for each byte."""
    from tests.model.tiny import save_model

    return save_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def project(repo, monkeypatch) -> Path:
    """The current folder: a repository with `a.py` committed."""
    from tests.commands import MODULE, commit

    monkeypatch.chdir(repo)
    commit(a=MODULE)
    return repo
