"""The depth of each new row, and how far the file's own lines shift."""

from collections.abc import Container
from itertools import pairwise

from applier.align.plan import BLANK, Plan
from applier.align.wraps import wraps
from applier.snippet.lines import Sign
from applier.syntax.outline import NO_LINE


class Indentation:
    """A quoted line keeps its place in its block, however it is quoted, but in the hunks that are `as_written`."""

    def __init__(self, plan: Plan, as_written: Container[int] = ()) -> None:
        self._plan, self._source, self._snippet = plan, plan.source, plan.snippet
        self.depths: dict[int, int] = {}  # by row
        self.shifts: dict[int, int] = {}  # by line of the file
        self.bases: dict[int, int] = {}  # by hunk: its shift as a whole
        floating = (insert for insert in plan.change.inserts if insert.depth is not None)
        placed = {next(row for row in rows if row != BLANK): depth or 0 for _, rows, depth in floating}
        base = 0
        for hunk, rows in enumerate(plan.job.hunk_rows):
            if rows:
                base = self.bases[hunk] = self._base(hunk, rows, base)
                self._indent_hunk(rows, base, placed, as_written=hunk in as_written)
        for header, lines in wraps(plan):
            self._wrap(header, lines or range(0))
        for (_, above), (_, below) in pairwise(plan.change.anchors):
            if self.shifts[above] == self.shifts[below] != 0:
                self.shifts = dict.fromkeys(range(above + 1, below), self.shifts[above]) | self.shifts
        self._carry_into_blocks()

    def _is_altered(self, row: int) -> bool:
        line = self._plan.line_of.get(row)
        return line is None or bool(self.shifts.get(line))

    def _base(self, hunk: int, rows: list[int], carried: int) -> int:
        source, snippet, job, line_of = self._source, self._snippet, self._plan.job, self._plan.line_of
        solid = [row for row in rows if not snippet.quoted[row]] or rows
        anchored = [row for row in solid if row in line_of and not source.quoted[line_of[row]]]
        if not anchored or any(self._is_altered(up) and up in self.depths for up in snippet.ancestors(rows[0])):
            return carried
        if hunk and source.parents[line_of[anchored[0]]] in self._plan.deleted:  # the far end of an unwrap
            return carried
        is_exact = job.framed[hunk] and not job.shift(anchored[0], line_of[anchored[0]])
        if is_exact or job.is_whole_file or (job.intent.reindents and snippet.indents[rows[0]]):
            return 0
        if len(anchored) > 2 and sum(not job.shift(row, line_of[row]) for row in anchored) > len(anchored) * 2 / 3:
            return 0
        top = min(snippet.indents[row] for row in anchored)
        shift = min(job.shift(row, line_of[row]) for row in anchored if snippet.indents[row] == top)
        wrappers = [up for up in snippet.ancestors(anchored[0]) if up >= rows[0]]
        if not wrappers or snippet.indents[wrappers[-1]] >= top or snippet.sign(wrappers[-1]) is not Sign.NONE:
            return shift
        return carried if shift <= carried else source.indents[line_of[anchored[0]]] - snippet.indents[wrappers[-1]]

    def _indent_hunk(self, rows: list[int], base: int, placed: dict[int, int], *, as_written: bool) -> None:
        source, snippet, line_of = self._source, self._snippet, self._plan.line_of
        stack: list[tuple[int, int]] = []  # (the snippet's indentation, its shift) of the rows that lead here
        for row in rows:
            indent = snippet.indents[row]
            while stack and stack[-1][0] > indent and not snippet.quoted[row]:
                stack.pop()
            shift = placed[row] - indent if row in placed else stack[-1][1] if stack else base
            depth = indent + shift
            if row in line_of:
                depth = depth if as_written else self._anchored_depth(row, rows[0], depth)
                self.shifts[line_of[row]] = depth - source.indents[line_of[row]]
            self.depths[row] = depth
            if snippet.is_code(row) and not snippet.quoted[row] and not snippet.lexed[row].code.startswith("#"):
                stack.append((indent, depth - indent))
            elif row in placed:
                base = shift

    def _anchored_depth(self, row: int, first: int, as_written: int) -> int:
        source, snippet, plan = self._source, self._snippet, self._plan
        line, parent = plan.line_of[row], snippet.parents[row]
        old_parent, depth = source.parents[line], source.indents[line]
        if snippet.sign(row) is not Sign.NONE:
            return depth
        if source.quoted[line] and source.is_code(line):
            # Spaces in a string are data: they change only where the snippet is not shifted.
            unshifted = as_written == snippet.indents[row] > 0
            if unshifted or not source.language.offside:
                return as_written if unshifted else depth
        if row != first and row in plan.added and row not in plan.change.breaks:
            return as_written
        if parent != NO_LINE and plan.line_of.get(parent) == old_parent:
            return depth + self.shifts.get(old_parent, 0)
        return as_written if self._changes_block(row, first) else depth

    def _changes_block(self, row: int, first: int) -> bool:
        """For a row whose header in the snippet is not its header in the file: whether that is meant."""
        source, snippet, plan = self._source, self._snippet, self._plan
        line, parent = plan.line_of[row], snippet.parents[row]
        old_parent = source.parents[line]
        old_header = plan.row_of.get(old_parent, NO_LINE)
        old_parent_moves = old_parent in plan.deleted or self.shifts.get(old_parent)
        if old_parent_moves or (parent != NO_LINE and self._is_altered(parent)):
            return True
        if not source.is_code(line):
            return False
        shows_neither = parent == old_header == NO_LINE and not source.language.markup and row != first
        if source.language.offside and (parent >= first or first <= old_header < row or shows_neither):
            return True
        end = NO_LINE if old_header == NO_LINE else snippet.ends[old_header]
        closed_sooner = NO_LINE < end < row and snippet.closes(end) != NO_LINE
        return closed_sooner or (parent >= first and not plan.deleted.isdisjoint(range(plan.line_of[parent], line)))

    def _wrap(self, header: int, lines: range) -> None:
        source, line_of = self._source, self._plan.line_of
        shown = [line_of[row] for row in range(header, self._snippet.hunk_at(header).stop) if row in line_of]
        depths = [source.indents[line] for line in lines if not source.is_blank(line) and not source.quoted[line]]
        shift = self.shifts[shown[-1]] if shown else self.depths[header] + source.step - min(depths, default=0)
        for line in lines:
            self.shifts.setdefault(line, shift)

    def _carry_into_blocks(self) -> None:
        """Lines under a marker follow their header, or their shown siblings where the header is gone."""
        source = self._source
        for header, shift in sorted(self.shifts.items(), reverse=True):
            block = source.parents[header] if source.parents[header] in self._plan.deleted else header
            for line in range(block + 1, source.ends[block] + 1) if shift else ():
                self.shifts.setdefault(line, shift)
