"""Imports MLX, after the BLAS that it should find, and says what it runs on."""

import importlib.util
import os
import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from applier.errors import MlxMissing

WITHOUT_MLX = "use --model-url for a model on a server, or --engine structure for none"


@dataclass(frozen=True)
class Device:
    name: str
    is_gpu: bool
    mlx_version: str
    blas: str | None  # None if it is the slow one


def install_command() -> str | None:
    """How to get MLX, if it has a build for this platform."""
    if sys.platform == "darwin" and platform.machine() == "arm64" and _numbers(platform.release()) >= (23,):
        return 'pip install "mlx-lm<0.33"'  # Darwin 23 is macOS 14
    if sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64"):
        libc, version = platform.libc_ver()
        if libc == "glibc" and _numbers(version) >= (2, 35):
            return 'pip install "mlx-lm[cpu]<0.33"'
    return None


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def mlx_missing(problem: str) -> MlxMissing:
    if command := install_command():
        return MlxMissing(f"{problem}; run `{command}`, or {WITHOUT_MLX}")
    return MlxMissing(f"MLX has no build for this platform; {WITHOUT_MLX}")


def check_mlx() -> None:
    """Imports nothing, so it is cheap."""
    if lacking := [name for name in ("mlx", "mlx_lm", "huggingface_hub") if not _is_installed(name)]:
        raise mlx_missing(f"MLX cannot be used here (not installed: {', '.join(lacking)})")


def _is_installed(module: str) -> bool:
    try:
        return bool(sys.modules.get(module) or importlib.util.find_spec(module))
    except ImportError:  # an import hook may refuse it
        return False


def import_mlx() -> bool:
    """Returns whether its BLAS is a fast one."""
    check_mlx()
    from unittest.mock import patch

    from applier.model.borrowed import environment
    from applier.model.devices.blas import load_fast_blas

    fast_blas = sys.platform != "linux" or load_fast_blas()
    try:
        # mlx-lm would set the limit on open files: for good where that lowers it, and in vain where it may not.
        with environment(), patch("resource.setrlimit"):
            import applier.model.runtime  # noqa: F401
    except ImportError as error:
        raise mlx_missing(f"MLX cannot be used here ({error})") from error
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
