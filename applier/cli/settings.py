"""Defaults for flags, from `APPLY_EDIT_*` and then from `[tool.apply-edit]` in the nearest pyproject.toml."""

import os
import tomllib
from pathlib import Path
from typing import Any

from applier.errors import InputError
from applier.worktree.textfile import read_bytes

SETTINGS: dict[str, type] = {
    "engine": str,
    "model": str,
    "profile": str,
    "guide": bool,
    "strategy": str,
    "lookahead": int,
    "prefill_step_size": int,
    "max_tokens": int,
    "batch_size": int,
    "temperature": float,
    "top_p": float,
    "min_p": float,
    "repetition_penalty": float,
    "seed": int,
    "beam_width": int,
}
_BOOLEANS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def resolve(flags: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The settings that are given anywhere. A flag that was not passed is None."""
    environment = {name: text for name in SETTINGS if (text := os.environ.get(f"APPLY_EDIT_{name.upper()}"))}
    given = {name: _parsed(name, value) for name, value in (_from_project(folder) | environment).items()}
    return given | {name: flags[name] for name in SETTINGS if flags.get(name) is not None}


def _parsed(name: str, value: object) -> object:
    try:
        return _BOOLEANS[str(value).lower()] if SETTINGS[name] is bool else SETTINGS[name](str(value))
    except (KeyError, ValueError):
        raise InputError(f"the setting {name} cannot be {value!r}") from None


def _from_project(folder: Path) -> dict[str, object]:
    for parent in (folder, *folder.parents):
        file = parent / "pyproject.toml"
        if os.path.isfile(file) and b"apply-edit" in (data := read_bytes(file)):
            try:
                table = tomllib.loads(data.decode("utf-8-sig")).get("tool", {}).get("apply-edit", {})
            except ValueError as error:
                raise InputError(f"cannot read {file}: {error}") from None
            if not isinstance(table, dict):
                raise InputError(f"tool.apply-edit in {file} must be a table")
            settings = {name.replace("-", "_"): value for name, value in table.items()}
            if unknown := settings.keys() - SETTINGS.keys():
                raise InputError(f"{file} has an unknown setting: {min(unknown)}")
            # A folder or file is named from the project's root, wherever the command runs.
            local = {name: parent / str(settings[name]) for name in ("model", "profile") if name in settings}
            return settings | {name: str(path) for name, path in local.items() if path.exists()}
        if os.path.exists(parent / ".git"):
            break
    return {}
