"""Follows a file through commits to its last whole version, and collects the snippets that came after that."""

from functools import cache, cached_property, partial
from typing import NamedTuple

from applier.hook.losses import Loss, find_losses, has_new_markers
from applier.hook.versions import Versions, may_be_lazy
from applier.worktree.git import Blob, Repository


class Lineage(NamedTuple):
    whole: Blob | None = None
    snippets: tuple[Blob, ...] = ()  # oldest first
    losses: tuple[Loss, ...] = ()  # of the last snippet
    merge: str | None = None  # a commit since then that joined two sides' work on the file

    @property
    def last(self) -> Blob | None:
        return self.snippets[-1] if self.snippets else self.whole

    def then(self, blob: Blob, losses: list[Loss]) -> "Lineage":
        return self._replace(snippets=(*self.snippets, blob), losses=tuple(losses)) if losses else Lineage(blob)


class Commits:
    """Those after `start`, up to `end`."""

    def __init__(self, repository: Repository, start: str, end: str) -> None:
        self._repository, self._start, self.end = repository, start, end
        self.changes = cache(repository.between)

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Children come first. An amended commit stands as the parent of the one that took its place."""
        graph, found = self._repository.graph(self._start, self.end), {}
        amended = {made.commit: made.over for made in self._repository.made_here() if made.is_amend} if graph else {}
        for commit, parents in graph.items():
            while (over := amended.pop(commit, commit)) != commit and over not in graph and over not in found:
                found[commit], commit = [over], over
            found[commit] = parents
        return found

    def versions_of(self, name: str) -> dict[str, Blob]:
        every = {self.end, *(parent for own in self.parents.values() for parent in own)}
        return self._repository.in_commits(every, name)


class History:
    """Of one file. `base` is its version before all the commits."""

    def __init__(self, commits: Commits, versions: Versions, base: Blob | None) -> None:
        self._commits, self._versions, self._base = commits, versions, base
        self._named = cache(commits.versions_of)
        self._is_plain = cache(partial(self._adds_no_marker, base))

    def lineage(self, name: str) -> Lineage:
        names, unsettled = {self._commits.end: name}, []
        for commit, parents in self._commits.parents.items():  # back to versions with no new marker
            if commit in names and not ((blob := self._at(commit, names[commit])) and self._is_plain(blob)):
                unsettled.append(commit)
                for parent in parents:
                    names[parent] = names.get(parent) or self._name_in(parent, commit, names[commit])
        known = {commit: Lineage(self._at(commit, own)) for commit, own in names.items()}
        for commit in reversed(unsettled):
            sides = {parent: known[parent] for parent in self._commits.parents[commit] if known[parent].last}
            known[commit] = self._joined(commit, self._at(commit, names[commit]), self._with_work(sides))
        return known[self._commits.end]

    def losses(self, whole: Blob | None, text: str | None, name: str) -> list[Loss]:
        """The base counts too: a marker and the loss that it hides may come in two commits."""
        for old in dict.fromkeys((whole, self._base) if whole else (self._base,)):
            if text and (found := find_losses(self._versions.text(old), text, name)):
                return found
        return []

    def _at(self, commit: str, name: str) -> Blob | None:
        return self._named(name).get(commit)

    def _adds_no_marker(self, old: Blob | None, new: Blob) -> bool:
        before, text = self._versions.text(old), self._versions.text(new)
        return not (may_be_lazy(before, text, new.name) and has_new_markers(before or "", text or "", new.name))

    def _name_in(self, parent: str, commit: str, name: str) -> str:
        if self._at(parent, name) or not (blob := self._at(commit, name)):
            return name
        old = self._versions.earlier(name, self._versions.text(blob) or "", self._commits.changes(parent, commit))
        return old.name if old else name

    def _with_work(self, sides: dict[str, Lineage]) -> list[Lineage]:
        """Leaves out a merge's sides that did nothing to the file."""
        distinct = list(dict.fromkeys(sides.values()))
        if len(distinct) < 2:
            return distinct
        repository = self._versions.repository
        fork = repository.fork_point(*sides)
        worked = [
            side
            for side in distinct
            if side.last and repository.in_commits([fork], side.last.name).get(fork) != side.last
        ]
        return worked or distinct

    def _joined(self, commit: str, blob: Blob | None, sides: list[Lineage]) -> Lineage:
        sides = sides or [Lineage()]
        if blob is None or [side.last for side in sides] == [blob]:  # a deleted file may come back as a snippet
            return sides[0] if len(sides) == 1 else sides[0]._replace(merge=commit)
        if len(sides) > 1 and any(not side.snippets and self._adds_no_marker(side.whole, blob) for side in sides):
            return Lineage(blob)
        for side in sides:
            if losses := self.losses(side.whole, self._versions.text(blob), blob.name):
                return side._replace(merge=commit if len(sides) > 1 else side.merge).then(blob, losses)
        return Lineage(blob)
