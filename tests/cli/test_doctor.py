import os
import subprocess
import sys

import pytest

from tests.commands import BIN
from tests.remote.servers import running


def doctor(folder, hidden=(), **environment):
    code = f"import sys; sys.modules.update(dict.fromkeys({hidden!r})); from applier.cli.main import main; main()"
    line, env = [sys.executable, "-c", code, "doctor"], os.environ | environment
    return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True)


def test_all_is_well(tmp_path, tiny_folder):
    done = doctor(tmp_path, APPLY_EDIT_MODEL=str(tiny_folder))
    states = {line.split()[0]: line.split()[1] for line in done.stdout.splitlines()}
    assert (done.returncode, [states[topic] for topic in ("BLAS", "model", "grammars", "git")]) == (0, ["ok"] * 4)
    assert "MLX 0." in done.stdout and "loads and runs" in done.stdout


def test_what_is_missing_has_its_cure(tmp_path):
    done = doctor(tmp_path, ("mlx", "mlx_lm", "tree_sitter_c_sharp"), HF_HUB_CACHE=str(tmp_path), PATH=str(BIN))
    cures = [line.split("cure:")[1].strip() for line in done.stdout.splitlines() if "cure:" in line]
    assert (done.returncode, done.stdout.count(" missing "), len(cures), os.listdir(tmp_path)) == (1, 4, 4, [])
    assert cures[1:3] == ["apply-edit pull", "pip install --upgrade tree-sitter tree-sitter-c-sharp"]


@pytest.mark.parametrize(("models", "code", "state"), [(["only"], 0, "ok"), (None, 1, "missing")])
def test_a_server_stands_in_for_the_device_and_its_secrets_are_not_shown(tmp_path, models, code, state):
    with running(lambda request: request.fail(401, "secret-key is wrong"), models) as server:
        url = server.url.replace("//", "//me:secret-word@")
        hidden = ("mlx", "mlx_lm", "huggingface_hub")
        done = doctor(tmp_path, hidden, APPLY_EDIT_MODEL_URL=url, APPLY_EDIT_MODEL_KEY="secret-key")
    line = done.stdout.splitlines()[1]
    assert (done.returncode, line.split()[:2], len(server.requests)) == (code, ["model", state], 1)
    assert f"127.0.0.1:{server.server_port}" in line and "secret" not in done.stdout + done.stderr
