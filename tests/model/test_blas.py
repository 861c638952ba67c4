import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems have a fast BLAS of their own")

MULTIPLY = """
from applier.model.devices.blas import load_fast_blas
print(load_fast_blas())
import mlx.core as mx
with mx.stream(mx.cpu):
    print((mx.ones((64, 32)) @ mx.ones((32, 64))).sum().item())
"""


def test_mlx_binds_to_the_fast_blas():
    environment = {**os.environ, "LD_DEBUG": "bindings"}
    del environment["OPENBLAS_NUM_THREADS"]
    done = subprocess.run([sys.executable, "-c", MULTIPLY], capture_output=True, text=True, env=environment)
    assert done.stdout == "True\n131072.0\n"
    bindings = [line for line in done.stderr.split("\n") if "libmlx" in line and "`cblas_sgemm'" in line]
    assert {" to /proc/self/fd/" in line for line in bindings} == {True}
