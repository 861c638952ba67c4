"""Turns merge cases into what the product would send the model, each with its right answer.

usage: python -m training.examples CASES... > examples.jsonl

CASES is a file of cases, or a folder such as training/cases.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain
from multiprocessing import Pool
from pathlib import Path
from typing import Any

from applier.align.decide import THRESHOLDS
from applier.align.readings import Reading, find_readings
from applier.diff import changes
from applier.errors import ApplyEditError, Reason
from applier.model.regions import Region, find_regions, spliced
from applier.model.view import View
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import BOM, bare_lines
from bench.casefiles import Case, is_lazy, read_cases
from bench.commits.generate import retold
from bench.commits.history import Change, Edit, lines_of
from bench.judge import fits
from training.fit.sets import FOLDS, fold_of

_FAR = 9.0  # log odds. Rivals that the product would not show still teach where readings part
_MOST_TOKENS = 1800
_MISREAD, _DOUBTFUL, _CONTESTED, _PLAIN = 2.0, 1.6, 1.0, 0.4  # how often an example comes in an epoch
_source = lru_cache(1)(Source)  # the takes of an edit come in a row


def _filled(lines: list[str]) -> list[str]:
    return [line for line in map(str.rstrip, lines) if line]


def _wanted(region: Region, best: Reading, expected: str) -> list[str] | None:
    """The lines of the expected file that stand in the region's place.

    None if it differs across an edge, or has some of the region's edit elsewhere: that would teach leaving code out.
    """
    source = best.plan.source
    ours, theirs = (_filled(bare_lines(text.removeprefix(BOM))) for text in (best.text, expected))
    start = len(_filled(spliced(source, range(region.span.start), best.splices))) if region.span.start else 0
    stop, differences = start + len(_filled(region.variants[0].lines)), changes(ours, theirs)
    if any(first < edge < last for first, last, _, _ in differences for edge in (start, stop)):
        return None
    before = sum((d - c) - (b - a) for a, b, c, d in differences if b <= start and a < start)
    up_to = sum((d - c) - (b - a) for a, b, c, d in differences if b <= stop)
    wanted = theirs[start + before : stop + up_to]
    brought = Counter(map(str.strip, _filled(region.variants[0].lines))) - Counter(map(str.strip, region.code))
    elsewhere = {line.strip() for a, b, c, d in differences if b < start or a > stop for line in theirs[c:d]}
    is_left_out = any(line in elsewhere for line in brought - Counter(map(str.strip, wanted)))
    return None if is_left_out else wanted


def examples_of(case: Case) -> Iterator[dict[str, Any]]:
    """One for each region whose right answer the guide allows."""
    source, chance = _source(case["original"], case["path"]), random.Random(case["id"])
    try:
        syntax = SyntaxCheck(source)
        found = find_readings(source, read_snippet(case["snippet"], source, case["instruction"]), syntax)
    except ApplyEditError:
        return
    is_broken = found.refusal is not None and found.refusal.reason is Reason.SYNTAX
    if found.refusal and not is_broken:
        return
    readings = found.within(THRESHOLDS["rival"], syntax)
    readings = readings if len(readings) > 1 else found.within(_FAR, syntax)
    right = next((own for own in readings if fits(case, own.text)), None)
    is_unsure = readings[0].merged.confidence < THRESHOLDS["trusted"]
    for region in find_regions(readings, whole=is_broken or (right is None and chance.random() < 0.5)):
        view = View.within(region, chance.choice((_MOST_TOKENS, _MOST_TOKENS, 300)))
        wanted = region.lines_by(right) if right else _wanted(region, readings[0], case["expected"])
        answer = view.shown(wanted or [])
        if not wanted or view.tokens > _MOST_TOKENS or not {*map(str.strip, bare_lines(answer))} <= view.task.lines:
            continue
        is_doubtful = is_unsure or region.lead < THRESHOLDS["note"]
        weight = _DOUBTFUL if is_doubtful else _CONTESTED if region.lead < _FAR else _PLAIN
        task = {name: getattr(view.task, name) for name in ("code", "edit", "language", "instruction")}
        is_misread = answer != view.task.readings[0][0]
        yield {"id": case["id"], **task, "answer": answer, "weight": _MISREAD if is_misread else weight}


def retellings(case: Case, takes: int) -> list[Case]:
    """An agent's edit and instruction are worth more snippets than its own."""
    old, new = case["original"], case["expected"]
    found = [Change(slice(a, b), slice(c, d)) for a, b, c, d in changes(lines_of(old), lines_of(new))]
    return retold(case | {"tags": []}, Edit(case["path"], old, new, found), takes)


def as_lines(case: Case, takes: int = 0, times: float = 1) -> str:
    if case["expected"] is None:
        return ""
    cases = filter(is_lazy, [case, *(retellings(case, takes) if takes else ())])
    examples = chain.from_iterable(map(examples_of, cases))
    return "".join(json.dumps(own | {"weight": own["weight"] * times}) + "\n" for own in examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=range(FOLDS), help="only the files of these folds")
    parser.add_argument("--times", type=float, default=1, help="how much more often these should come")
    parser.add_argument("--takes", type=int, default=0, metavar="N", help="also tell each edit carelessly N times")
    arguments = parser.parse_args()
    cases = (case for place in arguments.cases for case in read_cases(place) if fold_of(case) in arguments.folds)
    with Pool() as pool:
        for text in pool.imap(partial(as_lines, takes=arguments.takes, times=arguments.times), cases, chunksize=8):
            print(text, end="")


if __name__ == "__main__":
    main()
