"""The way through, text in and text out: read, align, decode what is in doubt, check, diff."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import applier
from applier import limits
from applier.diff import unified_diff
from applier.errors import InputError, Reason, Refused
from applier.merged import Merged
from applier.model.decoder import Decoder
from applier.moved import still_giving
from applier.patch.starts import may_be_calls, may_hold_patch
from applier.snippet.lines import Line
from applier.syntax.languages import is_notebook

if TYPE_CHECKING:
    from applier.align.readings import Reading, Readings
    from applier.choices import Picks
    from applier.model.stats import Stats
    from applier.patch.parts import Step
    from applier.verify.checker import Checker
else:
    __getattr__ = still_giving(__name__, "MergeResult")

Engine = Literal["auto", "structure", "model"]


class Policy(NamedTuple):
    """Who settles a doubt, and how sure a merge must be."""

    decoder: Decoder
    engine: Engine = "auto"
    min_confidence: float = 0.0
    picks: Picks | None = None  # its holder calls `check_all_met` after the last file


def check_policy(engine: str, min_confidence: float) -> None:
    if engine not in get_args(Engine):
        raise InputError(f"unknown engine {engine!r}: use auto, structure or model")
    if not 0 <= min_confidence <= 1:
        raise InputError("min_confidence must be between 0 and 1")


def picks_of(ids: str | Sequence[str] | None) -> Picks | None:
    if not ids:
        return None
    from applier.choices import Picks

    return Picks([ids] if isinstance(ids, str) else ids)


def merge(
    original: str,
    snippet: str,
    *,
    path: str,
    instruction: str | None = None,
    engine: Engine = "auto",
    decoder: Decoder | None = None,
    min_confidence: float = 0.0,
    pick: str | Sequence[str] = (),
) -> applier.MergeResult:
    """Merge a lazy snippet into a file's text, or raise `Refused`. `path` gives the language and the diff's names.

    A decoder loads its model when first needed and keeps it, so pass the same one to many merges. `pick` takes
    the id of one of an ambiguous refusal's `readings`, or several for an edit with several such parts.
    """
    from applier.model.stats import Stats
    from applier.result import MergeResult

    check_policy(engine, min_confidence)
    stats, policy = Stats(), Policy(decoder or Decoder(), engine, min_confidence, picks_of(pick))
    text, confidence, notes = merged_text(original, snippet, path, instruction, policy, stats)
    if policy.picks:
        policy.picks.check_all_met()
    diff = unified_diff(original, text, path)
    return MergeResult(text, diff, "model" if stats.strategy else "structure", stats, confidence, notes)


def merged_text(
    original: str,
    edit: str | Sequence[Step | str],
    path: str,
    instruction: str | None,
    policy: Policy,
    stats: Stats | None,
) -> Merged:
    """For callers that make a diff of their own. The work is added to `stats`, also that of a refusal.

    The edit is a text in any format, or steps that are read already.
    """
    started = perf_counter()
    try:
        limits.check_file(original, path)
        merge_text = _Merger(instruction, policy, stats).merged
        if not is_notebook(path):
            return merge_text(original, path, edit)
        from applier.notebook.edit import edited

        return edited(original, path, edit, merge_text, instruction)
    finally:
        if stats:
            stats.seconds += perf_counter() - started


class _Merger(NamedTuple):
    instruction: str | None
    policy: Policy
    stats: Stats | None

    def merged(self, original: str, path: str, edit: str | Sequence[Step | str]) -> Merged:
        if not isinstance(edit, str):
            return self._stepwise(original, path, edit)
        limits.check_snippet(edit, is_patch=may_hold_patch(edit))
        attempt = partial(self._by_format, original, path)
        if original.isascii() or (edit.isascii() and not edit.endswith("\r\n")):  # nothing can be garbled
            return attempt(edit)
        from applier.snippet.garbled import with_letters_mended

        return with_letters_mended(edit, original, path, attempt)

    def _by_format(self, original: str, path: str, text: str) -> Merged:
        if steps := exact_steps(text, original, path):
            return self._stepwise(original, path, steps)
        return _aligned(original, path, text, *self)

    def _stepwise(self, original: str, path: str, steps: Sequence[Step | str]) -> Merged:
        from applier.patch.apply import apply_steps

        def lazily(text: str, snippet: str | list[Line]) -> Merged:
            if isinstance(snippet, str):
                return self.merged(text, path, snippet)
            return _aligned(text, path, snippet, *self)

        return apply_steps(original, path, steps, lazily, self.policy.picks)


def exact_steps(text: str, original: str, path: str) -> list[Step | str] | None:
    """None for a lazy snippet."""
    if not (may_hold_patch(text) or may_be_calls(text)):
        return None
    from applier.patch.single import read_steps  # most snippets never need the readers

    return read_steps(text, original, path)


def _aligned(
    original: str, path: str, text: str | list[Line], instruction: str | None, policy: Policy, stats: Stats | None
) -> Merged:
    from applier.align.readings import find_readings  # an exact patch needs none of these
    from applier.snippet.read import read_snippet
    from applier.syntax.check import SyntaxCheck
    from applier.syntax.source import Source
    from applier.verify.checker import Checker

    source = Source(original, path)
    limits.check_snippet(text if isinstance(text, str) else "\n".join(row.text for row in text))
    checker = Checker(source, read_snippet(text, source, instruction), SyntaxCheck(source))
    readings = find_readings(source, checker.snippet, checker.syntax)
    for reading in _offered(readings, checker) if policy.picks else ():
        if policy.picks and policy.picks.meets(source.text, reading.text):
            # Its caller chose at one place. Where there were several, the guesses still count.
            places = {own.pick[0] for own in readings.found if own.pick}
            return Merged(reading.text, notes=reading.merged.notes * (len(places) > 1))
    try:
        return _settled(readings, checker, policy, stats)
    except Refused as refusal:
        if refusal.reason is Reason.AMBIGUOUS:
            from applier.choices import offer

            refusal.readings = offer(source.text, [own.text for own in _offered(readings, checker)], source.path)
        raise


def _offered(readings: Readings, checker: Checker) -> Iterator[Reading]:
    seen = set[str]()
    for reading in readings.worth_offering(checker.syntax):
        if reading.text not in seen and checker.violation(reading.text) is None:
            yield reading
        seen.add(reading.text)


def _settled(readings: Readings, checker: Checker, policy: Policy, stats: Stats | None) -> Merged:
    from applier.align.decide import THRESHOLDS

    decoder, engine, least, _ = policy
    verdict = by_structure(readings, checker)
    is_trusted = isinstance(verdict, Merged) and verdict.confidence >= THRESHOLDS["trusted"]
    if engine == "model" or (engine == "auto" and not is_trusted):
        from applier.model.choose import Chooser  # most merges never need it
        from applier.model.stats import Stats

        verdict = Chooser(checker, readings, engine, decoder, stats or Stats()).settle(verdict)
    if isinstance(verdict, Refused):
        raise verdict
    verdict.check_confidence(least)
    return verdict


def by_structure(readings: Readings, checker: Checker) -> Merged | Refused:
    """What becomes of an edit with no model."""
    from applier.align.decide import THRESHOLDS

    if len(readings.found) > 1:
        from applier.align.ambiguity import ambiguity

        return ambiguity(readings.found)
    merged = readings.found[0].merged
    return readings.refusal or checker.violation(merged.text) or merged.too_unsure(THRESHOLDS["least"]) or merged
