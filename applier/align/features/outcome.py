"""Facts that only show in what a candidate makes of the file, with the other doubts at their best so far."""

import math
from collections import Counter
from functools import cached_property
from itertools import filterfalse

from applier.align.plan import Anchor, Facts, Plan, facts
from applier.align.rest import Rest
from applier.snippet.intent import stems
from applier.snippet.lines import Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE

_FEW_ROWS = 2
_NEARBY = 12  # lines


class Outcome:
    def __init__(self, plan: Plan, rest: Rest, first: Anchor, last: Anchor) -> None:
        """The doubt lies between the pins `first` and `last`."""
        self.plan, self.rest, self._first, self._last = plan, rest, first, last
        self.job, self.source, self.snippet = plan.job, plan.source, plan.snippet

    def stays(self, line: int) -> bool:
        return line not in self.plan.gone and not self.rest.removes(line)

    def is_hidden(self, line: int) -> bool:
        """Whether it stays with no row to show it."""
        return self.stays(line) and line not in self.plan.row_of and self.rest.row_at(line) is None

    @cached_property
    def lost(self) -> list[int]:
        """Lines of code that go, and do not come again."""
        source, plan, found = self.source, self.plan, list[int]()
        added = Counter(map(self.snippet.keys.__getitem__, plan.added if plan.gone else ()))
        for line in filter(source.is_telling, sorted(filterfalse(self.rest.copies, plan.gone))):
            added[source.keys[line]] -= 1
            if added[source.keys[line]] < 0 and self.snippet.sign(plan.row_of.get(line, NO_LINE)) is Sign.NONE:
                found.append(line)
        return found

    def facts(self) -> Facts:
        plan, source, snippet, intent = self.plan, self.source, self.snippet, self.job.intent
        new_words = set[str]().union(*[stems(snippet.keys[row]) for row in plan.added if self.lost])
        lost_words = {line: stems(source.keys[line]) - new_words for line in self.lost[:200]}
        unframed = [line for line in self._beside_marker() if lost_words.get(line)] if self.lost else []
        is_named = any(not words.isdisjoint(intent.outgoing_stems) for words in lost_words.values())
        balance = sum(snippet.lexed[row].balance for row in plan.added if snippet.is_code(row))
        balance -= sum(source.lexed[line].balance for line in plan.gone if source.is_code(line))
        # In a wrap or an unwrap, one doubt has the block's start and another its end.
        are_pins = self._first.row >= 0 and self._last.row < len(snippet)
        is_half_a_wrap = are_pins and balance * (self.job.shift(*self._first) - self.job.shift(*self._last)) > 0
        shifts = are_pins and self.job.shift(*self._first) != self.job.shift(*self._last)
        is_same_hunk = are_pins and not self.job.markers(self._first.row, self._last.row)
        return facts(
            "result",
            lines_deleted_beside_marker=math.log1p(len(unframed)),
            lines_deleted_beside_marker_with_no_instruction=math.log1p(len(unframed)) * (not intent.instruction),
            lines_deleted_beside_marker_in_a_document=math.log1p(len(unframed)) * source.language.prose,
            lines_deleted_beside_marker_as_asked=math.log1p(len(unframed))
            * (intent.replaces_something or intent.alters),
            deletes_beside_marker_but_only_adds=bool(unframed) and intent.only_adds,
            loses_words_but_only_adds=any(lost_words.values()) and intent.only_adds,
            loses_what_instruction_names=is_named
            and min(_NEARBY / len(self.lost), 1) ** 0.5,  # a long run has any word
            brackets_unbalanced=balance != 0 and not source.language.markup and not is_half_a_wrap,
            brackets_ignore_indentation=shifts
            and is_same_hunk
            and not balance
            and not source.language.offside
            and not source.language.markup,
            idle_hunks=(idle := self._idle_hunks()),
            idle_hunks_though_instruction_removes=idle * intent.removes_something,
            in_named_block=self._named_blocks(),
            hunks_overlap=self.overlap() is not None,
            dead_code=self._has_dead_code(),
        )

    def _beside_marker(self) -> list[int]:
        """Lost lines that do not lie between two pieces of context which can only be the file's own."""
        job, plan, spans = self.job, self.plan, dict[int, list[int]]()
        for row, line in (self._first, *plan.change.anchors):
            is_own = row >= 0 and (row not in job.in_lookalike or (row in job.firsts and job.is_unique(row)))
            if is_own and (job.is_quote(row, line) or job.has_same_name(row, line)):
                # A statement that is restated in full says what becomes of all its lines.
                end = self.source.ends[line] if row in job.whole and not self.source.language.prose else line
                spans.setdefault(self.snippet.hunk_of[row], []).extend((line, end))
        # Where the snippet is read as reaching an end of the file, that end is context too.
        if "edge.code" in plan.change.facts and not self.stays(self.source.next_code(NO_LINE)):
            spans.setdefault(0, []).append(NO_LINE)
        if "edge.code" in plan.change.facts and not self.stays(self.source.previous_code(len(self.source))):
            spans.setdefault(len(job.frames) - 1, []).append(len(self.source))
        framed = [range(min(span), max(span) + 1) for span in spans.values()]
        return [line for line in self.lost if not any(line in lines for lines in framed)]

    def _idle_hunks(self) -> int:
        """Those that change nothing, and show the way to no other."""
        snippet, count = self.snippet, 0
        for hunk, anchors in self.plan.by_hunk.items():
            rows = self.job.hunk_rows[hunk]
            if rows[0] > self._first.row and hunk not in self.plan.edited_hunks and len(anchors) == len(rows):
                is_closing = all(snippet.closers[row] for row in rows)
                count += not (is_closing or snippet.is_path(rows) or not self.source.code_count(0, anchors[0].line))
        return count

    def _named_blocks(self) -> int:
        """For each hunk, up to two blocks around it that the instruction names."""
        source, count = self.source, 0
        for anchors in self.plan.by_hunk.values() if self.job.intent.instruction else ():
            around = {up for anchor in anchors for up in source.ancestors(anchor.line)}
            old = source.definitions
            names = {old[up].short_name if up in old else source.head(up) for up in around}
            count += min(2, sum(self.job.intent.targets(name.strip("[]# .")) for name in names if name))
        return count

    def overlap(self) -> Anchor | None:
        """An anchor in code that another hunk changes too."""
        plan, rest, seen = self.plan, self.rest, dict[int, int]()
        dropped = set(plan.change.deleted)
        for row, line in plan.change.anchors:
            other = seen.get(line, rest.row_at(line))
            is_edited = row in plan.added or other in plan.added or line in plan.deleted
            if line in dropped or rest.removes(line) or (other is not None and is_edited):
                return Anchor(row, line)
            seen[line] = row
        return next((Anchor(at, line) for line in dropped if (at := rest.row_at(line)) is not None), None)

    def _has_dead_code(self) -> bool:
        """A new `return` above an old statement of its block, or a new statement under an old one."""
        source, snippet = self.source, self.snippet
        for row, line in self.plan.versions:
            if heads.is_terminal(snippet.keys[row]) and not heads.is_terminal(source.keys[line]):
                below = source.next_code(source.ends[line])
                is_sibling = below != NO_LINE and source.indents[below] == source.indents[line]
                if is_sibling and self.is_hidden(below) and not source.closers[below]:
                    return True
        for insert in self.plan.change.inserts if len(source) else ():
            rows = [row for row in insert.rows if row >= 0 and snippet.is_code(row)]
            above, below = source.previous_code(insert.position), source.next_code(insert.position - 1)
            if not rows or heads.continues_statement(snippet.lexed[rows[0]].code):
                continue  # no code, or a further branch
            pairs = [(rows[-1], below, snippet.keys[rows[-1]]), (rows[0], above, source.keys[above])]
            for row, line in [(row, line) for row, line, code in pairs if heads.is_terminal(code)]:
                is_sibling = line != NO_LINE and snippet.indents[row] + self.shift_at(row) == source.indents[line]
                closes = source.closers[line] or snippet.closers[row] or source.lexed[line].code.endswith(":")
                is_hidden = self.stays(line) and line not in self.plan.row_of
                if is_sibling and is_hidden and not closes:
                    return True
        return False

    def shift_at(self, row: int) -> int:
        anchors = self.plan.by_hunk.get(self.snippet.hunk_of[row]) or [self._first]
        return self.job.shift(*anchors[0])


def sent_again(outcome: Outcome) -> Facts:
    """Of a deletion by a snippet that has nothing new. The edit may be applied already, and have kept that code."""
    job, intent, plan = outcome.job, outcome.job.intent, outcome.plan
    if job.has_new_rows or job.has_signs or not any(map(outcome.source.keys.__getitem__, plan.gone)):
        return {}
    return facts(
        "again",
        deletion=1,
        by_careful_writer=job.is_careful_with_markers and not plan.change.facts.get("skipped.may_be_sent_again"),
        log_rows=math.log(len(job.filled) or 1) * (not job.is_whole_file),
        log_idle_hunks=math.log1p(
            sum(
                len(rows) > _FEW_ROWS
                for hunk, rows in enumerate(job.hunk_rows)
                if hunk not in plan.edited_hunks and not outcome.rest.edits(hunk)
            )
        ),
        instruction_does_not_remove=bool(intent.instruction) and not intent.removes_something,
        no_instruction_and_a_definition_goes=not intent.instruction and any(map(outcome.source.is_function, plan.gone)),
        instruction_removes_something_else=bool(intent.outgoing_stems)
        and all(intent.outgoing_stems.isdisjoint(stems(outcome.source.keys[line])) for line in plan.gone),
    )


def not_literal(outcome: Outcome, literal: Plan) -> Facts:
    """Of a candidate whose result is not that of the literal reading."""
    job, keys = outcome.job, outcome.source.keys
    loses_more = not {keys[line] for line in outcome.lost} <= {keys[line] for line in literal.gone}
    frames = [job.frames[hunk] for hunk in literal.edited_hunks]
    is_framed = bool(frames) and all(frame and frame.is_exact for frame in frames)
    at_file_edge = any(name.startswith("edge") for name in literal.change.facts)
    return facts(
        "not_literal",
        in_framed_hunks=is_framed and not at_file_edge,
        in_framed_snippet_with_no_marker=is_framed and not at_file_edge and not job.has_markers,
        by_careful_writer_of_several_hunks=job.is_careful and len(job.frames) > 1 and not at_file_edge,
        loses_more_than_careful_writer=job.is_careful and loses_more and not at_file_edge,
        by_careful_writer_who_skips_no_definition=job.is_careful_with_markers
        and not at_file_edge
        and "skipped.definitions" not in literal.change.facts,
        by_careful_writer_at_file_edge=job.is_careful and at_file_edge,
    )
