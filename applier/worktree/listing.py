"""The files of a worktree, as git knows them. It is asked only when a name is not simply there."""

from functools import cached_property
from pathlib import Path

from applier.worktree.git import Repository
from applier.worktree.places import worktree_root


class Listing:
    """Names are from the root. Outside a repository there are none."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def _repository(self) -> Repository | None:
        return Repository(self.root) if worktree_root(self.root) else None

    @cached_property
    def _tags(self) -> dict[str, str]:
        return self._repository.tags() if self._repository else {}

    @cached_property
    def tracked(self) -> set[str]:
        return set(self._tags)

    @cached_property
    def names(self) -> list[str]:
        """All but the ignored ones."""
        return [*self._tags, *(self._repository.names(tracked=False) if self._repository else ())]

    def is_set_aside(self, name: str) -> bool:
        """As a file outside a sparse checkout is."""
        return self._tags.get(name, "").upper() == "S"

    def was_there(self, name: str) -> bool:
        """Whether the index or HEAD has it."""
        return not self.is_set_aside(name) if name in self._tags else self.is_committed(name)

    def is_committed(self, name: str) -> bool:
        return self._repository is not None and self._repository.attempt("cat-file", "-e", f"HEAD:{name}")[0] == 0
