"""The MCP tools as an agent sees them, and the reading of their arguments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mcp import types
from pydantic import TypeAdapter, ValidationError

from applier.errors import InputError
from applier.text import valid_unicode

_READERS: dict[str, TypeAdapter[Any]] = {"string": TypeAdapter(str), "boolean": TypeAdapter(bool)}  # takes "true" too


class Argument(NamedTuple):
    name: str
    description: str = ""
    other_names: tuple[str, ...] = ()  # accepted, but not shown
    kind: str = "string"
    is_required: bool = False
    takes_list: bool = False

    def schema(self, root: Path) -> dict[str, str]:
        words = "Required. " * bool(self.is_required and self.other_names) + self.description
        return {"type": self.kind} | ({"description": valid_unicode(words.format(root=root))} if words else {})

    def values_in(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """By the names that were used. Some clients send null for what they leave out."""
        names = (name for name in (self.name, *self.other_names) if given.get(name) is not None)
        return {name: self._read(name, given[name]) for name in names}

    def _read(self, name: str, value: Any) -> Any:
        if self.takes_list and isinstance(value, list):
            return ",".join(self._read(name, item) for item in value)
        try:
            return _READERS[self.kind].validate_python(value)
        except ValidationError:
            raise InputError(f"`{name}` must be a {self.kind}") from None


class Tool(NamedTuple):
    description: str
    arguments: tuple[Argument, ...]

    def listed(self, name: str, root: Path) -> types.Tool:
        """Clients check calls against the schema, so it neither forbids other names nor requires one that has any."""
        properties = {own.name: own.schema(root) for own in self.arguments}
        required = [own.name for own in self.arguments if own.is_required and not own.other_names]
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        hints = types.ToolAnnotations(
            read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=False
        )
        return types.Tool(name=name, description=self.description, input_schema=schema, annotations=hints)

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The values by their shown names. An argument that was passed over could be the one that says "dry run"."""
        known = {name for own in self.arguments for name in (own.name, *own.other_names)}
        if unknown := given.keys() - known:
            names = ", ".join(own.name for own in self.arguments)
            raise InputError(f"`{min(unknown)[:80]}` is no argument of this tool, which takes {names}")
        found = {}
        for own in self.arguments:
            values = own.values_in(given)
            if len(set(values.values())) > 1:
                raise InputError(f"{' and '.join(f'`{name}`' for name in values)} are one argument, and disagree")
            if values:
                found[own.name] = next(iter(values.values()))
            elif own.is_required:
                raise InputError(f"`{own.name}` is missing")
        return found


_FILE = Argument("target_file", "Absolute, or from {root}", ("path", "target_filepath", "file_path"), is_required=True)
_INSTRUCTIONS = Argument(
    "instructions", "One sentence on the change. Say so if you rename, move or remove something", ("instruction",)
)
_DRY_RUN = Argument("dry_run", "Write nothing", ("dryRun",), "boolean")
_PICK = Argument("pick", "Id of a reading from a refusal", takes_list=True)

TOOLS = {
    "edit_file": Tool(
        "Edit a file by writing only what changes, or create a file by writing all of it. Returns the diff.\n\n"
        "Show two unchanged lines before and after each change, copied exactly, and the first line of the enclosing "
        "function or block. Wherever you leave code out, write `... existing code ...` as a comment on a line of its "
        "own, at the start and the end too. Code left out between two lines with no such marker is deleted. Send all "
        "changes to one file in one call.\n\n"
        "If the edit has no single safe reading, nothing is written, and the error says what would settle it.",
        (
            _FILE,
            Argument("code_edit", "The changed lines, their context, and markers", ("edit_snippet",), is_required=True),
            _INSTRUCTIONS,
            _DRY_RUN,
            _PICK,
            Argument("create", "The file must be new, and code_edit is its exact text", kind="boolean"),
        ),
    ),
    "apply_patch": Tool(
        "Edit, create, rename or delete several files: all change, or none.",
        (
            Argument(
                "patch",
                "A unified diff, `*** Begin Patch`, SEARCH/REPLACE blocks, or fenced snippets under their paths",
                is_required=True,
            ),
            _INSTRUCTIONS._replace(description=""),
            _DRY_RUN._replace(description=""),
            _PICK._replace(description="Ids of readings from a refusal, with commas"),
        ),
    ),
    "replace_text": Tool(
        "Replace a string that a file has once, or everywhere with replace_all.",
        (
            _FILE._replace(description="As for edit_file"),
            Argument("old_string", is_required=True),
            Argument("new_string", is_required=True),
            Argument("replace_all", "", ("replaceAll",), "boolean"),
            _INSTRUCTIONS._replace(description=""),
            _DRY_RUN._replace(description=""),
            _PICK._replace(description=""),
        ),
    ),
    "undo_edit": Tool(
        "Revert the latest edit by apply-edit, keeping later changes. Call again to go further back.",
        (_DRY_RUN._replace(description=""),),
    ),
}
