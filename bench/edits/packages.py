"""The pinned releases, and their download. Archives are only ever read: no package's code runs."""

import os
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

SPLITS = ("study", "unseen", "train")
# One platform's wheels on every machine, so that every machine makes the same cases.
_WHEELS = ("--only-binary=:all:", "--python-version=3.11", "--platform=manylinux2014_x86_64")


class DownloadError(Exception):
    """A pinned release could not be fetched."""


@dataclass(frozen=True)
class Package:
    name: str
    registry: str
    licence: str
    split: str
    versions: list[str]


def pinned(split: str) -> list[Package]:
    rows = tomllib.loads(Path(__file__).with_name("packages.toml").read_text(encoding="utf-8"))["package"]
    return [Package(**row) for row in rows if row["split"] == split]


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "apply-edit-bench"


def archives(package: Package, cache: Path) -> list[Path]:
    """One archive per pinned version, oldest first, downloading those that the cache lacks."""
    folder = cache / package.registry / package.name.replace("/", "+")
    folder.mkdir(parents=True, exist_ok=True)
    suffix = ".tgz" if package.registry == "npm" else ".whl"
    paths = {version: folder / (version + suffix) for version in package.versions}
    missing = [version for version, path in paths.items() if not path.exists()]
    # Through a scratch folder, so that an interrupted download never looks complete.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        if missing and package.registry == "npm":
            _run(
                ["npm", "pack", "--ignore-scripts", "--loglevel=error", *(f"{package.name}@{v}" for v in missing)],
                scratch,
            )
        for version in missing:
            if package.registry == "pypi":
                _run(
                    [sys.executable, "-m", "pip", "download", "--no-deps", *_WHEELS, f"{package.name}=={version}"],
                    scratch,
                )
            next(Path(scratch).glob(f"*-{version}.tgz" if suffix == ".tgz" else "*.whl")).replace(paths[version])
    return list(paths.values())


def _run(command: list[str], folder: str) -> None:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError as error:
        raise DownloadError(f"{command[0]} is not installed") from error
    if done.returncode:
        raise DownloadError(f"{' '.join(command)} failed:\n{done.stderr.strip()}")
