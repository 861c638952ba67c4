"""What the aligner says when it will not merge: the row, the nearest real text, and what would settle it."""

from typing import TYPE_CHECKING

from rapidfuzz import fuzz, process

from applier.align.decide import Doubt
from applier.align.job import Job
from applier.align.plan import Plan
from applier.errors import CONFIRM_DELETION, SHOW_DELETION, Reason, Refused
from applier.text import bare_lines

if TYPE_CHECKING:
    from applier.alternatives import Candidate

_QUOTE_CONTEXT = "Quote two or three lines of the file, as they are now, before and after the change"


def _refusal(job: Job, row: int, reason: Reason, problem: str, remedy: str, line: int | None = None) -> Refused:
    shown = job.snippet.rows[row]
    candidates = _nearest(job, row) if line is None else (job.source.candidate(line),)
    problem = problem.format(f"`{shown.text.strip()[:100]}`")
    return Refused(reason, problem, remedy=remedy, snippet_line=shown.number, candidates=candidates)


def _nearest(job: Job, row: int) -> "tuple[Candidate, ...]":
    source = job.source
    similar = process.extract(job.snippet.keys[row], list(source.places), scorer=fuzz.ratio, limit=3, score_cutoff=45)
    return tuple(source.candidate(source.places[key][0]) for key, _, _ in similar)


def no_place(job: Job, row: int) -> Refused:
    snippet = job.snippet
    if row in snippet.definitions and row not in job.whole:
        if job.markers(row, len(snippet)):
            return marker_in_new_block(job, row)
        if snippet.ends[row] == len(snippet) - 1:
            return _truncated(job, snippet.ends[row])
    return _refusal(job, row, Reason.NO_MATCH, "no line of the file shows where {} goes", _QUOTE_CONTEXT)


def _truncated(job: Job, row: int) -> Refused:
    return _refusal(job, row, Reason.TRUNCATED, "the snippet stops in the middle of {}", "Send the whole snippet")


def not_in_file(job: Job, row: int) -> Refused:
    remedy = "Copy context and `-` lines from the file as it is now, and start each new line with `+`"
    return _refusal(job, row, Reason.NO_MATCH, "the file does not have {} at this place", remedy)


def marker_in_new_block(job: Job, row: int) -> Refused:
    problem = "the file has no {}, so it is unknown what the marker inside it stands for"
    remedy = "Write the block in full or show the lines around both its ends; if it is a rename, say so"
    return _refusal(job, row, Reason.UNRESOLVED_MARKER, problem, remedy)


def overlap(job: Job, row: int, line: int) -> Refused:
    problem = "{} is in code that another hunk changes too"
    return _refusal(job, row, Reason.AMBIGUOUS, problem, "Write the two hunks as one", line)


def unconvincing(leader: Plan, doubt: Doubt) -> Refused:
    """The best candidate of a doubt is only the least bad."""
    job, source = leader.job, leader.source
    row = min(leader.added, default=min(doubt.row, len(job.snippet) - 1))
    if not leader.added and (deleted := sorted(filter(source.is_code, leader.gone))):
        problem = "the snippet only leaves out code near {}: it is either a deletion or an edit that is already applied"
        return _refusal(job, row, Reason.AMBIGUOUS, problem, CONFIRM_DELETION, deleted[0])
    return _refusal(job, row, Reason.NO_MATCH, "too little of the code around {} is in this file", _QUOTE_CONTEXT)


def unsure_removal(job: Job, line: int) -> Refused:
    problem = f"a removal is asked for, and it is unclear whether the code at line {line + 1} is meant"
    return Refused(Reason.AMBIGUOUS, problem, remedy=SHOW_DELETION, candidates=(job.source.candidate(line),))


def cosmetic(plan: Plan, row: int) -> Refused:
    problem = "from {} on, only spacing, quotes or comments differ from the file, so it may be applied already"
    remedy = "If that difference is the edit, say so in the instruction or send it as `-` and `+` lines"
    return _refusal(plan.job, row, Reason.COSMETIC, problem, remedy, plan.line_of[row])


def broken(plan: Plan, line: int, text: str) -> Refused:
    job, snippet = plan.job, plan.snippet
    rows = job.filled or [0]
    last, bare = rows[-1], snippet.lexed[rows[-1]].bare
    in_string = bare.count('"') % 2 or (snippet.language.quotes != "char" and bare.count("'") % 2)
    unfinished = in_string or snippet.lexed[last].balance > 0 or bare[-1:] in "=+*-,.&|"
    if last == len(snippet) - 1 and last in plan.added and unfinished:
        return _truncated(job, last)
    shown = "".join(bare_lines(text)[line - 1 : line]).strip()
    row = next((row for row in rows if snippet.lines[row].strip() == shown), min(plan.added, default=rows[0]))
    problem = f"merging {{}} would leave a syntax error at line {line} of the result"
    remedy = "Close every block that the snippet opens, and show whole statements"
    return _refusal(job, row, Reason.SYNTAX, problem, remedy)
