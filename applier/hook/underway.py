"""The merge, rebase, cherry-pick or the like that git is in the middle of."""

import os
from functools import cache, cached_property
from pathlib import Path

from applier.worktree.git import Blob, Repository
from applier.worktree.places import git_directory


class Underway:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._folder = repository, git_directory(repository.root)
        self._to_head = cache(lambda commit: repository.between(commit, "HEAD"))

    @cached_property
    def other_parents(self) -> list[str]:
        """Of the next commit."""
        return (self._folder / "MERGE_HEAD").read_text().split() if self._has("MERGE_HEAD") else []

    def brings_work(self, name: str, in_head: Blob | None, *, is_staged_over: bool) -> bool:
        """Whether git has changes for the file that HEAD's version lacks."""
        repository, index = self._repository, self._folder / "index"
        if any(repository.conflict(name, own) for own in {index, Path(os.getenv("GIT_INDEX_FILE", index)).absolute()}):
            return True
        for start, theirs in self._incoming:
            before, after, ours = (
                self._id(start, name, in_head),
                self._id(theirs, name, in_head),
                in_head and in_head.id,
            )
            if before != after and (after != ours or theirs == self._reverted):
                return True
        if self._incoming or not is_staged_over:
            return False
        # A squash, `cherry-pick --no-commit` and `am` do not say which commit they bring in.
        if self._has("MERGE_MSG", "SQUASH_MSG", "rebase-apply/applying"):
            return True
        sides, stashed = repository.conflict(name, index, resolved=True), repository.in_commits(["refs/stash"], name)
        return any((sides.get(2), sides.get(3)) == (in_head and in_head.id, own.id) for own in stashed.values())

    def _has(self, *names: str) -> bool:
        return any((self._folder / name).exists() for name in names)

    @cached_property
    def _reverted(self) -> str | None:
        return self._repository.find_commit("REVERT_HEAD")

    @cached_property
    def _incoming(self) -> list[tuple[str, str]]:
        """The commits between which each incoming change lies."""
        repository = self._repository
        # A pre-merge-commit hook runs before MERGE_HEAD is written.
        announced = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        found = [(repository.fork_point(theirs), theirs) for theirs in self.other_parents or announced]
        # REBASE_HEAD outlives its rebase, and also names a commit that is applied already, as at an `edit`.
        is_picking = self._has("rebase-apply/rebasing") or (self._has("rebase-merge") and self._has("MERGE_MSG"))
        picked = map(repository.find_commit, ["CHERRY_PICK_HEAD", *["REBASE_HEAD"] * is_picking])
        for theirs in filter(None, (*picked, self._reverted)):
            found += [(start, theirs) for start in repository.parents(theirs) or [repository.empty_tree()]]
        return found

    def _id(self, commit: str, name: str, in_head: Blob | None) -> str | None:
        """Of the file in that commit, where it may have today's name, HEAD's, or one from before a rename."""
        known = in_head.name if in_head else name
        older = [own.old.name for own in self._to_head(commit) if own.old and own.new and own.new.name == known]
        found = (self._repository.in_commits([commit], own).get(commit) for own in dict.fromkeys([name, known, *older]))
        return next((blob.id for blob in found if blob), None)
