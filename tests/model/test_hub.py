import subprocess
import sys

import pytest

from applier import ModelError
from applier.model.hub import model_folder
from tests.model.tiny import SMOLLM

OFFLINE_LOAD = """
import sys

def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print(event)
        raise OSError("no network")

sys.addaudithook(forbid)
from applier.model.decoder import load
print(load(sys.argv[1]).context)
"""


def test_a_cached_model_loads_with_no_network_call(monkeypatch):
    model_folder(SMOLLM)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    assert subprocess.check_output([sys.executable, "-c", OFFLINE_LOAD, SMOLLM], text=True) == "8192\n"


@pytest.mark.parametrize(
    "name", ["./missing", "/missing/model", "missing", "models/missing", "models/a/b", "a/b/../c", "a/..", "a/b//c"]
)
def test_a_mistyped_path_is_not_a_hub_name(tmp_path, monkeypatch, name):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match=r"folder .* does not exist"):
        model_folder(name, download=False)
