"""What the model does with the edits that structure refuses or is unsure of, and what that costs.

usage: python -m bench.doubts CASES... [--folds N...] [--model-url URL] [--processes]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from multiprocessing import Pool
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import NamedTuple

from applier import DecodeOptions, Decoder, Refused, Stats
from applier.align.decide import THRESHOLDS
from applier.merge import Engine, Policy, merged_text
from applier.syntax.tokens import forget_lines
from bench.casefiles import Case, read_cases
from bench.judge import is_right, judge, summary
from bench.oracle import answer, doubts_of
from training.fit.sets import FOLDS, fold_of

_SMALLEST = {"path": "a.py", "original": "a = 1\nb = 2\n", "snippet": "a = 1\nb = 3\n", "instruction": None}


class Trial(NamedTuple):
    text: str | None
    confidence: float
    stats: Stats


def trial(case: Case, engine: Engine = "structure", decoder: Decoder | None = None) -> Trial:
    stats, policy = Stats(), Policy(decoder or Decoder(), engine)
    forget_lines()
    try:
        merged = merged_text(case["original"], case["snippet"], case["path"], case["instruction"], policy, stats)
    except Refused:
        return Trial(None, 0.0, stats)
    return Trial(merged.text, merged.confidence, stats)


def _kind(case: Case, own: Trial) -> str:
    outcome = judge(case, own.text)
    return "refused" if own.text is None else "right" if is_right(outcome) else "wrong"


def _is_candidate(case: Case) -> bool:
    return is_right(judge(case, answer(case, *doubts_of(case)).text))


def _process(case: Case, *options: str) -> tuple[float, int]:
    """The seconds and the peak bytes of a whole command."""
    with tempfile.TemporaryDirectory() as folder:
        file, snippet = Path(folder, Path(case["path"]).name), Path(folder, ".snippet")
        file.write_bytes(case["original"].encode())
        snippet.write_bytes(case["snippet"].encode())
        told = [f"--instruction={case['instruction']}"] if case["instruction"] else []
        line = [
            str(Path(sys.executable).with_name("apply-edit")),
            str(file),
            str(snippet),
            "--dry-run",
            *told,
            *options,
        ]
        started = perf_counter()
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 1:
        raise SystemExit(f"the command failed on {case.get('id')}")
    return perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _spread(seconds: list[float]) -> str:
    cuts = (median(seconds), quantiles(seconds, n=10, method="inclusive")[-1], max(seconds))
    return "median {:.3f} s, nine in ten within {:.3f} s, longest {:.3f} s".format(*cuts)


def _compare(cases: list[Case], before: list[Trial], after: list[Trial]) -> None:
    for name, trials in (("structure", before), ("auto", after)):
        print(f"{name:10}{summary([judge(case, own.text) for case, own in zip(cases, trials)])}")
    moves = [(case, _kind(case, old), _kind(case, new)) for case, old, new in zip(cases, before, after)]
    for (old, new), count in sorted(Counter(move[1:] for move in moves if move[1] != move[2]).items()):
        print(f"{count:5} {old} became {new}")
    gained = [case for case, old, new in moves if new == "right" != old]
    print(f"{sum(not _is_candidate(case) for case in gained):5} of the right ones gained were not among the candidates")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=range(FOLDS), help="only the files of these folds")
    parser.add_argument("--model", help="in place of the default")
    parser.add_argument("--model-url", help="also merge through this server, and count where it differs")
    parser.add_argument("--processes", action="store_true", help="also time each as a whole command")
    arguments = parser.parse_args()
    cases = [case for place in arguments.cases for case in read_cases(place) if fold_of(case) in arguments.folds]
    with Pool() as pool:
        before = pool.map(trial, cases, chunksize=4)
    decoder, options = (
        Decoder(DecodeOptions(model=arguments.model)),
        ["--model", arguments.model] * bool(arguments.model),
    )
    decoder.warm_up()
    trusted = THRESHOLDS["trusted"]
    after = [own if own.confidence >= trusted else trial(case, "auto", decoder) for case, own in zip(cases, before)]
    _compare(cases, before, after)
    asked = [(case, own) for case, own in zip(cases, after) if own.stats.strategy]
    print(f"{len(asked):5} reached the model, warm: {_spread([own.stats.seconds for _, own in asked])}")
    decoding = [own.stats.prompt_seconds + own.stats.decode_seconds for _, own in asked]
    print(f"{'':5} of that, decoding: {_spread(decoding)}")
    if arguments.model_url:
        server = Decoder(DecodeOptions(model_url=arguments.model_url))
        others = [(case, own, trial(case, "auto", server)) for case, own in asked]
        differing = [
            (case["id"], own.confidence, other.confidence) for case, own, other in others if own.text != other.text
        ]
        gap = max(abs(own.confidence - other.confidence) for _, own, other in others if own.text == other.text)
        print(f"{len(differing):5} differ on the server {differing}; elsewhere confidences are within {gap:.3f}")
    if arguments.processes:
        least = median(_process(_SMALLEST, "--engine", "model", *options)[0] for _ in range(3))
        seconds, peaks = zip(*(_process(case, *options) for case, _ in asked))
        print(f"whole commands: {_spread(list(seconds))}; at most {max(peaks) / 1e9:.2f} GB")
        print(f"the longest is {max(seconds) / least:.1f} times the smallest job, of {least:.1f} s")


if __name__ == "__main__":
    main()
