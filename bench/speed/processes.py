"""Whole processes, against the import of a library that each could not do without."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

from bench.casefiles import Case
from bench.speed.rows import Row
from bench.speed.workload import Workload

_COMMAND = (sys.executable, "-c", "from applier.cli.main import main; main()")  # what the installed script runs
_TYPER = (sys.executable, "-c", "import typer")
_FILES_IN_COMMIT = 200


def run(command: Sequence[str], folder: Path) -> tuple[float, int]:
    """Seconds, and peak memory in bytes. Bytecode is kept, as after an install."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = perf_counter() - started, os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"exit code {process.returncode} from {command}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def _saved(case: Case, folder: Path) -> list[str]:
    """Writes the file and its snippet, and returns the command that merges them."""
    (file := folder / case["path"]).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(case["original"].encode())
    (folder / "snippet").write_bytes(case["snippet"].encode())
    return [
        *_COMMAND,
        case["path"],
        "snippet",
        *(["--instruction", case["instruction"]] if case["instruction"] else []),
    ]


def _against_typer(work: str, pairs: list[tuple[float, float]], most: float) -> Row:
    """Each run has an import beside it, since a shared machine's speed drifts."""
    own, typer = (median(side) * 1000 for side in zip(*pairs))
    ratio = median(seconds / baseline for seconds, baseline in pairs)
    return Row(
        f"{work} / import typer", ratio, "x", most, detail=f"{own:.0f} ms / {typer:.0f} ms, median of {len(pairs)}"
    )


def commands(workload: Workload) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _git(folder, "init")
        for case in workload.long[:6]:
            run(_saved(case, folder), folder)
        for work, flags, most in (("--dry-run", ["--dry-run"], 1.5), ("write, with undo entry", [], 2.0)):
            pairs = [
                (run([*_saved(case, folder), *flags], folder)[0], run(_TYPER, folder)[0]) for case in workload.long
            ]
            yield _against_typer(f"1,000 lines, {work}", pairs, most)
    with tempfile.TemporaryDirectory() as name:
        folder, edits = Path(name), [*workload.long, *workload.medium, *workload.short]
        _git(folder, "init")
        for side in ("original", "expected"):
            _git(folder, "commit", "--allow-empty", "--no-verify", "--message", "Start")
            for number in range(_FILES_IN_COMMIT):
                case = edits[number % len(edits)]
                (folder / f"{number}{Path(case['path']).suffix}").write_bytes(case[side].encode())
            _git(folder, "add", "--all")
        pairs = [(run([*_COMMAND, "check"], folder)[0], run(_TYPER, folder)[0]) for _ in range(12)][1:]
        yield _against_typer(f"check, {_FILES_IN_COMMIT} staged files", pairs, 4)


def longest_file(case: Case) -> Row:
    with tempfile.TemporaryDirectory() as name:
        _, peak = run([*_saved(case, Path(name)), "--dry-run"], Path(name))
    return Row("50,000 lines, peak memory of the process", peak / 1e6, "MB", 300)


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
        pairs = [[run([sys.executable, "-c", script], folder)[0] for script in scripts] for _ in range(4)][1:]
        own, imports = map(median, zip(*pairs))
        detail = f"{own:.2f} s - {imports:.2f} s, median of {len(pairs)}"
        yield Row("cold start to the first pass - import mlx_lm", own - imports, "s", 1.5, detail=detail)
        if not on_gpu:
            flags = ["--dry-run", "--engine", "model", "--model", model]
            peak = max(run([*_saved(case, folder), *flags], folder)[1] for case in workload.long[:3])
            yield Row("--engine model, peak memory of the process", peak / 1e9, "GB", 1.5, detail="most of 3 edits")
