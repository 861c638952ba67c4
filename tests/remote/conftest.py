import contextlib
import os
import socket
import subprocess
import time

import pytest

from applier.errors import ModelError
from applier.model.remote.server import Server
from tests.remote.servers import RAW, running


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(running(*arguments, **options))


@pytest.fixture(scope="session")
def llama_url(tmp_path_factory):
    """A real llama-server with the model that ships, and a context of 2048 tokens."""
    if not (program := os.environ.get("LLAMA_SERVER")):
        pytest.skip("LLAMA_SERVER is not set; run `make test-llama`")
    from training.to_gguf import export

    folder = tmp_path_factory.mktemp("llama")
    model, log = folder / "model.gguf", folder / "log"
    export(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1"
    # Its threads spin while they wait for each other, so on a busy machine one is faster.
    line = [program, "-m", model, "-t", "1", "-c", "2048", "--host", "127.0.0.1", "--port", str(port)]
    with log.open("wb") as output, subprocess.Popen(line, stdout=output, stderr=output) as process:
        try:
            give_up = time.monotonic() + 300
            while not _answers(url):
                assert process.poll() is None and time.monotonic() < give_up, log.read_text(errors="replace")
                time.sleep(0.2)
            yield url
        finally:
            process.kill()
            model.unlink()


def _answers(url):
    try:
        return bool(Server(url, None, RAW, guide=False).check())
    except ModelError:
        return False
