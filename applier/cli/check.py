"""`apply-edit check`."""

import os
import shlex
from pathlib import Path

from applier.alternatives import Candidate
from applier.cli import report
from applier.errors import Reason, Refused
from applier.hook.overwritten import Overwritten, Span, find_overwritten
from applier.snippet.markers import ALLOW
from applier.worktree.places import diff_name
from applier.worktree.results import FileResult

TO_ALLOW = f"If a line is meant, write `{ALLOW}` on it"
_LAZY = "a lazy snippet stands in place of code"


def run(files: list[Path], *, base: str | None = None, staged: bool = False, as_json: bool = False) -> int:
    span = Span.of_hook(base)
    found = [own for _, own in find_overwritten(Path.cwd(), files, span, staged=staged)]
    if as_json:
        results = [FileResult(diff_name(own.path), error=as_refusal(own, span)) for own in found]
        return report.report(results, as_json=True)
    for own in found:
        where = f" (in {own.tip[:12]})" if own.tip else " (staged)" if own.staged and not own.on_disk else ""
        for loss in own.losses:
            gone = f"{len(loss.gone)} line{' is' if len(loss.gone) == 1 else 's are'} gone here"
            what = gone if loss.gone else "a marker in place of code"
            report.print_line(f"{diff_name(own.path)}:{loss.line}: {what}{where}: {loss.text}")
    if found:
        cure = f"`{_cure(found, span, named=bool(files))}` puts it back"
        advice = f"With that commit checked out, {cure}" if found[0].tip else cure
        advice = advice if any(own.whole for own in found) else "Write the code out"
        report.say(f"{_LAZY}. {advice}. {TO_ALLOW}.")
    return report.REFUSED if found else 0


def _cure(found: list[Overwritten], span: Span, *, named: bool) -> str:
    base = ["--base", shlex.quote(found[0].start)] if span.base or span.tip else []
    return " ".join(["apply-edit restore", *base, *(as_argument(own.path) for own in found if named)])


def as_argument(path: Path) -> str:
    name = os.path.relpath(path)
    return shlex.quote(f"./{name}" if name.startswith(("-", ":")) else name)


def as_refusal(found: Overwritten, span: Span) -> Refused:
    cure = _cure([found], span, named=False)
    problem, remedy = obstacle(found, cure) or (_LAZY, f"Run `{cure}`. {TO_ALLOW}")
    places = tuple(Candidate(loss.line, loss.text) for loss in found.losses)
    return Refused(Reason.LAZY, problem, remedy=remedy, candidates=places)


def obstacle(found: Overwritten, cure: str = "") -> tuple[str, str] | None:
    """What keeps `restore` from the file, and the remedy."""
    then_apply = "and apply the snippet with `apply-edit FILE`"
    if found.tip:
        return f"{_LAZY} in {found.tip[:12]}, which is not checked out", f"Check it out, and run `{cure}`"
    if found.staged and found.on_disk is None:
        return "the staged version is a lazy snippet", "Stage the file as it should be"
    if found.whole is None and found.base:
        problem = f"{_LAZY}, and the commits since the base do not lead to its last whole version"
        return problem, f"In a shallow clone, fetch them. Else move the snippet aside, put the file back, {then_apply}"
    if found.whole is None:
        return "this new file has a marker, and no earlier version", f"Write the code out. {TO_ALLOW}"
    if found.is_being_merged:
        problem = f"{_LAZY}, and HEAD's version lacks what git was merging into the file"
        return problem, f"Move the snippet aside, do git's merge of the file again, {then_apply}"
    if merge := found.lineage.merge:
        problem = f"{_LAZY}, and both sides of the merge {merge[:12]} changed the file"
        return problem, f"Move the snippet aside, merge the two sides' whole versions, {then_apply}"
    return None
