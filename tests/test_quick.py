import subprocess
import sys

from tests.commands import PROJECT

SUITE = """
import os, socket, subprocess, pytest
from hypothesis import given, strategies

@pytest.fixture
def repo(): subprocess.run(["git", "--version"])

@pytest.mark.parametrize("row", [1, 2])
def test_plain(row): pass
@pytest.mark.parametrize("row", [1, 2])
def test_git(repo, row): pass
def test_process(): subprocess.run(["true"])
def test_server(): socket.create_server(("127.0.0.1", 0))
def test_model(): import mlx.core
@pytest.mark.slow
def test_slow(): pass
@given(strategies.integers())
def test_property(number): pass
"""


def test_only_the_cheap_tests_run(tmp_path):
    (file := tmp_path / "test_suite.py").write_text(SUITE)
    line = [sys.executable, "-m", "pytest", "-p", "tests.quick", "-rp", file]
    out = subprocess.run(line, cwd=PROJECT, capture_output=True, text=True).stdout
    passed = [own.rpartition("::")[2] for own in out.splitlines() if own.startswith("PASSED")]
    assert passed == ["test_plain[1]", "test_plain[2]", "test_git[1]"]
    assert "3 passed, 3 skipped, 3 deselected" in out
