"""Defaults for flags, from `APPLY_EDIT_*` and then from `[tool.apply-edit]` in the nearest pyproject.toml."""

import os
from collections.abc import Callable, Container
from pathlib import Path
from typing import TYPE_CHECKING, Any

from applier.cli.report import say
from applier.errors import InputError
from applier.merge import Policy, check_policy
from applier.model.decoder import Decoder
from applier.tables import Schema, read_table
from applier.worktree.files import read_bytes
from applier.worktree.places import real

if TYPE_CHECKING:
    from applier.model.options import DecodeOptions

SETTINGS: dict[str, type] = {
    "engine": str,
    "min_confidence": float,
    "model": str,
    "model_url": str,
    "profile": str,
    "guide": bool,
    "strategy": str,
    "lookahead": int,
    "prefill_step_size": int,
    "kv_bits": int,
    "max_tokens": int,
    "token_budget": int,
    "batch_size": int,
    "temperature": float,
    "top_p": float,
    "min_p": float,
    "repetition_penalty": float,
    "seed": int,
    "beam_width": int,
}
_SCHEMA = Schema(SETTINGS, "unknown setting")


def resolve(flags: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The settings that are given anywhere. A flag that was not passed is None."""
    environment = {name: text for name in SETTINGS if (text := os.environ.get(f"APPLY_EDIT_{name.upper()}"))}
    given = _from_project(folder, environment) | _SCHEMA.checked(environment, "the environment")
    return given | {name: flags[name] for name in SETTINGS if flags.get(name) is not None}


def for_merging(
    flags: dict[str, Any], folder: Path, make: "Callable[[DecodeOptions | None], Decoder]" = Decoder
) -> Policy:
    chosen = resolve(flags, folder)
    check_policy(engine := chosen.pop("engine", "auto"), least := chosen.pop("min_confidence", 0.0))
    if not chosen:  # most commands, which then import nothing more of the model
        return Policy(make(None), engine, least)
    from applier.model.options import DecodeOptions

    return Policy(make(DecodeOptions(**chosen)), engine, least)


def _from_project(folder: Path, overridden: Container[str]) -> dict[str, Any]:
    for parent in (folder, *folder.parents):
        file = parent / "pyproject.toml"
        if os.path.isfile(file) and b"apply-edit" in (data := read_bytes(file)):
            tools = read_table(data, file).get("tool", {})
            if not (isinstance(tools, dict) and isinstance(table := tools.get("apply-edit", {}), dict)):
                raise InputError(f"tool.apply-edit in {file} must be a table")
            settings = _trusted({name.replace("-", "_"): value for name, value in table.items()}, file)
            return _SCHEMA.checked({name: value for name, value in settings.items() if name not in overridden}, file)
        if os.path.exists(parent / ".git"):
            break
    return {}


def _trusted(settings: dict[str, object], file: Path) -> dict[str, object]:
    """A cloned project must not send code away, start a download or bring a model, whose template is a program."""
    for name in ("model", "model_url"):
        if settings.pop(name, None) is not None:
            flag = name.replace("_", "-")
            say(f"ignoring `{flag}` in {file}: only --{flag} and APPLY_EDIT_{name.upper()} can choose one")
    if "profile" not in settings:
        return settings
    from applier.model.profiles import PROFILES

    if str(settings["profile"]) not in PROFILES:
        path = real(file.parent / str(settings["profile"]))  # from the project's root, wherever the command runs
        if not (path.is_relative_to(real(file.parent)) and os.path.isfile(path)):
            raise InputError(f"the profile in {file} is neither built in nor a file of that project")
        settings["profile"] = str(path)
    return settings
