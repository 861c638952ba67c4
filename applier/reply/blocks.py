"""Cuts a whole reply into prose and blocks: fenced code, diffs file by file, and SEARCH/REPLACE pairs."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from applier.errors import Reason, Refused
from applier.patch.unified import COUNTED_HEADER
from applier.patterns import lazy
from applier.snippet import names
from applier.snippet.fences import FENCE, closing_fence
from applier.snippet.lines import Line
from applier.snippet.markers import comment_body
from applier.snippet.signs import REPLACE, SEARCH
from applier.syntax.languages import PLAIN_TEXT, language_of

_FILE_START = lazy(r"diff --git |\*\*\* (?:Update|Add|Delete) File: ")
_EXTENDED = lazy(
    r"index [0-9a-f]+\.\.|(?:new file|deleted file|old|new) mode |(?:dis)?similarity index "
    r"|(?:rename|copy) (?:from|to) |Binary files |GIT binary patch|\*\*\* (?:Move to: |End of File)"
)
_UNSUPPORTED = lazy(
    r"deleted file mode |old mode |(?:rename|copy) from |Binary files |GIT binary patch|\+\+\+ /dev/null"
    r"|\*\*\* (?:Delete File|Move to): |new file mode (?!100)"
)
_ENVELOPE = lazy(r"\*\*\* (?:Begin|End) Patch")


@dataclass(frozen=True)
class Block:
    lines: list[Line]
    number: int  # of its first line in the reply, the fence included
    form: Literal["code", "diff", "search"] = "code"
    tag: str = ""
    name: str | None = None  # of the file that the block itself names
    prose: list[Line] = field(default_factory=list)  # between the block before and this one
    creates: bool = False  # it says that the file is new, and `lines` are its text
    executable: bool = False
    ends_line: bool = True
    cites: bool = False  # headed `12:20:path`, it quotes those lines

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
    blocks: list[Block] = []
    prose: list[Line] = []
    index = 0
    while index < len(lines):
        if opener := FENCE.match(lines[index].text):
            header = opener["header"]
            tag, name = names.tag_of(header), names.in_header(header, exists)
            kinds = (names.language_tagged(tag), language_of(name or ""))
            stop = 1 + closing_fence(
                lines, index, opener, is_document=any(own.prose and own is not PLAIN_TEXT for own in kinds)
            )
            body = [
                line._replace(text=line.text.removeprefix(opener["margin"])) for line in lines[index + 1 : stop - 1]
            ]
            block = Block(body, lines[index].number, tag=tag, name=name)
            cites = re.match(r"(?:\w+:)?\d+:\d+:", header)
            found = [replace(block, tag="", name=None, cites=True)] if cites else list(_in_fence(block, exists))
        elif _starts_file(lines, index):
            stop = _end_of_diff(lines, index)
            found = list(_by_file(lines[index:stop], exists))
        elif SEARCH.match(lines[index].text):
            stop = next((at + 1 for at in range(index, len(lines)) if REPLACE.match(lines[at].text)), len(lines))
            found = [Block(lines[index:stop], lines[index].number, "search")]
        else:
            prose += [lines[index]] if lines[index].is_filled and not _ENVELOPE.match(lines[index].text) else []
            index += 1
            continue
        blocks += [replace(found[0], prose=prose), *found[1:]]
        prose, index = [], stop
    return blocks, prose


def _in_fence(block: Block, exists: names.Exists) -> Iterator[Block]:
    lines = block.lines
    first = next((at for at, line in enumerate(lines) if line.is_filled and not _ENVELOPE.match(line.text)), None)
    if first is None or (block.name or "").endswith((".diff", ".patch")):
        yield block
    elif _starts_file(lines, first):
        yield from _by_file([line for line in lines[first:] if not _ENVELOPE.match(line.text)], exists)
    elif any(SEARCH.match(line.text) for line in lines[first : first + 3]):
        yield from _searches(block, exists)
    else:
        form: Literal["code", "diff"] = "diff" if block.tag in ("diff", "patch") else "code"
        yield from _by_comment(replace(block, lines=lines[first:], form=form), exists)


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


def _searches(block: Block, exists: names.Exists) -> Iterator[Block]:
    """Each pair may have its file's name on the line above it."""
    name, start = block.name, None
    for at, line in enumerate(block.lines):
        if start is None and SEARCH.match(line.text):
            start = at
        elif start is None and line.is_filled:
            name = names.in_label(line.text, exists) or names.in_comment(line.text, exists) or name
        if start is not None and (REPLACE.match(line.text) or at == len(block.lines) - 1):
            yield replace(block, lines=block.lines[start : at + 1], form="search", name=name)
            start = None


def _starts_file(lines: list[Line], at: int) -> bool:
    pair = [line.text[:4] for line in lines[at : at + 2]] == ["--- ", "+++ "]
    return pair or bool(_FILE_START.match(lines[at].text))


def _end_of_diff(lines: list[Line], start: int) -> int:
    """With no fence, a list in the prose below looks like deleted lines. A blank line after a full hunk ends it."""
    owed = 0
    for at in range(start, len(lines)):
        text = lines[at].text
        if counts := COUNTED_HEADER.match(text):
            owed = int(counts[2] or 1) + int(counts[4] or 1)
        elif text[:1] in ("+", "-", " "):
            owed -= 1 + (text[0] == " ")
        elif not text:
            below = next((line.text for line in lines[at:] if line.text), "")
            if owed <= 0 and not re.match(r"[ +@]|-(?! \S)(?!--$)", below):
                return at
            owed -= 2
        elif not (text.startswith(("@@", "\\")) or _FILE_START.match(text) or _EXTENDED.match(text)):
            return at
    return len(lines)


def _by_file(lines: list[Line], exists: names.Exists) -> Iterator[Block]:
    starts, in_header = [], False
    for at, line in enumerate(lines):
        if _starts_file(lines, at) and not (in_header and line.text.startswith("--- ")):
            starts.append(at)
        in_header = line.text.startswith("diff --git ") or (in_header and bool(_EXTENDED.match(line.text)))
    for start, stop in zip(starts, [*starts[1:], len(lines)]):
        yield _file_diff(lines[start:stop], exists)


def _file_diff(lines: list[Line], exists: names.Exists) -> Block:
    size = next((at for at, line in enumerate(lines) if at and not _EXTENDED.match(line.text)), len(lines))
    size += 1 if lines[0].text.startswith("--- ") else 2 * _starts_file([*lines, Line("", 0)], size)
    header, body = [line.text for line in lines[:size]], lines[size:]
    if found := next((line for line in lines[:size] if _UNSUPPORTED.match(line.text)), None):
        problem = f"`{found.text}`: a reply can only edit and create files, and only text files"
        raise Refused(Reason.UNSUPPORTED, problem, remedy="Do that with git", snippet_line=found.number)
    block = Block(body, lines[0].number, "diff", name=_diff_name(header, exists))
    if any(text.startswith(("--- /dev/null", "new file mode", "*** Add File")) for text in header):
        while body and not body[-1].text:
            body = body[:-1]
        kept = [line for line in body if not line.text.startswith(("@@", "\\"))]
        if stray := next((line for line in kept if line.text[:1] not in ("", "+")), None):
            problem = "a new file's diff has a line with no `+`"
            raise Refused(Reason.NO_MATCH, problem, remedy="Start every line with `+`", snippet_line=stray.number)
        return replace(
            block,
            lines=[line._replace(text=line.text[1:]) for line in kept],
            creates=True,
            executable="new file mode 100755" in header,
            ends_line=not (body and body[-1].text.startswith("\\")),
        )
    has_start = bool(body) and body[0].text.startswith("@@")
    return block if has_start else replace(block, lines=[Line("@@", lines[size - 1].number), *body])


def _diff_name(header: list[str], exists: names.Exists) -> str:
    if header[-1].startswith("+++ "):
        name = header[-1][4:].partition("\t")[0].strip()
    elif header[0].startswith("***"):
        return header[0].partition(": ")[2].strip()
    else:
        both = header[0].removeprefix("diff --git ")
        name = both[len(both) // 2 + 1 :]
    if name.startswith('"'):
        name = codecs.escape_decode(name.strip('"').encode())[0].decode(errors="surrogateescape")
    has_own_folder = exists(name) and f"--- {name}" in (text.partition("\t")[0] for text in header)
    prefix = "[bciow12]/" if header[0].startswith("diff --git ") else "b/"  # git has others by diff.mnemonicPrefix
    return name if has_own_folder else re.sub(f"^{prefix}", "", name)
