"""Turns merge cases into what the product would send the model, each with its right answer.

usage: python -m training.examples CASES.jsonl... > examples.jsonl
"""

import argparse
import fileinput
import json
import random
import re
from multiprocessing import Pool
from typing import Any

from applier.align.decide import THRESHOLDS
from applier.align.readings import find_readings
from applier.errors import ApplyEditError
from applier.model.regions import find_regions, region_text
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import without_blanks
from bench.casefiles import is_lazy

_PROGRESSIVE = {"Update": "updating", "Add": "adding", "Remove": "removing", "Rename": "renaming"}


def _reworded(instruction: str | None, seed: str) -> str | None:
    """Agents often write their instruction in the first person."""
    if instruction is None or random.Random(seed).random() < 0.5:
        return instruction
    return re.sub(r"\b(Update|Add|Remove|Rename)\b", lambda verb: f"I am {_PROGRESSIVE[verb[1]]}", instruction)


def examples_of(case: dict[str, Any], reach: float) -> list[dict[str, Any]]:
    """One for each region. `right` indexes the readings, and is None if the aligner missed the right one."""
    if not is_lazy(case):
        return []
    source, instruction = Source(case["original"], case["path"]), _reworded(case["instruction"], case["id"])
    try:
        snippet = read_snippet(case["snippet"], source, instruction)
        readings, syntax_error = find_readings(source, snippet, SyntaxCheck(source), reach)
    except ApplyEditError:
        return []
    wanted = without_blanks(case["expected"] or "")
    right = next((reading for reading in readings if without_blanks(reading.text) == wanted), None)
    examples = []
    for region in find_regions(source, readings) if not syntax_error else ():
        answer = without_blanks(region_text(source, region.spans, right.splices)) if right else None
        texts = [without_blanks(variant.text) for variant in region.variants]
        examples.append(
            {
                "id": case["id"],
                "code": region.code,
                "edit": region.edit,
                "language": source.language.name,
                "instruction": instruction,
                "readings": [(variant.text, variant.cost) for variant in region.variants],
                "right": texts.index(answer) if answer in texts else None,
                "tie": region.is_tie,
            }
        )
    return examples


def _convert(job: tuple[str, float]) -> str:
    return "".join(json.dumps(example) + "\n" for example in examples_of(json.loads(job[0]), job[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--reach", type=float, default=THRESHOLDS["rival"], help="how far behind a reading may be")
    arguments = parser.parse_args()
    with Pool() as pool, fileinput.input(arguments.cases, encoding="utf-8") as lines:
        for text in pool.imap(_convert, ((line, arguments.reach) for line in lines), chunksize=8):
            print(text, end="")


if __name__ == "__main__":
    main()
