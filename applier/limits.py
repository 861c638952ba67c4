"""The largest job that is taken on. Each limit is checked before the work that it bounds."""

from applier.errors import Reason, Refused

FILE_BYTES = 8_000_000
FILE_LINES = 200_000
SNIPPET_BYTES = 2_000_000  # a whole reply too
SNIPPET_LINES = 20_000
HUNKS = 500


def check(count: int, most: int, what: str, unit: str, remedy: str) -> None:
    if count > most:
        raise Refused(Reason.LIMIT, f"{what} has more than {most:,} {unit}", remedy=remedy)


def check_file_size(size: int, name: str) -> None:
    check(size, FILE_BYTES, name, "bytes", "Edit it another way")


def check_snippet_size(size: int) -> None:
    check(size, SNIPPET_BYTES, "the snippet", "bytes", "Send it in parts")


def check_file(text: str, name: str) -> None:
    check_file_size(len(text), name)
    check(_line_count(text), FILE_LINES, name, "lines", "Edit it another way")
    _check_not_binary(text, name)


def check_snippet(text: str) -> None:
    check_snippet_size(len(text))
    check(_line_count(text), SNIPPET_LINES, "the snippet", "lines", "Send it in parts")
    _check_not_binary(text, "the snippet")


def _line_count(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _check_not_binary(text: str, what: str) -> None:
    if "\0" in text:
        raise binary(what)


def binary(what: str) -> Refused:
    problem = f"{what} is binary, or UTF-16 with no byte order mark"
    return Refused(Reason.ENCODING, problem, remedy="Only text can be merged")
