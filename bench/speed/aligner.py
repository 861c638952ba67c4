"""Merges that need no model, in a warm process. Times are the processor's."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from operator import truediv
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from applier.diff import unified_diff
from bench.casefiles import Case
from bench.judge import is_right, judge
from bench.speed.processes import run
from bench.speed.rows import Row
from bench.speed.wholefiles import CHANGES_WITH_A_TARGET, Job, identical_lines, whole_files

_PROJECT = Path(__file__).parents[2]
_LINES = 5000


class Timed(NamedTuple):
    text: str | None
    seconds: float


@contextmanager
def _merger(checkout: Path = _PROJECT, *, fastedit: Path | None = None) -> Iterator[Callable[[Case], Timed]]:
    script = str(Path(__file__).with_name("merger.py"))
    command = [str(fastedit), "-P", script, "fastedit"] if fastedit else [sys.executable, "-P", script]
    environment, pipe = os.environ | {"PYTHONPATH": str(checkout.resolve())}, subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as process:

        def timed(case: Case) -> Timed:
            assert process.stdin and process.stdout
            print(json.dumps(case), file=process.stdin, flush=True)
            return Timed(*json.loads(process.stdout.readline()))

        yield timed


def _git_apply(case: Case) -> float:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "file").write_bytes(case["original"].encode())
        diff = unified_diff(case["original"], case["expected"], "file")
        return run(["git", "apply"], Path(name), edit=diff).processor_seconds


def _points(seconds: Sequence[float]) -> dict[str, float]:
    cuts = quantiles(seconds, n=100, method="inclusive")
    return {"median": cuts[49] * 1000, "90th": cuts[89] * 1000, "99th": cuts[98] * 1000, "most": max(seconds) * 1000}


def _row(name: str, seconds: Sequence[float], more: str = "") -> Row:
    (_, middle), *others = _points(seconds).items()
    return Row(name, middle, "ms", detail=", ".join(f"{point} {value:.0f}" for point, value in others) + more)


def real_snippets(cases: Sequence[Case], beside: Path | None, fastedit: Path | None) -> Iterator[Row]:
    """Every one, refused or not. The mergers take turns at each, since a shared machine's speed drifts."""
    with ExitStack() as stack:
        mergers = {f"{len(cases)} real snippets, median": stack.enter_context(_merger())}
        if beside:
            mergers[f"  by {beside.name}"] = stack.enter_context(_merger(beside))
        if fastedit:
            mergers["  by fastedit"] = stack.enter_context(_merger(fastedit=fastedit))
        by_length = sorted(cases, key=lambda case: -len(case["snippet"]))
        warming = list({Path(case["path"]).suffix: case for case in by_length}.values())  # loads each grammar
        rounds = [[merged(case) for merged in mergers.values()] for case in [*warming, *cases]][len(warming) :]
    columns = list(zip(*rounds))
    for name, column in zip(mergers, columns):
        outcomes = (judge(case, own.text) for case, own in zip(cases, column))
        counts = Counter("right" if is_right(own) else own if own == "refused" else "wrong" for own in outcomes)
        tally = f"; {counts['right']} right, {counts['refused']} refused, {counts['wrong']} wrong"
        yield _row(name, [own.seconds for own in column], tally)
    changing = (case for case in cases if case["expected"] not in (None, case["original"]))
    yield _row("  by git apply, a whole process", list(map(_git_apply, changing)))
    if beside:
        ours, theirs = (_points([own.seconds for own in column]) for column in columns[:2])
        for point, least in (("median", 3), ("99th", 10)):
            yield Row(f"{beside.name} / this, {point}", theirs[point] / ours[point], "x", least=least)


def repetitive_files() -> Iterator[Row]:
    """The best of three, since a shared machine only ever adds time."""
    with _merger() as merged:

        def best(job: Job) -> Timed:
            return min((merged(job._asdict()) for _ in range(3)), key=lambda own: own.seconds)

        by_change: dict[str, list[tuple[float, float, bool]]] = {}
        for (change, job), (_, shorter) in zip(whole_files(_LINES), whole_files(_LINES // 10)):
            done = best(job)
            by_change.setdefault(change, []).append((done.seconds, best(shorter).seconds, done.text == job.expected))
        for change, found in by_change.items():
            long, short, right = zip(*found)
            has_target, ratios = change in CHANGES_WITH_A_TARGET, list(map(truediv, long, short))
            detail = f"slowest of {len(long)} formats, {sum(right)} right; median {median(long):.2f}"
            yield Row(f"{_LINES:,} lines sent whole, {change}", max(long), "s", 1 * has_target, detail=detail)
            yield Row("  / a tenth of the lines", max(ratios), "x", 12 * has_target)
        done = best(identical_lines(50_000, 200))
        yield Row("200 hunks on 50,000 identical lines", done.seconds, "s", 3, detail="" if done.text else "refused")
