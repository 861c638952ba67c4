"""`apply-edit check`."""

import os
import shlex
from pathlib import Path

from applier.cli import report
from applier.errors import Candidate, Reason, Refused
from applier.hook.overwritten import Overwritten, find_overwritten
from applier.snippet.markers import ALLOW
from applier.worktree.places import diff_name
from applier.worktree.results import FileResult

TO_ALLOW = f"If a line is meant, write `{ALLOW}` on it"


def run(files: list[Path], *, base: str | None = None, staged: bool = False, as_json: bool = False) -> int:
    base = base_or_default(base)
    found = [own for _, own in find_overwritten(Path.cwd(), files, base=base, staged=staged)]
    if as_json:
        return report.report([FileResult(diff_name(own.path), error=as_refusal(own)) for own in found], as_json=True)
    for own in found:
        where = "" if own.on_disk else " (staged)"
        for loss in own.losses:
            gone = f"{len(loss.gone)} line{' is' if len(loss.gone) == 1 else 's are'} gone here"
            what = gone if loss.gone else "a marker in place of code"
            report.print_line(f"{diff_name(own.path)}:{loss.line}: {what}{where}: {loss.text}")
    if found:
        named = [as_argument(own.path) for own in found if files]
        cure = " ".join(["apply-edit restore", *(["--base", shlex.quote(base)] if base else []), *named])
        advice = f"`{cure}` puts it back" if any(own.whole for own in found) else "Write the code out"
        report.say(f"a lazy snippet stands in place of code. {advice}. {TO_ALLOW}.")
    return report.REFUSED if found else 0


def base_or_default(base: str | None) -> str | None:
    return base or os.environ.get("PRE_COMMIT_FROM_REF")  # set by `pre-commit run --from-ref`


def as_argument(path: Path) -> str:
    name = os.path.relpath(path)
    return shlex.quote(f"./{name}" if name.startswith(("-", ":")) else name)


def as_refusal(found: Overwritten) -> Refused:
    if found.on_disk is None:
        problem, remedy = "the staged version is a lazy snippet", "Stage the file as it should be"
    elif found.whole is None:
        problem, remedy = "this new file has a marker, and no earlier version", f"Write the code out. {TO_ALLOW}"
    elif found.is_being_merged:
        problem = "a lazy snippet stands in place of code, and HEAD's version lacks what git was merging into the file"
        remedy = (
            "Move the snippet aside, do git's merge of the file again, and apply the snippet with `apply-edit FILE`"
        )
    else:
        problem, remedy = "a lazy snippet stands in place of code", f"Run `apply-edit restore`. {TO_ALLOW}"
    places = tuple(Candidate(loss.line, loss.text) for loss in found.losses)
    return Refused(Reason.LAZY, problem, remedy=remedy, candidates=places)
