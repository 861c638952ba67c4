"""`restore` and `check`, by hand."""

import os
import subprocess

import pytest

from tests.commands import KEEP, MODULE, command, commit, edited, git, put, read, snippet

pytestmark = pytest.mark.usefixtures("project")


def test_check_reports_and_restore_mends(monkeypatch):
    put("a.py", snippet("beta"))
    os.mkdir("sub")
    monkeypatch.chdir("sub")
    done = command("check")
    assert (done.code, read("../a.py")) == (1, snippet("beta"))
    assert done.out.decode() == f"a.py:1: 3 lines are gone here: {KEEP}a.py:6: 6 lines are gone here: {KEEP}"
    assert [own["line"] for own in command("check", "--json").json["files"][0]["candidates"]] == [1, 6]
    assert (command("check", "--staged").code, command("check", ".").code, command("check", "..").code) == (0, 0, 1)
    assert (command("restore", "--dry-run").code, read("../a.py")) == (1, snippet("beta"))
    done = command("restore")
    assert (done.code, read("../a.py"), git("show", ":a.py")) == (0, edited(MODULE, "beta"), MODULE)
    assert done.out.decode().split("@@\n")[1] == git("diff").split("\n", 5)[5]
    assert (command("check").code, command("restore").out) == (0, b"")
    assert (command("undo").code, read("../a.py")) == (0, snippet("beta"))


def test_the_index_is_the_last_whole_version():
    put("a.py", edited(MODULE, "delta"))
    git("add", "a.py")
    put("a.py", snippet("beta"))
    assert (command("restore").code, read("a.py")) == (0, edited(MODULE, "beta", "delta"))


def test_a_staged_snippet_fails_until_the_whole_file_is_staged():
    put("a.py", snippet("beta"))
    git("add", "a.py")
    assert (command("restore").code, read("a.py")) == (1, edited(MODULE, "beta"))
    again = command("restore")
    assert (again.code, read("a.py"), git("show", ":a.py")) == (1, edited(MODULE, "beta"), snippet("beta"))
    assert "staged version is a lazy snippet" in again.err
    git("add", "a.py")
    assert command("restore").code == 0


@pytest.mark.parametrize("how", ["git mv", "staged", "plain mv"])
def test_a_rename_is_followed(how):
    commit(other="import os\nprint(os.getcwd())\n")
    git("rm", "--quiet", "other.py")
    os.rename("a.py", "b.py") if how == "plain mv" else git("mv", "a.py", "b.py")
    put("b.py", snippet("beta"))
    if how == "staged":
        git("add", "--all")
    command("restore")
    assert read("b.py") == edited(MODULE, "beta")


def test_a_refused_file_stays_and_the_others_are_restored():
    commit(b=MODULE)
    put("a.py", hopeless := f"{KEEP}print('where?')\n{KEEP}")
    put("b.py", snippet("beta"))
    done = command("restore")
    assert (done.code, read("a.py"), read("b.py")) == (1, hopeless, edited(MODULE, "beta"))
    assert git("show", done.err.split("git show ")[1][:12]) == MODULE


def test_the_files_own_line_endings_come_back():
    git("config", "core.autocrlf", "true")
    put("a.py", snippet("beta"))
    command("restore")
    assert read("a.py") == edited(MODULE, "beta").replace("\n", "\r\n")


def test_a_documents_fences_are_content():
    guide = "# Tool\n\nIt helps.\n\n## Upgrade\n\nChange this:\n\n```diff\n-old\n+new\n```\n\n## More\n\nRead on.\n"
    put("guide.md", guide)
    commit()
    new = guide.replace("```\n\n", "```\n\nThen restart.\n\n")
    put("guide.md", new.replace("# Tool\n\nIt helps.", "<!-- ... existing content ... -->"))
    command("restore")
    assert read("guide.md") == new


def test_an_allowed_line_survives_a_restore():
    allowed = "    # ... apply-edit: allow\n    check_beta"
    put("a.py", snippet("beta").replace("    check_beta", allowed))
    command("restore")
    assert read("a.py") == edited(MODULE, "beta").replace("    check_beta", allowed)


def test_base_compares_with_where_the_branch_left():
    git("branch", "trunk")
    commit(a=snippet("beta"))
    assert (command("check").code, command("check", "--base", "trunk").code) == (0, 1)
    git("checkout", "--quiet", "-b", "honest", "trunk")
    commit(a=MODULE + KEEP)
    git("checkout", "--quiet", "trunk")
    commit(a=edited(MODULE, "alpha"))
    git("checkout", "--quiet", "honest")
    assert (command("check", "--base", "trunk").code, command("check", "--base", "nowhere").code) == (0, 2)


def test_what_a_merge_brings_in_is_not_flagged():
    git("checkout", "--quiet", "-b", "side")
    commit(a=snippet("beta"))
    git("checkout", "--quiet", "-")
    git("merge", "--no-ff", "--no-commit", "side")
    assert command("check").code == 0


@pytest.mark.parametrize("how", ["merge --no-ff", "cherry-pick"])
def test_the_other_side_of_a_merge_is_not_dropped(how):
    git("checkout", "--quiet", "-b", "side")
    commit(a=edited(MODULE, "delta"))
    git("checkout", "--quiet", "-")
    commit(a=MODULE.replace("finish_delta", "end"))
    subprocess.run(["git", *how.split(), "side"], capture_output=True)
    put("a.py", snippet("beta"))
    for _ in ("unmerged", "staged"):
        done = command("restore")
        assert (done.code, read("a.py"), "git was merging" in done.err) == (1, snippet("beta"), True)
        git("add", "a.py")


def test_a_committed_snippet_is_restored_from_its_base():
    commit(a=snippet("beta"))
    assert "`apply-edit restore --base HEAD^`" in command("check", "--base", "HEAD^").err.replace("'", "")
    command("restore", "--base", "HEAD^")
    assert read("a.py") == edited(MODULE, "beta")


@pytest.mark.parametrize("body", ["pass  # unchanged", "...  # same as before", "*(... existing logic ...)*"])
def test_the_code_comes_back_or_the_file_stays_flagged(body):
    put("a.py", lazy := MODULE.replace("start(job, 'beta')\n    return finish_beta(job)", body))
    assert (command("restore").code, read("a.py")) == ((1, lazy) if "*" in body else (0, MODULE))


def test_a_name_with_a_dash_is_a_file_unless_it_could_be_an_option():
    put("-x.py", MODULE)
    put("--staged", "Text.\n")
    commit()
    put("-x.py", snippet("beta"))
    assert [command("check", *words).code for words in (["-x.py"], ["-x.py", "--staged"], ["-y.py"])] == [1, 0, 2]


def test_links_and_binary_files_pass(project):
    put(project.parent / "outside.py", snippet("beta"))
    os.unlink("a.py")
    os.symlink("../outside.py", "a.py")
    put("data.py", f"\0\n{KEEP}")
    git("add", "--all")
    assert (command("restore", "a.py", "data.py").code, read("a.py")) == (0, snippet("beta"))


def test_it_never_downloads(monkeypatch):
    monkeypatch.setattr("applier.model.hub._download", lambda name: pytest.fail("a download"))
    put("a.py", snippet("beta"))
    done = command("restore", "--engine", "model", "--model", "nobody/nothing")
    assert (done.code, read("a.py")) == (2, snippet("beta"))
    assert "apply-edit pull" in done.err
