"""The Model Context Protocol server: one tool, which edits files under one folder."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from applier.errors import ApplyEditError, Refused
from applier.merge import Policy
from applier.merged import rounded
from applier.serve.worker import Worker
from applier.worktree.editor import Editor
from applier.worktree.places import confined
from applier.worktree.race import land
from applier.worktree.results import FileResult
from applier.worktree.sent import edit_or_create
from applier.worktree.write import write

_DESCRIPTION = """\
Edit a file by writing only what changes, or create a file by writing all of it. Returns the diff.

Show two unchanged lines before and after each change, copied exactly, and the first line of the enclosing function or \
block. Wherever you leave code out, write `... existing code ...` as a comment on a line of its own, at the start and \
the end too. Code left out between two lines with no such marker is deleted. Send all changes to one file in one call.

If the edit has no single safe reading, nothing is written, and the error says what context would settle it."""


def serve(root: Path, policy: Policy) -> None:
    server = MCPServer("apply-edit", version=version("apply-edit"), log_level="WARNING")
    with Worker() as worker:

        @server.tool(description=_DESCRIPTION, structured_output=False)
        async def edit_file(
            target_file: Annotated[str, Field(description=f"The file's path: absolute, or from {root}")],
            code_edit: Annotated[str, Field(description="The changed lines, their context, and markers")],
            instructions: Annotated[
                str, Field(description="One sentence on the change. Say so if you rename, move or remove something")
            ] = "",
            dry_run: Annotated[bool, Field(description="Return the diff, and write nothing")] = False,
        ) -> str:
            editor = Editor(policy, instructions or None)
            try:
                return await worker.start(lambda: _edit(root, editor, target_file, code_edit, dry_run=dry_run))
            except Refused as refusal:
                lines = [f"Refused ({refusal.reason}), and nothing was written: {refusal}"]
                raise ToolError("\n".join([*lines, *(own.at(target_file) for own in refusal.candidates)])) from None
            except ApplyEditError as error:
                raise ToolError(f"Nothing was written: {error}") from None

        server.run()


def _edit(root: Path, editor: Editor, target: str, snippet: str, *, dry_run: bool) -> str:
    path = confined(target, root)
    name = path.relative_to(root).as_posix()
    warnings: list[str] = []

    def merged() -> list[FileResult]:
        return [edit_or_create(path, name, snippet, editor)]

    def save(results: list[FileResult]) -> None:
        write([own.change for own in results if own.change], root, warn=warnings.append)

    [result] = merged()
    if result.error:
        raise result.error
    if not dry_run:
        [result] = land([result], merged, save)
    if not result.change or result.change.is_empty:
        return f"{name} is unchanged: the edit is already applied."
    verb = "Created" if result.change.before is None else "Edited"
    done = "Dry run: nothing was written" if dry_run else f"{verb} {name}"
    guesses = "".join(f"guessed: {note.message}\n" for note in result.notes)
    sureness = f"\n{guesses}confidence: {rounded(result.confidence)}\n" * bool(guesses)
    return f"{'; '.join([done, *warnings])}.\n\n{result.diff_to_read}{sureness}"
