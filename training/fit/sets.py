"""The cases that the weights are fitted to, and how much each counts."""

import subprocess
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from bench.casefiles import Case, is_lazy, read_cases

FOLDS = 5
REAL = "real"
_WRAPPED = 0.25  # the answers to snippets in stray quotes often keep a stray escape, so their misses say less
_PROJECT = Path(__file__).parents[2]


class CaseSet(NamedTuple):
    weight: float
    source: str  # the module and arguments that print it, or a folder of the project
    every: int = 1
    again: int = 0  # each Nth case also counts as sent to its own result, where it must change nothing
    calibrates: float = 0  # its weight in the fit of the confidence


SETS = {
    REAL: CaseSet(8, "bench.real", again=1, calibrates=1),
    "agents": CaseSet(6, "training/cases", again=1, calibrates=0.05),
    "commits": CaseSet(2, "bench.commits study --per-repository 40"),
    "careless": CaseSet(1, "bench.commits study --careless --per-repository 60", again=4),
    "enough": CaseSet(1, "bench.edits study enough", every=2),
    "thin": CaseSet(1.5, "bench.edits study thin"),
    "unrelated": CaseSet(3, "bench.edits study unrelated"),
    "tests": CaseSet(15, "tests/cases", again=1),
}


def cases_of(name: str, folder: Path, clones: Path | None = None) -> list[Case]:
    """A set is made on first use, and kept in the folder."""
    command, every = SETS[name].source, SETS[name].every
    file = folder / f"{name}.jsonl" if command.startswith("bench.") else _PROJECT / command
    if not file.exists():
        print(f"making {file}", file=sys.stderr)
        options = ["--clones", str(clones.resolve())] if clones and not command.startswith("bench.edits") else []
        arguments = [sys.executable, "-m", *command.split(), *options]
        printed = subprocess.run(arguments, cwd=_PROJECT, stdout=subprocess.PIPE, check=True).stdout
        folder.mkdir(parents=True, exist_ok=True)
        file.write_bytes(printed)
    return list(filter(is_lazy, list(read_cases(file))[::every]))


def sent_again(name: str, cases: list[Case]) -> list[Case]:
    step = SETS[name].again
    done = (case for case in (cases[::step] if step else ()) if case["expected"] is not None)
    return [case | {"original": case["expected"], "also_ok": [], "may_refuse": True} for case in done]


def is_wrapped(case: Case) -> bool:
    return "stray-quotes" in case.get("tags", ())


def calibration_weight(name: str, case: Case) -> float:
    return SETS[name].calibrates * (_WRAPPED if is_wrapped(case) else 1)


def fold_of(case: Case) -> int:
    """By the file's name, since the edits of one file are much alike."""
    return zlib.crc32(case["path"].encode()[::-1]) % FOLDS
