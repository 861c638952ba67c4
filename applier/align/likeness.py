"""How much a row of the snippet is like a line of the file."""

import re
from collections import Counter
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from applier.patterns import lazy
from applier.snippet.markers import comment_body
from applier.snippet.read import Snippet
from applier.syntax.outline import Outline
from applier.syntax.source import Source
from applier.syntax.tokens import WORD, lex

_TOKEN = lazy(r"\w+|[^\w\s]")
_MODULE = lazy(r'"[^"]*"|<[^>]*>|^from ?[\w.]+|^(?:pub )?use [\w:]+::')
_IMPORT_WORDS = frozenset(("import", "from", "type", "const", "require", "as", "var", "use", "pub", "include", "using"))
_MOST_LINES = 60  # that are compared
_CHANCE = 0.3
_LONGEST = 2000  # characters that are compared


class _Text(NamedTuple):
    text: str
    tokens: Counter[str]
    worth: float


class Likeness:
    def __init__(self, source: Source, snippet: Snippet) -> None:
        self._source, self._snippet = source, snippet
        self._words, self._tokens = cache(WORD.findall), cache(_TOKEN.findall)
        self._worth, self._texts = cache(partial(_worth, source)), dict[tuple[str, ...], _Text]()
        self._resemblances: dict[tuple[tuple[str, ...], tuple[str, ...]], float] = {}

    def of(self, row: int, line: int) -> float:
        return self._of_keys((self._snippet.keys[row],), (self._source.keys[line],))

    def of_runs(self, rows: range | list[int], lines: range | list[int]) -> float:
        keys, old_keys = self._snippet.keys, self._source.keys
        return self._of_keys(tuple(map(keys.__getitem__, rows)), tuple(map(old_keys.__getitem__, lines)))

    def beyond_chance(self, rows: range | list[int], lines: range | list[int]) -> float:
        """Any two runs of code are somewhat alike."""
        return max(self.of_runs(rows[:_MOST_LINES], lines[:_MOST_LINES]) - _CHANCE, 0) if rows else 0

    def _of_keys(self, keys: tuple[str, ...], old_keys: tuple[str, ...]) -> float:
        """From 0 to 1. Rare words count for more, and a line that only grew or shrank is still much the same."""
        if (alike := self._resemblances.get((keys, old_keys))) is None:
            (new, ours, our_worth), (old, theirs, their_worth) = self._text(keys), self._text(old_keys)
            worth = self._worth
            shared = sum([worth(own) * min(ours[own], theirs[own]) for own in filter(theirs.__contains__, ours)])
            least, most = sorted((shared / (our_worth or 1), shared / (their_worth or 1)))
            alike = 0.4 * most + 0.25 * least + 0.35 * Indel.normalized_similarity(new[:_LONGEST], old[:_LONGEST])
            if shared >= 1 and only_grew(new, old):
                alike = max(alike, 0.7 + 0.3 * min(len(new), len(old)) / max(len(new), len(old)))
            self._resemblances[keys, old_keys] = alike
        return alike

    def _text(self, keys: tuple[str, ...]) -> _Text:
        if keys not in self._texts:
            tokens = list(chain.from_iterable(map(self._tokens, keys)))
            self._texts[keys] = _Text(" ".join(keys), Counter(tokens), sum(map(self._worth, tokens)))
        return self._texts[keys]

    def carried_over(self, rows: list[int], lines: range | list[int]) -> float:
        """From 0 to 1: the share of the lines' words that the rows have too. Rare ones count more."""
        new, old = (
            set[str]().union(*map(self._words, map(own.keys.__getitem__, some[:_MOST_LINES])))
            for own, some in ((self._snippet, rows), (self._source, lines))
        )
        counts = self._source.word_counts
        worth = {word: counts.get(word, 1) ** -0.5 for word in old}
        return sum(worth[word] for word in old & new) / (sum(worth.values()) or 1)

    def toggles_comment(self, row: int, line: int) -> bool:
        """Whether one is the other, commented out."""
        source, snippet = self._source, self._snippet
        if snippet.is_code(row) == source.is_code(line):
            return False
        comment, code = (snippet.lines[row], source.keys[line])
        if snippet.is_code(row):
            comment, code = source.lines[line], snippet.keys[row]
        return lex(comment_body(comment) or "", source.language).key == code != ""

    def of_imports(self, row: int, line: int) -> tuple[bool, bool]:
        """(The same module?, some of the same names?). Imports resemble each other whatever they bring."""
        (module, names), (old_module, old_names) = _import(self._snippet, row), _import(self._source, line)
        return module == old_module, bool(names & old_names)


def _worth(source: Source, token: str) -> float:
    is_word = token[0].isalnum() or token[0] == "_"
    return 0.3 if not is_word else 1 if source.word_counts[token] > 4 else 1.6


def only_grew(one: str, other: str) -> bool:
    """Whether the longer is the shorter with something put in at one place."""
    start = Prefix.similarity(one, other)
    return start > 2 and start + Postfix.similarity(one, other) >= min(len(one), len(other)) > 4


def _import(outline: Outline, index: int) -> tuple[str, set[str]]:
    text = outline.block_key(index) if outline.lexed[index].balance > 0 else outline.keys[index]
    module = found[0] if (found := _MODULE.search(text)) else text
    return module, set(WORD.findall(re.sub(re.escape(module), " ", text))) - _IMPORT_WORDS
