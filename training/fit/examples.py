"""From a case to the choices that its doubts should make."""

from applier.align.decide import THRESHOLDS, Doubt
from applier.errors import ApplyEditError
from bench.casefiles import Case
from bench.judge import is_right, judge
from bench.oracle import Labelled, answer, doubts_of
from training.fit.softmax import Example

_MARGIN = 1.0  # log odds by which a right candidate should lead, beyond what is merely likely
_LOST_CODE_MARGIN = 2.0  # the same over one that deletes more, so lost code weighs most


def _example(doubt: Doubt, right: list[bool]) -> Example:
    most = max(len(own.deleted) for own, is_good in zip(doubt.candidates, right) if is_good)
    margins = [_LOST_CODE_MARGIN if len(own.deleted) > most else _MARGIN for own in doubt.candidates]
    return Example([own.facts for own in doubt.candidates], right, margins)


def _none_example(doubt: Doubt, *, is_none: bool) -> Example:
    return Example([{}, doubt.none or {}], [not is_none, is_none], [_MARGIN, _MARGIN])


def _refusal_examples(doubts: list[Doubt]) -> list[Example]:
    """Some doubt must fail. The weakest is taken to be the one, unless its rivals already see to that."""
    if faulty := next((doubt for doubt in doubts if doubt.leader.fault), None):
        return [_example(faulty, [bool(own.fault) for own in faulty.candidates])]
    weakest = min((doubt for doubt in doubts if doubt.none), key=lambda doubt: doubt.confidence, default=None)
    is_tie = weakest is not None and any(not rival.fault for _, rival in weakest.rivals(0.5))
    if weakest is None or is_tie:
        return []
    if any(rival.fault for _, rival in weakest.rivals(THRESHOLDS["rival"])):
        return [_example(weakest, [bool(own.fault) for own in weakest.candidates])]
    return [_none_example(weakest, is_none=True)]


def examples_of(case: Case) -> list[Example]:
    try:
        job, doubts = doubts_of(case)
    except ApplyEditError:
        return []
    if case["expected"] is None:
        return _refusal_examples(doubts)
    found = answer(case, job, doubts)
    if found.distance and not is_right(judge(case, found.text)):
        # With several doubts it is unknown which of them lacks the right candidate.
        return _refusal_examples(doubts) if sum(bool(doubt.none) for doubt in doubts) == 1 else []

    def informative(labelled: Labelled) -> bool:
        return len(labelled.right) < len(labelled.doubt.candidates)

    ranked = filter(informative, found.aligned + found.finishing)
    examples = [_example(doubt, [own in right for own in doubt.candidates]) for doubt, right in ranked]
    return examples + [
        _none_example(doubt, is_none=False) for doubt, right in found.aligned if doubt.none and doubt.leader in right
    ]
