"""Works out what snippets make of a file on disk. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from applier import limits
from applier.errors import ApplyEditError, InputError, Reason, Refused
from applier.merge import Policy, merged_text
from applier.merged import Merged
from applier.model.stats import Stats
from applier.text import BOM
from applier.worktree.change import Change
from applier.worktree.places import has_other_names
from applier.worktree.results import FileResult
from applier.worktree.textfile import TextFile

Snippets = Sequence[str | bytes]  # bytes are in a legacy encoding


@dataclass(eq=False, repr=False)
class Editor:
    """One command's options, for all of its files."""

    policy: Policy
    instruction: str | None = None
    base: str | None = None  # the revision that the snippets were written against
    stats: Stats = field(default_factory=Stats)  # of all merges so far

    def edit(self, path: Path, name: str, data: bytes, snippets: Snippets) -> FileResult:
        """`data` is what the file holds. Each snippet edits the result of the one before."""
        passes = self.stats.forward_passes
        try:
            if has_other_names(path):
                from applier.worktree.undo import check_not_torn

                check_not_torn(path, data)
            file = _decoded(data, name, snippets)
            if self.base:
                after, merged = self._since(self.base, path, name, data, file, snippets)
            else:
                after, merged = self._merged(file, name, snippets)
        except Refused as refusal:
            return FileResult(name, None, self._engine_since(passes), refusal)
        except ApplyEditError as failure:
            return FileResult(name, error=failure)
        change = Change(path, data, after, encoding=file.encoding)
        return FileResult(name, change, self._engine_since(passes), None, merged.confidence, merged.notes)

    def create(self, path: Path, name: str, text: str, later: Sequence[str], *, executable: bool = False) -> FileResult:
        """`text` is the whole of a new file, and `later` are snippets for it."""
        from applier.snippet.whole import check_whole

        passes = self.stats.forward_passes
        try:
            limits.check_snippet(text)
            check_whole(text, name)
            if self.base and self._at_base(self.base, path) is not None:
                problem = f"{name} has been deleted since {self.base}"
                raise Refused(Reason.CONFLICT, problem, remedy="Make the edit again for today's files")
            data, merged = self._merged(TextFile.decode(TextFile("").encode(text), name), name, later)
        except ApplyEditError as error:
            return FileResult(name, error=error)
        change = Change(path, None, data, executable)
        return FileResult(name, change, self._engine_since(passes), None, merged.confidence, merged.notes)

    def _engine_since(self, passes: int) -> str:
        return "model" if self.stats.forward_passes > passes else "structure"

    def _merged(self, file: TextFile, name: str, snippets: Snippets) -> tuple[bytes, Merged]:
        merged = Merged(file.text)
        for snippet in map(file.read_snippet, snippets):
            merged = merged.then(merged_text(merged.text, snippet, name, self.instruction, self.policy, self.stats))
        merged.check_confidence(self.policy.min_confidence)  # of them all together
        data = file.encode(merged.text)
        limits.check_file_size(len(data), f"{name}, once merged,")  # `undo` must be able to read it
        return data, merged

    def _at_base(self, base: str, path: Path) -> bytes | None:
        from applier.worktree.staging import repository_of

        repository, name = repository_of(path, "--base")
        blob = repository.in_commit(repository.commit(base), name)
        return repository.checked_out(blob) if blob else None

    def _since(
        self, base: str, path: Path, name: str, data: bytes, today: TextFile, snippets: Snippets
    ) -> tuple[bytes, Merged]:
        from applier.worktree.carry import carry, with_endings_of

        version = self._at_base(base, path)
        if version is None:
            raise InputError(f"{name} is not in the revision {base}")
        # Today's file decides the encoding, should the two differ.
        text = TextFile.decode(with_endings_of(data, version), name, today.text).text
        seen = today._replace(text=BOM * today.text.startswith(BOM) + text.removeprefix(BOM))
        edited, merged = self._merged(seen, name, snippets)
        carried = carry(seen.encode(seen.text), edited, data, name)
        if carried is None:
            problem = f"the edit conflicts with what has changed in {name} since {base}"
            raise Refused(Reason.CONFLICT, problem, remedy="Read the file again, and make the edit for it as it is now")
        return carried, merged


def _decoded(data: bytes, name: str, snippets: Snippets) -> TextFile:
    return TextFile.decode(data, name, "\n".join(own for own in snippets if isinstance(own, str)))
