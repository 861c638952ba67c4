"""The file and the snippet, with what is known of each row before any reading."""

import re
from collections import Counter
from functools import cached_property
from itertools import accumulate, takewhile

from applier.align.frames import frame_of
from applier.align.likeness import Likeness
from applier.align.renames import Renames
from applier.patterns import lazy
from applier.snippet.intent import Removal
from applier.snippet.lines import Role, Sign
from applier.snippet.read import Snippet
from applier.syntax.captures import Definition
from applier.syntax.outline import NO_LINE, Kind
from applier.syntax.source import Source
from applier.syntax.tokens import WORD

MOST_PLACES = 24  # a line with more is looked for only near other anchors
_LITERAL = lazy(r"^<|(?:[=:(,\[]|^|\breturn|\bdefault)\s*[{\[]$")
_SAME_START = 0.7  # likeness
_LONG_SECTION = 40  # rows, beyond which a part of a document is no copy of another
_SLOPPY = 25  # rows, in which a careful writer may respell one line on purpose
_SMALL_FILE = 40  # words
_EDGE = 3  # lines of code that count as the start or the end of a text


class Job:
    def __init__(self, source: Source, snippet: Snippet) -> None:
        self.source, self.snippet, self.intent = source, snippet, snippet.intent
        self.likeness = Likeness(source, snippet)
        self.filled = snippet.filled(range(len(snippet)))
        self.blank_rows = {*range(NO_LINE, len(snippet))}.difference(self.filled)  # and the one that only separates
        self.hunk_rows = [snippet.filled(hunk) for hunk in snippet.hunks]
        self.firsts = {rows[0] for rows in self.hunk_rows if rows}
        self.lasts = {rows[-1] for rows in self.hunk_rows if rows}
        self._markers = [0, *accumulate(row.role is Role.MARKER for row in snippet.rows)]
        self._filled = [0, *accumulate(kind is not Kind.BLANK for kind in snippet.kinds)]
        self._new = [0, *accumulate(bool(key and not places) for key, places in zip(snippet.keys, snippet.places))]
        self._named: dict[Removal, list[int]] = {}
        self._namesakes: dict[Definition, list[int]] = {}
        self._homes: dict[str, set[int]] = {}
        self._partial: dict[int, bool] = {}
        self.key_counts = Counter(snippet.keys)
        self.has_markers, self.has_new_rows = self._markers[-1] > 0, self._new[-1] > 0
        self.has_signs = any(row.sign is not Sign.NONE for row in snippet.rows)
        self.whole = {row for row in self.filled if snippet.is_code(row) and snippet.is_whole(row)}
        self.frames = [frame_of(source, snippet, rows) for rows in self.hunk_rows]
        self.framed = [bool(frame and frame.is_exact) for frame in self.frames]  # by hunk

    def markers(self, start: int, stop: int) -> int:
        return self._markers[stop] - self._markers[start]

    def filled_rows(self, start: int, stop: int) -> int:
        return self._filled[stop] - self._filled[start]

    def new_rows(self, start: int, stop: int) -> int:
        """Those that the file has nowhere."""
        return self._new[stop] - self._new[start]

    def quotes_in_hunk(self, row: int) -> int:
        hunk = self.snippet.hunk_at(row)
        return self.filled_rows(hunk.start, hunk.stop) - self.new_rows(hunk.start, hunk.stop)

    def is_quote(self, row: int, line: int) -> bool:
        return self.snippet.keys[row] == self.source.keys[line]

    def has_same_name(self, row: int, line: int) -> bool:
        return self.snippet.head(row) == self.source.head(line) is not None

    def namesakes(self, header: int) -> list[int]:
        """The lines that define what this row defines."""
        if (definition := self.snippet.definitions[header]) not in self._namesakes:
            lines = self.source.defined.get(definition.name, ())
            self._namesakes[definition] = [line for line in lines if self.source.definitions[line] == definition]
        return self._namesakes[definition]

    def has_same_parameters(self, row: int, line: int) -> bool:
        """Then a namesake is no overload."""
        new, old = (key.partition("(")[2].partition(")") for key in (self.snippet.keys[row], self.source.keys[line]))
        return new[:2] == old[:2] and (bool(new[1]) or self.is_quote(row, line))

    def is_misquoted(self, row: int, line: int) -> bool:
        return self.snippet.lines[row].strip().rstrip(",") != self.source.lines[line].strip().rstrip(",")

    def is_unique(self, row: int) -> bool:
        """Whether both texts have the row once."""
        return len(self.snippet.places[row]) == 1 == self.key_counts[self.snippet.keys[row]]

    @cached_property
    def unique_rows(self) -> dict[int, int]:
        """By their lines."""
        return {self.snippet.places[row][0]: row for row in self.filled if self.is_unique(row)}

    def shift(self, row: int, line: int) -> int:
        """The file's indentation less the snippet's. The two ends of the texts have none."""
        indents = self.snippet.indents
        return self.source.indents[line] - indents[row] if 0 <= row < len(indents) else 0

    def is_marked(self, hunk: int) -> bool:
        """Whether it has a marker, or an end of the file, on both sides."""
        rows, frame, source = self.snippet.hunks[hunk], self.frames[hunk], self.source
        if frame is None:
            return False
        starts = self.markers(0, rows.start) or not source.code_count(0, frame.top)
        ends = self.markers(rows.stop, len(self.snippet)) or not source.code_count(frame.bottom + 1, len(source))
        return bool(starts and ends)

    def counterpart(self, header: int, row: int, line: int) -> int:
        """If `row` stands at `line`: the line of the block that the snippet opens at `header`, around that row."""
        source, snippet = self.source, self.snippet
        if header == row:
            return line
        around, key = source.ancestors(line), snippet.keys[header]
        for up in around:
            if source.keys[up] == key:
                return up
        depth = snippet.indents[header] + self.shift(row, line)
        for up in around:
            if source.indents[up] == depth:
                return up
        return NO_LINE

    @cached_property
    def new_definitions(self) -> dict[int, int]:
        """For each row in a definition that the file lacks, the header of the outermost one."""
        snippet, found = self.snippet, dict[int, int]()
        for header in snippet.definitions:
            # Out of its function, a local variable looks like a definition.
            is_local = snippet.indents[header] > 0 and bool(self.source.headed(snippet.definitions[header].name))
            is_old = self.namesakes(header) or (is_local and snippet.definitions[header].kind == "variable")
            if header not in found and snippet.sign(header) is Sign.NONE and not is_old:
                rows = self._block(header)
                # A new banner comment belongs to it too, though a blank line sets it off.
                banner = range(snippet.below_blanks(snippet.previous_code(rows.start) + 1), rows.start)
                is_new = self.new_rows(banner.start, rows.start) > 0 and not self.markers(banner.start, rows.start)
                found |= dict.fromkeys(range(banner.start, rows.stop) if banner and is_new else rows, header)
        return found

    def is_new_body(self, row: int) -> bool:
        """A document's section is no unit: under a new heading the old text may go on."""
        return row in self.new_definitions and row not in self.snippet.definitions and not self.snippet.language.prose

    def is_in_new_definition(self, row: int) -> bool:
        """In one that the snippet shows whole: in its body, or above it in a line as common as `@Override`."""
        header = self.new_definitions.get(row, row)
        return (
            (header < row or (header > row and len(self.snippet.places[row]) > 1))
            and header in self.whole
            and not self.snippet.language.prose
        )

    def is_outside_exact_frame(self, row: int, line: int) -> bool:
        frame = self.frames[self.snippet.hunk_of[row]]
        return frame is not None and frame.is_exact and not frame.top <= line <= frame.bottom

    @cached_property
    def is_careful(self) -> bool:
        """Whether every hunk has an exact frame, and a marker or an end of the file on each side."""
        is_marked = map(self.is_marked, range(len(self.frames)))
        return all(self.framed) and all(is_marked) and not self.snippet.was_reindented

    @property
    def is_careful_with_markers(self) -> bool:
        """A whole file is framed too, but only a writer of markers shows that it knows what leaving code out means."""
        return self.has_markers and self.is_careful and not self.misquotes

    def may_have_ended(self, header: int, row: int) -> bool:
        """A marker before the row may hold the end of a block that the snippet never closes."""
        if not self.markers(header, row):
            return False
        snippet = self.snippet
        needs_closer = snippet.lexed[header].balance > 0 or header not in snippet.definitions
        is_closed = snippet.closes(end := snippet.ends[header]) == header and not snippet.opens(end)
        return needs_closer and (not is_closed or bool(snippet.closers[header]))

    def homes(self, row: int) -> set[int]:
        """The file's definitions that the snippet may show a row in; none if it shows the row in no known one."""
        owner = next((up for up in self.snippet.ancestors(row) if up in self.snippet.definitions), NO_LINE)
        if (
            owner == NO_LINE
            or owner in self.new_definitions
            or (self.may_have_ended(owner, row) and len(self.snippet.places[row]) < 2)
        ):
            return set()
        if (key := self.snippet.keys[owner]) not in self._homes:
            namesakes = self.source.defined.get(self.snippet.definitions[owner].name, [])
            self._homes[key] = set(self.snippet.places[owner] or namesakes)
        return self._homes[key]

    def holds_keys(self, block: int) -> bool:
        """Whether a block of the file is a mapping or a tag, in which a name stands once."""
        source = self.source
        return source.language.keyed or (block != NO_LINE and bool(_LITERAL.search(source.lexed[block].bare)))

    def members(self, header: int, inside: range) -> list[int]:
        snippet = self.snippet
        children = (row for row in inside if snippet.parents[row] == header)
        return [row for row in children if snippet.is_code(row) and not snippet.closers[row]]

    def is_edited(self, row: int) -> bool:
        """Whether its block has a new row or a marker."""
        stop = self.snippet.ends[row] + 1
        return bool(self.new_rows(row, stop) or self.markers(row, stop))

    def is_partial_mapping(self, header: int) -> bool:
        """Whether a block of keys, or the whole of a keyed snippet, shows only members that are new or changed."""
        if header not in self._partial:
            snippet, is_top = self.snippet, header == NO_LINE
            members = self.members(header, range(header + 1, len(snippet) if is_top else snippet.inside_end(header)))
            has_keys = not is_top and not snippet.is_function(header) and all(map(snippet.head, members))
            is_partial = all(map(self.is_edited, members)) or not self.has_new_rows
            self._partial[header] = bool(members) and (snippet.language.keyed or has_keys) and is_partial
        return self._partial[header]

    @cached_property
    def misquoted(self) -> int:
        """How many lines of context the writer spells otherwise than the file does."""
        places = self.snippet.places
        return sum(self.is_misquoted(row, places[row][0]) for row in self.filled if len(places[row]) == 1)

    @property
    def misquotes(self) -> bool:
        return self.snippet.was_reindented or self.misquoted > max(1, len(self.filled) // _SLOPPY)

    @cached_property
    def squeezes(self) -> bool:
        """Whether the writer drops spaces or semicolons from context, which an edit seldom does on purpose."""
        snippet, old = self.snippet, self.source.lexed
        rows = filter(self.is_unique, self.filled if self.has_new_rows and not self.intent.restyles else ())
        quotes = ((snippet.lexed[row].code, old[snippet.places[row][0]].code) for row in rows)
        return any(len(new) < len(" ".join(was.split()).rstrip(",")) for new, was in quotes)

    @cached_property
    def lookalikes(self) -> list[range]:
        """The outermost blocks that may be new, however many of their rows the file has."""
        snippet, found = self.snippet, list[range]()
        for row in self.filled:
            end = snippet.ends[row]
            if (
                end == row
                or (snippet.language.prose and end - row > _LONG_SECTION)
                or (found and row in found[-1])
                or not self.new_rows(row, end + 1)
            ):
                continue
            definition = snippet.definitions.get(row)
            is_known = len(snippet.places[row]) == 1 and snippet.head(row) is not None
            if definition and row not in self.new_definitions:
                may_repeat = definition.kind == "extension" and self.new_rows(row, min(row + 3, end + 1))
                is_known = not may_repeat and (
                    bool(snippet.places[row])
                    or not snippet.language.overloads
                    or any(self.has_same_parameters(row, line) for line in self.namesakes(row))
                )
            elif not definition and snippet.places[row]:
                old_rows = takewhile(lambda inner: not self.new_rows(inner, inner + 1), range(row + 1, end + 1))
                is_quoted = any(map(self.is_unique, old_rows)) and not (
                    self.intent.only_adds and len(snippet.places[row]) > 1
                )
                is_known = is_known or self.markers(row, end) > 0 or is_quoted
            if not is_known and snippet.sign(row) is Sign.NONE and not snippet.closers[row]:
                found.append(self._block(row))
        return found

    def _block(self, header: int) -> range:
        """A comment at the end of a section, which the file has too, heads what follows."""
        snippet, rows = self.snippet, self.snippet.extent(header)
        is_next = not snippet.is_code(rows[-1]) and self.is_unique(rows[-1]) and snippet.language.section
        return range(rows.start, snippet.previous_code(rows.stop) + 1) if is_next else rows

    @cached_property
    def in_lookalike(self) -> set[int]:
        return {row for block in self.lookalikes for row in block}

    @cached_property
    def in_twin_block(self) -> set[int]:
        """The rows inside a whole block with no name, whose header the file has more than once."""
        snippet = self.snippet
        headers = (next(filter(snippet.is_code, block), block.start) for block in self.lookalikes)
        twins = (row for row in headers if row in self.whole and len(snippet.places[row]) > 1)
        return {row for header in twins for row in range(header + 1, snippet.ends[header] + 1)}

    def lines_named(self, removal: Removal) -> list[int]:
        if removal not in self._named:
            self._named[removal] = removal.lines_in(self.source)
        return self._named[removal]

    def is_said_to_move(self, header: int) -> bool:
        """A block with no name of its own is called by the first string in its header, such as a route or an id."""
        definition, quoted = self.snippet.definitions.get(header), re.search('"([^"]+)"', self.snippet.keys[header])
        names = [definition.short_name] if definition else []
        return any(map(self.intent.moves, [*names, *(quoted.groups() if quoted else ())]))

    @cached_property
    def starts_like_file(self) -> bool:
        source, rows = self.source, self.filled[:_EDGE]
        if rows and source.places and self.likeness.of(rows[0], source.below_blanks(0)) > _SAME_START:
            return True
        return any(source.code_count(0, line) < _EDGE for row in rows for line in self._telling_places(row)[:1])

    @cached_property
    def ends_like_file(self) -> bool:
        source, rows = self.source, [row for row in self.filled if not self.snippet.is_weak(row)][-_EDGE:]
        lasts = (line for row in rows for line in self._telling_places(row)[-1:])
        return any(sum(map(source.is_telling, range(line + 1, len(source))[:40])) < _EDGE for line in lasts)

    def _telling_places(self, row: int) -> list[int]:
        return [] if self.snippet.is_weak(row) else self.snippet.places[row]

    @cached_property
    def could_be_a_file(self) -> bool:
        """No markers, and whole statements from the margin on."""
        snippet = self.snippet
        if self.has_markers or not self.filled or snippet.indents[self.filled[0]] or snippet.closers[self.filled[0]]:
            return False
        return snippet.language.markup or not snippet.balance(range(len(snippet)))

    @cached_property
    def coverage(self) -> float:
        """The share of the file's distinct lines that the snippet has."""
        return sum(key in self.source.places for key in self.key_counts) / (len(self.source.places) or 1)

    @cached_property
    def length_share(self) -> float:
        """Of a snippet that could be a file, up to 1."""
        lines = len(self.source) - self.source.kinds.count(Kind.BLANK)
        return self.could_be_a_file * min(len(self.filled) / (lines or 1), 1)

    @cached_property
    def is_whole_file(self) -> bool:
        spans_it = self.length_share >= 0.5 and self.starts_like_file and self.ends_like_file
        return self.could_be_a_file and (self.intent.rewrites_file or spans_it)

    @cached_property
    def renames(self) -> Renames:
        return Renames(self.source, self.snippet, self.rows_using)

    @cached_property
    def _helpers(self) -> dict[str, int]:
        """The headers of the new definitions, by name."""
        return {self.snippet.definitions[row].short_name: row for row in set(self.new_definitions.values())}

    @cached_property
    def helpers_used(self) -> dict[int, set[int]]:
        """By row, the headers of the new definitions that it names."""
        words = {row: WORD.findall(self.snippet.keys[row]) for row in (self.filled if self._helpers else ())}
        used = {row: {self._helpers[word] for word in own if word in self._helpers} for row, own in words.items()}
        return {row: headers for row, headers in used.items() if headers}

    def extracted_by(self, rows: list[int]) -> list[int]:
        """The rows of the new definitions that these rows use: code that they replace may have moved there."""
        if not (headers := {header for row in self.helpers_used.keys() & rows for header in self.helpers_used[row]}):
            return []
        headers.difference_update(map(self.new_definitions.get, rows))  # a definition is no helper of itself
        return [row for header in sorted(headers) for row in range(header, self.snippet.ends[header] + 1)]

    @cached_property
    def rows_using(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row in filter(self.snippet.is_code, self.filled):
            for word in WORD.findall(self.snippet.keys[row]):
                found.setdefault(word, []).append(row)
        return found

    @cached_property
    def unknown_words(self) -> float:
        """The share of the snippet's words that the file lacks. A small file lacks most words, which says little."""
        known = self.source.word_counts
        share = sum(word not in known for word in self.rows_using) / (len(self.rows_using) or 1)
        return share * min(len(known) / _SMALL_FILE, 1)

    @cached_property
    def imported_anew(self) -> set[str]:
        return {name for row in self.snippet.imports for name in self.snippet.imported(row)}

    @cached_property
    def comments(self) -> set[str]:
        """The keys of the lines and rows that are comment."""
        both = (self.source, self.snippet)
        return {key for outline in both for key, kind in zip(outline.keys, outline.kinds) if kind is Kind.COMMENT}

    @cached_property
    def quotes_comments(self) -> bool:
        snippet = self.snippet
        quoted = (row for row in self.filled if snippet.kinds[row] is Kind.COMMENT and snippet.places[row])
        return any(WORD.search(snippet.keys[row]) for row in quoted)
