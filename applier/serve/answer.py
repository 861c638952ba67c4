"""An MCP tool's result, twice: clients show the model either the text or the structure, so each is whole."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from mcp import types

from applier.errors import ApplyEditError, Reason, Refused
from applier.merged import rounded
from applier.reply.routing import Skipped
from applier.serve.landing import Place, places_of
from applier.text import valid_unicode
from applier.worktree.results import FileResult, as_json

_STATUSES = ("unchanged", "applied", "refused", "error")  # the last that any file has counts
_MOST_PLACES = 10  # in the text


def answer(
    results: Sequence[FileResult],
    *,
    dry_run: bool = False,
    is_undo: bool = False,
    warnings: Sequence[str] = (),
    skipped: Sequence[Skipped] = (),
) -> types.CallToolResult:
    places = list(map(places_of, results))
    if failed := [own for own in results if own.error]:
        parts = ["\n".join(_why(own.error, own.name, is_named=len(results) > 1)) for own in failed if own.error]
    else:
        parts = [_done(own, where, warnings, dry_run=dry_run, is_undo=is_undo) for own, where in zip(results, places)]
    parts += [f"skipped line {own.line}: {own.what}" for own in skipped]
    structure: dict[str, Any] = {
        "status": max((own.status for own in results), key=_STATUSES.index, default="unchanged"),
        "dry_run": dry_run,
        "files": [
            as_json(own) | {"landed": [place._asdict() for place in where]} for own, where in zip(results, places)
        ],
    }
    structure |= {"warnings": warnings} if warnings else {}
    structure |= {"skipped": list(map(asdict, skipped))} if skipped else {}
    # A file's name may hold any bytes, and the transport dies of one that is no Unicode.
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=valid_unicode("\n".join(parts)))],
        structured_content=json.loads(valid_unicode(json.dumps(structure, ensure_ascii=False))),
        is_error=bool(failed),
    )


def _why(error: ApplyEditError, name: str | None, *, is_named: bool) -> Iterator[str]:
    prefix = f"{name}: " if is_named and name else ""
    if not isinstance(error, Refused):
        yield f"{prefix}Nothing was written: {error}"
    elif error.reason is Reason.OTHER_FILE:
        yield f"{prefix}held back, since all files change or none. Send it again with the others."
    else:
        yield f"{prefix}Refused ({error.reason}), and nothing was written: {error}"
        yield from (own.at(name or "") for own in error.candidates)
        if error.readings:
            yield "\nOr repeat the call with `pick` set to the id of the reading that you mean."
            yield from (
                f"\nreading {own.id}:\n{own.diff or '(no change)'}".removesuffix("\n") for own in error.readings
            )


def _done(result: FileResult, places: list[Place], warnings: Sequence[str], *, dry_run: bool, is_undo: bool) -> str:
    if not (change := result.change) or change.is_empty:
        return (
            f"{result.name} is unchanged: {'it does not hold the edit' if is_undo else 'the edit is already applied'}."
        )
    verb = "Created" if change.before is None else "Deleted" if change.after is None else "Edited"
    verb = "Reverted" if is_undo else f"Renamed {result.source.name} to" if result.source else verb
    done = "Dry run: nothing was written" if dry_run else f"{verb} {result.name}"
    remarks = [f"guessed: {note.message}\n" for note in result.notes]
    remarks += [f"confidence: {rounded(result.confidence)}\n"] * bool(remarks)
    if places and result.changes[-1].before is not None:
        more = [f"{len(places) - _MOST_PLACES} more"] * (len(places) > _MOST_PLACES)
        remarks.append(f"landed: {', '.join([*map(str, places[:_MOST_PLACES]), *more])}\n")
    return f"{'; '.join([done, *warnings])}.\n\n{result.diff_to_read}" + "".join(["\n", *remarks]) * bool(remarks)
