"""Turns the edits of every source into cases, less those that repeat, are in doubt or may hold a secret."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from bench.real import chats, copilot, fixtures
from bench.real.clone import Clone
from bench.real.doubts import doubts
from bench.real.edit import Edit
from bench.real.sources import Source
from bench.real.verdicts import Verdict

Case = dict[str, Any]

# Each takes the clone with the code and the clone with the logs, and yields the study part only.
READERS: dict[str, Callable[[Clone, Clone], Iterator[Edit]]] = {
    "copilot": copilot.edits,
    "chats": chats.edits,
    "codebuff": lambda code, _: fixtures.codebuff(code),
    "fastedit": lambda code, _: fixtures.fastedit(code),
}
_SECRET = re.compile(
    r"""
    \bsk-[\w-]{20,} | AIza[\w-]{30,} | AKIA[A-Z0-9]{16} | gh[pousr]_\w{30,} | xox[abp]-[\w-]{10,}
    | eyJ[\w-]{15,}\.eyJ | \d{8,10}:AA[\w-]{30,} | PRIVATE[ ]KEY-----
    | ://[^\s:/@]+:[^\s@${<]{6,}@  # a password in a URL
    | (?i:secret|password|passwd|api_?key|token) \w* ['"]? \s*[:=]\s* ['"] (?=[\w+/-]*\d) [\w+/-]{20,}
    """,
    re.VERBOSE,
)


def read_edits(sources: list[Source], clones: Path | None) -> Iterator[Edit]:
    repositories = dict.fromkeys(repository for source in sources for repository in (source.code, source.logs))
    with ExitStack() as stack:
        opened = {repository: stack.enter_context(closing(Clone(repository, clones))) for repository in repositories}
        for source in sources:
            yield from READERS[source.name](opened[source.code], opened[source.logs])


def cases(edits: Iterable[Edit], verdicts: dict[str, Verdict]) -> list[Case]:
    """Those with stray quotes come last: they are one model's quirk, and best counted apart."""
    distinct: dict[tuple[str, str], Edit] = {}
    for edit in edits:
        distinct.setdefault((edit.original, edit.snippet), edit)
    found = []
    for edit in sorted(distinct.values(), key=lambda edit: edit.has_stray_quotes):
        verdict = verdicts.get(edit.id, Verdict())
        if not (verdict.outcome == "drop" or edit.is_doubtful or doubts(edit) or _has_secret(edit)):
            found.append(_case(edit, verdict))
    return found


def _has_secret(edit: Edit) -> bool:
    return any(map(_SECRET.search, (edit.original, edit.snippet, edit.expected)))


def _case(edit: Edit, verdict: Verdict) -> Case:
    # Every case is `loose`: the tools that made the answers take liberties with comments and indentation.
    tags = {edit.source: True, "loose": True, "any-order": verdict.any_order, "stray-quotes": edit.has_stray_quotes}
    return {
        "id": edit.id,
        "path": edit.path,
        "original": edit.original,
        "snippet": edit.snippet,
        "instruction": edit.instruction,
        "expected": edit.expected,
        "also_ok": [],
        "may_refuse": verdict.outcome == "may-refuse",
        "why": verdict.why,
        "tags": [tag for tag, applies in tags.items() if applies],
    }
