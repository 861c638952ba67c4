"""Imports MLX, after the BLAS that it should find, and says what it runs on."""

import os
import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from applier.errors import ModelError


@dataclass(frozen=True)
class Device:
    name: str
    is_gpu: bool
    mlx_version: str
    blas: str | None  # None if it is the slow one


def import_mlx() -> bool:
    """Returns whether its BLAS is a fast one."""
    from applier.model.devices.blas import load_fast_blas

    fast_blas = sys.platform != "linux" or load_fast_blas()
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("MLX_USE_CUDA_GRAPHS", "0")  # building them costs more than a merge's few passes save
    try:
        import applier.model.runtime  # noqa: F401
    except (ImportError, ValueError) as error:  # mlx-lm raises ValueError under a low limit on open files
        raise ModelError(f"MLX cannot be used here ({error}); --engine structure works without it") from error
    return fast_blas


def describe_device() -> Device:
    fast_blas = import_mlx()
    import mlx.core as mx

    mlx = getattr(mx, "__version__", "")
    if mx.default_device() == mx.gpu:
        return Device(f"GPU, {mx.device_info()['device_name']}", True, mlx, "not used on a GPU")
    blas = "Accelerate" if sys.platform == "darwin" else "OpenBLAS" if fast_blas else None
    return Device(f"CPU, {processor()}", False, mlx, blas)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return f"{named[1] if named else platform.machine()}, {cores} cores"
