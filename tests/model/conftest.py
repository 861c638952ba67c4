import importlib.util
import sys

import pytest

# MLX has no build for Windows or Intel Macs. On Linux its absence is a failure.
collect_ignore_glob = ["test_*.py"] if sys.platform != "linux" and not importlib.util.find_spec("mlx") else []


@pytest.fixture(scope="session", params=["plain", "sliding", "hybrid"])
def model(request):
    from tests.model.tiny import random_model

    return random_model(request.param)


@pytest.fixture(scope="session")
def smollm():
    from applier.model.decoder import load
    from tests.model.tiny import SMOLLM

    return load(SMOLLM)
