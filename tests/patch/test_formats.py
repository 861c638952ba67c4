"""Model-written cases of exact formats, file operations and notebooks, through the command and byte for byte."""

import json
from pathlib import Path

import nbformat
import pytest

from tests.commands import command, git, put, tree

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "cases" / "formats.jsonl").read_bytes().splitlines()]
MERGEABLE = [case for case in CASES if case["expected"] is not None and "outcome" not in case]
pytestmark = pytest.mark.usefixtures("in_repo")


@pytest.fixture
def in_repo(repo, monkeypatch):
    monkeypatch.chdir(repo)


def files():
    return {name: data.decode() for name, data in tree().items() if data is not None}


def before(case):
    return case["files"] if "reply" in case else {case["path"]: case["original"]}


def rights(case):
    changes = (
        [case["expected"]] if "reply" in case else [{case["path"]: own} for own in (case["expected"], *case["also_ok"])]
    )
    return [{name: text for name, text in (before(case) | own).items() if text is not None} for own in changes]


def send(case):
    if "reply" in case:
        return command("--engine", "structure", stdin=case["reply"])
    hint = ["--instruction", case["instruction"]] if case["instruction"] else []
    return command(case["path"], "--engine", "structure", *hint, stdin=case["snippet"])


def start(case, convert=str):
    for name, text in before(case).items():
        put(name, convert(text))
    git("add", "--force", "--all")


@pytest.mark.parametrize("case", [own for own in CASES if own not in MERGEABLE], ids=lambda case: case["id"])
def test_refused_whole(case):
    start(case)
    assert (send(case).code, files()) == (1, before(case))


@pytest.mark.parametrize("case", MERGEABLE, ids=lambda case: case["id"])
def test_applied_once_and_undone(case):
    start(case)
    done, written = send(case), files()
    assert (done.code, written in rights(case)) == (0, True), done.err + done.out.decode()
    for name in (name for name in written if name.endswith(".ipynb")):
        nbformat.validate(json.loads(written[name].removeprefix("\ufeff")))
    if written != before(case):
        assert (command("undo").code, files()) == (0, before(case))
        git("apply", input=done.out)
        assert files() == written


def crlf(text):
    return text.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "case",
    [own for own in MERGEABLE if "snippet" in own and "\r" not in own["original"] + own["expected"] + own["snippet"]],
    ids=lambda case: case["id"],
)
def test_a_crlf_file_gets_the_same_edit(case):
    start(case, crlf)
    assert send(case).code == 0
    assert files() in [{name: crlf(text) for name, text in own.items()} for own in rights(case)]
