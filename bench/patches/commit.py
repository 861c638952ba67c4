"""A commit's files before and after it, and the patches that git writes of it."""

from pathlib import Path
from typing import NamedTuple

from bench.commits.repositories import git

_AS_GIT_WRITES = ("--no-color", "--no-ext-diff", "--no-textconv", "--find-renames", "--binary")


class Version(NamedTuple):
    name: str
    mode: str
    data: bytes


class Commit(NamedTuple):
    directory: Path
    id: str
    files: list[tuple[Version | None, Version | None]]

    def tree(self, side: int) -> dict[str, Version]:
        """The files that it touches, before (0) or after (1)."""
        return {own.name: own for pair in self.files if (own := pair[side])}

    def diff(self, context: int) -> bytes:
        return git(self.directory, "diff-tree", "--no-commit-id", f"-U{context}", *_AS_GIT_WRITES, self.id)

    def mail(self) -> bytes:
        return git(self.directory, "format-patch", "--stdout", "-1", *_AS_GIT_WRITES, self.id)


def statuses(directory: Path, commit: str) -> list[list[str]]:
    """For each file: its two modes, its two ids, git's letter, and its one or two names."""
    fields = iter(git(directory, "diff-tree", "-r", "-z", "--no-commit-id", "-M", commit).split(b"\0")[:-1])
    found = []
    for record in fields:
        parts = record[1:].decode().split()
        found.append([*parts, *(next(fields).decode(errors="surrogateescape") for _ in range(1 + ("R" in parts[4])))])
    return found


def read_commit(directory: Path, commit: str) -> Commit:
    def version(name: str, mode: str, blob: str) -> Version | None:
        if mode == "160000":  # a submodule's commit is in another repository
            return Version(name, mode, b"")
        return Version(name, mode, git(directory, "cat-file", "blob", blob)) if int(mode) else None

    files = [
        (version(names[0], old_mode, old), version(names[-1], new_mode, new))
        for old_mode, new_mode, old, new, _, *names in statuses(directory, commit)
    ]
    return Commit(directory, commit, files)
