"""Facts that speak against every candidate of a doubt."""

import math

from applier.align.job import Job
from applier.align.plan import Anchor, Facts, Plan, facts

_TOP = 4  # lines, in which a manifest has its own name
_AMPLE = 3  # long, rare lines of context
_ODDITIES = ("function_doubled", "key_doubled", "used_definition_deleted", "deletes_beside_marker_but_only_adds")


def none_of_these(whole: Plan, leaders: list[Plan]) -> list[Facts | None]:
    """What suggests that each doubt's best candidate is only the least bad: the edit may be meant for another file."""
    supports = {hunk: _support(whole.job, anchors) for hunk, anchors in whole.by_hunk.items()}
    return [_facts(whole, leader, supports) if leader.added or leader.gone else None for leader in leaders]


def _facts(whole: Plan, leader: Plan, supports: dict[int, float]) -> Facts:
    job, snippet, found = whole.job, whole.snippet, leader.change.facts
    support = min((supports.get(hunk, 0) for hunk in leader.edited_hunks), default=math.inf)
    weakness = max(0, 1 - support / _AMPLE)
    is_placed = any(name.startswith(("scope.", "float.with", "float.ends_shown")) for name in found)
    weakness *= not is_placed
    is_renamed = (
        any(snippet.head(row) == "name" and line < _TOP for row, line in leader.versions) * snippet.language.keyed
    )
    return facts(
        "none",
        of_these=1,
        log_quoted_lines=math.log1p(len(whole.change.anchors) - len(whole.versions)),
        thin_context_for_many_versions=weakness * math.log1p(len(leader.versions)),
        names_another_project=is_renamed and len(whole.versions) > 1 and not job.intent.renames_something,
        **{name: min(found.get(f"result.{name}", 0), 1) for name in _ODDITIES},
    )


def _support(job: Job, anchors: list[Anchor]) -> float:
    """About how many long, rare lines the anchors are worth, as far as that matters."""
    snippet, total = job.snippet, 0.0
    for row, line in anchors:
        size = min(len(snippet.keys[row]) / 25, 1.2) + (row in snippet.definitions and job.has_same_name(row, line))
        share = (
            1
            if job.is_quote(row, line) or line in job.renames.lines_before(row)
            else max(job.likeness.of(row, line) - 0.5, 0) * 2
        )
        if (total := total + size * share * (not snippet.is_weak(row))) >= _AMPLE:
            break
    return total
