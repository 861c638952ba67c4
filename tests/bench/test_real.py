import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import zstandard

from bench.commits.repositories import Repository
from bench.real import __main__ as command
from bench.real import clone
from bench.real.doubts import doubts
from bench.real.edit import Edit, is_studied
from bench.real.generate import READERS, cases, read_edits
from bench.real.sources import Source, pinned
from bench.real.verdicts import Verdict, read_verdicts

STUDIED, HELD_BACK = "cart.py", "shop.py"
MARKER = "# ... existing code ...\n"
PRICE = "def price(item):\n    return item.cost\n"
TAXED = "def price(item):\n    return item.cost * (1 + item.tax_rate)\n"
REST = "\n\ndef label(item):\n    return item.name + ' 🛒'\n"
OLD, SNIPPET, NEW = PRICE + REST, TAXED + MARKER, TAXED + REST
EDIT = Edit("chats/one", STUDIED, OLD, SNIPPET, NEW)


def git(repo: Path, *arguments: str) -> str:
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run([*command, *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repo(tmp_path: Path) -> Path:
    git(tmp_path, "init", "--quiet", "ada+shop")
    return tmp_path / "ada+shop"


def commit(repo: Path, files: dict[str, str | bytes]) -> None:
    for path, content in files.items():
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_bytes(content.encode() if isinstance(content, str) else content)
    git(repo, "add", ".")
    git(repo, "commit", "--quiet", "--message", "Change things")


def source(repo: Path, name: str) -> Source:
    pin = Repository("file:///ada/shop", git(repo, "rev-parse", "HEAD"), "MIT", "mixed", "study")
    return Source(name, pin, pin)


def edits(repo: Path, name: str) -> list[Edit]:
    return list(read_edits([source(repo, name)], repo.parent))


def texts(found: list[Edit]) -> list[tuple[str, str, str]]:
    return [(edit.original, edit.snippet, edit.expected) for edit in found]


def text_edit(text: str, first: int, start: int, last: int, end: int) -> dict:
    place = {"startLineNumber": first, "startColumn": start, "endLineNumber": last, "endColumn": end}
    return {"text": text, "range": place}


def rewrite(old: str, new: str) -> list[dict]:
    lengths = [len(line.encode("utf-16-le")) // 2 for line in old.split("\n")]
    found = [
        text_edit(line, number, 1, number, lengths[number - 1] + 1)
        if number <= len(lengths)
        else text_edit("\n" + line, number, 1, number, 1)
        for number, line in enumerate(new.split("\n"), 1)
    ]
    return found + [text_edit("", len(found), 1, len(lengths) + 1, 1)] * (len(lengths) > len(found))


def turn(changes: list[dict], *snippets: str, name: str = STUDIED, read: str = "", attached: str = "") -> dict:
    path = f"c:\\work\\{name}"
    arguments = [{"filePath": path, "code": snippet, "explanation": "Add tax"} for snippet in snippets]
    calls = [{"id": "edit", "name": "insert_edit_into_file", "arguments": json.dumps(each)} for each in arguments]
    calls.append({"id": "read", "name": "read_file", "arguments": json.dumps({"filePath": path})})
    calls.append({"id": "broken", "name": "insert_edit_into_file", "arguments": "{"})
    attachment = f'<attachment id="a" filePath="{path}">\nThe file:\n```python\n{attached}\n```\n</attachment>'
    metadata = {
        "toolCallRounds": [{"toolCalls": calls}],
        "toolCallResults": {"read": {"content": [{"value": f"```python\n{read}\n```"}]}},
        "renderedUserMessage": [{"text": attachment}] if attached else None,
    }
    group = {"kind": "textEditGroup", "uri": {"path": f"/project/{name}"}, "edits": [changes]}
    return {"result": {"metadata": metadata}, "response": [{"value": "Here it is."}, group]}


def export(*turns: dict) -> dict[str, str | bytes]:
    return {"chat_7.json.zst": zstandard.compress(json.dumps({"requests": turns}).encode())}


def chat(*blocks: str, speaker: str = "Cursor") -> dict[str, str | bytes]:
    fenced = "".join(f"```python\n{block}```\n" for block in blocks)
    return {"notes/chat.md": f"**User**\nAdd tax.\n**{speaker}**\n{fenced}"}


def test_copilot_takes_the_committed_version_whose_lines_have_the_replaced_lengths(repo):
    commit(repo, {STUDIED: OLD.replace("cost", "amount")})
    commit(repo, {STUDIED: OLD})
    commit(repo, {STUDIED: OLD + "extra = 1\n"} | export(turn(rewrite(OLD, NEW), SNIPPET)))
    assert edits(repo, "copilot") == [Edit("copilot/7-0-1", STUDIED, OLD, SNIPPET, NEW, "Add tax", False, SNIPPET)]


@pytest.mark.parametrize("seen", ["read", "attached"])
def test_copilot_prefers_what_the_agent_saw_to_git(repo, seen):
    commit(repo, {STUDIED: OLD.replace("cost", "cash")} | export(turn(rewrite(OLD, NEW), SNIPPET, **{seen: OLD})))
    assert texts(edits(repo, "copilot")) == [(OLD, SNIPPET, NEW)]


def test_copilot_follows_a_file_through_other_edits(repo):
    renamed = OLD.replace("cost", "amount")
    longer = NEW + "\n\nDISCOUNT = 5\n"
    turns = [
        turn([text_edit("amount", 2, 17, 2, 21)], attached=OLD),
        turn(rewrite(renamed, longer), SNIPPET),
        turn(rewrite(longer, NEW), MARKER + REST),
    ]
    commit(repo, export(*turns))
    assert texts(edits(repo, "copilot")) == [(renamed, SNIPPET, longer), (longer, MARKER + REST, NEW)]


def test_copilot_pairs_a_rewrite_with_the_snippet_that_explains_it(repo):
    commit(repo, export(turn(rewrite(OLD, NEW), MARKER + "import math\n", SNIPPET, read=OLD)))
    assert texts(edits(repo, "copilot")) == [(OLD, SNIPPET, NEW)]


@pytest.mark.parametrize("options", [{"read": OLD.replace("cost", "amount")}, {"read": OLD, "name": HELD_BACK}])
def test_copilot_leaves_out_unknown_originals_and_held_back_files(repo, options):
    commit(repo, export(turn(rewrite(OLD, NEW), SNIPPET, **options)))
    assert edits(repo, "copilot") == []


def test_stray_quotes_are_kept_tagged_and_put_last(repo):
    quoted = f'"""{SNIPPET}"""'
    commit(repo, export(turn(rewrite(OLD, NEW), quoted, read=OLD), turn(rewrite(OLD, NEW), SNIPPET, read=OLD)))
    assert [(case["snippet"], case["tags"]) for case in cases(edits(repo, "copilot"), {})] == [
        (SNIPPET, ["copilot", "loose"]),
        (quoted, ["copilot", "loose", "stray-quotes"]),
    ]


def test_an_addition_without_an_anchor_is_in_doubt(repo):
    commit(repo, export(turn(rewrite(OLD, OLD + "DISCOUNT = 5\n"), MARKER + "DISCOUNT = 5\n", read=OLD)))
    assert [edit.is_doubtful for edit in edits(repo, "copilot")] == [True]


def test_a_full_clone_ignores_the_large_files_that_a_mirror_lacks(repo, monkeypatch):
    commit(repo, export(turn(rewrite(OLD, NEW), SNIPPET, read=OLD)))
    assert edits(repo, "copilot")
    with monkeypatch.context() as patch:
        patch.setattr(clone, "TOO_MANY_BYTES", 10)
        assert edits(repo, "copilot") == []
    blob = git(repo, "rev-parse", "HEAD:chat_7.json.zst")
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert edits(repo, "copilot") == []


@pytest.mark.parametrize("committed", [NEW, NEW.replace("item.name", "item.title")])
def test_a_chat_block_gets_only_its_own_part_of_the_commit(repo, committed):
    commit(repo, {f"src/{STUDIED}": OLD})
    commit(repo, {f"src/{STUDIED}": committed} | chat(SNIPPET))
    [edit] = edits(repo, "chats")
    assert replace(edit, id=EDIT.id) == EDIT
    assert re.fullmatch(r"chats/ada\+shop/\w{7}-\w{8}", edit.id)


@pytest.mark.parametrize(
    ("log", "committed"),
    [
        (chat(SNIPPET, speaker="User"), NEW),
        (chat(TAXED), NEW),
        (chat(SNIPPET), NEW.replace("1 + ", "")),
        (chat(SNIPPET), TAXED + "    # in cents\n" + REST),
    ],
    ids=["written by the user", "no marker", "never committed", "the hunk spills over"],
)
def test_chat_blocks_that_make_no_case(repo, log, committed):
    commit(repo, {STUDIED: OLD})
    commit(repo, {STUDIED: committed} | log)
    assert edits(repo, "chats") == []


def test_the_original_of_a_new_file_is_an_earlier_block(repo):
    constants = "".join(f"SIZE_{number} = {number}\n" for number in range(8))
    commit(repo, {STUDIED: NEW + constants} | chat(OLD + constants, SNIPPET))
    assert texts(edits(repo, "chats")) == [(OLD + constants, SNIPPET, NEW + constants)]


def test_a_held_back_block_does_not_return_through_a_copy_of_its_file(repo):
    commit(repo, {HELD_BACK: OLD, STUDIED: OLD})
    commit(repo, {HELD_BACK: NEW} | chat(SNIPPET))
    commit(repo, {STUDIED: NEW})
    assert (is_studied(STUDIED), is_studied(HELD_BACK)) == (True, False)
    assert edits(repo, "chats") == []


def test_codebuff_fixtures_are_read_in_their_last_version_even_if_deleted(repo):
    folder = "test/__mock-data__"
    commit(repo, {f"{folder}/tax/old.ts": OLD, f"{folder}/tax/new.ts": SNIPPET, f"{folder}/tax/expected.ts": OLD})
    commit(repo, {f"{folder}/tax/expected.ts": NEW.replace("\n", "\r\n"), f"{folder}/half/old.ts": OLD})
    (repo / folder / "tax/old.ts").unlink()
    commit(repo, {})
    assert edits(repo, "codebuff") == [Edit("codebuff/tax", "tax.ts", OLD, SNIPPET, NEW)]


def test_fastedit_cases_are_parsed_and_not_run(repo):
    rust = ("fn a() {\n}", "fn b() {\n}", "fn b() {\n}")
    module = f"raise SystemExit\nCase{('tax', 'Adds tax', OLD, SNIPPET, NEW)}\n{('name', *rust)}\n{tuple('abcd')}\n"
    commit(repo, {"tests/test_deterministic_benchmark.py": module, "tests/test_other.py": module})
    assert edits(repo, "fastedit") == [
        Edit("fastedit/benchmark/tax", "file.py", OLD, SNIPPET, NEW),
        Edit("fastedit/benchmark/name", "file.rs", *(text + "\n" for text in rust)),
    ]


@pytest.mark.parametrize(
    ("doubt", "changes"),
    [
        ("no change", {"expected": OLD}),
        ("marker left in", {"expected": SNIPPET + REST}),
        ("invented line", {"expected": NEW + "print(price)\n"}),
        ("respaced line", {"expected": NEW.replace("name + ", "name+")}),
        ("dropped line", {"snippet": "import math\n" + SNIPPET}),
        ("unbalanced", {"snippet": SNIPPET + ")\n", "expected": NEW + ")\n"}),
        ("large deletion", {"original": OLD + "step()\n" * 20}),
        ("defined twice", {"expected": TAXED + OLD}),
        ("extra copies", {"expected": NEW + REST}),
    ],
)
def test_an_answer_in_doubt_drops_its_case(doubt, changes):
    assert doubts(EDIT) == []
    assert doubt in doubts(replace(EDIT, **changes))
    assert cases([replace(EDIT, **changes)], {}) == []


def test_repeats_and_secrets_are_dropped():
    secret = f"password = '{'a1' * 12}'\n"
    leaking = replace(EDIT, id="chats/three", original=OLD + secret, expected=NEW + secret)
    assert [case["id"] for case in cases([EDIT, replace(EDIT, id="chats/two"), leaking], {})] == [EDIT.id]


def test_verdicts_drop_or_loosen_a_case():
    assert cases([EDIT], {EDIT.id: Verdict("drop")}) == []
    [case] = cases([EDIT], {EDIT.id: Verdict("may-refuse", True, "no anchor")})
    assert (case["may_refuse"], case["why"], case["tags"]) == (True, "no anchor", ["chats", "loose", "any-order"])


def test_every_source_is_pinned_and_credited_and_every_verdict_is_known():
    notice = (Path(__file__).parents[2] / "NOTICE").read_text(encoding="utf-8")
    assert {each.name for each in pinned()} == set(READERS)
    for repository in {repository for each in pinned() for repository in (each.code, each.logs)}:
        assert re.fullmatch("[0-9a-f]{40}", repository.commit)
        assert re.search(f"{repository.url} +{repository.licence} ", notice)
    assert {verdict.outcome for verdict in read_verdicts().values()} == {"confirmed", "drop", "may-refuse"}


def test_the_command_prints_cases_up_to_the_pin_or_names_the_missing_clone(repo, monkeypatch, capsys):
    commit(repo, export(turn(rewrite(OLD, NEW), SNIPPET, read=OLD)))
    sources = [source(repo, "copilot")]
    commit(repo, export())
    monkeypatch.setattr(command, "pinned", lambda: sources)
    monkeypatch.setattr(command.gc, "disable", lambda: None)
    monkeypatch.setattr(sys, "argv", ["real", "--clones", str(repo.parent)])
    command.main()
    assert json.loads(capsys.readouterr().out) == {
        "id": "copilot/7-0-1",
        "path": STUDIED,
        "original": OLD,
        "snippet": SNIPPET,
        "instruction": "Add tax",
        "expected": NEW,
        "also_ok": [],
        "may_refuse": False,
        "why": None,
        "tags": ["copilot", "loose"],
    }
    monkeypatch.setattr(sys, "argv", ["real", "--clones", str(repo)])
    with pytest.raises(SystemExit, match="no git directory for ada/shop"):
        command.main()
