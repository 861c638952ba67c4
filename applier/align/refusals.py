"""What the aligner says when it will not merge: the row, the nearest real text, and what would settle it."""

from rapidfuzz import fuzz, process

from applier.align.plan import Alignment
from applier.errors import Candidate, Reason, Refused
from applier.text import bare_lines

_QUOTE_CONTEXT = "Quote two or three lines of the file, as they are now, before and after the change"


def _refusal(
    alignment: Alignment, row: int, reason: Reason, problem: str, remedy: str, lines: list[int] | None = None
) -> Refused:
    source, line = alignment.source, alignment.snippet.rows[row]
    candidates = tuple(map(source.candidate, lines[:8])) if lines else _nearest(alignment, row)
    problem = problem.format(f"`{line.text.strip()[:100]}`")
    return Refused(reason, problem, remedy=remedy, snippet_line=line.number, candidates=candidates)


def _nearest(alignment: Alignment, row: int) -> tuple[Candidate, ...]:
    source = alignment.source
    similar = process.extract(
        alignment.snippet.keys[row], list(source.places), scorer=fuzz.ratio, limit=3, score_cutoff=45
    )
    return tuple(source.candidate(source.places[key][0]) for key, _, _ in similar)


def no_context(alignment: Alignment, row: int) -> Refused:
    return _refusal(alignment, row, Reason.NO_MATCH, "no line of the file shows where {} goes", _QUOTE_CONTEXT)


def weak_context(alignment: Alignment, row: int) -> Refused:
    return _refusal(alignment, row, Reason.NO_MATCH, "too little of the code around {} is in this file", _QUOTE_CONTEXT)


def not_in_file(alignment: Alignment, row: int) -> Refused:
    remedy = "Copy context and `-` lines from the file as it is now, and start each new line with `+`"
    return _refusal(alignment, row, Reason.NO_MATCH, "the file does not have {} at this place", remedy)


def marker_in_new_block(alignment: Alignment, row: int) -> Refused:
    problem = "the file has no {}, so it is unknown what the marker inside it stands for"
    remedy = "Write the block in full or show the lines around both its ends; if it is a rename, say so"
    return _refusal(alignment, row, Reason.UNRESOLVED_MARKER, problem, remedy)


def vague_removal(alignment: Alignment, row: int, lines: list[int]) -> Refused:
    remedy = "Show the line before and the line after what goes, with no marker between them"
    return _refusal(alignment, row, Reason.AMBIGUOUS, "the note {} does not name one thing to remove", remedy, lines)


def nothing_removed(alignment: Alignment, line: int) -> Refused:
    problem = "the instruction asks for a removal, but the snippet changes nothing"
    remedy = "Show the line before and the line after what goes, with no marker between them"
    return Refused(Reason.AMBIGUOUS, problem, remedy=remedy, candidates=(alignment.source.candidate(line),))


def perhaps_applied(alignment: Alignment, row: int, line: int) -> Refused:
    problem = "the snippet only leaves out code before {}: it is either a deletion or an edit that is already applied"
    remedy = "To delete that code, say so in the instruction or send it as `-` lines"
    return _refusal(alignment, row, Reason.AMBIGUOUS, problem, remedy, [line])


def cut_off(alignment: Alignment, row: int) -> Refused:
    return _refusal(alignment, row, Reason.TRUNCATED, "the snippet stops in the middle of {}", "Send the whole snippet")


def overlap(alignment: Alignment, row: int, line: int) -> Refused:
    problem = "{} is in code that another hunk changes too"
    return _refusal(alignment, row, Reason.AMBIGUOUS, problem, "Write the two hunks as one", [line])


def cosmetic(alignment: Alignment, row: int) -> Refused:
    problem = (
        "the code from {} on differs from the file only in spacing, quotes or comments, so it may be applied already"
    )
    remedy = "If that difference is the edit, say so in the instruction or send it as `-` and `+` lines"
    return _refusal(alignment, row, Reason.COSMETIC, problem, remedy, [alignment.line_of[row]])


def broken(alignment: Alignment, line: int, text: str) -> Refused:
    snippet = alignment.snippet
    rows = snippet.filled(range(len(snippet)))
    last = rows[-1]
    bare = snippet.lexed[last].bare
    in_string = bare.count('"') % 2 or (snippet.language.quotes != "char" and bare.count("'") % 2)
    unfinished = in_string or snippet.lexed[last].balance > 0 or bare[-1:] in "=+*-,.&|"
    if last == len(snippet) - 1 and last in alignment.edited_rows and unfinished:
        return cut_off(alignment, last)
    shown = bare_lines(text)[line - 1 : line]
    row = next(
        (row for row in rows if shown and snippet.lines[row].strip() == shown[0].strip()),
        min(alignment.edited_rows, default=rows[0]),
    )
    problem = f"merging {{}} would leave a syntax error at line {line} of the result"
    return _refusal(
        alignment, row, Reason.SYNTAX, problem, "Close every block that the snippet opens, and show whole statements"
    )
