"""A fact with no weight raises KeyError when it is scored, and some are scored only in rare merges."""

import ast
from pathlib import Path

import pytest

from applier.align.decide import WEIGHTS, WEIGHTS_FILE
from applier.align.readings import Reading
from applier.errors import Refused
from bench.casefiles import read_cases
from bench.oracle import doubts_of


def facts_of(case):
    try:
        job, doubts = doubts_of(case)
        reading = Reading(job, doubts)
    except Refused:
        return
    for doubt in doubts + reading.removals + reading.restyles:
        yield from doubt.none or ()
        yield from (name for candidate in doubt.candidates for name in candidate.facts)


@pytest.mark.slow
def test_every_fact_of_a_candidate_has_a_weight():
    cases = list(read_cases(Path(__file__).parents[1] / "cases"))[::5]
    found = {name for case in cases for name in facts_of(case)}
    assert len(found) > len(WEIGHTS) / 2
    assert found - WEIGHTS.keys() == set()


def test_every_fact_that_the_code_names_has_a_weight():
    found = set()
    for file in WEIGHTS_FILE.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name("facts"), [ast.Constant(table)], keywords):
                    found |= {f"{table}.{keyword.arg}" for keyword in keywords if keyword.arg}
    assert len(found) > len(WEIGHTS) / 2
    assert found - WEIGHTS.keys() == set()
