"""An edit of one given file, if it is in an exact format."""

import re

from applier.errors import Reason, Refused
from applier.patch.parts import FilePatch, Step
from applier.patch.read import PATCH_FILES, Found, in_fence, patch_at, with_first_header
from applier.patch.search import check_not_stray
from applier.patch.starts import SEARCH, may_be_calls
from applier.patterns import lazy
from applier.snippet import markers, names
from applier.snippet.fences import FENCE, Fenced, fenced, scan
from applier.snippet.lines import Line, numbered
from applier.snippet.unwrap import is_for_other_file, names_another_file, without_reasoning, wrong_file
from applier.syntax.languages import language_of
from applier.syntax.tokens import WORD
from applier.text import bare_lines

_OPENS_STRING = lazy(r""".*[=(] *\w?(?:"{3}|'{3}|`)[^`]*$|.*<<-? ?['"]?[A-Z]+['"]?.*>""")


def read_steps(text: str, original: str, path: str) -> list[Step | str] | None:
    """None for a lazy snippet, in which what looks like a patch is content."""
    patches = _calls(text, original, path) or _Reader(original, path).patches(text)
    if not patches:
        return None
    for patch in patches:
        if names_another_file(named := patch.source or patch.name or path, path):
            raise wrong_file(named, path, patch.number)
        if not patch.only_edits:
            problem = "the patch renames, copies or deletes the file, or changes its mode"
            remedy = "Pipe it to `apply-edit` with no FILE"
            raise Refused(Reason.UNSUPPORTED, problem, remedy=remedy, snippet_line=patch.number)
    return [step for patch in patches for step in patch.steps]


def _calls(text: str, original: str, path: str) -> list[FilePatch] | None:
    """A file may hold tool calls as data. Then only one that names the file is meant as a call."""
    lines = text.strip().split("\n")
    is_fenced = len(lines) > 2 and FENCE.match(lines[0].strip()) and FENCE.match(lines[-1])
    body = "\n".join(lines[1:-1]) if is_fenced else text
    if not may_be_calls(text):
        return None
    from applier.patch.calls import read_calls, telling_key

    key = telling_key(body)
    is_telling = key is not None and key not in original
    try:
        patches = read_calls(body, 1 + bool(is_fenced)) or []
    except Refused:
        if is_telling and not any(map(markers.may_elide, lines)):
            raise
        return None
    is_named = any(own.name and not names_another_file(own.name, path) for own in patches)
    return patches if is_named or is_telling else None


class _Reader:
    def __init__(self, original: str, path: str) -> None:
        self._path, self._language = path, language_of(path)
        self._known = {line.strip() for line in bare_lines(original) if WORD.search(line)}
        self._is_found = False

    def patches(self, text: str) -> list[FilePatch] | None:
        lines = with_first_header(without_reasoning(numbered(text), lambda line: line.strip() in self._known))
        if self._path.endswith(PATCH_FILES) and not any(map(self._is_for_patch_file, lines)):
            return None
        found: list[FilePatch] = []
        for part in scan(lines, lambda _: self._language.prose, patch_at):
            if isinstance(part, Line) and self._is_content(part.text.strip()):
                return None
            found += self._in_fence(part) if isinstance(part, Fenced) else self._own(part, lines[-1])
        return found if self._is_found else None

    def _is_for_patch_file(self, line: Line) -> bool:
        is_header = re.match(r"(?:\+\+\+|\*\*\* \w+ File:) ", line.text) and self._path.rpartition("/")[2] in line.text
        return bool(is_header or SEARCH.match(line.text))

    def _own(self, part: Line | Found, last: Line | None = None) -> list[FilePatch]:
        if isinstance(part, Found):
            self._is_found = True
            return part.patches
        if self._is_found:
            check_not_stray(part, is_last=part is last)
        return []

    def _is_content(self, text: str) -> bool:
        """Whether a line outside the patches is the file's, or code that could hold them."""
        is_marker = not self._is_found and self._language.prose and markers.may_elide(text)
        is_label = names.ends_in(self._path, text.strip("`*#/: "))
        return (text in self._known and not is_label) or is_marker or bool(_OPENS_STRING.match(text))

    def _in_fence(self, block: Fenced) -> list[FilePatch]:
        named = is_for_other_file(block, self._path)
        parts = in_fence(block)
        if parts is None:
            is_skipped = named or (names.is_shell(names.tag_of(block.header)) and not self._language.shell)
            return [] if is_skipped else [FilePatch(None, block.number, (fenced([block.lines]),))]
        return [own._replace(name=own.name or named) for part in parts for own in self._own(part)]
