"""Snippets sent to the wrong file, which must be refused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from bench.edits.lines import is_distinctive
from bench.edits.restate import Case

# By the reading rules, each of these could be a fair addition to any file.
_PORTABLE_TAGS = {"new-definition", "rename", "whole-function", "whole-file"}
_IMPORT = re.compile(r"\s*(import|from|use|using|#\s*include)\b|.*\brequire\(")


def mismatch(cases: Iterable[Case], rng: Random) -> Iterator[Case]:
    """Each snippet with another package's file. The path stays, so the file's name gives nothing away."""
    pool = list(cases)
    rng.shuffle(pool)
    by_language: dict[str, list[Case]] = defaultdict(list)
    for case in pool:
        by_language[case["language"]].append(case)
    for case in pool:
        others = [other for other in by_language[case["language"]] if other["package"] != case["package"]]
        if not others or _PORTABLE_TAGS.intersection(case["tags"]):
            continue
        other, original = rng.choice(others), _distinctive(case["original"])
        context = (_distinctive(case["snippet"]) | _distinctive(case["snippet"], skip=1)) & original
        added = _distinctive(case["expected"]) - original
        only_imports = added and all(map(_IMPORT.match, added))
        if len(context) < 2 or only_imports or 4 * len(context & _distinctive(other["original"])) > len(context):
            continue
        yield case | {
            "id": case["id"].replace(":enough:", ":unrelated:"),
            "original": other["original"],
            "expected": None,
            "may_refuse": True,
            "context": "unrelated",
            "why": f"The snippet is for {case['package']}, but the file is {other['path']} of {other['package']}.",
        }


def _distinctive(text: str, skip: int = 0) -> set[str]:
    """`skip` drops the column that holds a diff's signs."""
    return {line[skip:].strip() for line in text.splitlines() if is_distinctive(line)}
