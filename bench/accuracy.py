"""Counts right, refused and wrong merges.

usage: python -m bench.accuracy CASES... [--setup NAME...]

CASES is a folder such as tests/cases, or a file from `python -m bench.real`, `bench.commits` or `bench.edits`.
"""

import argparse
import json
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import applier
from applier.align.readings import find_readings
from applier.merge import Engine
from applier.model.hub import BASE_MODEL
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from bench.casefiles import Case, is_lazy, read_cases, tagged
from bench.judge import judge, summary
from bench.oracle import answer, doubts_of

FIRST_READING = "first-reading"
BEST_CANDIDATE = "best-candidate"  # picked with sight of the answer, so its share of right merges is the recall
# name: (engine, model or None for the tuned one, guided, strategy)
SETUPS: dict[str, tuple[Engine, str | None, bool, str]] = {
    "structure": ("structure", None, True, "auto"),
    "auto": ("auto", None, True, "auto"),
    "auto-untuned": ("auto", BASE_MODEL, True, "auto"),
    "auto-no-fallback": ("auto", None, True, "speculative"),
    "guided": ("model", None, True, "auto"),
    "guided-no-fallback": ("model", None, True, "speculative"),
    "unguided": ("model", None, False, "auto"),
    "unguided-no-fallback": ("model", None, False, "speculative"),
}


@cache
def _decoder(setup: str, tuned: str | None) -> applier.Decoder:
    _, model, guide, strategy = SETUPS[setup]
    return applier.Decoder(applier.DecodeOptions(model=model or tuned, guide=guide, strategy=strategy))


def merged(case: Case, setup: str, tuned: str | None = None) -> str | None:
    setup = setup if setup in SETUPS or is_lazy(case) else "structure"
    try:
        if setup == FIRST_READING:
            source = Source(case["original"], case["path"])
            readings = find_readings(
                source, read_snippet(case["snippet"], source, case["instruction"]), SyntaxCheck(source)
            )
            return None if readings.refusal else readings.found[0].text
        if setup == BEST_CANDIDATE:
            return None if case["expected"] is None else answer(case, *doubts_of(case)).text
        return applier.merge(
            case["original"],
            case["snippet"],
            path=case["path"],
            instruction=case["instruction"],
            engine=SETUPS[setup][0],
            decoder=_decoder(setup, tuned),
        ).text
    except applier.Refused:
        return None


def _outcome(job: tuple[Case, str, str | None]) -> str:
    return judge(job[0], merged(*job))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--setup", nargs="+", default=["auto"], choices=[FIRST_READING, BEST_CANDIDATE, *SETUPS])
    parser.add_argument("--model", help="in place of the tuned model")
    parser.add_argument("--tag", help="only the cases with this tag, such as core")
    parser.add_argument("--every", type=int, default=1, help="take every Nth case")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--outcomes", type=Path, help="append each case's outcome to this file, as JSON lines")
    arguments = parser.parse_args()
    with get_context("spawn").Pool(arguments.jobs) as pool:
        for place in arguments.cases:
            cases, hard = tagged(read_cases(place), arguments.tag)[:: arguments.every], list[int]()
            for setup in arguments.setup:
                outcomes = pool.map(_outcome, [(case, setup, arguments.model) for case in cases], chunksize=1)
                print(f"{place.name:24}{setup:22}{summary(outcomes)}", flush=True)
                if setup == "structure":
                    hard = [index for index, outcome in enumerate(outcomes) if outcome == "refused"]
                elif hard:
                    print(f"{'':26}{'structure refuses':20}{summary([outcomes[index] for index in hard])}", flush=True)
                if arguments.outcomes:
                    by_id = {case["id"]: outcome for case, outcome in zip(cases, outcomes)}
                    with arguments.outcomes.open("a", encoding="utf-8") as file:
                        print(json.dumps({"cases": place.name, "setup": setup, "outcomes": by_id}), file=file)


if __name__ == "__main__":
    main()
