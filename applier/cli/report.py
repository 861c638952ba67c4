"""What the user sees. Standard output holds the diff or the JSON, and nothing else."""

import json
import os
import re
import sys
from dataclasses import asdict
from typing import Any

from applier.errors import ApplyEditError, Refused
from applier.model.stats import Stats

REFUSED, USAGE, BUG, INTERRUPTED = 1, 2, 3, 130
_JSON_STATS = ("forward_passes", "prompt_tokens", "generated_tokens", "drafted", "accepted", "strategy", "seconds")
_COLOURS = {"+": "32", "-": "31", "@": "36"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Control characters from a user's files must not act on the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(message: str) -> None:
    print(f"apply-edit: {printable(message)}", file=sys.stderr)


def print_diff(text: str, data: bytes) -> None:
    if not sys.stdout.isatty():
        _write(data)
        return
    lines = []
    for number, line in enumerate(printable(text).split("\n")[:-1]):
        colour = None if os.environ.get("NO_COLOR") else "1" if number < 3 else _COLOURS.get(line[:1])
        lines.append(f"\x1b[{colour}m{line}\x1b[0m\n" if colour else f"{line}\n")
    _write("".join(lines).encode(sys.stdout.encoding, errors="backslashreplace"))


def _write(data: bytes) -> None:
    """A reader that has left must not change the exit code, which says whether the file was written."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again flushing at exit


def print_json(status: str, path: str | None, stats: Stats, **details: Any) -> None:
    empty: dict[str, Any] = {"engine": None, "diff": "", "reason": None, "message": None, "candidates": []}
    files = [{"path": path, "status": status, **empty, **details}]
    counts = {name: getattr(stats, name) for name in _JSON_STATS}
    _write(f"{json.dumps({'status': status, 'files': files, 'stats': counts})}\n".encode())


def report_failure(
    error: ApplyEditError, *, as_json: bool, path: str | None = None, stats: Stats | None = None
) -> None:
    message, stats = " ".join(str(error).split("\n")), stats or Stats()
    if not isinstance(error, Refused):
        print_json("error", path, stats, message=message) if as_json else say(message)
    elif as_json:
        candidates = [asdict(candidate) for candidate in error.candidates]
        engine = "model" if stats.strategy else "structure"
        print_json("refused", path, stats, engine=engine, reason=error.reason, message=message, candidates=candidates)
    else:
        say(f"refused ({error.reason}): {message}")
        for candidate in error.candidates:
            scope = f" (in {candidate.scope})" if candidate.scope else ""
            print(printable(f"  {path}:{candidate.line}{scope}: {candidate.text}"), file=sys.stderr)


def print_stats(stats: Stats) -> None:
    if stats.strategy is None:
        print(f"engine       structure, {stats.seconds * 1000:.0f} ms", file=sys.stderr)
        return
    acceptance = f"{stats.accepted / stats.drafted:.0%}" if stats.drafted else "-"
    lines = [
        f"engine       model ({stats.strategy}), {stats.seconds:.2f} s",
        f"prompt       {stats.prompt_tokens} tokens, {_rate(stats.prompt_tokens, stats.prompt_seconds)}",
        f"generated    {stats.generated_tokens} tokens, {_rate(stats.generated_tokens, stats.decode_seconds)}",
        f"passes       {stats.forward_passes} after the prompt",
        f"acceptance   {acceptance} ({stats.accepted} of {stats.drafted} drafted)",
        f"peak memory  {stats.peak_memory / 1e9:.2f} GB",
        *(f"fallback     {fallback}" for fallback in stats.fallbacks),
    ]
    print("\n".join(lines), file=sys.stderr)


def _rate(tokens: int, seconds: float) -> str:
    return f"{tokens / max(seconds, 1e-9):.0f}/s"


class Progress:
    """One line on a terminal while the model works."""

    def __init__(self) -> None:
        self._shown = False

    def update(self, tokens: int) -> None:
        if sys.stderr.isatty():
            print(
                f"\rdecoding: {tokens} tokens" if tokens else "\rrunning the model",
                end="\x1b[K",
                file=sys.stderr,
                flush=True,
            )
            self._shown = True

    def clear(self) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
