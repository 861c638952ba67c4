"""Finds the files that were written over with a lazy snippet, each with its last whole version.

That is the newest version that is no snippet: the index's, HEAD's, or with a base an earlier or amended commit's.
Under `git commit -a` the real index counts too. Renames are followed, even those that git cannot see, and what a merge
commit brings in from its other parent is not flagged.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from applier.errors import InputError
from applier.hook.underway import Underway
from applier.hook.versions import Versions, may_be_lazy
from applier.worktree.git import Blob, Difference, Repository
from applier.worktree.places import git_directory, real, worktree_root

if TYPE_CHECKING:
    from applier.hook.history import Commits, Lineage
    from applier.hook.losses import Loss

_AT_ONCE = 250  # files whose versions are in memory together


class Span(NamedTuple):
    """The revisions to look between."""

    base: str | None = None  # None is HEAD, or with a tip, the time before the first commit
    tip: str | None = None  # None is the index and the disk

    @classmethod
    def of_hook(cls, base: str | None) -> "Span":
        """pre-commit does not check out what is pushed. With a root commit in the push, it only names the branch."""
        tip = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
        return cls(base or os.environ.get("PRE_COMMIT_FROM_REF") or None, tip or None)


@dataclass(frozen=True)
class Overwritten:
    path: Path
    name: str
    losses: "Sequence[Loss]"
    start: str  # the span's, as `--base` takes it
    base: Blob | None  # the version there
    committed: "Lineage"  # up to HEAD, or to the tip
    lineage: "Lineage"  # and on through the index
    on_disk: bytes | None = None  # the snippet; None if only git's version is one
    staged: bool = False
    is_being_merged: bool = False  # git has brought in changes to it that the last whole version lacks
    tip: str | None = None  # the commit that holds it, if that is not checked out

    @property
    def whole(self) -> Blob | None:
        """None for a new file."""
        return self.lineage.whole


def repository_around(folder: Path) -> Repository:
    root = worktree_root(folder)
    if root is None:
        raise InputError(f"{folder} is not in a git worktree, so no earlier version of a file is known")
    return Repository(root)


def find_overwritten(
    folder: Path, paths: Sequence[Path], span: Span, *, staged: bool = False, to_mend: bool = False
) -> Iterator[tuple[Repository, Overwritten]]:
    """Among `paths`, or all files. With `staged`, only those that the next commit would hold.

    Only files on disk can be mended, so with `to_mend` they stand for a tip that is checked out.
    """
    by_root: dict[Path, list[Path]] = {}
    for given in paths:
        path = real(given) if given.is_dir() else real(given.absolute().parent) / given.name
        if not span.tip and not os.path.lexists(path):
            raise InputError(f"cannot read {given}: No such file or directory")
        start = path if path.is_dir() and not path.is_symlink() else path.parent
        by_root.setdefault(worktree_root(start) or start, []).append(path)
    for start, own in by_root.items() or [(folder, [])]:
        repository = repository_around(start)
        search = _Search(repository, span, {path.relative_to(repository.root).as_posix() for path in own})
        in_worktree = not span.tip or (to_mend and search.is_checked_out)
        yield from ((repository, found) for found in (search.in_worktree(staged) if in_worktree else search.in_tip()))


class _Search:
    def __init__(self, repository: Repository, span: Span, wanted: set[str]) -> None:
        self._repository, self._wanted, self._has_tip = repository, wanted, bool(span.tip)
        self._end = repository.commit(span.tip) if span.tip else repository.head_or_nothing()
        if span.base and span.base != repository.empty_tree():
            self._start = repository.fork_point(repository.commit(span.base), self._end)
        else:
            self._start = repository.empty_tree() if span.base or span.tip else self._end
        self._as_base = span.base if span.base and not span.tip else self._start  # a checkout changes what HEAD^ is
        self._changes = cache(repository.differences)
        self._underway = Underway(repository)
        self._versions = Versions(repository, ())

    @cached_property
    def is_checked_out(self) -> bool:
        return not self._has_tip or self._end == self._repository.find_commit("HEAD")

    def in_tip(self) -> Iterator[Overwritten]:
        changes = self._repository.between(self._start, self._end)
        changed = _by_name(changes)
        for name, old, new in self._batched({name: (own.old, own.new) for name, own in changed.items()}):
            text = self._versions.text(new)
            if text and may_be_lazy(self._versions.stored(old), text, name):
                from applier.hook.history import History  # most commits never need a parser

                old = old or self._versions.earlier(name, text, changes)
                lineage = History(self._commits, self._versions, old).lineage(name)
                if lineage.losses:
                    tip = None if self.is_checked_out else self._end
                    path = self._repository.root / name
                    yield Overwritten(path, name, lineage.losses, self._as_base, old, lineage, lineage, tip=tip)

    def in_worktree(self, staged: bool) -> Iterator[Overwritten]:
        in_index = _by_name(self._changes(self._start, staged=True))
        changes = [] if staged else self._changes(self._start, staged=False)
        files = {name: (own.old, None) for name, own in _by_name(changes).items()} | in_index
        # A file that was moved without git is untracked, and its old name is gone.
        if not staged and (self._wanted - files.keys() or any(own.old and not own.new for own in changes)):
            files = dict.fromkeys(self._repository.names(tracked=False), (None, None)) | files
        for name, old, new in self._batched(files):
            data = self._versions.on_disk(name)
            on_disk, before = self._versions.decoded(data, name), self._versions.stored(old)
            texts = {on_disk, self._staged_text(new, on_disk)}
            if any(may_be_lazy(before, text, name) for text in texts if text):
                found = self._examine(name, old, new, data)
                if found and (found.staged or not staged):
                    yield found

    def _batched(
        self, files: Mapping[str, tuple[Blob | None, Blob | None]]
    ) -> Iterator[tuple[str, Blob | None, Blob | None]]:
        """The wanted ones, with their versions read."""
        wanted = self._wanted
        names = [
            name
            for name in sorted(files)
            if not wanted or name in wanted or any(str(up) in wanted for up in PurePosixPath(name).parents)
        ]
        for start in range(0, len(names), _AT_ONCE):
            batch = names[start : start + _AT_ONCE]
            self._versions = Versions(self._repository, batch)
            self._versions.read(blob for name in batch for blob in files[name])
            yield from ((name, *files[name]) for name in batch)

    def _staged_text(self, blob: Blob | None, on_disk: str | None) -> str | None:
        versions = self._versions
        if blob is None or versions.stored(blob) == on_disk is not None:
            return on_disk
        if versions.is_filtered(blob.name) and blob in self._as_on_disk:
            versions.assume(blob, on_disk)
        return versions.text(blob)

    @cached_property
    def _as_on_disk(self) -> set[Blob | None]:
        """Staged versions that git knows the disk to hold."""
        return {own.new for own in self._changes(self._start, staged=False)}

    @cached_property
    def _commits(self) -> "Commits":
        from applier.hook.history import Commits

        return Commits(self._repository, self._start, self._end)

    @cached_property
    def _set_aside(self) -> dict[str, Difference]:
        """`git commit -a` shows a hook an index of its own. The real one may hold work that the snippet left out."""
        index = git_directory(self._repository.root) / "index"
        if real(Path(os.environ.get("GIT_INDEX_FILE") or index)) == index or not index.exists():
            return {}
        return _by_name(self._repository.differences(self._end, staged=True, index=index))

    def _earlier(self, tree: str, name: str, text: str) -> Blob | None:
        staged = _by_name(self._changes(tree, staged=True)).get(name)
        return (staged and staged.old) or self._versions.earlier(name, text, self._changes(tree, staged=False))

    def _examine(self, name: str, base: Blob | None, staged: Blob | None, data: bytes | None) -> Overwritten | None:
        from applier.hook.history import History, Lineage
        from applier.hook.losses import find_losses

        versions, path = self._versions, self._repository.root / name
        on_disk = versions.decoded(data, name)
        text = on_disk or versions.text(staged) or ""
        in_head = base = base or self._earlier(self._start, name, text)
        history, committed = History(self._commits, versions, base), Lineage(base)
        if self._start != self._end:
            in_head = self._repository.in_commits([self._end], name).get(self._end)
            in_head = in_head or self._earlier(self._end, name, text)
            committed = history.lineage(in_head.name if in_head else name)

        def losses_in(text: str | None, lineage: Lineage) -> "list[Loss]":
            if lineage.last and text == versions.text(lineage.last):
                return list(lineage.losses)
            if lineage.whole == committed.whole:
                found = history.losses(lineage.whole, text, name)
            else:
                found = find_losses(versions.text(lineage.whole), text or "", name)
            return [] if found and self._is_merged_in(text or "", name) else found

        lineage = committed
        for changed in (self._set_aside, _by_name(self._changes(self._end, staged=True))):
            if name in changed and (blob := changed[name].new) and (held := versions.text(blob)) is not None:
                lineage = lineage.then(blob, losses_in(held, lineage))
        is_staged = bool(staged and lineage.losses and versions.text(staged) is not None)
        losses = losses_in(on_disk, lineage)
        if not losses and not is_staged:
            return None
        snippet = data if losses and real(path) == path else None  # a folder above it may have become a link
        is_merging = lineage.whole == committed.whole and self._underway.brings_work(
            name, in_head, is_staged_over=lineage != committed
        )
        return Overwritten(
            path,
            name,
            losses or lineage.losses,
            self._as_base,
            base,
            committed,
            lineage,
            snippet,
            is_staged,
            is_merging,
        )

    def _is_merged_in(self, text: str, name: str) -> bool:
        """What a merge brings in was committed before."""
        from applier.hook.losses import find_losses

        theirs = (self._versions.text(self._repository.in_commit(own, name)) for own in self._underway.other_parents)
        return any(own is not None and not find_losses(own, text, name) for own in theirs)


def _by_name(changes: list[Difference]) -> dict[str, Difference]:
    return {own.new.name: own for own in changes if own.new}
