"""Whether an edit broke the syntax. Some valid files have errors by the grammar, so before is compared with after."""

import re
from bisect import bisect_left
from functools import cached_property

from tree_sitter import Node

from applier.diff import changes
from applier.patterns import lazy
from applier.syntax import parse
from applier.syntax.captures import captures
from applier.syntax.languages import Language
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.text import BOM, bare_lines, margin_of

# Valid only where a definition is: inside a bracket or a string that an edit opened, it is an error.
_STUB = "def _(): ''' a $ ''' " + '""" a $ """'
_BRANCH = lazy(r"\s*#\s*(?:if|el)")  # which may part a statement, as no grammar follows
_MACRO = lazy(r"^\s*#\s*(?:if|el|endif)|\b[A-Z][A-Z\d]*_[A-Z\d_]+\b|\b__\w")


def _error_rows(root: Node, lines: list[str], language: Language) -> list[int]:
    rows = parse.error_rows(root, lines, language) if language.judges_syntax else []
    for part in captures(root, language).embedded if language.embeds else ():
        if part.language.judges_syntax:
            rows += [part.first_row + row for row in parse.error_rows(part.root, part.lines, part.language)]
    return sorted(set(rows))


def _open_branches(text: str) -> int:
    return len(re.findall(r"(?m)^[ \t]*#[ \t]*if", text)) - len(re.findall(r"(?m)^[ \t]*#[ \t]*endif", text))


class SyntaxCheck:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._verdicts: dict[str, int | None] = {source.text: None}

    def new_error(self, text: str) -> int | None:
        """The line, from 1, of an error in `text` that the file did not have."""
        if text not in self._verdicts:
            row = self._new_error_row(text)
            self._verdicts[text] = None if row is None else row + 1
        return self._verdicts[text]

    def is_beyond_doubt(self, text: str) -> bool:
        """Whether a new error is more than a grammar's mistake, or a broken file that is meant, such as a test's."""
        language = self._source.language
        was_sound = self._strictly_valid if language.strict_parser else not self._old_errors
        is_lax = language.lags or (language.lax_files and re.search(language.lax_files, self._source.path))
        return bool(self._source.text and was_sound and not is_lax) or self._unpairs_brackets(text)

    def _unpairs_brackets(self, text: str) -> bool:
        before, after = (own.balance(range(len(own))) for own in (self._source, Source(text, self._source.path)))
        if self._source.language.macros and abs(_open_branches(text)) > abs(_open_branches(self._source.text)):
            return True
        return abs(after) > abs(before)

    @cached_property
    def _strictly_valid(self) -> bool:
        language = self._source.language
        return bool(language.strict_parser) and parse.strict_error_row(self._source.lines, language) is None

    @cached_property
    def _old_errors(self) -> list[int]:
        source = self._source
        return _error_rows(source.tree, source.lines, source.language) if source.tree else []

    def _is_plainly_sound(self, lines: list[str]) -> bool:
        """By a look at little more than what changed. If that fails, the whole text decides."""
        source, language = self._source, self._source.language
        if language.strict_parser:
            return parse.strict_error_row(self._abridged(lines) if language.stubs else lines, language) is None
        if source.parsed is None or self._old_errors or language.embeds or not language.judges_syntax:
            return False
        old = parse.edited(source.parsed, source.lines, lines, changes(source.lines, lines))
        tree = parse.parse_tree(lines, language, old)
        return tree is not None and not parse.error_rows(tree.root_node, lines, language)

    def _abridged(self, lines: list[str]) -> list[str]:
        """Python with a stub for each run of definitions that the edit neither touches nor adjoins."""
        source, kept, position = self._source, list[str](), 0
        for old_start, old_stop, start, stop in [*changes(source.lines, lines), (len(source), 0, 0, 0)]:
            for header in self._headers[bisect_left(self._headers, position) : bisect_left(self._headers, old_start)]:
                end = source.ends[header]
                if header >= position and header < end < source.next_code(end) < old_start:
                    stub = margin_of(source.lines[header]) + _STUB
                    between = source.lines[position:header]
                    kept += [] if kept[-1:] == [stub] and not any(between) else [*between, stub]
                    position = end + 1
            kept += [*source.lines[position:old_start], *lines[start:stop]]
            position = old_stop
        return kept

    @cached_property
    def _headers(self) -> list[int]:
        source = self._source
        return [line for line, definition in source.definitions.items() if definition.kind != "variable"]

    def _new_error_row(self, text: str) -> int | None:
        source, language = self._source, self._source.language
        lines = bare_lines(text.removeprefix(BOM))
        if self._is_plainly_sound(lines):
            return None
        if self._strictly_valid:
            return parse.strict_error_row(lines, source.language)
        changed = changes(source.lines, lines)
        first_change = changed[0][2] if changed else 0
        tree = parse.parse(lines, language) if language.judges_syntax or language.embeds else None
        branches = language.macros and any(
            _BRANCH.match(line) for *_, start, stop in changed for line in lines[start:stop]
        )
        if tree and source.tree and not branches and not self._is_within_an_error(changed):
            errors = _error_rows(tree, lines, language)
            after = self._without_dialect(errors, lines)
            if len(errors) > len(self._old_errors) and len(after) > len(
                self._without_dialect(self._old_errors, source.lines)
            ):
                return next((row for row in after if row >= first_change), after[-1])
            if not errors:
                return None
        # With no grammar, or one that already fails here, brackets are the evidence that is left.
        if language.markup or language.embeds:
            return None
        return first_change if self._unpairs_brackets(text) else None

    def _is_within_an_error(self, changed: list[tuple[int, int, int, int]]) -> bool:
        """Inside text that the grammar has given up on, any line changes the number of errors."""
        nodes = parse.error_nodes(self._source.tree) if self._source.tree else ()
        spans = [(node.start_point[0], node.end_point[0]) for node in nodes]
        return any(
            first < stop and start <= last for first, last in spans if first < last for start, stop, _, _ in changed
        )

    def _without_dialect(self, errors: list[int], lines: list[str]) -> list[int]:
        """Grammars stumble over macros and `#if`. So does the file's own `local void f()` in a new line."""
        source = self._source
        if not source.language.macros:
            return errors
        known = {word for row in self._old_errors if row < len(source) for word in WORD.findall(source.lines[row])[:1]}

        def is_dialect(row: int) -> bool:
            is_near_macro = any(map(_MACRO.search, lines[max(row - 1, 0) : row + 2]))
            return is_near_macro or not known.isdisjoint(WORD.findall("".join(lines[row : row + 1]))[:1])

        return [row for row in errors if not is_dialect(row)]
