"""The shortcut must read a command line as Typer does, or leave it to Typer."""

import itertools
from pathlib import Path

import typer

from applier.cli.app import app
from applier.cli.shortcut import COMMANDS, plain_apply, plain_hook

WORDS = ["a.py", "-", "", "undo", "--", "--json", "--json=1", "--dry-run", "--base", "--base=x", "--output", "--staged"]
LINES = [list(words) for count in range(4) for words in itertools.product(WORDS, repeat=count)]
GROUP = typer.main.get_command(app)


def by_typer(name, arguments):
    """What is given, in the form in which the command gets it."""
    given = GROUP.commands[name].make_context(name, list(arguments)).params
    return {key: value for key, value in given.items() if value and (key, value) != ("snippet", "-")}


def as_text(given):
    return {key: list(map(str, value)) if key == "files" else str(value) for key, value in given.items() if value}


def test_apply():
    read = [(line, given) for line in LINES if (given := plain_apply(line)) is not None]
    assert len(read) > 200
    for line, given in read:
        assert line[:1] != ["undo"]
        assert as_text(given | {"snippet": given.get("snippet", "-") != "-" and given["snippet"]}) == as_text(
            by_typer("apply", line)
        )
    assert plain_apply(["a.py", "edit", "--instruction", "--json"]) == {
        "file": Path("a.py"),
        "snippet": "edit",
        "instruction": "--json",
    }


def test_hooks():
    read = [(line, given) for line in LINES if (given := plain_hook(["check", *line])) is not None]
    assert len(read) > 20
    for line, given in read:
        assert as_text(given) == as_text(by_typer("check", line))


def test_it_knows_every_command():
    assert sorted(COMMANDS) == sorted(GROUP.commands)
