"""Applies one file's steps in turn, and holds each to the promise."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from applier import limits
from applier.errors import Reason, Refused
from applier.merged import Merged, Note
from applier.patch.binary import Binary
from applier.patch.diffstep import Diff
from applier.patch.parts import Chosen, Inexact, Several, Step
from applier.patch.search import Search
from applier.snippet.lines import Line
from applier.syntax.languages import language_of
from applier.text import BOM, bare_lines
from applier.verify.patches import check_patch

if TYPE_CHECKING:
    from applier.choices import Picks

Lazily = Callable[[str, str | list[Line]], Merged]  # merges a snippet, or rows that are read already, into a text


def certified(step: object, data: bytes) -> bytes | None:
    """The step's result, if git's own ids vouch for it."""
    return step.certified(data) if isinstance(step, Diff | Binary) else None


def apply_steps(text: str, path: str, steps: Sequence[Step | str], lazily: Lazily, picks: "Picks | None") -> Merged:
    """The syntax may be broken between two steps, but not after the last."""
    limits.check_search(len(steps), 0, 0)
    merged, sound = Merged(text), text
    for step in _in_order(steps):
        if isinstance(step, str):
            was_sound, merged = merged.text == sound, merged.then(lazily(merged.text, step))
            sound = merged.text if was_sound else sound  # a lazy merge has its own check
        elif (data := certified(step, merged.text.encode(errors="surrogatepass"))) is not None and b"\0" not in data:
            sound = data.decode(errors="surrogateescape")
            merged = merged.then(Merged(sound))
        else:
            attempt = partial(_applied, merged.text, path, step, lazily)
            merged = merged.then(_as_picked(merged.text, path, attempt, picks))
    notes = () if merged.text in (sound, "") else check_syntax(sound, merged.text, path)
    return merged._replace(notes=merged.notes + notes)


def _as_picked(text: str, path: str, attempt: Callable[[Chosen], Merged], picks: "Picks | None") -> Merged:
    """Doubts are settled in turn, a pick for each, so that their readings are never multiplied."""
    chosen: Chosen = ()
    while True:
        try:
            return attempt(chosen)
        except Several as several:
            from applier.choices import MOST_CHOICES, offer

            readings = dict[str, Chosen]()
            for trial in ((*chosen, index) for index in range(min(several.count, MOST_CHOICES))):
                result = _up_to_next_doubt(attempt, trial)
                # One that changes nothing is no reading of this block.
                if result is not None and result not in (several.so_far, text):
                    readings.setdefault(result, trial)
            before = several.so_far or text
            chosen = next((trial for result, trial in readings.items() if picks and picks.meets(before, result)), ())
            if not chosen:
                several.readings = offer(before, list(readings), path)
                raise


def _up_to_next_doubt(attempt: Callable[[Chosen], Merged], chosen: Chosen) -> str | None:
    try:
        return attempt(chosen).text
    except Refused as refusal:
        return refusal.so_far if isinstance(refusal, Several) else None


def _applied(text: str, path: str, step: Step, lazily: Lazily, chosen: Chosen) -> Merged:
    try:
        result = step.applied(text, path, chosen)
    except Inexact as inexact:
        merged = lazily(text, inexact.rows)
        return merged._replace(notes=(inexact.note, *merged.notes))
    check_patch(text, result.sides, result.text)
    return Merged(result.text, notes=result.notes)


def _in_order(steps: Sequence[Step | str]) -> Sequence[Step | str]:
    """Roo's line numbers are all those of the file as it was, so such blocks go from the bottom up."""
    stated = [step for step in steps if isinstance(step, Search) and step.start is not None]
    return sorted(stated, key=lambda step: -(step.start or 0)) if len(stated) == len(steps) else steps


def _parses(text: str, path: str) -> bool:
    """A text with no error has no new one, which spares the outline of the file as it was."""
    from applier.syntax import parse

    language, lines = language_of(path), bare_lines(text.removeprefix(BOM))
    if language.strict_parser:
        return parse.strict_error_row(lines, language) is None
    root = parse.parse(lines, language) if language.judges_syntax and not language.embeds else None
    return root is not None and not parse.error_rows(root, lines, language)


def check_syntax(before: str, after: str, path: str) -> tuple[Note, ...]:
    """An exact edit needed no guess, so an error that may be the grammar's is only noted."""
    if _parses(after, path):
        return ()
    from applier.syntax.check import SyntaxCheck
    from applier.syntax.source import Source

    syntax = SyntaxCheck(Source(before, path))
    if (line := syntax.new_error(after)) is None:
        return ()
    if not syntax.is_beyond_doubt(after):
        return (Note("syntax", 1, f"line {line} of the result does not parse, and is taken to be meant"),)
    problem = f"the edit would leave a syntax error at line {line} of the result"
    raise Refused(Reason.SYNTAX, problem, remedy="Close each block that it opens, and indent it as the file does")
