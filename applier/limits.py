"""The largest job that is taken on. Each limit is checked before the work that it bounds."""

from applier.errors import Reason, Refused

FILE_BYTES = 8_000_000
FILE_LINES = 200_000
SNIPPET_BYTES = 2_000_000  # a whole reply too
SNIPPET_LINES = 20_000
PATCH_BYTES = 32_000_000  # of a text with an exact format in it, which takes far less work
PATCH_LINES = 500_000
HUNKS = 1_000
LEVELS = 1_000  # of indentation
PAIRS = 100_000_000  # each new line of the snippet is compared with each distinct line of the file
ROWS_WEIGHED = 1_000_000  # each step that the aligner looks at counts the rows that it spans
_IN_PARTS = "Send the edit in parts"


def _check(count: int, most: int, what: str, unit: str, remedy: str) -> None:
    if count > most:
        raise Refused(Reason.LIMIT, f"{what} has more than {most:,} {unit}", remedy=remedy)


def check_file_size(size: int, name: str) -> None:
    _check(size, FILE_BYTES, name, "bytes", "Edit it another way")


def check_edit_size(size: int) -> None:
    _check(size, PATCH_BYTES, "the edit", "bytes", _IN_PARTS)


def check_file(text: str, name: str) -> None:
    check_file_size(len(text), name)
    _check(_line_count(text), FILE_LINES, name, "lines", "Edit it another way")
    _check_not_binary(text, name)


def check_snippet(text: str, *, is_patch: bool = False) -> None:
    _check(len(text), PATCH_BYTES if is_patch else SNIPPET_BYTES, "the snippet", "bytes", _IN_PARTS)
    _check(_line_count(text), PATCH_LINES if is_patch else SNIPPET_LINES, "the snippet", "lines", _IN_PARTS)
    _check_not_binary(text, "the snippet")


def check_search(hunks: int, pairs: int, levels: int) -> None:
    _check(hunks, HUNKS, "the snippet", "hunks", _IN_PARTS)
    _check(pairs, PAIRS, "the edit", "pairs of a new line and a line of the file to compare", _IN_PARTS)
    _check(levels, LEVELS, "the code", "levels of indentation", "Edit it another way")


class Budget:
    """The one limit that only shows during the work: a snippet with doubt at every line has ever more readings."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, rows: int) -> None:
        self._spent += rows
        _check(
            self._spent,
            ROWS_WEIGHED,
            "the snippet",
            "rows in its likely readings",
            f"{_IN_PARTS}, each with more context",
        )


def _line_count(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _check_not_binary(text: str, what: str) -> None:
    if "\0" in text:
        raise binary(what)


def binary(what: str) -> Refused:
    problem = f"{what} is binary, or UTF-16 with no byte order mark"
    return Refused(Reason.ENCODING, problem, remedy="Only text can be merged")
