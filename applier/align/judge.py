"""What can only be seen in a whole reading: what it duplicates, strands or leaves without support."""

import re
from collections import Counter
from itertools import takewhile

from applier.align import costs, refusals
from applier.align.plan import BLANK, Alignment, Choice
from applier.align.render import Rendering
from applier.errors import Refused
from applier.snippet.lines import Role, Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD
from applier.text import indent_of

_LABELS = ("case ", "default", "#", "function ")  # may follow a return


class Judge:
    def __init__(self, alignment: Alignment, choices: list[Choice], rendering: Rendering) -> None:
        self._alignment, self._source, self._snippet = alignment, alignment.source, alignment.snippet
        self._choices, self._rendering = choices, rendering
        self._inserted = {
            piece.row: (line, indent_of(piece.text))
            for line, pieces in rendering.pieces.items()
            for piece in pieces
            if piece.line == NO_LINE and piece.row != BLANK and piece.text.strip()
        }
        self._anchors_by_hunk = [
            [anchor for anchor in alignment.anchored if anchor.row in hunk] for hunk in self._snippet.hunks
        ]

    def costs(self) -> dict[str, float]:
        return {
            "idle": costs.IDLE * self._idle_hunks(),
            "named": -costs.NAMED_GAIN * self._named_scopes(),
            "duplicate": costs.DUPLICATE * (self._duplicate_names() + self._repeated_runs()),
            "conflict": costs.EVIDENT * (self._conflict() is not None),
            "unheeded": costs.EVIDENT * bool(self.unheeded()),
            "unbound": costs.DEAD_CODE * self._unbound_variables(),
            "taken": costs.DUPLICATE * self._taken_comments(),
            "lookalike": self._lookalikes(),
            "stray": costs.STRAY * self._stray_edges(),
            "dangling": costs.DANGLING * self._dangling_names(),
            "dead": costs.DEAD_CODE * self._dead_statements(),
        }

    def fault(self) -> Refused | None:
        found = next((choice.fault for choice in self._choices if choice.fault), None)
        return found or self._conflict() or self._unsupported()

    def _edits(self, index: int) -> bool:
        anchors, hunk = self._anchors_by_hunk[index], self._snippet.hunks[index]
        if any(row in self._rendering.added or self._snippet.rows[row].role is Role.REMOVAL for row in hunk):
            return True
        lines = range(anchors[0].line, anchors[-1].line + 2) if anchors else range(0)
        return any(line in self._rendering.deleted or line in self._rendering.shifted for line in lines)

    def unheeded(self) -> list[int]:
        """Definitions that the instruction says to remove, and that the reading keeps out of sight."""
        hints = self._alignment.hints
        definitions = self._source.definitions.items() if hints.removes_something else ()
        return [line for line, found in definitions if self._is_hidden(line) and hints.removes(found.short_name)]

    def _lookalikes(self) -> float:
        """Takes back what anchors in a new-looking block gained: a copy would match as well."""
        anchors, cost = self._alignment.anchors, 0.0
        takes_definition = not self._rendering.deleted.isdisjoint(self._source.definitions)
        for block, prior in anchors.new_blocks.items():
            inside = [anchor for anchor in self._alignment.anchored if anchor.row in block]
            telling = sum(anchor.gain for anchor in inside if anchor.exact and len(anchors.places(anchor.row)) == 1)
            hunk = self._anchors_by_hunk[self._snippet.hunk_of[block.start]]
            header = next(filter(self._snippet.is_code, block))
            wraps = len(hunk) > len(inside) and header in self._inserted and not takes_definition
            kept = telling * (costs.WRAPPED if wraps else costs.COPIED)
            cost += prior + sum(max(anchor.gain, 0) for anchor in inside) - kept if inside else 0
        return cost

    def _stray_edges(self) -> int:
        """Ends of hunks that quote the file word for word, but that the reading would add a second time."""
        anchors, snippet, count = self._alignment.anchors, self._snippet, 0
        for rows in map(snippet.filled, snippet.hunks):
            for side in (rows, rows[::-1]):
                quoted = takewhile(
                    lambda row: (
                        row in self._rendering.added
                        and anchors.places(row)
                        and row not in anchors.new_rows
                        and snippet.sign(row) is Sign.NONE
                    ),
                    side,
                )
                count += any(
                    len(places := anchors.places(row)) == 1
                    and places[0] not in self._rendering.deleted
                    and places[0] not in self._alignment.row_of
                    for row in quoted
                )
                count += bool(side) and self._doubles_its_neighbour(side[0], first=side is rows)
        return count

    def _doubles_its_neighbour(self, row: int, *, first: bool) -> bool:
        if row not in self._inserted or self._snippet.sign(row) is not Sign.NONE:
            return False
        source, (position, depth) = self._source, self._inserted[row]
        outward = range(position - 1, -1, -1) if first else range(position, len(source))
        line = next((line for line in outward if not source.is_blank(line)), NO_LINE)
        return self._is_hidden(line) and (source.keys[line], source.indents[line]) == (self._snippet.keys[row], depth)

    def _idle_hunks(self) -> int:
        """Hunks that neither edit nor show the way to an edit."""
        snippet = self._snippet

        def shows_the_way(index: int) -> bool:
            hunk = snippet.hunks[index]
            rows = snippet.filled(hunk)
            own, following = self._anchors_by_hunk[index], self._anchors_by_hunk[index + 1 : index + 2]
            block = self._source.parents[own[-1].line] if own else NO_LINE
            if (
                block != NO_LINE
                and following
                and following[0]
                and own[-1].line < following[0][0].line <= self._source.ends[block]
            ):
                return True
            return all(snippet.closers[row] for row in rows) or any(
                snippet.ends[row] >= hunk.stop or (snippet.opens(row) and row == rows[-1]) for row in rows
            )

        return sum(not self._edits(index) and not shows_the_way(index) for index in range(len(snippet.hunks)))

    def _named_scopes(self) -> int:
        source, hints = self._source, self._alignment.hints

        def names(line: int) -> set[str]:
            found = (
                source.definitions[up].short_name if up in source.definitions else source.head(up)
                for up in source.ancestors(line)
            )
            return {name.strip("[]# .") for name in found if name}

        scopes = (set().union(*(names(anchor.line) for anchor in anchors)) for anchors in self._anchors_by_hunk)
        return sum(min(2, sum(map(hints.targets, around))) for around in scopes) if hints.instruction else 0

    def _siblings(self, position: int, depth: int) -> list[int]:
        """The file's lines that stay, and share a block with a row inserted here."""
        source = self._source
        above = source.previous_code(position)
        lineage = source.lineage(above) if above != NO_LINE else []
        block = next(
            (
                line
                for line in lineage
                if source.indents[line] < depth
                or (source.language.section and source.parents[line] == NO_LINE and line in source.definitions)
            ),
            NO_LINE,
        )
        lines = range(block + 1, len(source) if block == NO_LINE else source.ends[block] + 1)
        return [
            line
            for line in lines
            if source.parents[line] == block and source.is_code(line) and line not in self._rendering.deleted
        ]

    def _duplicate_names(self) -> int:
        """New definitions, keys and assignments whose name a line that the snippet does not show has too."""
        source, snippet, count = self._source, self._snippet, 0
        for row, (position, depth) in self._inserted.items():
            name = snippet.head(row)
            if (
                not name
                or snippet.parents[row] in self._inserted
                or snippet.sign(row) is Sign.ADD
                or snippet.keys[row].startswith("-")
            ):
                continue
            if any(word not in source.word_counts for word in WORD.findall(name)):
                continue
            rivals = [
                line
                for line in self._siblings(position, depth)
                if line not in self._alignment.row_of and source.head(line) == name
            ]
            in_function = bool(rivals) and any(map(source.is_function, source.ancestors(rivals[0])))
            reassigns = (
                in_function
                and row not in snippet.definitions
                and not source.keys[rivals[0]].startswith(("const ", "let ", "val ", '"'))
            )
            count += bool(rivals) and not reassigns
        return count

    def _repeated_runs(self) -> int:
        """Inserted rows that repeat the lines which a marker keeps right beside them."""
        source, snippet, anchors, count = self._source, self._snippet, self._alignment.anchors, 0
        for insert in (insert for choice in self._choices for insert in choice.inserts):
            rows = [row for row in insert.rows if row != BLANK and not snippet.is_blank(row)]
            strong = [
                row for row in rows if not anchors.is_weak(row) and (row == rows[-1] or not snippet.is_decorator(row))
            ]
            if not strong or snippet.sign(rows[0]) is not Sign.NONE:
                continue
            near = range(max(insert.position - len(rows) - 2, 0), min(insert.position + len(rows) + 2, len(source)))
            kept = {source.keys[line] for line in near if self._is_hidden(line)}
            beside = {
                source.keys[line]
                for line in (source.next_code(insert.position - 1), source.previous_code(insert.position))
                if self._is_hidden(line)
            }

            def echoes(row: int) -> bool:
                outermost = snippet.parents[row] not in rows  # noqa: B023
                telling = snippet.ends[row] == row or snippet.keys[row].startswith("if")
                return telling if outermost else len(anchors.places(row)) == 1 and row not in anchors.new_rows

            imports_again = any(
                heads.is_import(snippet.lexed[row].code)
                and not snippet.indents[row]
                and not snippet.lexed[row].balance
                and any(map(self._is_hidden, anchors.places(row)))
                for row in rows
            )
            count += (
                imports_again
                or all(snippet.keys[row] in kept for row in rows)
                or any(snippet.keys[row] in beside and echoes(row) for row in strong)
            )
        return count

    def _is_hidden(self, line: int) -> bool:
        """Whether a line stays in the result though the snippet does not show it."""
        return line != NO_LINE and line not in self._rendering.deleted and line not in self._alignment.row_of

    def _dangling_names(self) -> int:
        """Definitions that the reading takes away though the result still uses them."""
        source, snippet, rendering = self._source, self._snippet, self._rendering
        gone = {source.definitions[line].short_name for line in rendering.deleted if line in source.definitions
                and snippet.sign(self._alignment.row_of.get(line, 0)) is not Sign.DELETE}  # fmt: skip
        if not gone:
            return 0
        gone -= {
            definition.short_name for line, definition in source.definitions.items() if line not in rendering.deleted
        }
        gone -= {re.split(r"[.:]", name)[-1] for row in rendering.added if (name := snippet.head(row))}
        words = Counter(word for line in range(len(source)) if source.is_code(line) and line not in rendering.deleted
                        for word in WORD.findall(source.lexed[line].bare))  # fmt: skip
        words.update(
            word for row in rendering.added if snippet.is_code(row) for word in WORD.findall(snippet.lexed[row].bare)
        )
        hints = self._alignment.hints
        return min(1, sum(words[name] > 0 and not hints.renames(name) and not hints.removes(name) for name in gone))

    def _unbound_variables(self) -> int:
        """Whether a local's first assignment goes while a line that the snippet does not show still reads it."""
        source, snippet, rendering = self._source, self._snippet, self._rendering
        for line in () if source.language.keyed or source.language.markup else rendering.deleted:
            name = source.head(line) if source.is_code(line) and "=" in source.keys[line] else None
            function = next((up for up in source.ancestors(line) if source.is_function(up)), NO_LINE)
            if not name or not name.isidentifier() or function == NO_LINE or source.lexed[line].code.endswith(","):
                continue
            uses = [
                other
                for other in range(function, source.ends[function] + 1)
                if source.is_code(other) and name in WORD.findall(source.lexed[other].bare)
            ]
            written = any(name in WORD.findall(snippet.lexed[row].bare) for row in rendering.added)
            if uses[:1] == [line] and not written and any(map(self._is_hidden, uses)):
                return 1
        return 0

    def _taken_comments(self) -> int:
        """Comments and decorators that would be parted from their line and given to a new one, or have code put in them."""
        source, snippet, count = self._source, self._snippet, 0
        for anchor in self._alignment.anchored:
            row, line = anchor.row + 1, anchor.line + 1
            leads = source.is_decorator(anchor.line) or source.keys[anchor.line].endswith("*/")
            if leads and row in self._inserted and line < len(source) and snippet.sign(row) is Sign.NONE:
                count += (
                    source.is_code(line)
                    and self._is_hidden(line)
                    and snippet.is_code(row)
                    and not snippet.is_decorator(row)
                )
        inside_comment = (
            row
            for row, (line, _) in self._inserted.items()
            if line < len(source) and source.quoted[line] and not source.is_code(line) and self._is_hidden(line - 1)
        )
        return count + any(not snippet.quoted[row] and snippet.sign(row) is Sign.NONE for row in inside_comment)

    def _dead_statements(self) -> int:
        """Whether a new statement and a kept one meet, and the first of them returns."""
        source, snippet = self._source, self._snippet
        if source.language.keyed or source.language.markup:
            return 0
        for row, (position, depth) in self._inserted.items():
            plain = snippet.is_code(row) and not snippet.closers[row] and snippet.sign(row) is Sign.NONE
            if not plain or snippet.parents[row] in self._inserted:
                continue
            last, below = source.previous_code(position), source.next_code(position - 1)
            lineage = source.lineage(last) if last != NO_LINE else []
            above = next((up for up in lineage if source.indents[up] <= depth and not source.closers[up]), NO_LINE)
            new = snippet.lexed[row].code
            for line, is_above in ((above, True), (below, False)):
                if self._is_hidden(line) and source.indents[line] == depth and not source.closers[line]:
                    first, second = (source.lexed[line].code, new) if is_above else (new, source.lexed[line].code)
                    if heads.is_terminal(first) and not second.startswith(_LABELS):
                        return 1
        return 0

    def _conflict(self) -> Refused | None:
        """Two hunks that want different things of the same lines."""
        alignment, seen = self._alignment, dict[int, int]()
        dropped = alignment.moved | {line for choice in self._choices for line in choice.deleted}
        for anchor in alignment.anchored:
            edits = not anchor.exact or self._snippet.sign(anchor.row) is Sign.DELETE
            earlier = seen.get(anchor.line)
            twice = earlier is not None and (
                edits or earlier in self._rendering.added or self._snippet.sign(earlier) is Sign.DELETE
            )
            if twice or anchor.line in dropped:
                return refusals.overlap(alignment, anchor.row, anchor.line)
            seen[anchor.line] = anchor.row
        firsts = Counter(
            anchors[0].line
            for index, anchors in enumerate(self._anchors_by_hunk)
            if anchors
            and self._edits(index)
            and anchors[0].row == self._snippet.hunks[index].start
            and len(anchors) < len(self._snippet.hunks[index])
        )
        for anchor in alignment.anchored:
            if firsts[anchor.line] > 1:
                return refusals.overlap(alignment, anchor.row, anchor.line)
        spans = sorted(
            (anchors[0].line, anchors[-1].line, anchors[0].row) for anchors in self._anchors_by_hunk if anchors
        )
        for (_, stop, _), (start, end, row) in zip(spans, spans[1:]):
            shared = range(start + 1, min(stop, end) + 1)
            if any(position in shared for position, _ in self._inserted.values()) and not any(
                choice.jumps for choice in self._choices
            ):
                return refusals.overlap(alignment, row, start)
        return None

    def _unsupported(self) -> Refused | None:
        """A hunk that edits on the strength of too little context may be meant for another file."""
        alignment, snippet = self._alignment, self._snippet
        for index, anchors in enumerate(self._anchors_by_hunk):
            if not anchors or not self._edits(index):
                continue
            rows = snippet.filled(snippet.hunks[index])
            strong = [anchor for anchor in anchors if not alignment.anchors.is_weak(anchor.row)]
            shown = any(
                up in alignment.line_of and up not in rows
                for row in (rows[0], rows[-1])
                for up in snippet.ancestors(row)
            )
            loose = [row for row in rows if row not in alignment.line_of and row not in alignment.anchors.new_rows]
            if shown or (not loose and not strong):
                continue
            open_edges = sum(row in loose for row in (rows[0], rows[-1]))
            # Any file of a kind has the same keys, so new values for several of them say little.
            discount = costs.SUPPORT * (len(loose) + sum(not anchor.exact for anchor in strong) > 2)
            support = sum(
                max(anchor.gain - discount * (not anchor.exact and anchor.row not in snippet.definitions), 0)
                for anchor in strong
            ) + 0.5 * (len(anchors) - len(strong))
            if support < costs.SUPPORT + 1.5 * open_edges + 0.25 * min(len(loose), 12) * bool(open_edges):
                return refusals.weak_context(alignment, loose[0] if loose else rows[0])
        return None
