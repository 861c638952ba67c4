import os

import pytest

from applier import InputError, Reason, Refused
from applier.worktree.change import Change
from applier.worktree.journal import Journal
from applier.worktree.write import write
from tests.commands import MODULE, put, tree


@pytest.fixture
def changes(project):
    put("b.py", "old")
    return [
        Change(project / "a.py", MODULE.encode(), b"one"),
        Change(project / "new" / "deep" / "c.py", None, b"two"),
        Change(project / "b.py", b"old", b"three"),
    ]


def test_an_open_reader_keeps_the_whole_old_file(project, changes):
    with open("b.py", "rb") as reader:
        write(changes, project)
        assert reader.read() == b"old"
    assert {name: data for name, data in tree().items() if data} == {
        "a.py": b"one",
        "new/deep/c.py": b"two",
        "b.py": b"three",
    }


@pytest.mark.parametrize("name", ["b.py", "new/deep/c.py"])
def test_a_save_by_someone_else_stops_every_file(project, changes, name):
    put(name, "theirs")
    before = tree()
    with pytest.raises(Refused) as refusal:
        write(changes, project)
    assert (refusal.value.reason, tree(), Journal.of(project).latest()) == (Reason.CHANGED, before, None)


@pytest.mark.parametrize(("fault", "raised"), [(PermissionError, InputError), (KeyboardInterrupt, KeyboardInterrupt)])
def test_a_fault_at_the_last_rename_takes_the_others_back(project, changes, monkeypatch, fault, raised):
    before, rename = tree(), os.replace

    def failing(source, target):
        if target == project / "b.py":
            raise fault
        rename(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(raised):
        write(changes, project)
    assert (tree(), Journal.of(project).latest()) == (before, None)


def test_without_a_journal_the_edit_is_made_with_a_warning(project, changes):
    put(".git/apply-edit", "in the way")
    warnings = []
    write(changes, project, warn=warnings.append)
    assert tree()["a.py"] == b"one"
    assert "cannot be undone" in warnings[0]
