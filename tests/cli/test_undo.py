import json
import os
import shutil
from pathlib import Path

import pytest

from applier.worktree import journal
from tests.commands import MODULE, NAMES, command, commit, edited, git, put, read, snippet, tree

pytestmark = pytest.mark.usefixtures("project")
REPLY = f"```python:a.py\n{snippet('beta')}```\n```python:b.py\n{snippet('beta')}```\n```python:x/y/c.py\nc = 1\n```\n"


def entries():
    return sorted(Path(".git/apply-edit/undo").iterdir())


def test_it_walks_back_one_apply_at_a_time(monkeypatch):
    Path("a.py").chmod(0o755)
    for name in ("alpha", "gamma", "gamma"):
        command("a.py", stdin=snippet(name))
    command("a.py", "--dry-run", stdin=snippet("beta"))
    patch = command("undo", "--dry-run").out
    assert read("a.py") == edited(MODULE, "alpha", "gamma")
    git("apply", "--check", input=patch)
    assert (command("undo").out, read("a.py")) == (patch, edited(MODULE, "alpha"))
    os.mkdir("sub")
    monkeypatch.chdir("sub")
    assert (command("undo").code, read("../a.py"), os.stat("../a.py").st_mode & 0o777) == (0, MODULE, 0o755)
    done = command("undo", "--json")
    assert (done.code, done.json["files"][0]["reason"]) == (1, "nothing_to_undo")


def test_later_edits_stay():
    command("a.py", stdin=snippet("beta"))
    put("a.py", edited(read("a.py"), "delta"))
    assert (command("undo").code, read("a.py")) == (0, edited(MODULE, "delta"))


def test_a_reply_goes_whole_with_the_folders_it_made():
    commit(b=MODULE)
    os.mkdir("x")
    before = tree()
    assert command(stdin=REPLY).code == 0
    done = command("undo")
    assert (done.code, tree()) == (0, before)
    assert b"deleted file mode 100644\n--- a/x/y/c.py\n+++ /dev/null\n" in done.out


@pytest.mark.parametrize(
    "since",
    [
        lambda: put("b.py", read("b.py").replace("check_beta(job)", "check_beta(job, 1)")),
        lambda: put("x/y/c.py", "c = 1\nmine = 2\n"),
        lambda: os.unlink("b.py"),
        lambda: (os.rename("b.py", "other.py"), os.symlink("other.py", "b.py")),
    ],
    ids=["same lines", "new file", "deleted", "link"],
)
def test_a_collision_in_one_file_holds_all_until_it_is_forgotten(since):
    commit(b=MODULE)
    command("a.py", stdin=snippet("delta"))
    command(stdin=REPLY)
    since()
    before, done = tree(), command("undo", "--json")
    assert (done.code, tree()) == (1, before)
    assert sorted(file["reason"] for file in done.json["files"]) == ["conflict", "other_file", "other_file"]
    assert (command("undo", "--forget").code, tree()) == (0, before)
    assert (command("undo").code, read("a.py")) == (0, edited(MODULE, "beta"))


def test_an_apply_that_was_cut_short():
    commit(b=MODULE)
    before = tree()
    command(stdin=REPLY)
    git("checkout", "b.py")
    assert (command("undo").code, tree()) == (0, before)


def test_outside_a_repository_each_folder_has_a_journal(tmp_path, monkeypatch):
    put(tmp_path / "plain" / "a.py", MODULE)
    monkeypatch.chdir(tmp_path / "plain")
    command("a.py", stdin=snippet("beta"))
    put("a.py", edited(read("a.py"), "delta"))
    monkeypatch.chdir(tmp_path)
    assert command("undo").code == 1
    monkeypatch.chdir("plain")
    assert (command("undo").code, tree()) == (0, {"a.py": edited(MODULE, "delta").encode()})


def test_a_repository_can_move(project, monkeypatch):
    command("a.py", stdin=snippet("beta"))
    monkeypatch.chdir(project.rename(project.parent / "moved"))
    assert (command("undo").code, read("a.py")) == (0, MODULE)


@pytest.mark.parametrize(("limit", "value", "kept"), [("MOST_ENTRIES", 2, 2), ("MOST_BYTES", 1, 1)])
def test_the_journal_is_bounded(monkeypatch, limit, value, kept):
    monkeypatch.setattr(journal, limit, value)
    for name in NAMES:
        command("a.py", stdin=snippet(name))
    assert len(entries()) == kept
    while command("undo").code == 0:
        pass
    assert read("a.py") == edited(MODULE, *NAMES[:-kept])


def test_the_journal_that_release_0_1_wrote_opens():
    """A staged edit, and then an edit with a new executable file."""
    put("a.py", "a = 1\nb = 3\n")
    git("add", "a.py")
    put("a.py", "a = 1\nb = 3\nc = 4\n")
    put("bin/deep/go", "run\n")
    shutil.copytree(Path(__file__).with_name("journal_of_0_1"), ".git/apply-edit/undo")
    assert (b"deleted file mode 100755" in command("undo").out, tree()) == (True, {"a.py": b"a = 1\nb = 3\n"})
    assert (command("undo").code, read("a.py"), git("show", ":a.py")) == (0, *["a = 1\nb = 2\n"] * 2)


def test_only_an_entry_that_needs_version_2_has_it():
    command(stdin=REPLY.replace("b.py", "a.py"))
    command(stdin="```sh\ngit rm a.py\n```\n")
    assert [json.loads(own.read_text())["version"] for own in entries()] == [1, 2]


@pytest.mark.parametrize(("text", "message"), [('{"version": 3}', "newer apply-edit"), ("{", "--forget")])
def test_an_entry_that_cannot_be_read_is_not_passed_over(text, message):
    command("a.py", stdin=snippet("alpha"))
    command("a.py", stdin=snippet("gamma"))
    put(entries()[-1], text)
    done = command("undo")
    assert (done.code, message in done.err, read("a.py")) == (2, True, edited(MODULE, "alpha", "gamma"))
    assert (command("undo", "--forget").code, len(entries())) == (0, 1)
