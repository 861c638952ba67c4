"""The blocks of some lines, by indentation, so that a snippet has them too. Definitions come from a tree."""

import re
from collections import defaultdict
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, compress, count

from applier.patterns import lazy
from applier.syntax import heads
from applier.syntax.captures import Captures, Definition
from applier.syntax.languages import Language
from applier.syntax.tokens import lex_all
from applier.text import indent_of

NO_LINE = -1
_TOP_SECTION = -7  # a level above all six of Markdown's
# These stand at a column of their own, whatever block they are in.
_OUTDENTED = lazy(r"#\s*(?:if|else|elif|endif|pragma|region|endregion|undef)|(?:public|private|protected):$")
_MAY_OPEN = ("{", "(", "[", ":", ">", "do", "then", "else", "begin", "|")
_ALPHANUMERIC = lazy(r"[^\W_]")
_OPENING_WORD = lazy(r"\b(?:do|then|else|begin|do \|.*\|)$")
_KEYWORD_BLOCK = lazy(
    r"(?:local )?(?:def|class|module|function|if|unless|for|while|case|Sub|Module)\b.*[^;}]$|<\w[^>]*$|- \w+:"
    r"|.*(?:=>?|\\)$"
)


class Kind(Enum):
    BLANK = auto()
    COMMENT = auto()  # docstrings too
    CODE = auto()


_CODE, _BLANK = Kind.CODE, Kind.BLANK  # looking a member up on its enum is slow


class Outline:
    """Parallel lists, one item a line. `quoted[i]`: line i starts inside a string or a block comment."""

    def __init__(
        self,
        lines: list[str],
        language: Language,
        kinds: list[Kind],
        quoted: list[bool],
        breaks: frozenset[int] = frozenset(),
    ) -> None:
        """At each of `breaks` lines are missing, so only a block that is plainly open carries on past it."""
        self._breaks = breaks
        self.lines = lines
        self.language = language
        self.kinds = kinds
        self.quoted = quoted
        self.lexed = lex_all(lines, language)
        self.keys = [lexed.key for lexed in self.lexed]
        self.indents = list(map(indent_of, lines))
        self.parents = [NO_LINE] * len(lines)  # a closer's parent is the line that it closes
        self.ends = list(range(len(lines)))  # the last line of the block that each line heads
        self.closers = [False] * len(lines)
        self.definitions: dict[int, Definition] = {}  # by header line, in order
        self.imports: list[int] = []
        self._firsts: dict[int, int] = {}  # of the definitions that start above their header
        self._entries: dict[int, str | None] = {}
        self._ancestors: dict[int, tuple[int, ...]] = {NO_LINE: ()}  # by parent
        self._nest()

    def __len__(self) -> int:
        return len(self.lines)

    def _adopt(self, found: Captures) -> None:
        """Take a tree's definitions. Where indentation ends one too soon, as at a label in C, the tree is right."""
        self.imports = sorted({line for line in found.imports if line < len(self) and not self.quoted[line]})
        headers = sorted(found.definitions.keys() - self.imports)
        self.definitions = {line: found.definitions[line] for line in headers if self.is_code(line)}
        is_flat = self.language.section or self.language.bare_headers  # any line at the margin ends a block there
        for header in reversed(self.definitions):
            lines = found.extents.get(header, range(header, header + 1))
            if lines.start < header:
                self._firsts[header] = lines.start
            last = self.above_blanks(min(lines.stop, len(self))) - 1
            if last > self.ends[header] and self.is_code(last) and not is_flat:
                for line in range(self.ends[header] + 1, last + 1):
                    is_outside = self.parents[line] < header or (line == last and self.closers[line])
                    self.parents[line] = header if is_outside and not self.is_blank(line) else self.parents[line]
                    self.ends[line] = min(self.ends[line], max(line, last - self.closers[last]))
                self._ancestors = {NO_LINE: ()}
                for line in self.lineage(header):
                    self.ends[line] = max(self.ends[line], last)

    def _level(self, index: int) -> int:
        section = self.language.section and re.match(self.language.section, self.lines[index])
        if section and not self.quoted[index]:
            return section[1].count("#") + _TOP_SECTION
        if self.language.flat_statements and not self.indents[index] and self._follows_statement(index):
            return _TOP_SECTION
        # A YAML list may stand at the depth of its key.
        return 2 * self.indents[index] + (self.language.dash_lists and self.lexed[index].code.startswith("- "))

    def _follows_statement(self, index: int) -> bool:
        above = self.previous_code(index)
        is_end = self.lexed[index].code.upper().startswith(("END", "$", ")"))
        return above != NO_LINE and self.lexed[above].code.endswith(";") and not is_end

    def _nest(self) -> None:
        stack: list[int] = []  # the headers of the open blocks
        around: list[int] = []
        is_ruled = self.language.section or self.language.dash_lists
        levels = [self._level(index) for index in range(len(self))] if is_ruled else self.indents
        parents, ends, quoted, lexed = self.parents, self.ends, self.quoted, self.lexed
        blank, comment = Kind.BLANK, Kind.COMMENT
        for index, kind in enumerate(self.kinds):
            if index in self._breaks:
                around = []
                stack = [line for line in stack if ends[line] > line or self._may_open(line)]
                stack = [] if self.language.flat_statements and self._follows_statement(index) else stack
            if kind is blank:
                continue
            code = lexed[index].code
            outdented = code.startswith(("#", "pr", "public:")) and _OUTDENTED.match(code)
            if quoted[index] and kind is comment and index and not self.is_code(index - 1):
                pass  # in the same blocks as the comment's first line
            elif quoted[index] or outdented:
                around = stack[:]
            elif kind is comment:
                around = [line for line in stack if levels[line] < levels[index]]
            else:
                around = self._enter(index, code, levels, stack)
            if around:
                parents[index] = around[-1]
                for line in () if outdented else around:
                    ends[line] = index

    def _enter(self, index: int, code: str, levels: list[int], stack: list[int]) -> list[int]:
        """Update the stack of open blocks for a line of code, and return the blocks around it."""
        level = levels[index]
        closes = self.closers[index] = heads.is_closer(code) and not self.language.prose
        while stack and levels[stack[-1]] > level:
            stack.pop()
        beside = stack[-1] if stack and levels[stack[-1]] == level else NO_LINE
        ends_it = closes and beside != NO_LINE and (self.ends[beside] > beside or self._may_open(beside))
        continues = ends_it or (code == "{" and beside != NO_LINE and self._awaits_brace(index))
        if beside != NO_LINE and not continues:
            stack.pop()
        around = stack[:]
        opens = not closes or self.opens(index) or self.lexed[index].balance > 0 or code == ">" or code[0] == ")"
        if ends_it and not opens:
            stack.pop()
        elif opens and not continues:
            stack.append(index)
        return around

    def _may_open(self, index: int) -> bool:
        lexed = self.lexed[index]
        ruled = self.language.section or self.language.bare_headers
        return self.opens(index) or lexed.balance > 0 or bool(ruled) or bool(_KEYWORD_BLOCK.match(lexed.bare))

    def _awaits_brace(self, index: int) -> bool:
        above = self.previous_code(index)
        return above != NO_LINE and not self.lexed[above].code.endswith((",", ";", "{", "}", "["))

    def is_code(self, index: int) -> bool:
        return self.kinds[index] is _CODE

    def is_blank(self, index: int) -> bool:
        return self.kinds[index] is _BLANK

    def next_code(self, index: int) -> int:
        try:
            return self.kinds.index(Kind.CODE, index + 1)
        except ValueError:
            return NO_LINE

    def previous_code(self, index: int) -> int:
        line = index - 1
        while line >= 0 and self.kinds[line] is not _CODE:
            line -= 1
        return max(line, NO_LINE)

    def next_filled(self, index: int, direction: int) -> int:
        """The nearest line below (1) or above (-1) that is not blank; past the ends, the length or NO_LINE."""
        kinds, index = self.kinds, index + direction
        while 0 <= index < len(kinds) and kinds[index] is _BLANK:
            index += direction
        return index

    def below_blanks(self, position: int) -> int:
        kinds = self.kinds
        while position < len(kinds) and kinds[position] is _BLANK:
            position += 1
        return position

    def is_telling(self, index: int) -> bool:
        """Code that says more than that a block ends."""
        key = self.keys[index]
        return (
            self.kinds[index] is _CODE
            and bool(_ALPHANUMERIC.search(key))
            and not (self.closers[index] and key.isalpha())
        )

    def above_blanks(self, position: int) -> int:
        while position > 0 and self.kinds[position - 1] is _BLANK:
            position -= 1
        return position

    def ancestors(self, index: int) -> tuple[int, ...]:
        """Innermost first."""
        if (found := self._ancestors.get(parent := self.parents[index])) is None:
            lines = [parent]
            while (above := self.parents[lines[-1]]) != NO_LINE:
                lines.append(above)
            found = self._ancestors[parent] = tuple(lines)
        return found

    def lineage(self, index: int) -> list[int]:
        return [index, *self.ancestors(index)]

    def closes(self, index: int) -> int:
        """The header whose block this line closes."""
        header = self.parents[index]
        paired = self.closers[index] and header != NO_LINE and self.indents[header] == self.indents[index]
        return header if paired else NO_LINE

    def inside_end(self, header: int) -> int:
        """The position just after the last line inside a block."""
        end = self.ends[header]
        return end if end > header and self.closes(end) == header else end + 1

    def start(self, index: int) -> int:
        """The first line of the comments and decorators that belong to a line."""
        index = self._firsts.get(index, index)
        while index > 0 and not self.is_blank(above := index - 1):
            header = above if self.is_code(above) and self.indents[above] == self.indents[index] else NO_LINE
            if self.is_code(above) and (self.closers[above] or header == NO_LINE):
                header = next((up for up in self.ancestors(above) if self.indents[up] == self.indents[index]), NO_LINE)
            if header != NO_LINE and header < index and self.is_decorator(header):
                index = header
            elif self.kinds[above] is Kind.COMMENT and not self.is_docstring(above):
                index = above
            else:
                break
        return index

    def is_decorator(self, index: int) -> bool:
        return not self.language.keyed and heads.is_decorator(self.lexed[index].code)

    def is_docstring(self, index: int) -> bool:
        if not self.language.docstrings or self.kinds[index] is not Kind.COMMENT:
            return False
        return self.quoted[index] or not self.keys[index].startswith("#")

    def extent(self, header: int) -> range:
        return range(self.start(header), self.ends[header] + 1)

    def block_key(self, header: int) -> str:
        return " ".join(self.keys[header : self.ends[header] + 1])

    def balance(self, lines: range) -> int:
        return self._depths[lines.stop] - self._depths[lines.start] if lines else 0

    def balanced_at(self, header: int) -> int:
        """The line on which the header's brackets are closed, or else the last of its block."""
        depths = self._depths
        closed = map(depths[header].__ge__, depths[header + 1 : self.ends[header] + 2])
        return next(compress(count(header), closed), self.ends[header])

    @cached_property
    def _depths(self) -> list[int]:
        """The brackets that are open before each line."""
        return [0, *accumulate(own.balance if kind is _CODE else 0 for own, kind in zip(self.lexed, self.kinds))]

    def opens(self, index: int) -> bool:
        """Whether deeper lines must follow this one."""
        bare = self.lexed[index].bare
        if not bare.endswith(_MAY_OPEN):
            return False
        if bare.startswith("<") and bare.endswith(">"):
            return (
                self.is_code(index)
                and "</" not in bare
                and not bare.endswith("/>")
                and not re.match(r"<(?:!|br|hr|img|input|meta|link)", bare)
            )
        by_word = bare.endswith(("do", "then", "else", "begin", "|")) and _OPENING_WORD.search(bare)
        return self.is_code(index) and (bare.endswith(("{", "(", "[", ":")) or bool(by_word))

    @cached_property
    def defined(self) -> dict[str, list[int]]:
        """Header lines by name."""
        names = defaultdict(list)
        for index, definition in self.definitions.items():
            names[definition.name].append(index)
        return dict(names)

    @cached_property
    def _import_lines(self) -> set[int]:
        return set(self.imports)

    def is_import(self, index: int) -> bool:
        return index in self._import_lines

    def imported(self, index: int) -> set[str]:
        """The names that an import brings."""
        return heads.imported_names(" ".join(lexed.code for lexed in self.lexed[index : self.ends[index] + 1]))

    def head(self, index: int) -> str | None:
        """The name that a line defines or assigns."""
        if index in self.definitions:
            return self.definitions[index].name
        if index not in self._entries:
            self._entries[index] = (
                heads.entry_in(self.lexed[index].code, self.language) if self.is_code(index) else None
            )
        return self._entries[index]

    def is_function(self, index: int) -> bool:
        return index in self.definitions and self.definitions[index].is_function
