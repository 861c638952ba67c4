from functools import partial

import pytest

from applier import Reason, Refused, merge
from applier.choices import offer

TWINS = "".join(f"def {name}(job):\n    start(job)\n    return finish(job)\n\n\n" for name in "ab") + "run(a, b)\n"
SNIPPET = "# ... existing code ...\n    start(job)\n    check(job)\n    return finish(job)\n# ... existing code ...\n"
merged = partial(merge, path="a.py", engine="structure")


def readings(original=TWINS, snippet=SNIPPET, **options):
    with pytest.raises(Refused) as refusal:
        merged(original, snippet, **options)
    assert refusal.value.reason is Reason.AMBIGUOUS
    return refusal.value.readings


def test_each_reading_that_is_offered_can_be_picked():
    found = readings()
    results = [merged(TWINS, SNIPPET, pick=own.id) for own in found]
    assert [result.diff.partition("\n")[2] for result in results] == [own.diff for own in found]
    assert [result.text.index("check") > result.text.index("def b") for result in results] == [False, True]
    assert (results[0].confidence, results[0].notes) == (1, ())


def test_a_stale_pick_is_refused():
    old = readings()[0].id
    assert old not in [own.id for own in readings(TWINS + "done()\n", pick=old)]
    with pytest.raises(Refused, match=old) as refusal:  # the edit is no longer ambiguous
        merged(TWINS.replace("start", "begin", 1).replace("finish", "end", 1), SNIPPET, pick=old)
    assert refusal.value.reason is Reason.CHANGED


def test_a_merge_below_the_callers_bar_can_be_picked():
    snippet = f"def b(job):\n{SNIPPET.partition(chr(10))[2]}"
    best = readings(snippet=snippet, min_confidence=1)[0]
    assert merged(TWINS, snippet, min_confidence=1, pick=best.id).text == merged(TWINS, snippet).text


def test_a_long_diff_is_cut_to_where_it_parts_from_the_other():
    original = "".join(f"line {at}\n" for at in range(100))
    common = original.replace("0\n", "0 changed\n")
    first, second = offer(original, [common.replace("line 55\n", ""), common.replace("line 56\n", "")], "a")
    assert ("-line 55\n" in first.diff, "-line 56\n" in second.diff) == (True, True)
    assert "line 90" not in first.diff
    assert first.diff.count("\n") < 25


def test_a_pick_does_not_delete_a_line_that_came_after_it_was_offered():
    original = "def run(job):\n    start(job)\n    fetch(job)\n    finish(job)\n\n\nrun(1)\n"
    snippet, options = "def run(job):\n    assert job.ready\n# ... existing code ...\n", {"min_confidence": 1}
    replacing = next(own for own in readings(original, snippet, **options) if "-    finish(job)" in own.diff)
    assert "fetch" not in merged(original, snippet, pick=replacing.id, **options).text
    readings(original.replace("    fetch", "    check(job)\n    fetch"), snippet, pick=replacing.id, **options)
