"""A call that the client takes back, or walks away from, writes nothing."""

import asyncio
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from applier.worktree.journal import Journal
from applier.worktree.lock import holding
from tests.commands import command, git, read, snippet, tree

CALLS = {
    "edit_file": {"target_file": "a.py", "code_edit": snippet("beta")},
    "apply_patch": {"patch": f"```python:a.py\n{snippet('beta')}```\n```python:new/b.py\nb = 1\n```\n"},
    "replace_text": {"target_file": "a.py", "old_string": "'beta'", "new_string": "'b'"},
    "undo_edit": {},
}
# The real server, which stops at one stage of its work until a file says "go". Its worker says so too as it ends.
PAUSING_SERVER = """
import sys, time
from pathlib import Path
from applier.cli.main import run
from applier.serve.worker import Worker
from applier.worktree import editor, lock, undo, write

signs, stage = Path(sys.argv[1]), sys.argv[2]

def before(owner, name, action):
    function = getattr(owner, name)
    setattr(owner, name, lambda *arguments, **options: (action(), function(*arguments, **options))[1])

def pause():
    (signs / "reached").touch()
    while not (signs / "go").exists():
        time.sleep(0.01)

if stage == "lock":
    before(lock, "_wait_for", (signs / "reached").touch)
elif stage == "write":
    before(write, "prepared", pause)
else:
    before(editor.Editor, "edit", pause)
    before(undo, "_reverted", pause)
before(Worker, "__exit__", (signs / "go").touch)
(signs / f"exit {run(['mcp', '--engine', 'structure'])}").touch()
"""


def state():
    entry = Journal.of(Path.cwd()).latest()
    return tree(), git("diff", "--cached"), [own[:3] for own in entry.changes], entry.instruction, entry.staged


@pytest.fixture
def signs(project, tmp_path_factory):
    """With an edit to undo. At the end, the files, the index and the journal must be as they were."""
    command("a.py", "--engine", "structure", "--stage", "--instruction", "Check", stdin=snippet("alpha"))
    before = state()
    yield tmp_path_factory.mktemp("signs")
    assert state() == before


def connect(signs, stage):
    arguments = ["-c", PAUSING_SERVER, str(signs), stage]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)))


async def started(client, tool, signs):
    (signs / "reached").unlink(missing_ok=True)
    (signs / "go").unlink(missing_ok=True)
    call = asyncio.create_task(client.call_tool(tool, CALLS[tool]))
    while not (signs / "reached").exists():
        assert not call.done(), call.result()
        await asyncio.sleep(0.01)
    return call


async def cancel(client, *calls):
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    await client.list_tools()  # messages are read in order, so the server has had the cancellations


async def drained(client):
    """Calls take turns, so those before this one are over."""
    assert not (await client.call_tool("undo_edit", {"dry_run": True})).is_error


@pytest.mark.parametrize("stage", ["merge", "lock", "write"])
def test_cancelled_at_work(project, signs, stage):
    async def talk():
        async with connect(signs, stage) as client:
            for tool in CALLS:
                before, stamp = state(), os.stat("a.py").st_ctime_ns
                with holding({project} if stage == "lock" else set()):
                    await cancel(client, await started(client, tool, signs))
                (signs / "go").touch()
                await drained(client)
                assert state() == before, tool
                assert stage == "write" or os.stat("a.py").st_ctime_ns == stamp, tool  # not even for a moment

    asyncio.run(talk())


def test_cancelled_in_the_queue_and_the_call_before_it_goes_on(signs):
    async def talk():
        async with connect(signs, "merge") as client:
            first = await started(client, "replace_text", signs)
            queued = [asyncio.create_task(client.call_tool(*call)) for call in CALLS.items()]
            await asyncio.sleep(0)
            await client.list_tools()
            await cancel(client, *queued)
            (signs / "go").touch()
            assert not (await first).is_error
            await drained(client)

    asyncio.run(talk())
    assert ("'b'" in read("a.py"), command("undo").code) == (True, 0)


@pytest.mark.parametrize("tool", CALLS)
def test_the_client_leaves(signs, tool):
    async def talk():
        async with connect(signs, "merge") as client:
            calls = [await started(client, tool, signs), asyncio.create_task(client.call_tool(tool, CALLS[tool]))]
            await client.list_tools()
        await asyncio.gather(*calls, return_exceptions=True)

    asyncio.run(talk())
    assert (signs / "exit 0").exists()  # it came to its own end, and was not killed before it could write
