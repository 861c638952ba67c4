"""A quoted line that differs in spacing, quotes, depth or a dropped comment: sloppy context, or the edit itself?"""

from collections.abc import Iterator
from itertools import groupby

from applier.align.commas import comma_differs
from applier.align.decide import Doubt
from applier.align.indent import Indentation
from applier.align.plan import Change, Facts, Plan, facts
from applier.align.render import is_retyped
from applier.snippet.intent import stems
from applier.snippet.lines import Sign
from applier.text import margin_of


def restyle_doubts(plan: Plan, indentation: Indentation) -> Iterator[Doubt]:
    """One for each kind of difference in each hunk. The file's bytes stay unless the facts speak against them."""
    source, snippet = plan.source, plan.snippet
    quotes = [(row, line) for row, line in plan.change.anchors if snippet.sign(row) is Sign.NONE]
    kinds = {row: kind for row, line in quotes if (kind := _difference(plan, row, line))}
    is_sloppy = {snippet.hunk_of[row] for row in kinds if kinds[row] == "spelling"} & plan.edited_hunks
    for (hunk, kind), group in groupby(
        sorted(kinds, key=lambda row: (snippet.hunk_of[row], kinds[row])),
        lambda row: (snippet.hunk_of[row], kinds[row]),
    ):
        rows = list(group)
        found = (
            _shared(plan, hunk, rows)
            | _of_text(plan, kind, rows)
            | facts("restyle", writer_misquotes=bool(is_sloppy - {hunk}))
        )
        yield Doubt.between(Change(), Change(found, retyped=rows), rows[0])
    moved = [
        row
        for row, line in quotes
        if indentation.depths[row] != snippet.indents[row] + indentation.bases[snippet.hunk_of[row]]
        or (
            snippet.indents[row] == source.indents[line]
            and margin_of(snippet.lines[row]) != margin_of(source.lines[line])
        )
    ]
    for hunk, group in groupby(moved, snippet.hunk_of.__getitem__):
        rows = list(group)
        found = {name.replace("restyle.", "reindent."): value for name, value in _shared(plan, hunk, rows).items()}
        yield Doubt.between(
            Change(), Change(found | _of_depth(plan, indentation, hunk, rows), as_written=[hunk]), rows[0]
        )


def _difference(plan: Plan, row: int, line: int) -> str | None:
    new, old = plan.snippet.lines[row].lstrip(), plan.source.lines[line].lstrip()
    if new == old or is_retyped(plan, row, line):
        return None
    if new.rstrip() == old.rstrip():
        return "trailing_space"
    if plan.source.lexed[line].comment and not plan.snippet.lexed[row].comment:
        return "comment"
    if new.rstrip(",; ") != old.rstrip(",; "):
        return "spelling"
    return None if comma_differs(plan, row, line) or plan.source.language.strict_commas else "punctuation"


def _shared(plan: Plan, hunk: int, rows: list[int]) -> Facts:
    job, snippet = plan.job, plan.snippet
    beside = {snippet.next_filled(row, direction) for row in rows for direction in (-1, 1)}
    return facts(
        "restyle",
        lines=1,
        in_framed_hunk=job.framed[hunk],
        by_careful_writer=job.is_careful,
        in_marked_hunk=job.is_marked(hunk),
        writer_is_sloppy=job.misquotes and not job.intent.restyles,
        in_whole_file=job.is_whole_file,
        hunk_has_nothing_else=hunk not in plan.edited_hunks and not snippet.is_path(job.hunk_rows[hunk]),
        snippet_has_nothing_else=not plan.added and not plan.gone,
        only_at_hunk_edge=all(row in job.firsts or row in job.lasts for row in rows),
        beside_new_row=not beside.isdisjoint(plan.added),
        share_of_quotes=len(rows) / len(plan.by_hunk[hunk]),
        instruction_only_adds=job.intent.only_adds,
    )


def _of_text(plan: Plan, kind: str, rows: list[int]) -> Facts:
    source, snippet, intent = plan.source, plan.snippet, plan.job.intent
    olds = [source.lines[plan.line_of[row]] for row in rows]
    words = stems(" ".join(source.lexed[plan.line_of[row]].comment for row in rows))
    below = snippet.lines[min(snippet.next_filled(rows[-1], 1), len(snippet) - 1)].lstrip()
    gains_space = any(len(snippet.lines[row].lstrip()) > len(old.lstrip()) for row, old in zip(rows, olds))
    return facts(
        "restyle",
        drops_comment=kind == "comment",
        drops_comment_as_asked=kind == "comment" and intent.is_about_comments,
        drops_comment_by_name=kind == "comment" and not words.isdisjoint(intent.outgoing_stems),
        punctuation=kind == "punctuation",
        statement_goes_on=kind == "punctuation"
        and olds[-1].rstrip().endswith(";")
        and below.startswith(tuple("|&.+?:")),
        trailing_space=kind == "trailing_space",
        hard_break=kind == "trailing_space" and gains_space and source.language.prose,
        spaces_as_asked=kind == "trailing_space" and intent.respaces,
        style_as_asked=kind in ("spelling", "punctuation") and intent.restyles,
        drops_typography=not all(map(str.isascii, olds)) and all(snippet.lines[row].isascii() for row in rows),
    )


def _of_depth(plan: Plan, indentation: Indentation, hunk: int, rows: list[int]) -> Facts:
    source, snippet, base = plan.source, plan.snippet, indentation.bases[hunk]
    lines = [plan.line_of[row] for row in rows]

    def is_regular(depth: int, parent: int, depths: list[int] | dict[int, int], closes: bool) -> bool:
        return parent < 0 or depth - depths[parent] == source.step * (not closes)

    was_regular = all(
        is_regular(source.indents[line], source.parents[line], source.indents, source.closers[line]) for line in lines
    )
    now_regular = all(
        is_regular(snippet.indents[row], snippet.parents[row], snippet.indents, snippet.closers[row]) for row in rows
    )
    return facts(
        "reindent",
        as_asked=plan.job.intent.reindents,
        has_meaning=source.language.offside,
        hunk_is_shifted=base != 0,
        mends_odd_depth=now_regular and not was_regular,
        makes_odd_depth=was_regular and not now_regular,
        only_tabs_differ=all(not plan.job.shift(row, line) for row, line in zip(rows, lines)),
        only_comments=not any(map(snippet.is_code, rows)),
        from_first_row=rows[0] in plan.job.firsts,
        after_new_row=snippet.next_filled(rows[0], -1) in plan.added,
    )
