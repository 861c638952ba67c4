"""Checks the promise on a finished text: nothing invented, nothing lost, nothing out of place.

It takes from the aligner only a ledger of which lines go and which rows come, and trusts nothing about the text.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress, repeat
from operator import is_
from typing import NamedTuple

from applier.align.readings import Reading
from applier.errors import Reason, Refused
from applier.snippet.lines import Sign
from applier.snippet.read import Snippet
from applier.syntax.outline import Kind
from applier.syntax.source import Source
from applier.syntax.tokens import lex, lex_all
from applier.text import chomp, ending_of, indent_of, source_lines


class Ledger(NamedTuple):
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


def verified(reading: Reading) -> str:
    if problem := violation(reading.alignment.source, reading.alignment.snippet, ledger_of(reading), reading.text):
        raise Refused(Reason.UNVERIFIED, f"the merge failed its check: {problem}", remedy="Show more context")
    return reading.text


def violation(source: Source, snippet: Snippet, ledger: Ledger, text: str) -> str | None:
    """How the text breaks the promise, or None."""
    if not text.startswith(source.bom):
        return "the byte order mark is gone"
    result = source_lines(text.removeprefix(source.bom))
    # Most lines are the file's own to the byte, and pair off without being read.
    surplus, missing = _unpaired(result, _without(source.raw, ledger.deleted))

    def bare(lines: Iterable[str]) -> Counter[str]:
        return Counter(_unpunctuated(line, source).strip() for line in lines if line.strip())

    expected, found = bare([*missing, *(snippet.lines[row] for row in sorted(ledger.added))]), bare(surplus)
    for line in found - expected:
        return f"`{line[:80]}` is in neither the file nor the snippet, or is there too often"
    for line in expected - found:
        return f"`{line[:80]}` would be lost"
    if (moved := _first_altered(source, ledger, result)) is not None:
        return f"line {moved + 1} of the file would move or change"
    if not _endings(surplus) <= {"", source.ending, *_endings(source.raw)}:
        return "a new line would not have the file's line ending"
    if ledger.shifted:
        surplus, missing = _unpaired(result, _without(source.raw, ledger.deleted | ledger.shifted))
    return _misplaced(source, snippet, ledger, surplus, missing) or _scattered(source, snippet, ledger, result)


def _without(lines: list[str], gone: frozenset[int]) -> list[str]:
    return [line for index, line in enumerate(lines) if index not in gone]


def _unpaired(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    counts = Counter(ours), Counter(theirs)
    differing = {line for line, _ in counts[0].items() ^ counts[1].items()}
    one, other = (Counter({line: own[line] for line in sorted(differing)}) for own in counts)
    return list((one - other).elements()), list((other - one).elements())


def _endings(lines: list[str]) -> set[str]:
    return set(map(ending_of, {line[-2:] for line in lines}))


def _first_altered(source: Source, ledger: Ledger, result: list[str]) -> int | None:
    """The kept lines must be there in order, byte for byte."""

    def is_same(line: int, new: str) -> bool:
        old = source.raw[line]
        if ending_of(old) != ending_of(new) and ending_of(old) and ending_of(new):
            return False
        old, new = (_unpunctuated(own, source) if line in ledger.punctuated else chomp(own) for own in (old, new))
        return old.strip() == new.strip() if line in ledger.shifted else old == new

    remaining, loose = iter(result), ledger.punctuated | ledger.shifted
    unended = [own[-1] for own in (source.raw, result) if own and not ending_of(own[-1])]
    for line, old in enumerate(source.raw):
        if line in loose or (unended and source.lines[line] in unended):
            is_there = line in ledger.deleted or any(new == old or is_same(line, new) for new in remaining)
        else:
            is_there = line in ledger.deleted or old in remaining
        if not is_there:
            return line
    return None


def _misplaced(source: Source, snippet: Snippet, ledger: Ledger, surplus: list[str], missing: list[str]) -> str | None:
    found, wanted = (
        Counter((indent_of(line), key) for line in lines if (key := lex(line, source.language).key))
        for lines in (surplus, missing)
    )
    wanted.update((depth, snippet.keys[row]) for row, depth in ledger.depths.items() if not snippet.is_blank(row))
    return next((f"`{key[:80]}` would stand at the wrong depth" for _, key in wanted - found), None)


def _scattered(source: Source, snippet: Snippet, ledger: Ledger, result: list[str]) -> str | None:
    # The file's comments may stand among the snippet's rows.
    skipped = {"", *compress(source.keys, map(is_, source.kinds, repeat(Kind.COMMENT)))}
    keys = "\n".join(["", *(own.key for own in lex_all(result, source.language) if own.key not in skipped), ""])
    for run in ledger.runs:
        own = "".join(f"\n{key}" for row in run if (key := snippet.keys[row]) not in skipped)
        if f"{own}\n" not in keys:
            return f"the snippet's lines from line {snippet.rows[run[0]].number} on would not stand together"
    return None
