"""Reads agents' tool calls: JSON objects, alone, in an array or one to a line."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from applier.errors import Reason, Refused
from applier.patch.envelope import read_envelope
from applier.patch.hunks import apply_hunks
from applier.patch.parts import Chosen, FilePatch, Patched, Step, cut_off, malformed
from applier.patch.placing import Hunk
from applier.patch.replacement import Replacement
from applier.patch.rows import compared, rows_of
from applier.patch.starts import BEGIN_PATCH, telling_key
from applier.patch.target import Target
from applier.patch.whole import Whole
from applier.snippet.lines import Line, numbered

# Argument names. `oldString` is read as `old_string`.
_PATH = (
    "path",
    "file_path",
    "filepath",
    "target_file",
    "target_filepath",
    "notebook_path",
    "file",
    "filename",
    "relative_path",
)
_OLD = ("old_string", "old_str", "old_text", "old", "search", "find")
_NEW = ("new_string", "new_str", "new_text", "new", "replace")
_EVERY = ("replace_all", "allow_multiple")
_WHOLE = ("file_text", "content", "contents")
_LAZY = ("code_edit", "edit_snippet", "code", "diff")
_LISTS = ("edits", "replacements", "tool_calls")
_WRAPPERS = ("function", "input", "tool_input", "arguments", "parameters", "args", "patch")
_KNOWN = {*_PATH, *_OLD, *_NEW, *_EVERY, *_WHOLE, *_LAZY, "expected_replacements", "insert_line", "insert_text",
          "new_source", "edit_mode", "cell_id", "cell_type", "command", "line_count"}  # fmt: skip
_REMARKS = {"id", "type", "name", "tool", "explanation", "instruction", "instructions", "description", "reason"}
_COMMANDS = (None, "str_replace", "create", "insert")


class Insertion(NamedTuple):
    text: str
    line: int  # the one that it follows, from 1
    number: int

    @property
    def rows(self) -> list[Line]:
        return compared([], rows_of(self.text.replace("\r\n", "\n"), self.number))

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        return apply_hunks(Target(text, path, []), [Hunk(self.rows, self.number, self.line)])


class CellEdit(NamedTuple):
    """Of a notebook, whose own merge takes it before it could be applied as text."""

    mode: str  # replace, insert or delete
    cell: str | None  # its id, or its place as `cell-N`
    kind: str | None
    source: str
    number: int

    @property
    def rows(self) -> list[Line]:
        return []

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        raise malformed(f"{path} is no notebook, so it has no cells", "Send an old and a new string", self.number)


def read_calls(text: str, first: int = 1) -> list[FilePatch] | None:
    """None if the text is no tool call. `first` is the number of its first line."""
    values, at, decoder = list[tuple[Any, int]](), 0, json.JSONDecoder(strict=False)
    while start := re.compile(r"[^\s,\ufeff]").search(text, at):
        number = first + text.count("\n", 0, start.start())
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            if not telling_key(text) or (start[0] not in "[{" and not values):
                return None
            if getattr(error, "pos", 0) >= len(text.rstrip()) or "Unterminated" in str(error):
                raise cut_off("the tool call's JSON does not end", first + text.rstrip().count("\n")) from None
            line = first + getattr(error, "lineno", 1) - 1
            raise malformed("the tool call is not valid JSON", "Mend it, and send it again", line) from None
        values.append((value, number))
    found = [own for value, number in values for own in _calls(value, None, number)]
    if not any(found):
        return None
    if None in found:
        problem = "one of the tool calls is no edit of a file"
        raise Refused(Reason.UNSUPPORTED, problem, remedy="Send only the edits", snippet_line=first)
    return list(filter(None, found))


def _calls(value: Any, path: str | None, number: int) -> Iterator[FilePatch | None]:
    """None for what is no edit."""
    if isinstance(value, list):
        for item in value:
            yield from _calls(item, path, number)
        return
    given = _Arguments(value if isinstance(value, dict) else {}, number)
    path = given.first(_PATH) if isinstance(given.first(_PATH), str) else path
    inner = given.first(_WRAPPERS)
    if isinstance(edits := given.first(_LISTS), str):  # some models encode the list a second time
        with contextlib.suppress(ValueError, RecursionError):
            edits = json.loads(edits)
    if isinstance(edits, list) and edits:
        for own in _calls(edits, path, number):  # one of a file's edits is never all of it
            yield None if own and path and isinstance(own.steps[0], Whole) else own
    elif isinstance(inner, dict):
        yield from _calls(inner, path, number)
    elif isinstance(inner, str) and (lines := numbered(inner.strip())) and BEGIN_PATCH.match(lines[0].text):
        yield from read_envelope([line._replace(number=number) for line in lines], 0, is_fenced=False)[0]
    elif isinstance(inner, str) and (patches := read_calls(inner, number)):
        yield from patches
    elif given.first(("command",)) != "view":
        step = given.step(has_path=path is not None)
        given.check_all_known(step)
        yield None if step is None else FilePatch(path, number, (step,), creates=_is_creation(step))


def _is_creation(step: Step | str) -> bool:
    return isinstance(step, Whole) and step.creates


class _Arguments:
    def __init__(self, call: dict[str, Any], number: int) -> None:
        self._values = {
            re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower(): value for name, value in call.items() if value is not None
        }
        self._number = number

    def first(self, names: tuple[str, ...]) -> Any:
        return next((self._values[name] for name in names if name in self._values), None)

    def _typed(self, names: tuple[str, ...], kind: type, default: Any = None) -> Any:
        value: Any = default if self.first(names) is None else self.first(names)
        if type(value) is not kind or (isinstance(value, int) and value < 0):
            what = {str: "a string", int: "a count", bool: "true or false"}[kind]
            name = next((name for name in names if name in self._values), names[0])
            raise malformed(f"the tool call's `{name}` must be {what}", "Mend it, and send it again", self._number)
        return value

    def check_all_known(self, step: Step | str | None) -> None:
        """`"mode": "append"` or `"start_line": 3` makes it another edit. Only words that explain it pass."""
        for name, value in self._values.items() if step else ():
            is_remark = (
                name in _REMARKS
                or value is False
                or (isinstance(value, str) and " " in value and not isinstance(step, Whole))
            )
            if (name not in _KNOWN and not is_remark) or (name == "command" and value not in _COMMANDS):
                problem = f"the tool call's `{name[:80]}` is not understood"
                raise Refused(
                    Reason.UNSUPPORTED, problem, remedy="Send an old and a new string", snippet_line=self._number
                )

    def step(self, *, has_path: bool) -> Step | str | None:
        has, number = self._values.keys(), self._number
        if has & set(_OLD[:3]) or (has_path and has & set(_OLD) and has & set(_NEW)):
            times = None if self._typed(_EVERY, bool, False) else self._typed(("expected_replacements",), int, 1)
            deletes = self.first(("command",)) == "str_replace"  # that tool lets a missing new string be empty
            return Replacement(self._typed(_OLD, str), self._typed(_NEW, str, "" if deletes else None), number, times)
        if not has_path:
            return None
        if "insert_line" in has:
            return Insertion(self._typed(("insert_text", *_NEW), str), self._typed(("insert_line",), int), number)
        if has & {"new_source", "edit_mode"}:
            mode, cell = self._typed(("edit_mode",), str, "replace"), self.first(("cell_id",))
            source = self._typed(("new_source",), str, "" if mode == "delete" else None)
            return CellEdit(mode, None if cell is None else str(cell), self.first(("cell_type",)), source, number)
        if has & set(_WHOLE):
            return Whole(self._typed(_WHOLE, str), number, creates=self.first(("command",)) == "create")
        return self._typed(_LAZY, str) if has & set(_LAZY) else None
