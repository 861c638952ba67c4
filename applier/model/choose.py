"""Puts an edit's doubts to the model, within a budget, and weighs what it writes against what the aligner reads."""

import math
from functools import cache, partial

from applier.align.ambiguity import is_tie
from applier.align.decide import THRESHOLDS
from applier.align.readings import Readings
from applier.errors import MlxMissing, ModelMissing, Reason, Refused
from applier.merged import Merged, Note
from applier.model.decoder import Decoder
from applier.model.opinion import Heard, Proposal, proposals, written
from applier.model.options import TOKEN_BUDGET
from applier.model.regions import find_regions, holds
from applier.model.stats import Stats
from applier.model.task import Answer
from applier.model.view import View
from applier.verify.checker import Checker

# No arrangement of the same lines mends the others.
_MENDABLE = (Reason.AMBIGUOUS, Reason.SYNTAX, Reason.UNVERIFIED)


class Chooser:
    def __init__(self, checker: Checker, readings: Readings, engine: str, decoder: Decoder, stats: Stats) -> None:
        self._checker, self._readings, self._best = checker, readings, readings.found[0]
        self._is_forced, self._decoder, self._stats = engine == "model", decoder, stats
        self._budget = decoder.options.token_budget or (math.inf if self._is_forced else TOKEN_BUDGET)
        self._near = cache(lambda: readings.within(THRESHOLDS["rival"], checker.syntax))
        self._passes = cache(lambda text: checker.violation(text) is None)

    def settle(self, verdict: Merged | Refused) -> Merged:
        """`verdict` is what structure alone would do. The result has passed the check."""
        if isinstance(verdict, Refused) and not self.can_help(verdict):
            raise verdict
        if not (views := self.views()):
            remark = f"the model was not asked, since the doubt is longer than {self._budget} tokens (--token-budget)"
            return _remarked(verdict, remark if self._budget < math.inf else None)
        try:
            heard = self.ask(views, is_sure=_is_sure(verdict))
        except (ModelMissing, Refused) as error:
            # A download or a higher limit may settle a refusal, but a second opinion is no reason to fail.
            if self._is_forced or (isinstance(verdict, Refused) and not isinstance(error, MlxMissing)):
                raise
            return _remarked(verdict, f"the model gave no opinion: {str(error).removesuffix('.')}")
        return self._decided(verdict, heard)

    def _decided(self, verdict: Merged | Refused, heard: Heard) -> Merged:
        is_free = self._is_forced and not self._decoder.options.guide  # the caller wants the model's own text
        found = self.proposals(heard)
        if is_free and not any(own.is_the_models for own in found):
            problem = "the model wrote no merge that keeps every line of the file and the snippet"
            raise Refused(Reason.UNVERIFIED, problem, remedy="Leave out --no-guide, or use --engine auto")
        # Only the model's own word, given with confidence, stands against what structure would do.
        bar = 0 if is_free else THRESHOLDS["sure"]
        share = self._chance_of_the_unread([view for view, _ in heard])
        rated = [own.merged._replace(confidence=own.merged.confidence * share) for own in found]
        bold = [merged for own, merged in zip(found, rated) if own.is_the_models and merged.confidence >= bar]
        if isinstance(verdict, Refused):
            return _remarked(bold[0] if bold else verdict)
        if _is_sure(verdict) and len(found) == 1:
            return verdict
        kept = rated[0]
        if not found[0].is_the_models:  # what the model did not write is no surer for having been read
            kept = kept._replace(confidence=min(kept.confidence, verdict.confidence))
        merged = max([kept, *bold], key=lambda own: own.confidence)
        merged.check_confidence(0 if self._is_forced else THRESHOLDS["least"])
        return merged

    def _chance_of_the_unread(self, views: list[View]) -> float:
        """That the best reading is right where the budget kept a rival from the model."""
        spans, odds = [view.region.span for view in views], 0.0
        for rival in self._near()[1:]:
            differences = set(rival.splices) ^ set(self._best.splices)
            odds += math.exp(-rival.cost) * any(not any(holds(span, own) for span in spans) for own in differences)
        return 1 / (1 + odds)

    def can_help(self, refusal: Refused) -> bool:
        """Not where the aligner finds no reading convincing: the model would put the edit somewhere all the same."""
        is_unconvincing = self._readings.refusal and refusal.reason is not Reason.SYNTAX
        return refusal.reason in _MENDABLE and not is_unconvincing and not is_tie(self._readings.found)

    def views(self) -> list[View]:
        """The closest calls that the budget pays for; none if that leaves out one which must be settled."""
        readings = self._near()
        is_sound = self._passes(self._best.text)
        attempts = [(readings, True)] * (self._is_forced or not is_sound)
        # Far rivals give way first, but each doubt that is not sure keeps its nearest.
        needed = {own.pick[0]: own for own in reversed(self._readings.found) if own.pick}.values()
        counts = sorted({len(readings), 3, 2}, reverse=True)
        attempts += [([own for own in readings if own in readings[:count] or own in needed], False) for count in counts]
        for shown, whole in attempts:
            views, left = list[View](), self._budget
            regions = sorted(find_regions(shown, whole=whole), key=lambda region: region.lead)
            for region in regions:
                if (view := View.within(region, left)).tokens <= left:
                    views.append(view)
                    left -= view.tokens
                elif whole or not views or any(own.reading in self._readings.found for own in region.variants[1:]):
                    break
            else:
                return sorted(views, key=lambda view: view.region.span.start)
        return []

    def ask(self, views: list[View], *, is_sure: bool = False) -> Heard:
        """Where the aligner is sure, the model only picks among its readings."""
        tasks = [view.task._replace(lines=frozenset()) if is_sure else view.task for view in views]
        outcomes = [partial(self.outcome, views, view) for view in views]
        spare = self._budget - sum(view.tokens for view in views)
        return list(zip(views, self._decoder.answers(tasks, outcomes, self._stats, spare)))

    def outcome(self, views: list[View], view: View, text: str) -> str | None:
        """The file with this text for one of the views. None if it cannot stand there."""
        if view.lines_of(text) is None:
            return None
        whole = written(self._best, [(view, Answer(text))])
        # While another region may break the file, only all of them together can be checked.
        is_early = len(views) > 1 and not self._passes(self._best.text)
        return whole if is_early or self._passes(whole) else None

    def proposals(self, heard: Heard) -> list[Proposal]:
        """Those that pass the check."""
        found = proposals(self._best, heard, self._decoder.trust, is_broken=not self._passes(self._best.text))
        return [own for own in found if self._passes(own.text)]


def _is_sure(verdict: Merged | Refused) -> bool:
    return isinstance(verdict, Merged) and verdict.confidence >= THRESHOLDS["trusted"]


def _remarked(verdict: Merged | Refused, remark: str | None = None) -> Merged:
    if isinstance(verdict, Refused):
        raise verdict.with_remark(remark) if remark else verdict
    line = min((note.line for note in verdict.notes), default=1)
    return verdict._replace(notes=(*verdict.notes, Note("unreviewed", line, remark))) if remark else verdict
