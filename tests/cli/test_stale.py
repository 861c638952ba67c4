"""An edit from an old read leaves a person's uncommitted changes alone, and one from a fresh read is not disturbed."""

import difflib
import json
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tests.commands import KEEP, command, commit, git, put, read
from tests.serve.test_mcp import session

HEAD = "def load(job):\n    start(job)\n    fetch(job)\n    parse(job)\n    wait(10)\n    return finish(job)\n"
TAIL = "\n\ndef save(job):\n    lock(job)\n    store(job)\n    return unlock(job)\n"
OLD = HEAD + TAIL
CHANGED = ("fetch(job)", "fetch(job, retries=3)")
ADDED = ("    parse(job)\n", "    audit(user)\n    parse(job)\n")
DELETED = ("    fetch(job)\n", "")
CHECK = ("    wait(10)\n", "    check(job)\n    wait(10)\n")
PEOPLE = pytest.mark.parametrize("person", [CHANGED, ADDED, DELETED], ids=["changed", "added", "deleted"])


@pytest.fixture(autouse=True)
def _committed(project):
    commit(a=OLD)


def made(text, *changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def lazy(*changes):
    return made(HEAD, *changes) + KEEP


def diff(old, new):
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a/a.py", "b/a.py"))


def apply(edit, *options, name="a.py"):
    return command(name, "--engine", "structure", "--json", *options, stdin=edit).json["files"][0]


def keeping(person, edit, *options, name="a.py"):
    """An edit that only omits an added line may be fresh, so the first reading has to be picked."""
    result = apply(edit, *options, name=name)
    assert (result["reason"] == "ambiguous") == (person is ADDED)
    return apply(edit, *options, "--pick", result["readings"][0]["id"], name=name) if person is ADDED else result


def kinds(result):
    return [note["kind"] for note in result["notes"]]


FORMS = {
    "snippet": lazy(CHECK),
    "whole file": made(OLD, CHECK),
    "tool call": json.dumps({"name": "Write", "input": {"file_path": "a.py", "content": made(OLD, CHECK)}}),
}


@PEOPLE
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_staged", [False, True])
def test_the_persons_change_is_kept(person, form, is_staged):
    put("a.py", made(OLD, person))
    git("add", "a.py", *["--dry-run"] * (not is_staged))
    result = keeping(person, FORMS[form], "--instruction", "add a check")
    assert read("a.py") == made(OLD, person, CHECK)
    assert [(note["kind"], note["line"]) for note in result["notes"]] == [("stale", 4 if person is ADDED else 3)]


@PEOPLE
def test_a_diff_with_stale_context_takes_nothing_back(person):
    put("a.py", today := made(OLD, person))
    result = apply(diff(OLD, made(OLD, CHECK)))
    assert read("a.py") == (today if result["status"] == "refused" else made(today, CHECK))


@pytest.mark.parametrize(
    ("person", "agent"),
    [
        (CHANGED, ("parse(job)", "parse(job, strict)")),
        (CHANGED, ("    start(job)\n", "    start(job)\n    check(job)\n")),
        (CHANGED, ("    parse(job)\n", "")),
        (ADDED, ("fetch(job)", "fetch(job, fast)")),
        (DELETED, ("start(job)", "start(job, now)")),
    ],
)
def test_changes_of_neighbouring_lines_are_both_made(person, agent):
    put("a.py", made(OLD, person))
    keeping(person, lazy(agent))
    assert read("a.py") == made(OLD, person, agent)


@pytest.mark.parametrize(
    ("person", "edit"),
    [
        (CHANGED, lazy(("fetch(job)", "fetch(job, timeout=5)"))),
        (CHANGED, lazy(("fetch(job)", "data = fetch(job)"))),
        (CHANGED, diff(OLD, made(OLD, ("fetch(job)", "fetch(job, timeout=5)")))),
        (DELETED, lazy(("fetch(job)", "fetch(job, fast)"))),
        (ADDED, lazy(("    parse(job)\n", "    check(job)\n    parse(job)\n"))),
        (("wait(10)", "wait(30)"), lazy(("wait(10)", "wait(20)"), ("start(job)", "start(job, now)"))),
    ],
)
def test_two_changes_of_one_place_are_refused(person, edit):
    other = [("finish(job)", "finish(job, True)")] * ("wait" in person[0])  # which shows that the read is old
    put("a.py", today := made(OLD, person, *other))
    assert (apply(edit)["status"], read("a.py")) == ("refused", today)


def test_a_conflict_names_the_line_and_its_remedy_works():
    put("a.py", today := made(OLD, CHANGED, ("wait(10)", "wait(30)")))
    result = apply(lazy(mine := ("fetch(job)", "fetch(job, timeout=5)")))
    assert (result["reason"], "line 3" in result["message"]) == ("conflict", True)
    apply(diff(today, made(OLD, mine)))
    assert read("a.py") == made(OLD, mine)


@pytest.mark.parametrize(
    "values", [("10", "30", "20"), ("'7.1.0'", "'7.1.1'", "'7.2.0'"), ("'v6'", "'v6.0.2'", "'v6.0.3'")]
)
def test_a_value_that_is_set_again_is_overwritten_with_a_note(values):
    first, second, third = (("10", value) for value in values)
    commit(a=made(OLD, first))
    put("a.py", made(OLD, second))
    assert "overwritten" in kinds(apply(lazy(third)))
    assert read("a.py") == made(OLD, third)


def test_two_changes_that_do_not_parse_together_are_refused():
    commit(a=(old := "def run(job):\n    if job:\n        start(job)\n        fetch(job)\n    return job\n"))
    put("a.py", today := made(old, ("        start(job)\n", "")))
    assert apply(made(old, ("        fetch(job)\n", "")))["status"] == "refused"
    assert read("a.py") == today


@PEOPLE
@pytest.mark.parametrize(
    ("edit", "instruction", "mine"),
    [(lazy(), "undo that", ()), (lazy(CHECK), "revert my change and add a check", (CHECK,))],
)
def test_a_revert_that_is_meant_is_made(person, edit, instruction, mine):
    put("a.py", made(OLD, person))
    assert "overwritten" in kinds(apply(edit, "--instruction", instruction))
    assert read("a.py") == made(OLD, *mine)


@PEOPLE
@pytest.mark.parametrize("form", ["diff", "search"])
def test_an_exact_edit_may_take_anything_back(person, form):
    put("a.py", today := made(OLD, person))
    search = f"<<<<<<< SEARCH\n{made(HEAD, person)}=======\n{made(HEAD, CHECK)}>>>>>>> REPLACE\n"
    assert kinds(apply(search if form == "search" else diff(today, made(OLD, CHECK)))) == []
    assert read("a.py") == made(OLD, CHECK)


@pytest.mark.parametrize("instruction", ["remove the debugging, and add a check", "a check; no audit is needed"])
def test_the_instruction_may_ask_for_the_lines_to_go(instruction):
    put("a.py", made(OLD, ADDED))
    apply(lazy(CHECK), "--instruction", instruction)
    assert read("a.py") == made(OLD, CHECK)


@pytest.mark.parametrize(
    ("mine", "instruction"),
    [
        (("wait(10)", "undo(job)"), "call undo"),
        (("    wait(10)\n", ""), "remove the wait"),
        (("wait(10)", "wait(5)"), "revert the wait to 5"),
    ],
)
def test_an_instruction_about_the_edits_own_change_allows_nothing_else(mine, instruction):
    put("a.py", made(OLD, ADDED))
    for _ in range(2):  # nor when it is sent again
        keeping(ADDED, lazy(mine), "--instruction", instruction)
        assert read("a.py") == made(OLD, ADDED, mine)


def test_an_instruction_about_what_the_code_does_allows_nothing():
    put("a.py", made(OLD, ADDED))
    keeping(ADDED, lazy(CHECK), "--instruction", "check it, so that we drop bad input")
    assert read("a.py") == made(OLD, ADDED, CHECK)


def test_a_note_in_the_snippet_may_ask_for_the_lines_to_go():
    put("a.py", made(OLD, ADDED))
    apply(lazy(("    parse(job)\n", "    # removed the audit call\n    parse(job)\n"), CHECK))
    assert read("a.py") == made(OLD, CHECK)


LOCK = ("lock(job)", "lock(job, wait=True)")


@pytest.mark.parametrize(
    ("work", "edit", "result"),
    [
        ([CHANGED], lazy(CHANGED, CHECK), [CHANGED, CHECK]),
        ([CHANGED], lazy(five := ("fetch(job)", "fetch(job, retries=5)")), [five]),
        ([ADDED], lazy(more := ("    parse(job)\n", "    audit(user, job)\n    parse(job)\n")), [more]),
        ([ADDED, LOCK], made(OLD, LOCK, CHECK), [LOCK, CHECK]),  # it quotes other uncommitted work
        ([ADDED], HEAD + KEEP + made(TAIL, LOCK).lstrip(), [LOCK]),  # a hunk does nothing else
        ([CHANGED], "def load(job):\n    return run(job)\n" + TAIL, [(HEAD, "def load(job):\n    return run(job)\n")]),
    ],
)
def test_an_edit_from_a_fresh_read_is_made_as_it_is(work, edit, result):
    put("a.py", made(OLD, *work))
    apply(edit)
    assert read("a.py") == made(OLD, *result)


@PEOPLE
def test_an_agent_takes_back_its_own_edit(person):
    apply(lazy(person))
    apply(KEEP + made(TAIL, LOCK).lstrip())
    assert "stale" not in kinds(apply(lazy(CHECK)))
    assert read("a.py") == made(OLD, LOCK, CHECK)


@PEOPLE
@pytest.mark.parametrize("edits_since", [0, 1])
def test_a_change_between_two_edits_is_kept(person, edits_since):
    apply(lazy(first := ("    start(job)\n", "    start(job)\n    warm(job)\n")))
    put("a.py", made(read("a.py"), person))
    for _ in range(edits_since):
        apply(KEEP + made(TAIL, LOCK).lstrip())
    keeping(person, lazy(first, CHECK))
    assert read("a.py") == made(OLD, first, person, CHECK, *[LOCK] * edits_since)


def test_a_change_of_the_agents_own_line_is_kept():
    apply(lazy(ADDED))
    put("a.py", made(read("a.py"), person := ("audit(user)", "audit(admin)")))
    apply(lazy(ADDED, CHECK))
    assert read("a.py") == made(OLD, ADDED, person, CHECK)


def test_a_change_since_the_staged_version_is_kept_though_the_edit_quotes_that():
    put("a.py", made(OLD, ADDED))
    git("add", "a.py")
    put("a.py", made(OLD, ADDED, person := ("start(job)", "start(job, now)")))
    apply(lazy(ADDED, CHECK))
    assert read("a.py") == made(OLD, ADDED, person, CHECK)


@pytest.mark.parametrize(
    ("encoding", "ending", "autocrlf"),
    [("utf-8", "\r\n", "true"), ("latin-1", "\n", "false"), ("utf-16", "\r\n", "false"), ("utf-8-sig", "\r", "false")],
)
def test_in_any_encoding_and_with_any_ending(encoding, ending, autocrlf):
    def saved(*changes):
        return made(OLD, accent, *changes).rstrip().replace("\n", ending).encode(encoding)

    accent, person = ("fetch(job)", "fetch(job)  # café"), ("# café", "# thé léger")
    git("config", "core.autocrlf", autocrlf)
    Path("a.py").write_bytes(saved())
    commit()
    Path("a.py").write_bytes(saved(person))
    apply(lazy(accent, CHECK))
    assert Path("a.py").read_bytes() == saved(person, CHECK)


@PEOPLE
def test_in_a_notebook(person):
    def notebook(source, output):
        cells = [new_code_cell(own, id=f"c{at}") for at, own in enumerate([source.strip(), TAIL.strip()])]
        cells[0]["outputs"] = [new_output("stream", text=output)]
        return nbformat.writes(new_notebook(cells=cells)) + "\n"

    put("n.ipynb", notebook(HEAD, "1\n"))
    commit()
    put("n.ipynb", today := notebook(made(HEAD, person), "2\n"))
    [note] = keeping(person, lazy(CHECK), name="n.ipynb")["notes"]
    assert read("n.ipynb") == notebook(made(HEAD, person, CHECK), "2\n")
    assert {CHANGED: "retries", ADDED: "audit", DELETED: "parse"}[person] in today.split("\n")[note["line"] - 1]


def test_in_a_whole_reply_from_a_subfolder(monkeypatch):
    commit(**{"src/b c": OLD})
    monkeypatch.chdir("src")
    put("b c.py", made(OLD, CHANGED))
    done = command("--engine", "structure", stdin=f"`src/b c.py`:\n```python\n{lazy(CHECK)}```\n")
    assert (read("b c.py"), "line 3 is kept" in done.err) == (made(OLD, CHANGED, CHECK), True)


def test_through_the_mcp_tool():
    async def talk(_, edit):
        assert "line 3 is kept" in (await edit("a.py", lazy(CHECK)))[1]

    put("a.py", made(OLD, CHANGED))
    session(talk, "--engine", "structure")
    assert read("a.py") == made(OLD, CHANGED, CHECK)


def test_a_merge_conflict_may_be_resolved_for_head():
    git("switch", "--quiet", "--create", "other")
    commit(a=made(OLD, CHANGED))
    git("switch", "--quiet", "-")
    commit(a=made(OLD, mine := ("fetch(job)", "fetch(job, fast)")))
    assert subprocess.run(["git", "merge", "other"], capture_output=True, check=False).returncode == 1
    apply(made(OLD, mine, CHECK))
    assert read("a.py") == made(OLD, mine, CHECK)


def test_restore_merges_into_the_staged_version_as_it_is():
    put("a.py", made(OLD, CHANGED))
    git("add", "a.py")
    put("a.py", lazy(CHECK))
    command("restore", "--engine", "structure")
    assert read("a.py") == made(OLD, CHECK)


@pytest.mark.parametrize("trouble", ["no git", "bad index"])
def test_without_a_working_git_the_merge_goes_on(trouble, monkeypatch):
    put("a.py", made(OLD, CHANGED))
    if trouble == "no git":
        monkeypatch.setenv("PATH", "")
    else:
        put(".git/index", "damaged" * 20)
    apply(lazy(CHECK))
    assert read("a.py") == made(OLD, CHECK)


@pytest.mark.parametrize(
    ("edit", "calls"),
    [(lazy(CHECK), 1), (diff(OLD, made(OLD, CHECK)), 0), (f"{KEEP}def other():\n    pass\n", 0)],
)
def test_git_runs_at_most_once_and_only_if_something_could_be_taken_back(edit, calls, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / "trace"))
    trace.touch()
    assert apply(edit)["status"] == "applied"
    assert trace.read_text().count("built-in: git") == calls
