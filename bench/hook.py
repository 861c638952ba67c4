"""How often the hook flags a real change, and how often it finds and restores a file that a snippet replaced."""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from applier import InputError, Refused, merge
from applier.hook.losses import find_losses
from applier.snippet.whole import as_snippet
from applier.text import without_blanks
from bench.edits import SPLITS, cases
from bench.edits.packages import archives, default_cache, pinned
from bench.edits.releases import sources


def real_changes(split: str) -> Iterator[tuple[str, str | None, str]]:
    """(Package and path, old text or None, new text) of each file that a release changed or added."""
    for package in pinned(split):
        for before, after in pairwise(map(sources, archives(package, default_cache()))):
            for path, text in sorted(after.items()):
                if before.get(path) != text:
                    yield f"{package.name}/{path}", before.get(path), text


def false_alarms(split: str) -> None:
    counts: Counter[str] = Counter()
    for path, old, new in real_changes(split):
        kind = "added" if old is None else "changed"
        counts[kind] += 1
        if losses := find_losses(old, new, path):
            counts[f"{kind}, flagged"] += 1
            print(f"  {path}:{losses[0].line}: {losses[0].text}")
    for kind in ("changed", "added"):
        flagged = counts[f"{kind}, flagged"]
        print(f"real files {kind}: {counts[kind]}, flagged: {flagged} ({flagged / counts[kind]:.2%})")


def overwrites(split: str) -> None:
    """Only snippets with a marker count: one with none cannot be told from a rewrite."""
    counts: Counter[str] = Counter()
    for case in cases(split, "enough"):
        original, snippet, path = case["original"], case["snippet"], case["path"]
        if not any(tag.endswith("-marker") and tag != "no-marker" for tag in case["tags"]):
            continue
        counts["overwritten"] += 1
        if not find_losses(original, snippet, path):
            continue
        counts["found"] += 1
        try:
            text = merge(original, as_snippet(snippet, path), path=path, engine="structure").text
        except (Refused, InputError):
            counts["refused"] += 1
        else:
            counts["restored" if without_blanks(text) == without_blanks(case["expected"]) else "wrong"] += 1
    print(", ".join(f"{name}: {counts[name]}" for name in ("overwritten", "found", "restored", "refused", "wrong")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.hook", description=__doc__)
    parser.add_argument("split", choices=SPLITS)
    split = parser.parse_args().split
    false_alarms(split)
    overwrites(split)


if __name__ == "__main__":
    main()
