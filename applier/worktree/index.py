"""Some files of a repository's index. Each question goes to git once, for all of them."""

from collections.abc import Collection
from functools import cached_property

from applier.errors import InputError
from applier.patch.ids import blob_id
from applier.worktree.git import Blob, Repository, sole_entry


class Index:
    """Where git has no answer for the lot, it is asked about the one file, and says what is wrong with that."""

    def __init__(self, repository: Repository, names: Collection[str]) -> None:
        self.repository = repository
        self._records = repository.index_records(names)
        self._unsaved: dict[str, bytes] = {}

    def entry(self, name: str) -> Blob | None:
        if name in self._records or name.isascii():
            return sole_entry(name, self._records.get(name))
        return self.repository.in_index(name)  # macOS may spell its accents otherwise

    def stored(self, blob: Blob) -> bytes:
        return self._stored[blob.name] if blob.name in self._stored else self.repository.stored(blob)

    def checked_out(self, blob: Blob) -> bytes:
        return self._checked_out[blob.name] if blob.name in self._checked_out else self.repository.checked_out(blob)

    def filters(self, name: str) -> bool:
        return "filter" in (self._conversions if name in self._records else self.repository.conversions([name]))[name]

    def id_of(self, data: bytes, like: Blob) -> str:
        """Of bytes that `save` will store as they are."""
        identity = blob_id(data, "sha1" if len(like.id) == 40 else "sha256")
        self._unsaved[identity] = data
        return identity

    def save(self) -> None:
        if self._unsaved and self.repository.store_all(list(self._unsaved.values())) != list(self._unsaved):
            raise InputError("git has stored other bytes than it was given")

    @cached_property
    def _blobs(self) -> list[Blob]:
        return [Blob(name, own.mode, own.id) for name, own in self._records.items() if own.is_plain]

    @cached_property
    def _stored(self) -> dict[str, bytes]:
        return self.repository.all_of(self._blobs, checked_out=False)

    @cached_property
    def _checked_out(self) -> dict[str, bytes]:
        return self.repository.all_of(self._blobs, checked_out=True)

    @cached_property
    def _conversions(self) -> dict[str, dict[str, str]]:
        return self.repository.conversions(self._records)
