"""Finds the files that were written over with a lazy snippet, each with its last whole version."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import lt
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from applier.errors import InputError, Refused
from applier.notebook.shown import as_code
from applier.snippet.markers import may_elide
from applier.text import BOM, with_line_feeds
from applier.worktree.files import read_bytes
from applier.worktree.git import Blob, Difference, Repository
from applier.worktree.places import git_directory, real, worktree_root
from applier.worktree.textfile import readable

if TYPE_CHECKING:
    from applier.hook.losses import Loss

_AT_ONCE = 250  # files whose versions are in memory together
_LARGEST = 4 << 20  # bytes; no model wrote a longer file


@dataclass(frozen=True)
class Overwritten:
    path: Path
    name: str
    losses: "list[Loss]"
    whole: Blob | None  # None for a new file
    whole_is_staged: bool
    on_disk: bytes | None  # the snippet; None if only the staged version is one
    staged: bool
    is_being_merged: bool  # git has brought in changes to it that the last whole version lacks


def repository_around(folder: Path) -> Repository:
    root = worktree_root(folder)
    if root is None:
        raise InputError(f"{folder} is not in a git worktree, so no earlier version of a file is known")
    return Repository(root)


def find_overwritten(
    folder: Path, paths: Sequence[Path] = (), *, base: str | None = None, staged: bool = False
) -> Iterator[tuple[Repository, Overwritten]]:
    """Among `paths`, or all files of the worktree. With `staged`, only those that the next commit would hold."""
    by_root: dict[Path, list[Path]] = {}
    for given in paths:
        path = real(given) if given.is_dir() else real(given.absolute().parent) / given.name
        if not os.path.lexists(path):
            raise InputError(f"cannot read {given}: No such file or directory")
        start = path if path.is_dir() and not path.is_symlink() else path.parent
        by_root.setdefault(worktree_root(start) or start, []).append(path)
    for start, own in by_root.items() or [(folder, [])]:
        repository = repository_around(start)
        tree = repository.fork_point(repository.commit(base)) if base else repository.head_or_nothing()
        yield from ((repository, found) for found in _Search(repository, tree).among(own, staged=staged))


class _Search:
    def __init__(self, repository: Repository, tree: str) -> None:
        self._repository, self._tree = repository, tree
        self._texts: dict[str, str | None] = {}  # by blob

    def among(self, paths: list[Path], *, staged: bool) -> Iterator[Overwritten]:
        wanted = {path.relative_to(self._repository.root).as_posix() for path in paths}
        in_index = {own.new.name: own for own in self._repository.differences(self._tree, staged=True) if own.new}
        on_disk = {own.new.name: own for own in self._changed if own.new}
        changed = in_index if staged else on_disk | in_index
        names = set(changed)
        # A file that was moved without git is untracked, and its old name is gone.
        if not staged and (wanted - names or self._deleted):
            names.update(self._repository.names(tracked=False))
        versions = [
            (name, changed[name].old if name in changed else None, in_index[name].new if name in in_index else None)
            for name in sorted(names)
            if not wanted or name in wanted or any(str(up) in wanted for up in PurePosixPath(name).parents)
        ]
        for start in range(0, len(versions), _AT_ONCE):
            batch = versions[start : start + _AT_ONCE]
            self._texts = {}
            self._read([blob for _, *blobs in batch for blob in blobs if blob])
            for own in batch:
                if (found := self._examine(*own)) and (found.staged or not staged):
                    yield found

    @cached_property
    def _changed(self) -> list[Difference]:
        return self._repository.differences(self._tree, staged=False)

    @cached_property
    def _deleted(self) -> list[Blob]:
        return [own.old for own in self._changed if own.old and not own.new]

    @cached_property
    def _set_aside(self) -> dict[str, Blob]:
        """`git commit -a` shows a hook an index of its own. The real one may hold work that the snippet left out."""
        index = git_directory(self._repository.root) / "index"
        if real(Path(os.environ.get("GIT_INDEX_FILE") or index)) == index or not index.exists():
            return {}
        changed = self._repository.differences(self._tree, staged=True, index=index)
        return {own.new.name: own.new for own in changed if own.new}

    @cached_property
    def _other_parent(self) -> str | None:
        return self._repository.find_commit("MERGE_HEAD")

    def _read(self, blobs: list[Blob]) -> None:
        if unread := [blob for blob in blobs if blob.id not in self._texts]:
            found = self._repository.contents(unread, _LARGEST)
            self._texts |= {blob.id: _as_text(found[blob.id]) if blob.id in found else None for blob in unread}

    def _text(self, blob: Blob | None) -> str | None:
        self._read([blob] if blob else [])
        return self._texts[blob.id] if blob else None

    def _examine(self, name: str, old: Blob | None, staged: Blob | None) -> Overwritten | None:
        path = self._repository.root / name
        is_regular = os.path.isfile(path) and not path.is_symlink() and path.stat().st_size <= _LARGEST
        data = read_bytes(path) if is_regular else None
        in_index, on_disk = self._text(staged), None if data is None else _as_text(data)
        before = self._text(old)
        if not any(
            _may_be_lazy(*(as_code(own or "", name)[0] for own in (before, text)))
            for text in {in_index, on_disk}
            if text
        ):
            return None
        if old is None and (old := self._origin(name, on_disk or in_index or "")):
            before = self._text(old)
        whole = old
        for blob in filter(None, (self._set_aside.get(name), staged)):
            text = self._text(blob)
            losses = self._losses(before, text, name)
            if not losses and text is not None:
                whole, before = blob, text
        staged_losses = losses if staged else []
        losses = staged_losses if staged and on_disk == in_index else self._losses(before, on_disk, name)
        if not losses and not staged_losses:
            return None
        snippet = data if losses and real(path) == path else None  # a folder above it may have become a link
        is_merging = whole == old and self._is_being_merged(name)
        return Overwritten(
            path, name, losses or staged_losses, whole, whole != old, snippet, bool(staged_losses), is_merging
        )

    def _is_being_merged(self, name: str) -> bool:
        repository = self._repository
        for head in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"):
            if theirs := repository.find_commit(head):
                start = repository.fork_point(theirs) if head == "MERGE_HEAD" else repository.find_commit(f"{theirs}^")
                if not start or repository.in_commit(start, name) != repository.in_commit(theirs, name):
                    return True
        return repository.is_unmerged(name)

    def _losses(self, before: str | None, text: str | None, name: str) -> "list[Loss]":
        from applier.hook.losses import find_losses  # most commits never need a parser

        losses = find_losses(before, text, name) if text and text != before else []
        if losses and text and self._other_parent:  # what a merge brings in was committed before
            theirs = self._text(self._repository.in_commit(self._other_parent, name))
            return losses if theirs is None or find_losses(theirs, text, name) else []
        return losses

    def _origin(self, name: str, text: str) -> Blob | None:
        """A snippet is too unlike its file for git to see a rename. The deleted file that it quotes most is the one."""
        self._read([blob for blob in self._deleted if blob.name.endswith(PurePosixPath(name).suffix)])
        own, lines = PurePosixPath(name), _longer_lines(text)
        scores = {
            blob: len(lines & _longer_lines(self._text(blob) or "")) / max(len(lines), 1)
            + 0.2 * (PurePosixPath(blob.name).name == own.name)
            for blob in self._deleted
            if PurePosixPath(blob.name).suffix == own.suffix
        }
        best, runner_up = [*sorted(scores.values(), reverse=True), 0, 0][:2]
        return max(scores, key=scores.__getitem__) if best >= 0.2 and best > runner_up else None


def _as_text(data: bytes) -> str | None:
    try:
        return with_line_feeds(readable(data)).replace("\r\n", "\n").removeprefix(BOM)
    except Refused:
        return None


def _may_be_lazy(before: str, text: str) -> bool:
    """Rules most files out without a parser."""
    old, new = (own.split("\n") for own in (before, text))
    if any(map(may_elide, set(new).difference(old))):
        return True
    # A new marker may be spelled like a line that the file had.
    dotted = ([line for line in lines if "..." in line and may_elide(line)] for lines in (old, new))
    return text.count("...") > before.count("...") and lt(*map(len, dotted))


def _longer_lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if len(line.strip()) > 8 and not may_elide(line)}
