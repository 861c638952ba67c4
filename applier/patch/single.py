"""An edit of one given file, if it is in an exact format."""

import re
from functools import cached_property

from applier.errors import Reason, Refused
from applier.patch.parts import FilePatch, Step
from applier.patch.read import PATCH_FILES, Found, in_fence, patch_at, with_first_header
from applier.patch.rows import old_side
from applier.patch.search import check_not_stray
from applier.patch.starts import SEARCH, may_be_calls, may_hold_patch, telling_key
from applier.patterns import lazy
from applier.snippet import markers, names
from applier.snippet.fences import Fenced, fenced, scan
from applier.snippet.lines import Line, numbered
from applier.snippet.unwrap import is_for_other_file, names_another_file, without_reasoning, wrong_file
from applier.syntax.languages import is_notebook, language_of
from applier.syntax.tokens import WORD
from applier.text import bare_lines

_OPENS_STRING = lazy(r""".*[=(] *\w?(?:"{3}|'{3}|`)[^`]*$|.*<<-? ?['"]?[A-Z]+['"]?.*>""")


def read_steps(text: str, original: str, path: str) -> list[Step | str] | None:
    """None for a lazy snippet, in which what looks like a patch is content."""
    patches = _Reader(original, path).patches(text)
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


class _Reader:
    def __init__(self, original: str, path: str) -> None:
        self._original, self._path, self._language = original, path, language_of(path)
        self._known = set(filter(WORD.search, map(str.strip, bare_lines(original))))
        self._outside: list[Line] = []
        self._name: str | None = None  # of the file that the last label gave
        self._is_found = False
        self._may_be_content = False

    def patches(self, text: str) -> list[FilePatch] | None:
        lines = with_first_header(without_reasoning(numbered(text), lambda line: line.strip() in self._known))
        if calls := self._calls(lines):
            return calls
        if self._path.endswith(PATCH_FILES) and not any(map(self._is_for_patch_file, lines)):
            return None
        if not may_hold_patch(text) and "```" not in text and "~~~" not in text:
            return None  # JSON that is no call
        found: list[FilePatch] = []
        try:
            for part in scan(lines, lambda _: self._language.prose, patch_at):
                found += self._in_fence(part) if isinstance(part, Fenced) else self._own(part)
            if self._may_be_content and not self._fit(found):
                return None
            for line in self._outside:
                check_not_stray(line, is_last=self._is_found and line is lines[-1])
        except Refused:
            if self._may_be_content:
                return None
            raise
        return found if self._is_found else None

    def _calls(self, lines: list[Line]) -> list[FilePatch] | None:
        """A file may hold such JSON as data, and then the edit must name the file and an old string."""
        text = "\n".join(line.text for line in lines)
        if not may_be_calls(text) or text.lstrip().startswith("`"):
            return None
        from applier.patch.calls import read_calls

        key, is_data = telling_key(text), self._language.strict_commas and not is_notebook(self._path)
        is_telling = key is not None and key not in self._original and not (is_data and "path" in key.lower())
        try:
            patches = read_calls(text, lines[0].number) or []
        except Refused:
            if is_telling and not any(markers.may_elide(line.text) for line in lines):
                raise
            return None
        is_named = any(own.name and not names_another_file(own.name, self._path) for own in patches)
        is_whole = any(own.may_create for own in patches)
        return patches if (is_named or is_telling) and not (is_data and is_whole and not is_telling) else None

    def _is_for_patch_file(self, line: Line) -> bool:
        is_header = re.match(r"(?:\+\+\+|\*\*\* \w+ File:) ", line.text) and self._path.rpartition("/")[2] in line.text
        return bool(is_header or SEARCH.match(line.text))

    def _own(self, part: Line | Found) -> list[FilePatch]:
        if isinstance(part, Found):
            self._is_found = True
            return [own._replace(name=own.name or self._name) for own in part.patches]
        text = part.text.strip()
        label = names.in_label(text, lambda name: names.ends_in(self._path, name)) if text not in self._known else None
        self._name = label or self._name
        self._outside += [part] * part.is_filled
        if not label and (text in self._known or markers.may_elide(text)):
            self._may_be_content |= self._may_quote_patches
        self._may_be_content |= bool(_OPENS_STRING.match(text))
        return []

    @cached_property
    def _may_quote_patches(self) -> bool:
        return self._language.prose or may_hold_patch(self._original)

    def _fit(self, patches: list[FilePatch]) -> bool:
        """Whether the file has what they replace, as it would not for a patch that is only an example."""
        olds = [old_side(step.rows) for own in patches for step in own.steps if not isinstance(step, str)]
        texts = [row.text.strip() for rows in olds for row in rows if WORD.search(row.text)]
        return bool(texts) and all(text in self._original for text in texts)

    def _in_fence(self, block: Fenced) -> list[FilePatch]:
        named, lead = is_for_other_file(block, self._path), self._outside[-1].text if self._outside else ""
        if calls := self._calls(block.lines):
            self._is_found = True
            return calls
        self._may_be_content |= self._language.prose and not self._is_found and in_fence(block) is None
        if (parts := in_fence(block, if_plain=False)) is not None:
            return [own._replace(name=own.name or named) for part in parts for own in self._own(part)]
        is_commands = names.is_shell(names.tag_of(block.header)) and not self._language.shell
        is_example = names.SHOWS_USE.search(lead) and not any(markers.may_elide(line.text) for line in block.lines)
        for line in block.lines:
            self._own(line)
        return [] if named or is_commands or is_example else [FilePatch(None, block.number, (fenced([block.lines]),))]
