"""The commands as processes, on a machine that has nothing of what mlx-lm brings."""

import asyncio
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from tests.commands import BIN, MODULE, edited, read, snippet
from tests.serve.test_http import EITHER, RESULT, TWINS, post

ABSENT = ("mlx", "mlx_lm", "huggingface_hub", "transformers", "tokenizers", "numpy", "scipy_openblas32")
BLOCKERS = {
    "entries": "sys.modules.update(dict.fromkeys(ABSENT))",
    "hook": """
class Blocker:
    def find_spec(self, name, *_):
        if name in ABSENT:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
sys.meta_path.insert(0, Blocker())
""",
}
MAC = """
import platform, sysconfig, urllib.request
sysconfig.get_config_vars()  # the standard library must know the truth
sys.platform, platform.machine, platform.release = "darwin", lambda: {!r}, lambda: {!r}
"""


@pytest.fixture(params=BLOCKERS, autouse=True)
def site(request, project, tmp_path, monkeypatch):
    file = tmp_path / "sitecustomize.py"
    file.write_text(f"import sys\nABSENT = {ABSENT}\n{BLOCKERS[request.param]}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return file


def run(*arguments):
    return subprocess.run([BIN / "apply-edit", *arguments], input="", capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("line", ["pull", "serve --port 0 --engine model", "mcp --engine model"])
def test_what_needs_the_model_says_what_to_do(line):
    done = run(*line.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "--model-url" in done.stderr


@pytest.mark.parametrize(
    ("machine", "release", "code", "state", "cure"),
    [
        ("x86_64", "24.1.0", 0, "note", "--model-url"),
        ("arm64", "22.6.0", 0, "note", "--model-url"),
        ("arm64", "23.0.0", 1, "missing", "pip install"),
    ],
)
def test_doctor_fails_only_where_mlx_could_be_installed(site, machine, release, code, state, cure):
    site.write_text(site.read_text() + MAC.format(machine, release))
    done = run("doctor")
    _, device, advice, following, *_ = done.stdout.splitlines()
    assert (done.returncode, done.stderr, device.split()[:2]) == (code, "", ["device", state])
    assert (cure in advice, following.split()[0]) == (True, "grammars")


def test_serve_works_and_says_so_once():
    with subprocess.Popen([BIN / "apply-edit", "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "merging without the model" in process.stderr.readline()
            port = int(process.stderr.readline().split(":")[-1].split("/")[0])
            assert post(port)[1]["mergedCode"] == RESULT
            assert post(port, {"initial_code": TWINS, "edit_snippet": EITHER})[0] == 422
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.stderr.read() == ""


def test_mcp_works_and_says_so_once(tmp_path):
    async def talk(log):
        server = StdioServerParameters(command=str(BIN / "apply-edit"), args=["mcp"], env=dict(os.environ))
        async with Client(stdio_client(server, errlog=log)) as client:
            await client.call_tool("edit_file", {"target_file": "a.py", "code_edit": snippet("beta")})

    with (tmp_path / "log").open("w") as log:
        asyncio.run(talk(log))
    [said] = read(tmp_path / "log").splitlines()
    assert ("merging without the model" in said, read("a.py")) == (True, edited(MODULE, "beta"))
