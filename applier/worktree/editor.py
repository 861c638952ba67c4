"""Works out what snippets make of a file on disk. It writes nothing."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from applier import limits
from applier.errors import ApplyEditError, InputError, Reason, Refused
from applier.merge import Policy, merged_text
from applier.merged import Merged
from applier.patch.parts import Step
from applier.text import BOM
from applier.worktree.attempt import Attempt, steps_of
from applier.worktree.change import Change
from applier.worktree.places import has_other_names, worktree_root
from applier.worktree.results import FileResult
from applier.worktree.textfile import TextFile
from applier.worktree.versions import Past

if TYPE_CHECKING:
    from applier.model.stats import Stats
    from applier.worktree.ahead import Ahead

Edit = str | bytes | Step  # bytes are a snippet in a legacy encoding


class Editor:
    """One command's options, for all of its files."""

    def __init__(
        self, policy: Policy, instruction: str | None = None, base: str | None = None, stats: "Stats | None" = None
    ) -> None:
        self.policy, self.instruction = policy, instruction
        self.base = base  # the revision that the snippets were written against
        self.stats = stats  # of all merges so far. Without them, a result does not name its engine
        self.ahead: Ahead | None = None  # for one transaction, since a model may then have started threads
        self._kept: dict[Path, int] = {}  # uncommitted changes, by each file's first merge

    @contextlib.contextmanager
    def foreseeing(self, files: Sequence[tuple[str, bytes, Sequence[Edit]]]) -> Iterator[None]:
        """These (name, data, edits) are about to be edited, in this order."""
        with contextlib.ExitStack() as stack:
            if self.ahead and self.ahead.spare_cores(len(files)) and not (self.base or self.policy.picks):
                jobs = []
                for name, data, edits in files:
                    with contextlib.suppress(ApplyEditError):
                        if len(edits) == 1 and isinstance(edits[0], str):
                            jobs.append((_decoded(data, name, edits).text, edits[0], name))
                stack.enter_context(self.ahead.merging(jobs, self.instruction, self.policy.engine))
            yield
        self.ahead = None

    def edit(
        self, path: Path, name: str, data: bytes | None, edits: Sequence[Edit], past: Past | None = None
    ) -> FileResult:
        """`data` is what the file holds, or None if it is new. Each edit is of the result of the one before."""
        tokens = self.stats.generated_tokens if self.stats else 0
        try:
            if data is not None and has_other_names(path):
                from applier.worktree.undo import check_not_torn

                check_not_torn(path, data)
            after, encoding, merged = self._edited(path, name, data, edits, past or Past([path]))
        except Refused as refusal:
            return FileResult(name, None, self._engine_since(tokens), refusal)
        except ApplyEditError as failure:
            return FileResult(name, error=failure)
        change = Change(path, data, after, encoding=encoding)
        return FileResult(name, change, self._engine_since(tokens), None, merged.confidence, merged.notes)

    def _edited(
        self, path: Path, name: str, data: bytes | None, edits: Sequence[Edit], past: Past
    ) -> tuple[bytes, str | None, Merged]:
        if self.base and data is None and self._at_base(self.base, path) is not None:
            problem = f"{name} has been deleted since {self.base}"
            raise Refused(Reason.CONFLICT, problem, remedy="Make the edit again for today's files")
        now, left = _certified(data or b"", edits)
        if not left:
            limits.check_file_size(len(now), name)
            return now, None, Merged("")
        if self.base and data is not None:
            file = _decoded(data, name, edits)
            after, merged = self._since(self.base, path, name, data, file, edits)
        else:
            file = _decoded(now, name, left)
            after, merged = self._merged(file, name, left, on_disk=(path, past) if data else None)
        return after, None if data is None else file.encoding, merged

    def check_as_at_base(self, path: Path, data: bytes) -> None:
        """Of a file that is to be deleted."""
        if self.base and self._at_base(self.base, path) != data:
            problem = f"{path.name} is to be deleted, but has changed since {self.base}"
            raise Refused(Reason.CONFLICT, problem, remedy="Read it again")

    def _engine_since(self, tokens: int) -> str | None:
        if self.stats is None:
            return None
        return "model" if self.stats.generated_tokens > tokens else "structure"

    def _merged(
        self, file: TextFile, name: str, edits: Sequence[Edit], on_disk: tuple[Path, Past] | None = None
    ) -> tuple[bytes, Merged]:
        steps = [file.read_snippet(own) if isinstance(own, bytes) else own for own in edits]
        edit = steps[0] if len(steps) == 1 and isinstance(steps[0], str) else steps
        picks = None
        if self.policy.picks:
            from applier.worktree.picked import FilePicks

            picks = FilePicks(self.policy.picks)
        ready = self.ahead.ready((file.text, edit, name)) if self.ahead and isinstance(edit, str) else None
        policy = self.policy._replace(picks=picks)
        merged = ready or merged_text(file.text, edit, name, self.instruction, policy, self.stats)
        if on_disk and merged.text != file.text:
            path, past = on_disk
            attempt = Attempt(path, name, file, steps_of(steps, file.text, name), self.instruction, merged, picks)
            if not attempt.is_exact and (root := _root_of(path)):
                from applier.worktree.stale import without_reverts

                plain = Policy(self.policy.decoder, "structure")  # a second opinion must not load or ask a model
                merged = without_reverts(
                    attempt, root, past, lambda text: merged_text(text, edit, name, self.instruction, plain, self.stats)
                )
                self._check_left_alone(path, name, merged)
        merged.check_confidence(self.policy.min_confidence)  # of them all together
        data = file.encode(merged.text)
        limits.check_file_size(len(data), f"{name}, once merged,")  # `undo` must be able to read it
        return data, merged

    def _check_left_alone(self, path: Path, name: str, merged: Merged) -> None:
        """If a second merge has more to keep than the first, somebody is editing those very lines."""
        kept = sum(note.kind == "stale" for note in merged.notes)
        if kept > self._kept.setdefault(path, kept):
            raise Refused(Reason.CHANGED, f"{name} changed during the merge", remedy="Read it again")

    def _at_base(self, base: str, path: Path) -> bytes | None:
        from applier.worktree.staging import repository_of

        repository, name = repository_of(path, "--base")
        blob = repository.in_commit(repository.commit(base), name)
        return repository.checked_out(blob) if blob else None

    def _since(
        self, base: str, path: Path, name: str, data: bytes, today: TextFile, edits: Sequence[Edit]
    ) -> tuple[bytes, Merged]:
        from applier.worktree.carry import carry, with_endings_of

        version = self._at_base(base, path)
        if version is None:
            raise InputError(f"{name} is not in the revision {base}")
        # Today's file decides the encoding, should the two differ.
        text = TextFile.decode(with_endings_of(data, version), name, today.text).text
        seen = today._replace(text=BOM * today.text.startswith(BOM) + text.removeprefix(BOM))
        edited, merged = self._merged(seen, name, edits)
        carried = carry(seen.encode(seen.text), edited, data, name)
        if carried is None:
            problem = f"the edit conflicts with what has changed in {name} since {base}"
            raise Refused(Reason.CONFLICT, problem, remedy="Read the file again, and make the edit for it as it is now")
        return carried, merged


def _root_of(path: Path) -> Path | None:
    try:
        return worktree_root(path.parent)
    except InputError:  # GIT_DIR is set, and git is missing
        return None


def _certified(data: bytes, edits: Sequence[Edit]) -> tuple[bytes, Sequence[Edit]]:
    """With the first edits made for which git's ids vouch, and the others. Such bytes need not be text."""
    while edits and not isinstance(edits[0], str | bytes):
        from applier.patch.apply import certified

        if (made := certified(edits[0], data)) is None:
            break
        data, edits = made, edits[1:]
    return data, edits


def _decoded(data: bytes, name: str, edits: Sequence[Edit]) -> TextFile:
    texts = [own for own in edits if isinstance(own, str)]
    texts += [row.text for own in edits if not isinstance(own, str | bytes) for row in own.rows]
    return TextFile.decode(data, name, "\n".join(texts))
