"""Facts about the step from one anchor to the next."""

import math

from applier.align.job import Job
from applier.align.plan import Anchor, Facts, facts
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE


def step(job: Job, above: Anchor, below: Anchor) -> Facts:
    source, snippet = job.source, job.snippet
    rows = snippet.filled(range(above.row + 1, below.row))
    # Rows that open or close a block whose other end lies outside the gap, as in a wrap.
    halves = sum(NO_LINE < snippet.closes(row) <= above.row for row in rows)
    halves += sum(snippet.ends[row] >= below.row and snippet.opens(row) for row in rows)
    has_stray = any(snippet.closers[row] and snippet.closes(row) == NO_LINE for row in rows)
    shared = facts("step", adds_rows=bool(rows), adds_half_a_block=min(halves, 3), adds_stray_closer=has_stray)
    if below.row < len(snippet) and (parent := snippet.parents[below.row]) > above.row:
        old, shift = source.parents[below.line], job.shift(*above)
        old_stays = old != NO_LINE and (old <= above.line or above.row < 0 or job.markers(above.row, below.row) > 0)
        takes_body = old_stays and snippet.indents[parent] + shift == source.indents[old] and shift == job.shift(*below)
        takes_body = takes_body and not any(job.is_quote(up, old) for up in snippet.ancestors(parent))
        is_doubled = old > above.line and job.is_quote(parent, old)
        shared |= facts(
            "step",
            header_read_as_new=is_doubled,
            new_header_takes_old_body=takes_body,
            new_item_takes_old_value=takes_body and snippet.keys[parent].startswith("-"),
        )
    if above.row < 0 or below.row == len(snippet):
        return shared
    same_hunk = not job.markers(above.row, below.row)
    parent = snippet.parents[below.row]
    block = job.counterpart(parent, *above) if NO_LINE < parent <= above.row else NO_LINE
    shifts = job.shift(*above) != job.shift(*below) and not (source.quoted[above.line] or source.quoted[below.line])
    is_wrap = any(not snippet.places[up] for row in (above.row, below.row) for up in snippet.ancestors(row))
    is_explained = is_wrap or (same_hunk and source.code_count(above.line + 1, below.line) > 0)
    leaves = block != NO_LINE and not block < below.line <= source.ends[block]
    may_have_ended = leaves and not same_hunk and job.may_have_ended(parent, below.row)
    next_line = min(above.line + 1, len(source) - 1)
    is_closer = snippet.closes(below.row) != NO_LINE and block != NO_LINE and not job.is_in_new_definition(below.row)
    return shared | facts(
        "step",
        backward=below.line <= above.line,
        leaves_shown_block=leaves and not may_have_ended,
        leaves_block_after_marker=may_have_ended,
        leaves_block_for_one_of_several_places=may_have_ended and len(snippet.places[below.row]) > 1,
        leaves_definition_after_marker=may_have_ended and parent in snippet.definitions,
        closes_shown_block=is_closer and source.closes(below.line) == block,
        shift_unexplained=shifts and same_hunk and not is_explained,
        shift_across_marker=shifts and not same_hunk,
        blank_above_differs=same_hunk and snippet.is_blank(above.row + 1) != source.is_blank(next_line),
    )


def marker(job: Job, above: Anchor, below: Anchor) -> Facts:
    """The lines between the two stay."""
    source, snippet = job.source, job.snippet
    markers = [row for row in snippet.rows[above.row + 1 : below.row] if row.role is Role.MARKER]
    is_start, is_end = above.row < 0, below.row == len(snippet)
    keeps = source.next_filled(above.line, 1) != below.line
    # A hunk with nothing new in it is there to show where the next one is.
    hunk = snippet.hunk_at(above.row) if markers and not (is_start or is_end) else None
    is_signpost = hunk is not None and not job.new_rows(hunk.start, hunk.stop) and below.line > above.line
    # Only a writer of markers says anything by leaving one out at an end.
    is_open = job.has_markers and not markers and source.code_count(above.line + 1, below.line) > 0
    return facts(
        "marker",
        keeps_nothing=bool(markers) and not keeps and not (is_start or is_end),
        describes_nothing=not keeps and any(row.describes for row in markers),
        log_lines_after_signpost=math.log1p(source.code_count(above.line + 1, below.line)) * is_signpost,
        stays_in_signposts_block=is_signpost and source.parents[above.line] in source.ancestors(below.line),
        missing_at_start=is_open and is_start,
        missing_at_end=is_open and is_end,
    )


def forgotten_marker(job: Job, above: Anchor, below: Anchor, split: int) -> Facts:
    """`split` is the row before which it would stand."""
    source, snippet = job.source, job.snippet
    first, second = snippet.filled(range(above.row + 1, split)), snippet.filled(range(split, below.row))
    pause = snippet.rows[snippet.next_filled(split, -1) + 1 : snippet.next_filled(split - 1, 1)]
    hunk = snippet.hunk_of[above.row]
    fits_above = not first or snippet.indents[first[0]] >= snippet.indents[above.row]
    return facts(
        "forgotten",
        marker=1,
        at_note=any(row.role is Role.NOTE for row in pause),
        backward_with_no_pause=below.line <= above.line and not pause,
        by_writer_of_markers=job.has_markers,
        in_function=any(map(snippet.is_function, snippet.ancestors(below.row))),
        backward=below.line <= above.line,
        in_diff_before_minus=snippet.sign(below.row) is Sign.DELETE,
        beside_new_rows=bool(first or second),
        rows_misfit_above=not fits_above or snippet.closes(below.row) in first,
        in_framed_and_marked_hunk=job.framed[hunk] and job.is_marked(hunk),
        between_changed_keys=all(not job.is_quote(*own) and job.has_same_name(*own) for own in (above, below)),
        in_partial_mapping=job.is_partial_mapping(snippet.parents[below.row]),
        after_decorator=snippet.is_decorator(above.row),
        in_keyed_file=source.language.keyed,
        before_definition=snippet.next_code(below.row - 1) in snippet.definitions or snippet.is_decorator(below.row),
    )


def spared_comments(job: Job, above: Anchor, below: Anchor, replaced: range, comments: list[range]) -> Facts:
    """New rows and a comment that the snippet leaves out: which comes first?"""
    source, snippet = job.source, job.snippet
    rows = snippet.filled(range(above.row + 1, below.row))
    if not rows or not comments or below.row == len(snippet):
        return {}
    before = [run for run in comments if run.stop <= replaced.start]
    after = [run for run in comments if run.start >= replaced.stop]
    # Rows that run straight into a changed line are part of its new version.
    leads = rows[-1] == below.row - 1 and (not job.is_quote(*below) or snippet.is_decorator(rows[-1]))
    parts = any(run.stop == below.line for run in before)
    return facts(
        "spared",
        rows_part_comment_from_its_line=parts and not leads,
        rows_lead_into_its_line=parts and leads and not any(map(snippet.is_blank, range(above.row + 1, below.row))),
        rows_above_docstring=any(source.is_docstring(run.start) or source.quoted[run.start] for run in after),
        rows_above_loose_comment=any(run.start == above.line + 1 and run.stop < below.line for run in after),
    )


def move(job: Job, header: int, home: int) -> Facts:
    source, snippet = job.source, job.snippet
    rows, old = snippet.filled(snippet.extent(header)), {source.keys[line] for line in source.extent(home)}
    kept = sum(snippet.keys[row] in old for row in rows)
    is_asked = job.is_said_to_move(header)
    return facts(
        "move",
        definition=1,
        rows=kept,  # as anchors they would have counted too
        as_asked=is_asked,
        instruction_moves_something=job.intent.moves_something,
        edited=kept < len(rows) and not is_asked,
        other_depth=job.shift(header, home) != 0 and not is_asked,
    )
