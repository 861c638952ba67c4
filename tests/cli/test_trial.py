"""`--test`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import BIN, MODULE, command, commit, edited, git, put, read, snippet, tree

BETA = edited(MODULE, "beta")
FORMAT = "sed -i.old s/check_/verify_/ a.py; rm a.py.old"
FORMATTED = BETA.replace("check_", "verify_")


@pytest.fixture(autouse=True)
def _structure(project, monkeypatch):
    monkeypatch.setenv("APPLY_EDIT_ENGINE", "structure")


def tried(test, *flags):
    return command("a.py", "--test", test, *flags, stdin=snippet("beta"))


def applying(name, *flags):
    return f"printf %s {shlex.quote(snippet(name))} | {shlex.join([str(BIN / 'apply-edit'), 'a.py', *flags])}"


def journal():
    return command("undo", "--list", "--json").json["entries"]


def test_a_pass_sees_the_edit_and_leaves_standard_output_to_the_diff():
    diff = command("a.py", "--dry-run", stdin=snippet("beta")).out
    done = tried("grep check_beta a.py")
    assert (done.code, done.out, done.err, read("a.py")) == (0, diff, "", BETA)


def test_a_failure_undoes_the_edit_and_shows_the_output():
    put("a.py", mine := MODULE + "mine()\n")
    done = tried(r"echo out; printf '\033[31merr\033[0m\033[2J' >&2; exit 7", "--stage", "--output", "saved")
    assert (done.code, done.out, tree(), journal()) == (1, b"", {"a.py": mine.encode()}, [])
    assert done.err.startswith("out\nerr\\x1b[2J\napply-edit: refused (test_failed): the test failed with exit code 7")
    assert git("diff", "--cached") == ""


def test_the_json_has_both_ends_of_a_long_output():
    answer = tried("seq 100000; false", "--json").json
    output = answer["test"]["output"]
    assert (answer["status"], answer["files"][0]["reason"], answer["test"]["exit_code"]) == (
        "refused",
        "test_failed",
        1,
    )
    assert output.startswith("1\n2\n") and output.endswith("\n100000\n") and len(output) < 8100


def test_a_formatters_work_joins_the_diff_the_index_and_the_journal(tmp_path):
    put("a.py", MODULE + "mine()\n")
    done = tried(FORMAT, "--stage", "--output", tmp_path / "saved")
    assert (done.code, b"+    verify_beta" in done.out, (tmp_path / "saved").read_bytes()) == (0, True, done.out)
    assert (git("show", ":a.py"), read("a.py")) == (FORMATTED, FORMATTED + "mine()\n")
    assert (command("undo").code, git("show", ":a.py"), read("a.py"), journal()) == (0, MODULE, MODULE + "mine()\n", [])


def test_a_formatter_of_unstaged_lines_leaves_only_the_edit_staged():
    put("a.py", MODULE + "check_mine()\n")
    done = tried(FORMAT, "--stage")
    assert (done.code, "only the edit itself is staged" in done.err, git("show", ":a.py")) == (0, True, BETA)
    assert (command("undo").code, git("show", ":a.py"), read("a.py")) == (0, MODULE, MODULE + "check_mine()\n")


def test_a_command_that_takes_the_edit_back_leaves_no_entry():
    for test in ("git checkout -q a.py", f"{BIN / 'apply-edit'} undo"):
        done = tried(test)
        assert (done.code, done.out, "taken the edit back" in done.err, journal()) == (0, b"", True, [])


def test_what_a_failed_command_wrote_is_set_aside():
    done = tried(f"{FORMAT}; git add a.py; false", "--stage")
    assert (done.code, read("a.py"), git("status", "--short"), journal()) == (1, MODULE, "", [])
    assert read(re.search(r"kept in (\S+)\. ", done.err)[1]) == FORMATTED


@pytest.mark.parametrize("harm", ["rm a.py", "chmod 600 a.py"])
def test_a_failed_command_leaves_the_file_and_its_mode(harm):
    os.chmod("a.py", 0o751)
    assert (tried(f"{harm}; false").code, read("a.py"), os.stat("a.py").st_mode & 0o777) == (1, MODULE, 0o751)


def test_all_files_of_a_patch_go_back_with_one_message():
    commit(gone="x = 1\n")
    before = tree()
    patch = "*** Begin Patch\n*** Add File: new/b.txt\n+b\n*** Delete File: gone.py\n*** Update File: a.py\n"
    patch += "*** Move to: c.py\n@@\n def beta(job):\n+    one()\n*** End Patch\n"
    done = command("--stage", "--test", "echo more >> c.py; echo more >> new/b.txt; false", stdin=patch)
    assert (done.code, tree(), git("status", "--short"), done.err.count("test_failed")) == (1, before, "", 1)


@pytest.mark.parametrize(("end", "left"), [("false", MODULE), (FORMAT.replace("check_", "check_b"), None)])
def test_an_apply_during_the_test_stays_its_own(end, left):
    done = tried(f"{applying('delta')} && {end}")
    left = left or BETA.replace("check_b", "verify_")
    assert (read("a.py"), b"check_delta" in done.out) == (edited(left, "delta"), False)
    assert list(map(read, re.findall(r"kept in (\S+)", done.err))) == ([left] if "verify_" in left else [])
    assert (command("undo").code, read("a.py")) == (0, left)
    command("undo")
    assert (read("a.py"), journal()) == (MODULE, [])


def test_an_edit_that_a_later_one_builds_on_is_not_undone():
    later = "<<<<<<< SEARCH\n    check_beta(job)\n=======\n    check_beta(job, 2)\n>>>>>>> REPLACE\n"
    done = tried(f"printf %s {shlex.quote(later)} | {BIN / 'apply-edit'} a.py; false")
    assert (done.code, "could not be undone" in done.err, len(journal())) == (2, True, 2)
    assert "check_beta(job, 2)" in read("a.py")


def test_two_overlapping_failures_bring_nothing_back(tmp_path):
    started, go, ended = (tmp_path / name for name in ("started", "go", "ended"))
    for pipe in (started, go, ended):
        os.mkfifo(pipe)
    second = applying("delta", "--stage", "--test", f"echo > {started}; cat {go}; false")
    assert tried(f"({second}; echo > {ended}) & cat {started}; false", "--stage").code == 1
    assert read("a.py") == edited(MODULE, "delta")
    go.write_text("")
    ended.read_text()
    assert (git("status", "--short"), journal()) == ("", [])


@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_an_interrupt_stops_the_command_and_undoes_the_edit(name, tmp_path):
    os.mkfifo(pipe := tmp_path / "held")
    held = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    test = f"exec 3> {pipe}; sleep 600 & kill -{name} $PPID; wait"
    done = subprocess.run([BIN / "apply-edit", "a.py", "--test", test], input=snippet("beta").encode(), timeout=120)
    assert (done.returncode, read("a.py"), journal()) == (130, MODULE, [])
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""  # `sleep` is gone too
    os.close(held)


def test_an_unchanged_edit_is_tested_and_undoes_no_other():
    tried("true")
    assert (tried("false").code, tried("true").code, read("a.py"), len(journal())) == (1, 0, BETA, 1)


def test_it_runs_only_for_the_flag_and_after_a_write(monkeypatch):
    assert "not run" in tried("touch ran", "--dry-run").err
    assert [tried(" ").code, tried("touch ran", "--output", "no/saved").code] == [2, 2]
    assert command("a.py", "--test", "touch ran", stdin="--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-no\n").code == 1
    monkeypatch.setenv("APPLY_EDIT_TEST", "touch ran")
    assert command("a.py", stdin=snippet("beta")).code == 0
    put("pyproject.toml", '[tool.apply-edit]\ntest = "touch ran"\n')
    assert (command("a.py", stdin=snippet("delta")).code, Path("ran").exists()) == (2, False)


def test_no_bytecode_of_the_failed_edit_is_used_later(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    put("b.py", "LIMIT = 0\n")
    test = shlex.join([sys.executable, "-c", "import b; exit(b.LIMIT)"])
    edit = "<<<<<<< SEARCH\nLIMIT = 0\n=======\nLIMIT = 1\n>>>>>>> REPLACE\n"
    assert command("b.py", "--test", test, stdin=edit).code == 1
    assert subprocess.run(test, shell=True).returncode == 0


@pytest.mark.parametrize("end", ["false", "true"])
def test_outside_a_repository_and_with_a_hard_link(end, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("a.py", MODULE)
    os.link("a.py", "twin.py")
    tried(f"echo 'more()' >> a.py; {end}")
    assert read("twin.py") == (MODULE if end == "false" else BETA + "more()\n")
    assert (command("undo").code, read("twin.py"), journal()) == (end == "false", MODULE, [])


def test_a_failure_is_undone_with_no_journal():
    put(".git/apply-edit", "no folder")
    done = tried(f"{FORMAT}; false")
    assert (done.code, read("a.py")) == (1, MODULE)
    copy = Path(re.search(r"kept in (\S+)\. ", done.err)[1])
    assert read(copy) == FORMATTED
    shutil.rmtree(copy.parent)


def test_a_save_during_a_pass_outlasts_undo():
    done = tried("echo 'precious = 1' >> a.py")
    assert (done.code, command("undo").code, read("a.py")) == (0, 0, MODULE)
    assert read(re.search(r"kept in (\S+)", done.err)[1]) == BETA + "precious = 1\n"


@pytest.mark.parametrize("ending", ["true", "false"])
def test_copies_of_many_files_do_not_push_each_other_out(ending):
    patch = "".join(f"*** Add File: f{at}.txt\n+{at}\n" for at in range(105))
    test = f"for f in *.txt; do echo mine >> $f; done; {ending}"
    done = command("--test", test, stdin=f"*** Begin Patch\n{patch}*** End Patch\n")
    copies = set(re.findall(r"/\S+/kept/\S+\.txt", done.err))
    assert set(map(read, copies)) == {f"{at}\nmine\n" for at in range(105)}
