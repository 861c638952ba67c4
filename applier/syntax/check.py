"""Whether an edit broke the syntax. Some valid files have errors by the grammar, so before is compared with after."""

from bisect import bisect_left
from functools import cached_property

from applier.diff import changes
from applier.syntax import parse
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.text import BOM, bare_lines, margin_of

# Valid only where a definition is: inside a bracket or a string that an edit opened, it is an error.
_STUB = "def _(): ''' a $ ''' " + '""" a $ """'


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

    @cached_property
    def _strictly_valid(self) -> bool:
        language = self._source.language
        return parse.has_strict_parser(language) and parse.strict_error_row(self._source.lines, language) is None

    @cached_property
    def _old_errors(self) -> list[int]:
        source = self._source
        return parse.error_rows(source.tree, source.lines, source.language) if source.tree else []

    def _is_plainly_sound(self, lines: list[str]) -> bool:
        """By a look at little more than what changed. If that fails, the whole text decides."""
        source, language = self._source, self._source.language
        if parse.has_strict_parser(language):
            return (
                parse.strict_error_row(self._abridged(lines) if language.name == "python" else lines, language) is None
            )
        if source.parsed is None or self._old_errors:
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
        return [line for line in source.definitions if source.keys[line].startswith(("def ", "class ", "async def "))]

    def _new_error_row(self, text: str) -> int | None:
        source = self._source
        lines = bare_lines(text.removeprefix(BOM))
        if self._is_plainly_sound(lines):
            return None
        if self._strictly_valid:
            return parse.strict_error_row(lines, source.language)
        first_change = next((row for row, pair in enumerate(zip(lines, source.lines)) if pair[0] != pair[1]), 0)
        tree = parse.parse(lines, source.language)
        if tree and source.tree:
            before = self._old_errors
            after = self._without_dialect(parse.error_rows(tree, lines, source.language), lines)
            if len(after) > len(before):
                return next((row for row in after if row >= first_change), after[-1])
            if not before:
                return None
        # With no grammar, or one that already fails on the file, brackets are the evidence that is left.
        if source.language.markup:
            return None
        result = Source(text, source.path)
        before_balance, after_balance = source.balance(range(len(source))), result.balance(range(len(result)))
        return first_change if abs(after_balance) > abs(before_balance) else None

    def _without_dialect(self, errors: list[int], lines: list[str]) -> list[int]:
        """A macro that the grammar stumbles on in the file, as in `local void f()`, is no error in a new line."""
        source = self._source
        if source.language.name not in ("c", "cpp"):
            return errors
        known = {word for row in self._old_errors if row < len(source) for word in WORD.findall(source.lines[row])[:1]}

        def is_known(line: str) -> bool:
            return not source.find(line) and not known.isdisjoint(WORD.findall(line)[:1])

        return [row for row in errors if row >= len(lines) or not is_known(lines[row])]
