"""The server as a process, with the SDK's client."""

import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.commands import BIN, KEEP, MODULE, command, edited, put, read, snippet, tree


def session(talk, *arguments, cwd="."):
    async def connected():
        server = StdioServerParameters(
            command=str(BIN / "apply-edit"), args=["mcp", *arguments], cwd=cwd, env=dict(os.environ)
        )
        async with Client(server) as client:

            async def edit(target, code, **more):
                arguments = {"target_file": str(target), "instructions": "Edit it", "code_edit": code, **more}
                result = await client.call_tool("edit_file", arguments)
                return result.is_error, result.content[0].text

            await talk(client, edit)

    asyncio.run(connected())


def test_edit_file(project):
    async def talk(client, edit):
        tool = (await client.list_tools()).tools[0]
        assert set(tool.input_schema["properties"]) >= {"target_file", "instructions", "code_edit", "dry_run"}
        failed, text = await edit("a.py", snippet("beta"), dry_run=True)
        assert (failed, "+    check_beta(job)" in text, read("a.py")) == (False, True, MODULE)
        assert not (await edit(project / "a.py", snippet("beta")))[0]
        assert "already applied" in (await edit("a.py", snippet("beta")))[1]
        assert not (await edit("pkg/b.py", "```python\nvalue = 1\n```"))[0]

    os.mkdir("sub")
    session(talk, cwd="sub")
    assert (read("a.py"), read("pkg/b.py")) == (edited(MODULE, "beta"), "value = 1\n")
    assert (command("undo").code, command("undo").code, tree()) == (0, 0, {"a.py": MODULE.encode(), "sub": None})


def test_guesses_follow_the_diff_and_a_bar_refuses_them(project):
    new, answers = "def omega(job):\n    return archive(job)\n", []

    async def talk(client, edit):
        answers.append(await edit("a.py", new, dry_run=True))

    session(talk)
    session(talk, "--min-confidence", "1")
    (failed, text), (refused, why) = answers
    assert (failed, refused, "below 1" in why) == (False, True, True)
    assert "\nguessed: `def omega(job):` has no context, and goes after line 18\nconfidence: 0." in text


def test_refusals_reach_the_client_and_nothing_leaves_the_worktree(project):
    put(project.parent / "outside.py", MODULE)
    os.symlink("../outside.py", "link.py")
    before = tree(project.parent)

    async def talk(client, edit):
        for target in ("../outside.py", project.parent / "outside.py", "link.py", ".git/hooks/a.py"):
            failed, text = await edit(target, snippet("beta"))
            assert (failed, "unsafe_path" in text) == (True, True)
        assert "no_match" in (await edit("a.py", "print('where?')\n"))[1]
        assert "unresolved_marker" in (await edit("new.py", f"import os\n{KEEP}"))[1]

    session(talk)
    assert tree(project.parent) == before


def test_the_model_does_not_disturb_the_protocol(project, tiny_folder):
    async def talk(client, edit):
        assert [(await edit("a.py", snippet(name)))[0] for name in ("beta", "gamma")] == [False, False]

    session(talk, "--engine", "model", "--model", str(tiny_folder), "--root", str(project), cwd=project.parent)
    assert read("a.py") == edited(MODULE, "beta", "gamma")


def test_the_home_folder_is_no_root_by_default(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    done = command("mcp")
    assert (done.code, "--root" in done.err) == (2, True)
