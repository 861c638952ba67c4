"""What makes a command quick: the modules that it leaves alone, and how seldom it starts git."""

import re
import subprocess
import sys
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path

import pytest

import applier
from applier.diff import unified_diff
from applier.snippet.fences import fenced
from applier.snippet.lines import Line, numbered
from applier.worktree.journal import Journal
from tests.commands import MODULE, command, commit, edited, git, put, read, snippet

pytestmark = pytest.mark.usefixtures("project")

PATCHES = {
    "diff": unified_diff(MODULE, edited(MODULE, "beta"), "a.py"),
    "search": "<<<<<<< SEARCH\n    return finish_beta(job)\n=======\n"
    "    check_beta(job)\n    return finish_beta(job)\n>>>>>>> REPLACE\n",
    "envelope": "*** Begin Patch\n*** Update File: a.py\n@@\n     start(job, 'beta')\n+    check_beta(job)\n"
    "     return finish_beta(job)\n*** End Patch\n",
}
NEVER = (
    r"typer|git|mlx\w*|numpy|chardet|huggingface_hub|shutil|tempfile|fractions|hashlib"
    r"|applier\.(model\.(?!decoder$)\w+|reply|notebook|serve|result|worktree\.(git|staging))"
)
ONLY_FOR_SNIPPETS = (
    r"subprocess|tomllib|applier\.(align|alternatives|snippet\.read|syntax\.(source|captures|check)"
    r"|verify\.(checker|comparison)|worktree\.stale)"
)


def imported(edit):
    """By a process that makes the edit."""
    script = "import sys; from applier.cli.main import run; run(['a.py']); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], input=edit, capture_output=True, text=True, check=True)
    assert read("a.py") == edited(MODULE, "beta")
    return done.stderr.split()


def matching(pattern, modules):
    return [name for name in modules if re.fullmatch(pattern, name)]


@pytest.mark.parametrize("form", PATCHES)
def test_an_exact_patch_imports_nothing_of_the_aligner_or_the_model(form):
    modules = imported(PATCHES[form])
    assert "applier.patch.apply" in modules
    assert matching(f"{NEVER}|{ONLY_FOR_SNIPPETS}", modules) == []


def test_a_snippet_imports_no_reader_of_patches():
    modules = imported(snippet("beta"))
    assert "applier.align" in modules
    assert matching(rf"{NEVER}|unidiff|applier\.patch\.(read|apply)", modules) == []


def test_the_public_names_are_all_there_and_the_records_are_dataclasses():
    assert all(getattr(applier, name).__name__ == name and name in dir(applier) for name in applier.__all__)
    result = applier.merge(MODULE, PATCHES["diff"], path="a.py")
    assert asdict(result)["stats"]["seconds"] > 0
    assert is_dataclass(applier.Candidate)
    assert replace(applier.Decoder().options, seed=1) == applier.DecodeOptions(seed=1)


def reply(names, function):
    return "".join(f"{name}\n```python\n{snippet(function)}```\n" for name in names)


def git_runs(monkeypatch, trace, *arguments, stdin):
    with monkeypatch.context() as patched:
        patched.setenv("GIT_TRACE", str(trace))
        assert command(*arguments, stdin=stdin).code == 0
    return [name for name in re.findall(r"built-in: git (\S+)", trace.read_text()) if name != "version"]


@pytest.mark.parametrize("attributes", ["", "* text=auto\n"])
def test_a_reply_starts_git_as_often_for_many_files_as_for_few(attributes, monkeypatch, tmp_path):
    few, many = ["a.py", "b.py"], [f"m{number}.py" for number in range(12)]
    put(".gitattributes", attributes)
    commit(**{name[:-3]: f"{MODULE}# {name}\n" for name in few + many})
    runs = [
        git_runs(monkeypatch, tmp_path / f"trace{len(names)}", "--stage", stdin=reply(names, "beta"))
        for names in (few, many)
    ]
    assert runs[0] == runs[1]
    assert 0 < len(runs[0]) <= 7
    assert all(git("show", f":{name}") == f"{edited(MODULE, 'beta')}# {name}\n" for name in few + many)


def test_a_reply_reads_the_journal_once(monkeypatch):
    names = [f"m{number}.py" for number in range(5)]
    commit(**{name[:-3]: MODULE for name in names})
    assert command(stdin=reply(names, "beta")).code == 0
    files, original = [], Journal._read
    monkeypatch.setattr(Journal, "_read", lambda self, file: files.append(file) or original(self, file))
    assert command(stdin=reply(names, "gamma")).code == 0
    assert len(files) == 1


def test_each_file_of_a_reply_has_its_own_past():
    """Beside files that HEAD or the index lacks, or has as a folder."""
    put("was_folder.py/x", "x\n")
    commit(stale=MODULE, clean=MODULE)
    git("rm", "--quiet", "-r", "was_folder.py")
    for name in ("untracked.py", "added.py", "was_folder.py"):
        put(name, MODULE)
    git("add", "added.py", "was_folder.py")
    put("stale.py", mine := MODULE.replace("start(job, 'beta')", "start(job, 'beta', twice=True)"))
    others = ["untracked.py", "added.py", "was_folder.py", "clean.py"]
    assert command(stdin=reply([*others[:3], "stale.py", others[3]], "beta")).code == 0
    assert read("stale.py") == edited(mine, "beta")
    assert all(read(name) == edited(MODULE, "beta") for name in others)


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_files_that_are_staged_together_are_each_converted_as_git_add_would(hashing, monkeypatch, tmp_path):
    git("init", "--quiet", f"--object-format={hashing}", tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    git("config", "filter.loud.clean", "tr a-z A-Z")
    git("config", "filter.loud.smudge", "tr A-Z a-z")
    put(".gitattributes", "*loud.py filter=loud\nwindows.py text eol=crlf\n")
    files = dict.fromkeys(("a.py", "twin.py", "loud.py", " loud.py", "two words.py", "été.py"), MODULE)
    files |= dict.fromkeys(("windows.py", "kept.py"), MODULE.replace("\n", "\r\n"))
    commit(**{name[:-3]: text for name, text in files.items()})
    diff = "".join(unified_diff(MODULE, edited(MODULE, "beta"), name) for name in files)
    assert command("--stage", stdin=diff).code == 0
    assert all(b"check_beta" in Path(name).read_bytes() for name in files)
    staged = git("ls-files", "--stage")
    git("add", "--renormalize", ".")
    assert git("ls-files", "--stage") == staged
    git("fsck")


def test_the_padding_above_a_block_of_a_long_reply_is_not_read():
    assert [line.number for line in numbered(fenced([[Line("x = 1", 5000)]]))] == [4999, 5000, 5001]
