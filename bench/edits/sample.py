"""Draw a package's edits so that no file, language or kind of edit dominates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from bench.edits.changes import Edit, edits
from bench.edits.languages import Language
from bench.edits.releases import Revision
from bench.edits.rules import fits_plain_snippet

MAX_VERSION_BUMPS = 2
DIFF_ONLY_KEPT = 0.3  # keeping every edit that only a diff can state would make diffs far commoner than they are


def sample(revisions: Iterable[Revision], limit: int, seen: set[str], rng: Random) -> Iterator[Edit]:
    """Up to `limit` edits. `seen` holds the changes drawn so far, from any package, and is added to."""
    by_language: dict[Language, list[Revision]] = defaultdict(list)
    for revision in revisions:
        by_language[revision.language].append(revision)
    bumps = 0

    def draw(files: list[Revision]) -> Iterator[Edit]:
        nonlocal bumps
        rng.shuffle(files)
        for edit in _in_turn(edits(file, rng) for file in files):
            keys = {"\n".join(map(str.strip, [*edit.removed(*g), "\0", *edit.added(*g)])) for g in edit.groups}
            if not seen.isdisjoint(keys) or (edit.is_version_bump and bumps >= MAX_VERSION_BUMPS):
                continue
            if fits_plain_snippet(edit) or rng.random() < DIFF_ONLY_KEPT:
                seen.update(keys)
                bumps += edit.is_version_bump
                yield edit

    streams = (islice(draw(files), int(limit * language.share)) for language, files in by_language.items())
    return islice(_in_turn(streams), limit)


def _in_turn(streams: Iterable[Iterator[Edit]]) -> Iterator[Edit]:
    """One edit from each stream, then a second from each, and so on, reading no further than asked."""
    active = list(streams)
    while active:
        waiting, active = active, []
        for stream in waiting:
            if edit := next(stream, None):
                active.append(stream)
                yield edit
