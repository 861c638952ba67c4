"""Edits that are sent again, edits that may be stale or fresh, and the picks that settle them."""

import pytest

from tests.cli.test_stale import ADDED, CHANGED, CHECK, DELETED, HEAD, LOCK, OLD, PEOPLE, TAIL, apply, kinds, lazy, made
from tests.commands import KEEP, command, commit, git, put, read

TIMEOUT = ("fetch(job)", "fetch(job, timeout=5)")
DONE = ("finish(job)", "finish(job, True)")
NO_WAIT = ("    wait(10)\n", "")


@pytest.fixture(autouse=True)
def _committed(project):
    commit(a=OLD)


@pytest.mark.parametrize("person", [CHANGED, DELETED])
@pytest.mark.parametrize(("mine", "instruction"), [(CHECK, ""), (NO_WAIT, "remove the wait")])
def test_an_edit_that_is_sent_again_changes_nothing(person, mine, instruction):
    put("a.py", made(OLD, person))
    for _ in range(2):
        assert "stale" in kinds(apply(lazy(mine), "--instruction", instruction))
        assert read("a.py") == made(OLD, person, mine)
    assert "overwritten" in kinds(apply(lazy(mine), "--instruction", "revert the fetch"))
    assert read("a.py") == made(OLD, mine)


def test_an_edit_that_is_sent_again_with_a_further_hunk_takes_nothing_back():
    put("a.py", made(OLD, CHANGED))
    apply(lazy(CHECK))
    apply(lazy(CHECK) + made(TAIL, LOCK).lstrip())
    assert read("a.py") == made(OLD, CHANGED, CHECK, LOCK)


@PEOPLE
def test_a_file_that_a_reply_only_quotes_is_not_reverted(person):
    commit(b=OLD)
    put("b.py", today := made(OLD, person))
    reply = f"```python:a.py\n{lazy(CHECK)}```\n\n```python:b.py\n{OLD}```\n"
    files = command("--engine", "structure", "--json", stdin=reply).json["files"]
    [(kept, _)] = [own["readings"] for own in files if own["reason"] == "ambiguous"]
    command("--engine", "structure", "--pick", kept["id"], stdin=reply)
    assert (read("a.py"), read("b.py")) == (made(OLD, CHECK), today)


@pytest.mark.parametrize("pick", [0, 1])
@pytest.mark.parametrize(
    ("work", "mine", "kept"),
    [
        (ADDED, [CHECK], [ADDED, CHECK]),
        (ADDED, [], [ADDED]),
        (CHANGED, [TIMEOUT, CHECK], [CHANGED, CHECK]),
        (DELETED, [TIMEOUT], [DELETED]),
        (ADDED, [log := ("    parse(job)\n", "    log(job)\n    parse(job)\n")], [ADDED, log]),
    ],
)
def test_an_edit_that_may_be_fresh_is_offered_both_ways(work, mine, kept, pick):
    put("a.py", today := made(OLD, work))
    result = apply(lazy(*mine))
    assert (result["reason"], read("a.py")) == ("ambiguous", today)
    assert ["stale", "overwritten"][pick] in kinds(apply(lazy(*mine), "--pick", result["readings"][pick]["id"]))
    assert read("a.py") == made(OLD, *[kept, mine][pick])


def test_an_instruction_may_call_the_line_by_its_kind():
    commit(a=made(OLD, shown := ("store(job)", "print(job)")))
    put("a.py", made(OLD, shown, ("    parse(job)\n", "    print(job.id)\n    parse(job)\n")))
    apply(lazy(mine := ("wait(10)", "wait(20)")), "--instruction", "wait longer, and remove the print")
    assert read("a.py") == made(OLD, shown, mine)


def test_a_line_that_goes_from_beside_a_quoted_one_has_a_note():
    put("a.py", made(OLD, ADDED, ("    parse(job)\n", "    flush()\n    parse(job)\n")))
    assert "overwritten" in kinds(apply(lazy(ADDED, CHECK)))


@pytest.mark.parametrize("thrown_away", [[[CHECK]], [[CHECK], [CHECK, CHANGED]], [[CHECK, CHANGED], [CHECK]]])
def test_edits_that_were_thrown_away_are_nobodys_deletion(thrown_away):
    for changes in thrown_away:
        apply(lazy(*changes))
    git("restore", "a.py")
    put("a.py", made(OLD, LOCK))
    assert kinds(apply(lazy(CHECK, DONE))) == []
    assert read("a.py") == made(OLD, LOCK, CHECK, DONE)


def test_a_deletion_of_part_of_our_edit_is_kept():
    apply(lazy(CHECK, CHANGED))
    put("a.py", made(OLD, CHANGED))
    apply(lazy(CHECK, CHANGED, DONE))
    assert read("a.py") == made(OLD, CHANGED, DONE)


@pytest.mark.parametrize(("person", "is_first_of_two"), [(CHANGED, False), (ADDED, False), (ADDED, True)])
def test_a_picked_place_is_written_as_it_was_shown(person, is_first_of_two):
    twin = HEAD.replace("load", "reload")
    commit(a=f"{HEAD}\n\n{twin}{TAIL}")
    put("a.py", f"{made(HEAD, person)}\n\n{made(twin, person)}{TAIL}")
    edits = [KEEP + made(HEAD, CHECK).partition("\n")[2] + KEEP, *[KEEP + made(TAIL, LOCK).lstrip()] * is_first_of_two]
    reply = "".join(f"```python:a.py\n{edit}```\n\n" for edit in edits)
    readings = command("--engine", "structure", "--json", stdin=reply).json["files"][0]["readings"]
    [pick] = [own["id"] for own in readings if "def load" in own["diff"]]
    assert "overwritten" in command("--engine", "structure", "--pick", pick, stdin=reply).err
    assert read("a.py") == f"{made(HEAD, CHECK)}\n\n{made(twin, person)}{made(TAIL, *[LOCK] * is_first_of_two)}"


def test_a_change_beside_an_edit_that_git_discarded_is_kept():
    commit(a="def run(job):\n    start(job)\n    fetch(job)\n    finish(job)\n")
    apply(f"def run(job):\n    check(job)\n    start(job)\n{KEEP}\n")
    git("checkout", "a.py")
    put("a.py", read("a.py").replace("start(job)", "start(job, 1)"))
    assert "stale" in kinds(apply("def run(job):\n    start(job)\n    fetch(job)\n    log(job)\n    finish(job)\n"))
    assert read("a.py") == "def run(job):\n    start(job, 1)\n    fetch(job)\n    log(job)\n    finish(job)\n"
