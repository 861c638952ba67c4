import os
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


@pytest.mark.parametrize("name", ENDINGS)
def test_sample(name, tmp_path):
    line = [sys.executable] * name.endswith(".py") + [PROJECT / "samples" / name]
    env = os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "APPLY_EDIT_ENGINE": "structure",
        "NO_PROXY": "127.0.0.1",
    }
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, ADDED in done.stdout + done.stderr) == (0, True), done.stderr
    assert done.stdout.endswith(ENDINGS[name])
