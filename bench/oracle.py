"""Which candidates of each doubt lead to a case's expected file. It measures recall, and labels data for the fit."""

from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz.distance import Indel

from applier.align.decide import Doubt, best_first
from applier.align.doubts import find_doubts
from applier.align.indent import Indentation
from applier.align.job import Job
from applier.align.plan import Change, Plan, combined
from applier.align.readings import Reading, start_job
from applier.align.removals import removal_doubts
from applier.align.render import apply_splices, render
from applier.align.restyle import restyle_doubts
from applier.snippet.read import read_snippet
from applier.syntax.source import Source
from applier.syntax.tokens import lex_all
from applier.text import BOM, bare_lines, margin_of
from bench.casefiles import Case

_MOST_RENDERED = 5


class Labelled(NamedTuple):
    doubt: Doubt
    right: list[Change]  # the candidates that come nearest to the expected file


class Answer(NamedTuple):
    aligned: list[Labelled]
    finishing: list[Labelled]  # the removals and restyles that follow from the right alignment
    text: str  # as near as the candidates come
    distance: int  # lines that still differ, spelling aside


def doubts_of(case: Case) -> tuple[Job, list[Doubt]]:
    source = Source(case["original"], case["path"])
    job = start_job(source, read_snippet(case["snippet"], source, case["instruction"]))
    return job, find_doubts(job)


def answer(case: Case, job: Job, doubts: list[Doubt]) -> Answer:
    language, goods = job.source.language, [_filled(text) for text in (case["expected"], *case["also_ok"])]
    order: Callable[[list[str]], list[str]] = sorted if "any-order" in case.get("tags", ()) else list

    good_keys = [order([lexed.key for lexed in lex_all(good, language) if lexed.key]) for good in goods]
    good_shapes = [order(_shapes(good)) for good in goods]

    def distance(changes: list[Change]) -> int:
        keys = order(Plan(job, combined(changes)).keys(range(len(job.source) + 1)))
        return min(Indel.distance(keys, good) for good in good_keys)

    def spelling_distance(changes: list[Change]) -> int:
        return min(Indel.distance(order(_filled(_text(job, changes))), order(good)) for good in goods)

    def depth_distance(changes: list[Change]) -> int:
        texts = (_text(job, [*changes, Change(as_written=hunks)]) for hunks in ([], [*range(len(job.hunk_rows))]))
        found = (min(Indel.distance(order(_shapes(_filled(text))), good) for good in good_shapes) for text in texts)
        return (first := next(found)) and min(first, *found)

    # What a removal under a marker can do, no alignment is blamed for leaving undone.
    removals = _nearest(Reading(job, doubts).removals, [doubt.leader for doubt in doubts], distance)
    aligned = _nearest(doubts, [labelled.right[0] for labelled in removals], distance)
    for at, (doubt, right) in enumerate(aligned):  # the same lines may still stand at other depths
        if len(right) > 1:
            others = [labelled.right[0] for labelled in aligned]
            by_change = {own: depth_distance([*others[:at], own, *others[at + 1 :]]) for own in right[:_MOST_RENDERED]}
            wrong = [own for own in by_change if by_change[own] > min(by_change.values())]
            aligned[at] = Labelled(doubt, [own for own in right if own not in wrong])
    picks = [labelled.right[0] for labelled in aligned]
    plan = Plan(job, combined(picks))
    finishing = _nearest(list(removal_doubts(plan)), picks, distance)
    picks += [labelled.right[0] for labelled in finishing]
    restyles = _nearest(list(restyle_doubts(plan, Indentation(plan))), picks, spelling_distance)
    text = _text(job, [*picks, *(labelled.right[0] for labelled in restyles)])
    return Answer(aligned, finishing + restyles, text, distance(picks))


def _text(job: Job, changes: list[Change]) -> str:
    plan = Plan(job, combined(changes))
    return apply_splices(job.source, render(plan, Indentation(plan, plan.change.as_written)))


def _shapes(lines: list[str]) -> list[str]:
    return [margin_of(line) + line.strip()[0] for line in lines]


def _filled(text: str) -> list[str]:
    return list(filter(str.strip, bare_lines(text.removeprefix(BOM))))


def _nearest(doubts: list[Doubt], fixed: list[Change], distance: Callable[[list[Change]], int]) -> list[Labelled]:
    """One doubt at a time, until no pick changes."""
    found = [Labelled(doubt, [doubt.leader]) for doubt in doubts]
    for _ in range(3):
        picks = [labelled.right[0] for labelled in found]
        for at, doubt in enumerate(doubts):
            options = [own for own in (doubt.leader, *best_first(doubt.candidates)) if not own.fault]
            if len(doubt.candidates) > 1 and options:
                others = combined([*fixed, *(own.right[0] for index, own in enumerate(found) if index != at)])
                distances = {own.result: own for own in options}
                by_result = {result: distance([others, own]) for result, own in distances.items()}
                least = min(by_result.values())
                found[at] = Labelled(
                    doubt, list(dict.fromkeys(own for own in options if by_result[own.result] == least))
                )
        if picks == [labelled.right[0] for labelled in found]:
            break
    return found
