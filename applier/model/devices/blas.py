"""Gives MLX a fast BLAS on Linux CPUs. Its wheel bundles the reference one, which is 50 times slower."""

import ctypes
import importlib.util
import os
import struct
import sys
import time
from functools import cache
from pathlib import Path

_SYMBOL = b"cblas_sgemm"


@cache
def load_fast_blas() -> bool:
    """Must run before `mlx.core` is imported. Returns whether MLX will find OpenBLAS."""
    if "mlx.core" in sys.modules:
        return hasattr(ctypes.CDLL(None), _SYMBOL.decode())
    try:
        _load_wheel()
    except (OSError, AttributeError):
        try:
            ctypes.CDLL("libopenblas.so.0", mode=ctypes.RTLD_GLOBAL)
        except OSError:
            return False
    return True


def _load_wheel() -> None:
    """The wheel prefixes its symbols, so a library with no code lends its `sgemm` the plain name."""
    spec = importlib.util.find_spec("scipy_openblas32")
    if spec is None or spec.origin is None:
        raise OSError("scipy-openblas32 is not installed")
    threads = _idle_cores()  # counted before the library starts its own threads
    library = ctypes.CDLL(str(Path(spec.origin).parent / "lib" / "libscipy_openblas.so"))
    if not {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"} & os.environ.keys():
        library.scipy_openblas_set_num_threads(threads)
    address = ctypes.cast(library.scipy_cblas_sgemm, ctypes.c_void_p).value or 0
    descriptor = os.memfd_create("cblas-alias")  # stays open: glibc knows a loaded library by its path
    os.write(descriptor, _alias_library(address))
    alias = ctypes.CDLL(f"/proc/self/fd/{descriptor}", mode=ctypes.RTLD_GLOBAL)
    # Before 2.28, glibc relocates absolute symbols, and the alias would point nowhere.
    if ctypes.cast(alias.cblas_sgemm, ctypes.c_void_p).value != address:
        raise OSError("the loader moved the alias")


def _idle_cores() -> int:
    """OpenBLAS's threads spin while they wait for each other, so one on a busy core makes a pass ten times slower."""
    others = min(map(_running_beside, [0.002] * 5))  # one look would count what only runs for a moment
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    return max(1, min(allowed, (os.cpu_count() or 1) - others))


def _running_beside(delay: float) -> int:
    time.sleep(delay)
    return int(Path("/proc/loadavg").read_text().split()[3].split("/")[0]) - 1


def _alias_library(address: int) -> bytes:
    """A 64-bit ELF shared object whose one symbol is absolute."""
    with open("/proc/self/exe", "rb") as executable:
        (machine,) = struct.unpack_from("<H", executable.read(20), 18)
    names = b"\0" + _SYMBOL + b"\0"
    symbols = bytes(24) + struct.pack("<IBBHQQ", 1, 0x12, 0, 0xFFF1, address, 0)  # a global function, SHN_ABS
    hash_table = struct.pack("<6I", 1, 2, 1, 0, 0, 0)  # one bucket, two chain slots
    dynamic_at = 64 + 3 * 56
    symbols_at = dynamic_at + 6 * 16
    hash_at = symbols_at + len(symbols)
    names_at = hash_at + len(hash_table)
    size = names_at + len(names)
    header = (
        b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQIHHHHHH", 3, machine, 1, 0, 64, 0, 0, 64, 56, 3, 64, 0, 0)
    )
    segments = (
        struct.pack("<IIQQQQQQ", 1, 6, 0, 0, 0, size, size, 0x10000)  # PT_LOAD
        + struct.pack("<IIQQQQQQ", 2, 6, dynamic_at, dynamic_at, dynamic_at, 96, 96, 8)  # PT_DYNAMIC
        + struct.pack("<IIQQQQQQ", 0x6474E551, 6, 0, 0, 0, 0, 0, 16)  # PT_GNU_STACK, not executable
    )
    dynamic = struct.pack("<12Q", 4, hash_at, 5, names_at, 6, symbols_at, 10, len(names), 11, 24, 0, 0)
    return header + segments + dynamic + symbols + hash_table + names
