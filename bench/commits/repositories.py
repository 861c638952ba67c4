"""The pinned repositories, and their clones. They are only ever read: none of their code runs."""

import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from bench.edits.packages import default_cache

SPLITS = ("study", "unseen", "train")


class GitError(Exception):
    """A repository, or something in it, could not be read."""


@dataclass(frozen=True)
class Repository:
    url: str
    commit: str
    licence: str
    language: str
    split: str

    @property
    def name(self) -> str:
        return "/".join(self.url.split("/")[-2:])


def pinned(split: str) -> list[Repository]:
    rows = tomllib.loads(Path(__file__).with_name("repositories.toml").read_text(encoding="utf-8"))["repository"]
    return [Repository(**row) for row in rows if row["split"] == split]


def git_directory(repository: Repository, clones: Path | None) -> Path:
    """The one under `clones`, or else the cache's, which is cloned if need be."""
    name = repository.name.replace("/", "+")
    if clones is None:
        # Named by the pin, since an older clone would lack a newer one.
        return _cloned(repository.url, default_cache() / "git" / f"{name}@{repository.commit[:12]}")
    for place in (clones / name / "repo", clones / name, clones / name / ".git"):
        if (place / "HEAD").is_file():
            return place
    raise GitError(f"no git directory for {repository.name} at {clones / name}")


def _cloned(url: str, place: Path) -> Path:
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        # Through a scratch folder, so that an interrupted clone never looks complete.
        with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
            clone = Path(scratch, "clone")
            git(clone, "clone", "--bare", "--quiet", url, str(clone))
            clone.replace(place)
    return place


def git(directory: Path, *arguments: str) -> bytes:
    command = ["git", f"--git-dir={directory}", *arguments]
    try:
        done = subprocess.run(command, capture_output=True, check=False)
    except FileNotFoundError as error:
        raise GitError("git is not installed") from error
    if done.returncode:
        raise GitError(f"{' '.join(command)} failed:\n{done.stderr.decode(errors='replace').strip()}")
    return done.stdout
