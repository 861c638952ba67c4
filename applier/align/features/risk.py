"""Facts about a whole merge that speak for its being wrong. They see what no single doubt does."""

import math

from applier.align.plan import Facts, Plan, facts

_SUREST = 1e-4  # beyond this the doubts' odds say nothing more
_LEAST_RUN = 3  # rows


def risk(plan: Plan, chance: float) -> Facts:
    """`chance` is that of the plan, by the doubts alone."""
    job, source, intent = plan.job, plan.source, plan.job.intent
    chance = min(max(chance, _SUREST), 1 - _SUREST)
    tables = {name.partition(".")[0] for name in plan.change.facts}
    deleted = sum(map(source.is_telling, plan.deleted))
    return facts(
        "risk",
        merge=1,
        log_odds_of_rivals=math.log((1 - chance) / chance),
        careful_writer=job.is_careful,
        unframed_hunks=math.log1p(sum(not job.framed[hunk] for hunk in plan.edited_hunks)),
        hunk_is_broken=bool(plan.change.breaks),
        rows_beside_marker=bool(tables & {"after", "before"}),
        rows_with_no_context=bool(tables & {"float", "scope"}),
        lines_go_beside_marker="result.lines_deleted_beside_marker" in plan.change.facts,
        idle_hunk="result.idle_hunks" in plan.change.facts,
        log_lines_deleted=math.log1p(deleted),
        log_lines_doubled=math.log1p(_doubled(plan)),
        takes_nothing_out=(intent.removes_something or intent.replaces_something) and not plan.gone,
        outgoing_name_stays=_outgoing_name_stays(plan),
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
