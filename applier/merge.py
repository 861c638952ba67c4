"""The way through, text in and text out: read, align, decode what is in doubt, check, diff."""

from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Literal, get_args

from applier import limits
from applier.align.decide import THRESHOLDS
from applier.align.readings import find_readings
from applier.diff import unified_diff
from applier.errors import InputError
from applier.model.decoder import Decoder
from applier.model.stats import Stats
from applier.patch.unified import apply_exactly
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.verify import Checker, check_patch

Engine = Literal["auto", "structure", "model"]


@dataclass(frozen=True)
class MergeResult:
    """The merged file, and the diff that leads to it."""

    text: str
    diff: str  # empty if the edit was already applied
    engine: Literal["structure", "model"]
    stats: Stats = field(compare=False)

    @property
    def changed(self) -> bool:
        return bool(self.diff)


def check_engine(engine: str) -> None:
    if engine not in get_args(Engine):
        raise InputError(f"unknown engine {engine!r}: use auto, structure or model")


def merge(
    original: str,
    snippet: str,
    *,
    path: str,
    instruction: str | None = None,
    engine: Engine = "auto",
    decoder: Decoder | None = None,
) -> MergeResult:
    """Merge a lazy snippet into a file's text, or raise `Refused`. `path` gives the language and the diff's names.

    A decoder loads its model when first needed and keeps it, so pass the same one to many merges.
    """
    check_engine(engine)
    stats = Stats()
    text = merged_text(original, snippet, path, instruction, engine, decoder or Decoder(), stats)
    return MergeResult(text, unified_diff(original, text, path), "model" if stats.strategy else "structure", stats)


def merged_text(
    original: str, snippet: str, path: str, instruction: str | None, engine: Engine, decoder: Decoder, stats: Stats
) -> str:
    """For callers that make a diff of their own. The work is added to `stats`, also that of a refusal."""
    started = perf_counter()
    try:
        limits.check_file(original, path)
        limits.check_snippet(snippet)
        source = Source(original, path)
        attempt = partial(_merged, source, instruction=instruction, engine=engine, decoder=decoder, stats=stats)
        if original.isascii() or (snippet.isascii() and not snippet.endswith("\r\n")):  # nothing can be garbled
            return attempt(snippet)
        from applier.snippet.garbled import with_letters_mended

        return with_letters_mended(snippet, source, attempt)
    finally:
        stats.seconds += perf_counter() - started


def _merged(source: Source, text: str, instruction: str | None, engine: Engine, decoder: Decoder, stats: Stats) -> str:
    syntax = SyntaxCheck(source)
    exact = None if engine == "model" else apply_exactly(text, source)
    if exact is not None and syntax.new_error(exact) is None:
        return check_patch(source, text, exact)
    checker = Checker(source, read_snippet(text, source, instruction), syntax)
    reach = THRESHOLDS["rival"] if engine == "model" and decoder.options.guide else 0.0
    readings = find_readings(source, checker.snippet, syntax, reach)
    if len(readings.found) == 1 and not readings.syntax_error and engine != "model":
        return checker.checked(readings.found[0].text)
    from applier.model.choose import Chooser  # most merges never need it

    return checker.checked(Chooser(checker, engine, decoder, stats).settle(readings))
