"""Each removed line has a warrant: something in the edit that says it goes."""

from collections import Counter
from collections.abc import Iterator

from rapidfuzz import fuzz

from applier.errors import Reason, Refused
from applier.snippet.intent import mentions, stems
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE
from applier.syntax.tokens import WORD
from applier.verify.comparison import Block, Comparison, Run

_ALIKE = 50  # percent, from which a new line may be a version of an old one
_VERY_ALIKE = 70
_SAME_BODY = 60


def unwarranted(seen: Comparison) -> Refused | None:
    source, snippet = seen.source, seen.snippet
    # A line may go if a `-` row says so, or if it comes again elsewhere.
    spare = Counter(key for row, key in enumerate(snippet.keys) if snippet.sign(row) is Sign.DELETE)
    spare.update(seen.keys[line] for line in seen.added)
    restated = _restated(seen) if seen.removed else set()
    for block in seen.blocks:
        lines = [line for line in block.old if source.keys[line]]
        if lines and not any(_is_between_quotes(seen, slid) for slid in _slides(seen, block)):
            covered = restated | _replaced(seen, block) | _named(seen, lines) | _extracted(seen, lines)
            for line in (line for line in lines if line not in covered):
                spare[source.keys[line]] -= 1
                if spare[source.keys[line]] < 0 and (source.is_telling(line) or not _goes_along(seen, line, lines)):
                    problem = f"the merge would remove line {line + 1}, and nothing in the edit says that it goes"
                    remedy = "Show an unchanged line on each side of the change, or name what goes in the instruction"
                    return Refused(Reason.UNVERIFIED, problem, remedy=remedy, candidates=(source.candidate(line),))
    return None


def _restated(seen: Comparison) -> set[int]:
    """The blocks that the snippet shows from a header, which all three texts have once, to their closing line."""
    source, snippet = seen.source, seen.snippet
    headers = (row for row, places in enumerate(snippet.places) if len(places) == 1 and snippet.ends[row] > row)
    closed = (row for row in headers if snippet.closes(snippet.ends[row]) == row and snippet.is_whole(row))
    lines = (snippet.places[row][0] for row in closed if len(seen.places(snippet.keys[row])) == 1)
    return {inner for line in lines for inner in range(line, source.ends[line] + 1)}


def _slides(seen: Comparison, block: Block) -> Iterator[range]:
    """The block's place in the result, and the other places that a diff could have given a mere deletion."""
    yield block.new
    source, gone = seen.source, [line for line in block.old if seen.source.keys[line]]
    for direction, edge in ((-1, gone[0]), (1, gone[-1])) if not block.new else ():
        keys = [source.keys[line] for line in gone][::direction]
        position = block.new.start
        for key in keys:
            edge = source.next_filled(edge, direction)
            if not 0 <= edge < len(source) or source.keys[edge] != key:
                break
            position -= direction < 0
            while not seen.keys[position]:
                position += direction
            position += direction > 0
            yield range(position, position)


def _reach(seen: Comparison, run: Run) -> tuple[int, int]:
    """The run's first and last line. With no marker there, an end of the snippet reaches that end of the file."""
    snippet, first, last = seen.snippet, run.lines[0], run.lines[-1]
    # A snippet that shares no line with the file replaces all of it only on request.
    if not (snippet.intent.rewrites_file or snippet.intent.replaces_something or any(snippet.places)):
        return first, last
    is_first = not snippet.has(Role.MARKER, range(run.rows[0])) and run is seen.runs[0]
    is_last = run is seen.runs[-1] and not snippet.has(Role.MARKER, range(run.rows[-1], len(snippet)))
    return (
        NO_LINE if is_first and seen.only_comments(0, first) else first,
        len(seen.keys) if is_last and seen.only_comments(last + 1, len(seen.keys)) else last,
    )


def _is_between_quotes(seen: Comparison, new: range) -> bool:
    return any(
        first < new.start and new.stop <= last for first, last in (_reach(seen, run) for run in seen.runs_near(new))
    )


def _replaced(seen: Comparison, block: Block) -> set[int]:
    """At the edge of a hunk: the lines up to the outermost that has a new version, and the rest of what is restated."""
    source, snippet, covered = seen.source, seen.snippet, set[int]()
    for run in seen.runs_near(block.new):
        first, last = _reach(seen, run)
        rows = [row for row, line in zip(*run) if line in block.new]
        # A faint likeness is no warrant for many lines.
        bar = _ALIKE if source.code_count(block.old.start, block.old.stop) <= 2 * len(rows) + 1 else _VERY_ALIKE
        tried = rows[:60] + rows[60:][-60:]
        ends = [line for line in block.old if any(_is_version(seen, row, line, bar) for row in tried)]
        if any(_needs_own_warrant(seen, line) and line not in ends for line in block.old):
            continue
        ends += [block.old.start] * (first < block.new.start and bool(ends))
        ends += [block.old.stop] * (last >= block.new.stop and bool(ends))
        if rows and not ends and _is_rewritten(seen, rows, block.old):
            ends = [block.old.start, block.old.stop]
        if ends:
            covered.update(range(source.start(min(min(ends), len(source) - 1)), max(ends) + 1))
            covered.update(inner for line in ends if line < len(source) for inner in range(line, source.ends[line] + 1))
        # A block that the hunk shows from its header on may end sooner than it did.
        shown = {snippet.keys[row] for row in run.rows} | {snippet.head(row) for row in run.rows}
        for header in source.ancestors(block.old.start) if first < block.new.start else ():
            if source.keys[header] in shown or (source.head(header) or "") in shown:
                row = next(
                    row
                    for row in run.rows
                    if snippet.keys[row] == source.keys[header] or snippet.head(row) == (source.head(header) or "")
                )
                is_restated = snippet.is_whole(row) or (
                    rows
                    and not snippet.has(Role.MARKER, range(row, snippet.ends[row] + 1))
                    and snippet.keys[rows[-1]].startswith(("pass", "return"))
                )
                covered.update(range(header, source.ends[header] + 1) if is_restated else ())
    return covered


def _needs_own_warrant(seen: Comparison, line: int) -> bool:
    """A function does not go merely because a line in it is like a new one."""
    intent, source = seen.snippet.intent, seen.source
    is_asked = intent.replaces_something or intent.removes_something or intent.renames_something
    return source.is_function(line) and not is_asked and source.definitions[line].name not in seen.snippet.defined


def _is_version(seen: Comparison, row: int, line: int, bar: int) -> bool:
    source, snippet, intent = seen.source, seen.snippet, seen.snippet.intent
    new, old = snippet.keys[row], source.keys[line]
    name, old_name = snippet.head(row), source.head(line)
    if not old or new == old:
        return False
    if row in snippet.definitions and line in source.definitions and name != old_name:
        bodies = fuzz.ratio(snippet.block_key(row), source.block_key(line)) >= _SAME_BODY
        if source.language.prose and new.strip("#0123456789. ") == old.strip("#0123456789. "):
            return True  # a heading with a new number
        return not intent.only_adds and (bodies or not snippet.is_whole(row) or source.language.prose)
    if (name and name == old_name) or _differs_in_new_word(seen, new, old):
        return True
    bar = _VERY_ALIKE if source.is_function(line) and not snippet.opens(row) else bar
    if snippet.is_code(row) != source.is_code(line):
        return old.rstrip(";") in "".join(new.split()) or fuzz.partial_ratio(new, old) > 80
    words, old_words = WORD.findall(new), WORD.findall(old)
    is_same_header = (
        snippet.opens(row) and source.opens(line) and words[:1] == old_words[:1] and not source.is_function(line)
    )
    if (is_same_header and not snippet.is_whole(row)) or (len(old_words) > 2 and set(old_words) <= set(words)):
        return True
    # An edit that only adds may make a line longer, but it takes no word from it.
    if (
        intent.only_adds
        and source.is_code(line)
        and stems(old) - stems(new)
        and stems(new) - stems(old) & intent.stems
        and len(new) < 1.25 * len(old)
    ):
        return False
    return max(fuzz.ratio(new, old), fuzz.partial_ratio(new, old) * 0.7) >= bar


def _differs_in_new_word(seen: Comparison, new: str, old: str) -> bool:
    """As `flush()` does from `add_pending_text()`, where the edit has the new name in other rows too."""
    gained, lost = (set(WORD.findall(one)).difference(WORD.findall(other)) for one, other in ((new, old), (old, new)))
    if len(gained) != 1 or len(lost) != 1 or new.replace(word := min(gained), min(lost)) != old:
        return False
    return not seen.snippet.intent.only_adds and sum(word in key for key in seen.snippet.keys) > 1


def _is_rewritten(seen: Comparison, rows: list[int], lines: range) -> bool:
    """Whether the rows are the old lines broken otherwise, or a new comment in place of the old."""
    source, snippet = seen.source, seen.snippet
    if not source.code_count(lines.start, lines.stop):
        return not all(map(snippet.is_code, rows))
    new, old = " ".join(snippet.keys[row] for row in rows), " ".join(source.keys[lines.start : lines.stop])
    return not snippet.intent.only_adds and fuzz.ratio(new[:2000], old[:2000]) >= _ALIKE


def _extracted(seen: Comparison, lines: list[int]) -> set[int]:
    """Statements whose new version is in a definition that the edit adds and calls."""
    source, snippet = seen.source, seen.snippet
    new = (row for row, own in snippet.definitions.items() if own.is_function and own.name not in source.defined)
    called = [row for row in new if sum(mentions(key, snippet.definitions[row].short_name) for key in snippet.keys) > 1]
    if not called or snippet.intent.only_adds:
        return set()
    known, old = (
        set(WORD.findall(" ".join(map(snippet.block_key, called)))),
        set(WORD.findall(" ".join(source.keys[line] for line in lines))),
    )
    return (
        {line for line in lines if not source.is_function(line)}
        if 100 * len(old & known) >= _ALIKE * len(old)
        else set()
    )


def _named(seen: Comparison, lines: list[int]) -> set[int]:
    """The statements that a note or the instruction names."""
    source, intent = seen.source, seen.snippet.intent
    headers = [line for line in lines if not intent.outgoing_stems.isdisjoint(stems(source.keys[line]))]
    # A diff may show a deleted block a line or two off, since blocks end alike.
    return {inner for line in headers for inner in source.extent(line)}


def _goes_along(seen: Comparison, line: int, lines: list[int]) -> bool:
    """A closing bracket goes with any code, and a comment with the code below it."""
    source = seen.source
    return source.is_code(line) or source.next_code(line) in lines
