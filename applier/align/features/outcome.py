"""Facts that only show in what a candidate makes of the file, with the other doubts at their best so far."""

import math
from collections import Counter
from functools import cached_property

from applier.align.job import Job
from applier.align.plan import Anchor, Facts, Plan, facts
from applier.snippet.intent import stems
from applier.snippet.lines import Sign
from applier.syntax import heads
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD

_MOST_NAMES = 30
_NEARBY = 12  # lines
_TOP = 4  # lines, in which a manifest has its own name
_ODDITIES = ("function_doubled", "key_doubled", "used_definition_deleted", "deletes_beside_marker_but_only_adds")


class Rest:
    """What the other doubts do: a whole draft, less one doubt's part of it."""

    def __init__(self, draft: Plan, part: Plan | None = None) -> None:
        self.gone = draft.gone - part.gone if part else draft.gone
        self.added = draft.added - part.added if part else draft.added
        self._draft, self._part = draft, part

    def row_at(self, line: int) -> int | None:
        row = self._draft.row_of.get(line)
        return None if self._part and row in self._part.line_of else row

    @cached_property
    def added_names(self) -> set[str | None]:
        return set(map(self._draft.snippet.head, self.added))


class Outcome:
    def __init__(self, plan: Plan, rest: Rest, first: Anchor, last: Anchor) -> None:
        """The doubt lies between the pins `first` and `last`."""
        self.plan, self.rest, self._first, self._last = plan, rest, first, last
        self.job, self.source, self.snippet = plan.job, plan.source, plan.snippet

    def stays(self, line: int) -> bool:
        return line not in self.plan.gone and line not in self.rest.gone

    @cached_property
    def lost(self) -> list[int]:
        """Lines of code that go, and do not come again."""
        source, plan, found = self.source, self.plan, list[int]()
        added = Counter(self.snippet.keys[row] for row in plan.added)
        for line in filter(source.is_telling, sorted(plan.gone)):
            added[source.keys[line]] -= 1
            if added[source.keys[line]] < 0 and self.snippet.sign(plan.row_of.get(line, NO_LINE)) is Sign.NONE:
                found.append(line)
        return found

    def facts(self) -> Facts:
        plan, source, snippet, intent = self.plan, self.source, self.snippet, self.job.intent
        new_words = stems(" ".join(snippet.keys[row] for row in plan.added)) if self.lost else set()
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
            deletes_beside_marker_but_only_adds=bool(unframed) and intent.only_adds,
            loses_words_but_only_adds=any(lost_words.values()) and intent.only_adds,
            loses_what_instruction_names=is_named,
            brackets_unbalanced=balance != 0 and not source.language.markup and not is_half_a_wrap,
            brackets_follow_indentation=is_half_a_wrap and not source.language.markup,
            brackets_ignore_indentation=shifts
            and is_same_hunk
            and not balance
            and not source.language.offside
            and not source.language.markup,
            unused_import_deleted=self._deletes_unused_import(),
            idle_hunks=self._idle_hunks(),
            in_named_block=self._named_blocks(),
            words_known_in_block=self._known_words(),
            hunks_overlap=self.overlap() is not None,
            dead_code=self._has_dead_code(),
            **self._doubles(),
            **({} if self.job.is_whole_file else self._names()),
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
        return [line for line in self.lost if not any(min(span) <= line <= max(span) for span in spans.values())]

    def _idle_hunks(self) -> int:
        """Those that change nothing, and show the way to no other."""
        snippet, count = self.snippet, 0
        for hunk, anchors in self.plan.by_hunk.items():
            rows = self.job.hunk_rows[hunk]
            if rows[0] > self._first.row and hunk not in self.plan.edited_hunks and len(anchors) == len(rows):
                is_closing = all(snippet.closers[row] for row in rows)
                count += not (is_closing or snippet.is_path(rows) or anchors[0].line == 0)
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

    def _known_words(self) -> float:
        """Of the rarer words in the new rows, the share that the block around them has: it tells twin places apart."""
        plan, source = self.plan, self.source
        rows = sorted(plan.added)[:_NEARBY]
        places = [plan.position_of.get(row, plan.line_of.get(row, 0)) for row in rows]
        blocks = {self.job.block_around(min(line, len(source) - 1)) for line in places} if len(source) else set()
        words = {word for row in rows for word in WORD.findall(self.snippet.keys[row]) if source.word_counts[word]}
        known = [word for word in words if any(word in own for own in blocks)]
        return sum(source.word_counts[word] ** -0.5 for word in known) / math.sqrt(len(words) or 1)

    def overlap(self) -> Anchor | None:
        """An anchor in code that another hunk changes too."""
        plan, rest, seen = self.plan, self.rest, dict[int, int]()
        dropped = set(plan.change.deleted)
        for row, line in plan.change.anchors:
            other = seen.get(line, rest.row_at(line))
            is_edited = row in plan.added or other in plan.added or line in plan.deleted
            if line in dropped or line in rest.gone or (other is not None and is_edited):
                return Anchor(row, line)
            seen[line] = row
        return next((Anchor(at, line) for line in dropped if (at := rest.row_at(line)) is not None), None)

    def _has_dead_code(self) -> bool:
        """A new `return` above an old statement of its block, or a new statement under an old one."""
        source, snippet = self.source, self.snippet
        for row, line in self.plan.versions:
            below = source.next_code(source.ends[line])
            is_hidden = (
                below != NO_LINE
                and self.stays(below)
                and below not in self.plan.row_of
                and self.rest.row_at(below) is None
            )
            is_sibling = is_hidden and source.indents[below] == source.indents[line] and not source.closers[below]
            if is_sibling and heads.is_terminal(snippet.keys[row]) and not heads.is_terminal(source.keys[line]):
                return True
        for insert in self.plan.change.inserts if len(source) else ():
            rows = [row for row in insert.rows if row >= 0 and snippet.is_code(row)]
            above, below = source.previous_code(insert.position), source.next_code(insert.position - 1)
            pairs = [(rows[-1], below, snippet.keys[rows[-1]]), (rows[0], above, source.keys[above])] if rows else []
            for row, line, code in pairs:
                is_sibling = line != NO_LINE and snippet.indents[row] + self._shift_at(row) == source.indents[line]
                closes = source.closers[line] or snippet.closers[row] or source.lexed[line].code.endswith(":")
                is_hidden = self.stays(line) and line not in self.plan.row_of
                if is_sibling and is_hidden and not closes and heads.is_terminal(code):
                    return True
        return False

    def _shift_at(self, row: int) -> int:
        anchors = self.plan.by_hunk.get(self.snippet.hunk_of[row]) or [self._first]
        return self.job.shift(*anchors[0])

    def _doubles(self) -> dict[str, float]:
        job, plan, source, snippet = self.job, self.plan, self.source, self.snippet
        definitions = keys = imports = copies = edges = wrapped = unique = names = declared = assigned = docstrings = 0
        for row, position in plan.position_of.items():
            kept = [line for line in snippet.places[row][:_MOST_NAMES] if self.stays(line) and line not in plan.row_of]
            if not snippet.is_weak(row) and row not in job.new_definitions and snippet.parents[row] in plan.added:
                wrapped += source.next_code(position - 1) in kept
            is_outermost = snippet.parents[row] not in plan.position_of
            if (
                kept
                and is_outermost
                and job.is_unique(row)
                and snippet.sign(row) is Sign.NONE
                and row not in job.new_definitions
            ):
                unique += 1
            if snippet.is_docstring(row) and not snippet.quoted[row] and position < len(source):
                docstrings += source.is_docstring(position) and self.stays(position)
            if kept and snippet.sign(row) is Sign.NONE and not snippet.is_weak(row) and row not in job.in_lookalike:
                copies += any(abs(line - position) <= _NEARBY for line in kept)
                edges += row in job.firsts or row in job.lasts
            imports += snippet.is_import(row) and any(map(self.stays, snippet.places[row])) and not snippet.opens(row)
            name = snippet.head(row)
            if name and is_outermost and not snippet.quoted[row]:
                definition = snippet.definitions.get(row)
                for line in source.headed(name)[:_MOST_NAMES]:
                    if self.stays(line) and self._is_beside(row, position, line):
                        is_hidden = line not in plan.row_of and self.rest.row_at(line) is None
                        if definition is None and job.holds_keys(source.parents[line]):
                            keys += 1
                        elif definition is None or definition.kind == "variable":
                            is_new_value = is_hidden and WORD.findall(snippet.block_key(row)).count(name) < 2
                            declared += is_new_value and heads.is_declared_alike(
                                snippet.keys[row], source.keys[line], name
                            )
                            assigned += (
                                is_new_value
                                and source.next_filled(source.ends[line], 1) + _NEARBY >= position >= line - _NEARBY
                            )
                        elif definition == source.definitions.get(line) and definition.is_function:
                            definitions += not snippet.language.overloads or job.is_quote(row, line)
                        elif definition == source.definitions.get(line):
                            names += definition.kind != "extension"
        return {
            "function_doubled": min(definitions, 3),
            "definition_doubled": min(names, 3),
            "variable_declared_twice": min(declared, 3),
            "variable_assigned_twice": min(assigned, 3),
            "docstring_doubled": min(docstrings, 3),
            "log_unique_lines_doubled": math.log1p(unique),
            "key_doubled": min(keys, 3),
            "import_doubled": min(imports, 3),
            "log_nearby_lines_doubled": math.log1p(copies),
            "context_read_as_new": edges,
            "wraps_a_copy_of_next_line": min(wrapped, 1),
        }

    def _is_beside(self, row: int, position: int, line: int) -> bool:
        """Whether a row put at this position would be in the same block as the line."""
        source, block = self.source, self.source.parents[line]
        if self.snippet.indents[row] + self._shift_at(row) != source.indents[line]:
            return False
        if block != NO_LINE:
            return block < position <= source.below_blanks(source.inside_end(block))
        is_in_section = source.language.section and source.parents[max(position - 1, 0)] != NO_LINE
        return line in source.definitions or not is_in_section

    def uses(self, name: str) -> list[int]:
        """The lines that still use a name."""
        return [line for line in self.source.lines_using(name) if self.stays(line)]

    def is_used_anew(self, name: str) -> bool:
        rows = self.job.rows_using.get(name, ())
        return any(row in self.plan.added or row in self.rest.added for row in rows)

    def _deletes_unused_import(self) -> bool:
        """One that was used until this edit."""
        source = self.source
        names = [name for line in self.lost[:_MOST_NAMES] if source.is_import(line) for name in source.imported(line)]
        were_used = [name for name in names if len(source.lines_using(name)) > 1]
        return bool(were_used) and not any(self.uses(name) or self.is_used_anew(name) for name in names)

    def _names(self) -> dict[str, float]:
        """Names that lose their definition though they are used, or their last use though they are defined."""
        source, snippet, lost = self.source, self.snippet, self.lost[: 10 * _MOST_NAMES]
        defined = self.rest.added_names.union(map(snippet.head, self.plan.added)) if lost else set()
        dangling = unbound = unimported = 0
        for line in lost:
            name = source.definitions[line].short_name if line in source.definitions else source.head(line)
            if source.is_import(line):
                names = source.imported(line) - self.job.imported_anew
                unimported += any(self.is_used_anew(own) or self.uses(own) for own in names)
            elif (
                name
                and name not in defined
                and source.head(line) not in defined
                and not (source.language.keyed or source.language.prose)
            ):
                if line in self.plan.row_of and name in WORD.findall(snippet.keys[self.plan.row_of[line]]):
                    continue
                owner = next(filter(source.is_function, source.ancestors(line)), NO_LINE)
                uses = self.uses(name) if owner == NO_LINE or source.parents[line] == owner else []
                uses = [use for use in uses if owner == NO_LINE or owner <= use <= source.ends[owner]]
                if any(source.head(use) == source.head(line) for use in uses):
                    continue
                dangling += line in source.definitions and (bool(uses) or self.is_used_anew(name))
                unbound += owner != NO_LINE and line not in source.definitions and bool(uses) and uses[0] > line
        words = {word for line in lost for word in WORD.findall(source.keys[line])} & source.defined.keys()
        rare = sorted(name for name in words if source.word_counts[name] <= 2 * (len(lost) + 1))
        unused = [name for name in rare[:_MOST_NAMES] if self.uses(name) == source.defined[name]]
        return {
            "used_definition_deleted": min(dangling, 2),
            "used_import_deleted": min(unimported, 2),
            "used_variable_deleted": min(unbound, 2),
            "definition_left_unused": min(sum(not self.is_used_anew(name) for name in unused), 2),
        }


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
        by_careful_writer_of_several_hunks=job.is_careful and len(job.frames) > 1 and not at_file_edge,
        loses_more_than_careful_writer=job.is_careful and loses_more and not at_file_edge,
        by_careful_writer_at_file_edge=job.is_careful and at_file_edge,
    )


def none_of_these(job: Job, whole: Plan, leader: Plan) -> Facts:
    """What suggests that the best candidate is only the least bad: the edit may be meant for another file."""
    snippet, found = job.snippet, leader.change.facts
    hunks = leader.edited_hunks
    support = min((_support(job, whole.by_hunk.get(hunk, [])) for hunk in hunks), default=math.inf)
    weakness = max(0, 1 - support / 3)
    edges = sum(row in leader.position_of for row in job.firsts | job.lasts)
    is_placed = any(name.startswith(("scope.", "float.with", "float.ends_shown")) for name in found)
    weakness *= not is_placed
    is_renamed = (
        any(snippet.head(row) == "name" and line < _TOP for row, line in leader.versions) * snippet.language.keyed
    )
    return facts(
        "none",
        of_these=1,
        thin_context_in_whole_snippet=weakness * max(0, 1 - _support(job, whole.change.anchors[:50]) / 4),
        thin_context_at_new_edges=weakness * min(edges, 2),
        thin_context_for_many_versions=weakness * math.log1p(len(leader.versions)),
        names_another_project=is_renamed and len(whole.versions) > 1 and not job.intent.renames_something,
        placed_with_unknown_words=is_placed * job.unknown_words * (not whole.change.anchors),
        **{name: min(found.get(f"result.{name}", 0), 1) for name in _ODDITIES},
    )


def _support(job: Job, anchors: list[Anchor]) -> float:
    """About how many long, rare lines the anchors are worth."""
    snippet, total = job.snippet, 0.0
    for row, line in anchors:
        size = min(len(snippet.keys[row]) / 25, 1.2) + (row in snippet.definitions and job.has_same_name(row, line))
        share = 1 if job.is_quote(row, line) else max(job.likeness.of(row, line) - 0.5, 0) * 2
        total += size * share * (not snippet.is_weak(row))
    return total
