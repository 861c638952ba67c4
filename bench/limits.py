"""Times the command on jobs past each limit, and on awkward ones below them, with its memory capped at 2 GB.

python -m bench.limits
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from applier import limits

_KEEP = "# ... existing code ...\n"
_CAP = 2 << 30


class Job(NamedTuple):
    path: str
    original: str
    snippet: str
    engine: str = "structure"


class Run(NamedTuple):
    code: int
    seconds: float
    megabytes: int
    errors: str


def _steps(numbers: Iterable[int], added: str = "", between: str = "") -> str:
    return between.join(f"def step_{own}(job):\n    load(job, {own})\n{added}    return job\n\n\n" for own in numbers)


def _values(count: int, name: str = "a") -> str:
    return "".join(f"{name}_{own} = {own}\n" for own in range(count))


def _stairs(depth: int) -> str:
    return "".join(f"{' ' * own}key_{own}:\n" for own in range(depth))


def _hunks(lines: int, every: int) -> Job:
    return Job("a.py", _steps(range(lines // 5)), _steps(range(0, lines // 5, every), "    check(job)\n", _KEEP))


PAST: dict[str, Callable[[], Job]] = {
    "file bytes": lambda: Job("a.py", "#" * (limits.FILE_BYTES + 1), "a = 1\n"),
    "file lines": lambda: Job("a.py", _values(limits.FILE_LINES + 1), "a_1 = 0\n"),
    "snippet bytes": lambda: Job("a.py", "a = 1\n", "#" * (limits.SNIPPET_BYTES + 1)),
    "snippet lines": lambda: Job("a.py", "a = 1\n", _values(limits.SNIPPET_LINES + 1)),
    "hunks": lambda: _hunks(50_000, 10_000 // (limits.HUNKS + 1)),
    "levels": lambda: Job("a.yaml", _stairs(limits.LEVELS + 1), "key_0:\n more: 1\n"),
    "pairs": lambda: Job("a.py", _values(50_000), _values(limits.PAIRS // 50_000 + 1, "b")),
    "model's context": lambda: Job("a.py", _values(2000), _values(2000).replace("0\n", "0.5\n"), "model"),
    "binary": lambda: Job("a.py", "a = 1\n\0" * 1_000_000, "a = 1\n"),
}

# By the file's lines.
BELOW: dict[str, Callable[[int], Job]] = {
    "one hunk": lambda lines: _hunks(lines, lines),
    "a hunk every 100 lines": lambda lines: _hunks(lines, 20),
    "identical lines, one place": lambda lines: Job("a.py", "x = 1\n" * lines + "end()\n", "x = 1\ny = 2\nend()\n"),
    "identical lines, any place": lambda lines: Job("a.py", "x = 1\n" * lines, f"{_KEEP}x = 1\ny = 2\nx = 1\n{_KEEP}"),
    "identical lines, long snippet": lambda lines: Job("a.py", "x = 1\n" * lines, ("x = 1\n" * (lines // 100)).join(
        [_KEEP, "y = 2\n", _KEEP])),
    "a fifth restated": lambda lines: Job("a.py", _steps(range(lines // 5)), _steps(range(lines // 25)).replace(
        "00)\n", "00)\n    check(job)\n")),
    "new definitions": lambda lines: Job("a.py", _steps(range(lines // 5)), _KEEP + _steps([1]) + "".join(
        f"def new_{own}():\n    pass\n\n\n" for own in range(lines // 100)) + _KEEP),
    "one long line": lambda lines: Job("a.js", f"let a = 1;\n{'f(a, b); ' * lines}\nlet z = 2;\n", "let z = 3;\n"),
    "deep YAML": lambda lines: Job("a.yaml", f"{_stairs(lines // 100)}last: 1\n", f"{_KEEP}last: 2\n"),
}  # fmt: skip


def run(job: Job) -> Run:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        for name, text in ((job.path, job.original), ("snippet", job.snippet)):
            Path(folder, name).write_bytes(text.encode())
        line = [
            str(Path(sys.executable).with_name("apply-edit")),
            job.path,
            "snippet",
            "--dry-run",
            f"--engine={job.engine}",
        ]
        started = time.perf_counter()
        with subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=_cap) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        errors.seek(0)
        return Run(os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss // 1000, errors.read())


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_CAP, _CAP))


def main() -> None:
    for name, shape in BELOW.items():  # first, since a child's peak starts at this process's size
        runs = [run(shape(lines)) for lines in (5_000, 50_000, 199_000)[: 3 if name.startswith("one h") else 2]]
        print(f"{name:30}", *(f"{own.seconds:5.1f} s {own.megabytes:4} MB, exit {own.code} " for own in runs))
    for name, job in PAST.items():
        done = run(job())
        print(f"{name:30} {done.seconds:5.1f} s, exit {done.code}", done.errors.partition(". ")[0])


if __name__ == "__main__":
    main()
