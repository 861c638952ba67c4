"""Each tool's arguments and results, through the SDK's client."""

import os
from pathlib import Path

import jsonschema
import pytest

from applier.serve.landing import places_of
from applier.worktree.change import Change
from applier.worktree.journal import Journal
from applier.worktree.results import FileResult
from tests.commands import KEEP, MODULE, command, commit, edited, put, read, snippet, tree
from tests.platforms import needs_any_bytes_in_names
from tests.serve.test_mcp import session

TWINS = "".join(f"def {name}(job):\n    start(job)\n    return finish(job)\n\n\n" for name in "ab") + "run(a, b)\n"
EITHER = f"{KEEP}    start(job)\n    check(job)\n    return finish(job)\n{KEEP}"


def with_tools(talk, *arguments, **options):
    """Its `call` checks the arguments against the schema first, as agents do, unless told not to."""

    async def checked(client, edit):
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}

        async def call(tool, is_checked=True, **given):
            if is_checked:
                jsonschema.validate(given, schemas[tool])
            result = await client.call_tool(tool, given)
            structure = result.structured_content
            assert result.is_error == (structure["status"] in ("refused", "error"))
            return structure | structure["files"][0] | {"status": structure["status"], "text": result.content[0].text}

        await talk(call)

    session(checked, "--engine", "structure", *arguments, **options)


def block(name, code):
    return f"```python:{name}\n{code}```\n"


def envelope(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])


def test_the_list_is_short_and_annotated(project):
    async def talk(client, edit):
        listed = await client.list_tools()
        assert [tool.name for tool in listed.tools] == ["edit_file", "apply_patch", "replace_text", "undo_edit"]
        hints = {(own.annotations.read_only_hint, own.annotations.open_world_hint) for own in listed.tools}
        assert hints == {(False, False)}
        assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 3200

    session(talk, "--engine", "structure")


def test_other_tools_names_for_the_arguments(project):
    code = snippet("beta")

    async def talk(call):
        for given in (
            {"path": "a.py", "code_edit": code, "instruction": "Check", "dryRun": True},
            {"target_filepath": "a.py", "code_edit": code, "instructions": "Check", "dry_run": True},
            {"path": "a.py", "target_file": "a.py", "code_edit": code, "dry_run": "true", "dryRun": True, "pick": None},
        ):
            result = await call("edit_file", "pick" not in given, **given)
            assert (result["status"], result["dry_run"], read("a.py")) == ("applied", True, MODULE)
        await call("edit_file", path="a.py", edit_snippet=code, instruction="Check beta")

    with_tools(talk)
    assert (read("a.py"), Journal.of(project).latest().instruction) == (edited(MODULE, "beta"), "Check beta")


def test_arguments_that_are_not_understood_write_nothing(project):
    async def talk(call):
        for more, complaint in [
            ({"preview": True}, "`preview` is no argument of this tool, which takes target_file, code_edit"),
            ({"dry_run": False, "dryRun": True}, "`dry_run` and `dryRun` are one argument, and disagree"),
            ({"path": "b.py"}, "`target_file` and `path`"),
            ({"dryRun": "perhaps"}, "`dryRun` must be a boolean"),
            ({"instruction": ["Check"]}, "`instruction` must be a string"),
            ({"code_edit": None}, "`code_edit` is missing"),
        ]:
            result = await call("edit_file", False, **{"target_file": "a.py", "code_edit": snippet("beta")} | more)
            assert (result["status"], complaint in result["text"]) == ("error", True), result["text"]
        assert "none of the tools edit_file" in (await call("_save", False))["text"]

    with_tools(talk)
    assert tree() == {"a.py": MODULE.encode()}


def test_a_result_says_where_the_edit_landed(project):
    async def talk(call):
        result = await call("edit_file", path="a.py", code_edit=snippet("beta"))
        assert result["landed"] == [{"line": 8, "added": 1, "removed": 0, "definition": "beta"}]
        assert (result["path"], result["notes"], 0.9 < result["confidence"] <= 1) == ("a.py", [], True)
        assert result["text"] == f"Edited a.py.\n\n{result['diff']}\nlanded: line 8 (in beta)\n"

    with_tools(talk)


CLASS = "class A:\n    def f(self):\n        one()\n        two()\n\n    def g(self):\n        three()\n"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("one()", "uno()\n        dos()", ["lines 3-4 (in A > f)"]),
        ("        two()\n", "", ["1 removed before line 4 (in A > f)"]),
        ("    def g", "    @cache\n    @trace\n    def g", ["lines 6-7 (in A > g)"]),
        ("three()\n", "three()\n\n    def h(self):\n        four()\n", ["lines 8-10 (in A > h)"]),
        ("two()\n\n    def g(self):", "dos()\n    def k(self):", ["lines 4-5 (in A)"]),
        ("class", "import os\nclass", ["line 1"]),
        ("self", "this", ["line 2 (in A > f)", "line 6 (in A > g)"]),
        ("one", "\0", []),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_places(old, new, expected, ending):
    before, after = (text.replace("\n", ending).encode() for text in (CLASS, CLASS.replace(old, new)))
    assert list(map(str, places_of(FileResult("a.py", Change(Path("a.py"), before, after))))) == expected


def test_a_reading_is_picked(project):
    commit(a=TWINS, b=f"import os\n\n\n{TWINS}")

    async def talk(call):
        refusal = await call("edit_file", path="a.py", code_edit=EITHER)
        first, second = refusal["readings"]
        assert all(f"reading {own['id']}:\n{own['diff']}".strip() in refusal["text"] for own in (first, second))
        result = await call("edit_file", path="a.py", code_edit=EITHER, pick=second["id"])
        assert result["landed"][0]["definition"] == "b"
        stale = await call("replace_text", path="a.py", old_string="run(", new_string="go(", pick=first["id"])
        assert (stale["reason"], "go(" in read("a.py")) == ("changed", False)
        await call("undo_edit")
        reply = block("a.py", EITHER) + block("b.py", EITHER)
        ids = [own["readings"][at]["id"] for at, own in enumerate((await call("apply_patch", patch=reply))["files"])]
        assert (await call("apply_patch", patch=reply, pick=ids[0]))["status"] == "refused"
        for pick in (", ".join(ids), ids):
            files = (await call("apply_patch", False, patch=reply, pick=pick, dry_run=True))["files"]
            assert [own["landed"][0]["definition"] for own in files] == ["a", "b"]

    with_tools(talk)


def test_create_takes_the_text_as_it_is_and_never_overwrites(project):
    made = {"new/a.py": "def f():\r\n  pass", "new/__init__.py": "", "fix.txt": envelope("*** Delete File: a.py")}

    async def talk(call):
        for name, text in made.items():
            assert (await call("edit_file", path=name, code_edit=text, create=True))["text"].startswith("Created")
        assert (await call("edit_file", path="a.py", code_edit="x = 1\n", create=True))["reason"] == "conflict"
        lazy = await call("edit_file", path="c.py", code_edit=snippet("beta"), create=True)
        assert lazy["reason"] == "unresolved_marker"

    with_tools(talk)
    assert tree() == {name: text.encode() for name, text in (made | {"a.py": MODULE}).items()} | {"new": None}


def test_replace_text(project):
    async def talk(call):
        several = await call("replace_text", path="a.py", old_string="start(", new_string="begin(")
        assert (several["reason"], "a.py:7 (in beta)" in several["text"]) == ("ambiguous", True)
        assert (await call("replace_text", path="a.py", old_string="nowhere", new_string="x"))["reason"] == "no_match"
        assert (await call("replace_text", path="b.py", old_string="x", new_string="y"))["reason"] == "wrong_file"
        assert (await call("replace_text", path="a.py", old_string="'beta')", new_string="'b'"))["reason"] == "syntax"
        one = {"old_string": "start(", "new_string": "begin(", "pick": several["readings"][1]["id"], "dry_run": True}
        assert [own["line"] for own in (await call("replace_text", path="a.py", **one))["landed"]] == [7]
        assert read("a.py") == MODULE
        every = await call("replace_text", path="a.py", old_string="start(", new_string="begin(", replace_all=True)
        assert ([own["line"] for own in every["landed"]], every["confidence"]) == ([2, 7, 12, 17], 1)
        await call("replace_text", file_path="a.py", old_string=", 'beta'", new_string="")

    with_tools(talk)
    assert read("a.py") == MODULE.replace("start(", "begin(").replace(", 'beta'", "")


def test_a_patch_changes_all_files_or_none_and_is_undone_whole(project):
    commit(b="b = 1\nc = 2\n", gone="d = 3\n")
    before = tree()
    moves = envelope("*** Update File: b.py", "*** Move to: c.py", "-c = 2", "+c = 3", "*** Delete File: gone.py")
    reply = f"{block('a.py', snippet('beta'))}\n{moves}\nThen run:\n\n```sh\npytest\n```\n"

    async def talk(call):
        failed = await call("apply_patch", patch=block("a.py", snippet("beta")) + block("b.py", f"{KEEP}what(\n{KEEP}"))
        assert (failed["reason"], "\nb.py: Refused" in failed["text"], tree()) == ("other_file", True, before)
        done = await call("apply_patch", patch=reply)
        assert tree() == {"a.py": edited(MODULE, "beta").encode(), "c.py": b"b = 1\nc = 3\n"}
        for words in ("Edited a.py.", "Renamed b.py to c.py.", "landed: line 2", "Deleted gone.py.", "skipped line"):
            assert words in done["text"]
        assert "pytest" in done["skipped"][-1]["what"]
        put("a.py", edited(read("a.py"), "delta"))
        assert "-    check_beta" in (await call("undo_edit", dry_run=True))["text"]
        assert "Reverted a.py." in (await call("undo_edit"))["text"]
        assert (await call("undo_edit"))["reason"] == "nothing_to_undo"

    with_tools(talk)
    assert tree() == before | {"a.py": edited(MODULE, "delta").encode()}


def test_a_root_inside_a_worktree_holds_every_tool(project):
    commit(**{"sub/a": MODULE, "secret": "key = 'hunter2'\n"})
    os.symlink("../a.py", "sub/link.py")
    command("a.py", "--engine", "structure", stdin=snippet("alpha"))
    before = tree()

    async def talk(call):
        for name in ("../a.py", str(project / "a.py"), "link.py", "../new.py", ".git/config"):
            for result in (
                await call("edit_file", path=name, code_edit="x = 1\n", create=True),
                await call("replace_text", path=name, old_string="'beta'", new_string="'b'"),
                await call("apply_patch", patch=envelope("*** Add File: b.py", "+b = 1", f"*** Delete File: {name}")),
                await call("apply_patch", patch=envelope("*** Update File: a.py", f"*** Move to: {name}")),
                await call("apply_patch", patch=envelope(f"*** Update File: {name}", "*** Move to: b.py")),
            ):
                assert result["reason"] == "unsafe_path", result["text"]
        outside = await call("apply_patch", patch=block("secret.py", f"key = 'hunter'\n{KEEP}"), dry_run=True)
        assert (outside["status"], "hunter2" in str(outside)) == ("refused", False)
        for dry_run in (True, False):
            assert (await call("undo_edit", dry_run=dry_run))["reason"] == "unsafe_path"
        assert tree() == before
        assert (await call("apply_patch", patch=block("a.py", "print('where?')\n")))["path"] == "a.py"
        files = (await call("apply_patch", patch=block("a.py", snippet("beta")) + block("b.py", "b = 1\n")))["files"]
        assert [own["path"] for own in files] == ["a.py", "b.py"]
        assert (read("sub/a.py"), read("sub/b.py")) == (edited(MODULE, "beta"), "b = 1\n")
        assert (await call("undo_edit"))["path"] == "a.py"

    with_tools(talk, "--root", "sub")
    assert tree() == before


def test_the_root_itself_stays(project):
    command(stdin=block("sub/only.py", "x = 1\n"))

    async def talk(call):
        assert (await call("undo_edit"))["reason"] == "unsafe_path"
        assert (await call("apply_patch", patch=envelope("*** Delete File: only.py")))["status"] == "applied"
        assert os.listdir("sub") == []
        await call("undo_edit")

    with_tools(talk, "--root", "sub")
    assert read("sub/only.py") == "x = 1\n"


@needs_any_bytes_in_names
def test_a_root_in_no_repository_with_a_name_that_is_no_unicode(tmp_path):
    root = tmp_path / os.fsdecode(b"caf\xe9")
    put(root / "a.py", MODULE)

    async def talk(call):
        assert (await call("replace_text", path="a.py", old_string="'beta'", new_string="'b'"))["path"] == "a.py"
        assert (await call("replace_text", path="b.py", old_string="x", new_string="y"))["path"] == "b.py"
        assert (await call("undo_edit"))["status"] == "applied"

    with_tools(talk, "--root", str(root), cwd=tmp_path)
    assert read(root / "a.py") == MODULE
