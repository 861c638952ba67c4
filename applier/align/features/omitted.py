"""Facts about deleting what the snippet leaves out with no marker."""

import math

from applier.align.job import Job
from applier.align.plan import Anchor, Facts, facts
from applier.snippet.intent import stems
from applier.snippet.lines import Role
from applier.syntax.outline import NO_LINE, Kind

_AT_START, _AT_END = ("top", "first", "start", "beginning"), ("end", "last", "bottom", "final", "trailing")
_OF_A_LICENCE = stems("copyright licence license licensed spdx")
_SUCCESSOR = 0.35  # likeness beyond chance
_MOST_LINES = 400
_FEW_ROWS = 20
_MOST_CONTEXT = 8  # rows


def code(job: Job, above: Anchor, below: Anchor) -> Facts:
    source, snippet, intent = job.source, job.snippet, job.intent
    lines, between = range(above.line + 1, below.line), range(above.row + 1, below.row)
    length, rows = source.code_count(lines.start, lines.stop), snippet.filled(between)
    if above.row < 0 or below.row == len(snippet):
        return _at_file_edge(job, above, below, length, rows)
    if (rest := _rest_of_statement(job, above, below)) == length:
        return facts("omitted", log_rest_of_changed_statement=math.log(length))
    length -= rest
    hunk, framed = snippet.hunk_at(above.row), _is_in_frame(job, above, below)
    entered = [up for up in source.ancestors(below.line) if up in lines and job.shift(*above) == job.shift(*below)]
    new_headers = [up for up in snippet.ancestors(below.row) if up > above.row]
    shared = facts(
        "omitted",
        code=1,
        likeness_to_new_rows=job.likeness.beyond_chance(rows, lines),
        extracted=job.likeness.carried_over(body, lines) if (body := job.extracted_by(rows)) else 0,
        instruction_restructures=intent.restructures,
        noted=snippet.has(Role.REMOVAL, between),
        log_lines_over_new_rows=max(math.log(length / (len(rows) + 1)), 0),
        for_new_rows=bool(rows),
        context_stands_again_in_it=_repeats_context(job, above, below),
        log_lines_in_framed_hunk=math.log(length) * framed,
        all_imports=bool(source.imports)
        and source.imports[0] in lines
        and source.imports[-1] in lines
        and not snippet.imports,
        closes_outer_element=bool(source.language.embeds)
        and not rows
        and any(NO_LINE < source.closes(line) < lines.start for line in lines[:_MOST_LINES]),
        instruction_names_it=not rows and _has_outgoing_word(job, lines),
        instruction_names_what_it_replaces=bool(rows) and _has_outgoing_word(job, lines),
        after_brackets_that_start_the_hunk=_are_weak(job, range(hunk.start, above.row + 1)),
        instruction_replaces=intent.replaces_something,
        only_decorators=not rows
        and source.is_decorator(first := source.next_code(above.line))
        and source.start(below.line) <= first,
        parts_decorator_from_its_definition=snippet.is_decorator(above.row) and any(map(source.is_function, lines)),
        at_label=snippet.has(Role.NOTE, between),
        takes_header_from_its_body=len(entered) > len(new_headers),
        instruction_removes=intent.removes_something and not rows,
        instruction_only_adds=intent.only_adds and not rows,
    )
    return shared | _definitions(job, above, below, rows, framed) | _members(job, above, below, rows)


def _are_weak(job: Job, rows: range) -> bool:
    return all(job.snippet.is_weak(row) or job.snippet.is_blank(row) for row in rows)


def _has_outgoing_word(job: Job, lines: range) -> bool:
    """In the first statement, where a thing has its name."""
    first = job.source.next_code(lines.start - 1)
    return bool(job.intent.outgoing_stems) and not job.intent.outgoing_stems.isdisjoint(
        stems(" ".join(job.source.keys[lines.start : min(first + 2, lines.stop)]))
    )


def _rest_of_statement(job: Job, above: Anchor, below: Anchor) -> int:
    """Lines of code. A statement's new version may be shorter than the old, whose other lines then go too."""
    end = job.source.ends[above.line]
    is_replaced = not job.is_quote(*above) and job.snippet.ends[above.row] < below.row and above.row in job.whole
    return job.source.code_count(above.line + 1, end + 1) if is_replaced and end < below.line else 0


def _repeats_context(job: Job, above: Anchor, below: Anchor) -> bool:
    """Whether all of the hunk on one side of the gap would also fit inside it, and so delete less."""
    snippet, hunk = job.snippet, job.snippet.hunk_at(above.row)
    inside = "\n".join(["", *filter(None, job.source.keys[above.line + 1 : below.line]), ""])
    sides = range(hunk.start, above.row + 1), range(below.row, hunk.stop)
    short = (snippet.filled(rows) for rows in sides if job.filled_rows(rows.start, rows.stop) <= _MOST_CONTEXT)
    return any("\n".join(["", *(snippet.keys[row] for row in rows), ""]) in inside for rows in short)


def _is_in_frame(job: Job, above: Anchor, below: Anchor) -> bool:
    """Whether the gap lies between the context that a careful writer has begun and ended its hunk with."""
    frame = job.frames[job.snippet.hunk_of[above.row]]
    return frame is not None and frame.is_exact and frame.top <= above.line and below.line <= frame.bottom


def _is_restated(job: Job, above: Anchor, below: Anchor) -> bool:
    """Whether the gap lies in a function that the snippet shows from start to end."""
    snippet = job.snippet
    around = (up for up in snippet.lineage(above.row) if snippet.is_function(up) and up in job.whole)
    lines = (job.counterpart(up, *above) for up in around)
    return any(line != NO_LINE and job.source.previous_code(below.line) <= job.source.ends[line] for line in lines)


def _skipped_definitions(job: Job, lines: range) -> list[int]:
    """The outermost that lie whole in the lines. Those inside a function, and one-liners, are mere statements."""
    source, found = job.source, list[int]()
    for line in filter(source.definitions.__contains__, lines):
        is_outermost = not found or line > source.ends[found[-1]]
        is_statement = source.definitions[line].kind == "variable" and source.ends[line] == line
        if is_outermost and not is_statement and source.ends[line] < lines.stop:
            found += [] if any(map(source.is_function, source.ancestors(line))) else [line]
    return found


def unnamed_definitions(job: Job, lines: range) -> list[int]:
    return [line for line in _skipped_definitions(job, lines) if not _is_accounted_for(job, line)]


def _is_accounted_for(job: Job, line: int) -> bool:
    """Whether the instruction names a definition as outgoing, or the snippet shows it elsewhere."""
    definition, intent = job.source.definitions[line], job.intent
    name = definition.short_name
    is_shown = 0 < len(job.source.defined[definition.name]) <= len(job.snippet.defined.get(definition.name, ()))
    return intent.removes(name) or intent.replaces(name) or is_shown


def _definitions(job: Job, above: Anchor, below: Anchor, rows: list[int], framed: bool) -> Facts:
    source, snippet, intent = job.source, job.snippet, job.intent
    skipped = _skipped_definitions(job, range(above.line + 1, below.line))
    if not skipped:
        return {}
    unnamed = [line for line in skipped if not _is_accounted_for(job, line)]
    if not unnamed:
        return {}
    hunk, successors = snippet.hunk_at(above.row), [row for row in rows if row in snippet.definitions][:5]
    # A block that ends or begins at the gap may have its edit beyond a marker.
    first = min(hunk.start, *snippet.lineage(above.row)[: 1 + snippet.closers[above.row]])
    last = max(hunk.stop, snippet.ends[below.row] + 1)
    sides = (job.new_rows(first, below.row) > 0) + (job.new_rows(below.row, last) > 0)
    old = source.extent(unnamed[0])
    only_omits = not job.has_new_rows and not intent.removes_something
    likeness = max([0, *(job.likeness.beyond_chance(snippet.extent(row), old) for row in successors)])
    sides *= likeness < _SUCCESSOR  # the new definition is the edit there
    return facts(
        "skipped",
        definitions=1,
        name_is_outgoing=all(
            not stems(source.definitions[line].short_name).isdisjoint(intent.outgoing_stems) for line in unnamed
        ),
        others_are_named=len(unnamed) < len(skipped) and bool(intent.outgoing_stems),
        in_framed_hunk=framed,
        by_careful_writer=job.is_careful_with_markers and not sides,
        in_whole_file=job.is_whole_file,
        one_side_is_edited=sides == 1,
        both_sides_are_edited=sides == 2,
        successor_likeness=likeness,
        snippet_has_nothing_new=not job.has_new_rows,
        may_be_sent_again=only_omits and _is_between_whole_definitions(job, above, below),
        instruction_removes=intent.removes_something or intent.replaces_something,
        instruction_only_adds=intent.only_adds,
    )


def _is_between_whole_definitions(job: Job, above: Anchor, below: Anchor) -> bool:
    """Once an edit of two definitions is applied, the marker that it forgot between them looks like a deletion."""
    snippet, hunk = job.snippet, job.snippet.hunk_at(above.row)
    whole = [row for row in hunk if row in snippet.definitions and row in job.whole and snippet.ends[row] > row]
    return bool(whole) and whole[0] <= above.row < whole[-1]


def _members(job: Job, above: Anchor, below: Anchor, rows: list[int]) -> Facts:
    """A mapping or an element that shows only its edited parts keeps the others."""
    source, snippet = job.source, job.snippet
    block = source.parents[source.next_code(above.line)]
    header = next((up for up in snippet.lineage(above.row) if job.counterpart(up, *above) == block != NO_LINE), NO_LINE)
    if header == NO_LINE:
        is_mapping, inside = source.language.keyed and block == NO_LINE, snippet.hunk_at(above.row)
    else:
        is_mapping = block in source.definitions or job.holds_keys(block)
        inside = range(header + 1, snippet.inside_end(header))
    if not is_mapping or source.is_function(block) or len(inside) > _MOST_LINES:
        return {}
    members = job.members(header, inside)
    only_edited, names = bool(members) and all(map(job.is_edited, members)), list(map(snippet.head, members))
    are_few = len(members) <= source.code_count(above.line + 1, below.line) + 1
    return facts(
        "members",
        all_shown_are_edited=only_edited,
        all_shown_are_old_keys=only_edited and all(name and source.headed(name) for name in names),
        all_edited_in_keyed_file=only_edited and source.language.keyed,
        all_edited_but_instruction_removes=only_edited and job.intent.removes_something,
        few_shown_and_nothing_new=are_few and not (job.has_new_rows or rows) and all(names) and header in job.whole,
    )


def _at_file_edge(job: Job, above: Anchor, below: Anchor, length: int, rows: list[int]) -> Facts:
    """With no marker at one of its ends, the snippet may reach that end of the file."""
    source, snippet, intent = job.source, job.snippet, job.intent
    is_start, lines = above.row < 0, range(above.line + 1, below.line)
    skipped = _skipped_definitions(job, lines)
    is_file = job.could_be_a_file
    outer = [line for line in lines[:_MOST_LINES] if source.parents[line] not in lines and source.is_telling(line)]
    named = {line for removal in intent.removals for line in job.lines_named(removal)}
    named.update(line for line in outer if line in source.definitions and _is_accounted_for(job, line))
    is_named = bool(outer) and named.issuperset(outer)
    other_end, this_end_words = (job.ends_like_file, _AT_START) if is_start else (job.starts_like_file, _AT_END)
    is_lone = len(outer) == 1 and source.ends[outer[0]] < lines.stop and not rows and not job.has_new_rows
    edge = below.row if is_start else above.row
    twins = snippet.places[edge] if 0 <= edge < len(snippet) and not snippet.is_weak(edge) else []
    takes_out = intent.replaces_something or intent.removes_something
    return facts(
        "edge",
        code=1,
        log_lines=math.log(length),
        likeness_to_new_rows=job.likeness.beyond_chance(rows, lines),
        has_a_twin_of_the_context=any(line in lines for line in twins) and not job.has_markers,
        for_new_definition=any(row in job.new_definitions for row in rows) and bool(skipped) and not takes_out,
        by_writer_of_markers=job.has_markers,
        instruction_adds=intent.adds_something and not takes_out,
        beside_hunk_of_brackets=0 <= edge < len(snippet) and _are_weak(job, snippet.hunk_at(edge)),
        by_short_snippet_unasked=max(1 - len(job.filled) / _FEW_ROWS, 0) * (not (intent.rewrites_file or takes_out)),
        instruction_only_adds=intent.only_adds,
        instruction_names_all_of_it=is_named,
        lone_statement_and_instruction_removes=is_lone and intent.removes_something,
        instruction_points_at_this_end=intent.removes_something and not intent.stems.isdisjoint(this_end_words),
        other_end_is_the_files_and_instruction_replaces=is_file and other_end and takes_out,
        log_rows_if_other_end_is_the_files=math.log1p(len(job.filled) / _FEW_ROWS) * is_file * other_end,
        in_a_document=source.language.prose,
        instruction_replaces=intent.replaces_something,
        drops_all_imports=not snippet.imports and any(line in lines for line in source.imports) and not is_named,
        log_unnamed_definitions=math.log1p(len(unnamed_definitions(job, lines))),
    )


def comments(job: Job, above: Anchor, below: Anchor, lines: range) -> Facts:
    """Of all the comments among the lines that go."""
    source, snippet = job.source, job.snippet
    dropped = [line for line in lines[:_MOST_LINES] if source.kinds[line] is Kind.COMMENT]
    if not dropped or (above.row >= 0 and below.row < len(snippet)):
        return facts("omitted", log_comment_lines=math.log1p(len(dropped)))
    new = [row for row in range(above.row + 1, below.row) if snippet.kinds[row] is Kind.COMMENT]
    words = stems(" ".join(source.keys[line] for line in dropped))
    return facts(
        "edge_comment",
        without_code=not source.code_count(lines.start, lines.stop),
        likeness_to_new_comment=job.likeness.beyond_chance(new, dropped),
        is_a_licence=not new and not words.isdisjoint(_OF_A_LICENCE),
        instruction_removes_it=job.intent.is_about_comments and not job.intent.outgoing_stems.isdisjoint(words),
    )


def kept_comment(job: Job, above: Anchor, below: Anchor, run: range, code_lines: list[int]) -> Facts:
    """Of a comment that the snippet leaves out, before or after all the code of its gap, and that stays."""
    source, snippet, intent = job.source, job.snippet, job.intent
    hunk = snippet.hunk_of[above.row]
    comments = [row for row in range(above.row + 1, below.row) if snippet.kinds[row] is Kind.COMMENT]
    is_docstring, heads_below = source.is_docstring(run.start), run.stop == below.line
    joins_above = not source.is_code(above.line) and (above.line == run.start - 1 or source.quoted[run.start])
    joins_below = not source.is_code(below.line) and (heads_below or source.quoted[below.line])
    precedes_code = bool(code_lines) and run.start < code_lines[0]
    is_edited = bool(comments) or not (job.is_quote(*above) and job.is_quote(*below))
    words = stems(" ".join(source.keys[run.start : run.stop]))
    heads_definition = heads_below and snippet.next_code(below.row - 1) in snippet.definitions
    return facts(
        "kept_comment",
        comment=1,
        log_lines=math.log(len(run)),
        docstring=is_docstring,
        docstring_replaced=is_docstring and any(map(snippet.is_docstring, comments)),
        heads_deleted_code=precedes_code and not is_docstring and not source.is_blank(run.stop),
        ends_deleted_code=bool(code_lines) and run.start > code_lines[-1] and not heads_below,
        beside_deleted_code=bool(code_lines),
        heads_quoted_line=heads_below and job.is_quote(*below) and not joins_below,
        heads_definition=heads_definition,
        in_restated_function=_is_restated(job, above, below),
        in_restated_function_with_comments=job.quotes_comments and _is_restated(job, above, below),
        part_of_quoted_comment=joins_above + joins_below,
        part_of_edited_comment=(joins_above or joins_below) and is_edited,
        new_comment_in_its_place=heads_below and below.row - 1 in comments,
        likeness_to_new_comment=job.likeness.beyond_chance(comments, run),
        shown_elsewhere=all(source.keys[line] in job.key_counts for line in run),
        in_marked_hunk=job.is_marked(hunk),
        heads_changed_line_of_careful_writer=job.is_careful and heads_below and not job.is_quote(*below),
        writer_misquotes=job.misquotes,
        writer_squeezes=job.squeezes,
        writer_quotes_comments=job.quotes_comments,
        snippet_has_nothing_new=not job.has_new_rows and not job.is_careful,
        instruction_is_about_comments=intent.is_about_comments,
        instruction_names_it=not intent.outgoing_stems.isdisjoint(words),
    )
