"""A hunk's rows for a terminal, with the changed words marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from applier.cli.report import printable
from applier.diff import changes
from applier.text import BOM, chomp, ending_of

_TOKEN = re.compile(r"(?s)\w+|[ \t]+|.")
_COLOURS = {"-": "31", "+": "32", "@": "36"}
_MARKS = {"-": "[-{}-]", "+": "{{+{}+}}"}  # as `git diff --word-diff` has them
_MOST_TOKENS = 4000  # in a run of changed lines; a longer one is a rewrite
_LEAST_SHARED = 0.4  # of the shorter side; below it nearly every word would be marked


def painted(rows: Sequence[str], *, colour: bool) -> Iterator[str]:
    for is_changed, group in groupby(rows, lambda row: row[:1] in _MARKS):
        run = list(group)
        shows_endings = is_changed and len({ending_of(row) for row in run} - {""}) > 1
        texts = [(row.removesuffix("\n") if shows_endings else chomp(row))[1:].removeprefix(BOM) for row in run]
        tokens = [_TOKEN.findall(text) for text in texts]
        for row, words, changed in zip(run, tokens, _changed([row[:1] for row in run], tokens)):
            yield _row(row[:1], words, changed, colour=colour)
            if not ending_of(row):
                yield "\\ No newline at end of file"


def _changed(signs: list[str], tokens: list[list[str]]) -> list[set[int]]:
    """For each row, which of its tokens the other side lacks."""
    marked = [set[int]() for _ in tokens]
    places = [
        [(row, at) for row, words in enumerate(tokens) if signs[row] == sign for at in range(len(words))]
        for sign in "-+"
    ]
    old, new = ([tokens[row][at] for row, at in side] for side in places)
    if not (old and new) or len(old) + len(new) > _MOST_TOKENS:
        return marked
    runs = changes(old, new)
    shared = _weight(old) - sum(_weight(old[start:stop]) for start, stop, _, _ in runs)
    if shared >= _LEAST_SHARED * min(_weight(old), _weight(new)):
        for old_start, old_stop, new_start, new_stop in runs:
            for row, at in places[0][old_start:old_stop] + places[1][new_start:new_stop]:
                marked[row].add(at)
    return marked


def _weight(tokens: list[str]) -> int:
    return sum(not token.isspace() for token in tokens)


def _row(sign: str, words: list[str], changed: set[int], *, colour: bool) -> str:
    text = sign
    for is_marked, group in groupby(range(len(words)), changed.__contains__):
        part = printable("".join(words[at] for at in group))
        text += part if not is_marked else f"\x1b[7m{part}\x1b[27m" if colour else _MARKS[sign].format(part)
    return f"\x1b[{_COLOURS[sign]}m{text}\x1b[0m" if colour and sign in _COLOURS else text
