"""`undo --list`."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from tests.commands import command, git, read, snippet

pytestmark = pytest.mark.usefixtures("project")


def apply(name, *flags):
    assert command("a.py", "--engine", "structure", *flags, stdin=snippet(name)).code == 0
    return max(Path(".git/apply-edit/undo").glob("*.json"))


def test_newest_first_with_files_and_instruction():
    assert (command("undo", "--list").code, command("undo", "--list", "--json").json) == (0, {"entries": []})
    apply("beta", "--stage", "--instruction", "check\nbeta \x1b[2J")
    git("commit", "-m", "Beta")
    command(stdin="*** Begin Patch\n*** Add File: c.txt\n+c\n*** Update File: a.py\n*** Move to: b.py\n*** End Patch\n")
    lines = [line[21:] for line in command("undo", "--list").out.decode().splitlines()]
    assert lines == ["c.txt (created), a.py -> b.py", 'a.py  [staged]  "check beta \\x1b[2J"']
    newest, oldest = command("undo", "--list", "--json").json["entries"]
    assert newest["files"][1] == {"path": "b.py", "change": "renamed", "renamed_from": "a.py"}
    assert (oldest["instruction"], read("c.txt")) == ("check\nbeta \x1b[2J", "c\n")
    assert command("undo", "--list", "--forget").code == 2


def test_old_and_broken_entries_are_listed_too():
    old = apply("beta")
    data = json.loads(old.read_text())
    assert data["version"] == 1  # which release 0.1 reads
    old.write_text(json.dumps({key: data[key] for key in ("version", "staged", "files", "also_in")}))
    apply("delta").write_text("{")
    broken, entry = command("undo", "--list", "--json").json["entries"]
    assert "--forget" in broken["error"]
    assert datetime.fromisoformat(entry["time"]).timestamp() == int(old.stat().st_mtime)
