"""Reads the files and history of a repository, up to its pin."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from git import Git

from bench.commits.repositories import Repository, git, git_directory

# The cases were labelled on mirrors that leave out files of this size. A full clone must give the same cases.
TOO_MANY_BYTES = 4 * 2**20
_LOG = ("log", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AM", "--format=")
_LOGGED_FILE = re.compile(r":\d+ \d+ (\w+) (\w+) ([AM])\0([^\0]+)\0")
_LISTED_FILE = re.compile(r"\d+ blob (\w+)\t([^\0]+)\0")


@dataclass(frozen=True)
class Change:
    path: str
    old_blob: str | None  # None for a new file
    new_blob: str


class Clone:
    def __init__(self, repository: Repository, clones: Path | None) -> None:
        self.repository = repository
        self._directory = git_directory(repository, clones)
        # It keeps one git process open: a process for each of many thousand blobs would take minutes.
        self._objects = Git()
        self._objects.update_environment(GIT_DIR=str(self._directory))

    def close(self) -> None:
        self._objects.clear_cache()

    @cached_property
    def files(self) -> dict[str, str]:
        """The blob of each path, at the pin."""
        listing = git(self._directory, "ls-tree", "-r", "-z", self.repository.commit).decode(errors="replace")
        return {path: blob for blob, path in _LISTED_FILE.findall(listing)}

    @cached_property
    def history(self) -> list[Change]:
        """Every added or changed file, oldest first."""
        listing = git(self._directory, *_LOG, self.repository.commit, "--").decode(errors="replace")
        return [
            Change(path, old if status == "M" else None, new)
            for old, new, status, path in reversed(_LOGGED_FILE.findall(listing))
        ]

    def content(self, blob: str) -> bytes:
        """Empty if the blob is too large, or the clone lacks it."""
        try:
            _, _, size, content = self._objects.get_object_data(blob)
        except ValueError:
            return b""
        return content if size < TOO_MANY_BYTES else b""

    def text(self, blob: str) -> str:
        return self.content(blob).decode(errors="replace").replace("\r\n", "\n")
