"""Cuts a whole reply into prose and blocks: fenced code, and each file of a patch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from applier.patch.parts import FilePatch
from applier.patch.read import DIFF_TAGS, Found, in_fence, patch_at
from applier.patch.search import check_not_stray
from applier.patch.starts import may_be_calls, telling_key
from applier.snippet import names
from applier.snippet.fences import Fenced, scan
from applier.snippet.lines import Line, numbered
from applier.snippet.markers import comment_body
from applier.syntax.languages import PLAIN_TEXT, language_of


@dataclass(frozen=True)
class Block:
    lines: list[Line]
    number: int  # of its first line in the reply, the fence included
    tag: str = ""
    name: str | None = None  # of the file that the block itself names
    prose: list[Line] = field(default_factory=list)  # between the block before and this one
    patch: FilePatch | None = None  # if it is in an exact format; `lines` are then its old and new ones
    cites: bool = False  # it only quotes the file, as one headed `12:20:path` does

    @property
    def is_signed(self) -> bool:
        """Its lines have a diff's signs, though it is no whole diff."""
        return self.tag in DIFF_TAGS and not self.patch

    @property
    def is_code(self) -> bool:
        return not (self.patch or self.is_signed)

    @property
    def texts(self) -> list[str]:
        return [line.text[self.is_signed :] for line in self.lines]

    @property
    def lead(self) -> str:
        return self.prose[-1].text if self.prose else ""

    @property
    def is_script(self) -> bool:
        return any(line.text.startswith("#!") for line in self.lines[:1])

    @property
    def is_commands(self) -> bool:
        """Or their output."""
        return names.is_shell(self.tag) and not self.is_script


def read_blocks(lines: list[Line], exists: names.Exists) -> tuple[list[Block], list[Line]]:
    """Also returns the prose after the last block."""
    if calls := _calls(lines):
        return [of_patch(own) for own in calls], []

    def is_document(header: str) -> bool:
        kinds = (names.language_tagged(names.tag_of(header)), language_of(names.in_header(header, exists) or ""))
        return any(own.prose and own is not PLAIN_TEXT for own in kinds)

    has_calls = any(telling_key(line.text) for line in lines)  # other JSON has a path and a content too
    blocks, prose = list[Block](), list[Line]()
    for part in scan(lines, is_document, patch_at):
        if isinstance(part, Line):
            check_not_stray(part, is_last=part is lines[-1] and bool(blocks and blocks[-1].patch))
            prose += [part] * part.is_filled
        elif isinstance(part, Fenced) and _is_only_a_name(part, exists):  # as aider's models write it
            prose += part.lines
        elif found := list(
            _in_fence(part, exists, has_calls) if isinstance(part, Fenced) else map(of_patch, part.patches)
        ):
            blocks += [replace(found[0], prose=prose), *found[1:]]
            prose = []
    return blocks, prose


def _is_only_a_name(fence: Fenced, exists: names.Exists) -> bool:
    return not fence.header and len(fence.lines) == 1 and exists(fence.lines[0].text.strip())


def of_patch(patch: FilePatch, tag: str = "", name: str | None = None) -> Block:
    rows = [row for step in patch.steps for row in (numbered(step) if isinstance(step, str) else step.rows)]
    return Block(rows, patch.number, tag, patch.name or name, patch=patch)


def _calls(lines: list[Line]) -> list[FilePatch] | None:
    text = "\n".join(line.text for line in lines)
    if not may_be_calls(text):
        return None
    from applier.patch.calls import read_calls

    return read_calls(text, lines[0].number)


def _in_fence(fence: Fenced, exists: names.Exists, has_calls: bool) -> Iterator[Block]:
    block = Block(fence.lines, fence.number, names.tag_of(fence.header), names.in_header(fence.header, exists))
    first = next((at for at, line in enumerate(fence.lines) if line.is_filled), None)
    if re.match(r"(?:\w+:)?\d+:\d+:", fence.header):
        yield replace(block, tag="", name=None, cites=True)
    elif first is None:
        yield block
    elif (parts := in_fence(fence)) is not None:
        yield from _patches(block, parts, exists)
    elif has_calls and not block.name and not any(map(comment_body, block.texts)) and (calls := _calls(fence.lines)):
        yield from map(of_patch, calls)
    else:
        yield from _by_comment(replace(block, lines=fence.lines[first:]), exists)


def _patches(block: Block, parts: list[Line | Found], exists: names.Exists) -> Iterator[Block]:
    """Each may have its file's name on a line above it."""
    name, tag = block.name, "" if block.is_commands else block.tag
    for part in parts:
        if isinstance(part, Found):
            yield from (of_patch(patch, tag, name) for patch in part.patches)
        else:
            check_not_stray(part, is_last=False)
            name = names.in_label(part.text, exists, is_expected=True) or names.in_comment(part.text, exists) or name
    if (
        block.is_commands
        and not block.name
        and (commands := [own for own in parts if isinstance(own, Line) and own.is_filled])
    ):
        yield replace(block, lines=commands, number=commands[0].number)  # one may move a file


def _by_comment(block: Block, exists: names.Exists) -> Iterator[Block]:
    """One fence may hold several files, each under a comment that names it."""
    lines = block.lines
    first = int(lines[0].text.startswith(("#!", "<?")) and len(lines) > 1)
    name = names.in_comment(lines[first].text, exists)
    if not name or block.name or not names.suits(block.tag, name):
        yield block
        return
    heads = {0: name}
    for at in range(first + 2, len(lines)):
        goes_on = comment_body(lines[at - 1].text) is not None and "..." not in lines[at - 1].text  # with a sentence
        if not goes_on and (other := names.in_comment(lines[at].text, exists)):
            heads |= {at: other} if not lines[at].text[0].isspace() else {}
    for (start, own), stop in zip(heads.items(), [*list(heads)[1:], len(lines)]):
        stop -= stop < len(lines) and lines[stop - 1].is_blank
        yield replace(block, lines=lines[start:stop], name=own, number=lines[start].number - (not start))
