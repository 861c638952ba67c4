from pathlib import Path

import pytest

from applier import Refused
from applier.align.readings import find_readings
from applier.model.folds import Folds
from applier.model.opinion import written
from applier.model.regions import find_regions
from applier.model.task import Answer
from applier.model.view import View
from applier.snippet.read import read_snippet
from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from applier.text import bare_lines, without_blanks
from bench.casefiles import is_lazy, read_cases

CASES = list(filter(is_lazy, read_cases(Path(__file__).parents[1] / "cases")))[::4]


def readings_of(original, snippet, path="a.py", instruction=None):
    source = Source(original, path)
    syntax = SyntaxCheck(source)
    return find_readings(source, read_snippet(snippet, source, instruction), syntax).within(7, syntax)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_each_reading_can_be_written_and_comes_back_whole(case):
    try:
        readings = readings_of(case["original"], case["snippet"], case["path"], case["instruction"])
    except Refused:
        pytest.skip("it has no reading")
    for whole in (False, True):
        views = [View(region, 1) for region in find_regions(readings, whole=whole)]
        assert not any(text[:1].isspace() for view in views for text in view.task[:2])
        for reading in readings:
            heard = [(view, Answer(view.shown(view.region.lines_by(reading)))) for view in views]
            assert all(line.lstrip(" \t") in view.task.lines for view, own in heard for line in bare_lines(own.text))
            assert written(readings[0], heard).split() == reading.text.split()
        assert written(readings[0], [(view, Answer(view.task.readings[0][0])) for view in views]) == readings[0].text


def numbered(name, count, margin="    "):
    return [f"{margin}{name}_{at} = compute({at})" for at in range(count)]


def test_runs_that_no_text_parts_are_folded_alike_everywhere():
    old, new = numbered("old", 20), numbered("new", 20)
    code, edit = ["def f():", *old], ["def f():", *new]
    folds = Folds(code, edit, [edit, edit + old], {"old_9 = compute(9)"}, 2)
    assert folds.folded(code) == ["def f():", *old[:2], "    @@1: 7 lines", old[9], "    @@2: 10 lines"]
    assert folds.folded(edit + old) == folds.folded(edit) + folds.folded(code)[1:]
    assert len(folds.folded(edit)) == 6
    assert folds.unfolded(folds.folded(edit + old)) == edit + old


def test_a_folds_lines_shift_with_it():
    code = [*numbered("a", 2, "\t"), "\tif x:", "\t\ty()", *numbered("b", 3, "\t")]
    folds = Folds(code, [], [], set(), 1)
    assert folds.folded(code) == ["\t@@1: 7 lines"]
    assert folds.unfolded(["\t\t@@1: 7 lines"]) == [f"\t{line}" for line in code]


def test_long_lines_that_start_alike_stay_apart():
    lines = [f"  {'word ' * 40}{end}" for end in "ab"]
    folds = Folds(lines, [], [], set(), 1)
    assert len(set(folds.folded(lines))) == 2
    assert max(map(len, folds.folded(lines))) < 90
    assert folds.unfolded(folds.folded(lines)[::-1]) == lines[::-1]


def test_the_view_has_the_doubt_and_its_headers_and_not_the_function():
    body = "".join(f"{line}\n" for line in numbered("step", 300, " " * 8))
    original = f"class Job:\n    def run(self):\n{body}        log.flush()\n        return 1\n"
    snippet = "# ...\n        step_200 = compute(200)\n        extra = compute(0)\n# ...\n"
    [region] = find_regions(readings_of(original, snippet, instruction="Add a step."))
    view = View(region, 4)
    assert view.task.code.startswith("class Job:\n    def run(self):\n@@\n")
    assert (view.task.instruction, "step_200" in view.task.code) == ("Add a step.", True)
    assert view.tokens < 450


def test_a_text_that_is_no_reading_keeps_the_files_bytes():
    original = "def a():\r\n    return 1  \r\n\r\n\r\ndef b():\r\n    return 2\t\r\n"
    readings = readings_of(
        original, "def a():\n    return 1  \n\n\ndef c():\n    return 3\n\n\n# ... existing code ...\n"
    )
    [view] = [View(region, 4) for region in find_regions(readings[:1])]
    text = "def a():\n    return 1\ndef b():\n    return 2\ndef c():\n    return 3\n"
    assert view.variant_of(text) is None
    merged = written(readings[0], [(view, Answer(text))])
    assert merged.rstrip() == f"{original}\r\n\r\ndef c():\r\n    return 3"
    assert without_blanks(merged).split() == text.split()


def test_a_text_that_changes_the_headers_has_no_place():
    original = "class Job:\n" + "".join(f"{line}\n" for line in numbered("step", 40))
    [region] = find_regions(
        readings_of(original, "    step_20 = compute(20)\n    x = 1\n    step_21 = compute(21)\n")[:1]
    )
    view = View(region, 4)
    assert view.lines_of(view.task.readings[0][0].replace("class Job:\n", "")) is None
