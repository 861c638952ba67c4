"""Checks the promise on a finished text: nothing invented, nothing lost, nothing out of place.

It takes from the aligner only a ledger of which lines go and which rows come, and trusts nothing about the text.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from applier.align.readings import Reading
from applier.snippet.lines import Sign
from applier.snippet.read import Snippet
from applier.syntax.outline import Kind
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import chomp, ending_of, indent_of, source_lines


@dataclass(frozen=True)
class Ledger:
    deleted: frozenset[int]  # lines of the file
    shifted: frozenset[int]
    added: frozenset[int]  # rows of the snippet
    depths: Mapping[int, int]  # of added rows; one that is missing may stand at any depth
    punctuated: frozenset[int]  # lines at an edit, which may gain or lose a comma
    runs: tuple[tuple[int, ...], ...]  # rows that must stand together, with no other code among them


def ledger_of(reading: Reading) -> Ledger:
    alignment, rendering = reading.alignment, reading.rendering
    source, snippet = alignment.source, alignment.snippet
    runs: list[list[int]] = [[]]
    for gap, choice in zip(alignment.gaps, reading.choices):
        position = gap.lines.start
        inserts = [(insert.position, [row for row in insert.rows if row >= 0]) for insert in choice.inserts]
        for start, rows in [*sorted(inserts, key=lambda insert: insert[1][:1]), (gap.below.line, [gap.below.row])]:
            together = not alignment.is_open(gap) and not choice.jumps
            between = range(position, start)
            touches = start >= position and not any(
                source.is_code(line) and line not in rendering.deleted for line in between
            )
            same_hunk = (
                bool(rows and runs[-1])
                and rows[0] < len(snippet)
                and snippet.hunk_of[rows[0]] == snippet.hunk_of[runs[-1][-1]]
            )
            if not (together or (touches and same_hunk)):
                runs.append([])
            runs[-1] += [row for row in rows if row < len(snippet) and snippet.sign(row) is not Sign.DELETE]
            position = start
    pieces = [piece for group in rendering.pieces.values() for piece in group]
    depths = {piece.row: indent_of(piece.text) for piece in pieces if piece.row in rendering.added}
    punctuated = frozenset(
        piece.line
        for piece in pieces
        if piece.line >= 0 and piece.text.count(",") != source.lines[piece.line].count(",")
    )
    return Ledger(
        rendering.deleted, rendering.shifted, rendering.added, depths, punctuated, tuple(map(tuple, filter(None, runs)))
    )


def _unpunctuated(line: str, source: Source) -> str:
    """The line without its ending or a list's separator, which an edit nearby may add or take."""
    code = lex(line, source.language).code
    head, _, tail = chomp(line).partition(code) if code else ("", "", chomp(line))
    return head + code.rstrip(",;" if source.language.optional_semicolon else ",") + tail


def violation(source: Source, snippet: Snippet, ledger: Ledger, text: str) -> str | None:
    """How the text breaks the promise, or None."""
    if not text.startswith(source.bom):
        return "the byte order mark is gone"
    result = [line for line in source_lines(text.removeprefix(source.bom)) if line.strip()]
    kept = [line for line in range(len(source)) if not source.is_blank(line) and line not in ledger.deleted]
    added = [snippet.lines[row] for row in sorted(ledger.added) if not snippet.is_blank(row)]

    def bare(line: str) -> str:
        return _unpunctuated(line, source).strip()

    expected = Counter(map(bare, [*(source.lines[line] for line in kept), *added]))
    found = Counter(map(bare, result))
    for line in found - expected:
        return f"`{line[:80]}` is in neither the file nor the snippet, or is there too often"
    for line in expected - found:
        return f"`{line[:80]}` would be lost"

    return _altered(source, snippet, ledger, text) or _scattered(source, snippet, ledger, result)


def _altered(source: Source, snippet: Snippet, ledger: Ledger, text: str) -> str | None:
    """The kept lines are there in order, byte for byte, and the others have their depth and the file's ending."""
    result = source_lines(text.removeprefix(source.bom))

    def is_same(line: int, new: str) -> bool:
        old = source.raw[line]
        if ending_of(old) != ending_of(new) and ending_of(old) and ending_of(new):
            return False
        old, new = (_unpunctuated(own, source) if line in ledger.punctuated else chomp(own) for own in (old, new))
        return old.strip() == new.strip() if line in ledger.shifted else old == new

    remaining = iter(result)
    for line in range(len(source)):
        if line not in ledger.deleted and not any(new == source.raw[line] or is_same(line, new) for new in remaining):
            return f"line {line + 1} of the file would move or change"
    if not {ending_of(line) for line in result} <= {"", source.ending, *map(ending_of, source.raw)}:
        return "a new line would not have the file's line ending"
    found = Counter((indent_of(line), lex(line, source.language).key) for line in result)
    wanted = Counter((depth, snippet.keys[row]) for row, depth in ledger.depths.items() if not snippet.is_blank(row))
    wanted.update(
        (source.indents[line], source.keys[line])
        for line in range(len(source))
        if source.keys[line] and line not in ledger.deleted and line not in ledger.shifted
    )
    return next((f"`{key[:80]}` would stand at the wrong depth" for _, key in wanted - found), None)


def _scattered(source: Source, snippet: Snippet, ledger: Ledger, result: list[str]) -> str | None:
    # The file's comments may stand among the snippet's rows.
    comments = {key for key, kind in zip(source.keys, source.kinds) if kind is Kind.COMMENT}
    keys = "".join(f"\n{key}" for line in result if (key := lex(line, source.language).key) not in comments) + "\n"
    for run in ledger.runs:
        own = "".join(f"\n{key}" for row in run if (key := snippet.keys[row]) and key not in comments)
        if f"{own}\n" not in keys:
            return f"the snippet's lines from line {snippet.rows[run[0]].number} on would not stand together"
    return None
