"""Merges the snippets that were written over a file into its last whole version, in their order."""

from collections.abc import Sequence
from itertools import pairwise

from applier.errors import Reason, Refused
from applier.hook.losses import Loss, check_restored, dropped_work, find_losses
from applier.hook.overwritten import Overwritten
from applier.hook.versions import Versions, longer_lines
from applier.notebook.shown import as_code
from applier.snippet.markers import may_elide
from applier.snippet.whole import as_snippet
from applier.worktree.change import Change
from applier.worktree.editor import Editor
from applier.worktree.git import Blob
from applier.worktree.results import FileResult
from applier.worktree.textfile import TextFile, decode_snippet, readable

_BY_HAND = "Move the file aside, write its last whole version there, and apply each snippet with `apply-edit FILE`"


class Replay:
    def __init__(self, found: Overwritten, name: str, versions: Versions, editor: Editor) -> None:
        self._found, self._name, self._versions, self._editor = found, name, versions, editor

    def restored(self, whole: Blob, on_disk: bytes) -> FileResult:
        """Its change starts at the last whole version, since that is the diff to review."""
        found, checked_out = self._found, self._versions.repository.checked_out
        before = checked_out(whole)
        bom = self._versions.missing_bom(before, found.name)
        blobs = found.lineage.snippets
        snippets = [self._decoded(data, bom + before) for data in (*map(checked_out, blobs), on_disk)]
        self._check_smudged(whole, before, snippets)
        steps, data = [], bom + before
        for blob, (snippet, successor) in zip(blobs, pairwise(snippets)):
            if not _content(snippet) <= _content(successor):
                steps.append(self._earlier_step(data, snippet, blob))
                data = _after(steps[-1])
        steps.append(self._step(data, snippets[-1], found.losses))
        if (change := steps[-1].change) is None:
            return steps[-1]
        self._check_commits_kept(readable(_after(steps[-1]), change.encoding))
        return steps[-1]._replace(
            change=Change(found.path, before, _after(steps[-1]).removeprefix(bom), encoding=change.encoding),
            confidence=min(step.confidence for step in steps),
            notes=tuple(note for step in steps for note in step.notes),
        )

    def _decoded(self, snippet: bytes, whole: bytes) -> str:
        marked = self._versions.missing_bom(snippet, self._found.name) + snippet
        return TextFile.decode(whole, self._name).read_snippet(decode_snippet(marked))

    def _step(self, data: bytes, snippet: str, losses: Sequence[Loss] | None = None) -> FileResult:
        name = self._name
        result = self._editor.edit(self._found.path, name, data, [as_snippet(snippet, name)])
        if result.change:
            old, new = (readable(own, result.change.encoding) for own in (data, _after(result)))
            check_restored(old, new, name, find_losses(old, snippet, name) if losses is None else losses)
        return result

    def _earlier_step(self, data: bytes, snippet: str, blob: Blob) -> FileResult:
        try:
            result = self._step(data, snippet)
            if result.error:
                raise result.error
            return result
        except Refused as refusal:
            problem = f"an earlier snippet (`git show {blob.id[:12]}`) has lines of its own, and cannot be merged"
            raise Refused(refusal.reason, problem, remedy=_BY_HAND) from None

    def _check_smudged(self, whole: Blob, data: bytes, snippets: list[str]) -> None:
        """Where a filter is missing or lacks the content, git hands out what is stored, such as a pointer."""
        versions = self._versions
        if versions.is_filtered(whole.name) and data == versions.repository.stored(whole):
            lines = longer_lines(versions.text(whole) or "")
            if all(lines.isdisjoint(longer_lines(snippet)) for snippet in snippets):
                problem = "git's filter left the last whole version as it is stored, and the snippet quotes none of it"
                raise Refused(Reason.LAZY, problem, remedy="Set the filter up or fetch its content, and restore again")

    def _check_commits_kept(self, merged: str) -> None:
        """A snippet that was written for the base's version would take back what was committed since."""
        committed, name = self._found.committed, self._name
        if self._found.whole != committed.whole:
            return
        base, *later = (
            as_code(self._versions.text(blob) or "", name)[0]
            for blob in (self._found.base or committed.whole, committed.whole, *committed.snippets)
        )
        if line := dropped_work(base, later, as_code(merged, name)[0]):
            problem = f"the merge would drop `{line[:80]}`, which a commit added and the snippet may not have seen"
            raise Refused(
                Reason.CONFLICT, problem, remedy=f"Write that line into the snippet. If it is to go: {_BY_HAND}"
            )


def _after(result: FileResult) -> bytes:
    return (result.change and result.change.after) or b""


def _content(snippet: str) -> set[str]:
    return {line.rstrip() for line in snippet.split("\n") if line.strip() and not may_elide(line)}
