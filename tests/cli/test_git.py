"""--stage and --base, in real repositories."""

import shutil

import pytest

from tests.commands import MODULE, command, commit, edited, git, put, read, snippet

pytestmark = pytest.mark.usefixtures("project")


def crlf(text):
    return text.replace("\n", "\r\n")


@pytest.mark.parametrize("index", [[], ["--index-version", "4"], ["--split-index"]])
def test_stage_adds_this_edit_to_what_is_staged_and_no_more(index):
    put("a.py", edited(MODULE, "alpha"))
    git("add", "a.py")
    git("update-index", *index)
    put("a.py", edited(MODULE, "alpha", "delta"))
    assert command("a.py", "--stage", stdin=snippet("beta")).code == 0
    assert git("show", ":a.py") == edited(MODULE, "alpha", "beta")
    assert read("a.py") == edited(MODULE, "alpha", "beta", "delta")
    assert command("undo").code == 0
    assert (git("show", ":a.py"), read("a.py")) == (edited(MODULE, "alpha"), edited(MODULE, "alpha", "delta"))


@pytest.mark.parametrize("more", [[], ["--dry-run"]])
def test_stage_refuses_an_edit_of_unstaged_lines(more):
    put("a.py", unstaged := MODULE.replace("'beta')", "'beta', 1)"))
    done = command("a.py", "--stage", "--json", *more, stdin=snippet("beta").replace("'beta')", "'beta', 1)"))
    assert (done.code, done.json["files"][0]["reason"]) == (1, "conflict")
    assert (read("a.py"), git("show", ":a.py")) == (unstaged, MODULE)


@pytest.mark.parametrize("name", ["folder", "dossié"])
def test_stage_does_not_take_a_folders_file_for_a_new_file_of_that_name(name):
    put(f"{name}/.gitkeep", "")
    commit()
    shutil.rmtree(name)
    staged = git("ls-files", "--stage")
    done = command("--stage", stdin=f"*** Begin Patch\n*** Add File: {name}\n+a\n*** End Patch\n")
    assert (done.code, "would drop" in done.err, git("ls-files", "--stage")) == (1, True, staged)


def test_stage_will_not_add_a_whole_untracked_file():
    put("b.py", MODULE)
    done = command("b.py", "--stage", stdin=snippet("beta"))
    assert (done.code, read("b.py"), git("ls-files")) == (2, MODULE, "a.py\n")


def test_a_locked_index_leaves_the_file_too():
    put(".git/index.lock", "")
    assert (command("a.py", "--stage", stdin=snippet("beta")).code, read("a.py")) == (2, MODULE)
    assert command("undo").code == 1


def test_a_new_file_is_staged_and_undone():
    assert command("--stage", stdin="```python:pkg/b.py\nvalue = 1\n```\n").code == 0
    assert git("status", "--porcelain") == "A  pkg/b.py\n"
    assert (command("undo").code, git("status", "--porcelain")) == (0, "")


@pytest.mark.parametrize("autocrlf", ["true", "input", "false"])
@pytest.mark.parametrize(("stored", "on_disk"), [(str, crlf), (str, str), (crlf, crlf)])
def test_line_endings_stay_as_each_side_has_them(autocrlf, stored, on_disk):
    commit(a=stored(MODULE))
    git("config", "core.autocrlf", autocrlf)
    put("a.py", on_disk(edited(MODULE, "delta")))
    assert command("a.py", "--stage", "--base", "HEAD", stdin=snippet("beta")).code == 0
    assert read("a.py") == on_disk(edited(MODULE, "beta", "delta"))
    assert git("show", ":a.py") == stored(edited(MODULE, "beta"))


def test_base_keeps_what_the_model_never_saw():
    # Against today's file, the snippet's two neighbouring lines would delete the new one between them.
    old = "def run():\n    first()\n    second()\n    third()\n    fourth()\n"
    commit(a=old)
    commit(a=old.replace("    second", "    since()\n    second"))
    assert command("a.py", "--base", "HEAD~1", stdin=old.replace("fourth()", "fourth(4)")).code == 0
    assert read("a.py") == "def run():\n    first()\n    since()\n    second()\n    third()\n    fourth(4)\n"
    again = command("a.py", "--base", "HEAD~1", "--json", stdin=old.replace("fourth()", "fourth(4)"))
    assert again.json["status"] == "unchanged"


def test_base_follows_a_rename_from_a_subfolder(project, monkeypatch):
    (project / "sub dir").mkdir()
    git("mv", "a.py", "sub dir/é*.py")
    commit()
    monkeypatch.chdir("sub dir")
    done = command("é*.py", "--base", "HEAD~1", "--stage", stdin=snippet("beta"))
    assert b"+++ b/sub dir/" in done.out
    assert read("é*.py") == git("show", ":./é*.py") == edited(MODULE, "beta")


def test_base_refuses_a_conflict():
    put("a.py", today := MODULE.replace("finish_beta(job)", "finish_beta(job, 1)"))
    done = command("a.py", "--base", "HEAD", "--json", stdin=snippet("beta"))
    assert (done.code, done.json["files"][0]["reason"], read("a.py")) == (1, "conflict", today)


def test_base_refuses_two_edits_that_break_the_syntax_together():
    commit(a="def run():\n    first()\n    # one\n    # two\n    second()\n")
    put("a.py", today := "def run():\n    # one\n    # two\n    second()\n")
    done = command("a.py", "--base", "HEAD", "--json", stdin="     # two\n-    second()\n")
    assert (done.json["files"][0]["reason"], read("a.py")) == ("conflict", today)


@pytest.mark.parametrize("base", ["nowhere", "--output=x"])
def test_an_unknown_base(base):
    done = command("a.py", f"--base={base}", stdin=snippet("beta"))
    assert (done.code, git("status", "--porcelain")) == (2, "")
    assert "no revision" in done.err


@pytest.mark.parametrize("flag", ["--stage", "--base=HEAD"])
def test_outside_a_repository(project, flag):
    put(project.parent / "b.py", MODULE)
    done = command(project.parent / "b.py", flag, stdin=snippet("beta"))
    assert (done.code, read(project.parent / "b.py")) == (2, MODULE)
    assert "needs a git repository" in done.err


@pytest.mark.parametrize("undo_in", [".", "sub"])
def test_a_submodule_has_its_own_index(project, monkeypatch, undo_in):
    git("clone", "--quiet", ".", project.parent / "library")
    git("-c", "protocol.file.allow=always", "submodule", "add", project.parent / "library", "sub")
    done = command("sub/a.py", "--stage", "--base", "HEAD", stdin=snippet("beta"))
    assert b"+++ b/sub/a.py" in done.out
    assert (git("-C", "sub", "show", ":a.py"), git("show", ":a.py")) == (edited(MODULE, "beta"), MODULE)
    monkeypatch.chdir(undo_in)
    assert (command("undo").code, git("-C", project / "sub", "status", "--porcelain")) == (0, "")
    for folder in (project, project / "sub"):
        monkeypatch.chdir(folder)
        assert "no edit is on record" in command("undo").err


def test_a_linked_worktree_has_its_own_index_and_journal(project, monkeypatch):
    git("worktree", "add", "--quiet", project.parent / "linked")
    monkeypatch.chdir(project.parent / "linked")
    assert command("a.py", "--stage", stdin=snippet("beta")).code == 0
    assert (git("status", "--porcelain"), git("-C", project, "status", "--porcelain")) == ("M  a.py\n", "")
    assert len(list((project / ".git/worktrees/linked/apply-edit/undo").iterdir())) == 1
    assert not (project / ".git/apply-edit").exists()


def test_stage_goes_through_a_clean_filter():
    git("config", "filter.redact.clean", "sed s/check_beta/hidden/")
    put(".gitattributes", "*.py filter=redact\n")
    assert command("a.py", "--stage", stdin=snippet("beta")).code == 0
    assert git("show", ":a.py") == edited(MODULE, "beta").replace("check_beta", "hidden")


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_stage_leaves_a_file_that_git_overlooks(flag):
    git("update-index", flag, "a.py")
    before = git("ls-files", "-v", "--stage")
    assert (command("a.py", "--stage", stdin=snippet("beta")).code, git("ls-files", "-v", "--stage")) == (2, before)


@pytest.mark.parametrize(
    ("mode", "held", "new"),
    [
        ("160000", "vendor", "vendor/deep/new.py"),
        ("160000", "vendor", "vendor"),
        ("120000", "link.py", "link.py"),
        ("100644", "notes", "notes/new.py"),
        ("100644", "tool/main.py", "tool"),
    ],
)
def test_stage_drops_nothing_that_is_in_a_new_files_way(project, mode, held, new):
    identity = git("rev-parse", "HEAD" if mode == "160000" else ":a.py").strip()
    git("update-index", "--add", "--cacheinfo", f"{mode},{identity},{held}")
    before = git("ls-files", "--stage")
    done = command(new, "--create", "--stage", stdin="value = 1\n")
    assert (done.code, git("ls-files", "--stage"), (project / new).exists()) == (1, before, False)


def test_undo_drops_nothing_that_has_taken_a_files_place():
    assert command("--stage", stdin="*** Begin Patch\n*** Delete File: a.py\n*** End Patch\n").code == 0
    git("update-index", "--add", "--cacheinfo", f"160000,{git('rev-parse', 'HEAD').strip()},a.py")
    before = git("ls-files", "--stage")
    command("undo")
    assert git("ls-files", "--stage") == before
