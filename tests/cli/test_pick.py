"""The readings of an ambiguous edit, and `--pick`."""

import re

import pytest

from applier.choices import offer
from applier.cli.readings import listed
from tests.commands import KEEP, command, put, read

TWINS = "".join(f"def {name}(job):\n    start(job)\n    return finish(job)\n\n\n" for name in "ab") + "run(a, b)\n"
AMBIGUOUS = f"{KEEP}    start(job)\n    check(job)\n    return finish(job)\n{KEEP}"


@pytest.fixture(autouse=True)
def _twins(project, monkeypatch):
    monkeypatch.setenv("APPLY_EDIT_ENGINE", "structure")
    put("a.py", TWINS)


def test_the_refusal_comes_first_and_each_id_can_be_picked():
    done = command("a.py", stdin=AMBIGUOUS)
    ids = re.findall(r"--pick (\w{8})", done.err)
    assert (done.code, done.out, done.err.count("+    check(job)")) == (1, b"", 2)
    assert done.err.startswith("apply-edit: refused (ambiguous)")
    assert ids == [one["id"] for one in command("a.py", "--json", stdin=AMBIGUOUS).json["files"][0]["readings"]]
    assert command("a.py", "--pick", ids[1], stdin=AMBIGUOUS).code == 0
    assert read("a.py").index("check") > read("a.py").index("def b")


def test_a_reply_takes_a_pick_for_each_file_and_none_may_be_stale():
    put("b.py", TWINS + "done()\n")
    reply = "".join(f"{name}.py\n```python\n{AMBIGUOUS}```\n" for name in "ab")
    picks = [f"--pick={file['readings'][0]['id']}" for file in command("--json", stdin=reply).json["files"]]
    half = command("--json", picks[0], stdin=reply).json
    assert [file["reason"] for file in half["files"]] == ["other_file", "ambiguous"]
    stale = command("--json", *picks, "--pick=00000000", stdin=reply).json
    assert (stale["files"][0]["reason"], read("a.py")) == ("changed", TWINS)
    assert command(*picks, stdin=reply).code == 0
    assert "check" in read("a.py") and "check" in read("b.py")


def test_long_readings_show_only_where_they_part():
    original = "".join(f"line {at}\n" for at in range(60))
    shared = original.replace("line 2\n", "shared\n")
    added = [f"new {at}\n" for at in range(18)]
    results = [shared + "".join([*added[:12], f"way {way}\n", *added[12:]]) for way in range(6)]
    text = "\n".join(listed(offer(original, results, "a")))
    assert [f"+way {way}" in text for way in range(6)] == [True] * 6
    assert ("shared" in text, "new 0" in text) == (False, False)
