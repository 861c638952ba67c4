"""Finds what a reading would leave stranded: uses without a definition, dead statements, parted comments."""

import re
from collections import Counter
from itertools import chain

from applier.align.outcome import Outcome
from applier.patterns import lazy
from applier.snippet.lines import Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE, Outline
from applier.syntax.source import Source
from applier.syntax.tokens import WORD

_ONE_NAME = lazy(r"import (?:\w+\.)*(\w+);?")
_LABELS = ("case ", "default", "#", "function ")  # may follow a return
_MANY_NAMES = 50  # to look for one by one
_MANY_IMPORTS = 5  # a few often go one edit ahead of their uses


def _words(outline: Outline, index: int) -> list[str]:
    return WORD.findall(outline.lexed[index].bare) if outline.is_code(index) else []


def _result_words(outcome: Outcome) -> tuple[set[str], set[str]]:
    """Those of the kept lines, and those of the added rows."""
    source = outcome.source
    kept = {word for line in range(len(source)) if line not in outcome.deleted for word in _words(source, line)}
    return kept, {word for row in outcome.added for word in _words(outcome.snippet, row)}


def has_dangling_name(outcome: Outcome) -> bool:
    """Whether a definition goes, unasked, though the result still uses it."""
    source, snippet, alignment = outcome.source, outcome.snippet, outcome.alignment
    unasked = (line for line in outcome.deleted if snippet.sign(alignment.row_of.get(line, NO_LINE)) is not Sign.DELETE)
    gone = {source.definitions[line].short_name for line in unasked if line in source.definitions}
    replaced = (line for line in source.imports if line in outcome.deleted and line in alignment.row_of)
    for line in replaced:
        plain = snippet.sign(alignment.row_of[line]) is Sign.NONE and _ONE_NAME.fullmatch(source.keys[line])
        gone |= {plain[1]} - set(_words(snippet, alignment.row_of[line])) if plain else set()
    gone = {name for name in gone if not alignment.hints.renames(name) and not alignment.hints.removes(name)}
    if not gone:
        return False
    gone -= {found.short_name for line, found in source.definitions.items() if line not in outcome.deleted}
    gone -= {re.split(r"[.:]", name)[-1] for row in outcome.added if (name := snippet.head(row))}
    uses = source.lines_with(gone) if len(gone) < _MANY_NAMES else range(len(source))
    kept = (_words(source, line) for line in uses if line not in outcome.deleted)
    return any(not gone.isdisjoint(words) for words in chain(kept, (_words(snippet, row) for row in outcome.added)))


def has_lost_imports(outcome: Outcome) -> bool:
    """Whether many imports go, unasked, though the result still uses what they bring."""
    source = outcome.source
    gone = [line for line in source.imports if line in outcome.deleted and line not in outcome.alignment.row_of]
    if len(gone) < _MANY_IMPORTS:
        return False
    kept, written = _result_words(outcome)
    imported = {word for line in source.imports if line not in outcome.deleted for word in _words(source, line)}
    unprovided = kept - imported - written
    return sum(not unprovided.isdisjoint(_words(source, line)[1:]) for line in gone) >= _MANY_IMPORTS


def orphaned_neighbours(outcome: Outcome) -> int:
    """Hidden declarations beside a new row, whose last use the edit takes away: the row is their new version."""
    source, snippet = outcome.source, outcome.snippet
    removed = Counter(word for line in outcome.deleted for word in WORD.findall(source.keys[line]))
    written = {word for row in outcome.added for word in WORD.findall(snippet.keys[row])}
    orphans = set[int]()
    for row, (position, depth) in outcome.inserted.items() if removed else ():
        for line in (position - 1, position):
            if 0 <= line < len(source) and outcome.is_hidden(line) and source.indents[line] == depth:
                words = set(_words(source, line)) - written
                last_used = any(removed[word] and source.word_counts[word] == removed[word] + 1 for word in words)
                if last_used and source.keys[line][:5] == snippet.keys[row][:5]:
                    orphans.add(line)
    return len(orphans)


def has_unbound_variable(outcome: Outcome) -> bool:
    """Whether a local's first assignment goes while a hidden line still reads it."""
    source = outcome.source
    for line in () if source.language.keyed or source.language.markup else outcome.deleted:
        name = source.head(line) if "=" in source.keys[line] and not source.lexed[line].code.endswith(",") else None
        function = next((up for up in source.ancestors(line) if source.is_function(up)), NO_LINE)
        if name and name.isidentifier() and function != NO_LINE:
            near = (other for other in range(function, source.ends[function] + 1) if name in source.lines[other])
            uses = [other for other in near if name in _words(source, other)]
            written = any(name in _words(outcome.snippet, row) for row in outcome.added)
            if uses[:1] == [line] and not written and any(map(outcome.is_hidden, uses)):
                return True
    return False


def has_dead_statement(outcome: Outcome) -> bool:
    """Whether a new statement and a hidden one meet, and the first of them returns."""
    source, snippet = outcome.source, outcome.snippet
    for row, (position, depth) in () if source.language.keyed or source.language.markup else outcome.inserted.items():
        plain = snippet.is_code(row) and not snippet.closers[row] and snippet.sign(row) is Sign.NONE
        if not plain or snippet.parents[row] in outcome.inserted:
            continue
        last, below, new = source.previous_code(position), source.next_code(position - 1), snippet.lexed[row].code
        lineage = source.lineage(last) if last != NO_LINE else []
        above = next((up for up in lineage if source.indents[up] <= depth and not source.closers[up]), NO_LINE)
        for line, is_above in ((above, True), (below, False)):
            if outcome.is_hidden(line) and source.indents[line] == depth and not source.closers[line]:
                first, second = (source.lexed[line].code, new) if is_above else (new, source.lexed[line].code)
                ends = heads.is_terminal(first) or (is_above and _every_branch_returns(source, last, depth))
                if ends and not second.startswith(_LABELS):
                    return True
    return False


def _every_branch_returns(source: Source, last: int, depth: int) -> bool:
    """Whether the `if` statement that ends at this line has an `else`, and no way out but by returning."""
    has_else, line = False, source.previous_code(last) if source.closers[last] else last
    while (
        line != NO_LINE and heads.is_terminal(source.lexed[line].code) and source.indents[line] == depth + source.step
    ):
        header = next((up for up in range(line, -1, -1) if source.is_code(up) and source.indents[up] <= depth), 0)
        code = source.lexed[header].code.lstrip("} ")
        if not code.startswith(("else", "elif")):
            return has_else and code.startswith("if")
        has_else, line = has_else or code.rstrip(":{ ") == "else", source.previous_code(header)
    return False


def parted_comments(outcome: Outcome) -> int:
    """Comments and decorators that would be taken from their line for a new one, or have code put in them."""
    source, snippet, count = outcome.source, outcome.snippet, 0
    for row, (line, _) in outcome.inserted.items():
        if not 0 < line < len(source) or snippet.sign(row) is not Sign.NONE or snippet.quoted[row]:
            continue
        if source.quoted[line] and not source.is_code(line) and outcome.is_hidden(line - 1):
            return count + 1
        leads = source.is_decorator(line - 1) or source.keys[line - 1].endswith("*/")
        if leads and outcome.alignment.line_of.get(row - 1) == line - 1:
            is_statement = snippet.is_code(row) and not snippet.is_decorator(row)
            count += is_statement and source.is_code(line) and outcome.is_hidden(line)
    return count
