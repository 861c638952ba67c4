"""Tells a hook's file names from its options. pre-commit puts no `--` between them."""

import os

from applier.patterns import lazy

_OPTION = lazy(r"(?s)-h|--[a-z-]*(?:=.*)?")


def with_files_marked(arguments: list[str]) -> list[str]:
    """`check --base main -x.py` becomes `check --base main ./-x.py`."""
    if arguments[:1] not in (["check"], ["restore"]) or not any(word.startswith("-") for word in arguments):
        return arguments
    # pre-commit ends the line with files that exist, each once. Only there can `--staged` be a file's name.
    passed: set[str] = set()
    for word in reversed(arguments[1:]) if os.environ.get("PRE_COMMIT") else ():
        if word in passed or not os.path.lexists(word):
            break
        passed.add(word)
    first = len(arguments) - len(passed)
    return [
        f"./{word}" if word[:1] == "-" and (at >= first or (not _OPTION.fullmatch(word) and os.path.lexists(word)))
        else word
        for at, word in enumerate(arguments)
    ]  # fmt: skip
