import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.serve.test_http import server


@pytest.fixture(scope="package")
def call(tmp_path_factory):
    """Sends an edit to our server through a real client."""
    if "CLIENTS" not in os.environ:
        pytest.skip("CLIENTS is not set; run `make test-clients`")

    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "run `make test-clients`, which has no network"
    env = {"HOME": str(tmp_path_factory.mktemp("home"))} | {name: os.environ[name] for name in ("PATH", "CLIENTS")}
    line, pipes = ["node", Path(__file__).with_name("call.cjs")], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    serving = server(tmp_path_factory.mktemp("serve"), "--engine", "structure")
    with serving as port, subprocess.Popen(line, env=env, **pipes) as node:

        def call(client, code, edit, instruction="", base="/v1"):
            url = f"http://127.0.0.1:{port}{base}"
            request = {"client": client, "url": url, "code": code, "edit": edit, "instruction": instruction}
            node.stdin.write(f"{json.dumps(request)}\n".encode())
            node.stdin.flush()
            return json.loads(node.stdout.readline())

        yield call
