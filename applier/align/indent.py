"""The depth of each row in the result, and how far the file's own lines shift."""

from bisect import bisect_left

from applier.align.plan import BLANK, Alignment, Choice
from applier.snippet.lines import Sign
from applier.syntax.outline import NO_LINE


class Indentation:
    def __init__(self, alignment: Alignment, choices: list[Choice], deleted: set[int]) -> None:
        self._alignment, self._source, self._snippet = alignment, alignment.source, alignment.snippet
        self._deleted = deleted
        self.depths: dict[int, int] = {}  # by row
        self.shifts: dict[int, int] = {}  # by line of the file
        placed = {
            next(row for row in insert.rows if row != BLANK): insert.indent
            for choice in choices
            for insert in choice.inserts
            if insert.indent is not None
        }
        base = 0
        for hunk in self._snippet.hunks:
            if rows := self._snippet.filled(hunk):
                base = self._base(rows, base)
                self._indent_hunk(rows, base, placed)
        for header, lines in (wrap for choice in choices for wrap in choice.wraps):
            self._wrap(header, lines)
        for gap in alignment.gaps[1:-1]:
            if self.shifts[gap.above.line] == self.shifts[gap.below.line] != 0:
                self.shifts = dict.fromkeys(gap.lines, self.shifts[gap.above.line]) | self.shifts
        self._carry_into_blocks()

    def _is_altered(self, row: int) -> bool:
        line = self._alignment.line_of.get(row)
        return line is None or bool(self.shifts.get(line))

    def _base(self, rows: list[int], carried: int) -> int:
        """The shift of the hunk as a whole."""
        source, snippet, line_of = self._source, self._snippet, self._alignment.line_of
        solid = [row for row in rows if not snippet.quoted[row]] or rows
        anchored = [row for row in solid if row in line_of and not source.quoted[line_of[row]]]
        if not anchored or any(self._is_altered(up) and up in self.depths for up in snippet.ancestors(rows[0])):
            return carried
        top = min(snippet.indents[row] for row in anchored)
        shift = min(source.indents[line_of[row]] - top for row in anchored if snippet.indents[row] == top)
        wrappers = [up for up in snippet.ancestors(anchored[0]) if up in rows]
        if not wrappers or snippet.indents[wrappers[-1]] >= top or snippet.sign(wrappers[-1]) is not Sign.NONE:
            return shift
        return carried if shift <= carried else source.indents[line_of[anchored[0]]] - snippet.indents[wrappers[-1]]

    def _indent_hunk(self, rows: list[int], base: int, placed: dict[int, int]) -> None:
        source, snippet, line_of = self._source, self._snippet, self._alignment.line_of
        stack: list[tuple[int, int]] = []  # (the snippet's indentation, its shift) of the rows that lead here
        for row in rows:
            own = snippet.indents[row]
            while stack and stack[-1][0] > own and not snippet.quoted[row]:
                stack.pop()
            shift = placed[row] - own if row in placed else stack[-1][1] if stack else base
            if row in line_of:
                depth = self._anchored_depth(row, rows, own + shift)
                self.shifts[line_of[row]] = depth - source.indents[line_of[row]]
            else:
                depth = own + shift
            self.depths[row] = depth
            if snippet.is_code(row) and not snippet.quoted[row] and not snippet.lexed[row].code.startswith("#"):
                stack.append((own, depth - own))
            elif row in placed:
                base = shift

    def _anchored_depth(self, row: int, hunk: list[int], as_written: int) -> int:
        """A line keeps its place in its block, however it is quoted, unless the snippet gives it another block."""
        source, snippet, alignment = self._source, self._snippet, self._alignment
        line, parent = alignment.line_of[row], snippet.parents[row]
        old_parent, depth = source.parents[line], source.indents[line]
        if snippet.sign(row) is not Sign.NONE:
            return depth
        if source.quoted[line] and source.is_code(line):
            # Spaces in a string are data: they change only where the snippet is not shifted.
            unshifted = as_written == snippet.indents[row] > 0
            if unshifted or not source.language.offside:
                return as_written if unshifted else depth
        above = hunk[bisect_left(hunk, row) - 1]
        retyped = (snippet.keys[own] != source.keys[alignment.line_of[own]] for own in (row, above))
        if row != hunk[0] and (self._is_altered(above) or any(retyped)):
            return as_written  # at an edit, a new depth is part of it
        if parent != NO_LINE and alignment.line_of.get(parent) == old_parent:
            return depth + self.shifts.get(old_parent, 0)
        return as_written if self._changes_block(row, hunk) else depth

    def _changes_block(self, row: int, hunk: list[int]) -> bool:
        """For a row whose header in the snippet is not its header in the file: whether that is meant."""
        source, snippet, alignment = self._source, self._snippet, self._alignment
        line, parent = alignment.line_of[row], snippet.parents[row]
        old_parent = source.parents[line]
        old_header = alignment.row_of.get(old_parent)
        if (
            (parent != NO_LINE and self._is_altered(parent))
            or old_parent in self._deleted
            or self.shifts.get(old_parent)
        ):
            return True
        if not source.is_code(line):
            return False
        if source.language.offside:
            shows_neither = parent == NO_LINE and old_header is None and not source.language.markup
            if parent in hunk or old_header in hunk or (shows_neither and row != hunk[0]):
                return True
        end = NO_LINE if old_header is None else snippet.ends[old_header]
        closed_sooner = NO_LINE < end < row and snippet.closes(end) != NO_LINE
        return closed_sooner or (
            parent in hunk and not self._deleted.isdisjoint(range(alignment.line_of[parent], line))
        )

    def _wrap(self, header: int, lines: range) -> None:
        source, snippet = self._source, self._snippet
        inside = [
            line
            for line, row in self._alignment.row_of.items()
            if header < row and line < lines.start and header in snippet.ancestors(row)
        ]
        if inside:
            shift = self.shifts[max(inside)]
        else:
            depth = min(
                (source.indents[line] for line in lines if not source.is_blank(line) and not source.quoted[line]),
                default=0,
            )
            shift = self.depths[header] + source.step - depth
        for line in lines:
            self.shifts.setdefault(line, shift)

    def _carry_into_blocks(self) -> None:
        """Lines under a marker follow their header, or their shown siblings where the header is gone."""
        source = self._source
        for header, shift in sorted(self.shifts.items(), reverse=True):
            block = source.parents[header] if source.parents[header] in self._deleted else header
            if shift:
                for line in range(block + 1, source.ends[block] + 1):
                    self.shifts.setdefault(line, shift)
