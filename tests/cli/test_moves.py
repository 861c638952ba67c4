"""Files that come, go, move and change their mode."""

import os
import signal
from itertools import count
from pathlib import Path

import pytest

from tests.commands import MODULE, command, commit, edited, git, put, read, snippet, tree
from tests.faults import in_child, signalled

pytestmark = pytest.mark.usefixtures("project")
HUNK = "@@\n     start(job, 'beta')\n+    check_beta(job)\n"
MOVE = f"*** Begin Patch\n*** Update File: a.py\n*** Move to: pkg/b.py\n{HUNK}*** End Patch\n"


def state():
    modes = {name: os.stat(name).st_mode for name, data in tree().items() if data is not None}
    return tree(), modes, git("ls-files", "--stage")


def rename(old, new):
    return f"diff --git a/{old} b/{new}\nsimilarity index 100%\nrename from {old}\nrename to {new}\n"


def reason(done):
    return next(own["reason"] for own in done.json["files"] if own["reason"] not in (None, "other_file"))


@pytest.fixture
def patch():
    """git's own, of a rename with an edit, a deletion, a new file and a mode."""
    put("old/deep/gone.sh", "echo gone\n")
    put("run.sh", "echo run\n")
    os.chmod("old/deep/gone.sh", 0o755)
    commit()
    os.renames("a.py", "pkg/b.py")
    put("pkg/b.py", edited(MODULE, "beta"))
    git("rm", "--quiet", "old/deep/gone.sh")
    put("new.txt", "new\n")
    os.chmod("run.sh", 0o755)
    git("add", "--all")
    made, index = git("diff", "--cached", "--find-renames"), git("ls-files", "--stage")
    git("reset", "--hard")
    os.chmod("a.py", 0o600)
    os.chmod("old/deep/gone.sh", 0o700)
    return made, index


@pytest.mark.parametrize("stage", [False, True])
def test_one_transaction_that_undo_takes_back(patch, stage):
    before, flags = state(), ["--stage"] * stage
    dry = command("--dry-run", *flags, stdin=patch[0])
    assert (dry.code, state()) == (0, before)
    done = command(*flags, stdin=patch[0])
    assert (done.out, set(tree())) == (dry.out, {"new.txt", "pkg", "pkg/b.py", "run.sh"})
    assert (os.stat("pkg/b.py").st_mode & 0o777, os.access("run.sh", os.X_OK)) == (0o600, True)
    assert git("ls-files", "--stage") == (patch[1] if stage else before[2])
    assert command("--json", stdin=patch[0]).json["status"] == "unchanged"
    undone = command("undo")
    assert (b"rename from pkg/b.py\nrename to a.py\n" in undone.out, state()) == (True, before)


def test_it_is_shown_as_git_shows_it(patch):
    def headers(diff):
        return sorted(line for line in diff.splitlines() if not line.startswith(("index ", "@@")))

    assert headers(command(stdin=patch[0]).out.decode()) == headers(patch[0])


@pytest.mark.parametrize("stage", [False, True])
def test_a_kill_at_any_point_can_be_undone(patch, stage):
    before, seen = state(), set()
    for number in count():
        code = in_child(signalled(number, signal.SIGKILL), *["--stage"] * stage, stdin=patch[0])
        seen.add(frozenset(name for name in tree() if ".apply-edit" not in name))
        assert os.path.exists("a.py") or os.path.exists("pkg/b.py")
        assert (command("undo").code in (0, 1), state()) == (True, before)
        if code != -signal.SIGKILL:
            break
    assert (code, len(seen) > 5) == (0, True)


def test_an_undo_that_is_killed_can_be_run_again(patch):
    before = state()
    for number in count():
        assert command(stdin=patch[0]).code == 0
        code = in_child(signalled(number, signal.SIGKILL), "undo")
        assert (command("undo").code in (0, 1), state()) == (True, before)
        if code != -signal.SIGKILL:
            break
    assert (code, number > 10) == (0, True)


def test_a_rename_in_the_json():
    [file] = command("--json", stdin=MOVE).json["files"]
    assert (file["path"], file["renamed_from"], file["status"]) == ("pkg/b.py", "a.py", "applied")


def test_a_staged_rename_leaves_unstaged_lines_unstaged():
    put("a.py", edited(MODULE, "delta"))
    assert command("--stage", stdin=MOVE).code == 0
    assert (git("ls-files"), git("show", ":pkg/b.py")) == ("pkg/b.py\n", edited(MODULE, "beta"))
    assert (command("undo").code, read("a.py"), git("show", ":a.py")) == (0, edited(MODULE, "delta"), MODULE)


def test_undo_carries_later_edits_back_to_the_old_name():
    command(stdin=MOVE)
    put("pkg/b.py", edited(MODULE, "beta", "delta"))
    assert (command("undo").code, tree()) == (0, {"a.py": edited(MODULE, "delta").encode()})


def test_undo_does_not_overwrite_a_file_that_took_a_deleted_ones_name():
    command(stdin="```sh\ngit rm a.py\n```\n")
    put("a.py", "mine = 1\n")
    assert (command("undo").code, read("a.py")) == (1, "mine = 1\n")


def test_files_can_trade_names():
    commit(b="b = 1\n")
    assert command(stdin=rename("a.py", "b.py") + rename("b.py", "a.py")).code == 0
    assert (read("a.py"), read("b.py")) == ("b = 1\n", MODULE)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (rename("a.py", "b.py"), "conflict"),
        (rename("a.py", "../a.py"), "unsafe_path"),
        (rename("a.py", ".git/hooks/pre-commit"), "unsafe_path"),
        (rename("../outside.py", "c.py"), "unsafe_path"),
        (rename("typo.py", "b.py"), "wrong_file"),
        (rename("link.py", "c.py"), "unsupported"),
        ("*** Begin Patch\n*** Delete File: link.py\n*** End Patch\n", "unsupported"),
        ("*** Begin Patch\n*** Delete File: typo.py\n*** End Patch\n", "wrong_file"),
        ("--- a/a.py\n+++ /dev/null\n@@ -4 +0,0 @@\n-\n", "no_match"),
        ("```sh\nmv b.py c.py\n```\n", "unsupported"),
        ("```sh\nrm -r b*\n```\n", "unsupported"),
        ("```sh\ngit rm untracked.py\n```\n", "unsupported"),
        ("Then delete `b.py`.\n", "unsupported"),
        ("```python:B.py\nb = 2\n```\n", "wrong_file"),
        ("**new dir/c.py**\n```python\nc = 1\n```\n", "no_path"),
    ],
)
def test_refused_with_the_rest_of_the_reply(project, reply, why):
    os.symlink("b.py", "link.py")
    commit(b="b = 1\n", z=MODULE)
    put("untracked.py", "u = 1\n")
    put("../outside.py", "o = 1\n")
    before, done = tree(project.parent), command("--json", stdin=f"```python:z.py\n{snippet('beta')}```\n\n{reply}")
    assert (done.code, reason(done), tree(project.parent)) == (1, why, before)


@pytest.mark.parametrize("name", ["a.py", "b.py"])
@pytest.mark.parametrize("is_first", [False, True])
def test_code_beside_git_mv(name, is_first):
    move, code = "```sh\ngit mv a.py b.py && pytest\nrm -rf build\n```\n", f"```python:{name}\n{snippet('beta')}```\n"
    done = command(stdin=move + code if is_first else code + move)
    is_gone = is_first and name == "a.py"
    assert (done.code, tree()) == (
        (1, {"a.py": MODULE.encode()}) if is_gone else (0, {"b.py": edited(MODULE, "beta").encode()})
    )


def test_a_file_outside_a_sparse_checkout_is_not_made_anew():
    put("far/b.py", MODULE)
    commit()
    git("sparse-checkout", "set", "near")
    for reply in ("```python:far/b.py\nb = 1\n```\n", "```sh\ngit rm far/b.py\n```\n"):
        assert (reason(command("--json", stdin=reply)), set(tree())) == ("wrong_file", {"a.py"})


def test_no_file_is_made_in_a_submodule_that_is_not_checked_out():
    os.mkdir("vendor")
    git("update-index", "--add", "--cacheinfo", f"160000,{git('rev-parse', 'HEAD').strip()},vendor")
    assert (command("--stage", stdin="```python:vendor/b.py\nb = 1\n```\n").code, os.listdir("vendor")) == (1, [])


@pytest.mark.parametrize(
    "edit",
    [
        "b = 1",
        "```python\nb = 1\n```\n",
        "<<<<<<< SEARCH\n=======\nb = 1\n>>>>>>> REPLACE\n",
        "@@ -0,0 +1 @@\n+b = 1\n",
    ],
)
def test_create(edit):
    assert "--create" in command("pkg/b.py", stdin=edit).err
    assert (command("pkg/b.py", "--create", stdin=edit).code, read("pkg/b.py")) == (0, "b = 1\n")
    assert (command("undo").code, set(tree())) == (0, {"a.py"})


def test_create_edits_a_file_that_exists_and_makes_none_of_a_lazy_snippet():
    assert (command("a.py", "--create", stdin=snippet("beta")).code, read("a.py")) == (0, edited(MODULE, "beta"))
    assert (command("b.py", "--create", stdin=snippet("beta")).code, set(tree())) == (1, {"a.py"})


def test_nothing_is_deleted_without_a_copy_in_the_journal():
    Path(".git/apply-edit").write_text("in the way")
    assert (command(stdin="```sh\ngit rm a.py\n```\n").code, read("a.py")) == (2, MODULE)


def test_a_block_that_makes_a_file_is_not_for_its_namesake():
    put("old/b.py", "import os\n\nSIZE = 1\n")
    commit()
    reply = "```sh\ngit rm old/b.py\n```\nb.py\n<<<<<<< SEARCH\n=======\nimport os\n\nSIZE = 1\n>>>>>>> REPLACE\n"
    assert (command(stdin=reply).code, set(tree())) == (0, {"a.py", "b.py"})


def test_an_unknown_suffix_above_a_block_still_names_its_file():
    reply = f"```python:a.py\n{snippet('beta')}```\napp.slnx\n<<<<<<< SEARCH\n=======\n<a/>\n>>>>>>> REPLACE\n"
    assert (command(stdin=reply).code, read("a.py"), read("app.slnx")) == (0, edited(MODULE, "beta"), "<a/>\n")


@pytest.mark.parametrize(
    ("setup", "reply"),
    [
        (lambda: os.chmod("a.py", 0o755), "```sh\ngit rm a.py\n```\n"),
        (lambda: os.remove("a.py"), f"```python:a.py\n{MODULE}```\n"),
        (
            lambda: git("update-index", "--chmod=+x", "a.py"),
            "diff --git a/a.py b/a.py\nold mode 100644\nnew mode 100755\n",
        ),
    ],
)
def test_undo_gives_the_index_its_very_entry_back(setup, reply):
    setup()
    before = state()
    assert (command("--stage", stdin=reply).code, command("undo").code, state()) == (0, 0, before)


def test_a_staged_rename_does_not_overwrite_what_only_the_index_has():
    put("b.py", "precious = 1\n")
    git("add", "b.py")
    os.remove("b.py")
    assert (command("--stage", stdin=rename("a.py", "b.py")).code, git("show", ":b.py")) == (1, "precious = 1\n")


def test_a_file_that_changed_since_the_base_is_not_deleted():
    commit(a=edited(MODULE, "beta"))
    assert reason(command("--base", "HEAD~", "--json", stdin="```sh\ngit rm a.py\n```\n")) == "conflict"
