"""The version that apply-edit last wrote of a file, where git has nothing newer."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from applier.hook.losses import find_losses
from applier.hook.overwritten import Overwritten
from applier.hook.versions import Versions
from applier.worktree.change import Change
from applier.worktree.git import Blob, Repository
from applier.worktree.journal import Entry, Journal
from applier.worktree.places import git_directory

_MOST_COMMITS = 50  # of one file, since the edit


class Journalled(NamedTuple):
    data: bytes
    is_sure: bool  # git has not touched the file since, so it cannot have discarded the edit


def newer_version(found: Overwritten, whole: Blob, versions: Versions) -> Journalled | None:
    """An edit that was undone has left the journal. One that was committed or discarded has not."""
    repository, in_git = versions.repository, versions.text(whole)
    for entry, change in _edits(found, repository):
        text = versions.decoded(change.after, found.name)
        if change.after is None or text is None or text == in_git:
            return None
        if find_losses(in_git, text, found.name):  # an edit of a snippet
            continue
        seen = _last_seen(repository, whole.name)
        if 0 < seen < entry.time:
            return Journalled(change.after, is_sure=True)
        is_only_staged = found.lineage.last == whole and whole.id != (found.committed.whole or whole).id
        if is_only_staged and seen:
            return None
        for when, blob in _committed_since(repository, found.name, entry.time):
            if versions.text(blob) == text or (blob.id == whole.id and when > entry.time):
                return None
        return Journalled(change.after, is_sure=False)
    return None


def _edits(found: Overwritten, repository: Repository) -> Iterator[tuple[Entry, Change]]:
    """Newest first, under the file's name or the one that it was moved from."""
    paths = [found.path, *(repository.root / blob.name for blob in (found.whole, found.committed.whole) if blob)]
    for entry in Journal.of(repository.root).entries():
        if isinstance(entry, Entry):  # `undo` reports a damaged one
            changes = {change.path: change for change in entry.changes}
            yield from [(entry, changes[path]) for path in paths if path in changes][:1]


def _last_seen(repository: Repository, name: str) -> float:
    """The file's time when git last wrote it, added it or found it unchanged. 0 if the index has none."""
    index = os.fspath(git_directory(repository.root) / "index")  # `git commit -a` shows a hook another
    output = repository.run(
        "ls-files", "--debug", "--", name, data=b"", GIT_LITERAL_PATHSPECS="1", GIT_INDEX_FILE=index
    )
    times = re.findall(rb"(?m)^ +[cm]time: (\d+):(\d+)$", output)
    return max((int(seconds) + int(nanoseconds) / 1e9 for seconds, nanoseconds in times), default=0)


def _committed_since(repository: Repository, name: str, time: float) -> list[tuple[int, Blob]]:
    """On any branch or in a stash, each with its time in whole seconds."""
    options = ("--reflog", "--timestamp", f"--max-age={int(time)}", f"--max-count={_MOST_COMMITS}", "--ignore-missing")
    log = repository.run("rev-list", *options, "HEAD", "--", name, data=b"", GIT_LITERAL_PATHSPECS="1")
    times = {commit: int(when) for when, commit in map(str.split, log.decode().splitlines())}
    return [(times[commit], blob) for commit, blob in repository.in_commits(times, name).items()]
