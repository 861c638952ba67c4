"""Words that the snippet has in place of the file's, row after row, as when something is renamed."""

from collections import Counter

from applier.snippet.read import Snippet
from applier.syntax.source import Source
from applier.syntax.tokens import WORD

_MOST_ROWS = 12  # that vote on one word
_MOST_WORDS = 40


class Renames:
    def __init__(self, source: Source, snippet: Snippet, rows_using: dict[str, list[int]]) -> None:
        self._source, self._snippet = source, snippet
        is_asked = bool(snippet.intent.outgoing_stems)
        new = [word for word, rows in rows_using.items() if not source.word_counts[word] and len(rows) + is_asked > 1]
        found = ((word, self._old_word(word, rows_using[word])) for word in new[:_MOST_WORDS] if word.isidentifier())
        self._before: dict[int, list[int]] = {}
        self.old_of = {word: old for word, old in found if old}

    def _old_word(self, word: str, rows: list[int]) -> str | None:
        """The one that makes the most of these rows lines of the file."""
        votes = Counter(old for row in rows[:_MOST_ROWS] for old in self._stand_ins(word, self._snippet.keys[row]))
        votes.update(list(filter(self._snippet.intent.replaces, votes)))
        (best, most), (_, second) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
        return best if most > max(second, 1) else None

    def _stand_ins(self, word: str, key: str) -> set[str]:
        spans = [found.span() for found in WORD.finditer(key) if found[0] == word]
        start, end = key[: spans[0][0]], key[spans[-1][1] :]
        like = (line for line in self._source.places if line.endswith(end) and line.startswith(start))
        olds = {old[0] for line in like if (old := WORD.match(line, len(start)))}
        return {old for old in olds if _swapped(key, {word: old}) in self._source.places}

    def lines_before(self, row: int) -> list[int]:
        """The lines that are this row, with the old words."""
        if not self.old_of or self._snippet.places[row]:
            return []
        if row not in self._before:
            self._before[row] = self._source.places.get(_swapped(self._snippet.keys[row], self.old_of), [])
        return self._before[row]

    def in_row(self, row: int) -> list[tuple[str, str]]:
        """(New word, old word)."""
        return [(word, self.old_of[word]) for word in WORD.findall(self._snippet.keys[row]) if word in self.old_of]


def _swapped(key: str, words: dict[str, str]) -> str:
    return WORD.sub(lambda found: words.get(found[0], found[0]), key)
