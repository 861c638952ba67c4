"""Stages an edit, and nothing else that the file holds."""

from collections.abc import Sequence
from pathlib import Path

from applier.errors import InputError, Reason, Refused
from applier.worktree.carry import carry, with_endings_of
from applier.worktree.change import Change
from applier.worktree.git import Blob, Repository
from applier.worktree.places import worktree_root


def repository_of(path: Path, flag: str) -> tuple[Repository, str]:
    """The file's own repository, which may be a submodule, and its name there."""
    root = worktree_root(path.parent)
    if root is None:
        raise InputError(f"{flag} needs a git repository, and {path.name} is in none")
    return Repository(root), path.relative_to(root).as_posix()


class Staging:
    """Works out the index's new entries at once, so that a refusal comes before any write."""

    def __init__(self, changes: Sequence[Change], *, undoing: bool = False) -> None:
        self._entries: dict[Path, tuple[Repository, list[Blob]]] = {}
        by_path = {change.path: change for change in changes}
        moved = {change.origin for change in changes}
        for change in changes:
            repository, name = repository_of(change.path, "--stage")
            staged, source = repository.in_index(name), by_path.get(change.origin) if change.origin else None
            if source and (old := _staged_source(source, repository)):  # unstaged lines stay so, as with `git mv`
                whole = change._replace(before=source.before, modes=(source.modes[0], change.modes[1]))
                entry = _edited(repository, old, whole)._replace(name=name)
            elif staged:
                entry = _removed(staged) if change.path in moved else _edited(repository, staged, change)
            elif undoing and change.before is not None:
                continue
            else:
                entry = _added(repository, name, change, undoing=undoing)
            if not (undoing and staged and change.before is None):  # an apply that was killed may not have staged
                self._entries.setdefault(repository.root, (repository, []))[1].append(entry)

    def write(self) -> None:
        for repository, entries in self._entries.values():
            repository.update_index(entries)


def _staged_source(source: Change, repository: Repository) -> Blob | None:
    own, name = repository_of(source.path, "--stage")
    return own.in_index(name) if own.root == repository.root else None


def _removed(staged: Blob) -> Blob:
    return Blob(staged.name, "0", "0" * len(staged.id))


def _added(repository: Repository, name: str, change: Change, *, undoing: bool) -> Blob:
    if change.before is not None:
        raise InputError(f"git does not track {name}, so --stage would add more than this edit; `git add` it first")
    if not undoing and repository.ignores(name):
        raise InputError(f"git ignores {name}, so it cannot be staged")
    return Blob(name, change.git_mode(1), repository.store(change.after or b"", name, convert=True))


def _edited(repository: Repository, staged: Blob, change: Change) -> Blob:
    before, version = change.before or b"", repository.checked_out(staged)
    merged = carry(before, change.after or b"", with_endings_of(before, version), staged.name)
    if merged is None or (change.after is None and merged):
        problem = f"the edit touches lines of {staged.name} that differ between the file and the index"
        raise Refused(Reason.CONFLICT, problem, remedy="Stage or unstage those lines first")
    if change.after is None:
        return _removed(staged)
    # What a checkout leaves as it is, is stored as it is: a file that was committed with CRLF keeps it.
    converted = version != repository.stored(staged) or repository.filters(staged.name)
    stored = repository.store(with_endings_of(version, merged), staged.name, convert=converted)
    return Blob(staged.name, staged.mode if change.git_mode(0) == change.git_mode(1) else change.git_mode(1), stored)
