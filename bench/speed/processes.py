"""Whole processes, against the import of a library that each could not do without."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import NamedTuple

from applier.diff import unified_diff
from bench.casefiles import Case, is_lazy
from bench.speed.rows import Row
from bench.speed.workload import Workload

_COMMAND = (sys.executable, "-c", "from applier.cli.main import main; main()")  # what the installed script runs
_TYPER = (sys.executable, "-c", "import typer")
_NO_MODEL = ("--engine", "structure")
_FILES_IN_COMMIT = 200
_FILES_IN_REPLY = 100
_SHORT = 150  # lines


class Run(NamedTuple):
    seconds: float
    processor_seconds: float  # with those of its children
    peak: int  # of memory, in bytes
    code: int


def run(
    command: Sequence[str], folder: Path, *, checkout: Path | None = None, edit: str = "", may_fail: bool = False
) -> Run:
    """`edit` is its standard input. Bytecode is kept, as after an install."""
    with tempfile.TemporaryFile() as given:
        given.write(edit.encode())
        given.seek(0)
        environment, quiet, started = _environment(checkout), subprocess.DEVNULL, perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdin=given, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = perf_counter() - started, os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1 if may_fail else 0):
        raise SystemExit(f"exit code {process.returncode} from {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak, process.returncode)


def _environment(checkout: Path | None) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return environment | {"PYTHONPATH": str((checkout or Path(__file__).parents[2]).resolve())}


def _git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def _committed(cases: Sequence[Case], folder: Path) -> list[Case]:
    """Each file gets a folder of its own in a new repository."""
    placed = [case | {"path": f"d{number}/{Path(case['path']).name}"} for number, case in enumerate(cases)]
    for case in placed:
        (folder / case["path"]).parent.mkdir()
        (folder / case["path"]).write_bytes(case["original"].encode())
    _git(folder, "init")
    _git(folder, "add", "--all")
    _git(folder, "commit", "--no-verify", "--message", "Start")
    return placed


def _reset(folder: Path) -> None:
    _git(folder, "reset", "--hard")
    shutil.rmtree(folder / ".git" / "apply-edit", ignore_errors=True)


def _instructed(case: Case) -> list[str]:
    return ["--instruction", case["instruction"]] if case["instruction"] else []


def _saved(case: Case, folder: Path) -> list[str]:
    """Writes the file and its snippet, and returns the command that merges them."""
    (file := folder / case["path"]).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(case["original"].encode())
    (folder / "snippet").write_bytes(case["snippet"].encode())
    return [*_COMMAND, case["path"], "snippet", *_instructed(case)]


def _against_typer(work: str, runs: list[Run], imports: list[Run], most: float | None) -> Row:
    """Each run has an import beside it, since a shared machine's speed drifts."""
    own, typer = (median(one.seconds for one in side) * 1000 for side in (runs, imports))
    ratios = [one.seconds / other.seconds for one, other in zip(runs, imports)]
    working = median(one.processor_seconds / other.processor_seconds for one, other in zip(runs, imports))
    detail = (
        f"{own:.0f} ms / {typer:.0f} ms, median of {len(runs)}; nine in ten within {quantiles(ratios, n=10)[-1]:.2f}x"
    )
    refused = f"; {count} refused" if (count := sum(one.code for one in runs)) else ""
    return Row(
        f"{work} / import typer", median(ratios), "x", most, detail=f"{detail}; processor {working:.2f}x{refused}"
    )


def _diff(case: Case) -> str:
    """Without git's ids, which a model does not know, and which would spare the syntax check."""
    return unified_diff(case["original"], case["expected"], case["path"])


def one_file(cases: Sequence[Case], beside: Path | None = None) -> Iterator[Row]:
    """Every edit of a file of 850 to 1,150 lines, refused or not: as it was sent, and as the diff of its answer."""
    long = [case for case in cases if 850 <= case["original"].count("\n") <= 1150 and _changes(case)]
    runs: dict[tuple[str, Path | None], list[Run]] = {}
    imports, floor = list[Run](), list[Run]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        long = _committed(long, folder)
        for case in [long[0], *long]:  # the first only warms the caches
            for checkout in dict.fromkeys([None, beside]):
                for kind, edit in (("lazy edit", case["snippet"]), ("exact patch", _diff(case))):
                    command = [*_COMMAND, case["path"], *_NO_MODEL, *_instructed(case)]
                    done = run(command, folder, checkout=checkout, edit=edit, may_fail=True)
                    runs.setdefault((kind, checkout), []).append(done)
                    _reset(folder)
            imports.append(run(_TYPER, folder))
            floor.append(run(["git", "apply"], folder, edit=_diff(case)))
            _reset(folder)
    for kind, target in (("lazy edit", 1.3), ("exact patch", 1.0)):
        yield _against_typer(f"1,000 lines, {kind}", runs[kind, None][1:], imports[1:], target)
        if beside:
            yield _against_typer(f"  by {beside.name}", runs[kind, beside][1:], imports[1:], None)
    yield _against_typer("  by git apply", floor[1:], imports[1:], None)


def _changes(case: Case) -> bool:
    return case["expected"] not in (None, case["original"]) and is_lazy(case)


def _spread(cases: Sequence[Case], count: int) -> list[Case]:
    return [cases[number * len(cases) // count] for number in range(count)] if count < len(cases) else list(cases)


def _reply(cases: Sequence[Case]) -> str:
    return "".join(f"{case['path']}\n`````\n{case['snippet'].rstrip()}\n`````\n\n" for case in cases)


def _applying(cases: Sequence[Case], folder: Path, checkout: Path | None) -> list[Case]:
    """A reply is written whole or not at all, so it cannot have a snippet that is refused."""
    command = [*_COMMAND, "--dry-run", "--json", *_NO_MODEL]
    reply, environment = _reply(cases).encode(), _environment(checkout)
    files = json.loads(subprocess.run(command, cwd=folder, env=environment, input=reply, capture_output=True).stdout)
    sound = {own["path"] for own in files["files"] if own["status"] == "applied" or own["reason"] == "other_file"}
    return [case for case in cases if case["path"] in sound]


def _staged(work: str, command: Sequence[str], folder: Path, edit: str, checkout: Path | None = None) -> Row:
    runs = []
    for _ in range(3):
        runs.append(run(command, folder, checkout=checkout, edit=edit))
        _reset(folder)
    seconds, working = (min(side) for side in islice(zip(*runs), 2))
    target = None if work.startswith(" ") else 1.5
    return Row(work, seconds, "s", target, detail=f"best of {len(runs)}; processor {working:.2f} s")


def replies(cases: Sequence[Case], beside: Path | None = None) -> Iterator[Row]:
    """Of snippets from all over the cases, and of those for short files, where the merges count for little."""
    every = [case for case in cases if _changes(case) and "```" not in case["snippet"]]
    short = [case for case in every if case["original"].count("\n") <= _SHORT]
    command = [*_COMMAND, "--stage", *_NO_MODEL]
    for kind, among in (("short files", short), ("files", every)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            chosen = _committed(_spread(among, _FILES_IN_REPLY * 3 // 2), folder)
            for checkout in dict.fromkeys([None, beside]):
                chosen = _applying(chosen, folder, checkout)
            chosen = _spread(chosen, _FILES_IN_REPLY)
            reply, diff = _reply(chosen), "".join(map(_diff, chosen))
            lines = median(case["original"].count("\n") for case in chosen)
            yield _staged(
                f"reply with --stage, {len(chosen)} {kind} (median {lines:.0f} lines)", command, folder, reply
            )
            if beside:
                yield _staged(f"  by {beside.name}", command, folder, reply, beside)
            yield _staged("the same as one diff", command, folder, diff)
            yield _staged("  by git apply --index", ["git", "apply", "--index"], folder, diff)


def hook(workload: Workload) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, edits = Path(name), [*workload.long, *workload.medium, *workload.short]
        _git(folder, "init")
        for side in ("original", "expected"):
            _git(folder, "commit", "--allow-empty", "--no-verify", "--message", "Start")
            for number in range(_FILES_IN_COMMIT):
                case = edits[number % len(edits)]
                (folder / f"{number}{Path(case['path']).suffix}").write_bytes(case[side].encode())
            _git(folder, "add", "--all")
        pairs = [(run([*_COMMAND, "check"], folder), run(_TYPER, folder)) for _ in range(12)][1:]
        checks, imports = map(list, zip(*pairs))
        yield _against_typer(f"check, {_FILES_IN_COMMIT} staged files", checks, imports, 4)


def cold_start(workload: Workload, model: str, *, on_gpu: bool) -> Iterator[Row]:
    first_pass = (
        "import os, applier.cli.apply; from applier.model.decoder import load\n"
        f"runtime = load({model!r})\n"
        "with runtime.running(): runtime.new_cache().feed([[1]])\n"
        "os._exit(0)"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scripts = (first_pass, "import os, mlx_lm; os._exit(0)")
        pairs = [[run([sys.executable, "-c", script], folder).seconds for script in scripts] for _ in range(4)][1:]
        own, imports = map(median, zip(*pairs))
        detail = f"{own:.2f} s - {imports:.2f} s, median of {len(pairs)}"
        yield Row("cold start to the first pass - import mlx_lm", own - imports, "s", 1.5, detail=detail)
        if not on_gpu:
            flags = ["--dry-run", "--engine", "model", "--model", model]
            peak = max(run([*_saved(case, folder), *flags], folder).peak for case in workload.long[:3])
            yield Row("--engine model, peak memory of the process", peak / 1e9, "GB", 1.5, detail="most of 3 edits")
