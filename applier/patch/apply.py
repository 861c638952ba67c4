"""Applies one file's steps in turn, and holds each to the promise."""

from collections.abc import Callable, Sequence

from applier import limits
from applier.errors import Reason, Refused
from applier.merged import Merged, Note
from applier.patch.binary import Binary
from applier.patch.diffstep import Diff
from applier.patch.parts import Inexact, Step
from applier.patch.search import Search
from applier.snippet.lines import Line
from applier.verify.patches import check_patch

Lazily = Callable[[str, str | list[Line]], Merged]  # merges a snippet, or rows that are read already, into a text


def certified(step: object, data: bytes) -> bytes | None:
    """The step's result, if git's own ids vouch for it."""
    return step.certified(data) if isinstance(step, Diff | Binary) else None


def apply_steps(text: str, path: str, steps: Sequence[Step | str], lazily: Lazily) -> Merged:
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
            merged = merged.then(_applied(merged.text, path, step, lazily))
    notes = () if merged.text in (sound, "") else check_syntax(sound, merged.text, path)
    return merged._replace(notes=merged.notes + notes)


def _applied(text: str, path: str, step: Step, lazily: Lazily) -> Merged:
    try:
        result = step.applied(text, path)
    except Inexact as inexact:
        merged = lazily(text, inexact.rows)
        return merged._replace(notes=(inexact.note, *merged.notes))
    check_patch(text, result.sides, result.text)
    return Merged(result.text, notes=result.notes)


def _in_order(steps: Sequence[Step | str]) -> Sequence[Step | str]:
    """Roo's line numbers are all those of the file as it was, so such blocks go from the bottom up."""
    stated = [step for step in steps if isinstance(step, Search) and step.start is not None]
    return sorted(stated, key=lambda step: -(step.start or 0)) if len(stated) == len(steps) else steps


def check_syntax(before: str, after: str, path: str) -> tuple[Note, ...]:
    """An exact edit needed no guess, so an error that may be the grammar's is only noted."""
    from applier.syntax.check import SyntaxCheck
    from applier.syntax.source import Source

    syntax = SyntaxCheck(Source(before, path))
    if (line := syntax.new_error(after)) is None:
        return ()
    if not syntax.is_beyond_doubt(after):
        return (Note("syntax", 1, f"line {line} of the result does not parse, and is taken to be meant"),)
    problem = f"the edit would leave a syntax error at line {line} of the result"
    raise Refused(Reason.SYNTAX, problem, remedy="Close each block that it opens, and indent it as the file does")
