"""Questions on the terminal itself, since standard input may hold the edit and standard output is the diff's."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import TextIO

from applier.cli.report import printable
from applier.cli.words import painted
from applier.errors import InputError

BOLD, YELLOW, BLUE, CYAN = "1", "33", "1;34", "36"


class Terminal:
    def __init__(self, keys: TextIO, screen: TextIO) -> None:
        self._keys, self._screen = keys, screen
        self._colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def show(self, text: str = "", style: str | None = None, end: str = "\n") -> None:
        self._write((f"\x1b[{style}m{printable(text)}\x1b[0m" if style and self._colour else printable(text)) + end)

    def show_rows(self, rows: Sequence[str]) -> None:
        self._write("".join(f"{row}\n" for row in painted(rows, colour=self._colour)))

    def ask(self, question: str, answers: Mapping[str, str]) -> str:
        """`answers` has each one's word and meaning; a word's first letter will do. The end of input is a Ctrl-C."""
        letters = {word[0]: word for word in answers}
        while True:
            self.show(f"{question} [{','.join(letters)},?]? ", BLUE, end="")
            try:
                typed = self._keys.readline()
            except (OSError, KeyboardInterrupt):
                typed = ""
            if not typed.endswith("\n"):
                self.show("\nNothing was written.")
                raise KeyboardInterrupt
            if (word := letters.get(typed.strip().lower(), typed.strip().lower())) in answers:
                return word
            for word, meaning in answers.items():
                self.show(f"{word[0]} - {meaning}")
            self.show("Ctrl-C - stop, and write nothing")

    def drop_typed(self) -> None:
        """An answer that was typed ahead is not one to a question that nobody expected."""
        if sys.platform != "win32":
            import termios

            with contextlib.suppress(termios.error):
                termios.tcflush(self._keys, termios.TCIFLUSH)

    def _write(self, text: str) -> None:
        try:
            self._screen.write(text)
            self._screen.flush()
        except OSError:  # it has hung up
            raise KeyboardInterrupt from None


@contextlib.contextmanager
def opened() -> Iterator[Terminal]:
    names = ("CONIN$", "CONOUT$") if sys.platform == "win32" else ("/dev/tty", "/dev/tty")
    with contextlib.ExitStack() as stack:
        try:
            keys = stack.enter_context(open(names[0], errors="replace"))
            screen = stack.enter_context(open(names[1], "w", errors="backslashreplace"))
        except OSError:
            problem = "--interactive needs a terminal to ask on; without one, use --dry-run and --pick"
            raise InputError(problem) from None
        yield Terminal(keys, screen)
