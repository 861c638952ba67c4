"""Which platforms are asked to install MLX."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.commands import PROJECT

DEPENDENCIES = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]


@pytest.mark.parametrize(
    ("system", "machine", "release", "count"),
    [
        ("darwin", "arm64", "20.6.0", 0),
        ("darwin", "arm64", "21.6.0", 0),
        ("darwin", "arm64", "22.6.0", 0),
        ("darwin", "arm64", "23.0.0", 1),
        ("darwin", "arm64", "25.2.0", 1),
        ("darwin", "x86_64", "24.1.0", 0),
        ("linux", "x86_64", "6.1.0-18-amd64", 1),
        ("linux", "x86_64", "5.14.0-427.22.1.el9_4.x86_64", 1),
        ("linux", "aarch64", "5.15.153.1-microsoft-standard-WSL2", 1),
        ("linux", "riscv64", "6.6.20+", 0),
        ("win32", "AMD64", "2022Server", 0),
    ],
)
def test_mlx_is_required_only_where_it_has_a_build(system, machine, release, count):
    environment = {"sys_platform": system, "platform_machine": machine, "platform_release": release}
    required = [
        own.name for own in map(Requirement, DEPENDENCIES) if not own.marker or own.marker.evaluate(environment)
    ]
    for name in ("mlx-lm", "mlx", "huggingface-hub", "tokenizers", "transformers", "numpy"):
        assert required.count(name) == count, name


def test_no_release_is_compared_as_a_version():
    """Older pips raise on a Linux kernel's, even in a clause that is for Macs."""
    assert [own for own in DEPENDENCIES if re.search(r"platform_release\s*[<>=!~]|[<>=]\s*platform_release", own)] == []
