"""`--interactive`, on a real terminal."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.cli.terminal import converse
from tests.cli.test_pick import AMBIGUOUS, TWINS
from tests.commands import BIN, KEEP, MODULE, command, commit, edited, git, put, read, snippet, tree

pytestmark = pytest.mark.usefixtures("project")
TWO = snippet("alpha") + snippet("delta").removeprefix(KEEP)


def as_patch():
    """Of all that has changed, which is then taken back."""
    git("add", "--all")
    patch = subprocess.run(["git", "diff", "--cached", "--binary", "-M"], capture_output=True).stdout
    git("reset", "--hard")
    return patch


@pytest.mark.parametrize(
    ("answers", "accepted"),
    [("yn", ["alpha"]), ("ny", ["delta"]), ("a", ["alpha", "delta"]), ("yq", ["alpha"]), ("q", []), ("d", [])],
)
def test_only_what_is_accepted_is_written(answers, accepted):
    done = converse("a.py", stdin=TWO, answers=answers)
    assert (done.code, read("a.py")) == (0, edited(MODULE, *accepted))
    assert done.out.count(b"\n+    check_") == len(accepted)
    assert done.err.count("declined: the change at line") == 2 - len(accepted)
    assert "already applied" not in done.err


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_ctrl_c_and_the_end_of_input_write_nothing(key):
    done = converse("a.py", "--output", "saved", stdin=TWO, answers=["y", key])
    assert (done.code, done.out, tree()) == (130, b"", {"a.py": MODULE.encode()})


def test_help_and_whole_words():
    done = converse("a.py", stdin=TWO, answers=["?", "", "yesterday", "No", "yes"])
    assert (done.err.count("q - apply nothing more"), read("a.py")) == (3, edited(MODULE, "delta"))


def test_without_a_terminal_it_is_a_usage_error():
    line = [BIN / "apply-edit", "a.py", "--interactive"]
    done = subprocess.run(line, input=TWO, text=True, capture_output=True, start_new_session=True)
    assert (done.returncode, "needs a terminal" in done.stderr, read("a.py")) == (2, True, MODULE)


def test_words_are_marked_and_control_characters_do_not_act():
    put("b.txt", "title \x1b]0;x\x07\nthe limit is 10 rows\n")
    commit()
    put("b.txt", "title \x1b]0;x\x07\nthe limit is 20 rows\n")
    patch = as_patch()
    plain = converse(stdin=patch, answers="n").err
    assert "-the limit is [-10-] rows\n+the limit is {+20+} rows\n" in plain
    assert "\x1b" not in plain
    coloured = converse(stdin=patch, answers="n", env={"NO_COLOR": ""}).err
    assert ("is \x1b[7m20\x1b[27m rows" in coloured, "title \\x1b]0;x\\x07" in coloured) == (True, True)


def test_a_guess_stands_beside_its_hunk_and_goes_with_it():
    patch = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,3 @@\n def alpha(job):\n+    one()\n     start(job, 'alpha')\n"
    patch += "@@ -12,2 +13,3 @@\n def delta(job):\n+    two()\n     start(job, 'delta')\n"
    done = converse("--json", stdin=patch, answers="yn")
    first, second, _ = done.err.split("Apply this hunk")
    assert ("guessed" in first, "guessed: the hunk for line 12" in second) == (False, True)
    assert [note["kind"] for note in done.json["files"][0]["notes"]] == ["declined"]


def test_a_reading_is_chosen_and_then_reviewed():
    put("a.py", TWINS)
    assert (converse("a.py", stdin=AMBIGUOUS, answers="n").code, read("a.py")) == (1, TWINS)
    assert converse("a.py", stdin=AMBIGUOUS, answers="2y").code == 0
    assert read("a.py").index("check") > read("a.py").index("def b")


def test_a_part_that_breaks_the_syntax_is_asked_about():
    old = "rows = [\n    1,\n    2,\n]\n"
    put("a.py", old)
    commit()
    put("a.py", "rows = (\n    1,\n    2,\n)\n")
    patch = as_patch()
    done = converse(stdin=patch, answers="synn")
    assert ("syntax error" in done.err, read("a.py")) == (True, old)
    converse("--dry-run", stdin=patch, answers="synry")
    assert read("a.py") == old
    converse(stdin=patch, answers="syny")
    assert read("a.py") == old.replace("[", "(")


def test_a_file_that_changes_meanwhile_is_shown_anew():
    commit(b=MODULE)
    theirs = MODULE + "run()\n"
    reply = "".join(f"{name}.py\n```python\n{snippet('beta')}```\n" for name in "ab")

    def change_and_type_ahead():
        put("b.py", theirs)
        return "y\ny"

    done = converse(stdin=reply, answers=["y", change_and_type_ahead, "n"])
    assert (done.code, read("a.py"), read("b.py")) == (0, edited(MODULE, "beta"), theirs)


@pytest.mark.parametrize("answer", "yn")
def test_new_deleted_renamed_and_binary_files(answer):
    put("gone.txt", "bye\n")
    put("logo.bin", "\0\1")
    put("run.sh", "ls\n")
    commit()
    before = tree()
    os.remove("gone.txt")
    os.remove("a.py")
    os.chmod("run.sh", 0o755)
    for name, text in {"b.py": edited(MODULE, "beta"), "logo.bin": "\0\2\3", "new/c.txt": "hi\n", "empty": ""}.items():
        put(name, text)
    after, patch = tree(), as_patch()
    done = converse(stdin=patch, answers=answer * 7)
    assert (done.code, tree(), os.access("run.sh", os.X_OK)) == (0, after if answer == "y" else before, answer == "y")
    assert all(text in done.err for text in ("renamed from a.py", "binary, from 2 to 3 bytes", "-bye", "+hi"))


@pytest.mark.parametrize(("answers", "left"), [("yn", {"b.py": MODULE}), ("ny", {"a.py": edited(MODULE, "beta")})])
def test_a_rename_and_its_hunks_are_decided_apart(answers, left):
    os.remove("a.py")
    put("b.py", edited(MODULE, "beta"))
    converse("--stage", stdin=as_patch(), answers=answers)
    assert ({name: read(name) for name in tree()}, git("diff")) == (left, "")
    assert (command("undo").code, git("status", "--short")) == (0, "")


def test_with_the_other_flags(tmp_path):
    flags = ("--stage", "--json", "--output", tmp_path / "saved", "--test", "grep -c check_ a.py")
    done = converse("a.py", *flags, stdin=TWO, answers="ny")
    assert (done.json["test"]["output"], git("show", ":a.py")) == ("1\n", edited(MODULE, "delta"))
    assert (tmp_path / "saved").read_text() == done.json["files"][0]["diff"]
    assert (command("undo").code, git("status", "--short")) == (0, "")
    converse("a.py", "--test", "touch ran", stdin=TWO, answers="q")
    assert not Path("ran").exists()


@pytest.mark.parametrize("answer", "ynq")
@pytest.mark.parametrize(
    ("moves", "new", "left"),
    [
        ("git mv b.py c.py", "*** Begin Patch\n*** Add File: b.py\n+new = 1\n*** End Patch\n", {"a": "a", "c": "b"}),
        ("git mv b.py c.py\ngit mv a.py b.py", "", {"b": "a", "c": "b"}),
        ("git rm a.py\ngit mv b.py a.py", "", {"a": "b"}),
    ],
)
def test_moves_that_depend_on_each_other_are_one_question(moves, new, left, answer):
    commit(b="x = 1\n")
    put("b.py", "x = 1\nmine = 1\n")
    before = tree()
    after = {f"{to}.py": before[f"{was}.py"] for to, was in left.items()} | ({"b.py": b"new = 1\n"} if new else {})
    done = converse(stdin=f"```bash\n{moves}\n```\n\n{new}", answers=answer)
    assert (done.code, tree(), "b.py to " in done.err) == (0, after if answer == "y" else before, True)
