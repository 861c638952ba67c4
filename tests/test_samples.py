import os
import re
import subprocess
import sys

import pytest

from tests.commands import BIN, PROJECT

ADDED = "        if self.counts.get(sku, 0) < amount:\n"
ENDINGS = {
    "reply.sh": " M inventory.py\n?? errors.py\n",
    "git.sh": "MM inventory.py\n",
    "hook.sh": " 1 file changed, 2 insertions(+)\n",
    "library.py": "",
    "http_client.py": "",
    "mcp_client.py": "",
}


def run(name, folder):
    line = [sys.executable] * name.endswith(".py") + [PROJECT / "samples" / name]
    env = os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "APPLY_EDIT_ENGINE": "structure",
        "NO_PROXY": "127.0.0.1",
    }
    done = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, ADDED in done.stdout + done.stderr) == (0, True), done.stderr
    return done.stdout


@pytest.mark.parametrize("name", ENDINGS)
def test_sample(name, tmp_path):
    assert run(name, tmp_path).endswith(ENDINGS[name])


def test_the_agents_loop_meets_each_kind_of_answer(tmp_path):
    steps = ["no_match", "test_failed", "applied", "ambiguous", "picking", "applied", "undo"]
    out = run("agent_loop.py", tmp_path)
    assert re.findall(r"(?m)(?<=^refused \()\w+|^picking|^applied|^undo", out) == steps
    assert "ValueError: not enough bolt" in out
    assert "+    def remove(self, sku: str, amount: int = 1)" in out
    assert out.endswith("undo: applied\n 1 file changed, 2 insertions(+)\n")
