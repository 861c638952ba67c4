"""The lines above a file's hunks in a unified diff, with all that git adds to them."""

import codecs
import re
from typing import NamedTuple

from unidiff import constants

from applier.patch.parts import FilePatch, cut_off, malformed, unsupported
from applier.patch.starts import has_names
from applier.patterns import lazy
from applier.snippet.lines import Line

_FIELD = lazy(
    r"(index|new file mode|deleted file mode|old mode|new mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)"
    r"|Binary files) (.*)"
)
_IDS = lazy(r"([0-9a-f]{7,64})\.\.([0-9a-f]{7,64})")
_GIT_NAMES = lazy(r'("(?:[^"\\]|\\.)*"|.+?) ("(?:[^"\\]|\\.)*"|[^ /]+/.+|\S+)')
_EMPTY_IDS = ("e69de29", "473a0f4")  # of a file with no bytes, by SHA-1 and by SHA-256
_FILE_MODES = (None, "100644", "100755", "100664")


class Header(NamedTuple):
    patch: FilePatch  # with no steps yet
    stop: int  # the line after it
    ids: tuple[str, ...] | None  # git's, of the file before and after
    is_gits: bool  # it starts with `diff --git`
    has_sides: bool  # `---` and `+++`
    fields: dict[str, str]

    @property
    def needs_hunks(self) -> bool:
        """An empty file, a plain rename and a new mode have none."""
        if self.has_sides and self.is_gits and self.ids:
            return True
        if self.patch.creates or self.patch.deletes:
            return bool(self.ids) and not any(own.startswith(_EMPTY_IDS) for own in self.ids or ())
        return bool(self.ids) or self.fields.get("similarity index", "100%") != "100%" or self.patch.only_edits


def read_header(lines: list[Line], start: int) -> Header:
    """A diff that starts with `@@` has an empty one."""
    first, at, fields = lines[start], start, dict[str, str]()
    names = _git_names(first.text.removeprefix("diff --git ")) if first.text.startswith("diff --git ") else None
    if first.text.startswith("diff "):
        while (at := at + 1) < len(lines) and (found := _FIELD.match(lines[at].text)):
            fields[found[1]] = found[2].strip()
    old, new = names or ("", "")
    if has_sides := has_names(lines, at):
        old, new = (_unquoted(line.text[4:].partition("\t")[0].strip()) for line in lines[at : at + 2])
    ids = found.groups() if (found := _IDS.match(fields.get("index", ""))) else None
    patch = _operation(first.number, fields, names, old, new)
    return Header(patch, at + 2 * has_sides, ids, names is not None, has_sides, fields)


def _operation(number: int, fields: dict[str, str], names: tuple[str, str] | None, old: str, new: str) -> FilePatch:
    creates = "new file mode" in fields or old == constants.DEV_NULL
    deletes = "deleted file mode" in fields or new == constants.DEV_NULL
    mode, kept = fields.get("new file mode") or fields.get("new mode"), fields.get("index", "").partition(" ")[2]
    for own in (mode, kept or None, fields.get("deleted file mode")):
        if own not in _FILE_MODES:
            if own not in (constants.SYMLINK_FILE_MODE, constants.SUBMODULE_FILE_MODE):
                raise malformed(f"{own} is no file's mode", "Send the diff as git wrote it", number)
            raise unsupported(
                f"the diff is of a {'link' if own == constants.SYMLINK_FILE_MODE else 'submodule'}", number
            )
    how = "copy" if "copy from" in fields or "copy to" in fields else "rename"
    source, name = (fields.get(f"{how} {end}") for end in ("from", "to"))
    if (source is None) != (name is None) or ("old mode" in fields) != ("new mode" in fields):
        raise cut_off("the diff's header stops half way", number)
    if source is None or name is None:
        if "similarity index" in fields and "index" not in fields:
            raise cut_off("the diff's header stops half way", number)
        name = _bare_name(*(names if names and (creates or deletes) else (old, new))) or None
    elif (name := _unquoted(name)) and names and not f"/{' '.join(names)}".endswith((f"/{name}", f" {name}")):
        raise malformed(f"the diff's header has two names for {name}", "Send the diff as git wrote it", number)
    executable = mode == "100755" if mode and (not creates or mode == "100755") else None
    return FilePatch(name, number, (), creates, deletes, source and _unquoted(source), how == "copy", executable)


def _git_names(both: str) -> tuple[str, str]:
    """Names with spaces are not quoted, but where they are equal the middle tells them apart."""
    old, new = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    if old.partition("/")[2] != new.partition("/")[2] or both[len(old) : len(old) + 1] != " ":
        old, new = found.groups() if (found := _GIT_NAMES.fullmatch(both)) else (both, both)
    return _unquoted(old), _unquoted(new)


def _bare_name(old: str, new: str) -> str:
    """Without the folder that only tells the two sides apart."""
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if new == constants.DEV_NULL:
        return old.removeprefix("a/")
    if old_top != new_top and old_rest == new_rest != "":
        return new_rest
    return new if old == new else new.removeprefix("b/")


def _unquoted(name: str) -> str:
    if not re.fullmatch(r'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    return codecs.escape_decode(name[1:-1].encode(errors="surrogateescape"))[0].decode(errors="surrogateescape")
