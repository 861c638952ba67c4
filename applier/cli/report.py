"""What the user sees. Standard output holds the diff or the JSON, and nothing else."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TextIO

from applier.errors import ApplyEditError, Reason, Refused
from applier.merged import Note
from applier.patterns import lazy
from applier.worktree.results import FileResult, as_json, one_line

if TYPE_CHECKING:
    from applier.model.stats import Stats
    from applier.reply.routing import Skipped

REFUSED, USAGE, BUG, INTERRUPTED = 1, 2, 3, 130
_EXIT_CODES = {"unchanged": 0, "applied": 0, "refused": REFUSED, "error": USAGE}  # the last that any file has counts
_JSON_STATS = ("forward_passes", "prompt_tokens", "generated_tokens", "drafted", "accepted", "strategy", "seconds")
_NO_GUESSES = ("unreviewed", "declined")  # kinds of note
_COLOURS = {"+": "32", "-": "31", "@": "36"}
_CONTROL = lazy(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # and those that reorder a line


def printable(text: str) -> str:
    """Control characters from a user's files must not act on the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(message: str) -> None:
    aside(f"apply-edit: {printable(message)}\n")


def aside(text: str) -> None:
    """On standard error. That nobody reads it is no reason to stop."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        _silence(sys.stderr)


def print_line(text: str) -> None:
    _write(f"{printable(text)}\n".encode(sys.stdout.encoding, errors="backslashreplace"))


def _print_diff(result: FileResult) -> None:
    if not sys.stdout.isatty():
        _write(result.patch)
        return
    lines, in_header = [], True
    for line in printable(result.diff_to_read).split("\n")[:-1]:
        in_header = in_header and not line.startswith("@@")
        colour = None if os.environ.get("NO_COLOR") else "1" if in_header else _COLOURS.get(line[:1])
        lines.append(f"\x1b[{colour}m{line}\x1b[0m\n" if colour else f"{line}\n")
    _write("".join(lines).encode(sys.stdout.encoding, errors="backslashreplace"))


def _write(data: bytes) -> None:
    """A reader that has left must not change the exit code, which says whether the file was written."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:
        _silence(sys.stdout)
    except OSError as error:  # half a patch in a file must not pass for a whole one
        _silence(sys.stdout)
        say(f"the work is done, but its output is cut short: {error.strerror}")
        raise SystemExit(USAGE) from None


def _silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python fails again flushing at exit


def report(
    results: Sequence[FileResult],
    *,
    as_json: bool,
    stats: "Stats | None" = None,
    skipped: "Sequence[Skipped]" = (),
    unchanged: str | None = None,
    named: bool = False,
    can_pick: bool = False,
    test: dict[str, Any] | None = None,
) -> int:
    """Returns the exit code."""
    status = max((result.status for result in results), key=list(_EXIT_CODES).index, default="unchanged")
    if as_json:
        print_json(_answer(status, results, stats, skipped) | ({"test": test} if test else {}))
        return _EXIT_CODES[status]
    held = [own for own in results if isinstance(own.error, Refused) and own.error.reason is Reason.OTHER_FILE]
    named = named or len(results) > 1
    for result in (own for own in results if own not in held):
        if result.error:
            alike = [other for other in results if other.error is result.error]  # a failed test is all files' failure
            if result is alike[0]:
                name = ", ".join(other.name or "" for other in alike)
                _say_why(result.error, name, named=named, can_pick=can_pick)
        elif result.status == "applied":
            _print_diff(result)
        elif unchanged and not is_declined(result):
            say(f"{result.name} is unchanged: {unchanged}")
        for note in result.notes:
            aside(printable(f"{f'{result.name}: ' * named}{worded(note)}\n"))
    if held:
        say(f"all files change or none, so these were not written either: {', '.join(own.name or '' for own in held)}")
    for own in skipped:
        say(f"skipped line {own.line}: {own.what}")
    return _EXIT_CODES[status]


def worded(note: Note) -> str:
    return f"{note.kind if note.kind in _NO_GUESSES else 'guessed'}: {note.message}"


def is_declined(result: FileResult) -> bool:
    """In whole or in part."""
    return any(note.kind == "declined" for note in result.notes)


def report_failure(error: ApplyEditError, *, as_json: bool) -> int:
    return report([FileResult(None, error=error)], as_json=as_json)


def print_json(answer: dict[str, Any]) -> None:
    import json

    _write(f"{json.dumps(answer)}\n".encode())


def _answer(
    status: str, results: Sequence[FileResult], stats: "Stats | None", skipped: "Sequence[Skipped]"
) -> dict[str, Any]:
    from dataclasses import asdict

    from applier.model.stats import Stats

    counts = {name: getattr(stats or Stats(), name) for name in _JSON_STATS}
    answer = {"status": status, "files": list(map(as_json, results)), "stats": counts}
    return answer | ({"skipped": list(map(asdict, skipped))} if skipped else {})


def _say_why(error: ApplyEditError, name: str | None, *, named: bool, can_pick: bool) -> None:
    prefix = f"{name}: " if named and name else ""
    if not isinstance(error, Refused):
        say(prefix + one_line(error))
        return
    say(f"{prefix}refused ({error.reason}): {one_line(error)}")
    for candidate in error.candidates:
        aside(printable(f"  {candidate.at(name or '')}\n"))
    if can_pick and error.readings:
        from applier.cli.readings import listed

        aside("".join(f"{printable(line)}\n" for line in listed(error.readings)))


def print_stats(stats: "Stats") -> None:
    if stats.strategy is None:
        aside(f"engine       structure, {stats.seconds * 1000:.0f} ms\n")
        return
    acceptance = f"{stats.accepted / stats.drafted:.0%}" if stats.drafted else "-"
    seconds = stats.prompt_seconds + stats.decode_seconds
    lines = [
        f"engine       model ({stats.strategy}), {stats.seconds:.2f} s",
        f"tokens       {stats.prompt_tokens} of prompt and {stats.generated_tokens} generated, in {seconds:.2f} s",
        f"speed        {stats.generated_tokens / max(seconds, 1e-9):.0f} generated tokens/s, prompt time included",
        f"passes       {stats.forward_passes} after the prompt",
        f"acceptance   {acceptance} ({stats.accepted} of {stats.drafted} drafted)",
        f"peak memory  {stats.peak_memory / 1e9:.2f} GB",
        *(f"fallback     {fallback}" for fallback in stats.fallbacks),
    ]
    aside("\n".join([*lines, ""]))


class Progress:
    """One line on a terminal while something slow works."""

    def __init__(self) -> None:
        self._shown = self._streams = False

    def update(self, tokens: int) -> None:
        """The first call comes before the model is loaded, which takes seconds."""
        if not self._streams:
            self.show(f"decoding: {tokens} tokens" if tokens and self._shown else "running the model")

    def stream(self, text: str) -> None:
        """The model's text, which takes the line's place."""
        self.clear()
        self._streams = True
        aside(printable(text))

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            aside(f"\r{text}\x1b[K")
            self._shown = True

    def clear(self) -> None:
        if self._shown:
            aside("\r\x1b[K")
        self._shown = False
