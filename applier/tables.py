"""Reads a table of settings or a model's profile, and holds its values to a schema."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from applier.errors import InputError

_BOOLEANS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Schema(NamedTuple):
    kinds: Mapping[str, type]  # str, int, float, bool, or tuple for a list of strings
    stranger: str  # what an error calls any other key

    def checked(self, table: Mapping[str, object], source: object) -> dict[str, Any]:
        """A number or a boolean may come as text, as all of the environment does."""
        if unknown := table.keys() - self.kinds.keys():
            raise InputError(f"{source} has an {self.stranger}: {min(unknown)}")
        values = {name: _converted(value, self.kinds[name]) for name, value in table.items()}
        if name := next((name for name, value in values.items() if value is None), None):
            raise InputError(f"{source} has a mistyped key: {name} cannot be {table[name]!r}")
        return values


def read_table(data: bytes, source: object) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"cannot read {source}, which is not valid TOML: {error}") from None


def _converted(value: object, kind: type) -> object:
    if kind is tuple:
        return tuple(map(str, value)) if isinstance(value, list) else None
    if kind is str:
        return value if isinstance(value, str) else None
    try:
        return _BOOLEANS.get(str(value).lower()) if kind is bool else kind(str(value))
    except ValueError:
        return None
