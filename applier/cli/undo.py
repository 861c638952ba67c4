"""`apply-edit undo`."""

from pathlib import Path

from applier.cli import report
from applier.errors import InputError
from applier.worktree.journal import Journal
from applier.worktree.undo import nothing_to_undo, undo


def run(*, dry_run: bool, forget: bool, as_json: bool) -> int:
    if not forget:
        return report.report(undo(Path.cwd(), dry_run=dry_run), as_json=as_json, unchanged="it does not hold the edit")
    if dry_run:
        raise InputError("--forget has no dry run")
    if not Journal.of(Path.cwd()).drop_latest():
        raise nothing_to_undo()
    report.say("the last apply is dropped from the journal; no file was changed")
    return report.report([], as_json=as_json)
