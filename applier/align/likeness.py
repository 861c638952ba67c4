"""How plainly a snippet line is a new version of a line of the file."""

import re
from collections import Counter
from itertools import takewhile

from rapidfuzz import process
from rapidfuzz.distance import Indel, Postfix, Prefix

from applier.align.hints import Hints
from applier.patterns import lazy
from applier.snippet.read import Snippet
from applier.syntax import heads
from applier.syntax.outline import Outline
from applier.syntax.source import Source

_TOKEN = lazy(r"\w+|[^\w\s]")
_STRING = lazy(r'"[^"]*"')
_NAME_PART = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_EVEN = 0.62  # the resemblance at which a new version and a new line are equally likely
_SLOPE = 22.0
_MOST = 5.0
_LONG_VALUE = 30  # characters


def _tokens(key: str) -> Counter[str]:
    return Counter(_TOKEN.findall(key))


def resemblance(new: str, old: str, source: Source) -> float:
    """From 0 to 1. Rare words count for more, and a line that only grew or shrank is still much the same."""
    if (new, old) not in source.resemblances:
        source.resemblances[new, old] = _resemblance(new, old, source)
    return source.resemblances[new, old]


def _weighed(key: str, source: Source) -> tuple[dict[str, tuple[int, float]], float]:
    """Each token's count and weight, and their total."""
    if key not in source.weights:
        counts = source.word_counts
        tokens = {
            token: (count, 0.3 if not (token[0].isalnum() or token[0] == "_") else 1.0 if counts[token] > 4 else 1.6)
            for token, count in _tokens(key).items()
        }
        source.weights[key] = tokens, sum([count * weight for count, weight in tokens.values()])
    return source.weights[key]


def _resemblance(new: str, old: str, source: Source) -> float:
    (ours, our_total), (theirs, their_total) = _weighed(new, source), _weighed(old, source)
    shared = sum([min(count, theirs[token][0]) * weight for token, (count, weight) in ours.items() if token in theirs])
    shares = shared / (our_total or 1), shared / (their_total or 1)
    alike = 0.4 * max(shares) + 0.25 * min(shares) + 0.35 * Indel.normalized_similarity(new, old)
    short, long = sorted((new, old), key=len)
    kept = Prefix.similarity(new, old) + Postfix.similarity(new, old)
    only_grew = kept >= len(short) > 4 and Prefix.similarity(new, old) > 2 and shared >= 1
    return max(alike, 0.7 + 0.3 * len(short) / len(long)) if only_grew else alike


def version_gain(snippet: Snippet, row: int, source: Source, line: int, hints: Hints) -> float:
    if snippet.kinds[row] is not source.kinds[line]:
        return -_MOST
    new, old = snippet.keys[row], source.keys[line]
    alike = resemblance(new, old, source)
    new_name, old_name = snippet.definitions.get(row), source.definitions.get(line)
    if new_name and old_name and source.language.name != "markdown":
        if new_name.name == old_name.name or is_same_definition(snippet, row, source, line, hints):
            return 3.5 + 3 * alike
        if hints.renames(old_name.short_name) and new_name.name not in source.defined:
            return 3 + 3 * alike
        return -4.5 + 2.5 * alike
    if heads.is_import(snippet.lexed[row].code) and heads.is_import(source.lexed[line].code):
        if not snippet.places[row] and hints.removes(old.rstrip(";").split()[-1].split(".")[-1]):
            return _MOST
        return _import_gain(import_text(snippet, row), import_text(source, line), alike)
    gain = _SLOPE * (alike - _EVEN)
    gain = max(-_MOST, min(gain, 2 + gain / 2))
    new_head, old_head = snippet.head(row), source.head(line)
    if new_head and new_head == old_head and not any(source.head(other) == old_head for other in _beside(source, line)):
        return max(3.0, 9 * alike - 1.5)
    if new_head and old_head and new_head != old_head and source.language.name != "markdown":
        if len(new) > len(new_head) + _LONG_VALUE and new.replace(new_head, old_head, 1) == old:
            return _MOST if hints.renames(old_head) else 0.0  # a new name for the value, or one more
        if new.replace(new_head, old_head, 1) == old and _is_respelled(new_head, old_head):
            return _MOST if hints.renames(old_head) else -1.0
        return _MOST if hints.renames(old_head.split(".")[-1]) and alike > 0.4 else min(gain - 6, -1.0)
    if hints.renames_in(old, new):
        return _MOST + 1
    shape = (snippet.closers[row] != source.closers[line]) + (snippet.opens(row) != source.opens(line))
    gain -= 2 * shape
    return max(gain - 7 * (gain > -_MOST and _is_sibling(snippet, row, source, line, alike)), -_MOST)


def originals(snippet: Snippet, source: Source, hints: Hints) -> dict[int, list[int]]:
    """By each header with a name that the file lacks: the file's definitions that it plainly is."""
    new = {row: found.name for row, found in snippet.definitions.items() if found.name not in source.defined}
    spellings: dict[str, list[str]] = {}
    for name in source.defined if new else ():
        spellings.setdefault(_unstyled(name), []).append(name)

    def likely(row: int) -> list[int]:
        names = {*spellings.get(_unstyled(new[row]), ())}
        if source.language.name in ("css", "scss"):
            names.update(_selectors(snippet, row))
        elif hints.renames_something or snippet.start(row) < row:
            names.add(_nearest_name(new[row], source))
        return sorted(line for name in names for line in source.defined.get(name, ()))

    return {row: [line for line in likely(row) if is_same_definition(snippet, row, source, line, hints)] for row in new}


def _unstyled(name: str) -> str:
    return name.replace("_", "").lower()


def _nearest_name(name: str, source: Source) -> str:
    nearest = process.extractOne(name, list(source.defined), scorer=Indel.normalized_similarity)
    return nearest[0] if nearest else ""


def is_same_definition(snippet: Snippet, row: int, source: Source, line: int, hints: Hints) -> bool:
    """Whether a definition with a name that the file lacks is plainly this one of the file's."""
    new, old = snippet.definitions[row].name, source.definitions[line].name
    if new in source.defined or old in snippet.defined:
        return False
    if source.language.name in ("css", "scss"):
        return _widens_selector(snippet, row, source, line)
    if _unstyled(new) == _unstyled(old) and new.strip("_") != old.strip("_"):
        return snippet.keys[snippet.next_code(row)] == source.keys[source.next_code(line)]
    # A lone decorator that names a route or a property belongs to one definition.
    decorators = (above for above in range(snippet.start(row), row) if snippet.is_decorator(above))
    named = [snippet.places[above] for above in decorators if _STRING.search(snippet.keys[above])]
    shares_decorator = len(named) == 1 and len(named[0]) == 1 and source.start(line) <= named[0][0] < line
    if not (shares_decorator or hints.renames_something) or Indel.normalized_similarity(new, old) < 0.75:
        return False
    bodies = snippet.block_key(row), source.block_key(line)
    return _nearest_name(new, source) == old and Indel.normalized_similarity(*bodies) > 0.85


def _widens_selector(snippet: Snippet, row: int, source: Source, line: int) -> bool:
    """Whether a style rule is the file's, with more selectors and the same first declaration."""
    same_body = snippet.keys[snippet.next_code(row)] == source.keys[source.next_code(line)]
    return same_body and source.definitions[line].name in _selectors(snippet, row)


def _selectors(snippet: Snippet, row: int) -> set[str]:
    above = takewhile(lambda other: snippet.lexed[other].code.endswith(","), range(row - 1, -1, -1))
    selectors = ",".join([*(snippet.keys[other] for other in above), snippet.definitions[row].name])
    return set(map(str.strip, selectors.split(",")))


def has_one_original(snippet: Snippet, row: int, source: Source, hints: Hints) -> bool:
    """Whether the row is plainly a new version of one line, and not one more made to a pattern."""
    key = snippet.keys[row]
    pattern = _STRING.sub("", key)
    if (
        pattern != key
        and sum(other[:2] == key[:2] and _STRING.sub("", other) == pattern for other in source.places) > 1
    ):
        return False
    similar = process.extract(key, list(source.places), scorer=Indel.normalized_similarity, limit=4, score_cutoff=0.5)
    ranked = sorted(((resemblance(key, other, source), other) for other, _, _ in similar), reverse=True)
    if not ranked or (len(ranked) > 1 and ranked[1][0] > ranked[0][0] - 0.1):
        return False
    return version_gain(snippet, row, source, source.places[ranked[0][1]][0], hints) > 2


def _is_respelled(new: str, old: str) -> bool:
    """Whether one name has all the words of the other, in whatever case."""
    fewer, more = sorted(({word.lower() for word in _NAME_PART.findall(name)} for name in (new, old)), key=len)
    return len(fewer) > 1 and fewer <= more


def _beside(source: Source, line: int) -> list[int]:
    """The statements before and after a line, at its depth."""
    above = source.previous_code(line)
    before = [up for up in source.lineage(above) if not source.closers[up]] if above >= 0 else []
    others = (*before, source.next_code(source.ends[line]))
    return [other for other in others if other >= 0 and source.indents[other] == source.indents[line]]


def import_text(outline: Outline, index: int) -> str:
    """A whole import statement, however many lines it takes."""
    return outline.block_key(index) if outline.opens(index) else outline.keys[index]


def same_imports(snippet: Snippet, row: int, source: Source) -> list[int]:
    """The file's imports that bring some of the same names from the same module."""
    if not heads.is_import(snippet.lexed[row].code) or snippet.keys[row] == "import(":
        return []
    new = import_text(snippet, row)
    imports = ((line, import_text(source, line)) for line in source.imports)
    return [line for line, old in imports if _module(old) == _module(new) and _import_gain(new, old, 0) == _MOST]


def _module(key: str) -> str:
    found = re.search(r'"[^"]*"|<[^>]*>|^from ?[\w.]+|^(?:pub )?use [\w:]+::', key)
    return found[0] if found else key


def _import_gain(new: str, old: str, alike: float) -> float:
    """Imports resemble each other whatever they are; a new version shares its module or its names."""
    if _module(new) == _module(old):
        names = set(_tokens(new.replace(_module(new), ""))) & set(_tokens(old.replace(_module(old), "")))
        shared = {name for name in names if name[0].isalnum()} - {
            "import",
            "from",
            "type",
            "const",
            "require",
            "as",
            "var",
        }
        return _MOST if shared else -1.0 if new.startswith(("use", "pub")) or "type" in new + old else 2.0
    imported = new.replace(_module(new), "")
    has_names = _tokens(imported).keys() - {"import", ";", "(", ")"} and "#" not in imported
    return 3.0 if has_names and imported == old.replace(_module(old), "") else 14 * max(alike - 0.55, 0) - 5


def _is_sibling(snippet: Snippet, row: int, source: Source, line: int, alike: float) -> bool:
    """In a list of similar lines, resembling one of them is no sign of replacing it."""
    others = {source.keys[other] for other in _beside(source, line)} - {source.keys[line]}
    return any(resemblance(snippet.keys[row], other, source) > alike - 0.1 for other in others)
