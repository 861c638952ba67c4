"""What the model makes of an edit, as merges to choose from, each with the facts that speak for its being wrong."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from applier.align.decide import chance_against, score
from applier.align.plan import Facts, facts
from applier.align.readings import Reading
from applier.align.render import Splice, apply_splices
from applier.merged import Merged, Note
from applier.model.regions import holds
from applier.model.task import Answer
from applier.model.view import View

_SUREST = 6.0  # log odds, beyond which neither the aligner nor the model says any more

Heard = list[tuple[View, Answer | None]]  # None where the model wrote nothing that could stand there


class Proposal(NamedTuple):
    text: str
    risk: Facts
    notes: tuple[Note, ...]
    is_the_models: bool  # it wrote just this, in every region that it read

    @property
    def merged(self) -> Merged:
        return Merged(self.text, chance_against(self.risk), self.notes)


def written(best: Reading, heard: Heard) -> str:
    """The best reading, with the model's text in the place of each region for which it has one."""
    splices = list(best.splices)
    for view, answer in heard:
        if answer and (lines := view.lines_of(answer.text)) is not None:
            span = view.region.span
            splices = [*(own for own in splices if not holds(span, own)), Splice(span.start, span.stop, tuple(lines))]
    return apply_splices(best.plan.source, splices)


def proposals(best: Reading, heard: Heard, trust: float, *, is_broken: bool) -> Iterator[Proposal]:
    """The best reading; and the model's text, if that is another. Neither is checked yet."""
    answers = [(view, answer, view.variant_of(answer.text)) for view, answer in heard if answer]
    others = [(view, answer, variant) for view, answer, variant in answers if variant is not view.region.variants[0]]
    is_complete, odds = len(answers) == len(heard), _log_odds([answer for _, answer, _ in answers], trust)
    new = [view.region.span.start for view, _, variant in others if variant is None]
    if others:
        against = _log_odds([answer for _, answer, _ in others], trust)
        said = facts("opinion", model_objects=trust, objection_is_no_reading=trust * bool(new))
        said |= facts("opinion", log_odds_of_objection=against or 0, objection_has_no_odds=trust * (against is None))
    elif is_complete:
        said = facts("opinion", model_agrees=1, log_odds_of_agreement=odds or 0)
        said |= facts("opinion", agreement_has_no_odds=min(trust, 1) * (odds is None))
    else:
        said = facts("opinion", no_answer=trust)
    yield Proposal(best.text, _by_structure(best) | said, best.merged.notes, is_complete and not others)
    if not others:
        return

    text = written(best, heard)
    weakest = max((variant.reading for _, _, variant in others if variant), key=lambda own: own.cost, default=best)
    risk = facts(
        "opinion",
        model_overrules=1,
        log_odds_of_its_text=odds or 0,
        its_text_has_no_odds=odds is None,
        lead_of_overruled=weakest.cost,
        its_text_is_no_reading=bool(new),
        overruled_is_broken=is_broken,
        its_text_keeps_less=len(text.split()) < len(best.text.split()),
    )
    last = len(best.plan.source)
    notes = [Note("written", min(line + 1, last), f"the model wrote the merge from line {line + 1} on") for line in new]
    yield Proposal(text, risk, (*notes, *(() if weakest is best else weakest.merged.notes)), is_complete)


def _by_structure(best: Reading) -> Facts:
    return facts("opinion", merge=1, log_odds_by_structure=_bounded(score(best.risk)))


def _log_odds(answers: list[Answer], trust: float) -> float | None:
    """That the model gives to all of these texts. None if it does not say."""
    known = [answer.log_probability for answer in answers if answer.log_probability is not None]
    if not known or len(known) < len(answers):
        return None
    total = min(sum(known), -1e-9)
    return trust * _bounded(total - math.log(-math.expm1(total)))


def _bounded(log_odds: float) -> float:
    return min(max(log_odds, -_SUREST), _SUREST)
