"""Stages an edit, and nothing else that the file holds."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from applier.errors import InputError, Reason, Refused
from applier.worktree.carry import carry, with_endings_of
from applier.worktree.change import Change
from applier.worktree.git import Blob, Repository
from applier.worktree.index import Index
from applier.worktree.places import worktree_root


def repository_of(path: Path, flag: str) -> tuple[Repository, str]:
    """The file's own repository, which may be a submodule, and its name there."""
    root, name = _place_of(path, flag)
    return Repository(root), name


def _place_of(path: Path, flag: str) -> tuple[Path, str]:
    root = worktree_root(path.parent)
    if root is None:
        raise InputError(f"{flag} needs a git repository, and {path.name} is in none")
    return root, path.relative_to(root).as_posix()


class Staging:
    """Works out the index's new entries at once, so that a refusal comes before any write."""

    def __init__(self, changes: Sequence[Change], *, undoing: bool = False) -> None:
        self._entries: dict[Path, tuple[Repository, list[Blob]]] = {}
        self._by_path, self._undoing = {change.path: change for change in changes}, undoing
        self._moved = {change.origin for change in changes}
        self.changes: list[Change] = []  # with their entries, for the journal
        self._places = {path: _place_of(path, "--stage") for path in self._by_path}
        names: dict[Path, list[str]] = {}
        for root, name in self._places.values():
            names.setdefault(root, []).append(name)
        indexes = {root: Index(Repository(root), own) for root, own in names.items()}
        added: set[Path] = set()
        for change in changes:
            root, name = self._places[change.path]
            staged = indexes[root].entry(name)
            if entry := self._entry(indexes[root], name, staged, change):
                self._entries.setdefault(root, (indexes[root].repository, []))[1].append(entry)
                added |= set() if staged else {change.path}
            self.changes.append(change._replace(entries=(_spelt(staged), _spelt(entry))))
        for repository, entries in self._entries.values():
            if new := {entry.name for entry in entries if repository.root / entry.name in added}:
                _check_room(repository, new, {entry.name for entry in entries if entry.mode == "0"})
        for index in indexes.values():
            index.save()

    def _entry(self, index: Index, name: str, staged: Blob | None, change: Change) -> Blob | None:
        """None leaves it as it is."""
        if self._undoing and change.entries and _spelt(staged) in change.entries:
            mode, _, identity = change.entries[1].partition(" ")
            if not mode:
                return staged and _removed(staged)
            if index.repository.attempt("cat-file", "-e", identity)[0] == 0:  # git prunes what nothing refers to
                return Blob(name, mode, identity)
        source = self._by_path.get(change.origin) if change.origin else None
        if source and (old := self._staged_source(source, index)):  # unstaged lines stay so, as with `git mv`
            if staged:
                problem = f"the index has another {name}, and a rename never overwrites"
                raise Refused(Reason.CONFLICT, problem, remedy="Unstage it first")
            whole = change._replace(before=source.before, modes=(source.modes[0], change.modes[1]))
            return _edited(index, old, whole)._replace(name=name)
        if staged:
            return _removed(staged) if change.path in self._moved else _edited(index, staged, change)
        is_untracked = self._undoing and change.before is not None
        return None if is_untracked else _added(index.repository, name, change, undoing=self._undoing)

    def _staged_source(self, source: Change, index: Index) -> Blob | None:
        root, name = self._places[source.path]
        return index.entry(name) if root == index.repository.root else None

    def write(self) -> None:
        for repository, entries in self._entries.values():
            repository.update_index(entries)


def _check_room(repository: Repository, new: set[str], removed: set[str]) -> None:
    """Without a word, git drops whatever is in a new entry's way: a submodule, a link, a file or a whole folder."""
    needed = {str(above): name for name in new for above in (name, *PurePosixPath(name).parents)}
    folders = tuple(f"{name}/" for name in new)
    for held in repository.names(tracked=True):
        if held not in removed and (held in needed or held.startswith(folders)):
            name = needed.get(held) or next(own for own in new if held.startswith(f"{own}/"))
            problem = f"staging {name} would drop what the index has as {held}"
            raise Refused(Reason.CONFLICT, problem, remedy="Check that out, or remove it with `git rm --cached`")


def _spelt(entry: Blob | None) -> str:
    return f"{entry.mode} {entry.id}" if entry and entry.mode != "0" else ""


def _removed(staged: Blob) -> Blob:
    return Blob(staged.name, "0", "0" * len(staged.id))


def _added(repository: Repository, name: str, change: Change, *, undoing: bool) -> Blob:
    if change.before is not None:
        raise InputError(f"git does not track {name}, so --stage would add more than this edit; `git add` it first")
    if not undoing and repository.ignores(name):
        raise InputError(f"git ignores {name}, so it cannot be staged")
    return Blob(name, change.git_mode(1), repository.store(change.after or b"", name))


def _edited(index: Index, staged: Blob, change: Change) -> Blob:
    before, version = change.before or b"", index.checked_out(staged)
    merged = carry(before, change.after or b"", with_endings_of(before, version), staged.name)
    if merged is None or (change.after is None and merged):
        problem = f"the edit touches lines of {staged.name} that differ between the file and the index"
        raise Refused(Reason.CONFLICT, problem, remedy="Stage or unstage those lines first")
    if change.after is None:
        return _removed(staged)
    # What a checkout leaves as it is, is stored as it is: a file that was committed with CRLF keeps it.
    converted = version != index.stored(staged) or index.filters(staged.name)
    data = with_endings_of(version, merged)
    stored = index.repository.store(data, staged.name) if converted else index.id_of(data, staged)
    return Blob(staged.name, staged.mode if change.git_mode(0) == change.git_mode(1) else change.git_mode(1), stored)
