"""The file being edited: its bytes as lines, their outline, and an index of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, compress, count, repeat
from operator import contains, is_
from typing import TYPE_CHECKING, TypeVar

from applier.patterns import lazy
from applier.syntax import fragments, parse
from applier.syntax.captures import Captures, captures
from applier.syntax.languages import Language, language_of
from applier.syntax.outline import NO_LINE, Kind, Outline
from applier.syntax.tokens import WORD, lex
from applier.text import BOM, TAB_WIDTH, bare_lines, indent_step, source_lines, usual_ending

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

    from applier.alternatives import Candidate

_Item = TypeVar("_Item")

BLOCK_COMMENTS = {"/*": "*/", "{/*": "*/", "<!--": "-->"}
_BLOCK_STARTS = tuple(BLOCK_COMMENTS)
_WORDS_APART = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256))
_HEREDOC = lazy(r"""<<[-~<]? ?['"\\]?([A-Z_][A-Z_\d]*)\b""")


def kind_of(line: str, language: Language) -> Kind:
    """The kind of a line that does not start inside a string or comment."""
    text = line.strip()
    if not text:
        return Kind.BLANK
    if not text.startswith(language.comments) or text.startswith("#!"):
        return Kind.CODE
    if not text.startswith(_BLOCK_STARTS):
        return Kind.COMMENT
    closer = next(end for start, end in BLOCK_COMMENTS.items() if text.startswith(start))
    return Kind.CODE if text.partition(closer)[2].strip("} ") else Kind.COMMENT


def unclosed_comment(line: str, language: Language) -> str | None:
    """What will end the block comment that the line starts and leaves open."""
    text = line.strip()
    if not text.startswith(_BLOCK_STARTS):
        return None
    ends = (end for start, end in BLOCK_COMMENTS.items() if start in language.comments and text.startswith(start))
    return next((end for end in ends if end not in text), None)


def heredoc_lines(lines: list[str], language: Language) -> set[int]:
    """The bodies of here-documents, each with its closing word."""
    inside: set[int] = set()
    words = [line.strip().rstrip(";,)") for line in lines] if language.heredocs else []
    last = {word: index for index, word in enumerate(words)}
    for index, line in enumerate(lines) if words else ():
        found = index not in inside and kind_of(line, language) is Kind.CODE and _HEREDOC.search(line)
        if found and last.get(found[1], 0) > index:
            inside.update(range(index + 1, words.index(found[1], index + 1) + 1))
    return inside


def starts_docstring(line: str, code_above: str, language: Language) -> bool:
    quoted = language.docstrings and line.strip().lstrip("ru").startswith(('"""', "'''"))
    return quoted and not lex(code_above, language).code.endswith(tuple("(,=[\\+"))


class Source(Outline):
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.bom = BOM if text.startswith(BOM) else ""
        self.raw = source_lines(text.removeprefix(BOM))
        self.ending = usual_ending(self.raw)
        language, lines = language_of(path), bare_lines(text.removeprefix(BOM))
        self.language, self.lines = language, lines  # the tree needs them
        self.captures = captures(self.tree, language) if self.tree else fragments.by_patterns(lines, language)
        super().__init__(lines, language, *self._classify(lines, language))
        self._adopt(self._with_unparsed(self.captures))
        self.places: dict[str, list[int]] = defaultdict(list)
        for index, key in enumerate(self.keys):
            if key:
                self.places[key].append(index)
        self.places = dict(self.places)
        self._using: dict[str, list[int]] = {}
        self._headed: dict[str, list[int]] = {}
        self._code_before = [0, *accumulate(map(is_, self.kinds, repeat(Kind.CODE)))]

    @cached_property
    def parsed(self) -> "Tree | None":
        return parse.parse_tree(self.lines, self.language)

    @cached_property
    def tree(self) -> "Node | None":
        return self.parsed.root_node if self.parsed else None

    def _with_unparsed(self, found: Captures) -> Captures:
        """A syntax error can hide the definitions around it from the tree, so its blocks are parsed one by one."""
        errors = parse.error_nodes(self.tree) if self.tree and not self.language.markup else ()
        lines = {row for node in errors if node.is_error for row in range(node.start_point[0], parse.last_row(node))}
        outermost = {self.lineage(line)[-1] for line in lines if line < len(self) and self.is_code(line)}
        more = fragments.in_blocks(self, outermost - {NO_LINE})
        return Captures(more.definitions | found.definitions, found.extents, found.imports + more.imports)

    def _classify(self, lines: list[str], language: Language) -> tuple[list[Kind], list[bool]]:
        texts, code, blank = list(map(str.strip, lines)), Kind.CODE, Kind.BLANK
        starts = language.comments
        special = {index for index, text in enumerate(texts) if text.startswith(starts)}  # the others need no look
        kinds, quoted = [code if text else blank for text in texts], [False] * len(lines)
        for index in special:
            kinds[index] = kind_of(lines[index], language)
        spans, awaited = self.captures.quoting, None
        for index, line in enumerate(lines):
            if awaited:
                kinds[index], quoted[index] = Kind.COMMENT if line.strip() else Kind.BLANK, True
                awaited = None if awaited in line else awaited
            elif index in special and not quoted[index]:
                awaited = unclosed_comment(line, language)
            if index in spans and not awaited:
                comment, last = spans[index]
                if comment and starts_docstring(line, "", language):
                    kinds[index] = Kind.COMMENT
                inner = Kind.COMMENT if comment or kinds[index] is Kind.COMMENT else Kind.CODE
                for row in range(index + 1, min(last + 1, len(lines))):
                    kinds[row], quoted[row] = inner if lines[row].strip() else Kind.BLANK, True
        for index in heredoc_lines(lines, language):
            kinds[index], quoted[index] = Kind.CODE if lines[index].strip() else Kind.BLANK, True
        return kinds, quoted

    def find(self, line: str) -> list[int]:
        """The lines that mean the same as this one."""
        return self.places.get(lex(line, self.language).key, [])

    def headed(self, name: str) -> list[int]:
        """The lines that define or assign a name."""
        if name in self._headed:
            return self._headed[name]
        word = min(WORD.findall(name), key=self.word_counts.__getitem__, default="")
        lines = compress(count(), map(contains, self.keys, repeat(word))) if word in self.word_counts else ()
        return self._headed.setdefault(name, [line for line in lines if self.head(line) == name])

    def lines_using(self, name: str) -> list[int]:
        """The lines of code that have this word."""
        if name not in self._using:
            lines = compress(count(), map(contains, self.keys, repeat(name))) if name in self.word_counts else ()
            self._using[name] = [line for line in lines if self.is_code(line) and name in WORD.findall(self.keys[line])]
        return self._using[name]

    def code_count(self, start: int, stop: int) -> int:
        return self._code_before[stop] - self._code_before[start] if stop > start else 0

    def _of_code(self, by_line: list[_Item]) -> Iterator[_Item]:
        return compress(by_line, map(is_, self.kinds, repeat(Kind.CODE)))

    @cached_property
    def holders_of_functions(self) -> dict[int, int]:
        """By each block that has any, their depth."""
        functions = filter(self.is_function, self.definitions)
        return {self.parents[line]: self.indents[line] for line in functions if self.parents[line] != NO_LINE}

    @cached_property
    def last_definition(self) -> int:
        """Of the outermost. A variable counts only if it is long, and there is nothing else."""
        outermost = (line for line in self.definitions if self.parents[line] == NO_LINE)
        found = [line for line in outermost if self.ends[line] > line or self.is_function(line)]
        return max([line for line in found if self.definitions[line].kind != "variable"] or found, default=NO_LINE)

    @cached_property
    def has_trailing_commas(self) -> bool:
        return bool(re.search(r",\s*[}\]]", self.text))

    @cached_property
    def initials(self) -> set[str]:
        return {line[:1] for line in self.lines}

    @cached_property
    def uses_tabs(self) -> bool:
        margins = Counter([line[0] for line in self._of_code(self.lines)])
        return margins["\t"] > margins[" "] or (self.language.tabs and not margins[" "])

    @cached_property
    def step(self) -> int:
        """Columns from one level of indentation to the next."""
        indents = list(self._of_code(self.indents))
        return TAB_WIDTH if self.uses_tabs else indent_step(indents) or 4

    @cached_property
    def word_counts(self) -> Counter[str]:
        data = self.text.encode(errors="surrogatepass").translate(_WORDS_APART)  # much faster than a pattern
        counts = Counter(data.decode(errors="surrogatepass").split())
        for mixed in [] if self.text.isascii() else [own for own in counts if not own.isascii()]:
            counts.update(WORD.findall(mixed) * counts.pop(mixed))
        return counts

    def candidate(self, index: int) -> "Candidate":
        from applier.alternatives import Candidate  # a dataclass, which is slow to import

        names = [name for line in self.ancestors(index) if (name := self.head(line))]
        return Candidate(index + 1, self.lines[index].strip()[:200], " > ".join(reversed(names)) or None)
