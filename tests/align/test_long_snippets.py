"""Snippets that restate a file, and jobs in which nearly every line has many places."""

from contextlib import suppress

import pytest

from applier import Refused, merge
from applier.align import doubts
from bench.speed.wholefiles import identical_lines, whole_files

PLAIN = ("unchanged", "edited", "sorted", "appended to", "edited and sorted")


def merged(original, snippet, path="a.py"):
    return merge(original, snippet, path=path, engine="structure")


def functions(numbers):
    return "\n\n".join(f"def step_{at}(job):\n    # Load part {at}.\n    load(job, {at})\n" for at in numbers)


@pytest.fixture
def searches(monkeypatch):
    calls, lattice = [], doubts.lattice
    monkeypatch.setattr(doubts, "lattice", lambda pairs: calls.append(pairs) or lattice(pairs))
    return calls


@pytest.mark.parametrize(
    "job", [pytest.param(job, id=f"{job.path} {change}") for change, job in whole_files(300) if change in PLAIN]
)
def test_a_restated_file_is_the_result_with_no_search(job, searches):
    assert merged(job.original, job.snippet, job.path).text == job.expected
    assert not searches


@pytest.mark.parametrize(
    "shown",
    [[*range(12), *range(13, 81)], [*range(12), 80, *range(13, 80)], [*range(80, 40, -1), *range(39, -1, -1)]],
    ids=["another at the end", "another in its place", "reversed"],
)
def test_a_long_snippet_that_leaves_a_function_out_is_weighed(shown, searches):
    with suppress(Refused):
        merged(functions(range(80)), functions(shown))
    assert searches


def test_a_new_line_is_no_successor_to_a_comment(searches):
    original = functions(range(80))
    merged(original, original.replace("    # Load part 7.\n", "    check(job)\n"))
    assert searches


def test_a_new_twin_of_a_files_only_function_does_not_replace_it():
    original = "def create_user(row):\n" + "".join(f"    fill(row, {at})\n" for at in range(30))
    twin = original.replace("create_user", "create_admin")
    with pytest.raises(Refused, match="kept or replaced"):
        merge(original, twin, path="a.py", instruction="Add create_admin", engine="structure")


def test_what_a_reordered_file_lacks_is_noted():
    snippet = functions(range(79, -1, -1)).replace("load(job, 5)", "fetch(job)")
    result = merged(functions(range(80)), snippet)
    assert result.text == snippet
    assert "what it leaves out is deleted" in result.notes[0].message


@pytest.mark.parametrize("path", ["services.yaml", "users.json", "pom.xml"])
def test_records_that_a_whole_data_file_drops_are_deleted(path):
    job = next(job for change, job in whole_files(600) if (job.path, change) == (path, "thinned out"))
    assert merged(job.original, job.snippet, path).text == job.expected


def test_many_records_are_appended_after_a_marker():
    job = next(job for change, job in whole_files(1500) if (job.path, change) == ("users.json", "appended to"))
    tail = job.snippet.splitlines(keepends=True)[job.original.count("\n") - 11 :]
    assert merged(job.original, "// ... existing code ...\n" + "".join(tail), job.path).text == job.expected


def test_many_hunks_on_identical_lines_are_refused():
    job = identical_lines(5000, 60)
    with pytest.raises(Refused):
        merged(job.original, job.snippet)


def test_context_keeps_trailing_spaces_that_no_quoted_line_has():
    original = "def total(order): \n    check(order) \n    return sum(order) \n"
    snippet = "# ...\n    check(order)\n    log(order)\n    return sum(order)\n# ...\n"
    assert merged(original, snippet).text == original.replace("    return", "    log(order)\n    return")
