"""A quoted line that differs in spacing, quotes, depth or a dropped comment: sloppy context, or the edit itself?"""

from collections import defaultdict
from collections.abc import Iterator
from unicodedata import normalize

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
    differing, moved = defaultdict[tuple[int, str], list[int]](list), defaultdict[int, list[int]](list)
    for row, line in quotes:
        hunk = snippet.hunk_of[row]
        if kind := _difference(plan, row, line):
            differing[hunk, kind].append(row)
        other_tabs = not plan.job.shift(row, line) and margin_of(snippet.lines[row]) != margin_of(source.lines[line])
        if other_tabs or indentation.depths[row] != snippet.indents[row] + indentation.bases[hunk]:
            moved[hunk].append(row)
    for (hunk, kind), rows in differing.items():
        found = _shared(plan, "restyle", hunk, rows) | _of_text(plan, kind, rows)
        if kind == "trailing_space":  # writers drop these from every line that they quote
            del found["restyle.share_of_quotes"]
        yield Doubt.between(Change(), Change(found, retyped=rows), rows[0])
    for hunk, rows in moved.items():
        found = _shared(plan, "reindent", hunk, rows) | _of_depth(plan, rows)
        yield Doubt.between(Change(), Change(found, as_written=[hunk]), rows[0])


def _difference(plan: Plan, row: int, line: int) -> str | None:
    new, old = plan.snippet.lines[row].lstrip(), plan.source.lines[line].lstrip().rstrip("\r")
    if new.rstrip("\r") == old or is_retyped(plan, row, line):
        return None
    if (plan.added or plan.gone) and normalize("NFC", new.rstrip("\r")) == normalize("NFC", old):
        return None  # nobody sees this difference, so nobody means it beside another
    if new.rstrip() == old.rstrip():
        return "trailing_space"
    if plan.source.lexed[line].comment and not plan.snippet.lexed[row].comment:
        return "comment"
    if new.rstrip(",; ") != old.rstrip(",; "):
        return "spelling"
    below = plan.snippet.lines[min(plan.snippet.next_filled(row, 1), len(plan.snippet) - 1)].lstrip()
    if old.rstrip().endswith(";") and below.startswith(tuple("|&.+?:")):
        return "statement_goes_on"
    return None if comma_differs(plan, row, line) or plan.source.language.strict_commas else "punctuation"


def _shared(plan: Plan, table: str, hunk: int, rows: list[int]) -> Facts:
    job, snippet = plan.job, plan.snippet
    return facts(
        table,
        lines=1,
        in_framed_hunk=job.framed[hunk],
        by_careful_writer=job.is_careful,
        writer_is_sloppy=job.misquotes and not job.intent.restyles,
        in_whole_file=job.is_whole_file or "whole.file" in plan.change.facts,
        hunk_has_nothing_else=hunk not in plan.edited_hunks and not snippet.is_path(job.hunk_rows[hunk]),
        snippet_has_nothing_else=not (plan.added or plan.gone or job.intent.restyles or job.intent.is_about_comments),
        share_of_quotes=len(rows) / len(plan.by_hunk[hunk]),
    )


def _of_text(plan: Plan, kind: str, rows: list[int]) -> Facts:
    source, snippet, intent = plan.source, plan.snippet, plan.job.intent
    olds = [source.lines[plan.line_of[row]] for row in rows]
    words = stems(" ".join(source.lexed[plan.line_of[row]].comment for row in rows))
    gains_space = any(len(snippet.lines[row].lstrip()) > len(old.lstrip()) for row, old in zip(rows, olds))
    return facts(
        "restyle",
        drops_comment_as_asked=kind == "comment" and intent.is_about_comments,
        drops_comment_by_name=kind == "comment" and not words.isdisjoint(intent.outgoing_stems),
        drops_comment_at_hunk_edge=kind == "comment"
        and all(row in plan.job.lasts or row in plan.job.firsts for row in rows),
        drops_comment_though_others_are_quoted=kind == "comment" and plan.job.quotes_comments and bool(plan.added),
        statement_goes_on=kind == "statement_goes_on",
        trailing_space=kind == "trailing_space" and gains_space,
        hard_break=kind == "trailing_space" and gains_space and source.language.prose,
        spaces_as_asked=kind == "trailing_space" and intent.respaces,
        writer_squeezes=plan.job.squeezes,
        drops_typography=not all(map(str.isascii, olds)) and all(snippet.lines[row].isascii() for row in rows),
    )


def _of_depth(plan: Plan, rows: list[int]) -> Facts:
    return facts(
        "reindent",
        as_asked=plan.job.intent.reindents,
        has_meaning=plan.source.language.offside,
        from_first_row=rows[0] in plan.job.firsts,
        after_new_row=plan.snippet.next_filled(rows[0], -1) in plan.added,
    )
