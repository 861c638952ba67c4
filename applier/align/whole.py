"""A snippet with no marker may be the whole new file. That is one choice, which no single doubt can make."""

import math
import re
from collections import Counter
from itertools import pairwise, starmap

from applier.align.decide import ESTIMATES, Doubt, score
from applier.align.features.omitted import unnamed_definitions
from applier.align.frames import Frame, literal_pairs
from applier.align.job import Job
from applier.align.plan import Anchor, Change, Facts, Plan, combined, facts
from applier.align.search import START
from applier.align.splicing import replacing
from applier.snippet.lines import Role
from applier.syntax.outline import NO_LINE

_FEW_ROWS = 20


def restated_file(job: Job) -> Change | None:
    """A long snippet that leaves out nothing of the file is the file. That takes no search.

    A very long one may lack lines, but no definition. Each must have a new row of its kind in its place, or if
    most lines have changed places, somewhere.
    """
    source, snippet = job.source, job.snippet
    if len(job.filled) <= ESTIMATES["long_snippet"] or job.has_signs or not job.could_be_a_file:
        return None
    had = Counter(filter(None, source.keys))
    lacking, new = had - job.key_counts, job.key_counts - had
    keeps_names = source.defined.keys() <= snippet.defined.keys()
    may_lack = len(job.filled) > ESTIMATES["very_long_snippet"] and keeps_names and not job.intent.only_adds
    if not had or lacking.total() > may_lack * ESTIMATES["restated_lacks"] * had.total():
        return None
    whole = _replacement(job)
    in_order = sum(job.is_unique(row) for row, _ in whole.anchors)
    is_reordered = 2 * in_order < len(job.unique_rows) and lacking.total() <= new.total()
    for above, below in pairwise([START, *whole.anchors, Anchor(len(snippet), len(source))]) if lacking else ():
        lost = [source.kinds[line] for line in range(above.line + 1, below.line) if source.keys[line] in lacking]
        successors = (snippet.kinds[row] for row in range(above.row + 1, below.row) if snippet.keys[row] in new)
        if lost and Counter(lost) - Counter(successors):
            return whole.with_facts(facts("whole", file=1)) if is_reordered else None
    return whole


def with_whole_file(fragment: Plan, doubts: list[Doubt]) -> list[Doubt]:
    """`fragment` is what the doubts' leaders make of the snippet. They only count if it is one."""
    job = fragment.job
    if not job.could_be_a_file or job.has_signs or not job.source.places:
        return doubts
    whole = _replacement(job)
    whole.facts = _facts(Plan(job, whole), fragment)
    part, is_ahead = fragment.change.with_facts({}), score(whole.facts) > 0
    if fragment.is_the_snippet and not part.fault:  # then it stands, since it has weighed each comment too
        return [Doubt([fragment.change], 0)] if is_ahead else doubts
    return [Doubt.between(part, whole, 0)] if is_ahead else [Doubt.between(Change(), whole, 0), *doubts]


def _replacement(job: Job) -> Change:
    source, snippet = job.source, job.snippet
    anchors = list(starmap(Anchor, literal_pairs(source, snippet, job.filled, Frame(-1, len(source), False))))
    parts = []
    for above, below in pairwise([START, *anchors, Anchor(len(snippet), len(source))]):
        if below.row == above.row + 1 and below.line == above.line + 1:
            continue
        lines = range(above.line + 1, below.line)
        rows = [row for row in range(above.row + 1, below.row) if snippet.rows[row].role is Role.TEXT]
        parts.append(replacing(job, lines, rows, lines, below))
    head = range(min([source.next_code(NO_LINE), *(line for _, line in anchors[:1])]))
    if (
        head and snippet.is_code(job.filled[0]) and not job.intent.rewrites_file
    ):  # a licence or a shebang is seldom quoted
        parts[0].deleted = [line for line in parts[0].deleted if line not in head]
        parts[0].inserts = [own._replace(position=max(own.position, head.stop)) for own in parts[0].inserts]
    whole = combined(parts)
    whole.anchors, whole.is_whole = anchors, True
    return whole


def _facts(whole: Plan, fragment: Plan) -> Facts:
    job, source, snippet, intent = whole.job, whole.source, whole.snippet, whole.job.intent
    extra = Counter(source.keys) - job.key_counts
    lost = [line for line in whole.gone - fragment.gone if source.keys[line] and extra[source.keys[line]]]
    first, old_first = job.filled[0], source.below_blanks(0)
    has_title, had_title = snippet.lines[first].startswith("# "), source.lines[old_first].startswith("# ")
    unnamed, undefined = unnamed_definitions(job, range(len(source))), _undefined(job)
    idle = [row for row in snippet.definitions if snippet.ends[row] > row and not job.is_edited(row)]
    return facts(
        "whole",
        file=1,
        instruction_rewrites_file=intent.rewrites_file and not undefined,
        instruction_replaces=(intent.replaces_something or intent.restructures) * math.sqrt(job.length_share),
        log_shrinks_unasked=-math.log(job.length_share) * (not intent.rewrites_file),
        instruction_removes=intent.removes_something,
        instruction_only_adds=intent.only_adds,
        no_instruction=not intent.instruction,
        starts_like_file=job.starts_like_file,
        ends_like_file=job.ends_like_file,
        length_share=job.length_share,
        short=max(1 - len(job.filled) / _FEW_ROWS, 0) * (not intent.rewrites_file),
        share_of_file_quoted=job.coverage,
        has_imports_and_definitions=bool(snippet.imports and snippet.definitions),
        drops_all_imports=bool(source.imports) and not snippet.imports,
        log_names_left_undefined=math.log1p(len(undefined)),
        has_a_title=source.language.prose and has_title,
        lacks_the_title=source.language.prose and had_title and not has_title,
        of_keyed_file=source.language.keyed,
        log_lines_lost=math.log1p(len(lost)),
        instruction_names_what_goes=not unnamed
        and any(intent.removes(source.definitions[line].short_name) for line in lost if line in source.definitions),
        log_idle_definitions=math.log1p(len(idle)),
        log_markers_forgotten=math.log1p(len(fragment.change.breaks)),
    )


def _undefined(job: Job) -> set[str]:
    """The names that the snippet uses, and that only the file defines or imports."""
    source, snippet = job.source, job.snippet
    if source.language.prose or source.language.keyed:
        return set()
    old = {own.short_name for line, own in source.definitions.items() if source.parents[line] == NO_LINE}
    old.update(name for line in source.imports for name in source.imported(line))
    new = {name for own in snippet.definitions.values() for name in own.short_name.split()} | job.imported_anew
    code = "\n".join(snippet.lexed[row].bare for row in job.filled if snippet.is_code(row))
    return (old - new).intersection(re.findall(r"(?<![./\w-])\w+", code))
