import errno
import fcntl
import os
import subprocess
import sys
import tempfile

import pytest

from applier import InputError
from applier.worktree import lock

HOLD = """
import sys
from pathlib import Path
from applier.worktree import lock

lock._IS_WINDOWS = sys.argv[2] == "True"
with lock.locked([Path(sys.argv[1])]):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("is_windows", [False, True], ids=["on the folder", "on a file that stands in"])
def test_another_process_is_kept_out_until_the_holder_dies(repo, tmp_path, monkeypatch, is_windows):
    monkeypatch.setattr(lock, "_IS_WINDOWS", is_windows)
    monkeypatch.setattr(lock, "_PATIENCE", 0.05)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    line = [sys.executable, "-c", HOLD, repo / "a.py", str(is_windows)]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        with pytest.raises(InputError, match="held the lock"), lock.locked([repo / "src" / "b.py"]):
            pass
        holder.kill()
    with lock.locked([repo / "a.py"]), lock.locked([repo / "b.py"]):
        assert (os.listdir(repo), len(list(tmp_path.glob("*.lock")))) == ([".git"], is_windows)


def test_release_0_1_is_kept_out(repo):
    """It takes `flock` on the worktree's folder."""
    descriptor = os.open(repo, os.O_RDONLY)
    with lock.locked([repo / "a.py"]), pytest.raises(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.close(descriptor)


def test_a_file_system_with_no_locks_stops_no_write(repo, monkeypatch):
    asked = []

    def unsupported(*arguments):
        asked.append(arguments)
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with lock.locked([repo / "a.py"]):
        assert len(asked) == 1
