"""Every case under tests/cases. A known failure is listed in its cases.toml, beside its ideal result."""

from functools import cache
from pathlib import Path

import pytest

from bench.accuracy import merged
from bench.casefiles import read_cases, tagged
from bench.judge import judge

FOLDER = Path(__file__).parent / "cases"
CASES = list(read_cases(FOLDER))
BY_ID = {case["id"]: case for case in CASES}
MERGEABLE = [case for case in CASES if case["expected"] is not None and "without_model" not in case]
WITH_LINES = [case for case in MERGEABLE if "\n" in case["original"]]


def ids(cases):
    return [case["id"] for case in cases]


@cache
def result_of(name):
    return merged(BY_ID[name], "structure")


def test_each_snippet_is_one_case_with_a_name_of_its_own():
    snippets = [f"{file.parent.name}:{file.stem}" for file in FOLDER.rglob("*.snippet")]
    assert sorted(snippets) == sorted(BY_ID)


def test_the_core_set_is_the_one_that_the_manual_reports_on():
    assert len(tagged(CASES, "core")) == 261


@pytest.mark.parametrize("case", CASES, ids=ids(CASES))
def test_structure_alone(case):
    assert judge(case, result_of(case["id"])) == case.get("without_model", "exact")


@pytest.mark.slow
@pytest.mark.parametrize("case", MERGEABLE, ids=ids(MERGEABLE))
def test_the_same_edit_again_changes_nothing(case):
    result = result_of(case["id"]) or case["expected"]
    assert merged(case | {"original": result}, "structure") in (result, None)


@pytest.mark.slow
@pytest.mark.parametrize("case", WITH_LINES[::5], ids=ids(WITH_LINES[::5]))
def test_crlf_file_gets_the_same_merge(case):
    def crlf(text):
        return text and text.replace("\r\n", "\n").replace("\n", "\r\n")

    assert merged(case | {"original": crlf(case["original"])}, "structure") == crlf(result_of(case["id"]))
