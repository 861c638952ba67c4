"""The way through, text in and text out: read, align, decode what is in doubt, check, diff."""

from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Literal, NamedTuple, get_args

from applier import limits
from applier.align.decide import THRESHOLDS
from applier.align.readings import find_readings
from applier.diff import unified_diff
from applier.errors import InputError
from applier.merged import Merged, Note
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
    confidence: float = field(default=1.0, compare=False)  # that the text is what the edit meant
    notes: tuple[Note, ...] = field(default=(), compare=False)  # what had to be guessed

    @property
    def changed(self) -> bool:
        return bool(self.diff)


class Policy(NamedTuple):
    """Who settles a doubt, and how sure a merge must be."""

    decoder: Decoder
    engine: Engine = "auto"
    min_confidence: float = 0.0


def check_policy(engine: str, min_confidence: float) -> None:
    if engine not in get_args(Engine):
        raise InputError(f"unknown engine {engine!r}: use auto, structure or model")
    if not 0 <= min_confidence <= 1:
        raise InputError("min_confidence must be between 0 and 1")


def merge(
    original: str,
    snippet: str,
    *,
    path: str,
    instruction: str | None = None,
    engine: Engine = "auto",
    decoder: Decoder | None = None,
    min_confidence: float = 0.0,
) -> MergeResult:
    """Merge a lazy snippet into a file's text, or raise `Refused`. `path` gives the language and the diff's names.

    A decoder loads its model when first needed and keeps it, so pass the same one to many merges.
    """
    check_policy(engine, min_confidence)
    stats, policy = Stats(), Policy(decoder or Decoder(), engine, min_confidence)
    text, confidence, notes = merged_text(original, snippet, path, instruction, policy, stats)
    diff = unified_diff(original, text, path)
    return MergeResult(text, diff, "model" if stats.strategy else "structure", stats, confidence, notes)


def merged_text(
    original: str, snippet: str, path: str, instruction: str | None, policy: Policy, stats: Stats
) -> Merged:
    """For callers that make a diff of their own. The work is added to `stats`, also that of a refusal."""
    started = perf_counter()
    try:
        limits.check_file(original, path)
        limits.check_snippet(snippet)
        source = Source(original, path)
        attempt = partial(_merged, source, instruction=instruction, policy=policy, stats=stats)
        if original.isascii() or (snippet.isascii() and not snippet.endswith("\r\n")):  # nothing can be garbled
            return attempt(snippet)
        from applier.snippet.garbled import with_letters_mended

        return with_letters_mended(snippet, source, attempt)
    finally:
        stats.seconds += perf_counter() - started


def _merged(source: Source, text: str, instruction: str | None, policy: Policy, stats: Stats) -> Merged:
    syntax, (decoder, engine, least) = SyntaxCheck(source), policy
    exact = None if engine == "model" else apply_exactly(text, source)
    if exact is not None and syntax.new_error(exact) is None:
        return Merged(check_patch(source, text, exact))
    checker = Checker(source, read_snippet(text, source, instruction), syntax)
    reach = THRESHOLDS["rival"] if engine == "model" and decoder.options.guide else 0.0
    readings = find_readings(source, checker.snippet, syntax, reach)
    merged, least = readings.found[0].merged, max(least, THRESHOLDS["least"] * (engine != "model"))
    if len(readings.found) > 1 or readings.syntax_error or engine == "model":
        from applier.model.choose import Chooser  # most merges never need it

        # No reading is surer than the best, so below the bar the model need not be loaded.
        chooser = Chooser(checker, engine if merged.confidence >= least else "structure", decoder, stats)
        merged = chooser.settle(readings)
    checker.checked(merged.text)
    merged.check_confidence(least)
    return merged
