"""Facts about a whole merge that speak for its being wrong. They see what no single doubt does."""

import math

from applier.align.plan import Facts, Plan, facts

_SUREST = 1e-4  # beyond this the doubts' odds say nothing more
_USUAL_NONE = 0.01  # nor do these below it
_LEAST_RUN = 3  # rows


def risk(plan: Plan, chance: float, none_odds: float) -> Facts:
    """`chance` is that of the plan among the candidates."""
    job, source, intent, found = plan.job, plan.source, plan.job.intent, plan.change.facts
    chance = min(max(chance, _SUREST), 1 - _SUREST)
    tables = {name.partition(".")[0] for name in found}
    return facts(
        "risk",
        merge=1,
        log_odds_of_rivals=math.log((1 - chance) / chance),
        log_odds_of_none=math.log(max(none_odds, _USUAL_NONE) / _USUAL_NONE),
        snippet_is_the_result=job.could_be_a_file and plan.is_the_snippet,
        nothing_changes=not (plan.added or plan.gone),
        careful_writer=job.is_careful and not any(name.startswith("not_literal.") for name in found),
        unframed_hunks=math.log1p(sum(not job.framed[hunk] for hunk in plan.edited_hunks)),
        log_hunks=math.log(len(job.frames) or 1),
        hunk_is_broken=bool(plan.change.breaks),
        rows_beside_marker=bool(tables & {"after", "before"}),
        rows_with_no_context=bool(tables & {"float", "scope"}),
        lines_go_beside_marker="result.lines_deleted_beside_marker" in found,
        twin_block_is_changed="version.in_twin_block" in found,
        idle_hunk="result.idle_hunks" in found,
        log_lines_deleted=math.log1p(sum(map(source.is_telling, plan.deleted))),
        log_lines_doubled=math.log1p(_doubled(plan)),
        something_doubled=any(name.endswith(("_doubled", "_twice", "_stays")) for name in found),
        name_is_left_over=any(name.startswith(("result.used_", "result.definition_left")) for name in found),
        takes_nothing_out=(intent.removes_something or intent.replaces_something or intent.restructures)
        and not plan.gone,
        outgoing_name_stays=_outgoing_name_stays(plan),
        file_is_broken=source.language.judges_syntax and source.tree is not None and source.tree.has_error,
        stray_quotes=job.snippet.had_stray_quotes,
        prose=source.language.prose,
    )


def _doubled(plan: Plan) -> int:
    """New rows that the file has too, in the same order, and keeps."""
    snippet, total, run = plan.snippet, 0, 0
    for row in sorted(plan.position_of):
        is_copy = any(line not in plan.gone and line not in plan.row_of for line in snippet.places[row][:_LEAST_RUN])
        run = (run + (not snippet.is_weak(row))) * is_copy
        total += run >= _LEAST_RUN and not snippet.is_weak(row)
    return total


def _outgoing_name_stays(plan: Plan) -> bool:
    lines = (line for removal in plan.job.intent.removals for line in plan.job.lines_named(removal))
    return any(line not in plan.gone for line in lines)
