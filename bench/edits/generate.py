"""From pinned releases to cases."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from bench.edits.packages import SPLITS, archives, default_cache, pinned
from bench.edits.releases import revisions
from bench.edits.restate import Case, restate
from bench.edits.sample import sample
from bench.edits.unrelated import mismatch

CONTEXTS = ("enough", "thin", "unrelated")
EDITS_PER_PACKAGE = {"study": 160, "unseen": 160, "train": 1300}
UNRELATED_CASES = 500


def cases(split: str, context: str, *, seed: int = 0, variants: int = 1, cache: Path | None = None) -> Iterator[Case]:
    """A split's cases, with up to `variants` different snippets for each edit. The same arguments give the same cases.

    `enough` context fixes each hunk's place. `thin` restates the same edits with at most one line on each side, and
    may be refused. `unrelated` pairs a snippet with another package's file, and must be refused.
    """
    if split not in SPLITS or context not in CONTEXTS:
        raise ValueError(f"expected a split in {SPLITS} and a context in {CONTEXTS}, not {split!r} and {context!r}")
    if context == "unrelated":
        related = cases(split, "enough", seed=seed, variants=variants, cache=cache)
        return islice(mismatch(related, Random(seed)), UNRELATED_CASES)
    return _related(split, context, seed, variants, cache or default_cache())


def _related(split: str, context: str, seed: int, variants: int, cache: Path) -> Iterator[Case]:
    seen: set[str] = set()
    for package in pinned(split):
        changed = revisions(archives(package, cache))
        for number, edit in enumerate(
            sample(changed, EDITS_PER_PACKAGE[split], seen, Random(f"{seed}:{package.name}"))
        ):
            snippets = set()
            for variant in range(variants):
                name = f"{package.name}:{number}:{context}:{variant}"
                case = restate(edit, Random(f"{seed}:{name}"), thin=context == "thin")
                if case and case["snippet"] not in snippets:
                    snippets.add(case["snippet"])
                    why = f"A change between releases of {package.name} ({package.licence})."
                    yield {"id": name, **case, "why": why, "context": context, "package": package.name}
