"""Merges the snippets that were written over a file into its last whole version, in their order."""

from collections import Counter
from collections.abc import Iterator, Sequence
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

_BY_HAND = "move the file aside, write its last whole version there, and apply each snippet with `apply-edit FILE`"


class Replay:
    def __init__(self, found: Overwritten, name: str, versions: Versions, editor: Editor) -> None:
        self._found, self._name, self._versions, self._editor = found, name, versions, editor

    def restored(self, whole: Blob, on_disk: bytes, newer: bytes | None = None) -> FileResult:
        """Its change starts at the last whole version, since that is the diff to review.

        `newer` is a version that came after all of git's, and takes their place.
        """
        found, checked_out = self._found, self._versions.repository.checked_out
        before = checked_out(whole) if newer is None else newer
        bom = self._versions.missing_bom(before, found.name)
        blobs = found.lineage.snippets if newer is None else ()
        snippets = [self._decoded(data, bom + before) for data in (*map(checked_out, blobs), on_disk)]
        self._check_smudged(whole, before, snippets)
        steps, data = [], bom + before
        for blob, (snippet, successor) in zip(blobs, pairwise(snippets)):
            if not _content(snippet) <= _content(successor):
                steps.append(self._earlier_step(data, snippet, blob))
                data = _after(steps[-1])
        steps.append(self._step(data, snippets[-1], found.losses if newer is None else None))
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
            problem = (
                f"an earlier snippet (`{self._versions.how_to_print(blob)}`) has lines of its own, and cannot be merged"
            )
            raise Refused(refusal.reason, problem, remedy=f"Mend it, then {_BY_HAND}") from None

    def _check_smudged(self, whole: Blob, data: bytes, snippets: list[str]) -> None:
        """Where a filter is missing or lacks the content, git hands out what is stored, such as a pointer."""
        versions = self._versions
        if versions.is_filtered(whole.name) and data == versions.repository.stored(whole):
            lines = longer_lines(versions.text(whole) or "")
            if all(lines.isdisjoint(longer_lines(snippet)) for snippet in snippets):
                problem = "git's filter left the last whole version as it is stored, and the snippet quotes none of it"
                raise Refused(Reason.LAZY, problem, remedy="Set the filter up or fetch its content, and restore again")

    def _check_commits_kept(self, merged: str) -> None:
        found, committed = self._found, self._found.committed
        if committed.last in (found.base, None):
            return
        snippets = committed.snippets if found.whole == committed.whole else ()
        # A snippet that was written for the base's version would take back what was committed since.
        if line := self._dropped(found.base or found.whole, (found.whole, *snippets), merged):
            problem = f"the merge would drop `{line[:80]}`, which a commit added and the snippet may not have seen"
            raise Refused(Reason.CONFLICT, problem, remedy=f"Write that line into the snippet. Or else {_BY_HAND}")
        for fork, covered in self._covered(snippets):
            if line := self._dropped(fork, [covered], merged):
                problem = f"the snippet was first committed over a version with `{line[:80]}`, which this branch lacks"
                remedy = f"`{self._versions.how_to_print(covered)}` prints that version. To go on, {_BY_HAND}"
                raise Refused(Reason.CONFLICT, problem, remedy=remedy)

    def _covered(self, snippets: Sequence[Blob]) -> Iterator[tuple[Blob | None, Blob]]:
        """What each was first committed over, which a squash takes off the branch, and the version before that work."""
        repository = self._versions.repository
        made = repository.made_here() if snippets else []
        for snippet in snippets:
            held = repository.in_commits({own for step in made for own in (step.commit, step.over)}, snippet.name)
            over = next((step.over for step in made if held.get(step.commit) == snippet != held.get(step.over)), "")
            if over in held and held[over] not in (self._found.whole, *snippets):
                fork = repository.fork_point(over)
                yield repository.in_commits([fork], snippet.name).get(fork), held[over]

    def _dropped(self, base: Blob | None, later: Sequence[Blob | None], merged: str) -> str | None:
        texts = (merged, *(self._versions.text(blob) or "" for blob in (base, *later)))
        kept, old, *versions = (as_code(text, self._name)[0] for text in texts)
        return next(filter(None, (dropped_work(old, version, kept) for version in versions)), None)


def _after(result: FileResult) -> bytes:
    return (result.change and result.change.after) or b""


def _content(snippet: str) -> Counter[str]:
    return Counter(line.rstrip() for line in snippet.split("\n") if line.strip() and not may_elide(line))
