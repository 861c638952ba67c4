"""How sure a merge is, and what it guessed, as each interface shows it."""

import pytest

import applier
from applier.diff import unified_diff
from tests.commands import KEEP, MODULE, command, edited, put, read, snippet

NEW = "def omega(job):\n    return archive(job)\n"
REMOVAL = ("--instruction", "Remove the gamma function")
EXACT = unified_diff(MODULE, edited(MODULE, "beta"), "a.py")


def merged(text, **options):
    return applier.merge(MODULE, text, path="a.py", engine="structure", **options)


def test_an_exact_diff_is_certain_and_a_careful_snippet_nearly_so():
    exact, careful, placed = map(merged, (EXACT, snippet("beta"), NEW))
    assert (exact.confidence, exact.notes, careful.notes) == (1, (), ())
    assert 0.5 < placed.confidence < careful.confidence < 1


@pytest.mark.parametrize(
    ("text", "instruction", "note"),
    [
        (NEW, None, ("placed", 18, "`def omega(job):` has no context, and goes after line 18")),
        (snippet("beta"), REMOVAL[1], ("deleted", 11, "lines 11 to 13 are deleted from under a marker, as asked")),
        (
            "\n\n".join(snippet(name).replace(KEEP, "") for name in ("alpha", "gamma")),
            None,
            ("kept", 6, "lines 6 to 8 are kept, though no marker stands for them"),
        ),
    ],
)
def test_each_guess_has_a_note(text, instruction, note):
    assert merged(text, instruction=instruction).notes == (applier.Note(*note),)


def test_the_bar_refuses_just_what_is_below_it():
    confidence = merged(NEW).confidence
    assert merged(NEW, min_confidence=confidence).changed
    with pytest.raises(applier.Refused, match=r"confidence of 0\.\d+, below .*`def omega\(job\):` has no context"):
        merged(NEW, min_confidence=confidence + 1e-6)
    assert merged(EXACT, min_confidence=1).changed


@pytest.mark.parametrize("bar", [-0.1, 99, float("nan")])
def test_a_bar_that_is_no_probability_is_an_error(bar):
    with pytest.raises(applier.InputError):
        merged(NEW, min_confidence=bar)


def test_a_person_sees_guesses_apart_from_the_diff(project):
    done = command("a.py", *REMOVAL, stdin=snippet("beta"))
    assert done.err == "guessed: lines 11 to 13 are deleted from under a marker, as asked\n"
    assert b"guessed" not in done.out


def test_the_json(project):
    [file] = command("a.py", "--json", "--dry-run", stdin=NEW).json["files"]
    assert file["confidence"] == pytest.approx(merged(NEW).confidence, abs=1e-4)
    assert file["notes"] == [{"kind": "placed", "line": 18, "message": merged(NEW).notes[0].message}]
    [file] = command("a.py", "--json", "--min-confidence", "1", stdin=NEW).json["files"]
    assert (file["reason"], file["confidence"], read("a.py")) == ("ambiguous", 0, MODULE)


def test_the_bar_is_a_setting(project, monkeypatch):
    put("pyproject.toml", "[tool.apply-edit]\nmin-confidence = 1\n")
    assert (command("a.py", stdin=NEW).code, read("a.py")) == (1, MODULE)
    assert command("a.py", "--dry-run", "--min-confidence", "0.5", stdin=NEW).code == 0
    monkeypatch.setenv("APPLY_EDIT_MIN_CONFIDENCE", "0.5")
    assert command("a.py", stdin=NEW).code == 0


def test_in_a_reply_each_file_has_its_own_and_one_below_the_bar_holds_all(project):
    put("b.py", MODULE)
    reply = f"```diff\n{EXACT}```\n\n```python:b.py\n{KEEP}{NEW}```\n"
    exact, placed = command("--json", "--dry-run", stdin=reply).json["files"]
    assert exact["confidence"] == 1 > placed["confidence"]
    assert command("--dry-run", stdin=reply).err.startswith("b.py: guessed: ")
    assert (command("--min-confidence", "1", stdin=reply).code, read("a.py"), read("b.py")) == (1, MODULE, MODULE)
