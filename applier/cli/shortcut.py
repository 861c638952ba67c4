"""Reads the plainest command lines without Typer, whose import takes longer than a merge."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

COMMANDS = ("apply", "restore", "check", "undo", "serve", "mcp", "pull", "doctor")
_SWITCHES = {"--dry-run": "dry_run", "--json": "as_json", "--stage": "stage", "--stats": "stats", "--create": "create"}
_TEXTS = ("--instruction", "--engine", "--base", "--test")
_VALUES: dict[str, Callable[[str], object]] = {**dict.fromkeys(_TEXTS, str), "--output": Path}


def plain_apply(arguments: list[str]) -> dict[str, Any] | None:
    """The arguments of `apply`. None for anything else, errors included: Typer has the last word on those."""
    given: dict[str, Any] = {}
    words, remaining = [], iter(arguments)
    for argument in remaining:
        flag, has_value, value = argument.partition("=")
        if argument in _SWITCHES:
            given[_SWITCHES[argument]] = True
        elif flag in _VALUES:
            if not (value := value if has_value else next(remaining, "")):
                return None
            given[flag[2:]] = _VALUES[flag](value)
        elif argument.startswith("-") and argument != "-":
            return None
        else:
            words.append(argument)
    if len(words) > 2 or "" in words or (arguments and arguments[0] in COMMANDS):
        return None
    return given | {name: kind(word) for (name, kind), word in zip((("file", Path), ("snippet", str)), words)}


def plain_hook(arguments: list[str]) -> dict[str, Any] | None:
    """The arguments of `check` or `restore`, as a hook passes them."""
    files = [word for word in arguments[1:] if word != "--staged"]
    if arguments[:1] not in (["check"], ["restore"]) or any(not word or word.startswith("-") for word in files):
        return None
    return {"files": list(map(Path, files)), "staged": "--staged" in arguments}
