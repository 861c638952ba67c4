"""Facts about where new rows go beside a marker, and what they overwrite there."""

import math

from applier.align.job import Job
from applier.align.plan import Anchor, Facts, facts
from applier.snippet.lines import Role
from applier.syntax import heads
from applier.syntax.outline import NO_LINE, Kind
from applier.text import indent_of

_SOME = 0.3  # of its words, that any code shares with its neighbours
MOSTLY = 0.55  # of their words, from which lines count as carried over


def _beside_marker(job: Job, anchor: Anchor, rows: list[int]) -> Facts:
    """Of rows that are only added there."""
    snippet, intent = job.snippet, job.intent
    return facts(
        "beside",
        all_rows_are_new=all(
            not snippet.places[row] or snippet.is_weak(row) or row in job.new_definitions for row in rows
        ),
        anchor_is_a_version=not job.is_quote(*anchor),
        anchor_is_brackets=snippet.is_weak(anchor.row),
        instruction_adds=intent.adds_something,
        instruction_alters=(intent.alters or intent.replaces_something) and not intent.adds_something,
        by_writer_of_no_markers=not job.has_markers,
    )


def after_anchor(job: Job, anchor: Anchor, rows: list[int], position: int, how: str) -> Facts:
    source, snippet = job.source, job.snippet
    first, below = next(filter(snippet.is_code, rows), rows[0]), source.next_code(position - 1)
    depth = snippet.indents[first] + job.shift(*anchor)
    is_definition = any(row in snippet.definitions and snippet.start(row) <= first for row in rows)
    is_inside = snippet.closers[first] or snippet.quoted[rows[0]] or snippet.opens(rows[-1])
    steals = below != NO_LINE and source.indents[below] > depth and not is_inside and not source.quoted[below]
    is_under_comment = source.kinds[position - 1] is Kind.COMMENT and below == position
    starts_section = bool(source.language.section) and any(row in snippet.definitions for row in rows)
    return _beside_marker(job, anchor, rows) | facts(
        "after",
        one_sided=1,
        takes_over_deeper_lines=steals,
        takes_over_section=starts_section and below != NO_LINE and below not in source.definitions,
        block=how == "block",
        block_from_inside=how == "block" and is_inside,
        block_of_a_section=how == "block" and bool(source.language.section) and not is_definition,
        block_as_branch=how == "block" and snippet.opens(first) and not is_definition,
        paragraph=how == "paragraph",
        paragraph_as_definition=how == "paragraph" and is_definition,
        parts_comment_from_its_line=is_under_comment and first > anchor.row + 1,
    )


def before_anchor(job: Job, anchor: Anchor, rows: list[int], position: int, top: int) -> Facts:
    """`top` is the first of the comments and decorators above the anchor's line."""
    source, snippet, last = job.source, job.snippet, rows[-1]
    is_under, touches = position > top, last == anchor.row - 1
    is_comment = is_under and touches and not any(map(snippet.is_code, rows))
    return _beside_marker(job, anchor, rows) | facts(
        "before",
        one_sided=1,
        under_its_comments=is_under,
        under_as_decorator=is_under and touches and snippet.is_decorator(last) and len(rows) == 1,
        under_as_comment=is_comment and anchor.line not in source.definitions,
        under_inside_comment=is_comment and not snippet.is_code(anchor.row),
        code_inside_comment=source.quoted[position] and not source.is_code(position) and not snippet.quoted[rows[0]],
        under_as_wrap=is_under and snippet.parents[anchor.row] in rows and anchor.line not in source.definitions,
    )


def new_comment(job: Job, anchor: Anchor, rows: list[int], old: list[int]) -> Facts:
    """A new doc comment replaces the old one; a comment of another style is only added."""
    source, snippet = job.source, job.snippet
    new = range(max(snippet.start(anchor.row), rows[0]), anchor.row)
    same_style = bool(new) and snippet.keys[new[0]].split(" ")[0][:3] == source.keys[old[0]].split(" ")[0][:3]
    return facts(
        "before",
        one_sided=1,
        replaces_comment=1,
        replaces_doc_comment=same_style and anchor.line in source.definitions,
        replaced_comment_likeness=job.likeness.beyond_chance(new, old),
    )


def tail(job: Job, anchor: Anchor, header: int, rows: list[int], lines: range) -> Facts:
    """The snippet ends the block at `header` sooner than the file does, so `lines` go."""
    source, snippet = job.source, job.snippet
    line, last = job.counterpart(header, *anchor), rows[-1] if rows else anchor.row
    end = min(snippet.ends[header], last)
    is_open = source.balance(range(line, lines.start)) > 0
    is_closed = snippet.balance(range(header, end + 1)) <= 0 and not snippet.opens(end)
    statement = next((row for row in snippet.lineage(end) if header in (row, snippet.parents[row])), end)
    marker = _following_marker(job, [end])
    is_set_off = marker is not None and marker <= snippet.indents[header] and snippet.rows[end + 1].is_blank
    is_function, has_new_end = source.is_function(line), end > anchor.row or not job.is_quote(*anchor)
    return facts(
        "tail",
        deleted=1,
        brackets_close_sooner=is_open and is_closed,
        brackets_stay_open=not is_closed,
        ends_with_semicolon=snippet.lexed[end].code.endswith(";") and is_closed and not (is_open or source.opens(line)),
        of_class_or_section=line in source.definitions and not is_function and not is_open,
        of_keyed_block=source.language.keyed and not is_open,
        after_return=end > header and heads.is_terminal(snippet.lexed[statement].code) and not is_open,
        after_placeholder=end > header and snippet.keys[end] in ("pass", "..."),
        after_new_row=has_new_end and not is_open,
        after_header_alone=end == header and not is_open and job.is_quote(*anchor),
        of_changed_statement=header == anchor.row and not job.is_quote(*anchor) and header in job.whole,
        of_changed_statement_with_own_body=header == anchor.row < end and not job.is_quote(*anchor) and is_closed,
        of_whole_function_with_no_marker=is_function and header in job.whole and end > header and not job.has_markers,
        of_section_with_no_marker_after=source.language.prose
        and line in source.definitions
        and _following_marker(job, [last]) is None
        and end > header,
        instruction_replaces=job.intent.replaces_something,
        log_lines_over_new_rows=max(math.log(len(lines) / (len(rows) + 1)), 0),
        return_goes=is_function
        and heads.is_terminal(source.lexed[lines[-1]].code)
        and not any(heads.is_terminal(snippet.lexed[row].code) for row in range(header, last + 1)),
        after_inner_return=is_function and statement != end and heads.is_terminal(snippet.lexed[end].code),
        deeper_marker_follows=marker is not None and marker > snippet.indents[header],
        marker_is_set_off=is_function and is_set_off and end > header,
        likeness=job.likeness.beyond_chance(rows, lines),
        header_is_common=len(snippet.places[header]) > 1,
    )


def moved_within_hunk(job: Job, lines: range) -> Facts:
    """Of lines beside the anchor that the hunk shows in another order."""
    return facts(
        "overwrite",
        instruction_moves=job.intent.moves_something,
    )


def is_outgoing(job: Job, lines: range) -> bool:
    """Whether the instruction removes or replaces each named statement among the lines."""
    source, intent = job.source, job.intent
    if not intent.outgoing_stems:
        return False
    outer = [line for line in lines if source.parents[line] not in lines and source.is_code(line)]
    names = [source.definitions[line].short_name if line in source.definitions else source.head(line) for line in outer]
    return any(names) and all(intent.replaces(name) or intent.removes(name) for name in names if name)


def overwrite(job: Job, rows: list[int], lines: range) -> Facts:
    source, snippet = job.source, job.snippet
    old = [line for line in lines if not source.is_blank(line)]
    names = set(map(snippet.head, rows))
    outer = [line for line in old if source.parents[line] not in lines]
    old_names = set(map(source.head, outer))
    new_keys, body = {snippet.keys[row] for row in rows}, job.extracted_by(rows)
    body_keys = {snippet.keys[row] for row in body}
    return facts(
        "overwrite",
        lines=1,
        likeness=job.likeness.beyond_chance(rows, old),
        carried_over=job.likeness.carried_over(rows, old),
        extracted=max(job.likeness.carried_over(body, old) - _SOME, 0) if body else 0,
        extracted_lines=math.log1p(sum(source.is_telling(line) for line in old if source.keys[line] in body_keys)),
        log_statements_gathered=job.intent.restructures
        and all(job.likeness.carried_over(rows, source.extent(line)) > MOSTLY for line in outer)
        and math.log(len(outer) or 1),
        paragraph=is_paragraph(job, lines),
        instruction_restructures=job.intent.restructures,
        comment_for_comment=not (snippet.is_code(rows[0]) or source.is_code(old[0])),
        reorders_them=all(source.keys[line] in new_keys for line in old),
        same_names=None not in old_names and old_names <= names,
        as_asked=is_outgoing(job, lines),
        definition=any(line in source.definitions and source.head(line) not in names for line in old),
        instruction_replaces=job.intent.replaces_something,
    )


def is_paragraph(job: Job, lines: range) -> bool:
    """Of a document."""
    return (
        job.source.language.prose
        and job.source.above_blanks(lines.start) < lines.start
        and job.source.below_blanks(lines.stop) > lines.stop
    )


def _following_marker(job: Job, rows: list[int]) -> int | None:
    """Its depth."""
    below = job.snippet.row_after(rows[-1])
    return indent_of(below.text) if below and below.role is Role.MARKER else None


def end_of_shown_block(job: Job, headers: list[int], rows: list[int], block: int) -> Facts:
    source, snippet, marker = job.source, job.snippet, _following_marker(job, rows)
    above = snippet.row_before(rows[0])
    is_member = any(row in snippet.definitions for row in headers) or all(map(snippet.head, headers))
    return facts(
        "float",
        ends_shown_block=1,
        ends_shown_block_as_member=is_member and not source.is_function(block),
        ends_shown_block_as_function=any(row in job.whole and snippet.is_function(row) for row in headers),
        ends_shown_block_after_its_like=bool(above and above.role is Role.MARKER and above.describes),
        ends_shown_block_as_item=snippet.lexed[rows[-1]].code.endswith(",") or snippet.keys[rows[0]].startswith("- "),
        continues_new_block=heads.continues_statement(snippet.lexed[headers[0]].code),
        nothing_follows_in_shown_block=marker is None or 0 < marker < snippet.indents[headers[0]],
    )


def in_scope(job: Job, above: Anchor, below: Anchor, header: int, rows: list[int], scope: int, depth: int) -> Facts:
    """A new definition at the end of a class, or of the file."""
    source, snippet = job.source, job.snippet
    is_member = heads.is_member(snippet.lexed[header].code)
    shared = facts(
        "scope",
        definition=1,
        other_depth=depth != snippet.indents[header],
        constant=snippet.definitions[header].kind == "variable",
        incomplete=header not in job.whole,
        known_words=1 - job.unknown_words,
    )
    own_calls = {name for row in rows for name in heads.own_members(snippet.lexed[row].code) if name in source.defined}
    if scope == NO_LINE:
        return shared | facts("scope", file=1, file_for_member=is_member or bool(source.language.embeds))
    name = source.definitions[scope].short_name if scope in source.definitions else ""
    members = {own.short_name for line, own in source.definitions.items() if source.parents[line] == scope}
    new_name = snippet.definitions[header].short_name
    return shared | facts(
        "scope",
        named_by_instruction=bool(name) and job.intent.targets(name),
        around_an_anchor=any(scope < anchor.line <= source.ends[scope] for anchor in (above, below)),
        script_of_a_page=bool(source.language.embeds) and not name,
        log_members=math.log1p(len(members)),
        has_the_members_it_calls=bool(own_calls) and own_calls <= members,
        lacks_a_member_it_calls=not own_calls <= members,
        uses_the_new_name=new_name in source.block_key(scope),
        not_a_plain_class=not (name or source.language.embeds) or " " in name or source.is_function(scope),
    )


def statements(job: Job, headers: list[int], rows: list[int], how: str) -> Facts:
    """Rows that define nothing have a place only at an end of something."""
    source, snippet = job.source, job.snippet
    is_last, is_first = snippet.row_after(rows[-1]) is None, rows[0] == job.filled[0] and not job.markers(0, rows[0])
    is_ragged = any(snippet.closers[row] or snippet.indents[row] != snippet.indents[headers[0]] for row in headers)
    at_end, at_start = how == "file_end", how == "file_start"
    return facts(
        "float",
        statements=1,
        ragged=is_ragged or (how not in ("before_closer", "after_lookalike") and snippet.indents[headers[0]] > 0),
        after_imports=how == "after_imports",
        before_closer=how == "before_closer",
        before_closer_as_member=how == "before_closer"
        and (all(map(snippet.head, headers)) or snippet.lexed[rows[-1]].code.endswith(",")),
        after_lookalike=how == "after_lookalike",
        file_end_after_last_marker=at_end and is_last and job.has_markers,
        file_end_as_key=at_end and source.language.keyed and all(map(snippet.head, headers)),
        file_end_like_last_line=at_end * max(job.likeness.of(rows[-1], source.next_filled(len(source), -1)) - 0.3, 0),
        file_end_as_asked=at_end and not job.intent.stems.isdisjoint(("append", "end", "bottom", "last")),
        file_start_before_first_marker=at_start and is_first and job.has_markers,
        file_start_as_comment=at_start and is_first and not any(map(snippet.is_code, rows)),
    )
