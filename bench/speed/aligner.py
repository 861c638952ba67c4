"""Merges that need no model, in this process."""

from collections.abc import Iterator
from operator import truediv
from statistics import median, quantiles
from time import perf_counter

from applier.syntax.tokens import forget_lines
from bench.casefiles import Case
from bench.speed.processes import longest_file
from bench.speed.rows import Row
from bench.speed.workload import Workload, merges_alone


def _seconds(case: Case) -> float:
    """The best of three, since a shared machine only ever adds time. Each is as if the file had never been seen."""
    times = []
    for _ in range(3):
        forget_lines()
        started = perf_counter()
        if not merges_alone(case):
            raise SystemExit(f"wrong merge of {case['id']}")
        times.append(perf_counter() - started)
    return min(times)


def in_process(workload: Workload) -> Iterator[Row]:
    times = [_seconds(case) * 1000 for case in workload.long]
    detail = f"median of {len(times)}; nine in ten within {quantiles(times, n=10)[-1]:.0f} ms"
    yield Row("1,000 lines, in process", median(times), "ms", 25, detail=detail)
    pairs = [[workload.lengthened(case, lines) for lines in (5000, 50000)] for case in workload.short[:8]]
    pairs = [pair for pair in pairs if all(map(merges_alone, pair))]  # the added code can make an edit ambiguous
    shorter, longer = zip(*([_seconds(case) for case in pair] for pair in pairs))
    lines = median(pair[1]["original"].count("\n") for pair in pairs)
    yield Row("50,000 lines, in process", median(longer), "s", 1, detail=f"median of {len(pairs)}, {lines:.0f} lines")
    yield longest_file(pairs[0][1])
    yield Row("50,000 lines / 5,000 lines", median(map(truediv, longer, shorter)), "x", 12)
