"""How plainly a snippet line is a new version of a line of the file."""

import re
from collections import Counter
from functools import lru_cache

from rapidfuzz.distance import Indel

from applier.align.hints import Hints
from applier.snippet.read import Snippet
from applier.syntax import heads
from applier.syntax.source import Source

_TOKEN = re.compile(r"\w+|[^\w\s]")
_EVEN = 0.62  # the resemblance at which a new version and a new line are equally likely
_SLOPE = 22.0
_MOST = 5.0


@lru_cache(maxsize=4096)
def _tokens(key: str) -> Counter[str]:
    return Counter(_TOKEN.findall(key))


def resemblance(new: str, old: str, source: Source) -> float:
    """From 0 to 1. Rare words count for more, and a line that only grew or shrank is still much the same."""

    def weight(tokens: Counter[str]) -> float:
        counts = source.word_counts
        return sum(
            count * (0.3 if not (token[0].isalnum() or token[0] == "_") else 1.0 if counts[token] > 4 else 1.6)
            for token, count in tokens.items()
        )

    shared = weight(_tokens(new) & _tokens(old))
    shares = [shared / (weight(_tokens(key)) or 1) for key in (new, old)]
    return 0.4 * max(shares) + 0.25 * min(shares) + 0.35 * Indel.normalized_similarity(new, old)


def version_gain(snippet: Snippet, row: int, source: Source, line: int, hints: Hints) -> float:
    if snippet.kinds[row] is not source.kinds[line]:
        return -_MOST
    new, old = snippet.keys[row], source.keys[line]
    alike = resemblance(new, old, source)
    new_name, old_name = snippet.definitions.get(row), source.definitions.get(line)
    if new_name and old_name:
        if new_name.name == old_name.name:
            return 3.5 + 3 * alike
        if hints.renames(old_name.short_name) and new_name.name not in source.defined:
            return 3 + 3 * alike
        return -4.5 + 2.5 * alike
    gain = max(-_MOST, min(_MOST, _SLOPE * (alike - _EVEN)))
    new_head, old_head = snippet.head(row), source.head(line)
    if heads.is_import(snippet.lexed[row].code) and heads.is_import(source.lexed[line].code):
        return _import_gain(new, old, alike)
    if new_head and new_head == old_head:
        return max(gain, 1.5 + 3 * alike)
    if new_head and old_head:
        return 4.0 if hints.renames(old_head.split(".")[-1]) and alike > 0.4 else min(gain - 5, -1.0)
    if snippet.closers[row] != source.closers[line]:
        gain -= 3
    return gain - 6 * _is_sibling(snippet, row, source, line, alike)


def _module(key: str) -> str:
    found = re.search(r'"[^"]*"|<[^>]*>|^from ?[\w.]+|^(?:pub )?use [\w:]+::', key)
    return found[0] if found else key


def _import_gain(new: str, old: str, alike: float) -> float:
    """Imports resemble each other whatever they are; a new version shares its module or its names."""
    if _module(new) == _module(old):
        names = set(_tokens(new.replace(_module(new), ""))) & set(_tokens(old.replace(_module(old), "")))
        shared = {name for name in names if name[0].isalnum()} - {"import", "from", "type", "const", "require"}
        return _MOST if shared else -1.0 if new.startswith(("use", "pub")) or "type" in new + old else 2.0
    names = new.replace(_module(new), "")
    return 3.0 if names == old.replace(_module(old), "") and len(_tokens(names)) > 2 and "#" not in names else -5 + alike


def _is_sibling(snippet: Snippet, row: int, source: Source, line: int, alike: float) -> bool:
    """In a list of similar lines, resembling one of them is no sign of replacing it."""
    beside = (source.previous_code(line), source.next_code(line))
    others = [source.keys[other] for other in beside if other >= 0 and source.indents[other] == source.indents[line]]
    old = source.keys[line]
    return any(other != old and resemblance(snippet.keys[row], other, source) > alike - 0.06 for other in others)
