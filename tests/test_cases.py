"""Every case under tests/cases. A known failure is listed in its cases.toml, beside its ideal result."""

from pathlib import Path

import pytest

from bench.accuracy import merged
from bench.casefiles import read_cases
from bench.judge import judge

CASES = list(read_cases(Path(__file__).parent / "cases"))
MERGEABLE = [case for case in CASES if case["expected"] is not None and "without_model" not in case]
WITH_LINES = [case for case in MERGEABLE if "\n" in case["original"]]


def ids(cases):
    return [case["id"] for case in cases]


@pytest.mark.parametrize("case", CASES, ids=ids(CASES))
def test_structure_alone(case):
    assert judge(case, merged(case, "structure")) == case.get("without_model", "exact")


@pytest.mark.parametrize("case", MERGEABLE, ids=ids(MERGEABLE))
def test_the_same_edit_again_changes_nothing(case):
    result = merged(case, "structure") or case["expected"]
    assert merged(case | {"original": result}, "structure") in (result, None)


@pytest.mark.parametrize("case", WITH_LINES[::5], ids=ids(WITH_LINES[::5]))
def test_crlf_file_gets_the_same_merge(case):
    def crlf(text):
        return text and text.replace("\r\n", "\n").replace("\n", "\r\n")

    assert merged(case | {"original": crlf(case["original"])}, "structure") == crlf(merged(case, "structure"))
