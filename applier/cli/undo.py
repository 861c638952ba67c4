"""`apply-edit undo`."""

from datetime import datetime
from pathlib import Path
from typing import Any

from applier.cli import report
from applier.errors import InputError
from applier.text import valid_unicode
from applier.worktree.change import Change
from applier.worktree.journal import Entry, Journal
from applier.worktree.places import diff_name
from applier.worktree.undo import nothing_to_undo, undo

_MOST_FILES, _MOST_CHARACTERS = 5, 100  # that a line of the list shows


def run(*, dry_run: bool, forget: bool, as_json: bool, as_list: bool = False) -> int:
    if as_list and forget:
        raise InputError("--list and --forget do not go together")
    if as_list:
        return _list(as_json=as_json)
    if not forget:
        return report.report(undo(Path.cwd(), dry_run=dry_run), as_json=as_json, unchanged="it does not hold the edit")
    if dry_run:
        raise InputError("--forget has no dry run")
    if not Journal.of(Path.cwd()).drop_latest():
        raise nothing_to_undo()
    report.say("the last apply is dropped from the journal; no file was changed")
    return report.report([], as_json=as_json)


def _list(*, as_json: bool) -> int:
    entries = list(map(_described, Journal.of(Path.cwd()).entries()))
    if as_json:
        report.print_json({"entries": entries})
    elif not entries:
        report.say("no edit is on record here")
    for entry in () if as_json else entries:
        report.print_line(entry.get("error") or _line(entry))
    return 0


def _described(entry: Entry | InputError) -> dict[str, Any]:
    if isinstance(entry, InputError):
        return {"time": None, "files": [], "instruction": None, "staged": False, "error": valid_unicode(str(entry))}
    moved = {change.origin for change in entry.changes}
    return {
        "time": datetime.fromtimestamp(entry.time).astimezone().isoformat(timespec="seconds"),
        "files": [_file(change) for change in entry.changes if change.path not in moved],
        "instruction": entry.instruction and valid_unicode(entry.instruction),
        "staged": entry.staged,
    }


def _file(change: Change) -> dict[str, str]:
    path = valid_unicode(diff_name(change.path))
    if change.origin:
        return {"path": path, "change": "renamed", "renamed_from": valid_unicode(diff_name(change.origin))}
    kind = "created" if change.before is None else "deleted" if change.after is None else "edited"
    return {"path": path, "change": kind}


def _line(entry: dict[str, Any]) -> str:
    files, instruction = entry["files"], " ".join((entry["instruction"] or "").split())
    names = [
        f"{file['renamed_from']} -> {file['path']}"
        if "renamed_from" in file
        else file["path"] + f" ({file['change']})" * (file["change"] != "edited")
        for file in files[:_MOST_FILES]
    ]
    more = f" and {len(files) - _MOST_FILES} more" * (len(files) > _MOST_FILES)
    said = instruction and f'"{instruction[:_MOST_CHARACTERS]}{"..." * (len(instruction) > _MOST_CHARACTERS)}"'
    parts = (entry["time"][:19].replace("T", " "), ", ".join(names) + more, "[staged]" * entry["staged"], said)
    return "  ".join(filter(None, parts))
