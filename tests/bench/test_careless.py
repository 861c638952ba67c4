import json
import re
import subprocess
import sys

import pytest

from bench.commits import __main__ as command
from bench.commits.careless import careless
from bench.commits.careless.kinds import HURRIED, KINDS
from bench.commits.careless.script import Script
from bench.commits.history import commits, modified, read_edit
from bench.commits.repositories import Repository
from bench.commits.traits import MARKER

HEAD = "import os\nimport sys\n\n\n"
LOAD = "def load(path):\n    # All.\n    text = read(path)\n    # Rows.\n    rows = split(text)\n    return rows\n\n\n"
SAVE = "def save(rows):\n    check(rows)\n    write(rows, mode=1)\n    flush()\n\n\n"
OTHERS = "".join(f"def {name}():\n    {name}_one()\n    {name}_two()\n\n\n" for name in ("a", "b", "c", "d", "e", "f"))
MAIN = "def main():\n    prepare()\n    run(a, limit=10)\n    sys.exit()\n"
FILE = HEAD + LOAD + SAVE + OTHERS + MAIN
NEW = "def ping(host):\n    return host.answers\n\n\n"
REWORDED = FILE.replace("mode=1", "mode=2")
TWICE = REWORDED.replace("limit=10", "limit=20")


def git(repo, *arguments):
    return subprocess.run(["git", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout.strip()


def commit(repo, path, *texts):
    for text in texts:
        (repo / path).write_text(text)
        git(repo, "add", ".")
        git(repo, "commit", "--quiet", "--message", "Adjust it")


@pytest.fixture
def drawn(repo):
    """All is drawn from the id, so many ids show what can become of an edit."""

    def draw(kind, new, old=FILE, path="a.py", instruction=None):
        commit(repo, path, old, new)
        edit = read_edit(repo / ".git", *modified(repo / ".git", "HEAD"))
        case = {"original": old, "expected": new, "instruction": instruction, "tags": ["unique-run", "o/n", ".py"]}
        kinds = tuple(own for own in KINDS if kind in (own.name, None)) or HURRIED
        return [own for number in range(60) if (own := careless(case | {"id": str(number)}, Script(edit), kinds))]

    return draw


def shape(case):
    """The stripped lines on one line, with `~` for a marker however it is worded."""
    lines = ["~" if MARKER.match(line) else line.strip() for line in case["snippet"].splitlines()]
    return " | ".join(line for line in lines if line and "filepath:" not in line).replace("~ | ~", "~")


@pytest.mark.parametrize(
    ("kind", "new", "snippet"),
    [
        ("both-sides", REWORDED, "~ | check(rows) | write(rows, mode=2) | flush() | ~"),
        ("one-sided", REWORDED, "~ | check(rows) | write(rows, mode=2) | ~"),
        ("no-context", REWORDED, "~ | write(rows, mode=2) | ~"),
        ("fragment", REWORDED, "check(rows) | write(rows, mode=2) | flush()"),
        ("restated", REWORDED, "~ | def save(rows): | check(rows) | write(rows, mode=2) | flush() | ~"),
        ("header-path", REWORDED, "~ | def save(rows): | ~ | write(rows, mode=2) | ~"),
        ("open-block", REWORDED, "~ | def save(rows): | check(rows) | write(rows, mode=2) | ~"),
        ("signs", REWORDED, "~ | -    write(rows, mode=1) | +    write(rows, mode=2) | ~"),
        ("omission", FILE.replace("    write(rows, mode=1)\n", ""), "~ | check(rows) | flush() | ~"),
        ("new-definition", FILE.replace(SAVE, SAVE + NEW), "~ | def ping(host): | return host.answers | ~"),
    ],
    ids=lambda value: value if " " not in value else "",
)
def test_a_kind_has_its_form_and_its_tag(drawn, kind, new, snippet):
    found = drawn(kind, new)
    assert snippet in map(shape, found)
    assert all(case["tags"][0] == kind and case["tags"][-2:] == ["o/n", ".py"] for case in found)
    assert all((case["original"], case["expected"]) == (FILE, new) for case in found)
    assert all(("any-order" in case["tags"]) == (kind == "new-definition") for case in found)


def test_a_short_file_is_sent_whole(drawn):
    assert {case["snippet"].removeprefix("# filepath: a.py\n") for case in drawn("whole-file", TWICE)} == {TWICE}


def test_a_new_section_has_no_context(drawn):
    old = "# Tool\n\nIt works.\n\n## Use\n\nRun it.\n"
    found = drawn("new-section", old.replace("## Use", "## Why\n\nSpeed.\n\n## Use"), old, "a.md")
    assert {shape(case).strip("~ |") for case in found} == {"## Why | Speed."}


@pytest.mark.parametrize(
    ("kind", "new", "named", "unseen"),
    [
        ("stated-deletion", FILE.replace(SAVE, "").replace("limit=10", "limit=20"), ["save"], "return rows"),
        ("renamed", FILE.replace("def save", "def store"), ["save", "store"], "return rows"),
    ],
    ids=["deletion", "rename"],
)
def test_the_instruction_tells_what_the_snippet_does_not(drawn, kind, new, named, unseen):
    found = drawn(kind, new, instruction="Tidy up")
    assert found and all(case["instruction"].startswith("Tidy up. ") for case in found)
    assert all(name in case["instruction"] and unseen not in case["snippet"] for case in found for name in named)


def test_a_lookalike_without_context_is_said_to_be_new(drawn):
    found = drawn("lookalike", FILE.replace(SAVE, SAVE + SAVE.replace("save", "save_all")))
    assert {("any-order" in case["tags"], case["instruction"]) for case in found} == {
        (True, "Add `save_all`."),
        (False, None),
    }


def test_a_marker_is_forgotten_over_code_that_is_still_used(drawn):
    found = drawn("forgotten-marker", TWICE)
    assert found and all("flush() | def main():" in shape(case) for case in found)


def test_hunks_come_out_of_order(drawn):
    found = drawn("out-of-order", TWICE)
    assert found and all(case["snippet"].index("limit=20") < case["snippet"].index("mode=2") for case in found)


def test_comments_of_the_context_are_dropped(drawn):
    found = drawn("dropped-comments", FILE.replace("return rows", "return rows[1:]"), instruction="Skip the title")
    assert found and all("def load(path): | text = read(path) | rows = split(text)" in shape(case) for case in found)


@pytest.mark.parametrize(
    ("kind", "new", "instruction"),
    [
        pytest.param("no-context", FILE.replace("write(rows, mode=1)", "raise Stop"), None, id="an unlike line"),
        pytest.param("no-context", FILE.replace("c_one", "g_one"), None, id="a line like many"),
        pytest.param("one-sided", FILE.replace("    check(rows)\n", ""), None, id="a deletion"),
        pytest.param("whole-file", FILE.removesuffix(MAIN), None, id="a deletion at the end"),
        pytest.param("stated-deletion", FILE.replace(SAVE, ""), None, id="nothing left to show"),
        pytest.param("forgotten-marker", TWICE, "Remove the helpers", id="a gap that may be meant"),
        pytest.param("forgotten-marker", TWICE.replace("run(a,", "run(0,"), None, id="a gap that nothing uses"),
        pytest.param("dropped-comments", FILE.replace("return rows", "return 0"), "Fix comments", id="a comment"),
        pytest.param("dropped-comments", TWICE, "Raise it", id="no comments"),
        pytest.param("dropped-comments", FILE.replace("split(", "cut("), "Cut it", id="beside the change"),
        pytest.param(
            "new-definition", FILE.replace("    flush", "    def f():\n        g()\n    flush"), None, id="local"
        ),
        pytest.param(None, FILE.replace("mode=1", "mode = 1"), None, id="only spaces"),
    ],
)
def test_a_form_that_would_mislead_is_left_out(drawn, kind, new, instruction):
    assert drawn(kind, new, instruction=instruction) == []


def test_signs_are_not_used_beside_lines_that_have_their_own(drawn):
    old = "@interface A\n+ (void)load;\n@property int size;\n+ (void)save;\n@end\n"
    found = drawn("signs", old.replace("int size", "long size"), old, "a.h")
    assert found and not any("(void)" in case["snippet"] for case in found)


def test_no_kind_loses_the_evidence_of_a_deletion(drawn):
    found = drawn(None, REWORDED.replace("    b_two()\n", ""))
    assert len(found) == 60 and len({case["tags"][0] for case in found}) > 4
    assert all("b_one() | def c():" in shape(case) or "-    b_two()" in case["snippet"] for case in found)


def test_context_that_the_deleted_lines_repeat_is_lengthened(drawn):
    old = "start()\nwait()\nsend()\nwait()\nstop()\n" + OTHERS
    found = drawn("omission", old.replace("send()\nwait()\n", ""), old)
    assert found and all("start() | wait() | stop()" in shape(case) for case in found)


def test_the_command_gives_the_same_cases_each_time(repo, tmp_path, monkeypatch, capsys):
    commit(repo, "a.py", FILE, REWORDED, TWICE)
    repository = Repository(repo.as_uri(), git(repo, "rev-parse", "HEAD"), "MIT", "python", "study")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(command, "pinned", lambda split: [repository])
    monkeypatch.setattr(sys, "argv", ["commits", "study", "--careless"])
    command.main()
    command.main()
    found = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert found[:2] == found[2:]
    assert [case["expected"] for case in found[:2]] == [TWICE, REWORDED]
    assert {case["tags"][0] for case in found} <= {kind.name for kind in KINDS}


BRANCHED = FILE.replace(
    "    write(rows, mode=1)\n", "    if rows:\n        lock()\n        write(rows)\n        free()\n"
)


def test_a_hurried_snippet_may_restate_any_block_around_its_change(drawn):
    shapes = set(map(shape, drawn("hurried", BRANCHED.replace("write(rows)", "store(rows)"), BRANCHED)))
    assert "~ | if rows: | lock() | store(rows) | free() | ~" in shapes
    assert "~ | def save(rows): | check(rows) | if rows: | lock() | store(rows) | free() | flush() | ~" in shapes
    assert "~ | store(rows) | ~" in shapes


def test_a_hurried_snippet_spells_out_a_new_definition_that_the_diff_lays_over_an_old_one(drawn):
    twin = "def keep(rows):\n    check(rows)\n    write(rows, mode=1)\n    flush()\n\n\n"
    new = FILE.replace(SAVE, twin + "def save(rows):\n    keep(rows)\n\n\n")
    found = drawn("hurried", new)
    assert found
    assert all("def keep(rows): | check(rows) | write(rows, mode=1) | flush()" in shape(case) for case in found)


def test_an_agents_instruction_says_only_what_is_true_of_the_edit(drawn):
    new = FILE.replace("write(rows", "store(rows").replace(LOAD, "").replace(MAIN, NEW + MAIN)
    said = {
        case["instruction"].replace("`", "") for case in drawn("hurried", new, instruction="fix(io): keep rows (#7)")
    }
    assert any("save to keep rows." in own for own in said)
    assert any(re.search(r"(?i)(replaces?|from) write (with|to) store|store instead of write", own) for own in said)
    assert any(re.search(r"(?i)(removes?|unused|drop|delete) load", own) for own in said)
    assert any(re.search(r"(?i)(adds?|introduce) ping", own) for own in said)
    assert not any(
        re.search(r"(?i)(removes?|unused|drop|delete) (ping|store|save)|adds? (load|write)", own) for own in said
    )


def test_a_carriage_return_in_a_subject_starts_no_other_commit(repo):
    git(repo, "commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "--message", "Read rows\r, and write them")
    assert list(commits(repo / ".git", "HEAD")) == [(git(repo, "rev-parse", "HEAD"), "Read rows\r, and write them")]
