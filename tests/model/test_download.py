"""Downloads from a hub of our own on loopback, which fails as networks do."""

import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.commands import BIN, MODULE, edited, put, read, snippet

NAME, COMMIT = "maker/tiny", "1" * 40


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        files, fault, name = self.server.files, self.server.fault, self.path.partition("?")[0].split("/", 5)[-1]
        self.server.asked.append(self.path)
        if "/tree/" in self.path:
            listed = (
                {"type": "file", "path": own, "size": len(files[own]), "oid": digest(files[own])} for own in files
            )
            data = json.dumps(list(listed)).encode()
        elif self.path.startswith("/api/"):
            data = json.dumps({"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": own} for own in files]}).encode()
        else:
            data = files.get(name, b"")
        is_weights = name.endswith(".safetensors") and self.command == "GET"
        self.send_response(403 if fault == "denied" or (fault == "weights denied" and is_weights) else 200)
        self.send_header("Content-Length", str(len(data) // (1 + (is_weights and fault == "short"))))
        self.send_header("ETag", f'"{digest(data)}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data[: len(data) // 2] if is_weights and fault else data)
        if is_weights and fault == "stalls":
            self.server.stalled.set()
            self.rfile.read()


def digest(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(tiny_folder, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {file.name: file.read_bytes() for file in tiny_folder.iterdir()}
        server.fault, server.stalled, server.asked = None, threading.Event(), []
        for name in [own for own in os.environ if own.startswith("HF_") or own.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("APPLY_EDIT_MODEL", NAME)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def run(*arguments):
    line = [BIN / "apply-edit", *arguments]
    return subprocess.run(line, input=snippet("beta"), capture_output=True, text=True, timeout=120)


def pulls_whole(hub, tmp_path):
    hub.fault = None
    folder = tmp_path / "cache/hub/models--maker--tiny/snapshots" / COMMIT
    return run("pull").returncode == 0 and {file.name: file.read_bytes() for file in folder.iterdir()} == hub.files


@pytest.mark.parametrize("faults", [["denied"], ["short"], ["weights denied", "denied"]], ids=", ".join)
def test_a_failed_download_says_so_and_works_on_retry(hub, tmp_path, faults):
    for hub.fault in faults:
        done = run("pull")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert done.stderr.startswith(f"apply-edit: cannot download the model {NAME}")
    assert pulls_whole(hub, tmp_path)


@pytest.mark.parametrize(("sent", "code"), [(9, -9), (2, 130)])
def test_a_download_that_is_stopped_half_way_works_on_retry(hub, tmp_path, sent, code):
    hub.fault = "stalls"
    start = "import signal; signal.signal(2, signal.default_int_handler); from applier.cli.main import main; main()"
    environment = os.environ | {"HF_HUB_DOWNLOAD_TIMEOUT": "600"}
    with subprocess.Popen([BIN / "python", "-c", start, "pull"], env=environment) as process:
        try:
            assert hub.stalled.wait(60)
            process.send_signal(sent)
            assert process.wait(60) == code
        finally:
            process.kill()
    assert pulls_whole(hub, tmp_path)


def test_files_that_were_cut_short_on_disk_are_fetched_again(hub, tmp_path):
    assert pulls_whole(hub, tmp_path)
    for name in ("model.safetensors", "tokenizer.json", "config.json"):
        os.truncate(next(tmp_path.glob(f"cache/hub/*/snapshots/*/{name}")), len(hub.files[name]) - 9)
        assert pulls_whole(hub, tmp_path)
    put("a.py", MODULE)
    assert (run("a.py", "--engine", "model").returncode, read("a.py")) == (0, edited(MODULE, "beta"))


def test_only_the_named_subfolder_is_fetched_and_then_found_with_no_network(hub, tmp_path, monkeypatch):
    wanted = {f"mlx/8bit/{name}" for name in hub.files}
    folders = ("", "mlx/", "mlx/8bit/", "mlx/8bit/old/", "mlx/8bit-b/")
    hub.files = {folder + name: data for name, data in hub.files.items() for folder in folders}
    monkeypatch.setenv("APPLY_EDIT_MODEL", f"{NAME}/mlx/8bit")
    assert f"apply-edit pull --model {NAME}/mlx/8bit" in run("doctor").stdout
    assert hub.asked == []
    assert run("pull").returncode == 0
    snapshot = tmp_path / "cache/hub/models--maker--tiny/snapshots" / COMMIT
    assert {file.relative_to(snapshot).as_posix() for file in snapshot.rglob("*.*")} == wanted
    hub.asked.clear()
    assert f"which loads and runs ({snapshot / 'mlx/8bit'})" in run("doctor").stdout
    assert (run("pull").returncode, hub.asked) == (0, [])


def test_a_subfolder_that_is_not_there_is_named(hub):
    done = run("pull", "--model", f"{NAME}/mlx-9bit")
    assert (done.returncode, f"no model was found in the folder mlx-9bit/ of {NAME}" in done.stderr) == (2, True)


def test_a_download_leaves_the_hubs_log_and_progress_bars_as_they_were(hub):
    code = f"""
from huggingface_hub.utils import are_progress_bars_disabled, logging
from applier.model.hub import model_folder
model_folder({NAME!r})
print(are_progress_bars_disabled(), logging.get_verbosity() == logging.WARNING)
"""
    done = subprocess.run([BIN / "python", "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False True\n", "")
