"""`--test CMD`: runs the command after the write, and undoes the edit if it fails."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from applier.cli import report
from applier.errors import ApplyEditError, InputError, Reason, Refused
from applier.text import valid_unicode
from applier.worktree.change import Change
from applier.worktree.journal import Entry
from applier.worktree.results import FileResult
from applier.worktree.tested import OnTrial

_MOST_IN_JSON, _MOST_SHOWN = 8_000, 200_000  # bytes of output
_GRACE = 2  # seconds for an interrupted command to clean up
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")
_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Outcome(NamedTuple):
    """As the JSON has it, under `test`."""

    command: str
    exit_code: int
    output: str


def tested(
    command: str, results: list[FileResult], entry: Entry | None, *, as_json: bool
) -> tuple[list[FileResult], dict[str, Any]]:
    """With no entry nothing was written. The command runs all the same, so that success always means that it passed."""
    edit = OnTrial(entry, Path.cwd(), report.say) if entry else None
    with _on_signals(lambda *_: None):  # a second Ctrl-C must not cut the way back short
        try:
            with _on_signals(signal.default_int_handler):
                outcome = _run(command, _MOST_IN_JSON if as_json else _MOST_SHOWN)
        except KeyboardInterrupt:
            report.say(str(_undone(edit, "the test was interrupted", "Run the command again")))
            raise
        if not outcome.exit_code:
            return _as_they_stand(results, edit.keep() if edit else []), outcome._asdict()
        error = _undone(edit, f"the test failed with exit code {outcome.exit_code}", "Read its output")
    if outcome.output and not as_json:
        report.aside(report.printable(outcome.output.removesuffix("\n") + "\n"))
    failed = [
        FileResult(result.name, None, result.engine, error) if result.status == "applied" or not edit else result
        for result in results
    ]
    return failed or [FileResult(None, error=error)], outcome._asdict()


def _undone(edit: OnTrial | None, cause: str, remedy: str) -> ApplyEditError:
    if not edit:
        return Refused(Reason.TEST_FAILED, f"{cause}; the edit was there already, and stays", remedy=remedy)
    try:
        copies = ", ".join(map(str, edit.take_back()))
    except (ApplyEditError, OSError) as error:  # no refusal, which would say that nothing is written
        return InputError(f"{cause}, but the edit could not be undone: {error}")
    kept = f". What else changed in its files meanwhile is undone too, and kept in {copies}" if copies else ""
    return Refused(Reason.TEST_FAILED, f"{cause}, so the edit is undone{kept}", remedy=remedy)


def _as_they_stand(results: list[FileResult], changes: list[Change]) -> list[FileResult]:
    final = {change.path: change for change in changes}

    def updated(result: FileResult) -> FileResult:
        change = result.change and final.get(result.change.path, result.change)
        return result._replace(change=change, source=result.source and updated(result.source))

    return list(map(updated, results))


def _run(command: str, most: int) -> Outcome:
    progress = report.Progress()
    progress.show("running the test")
    try:
        with tempfile.TemporaryFile() as output:  # a pipe would stay open in a daemon that the command starts
            process = subprocess.Popen(
                command, shell=True, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
            try:
                code = process.wait()
            except KeyboardInterrupt:
                _stop(process)
                raise
            return Outcome(valid_unicode(command), code if code >= 0 else 128 - code, _ends(output, most))
    except OSError as error:
        return Outcome(valid_unicode(command), 126, f"cannot run it: {error.strerror}\n")
    finally:
        progress.clear()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """With all that it started, none of which may write once the edit is undone."""
    if sys.platform == "win32":
        process.kill()
        return
    with contextlib.suppress(OSError, subprocess.TimeoutExpired, KeyboardInterrupt):
        os.killpg(process.pid, signal.SIGINT)
        process.wait(_GRACE)
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _ends(output: IO[bytes], most: int) -> str:
    """A compiler's first error is at the start, and a test runner's summary at the end."""
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    data = output.read(most if size <= most else most // 4)
    if size > most:
        output.seek(size - most + len(data))
        data += f"\n[{size - most} bytes left out]\n".encode() + output.read(most - len(data))
    return _COLOURS.sub("", data.decode(errors="replace"))


@contextlib.contextmanager
def _on_signals(handler: Callable[..., Any]) -> Iterator[None]:
    """Those that are ignored, as under nohup, stay so."""
    heeded = [number for number in _ENDINGS if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
