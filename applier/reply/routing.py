"""Decides which file each block of a whole reply is for, and which blocks are no edit at all."""

import posixpath
import re
from dataclasses import dataclass, replace

from applier.errors import InputError, Reason, Refused
from applier.patch.read import DIFF_TAGS
from applier.patterns import lazy
from applier.reply.blocks import Block, of_patch, read_blocks
from applier.reply.commands import Files, Shell, asked_in_prose
from applier.reply.edits import joining
from applier.snippet import markers, names
from applier.snippet.lines import Line, numbered
from applier.snippet.markers import telling
from applier.snippet.unwrap import without_reasoning
from applier.syntax import heads
from applier.syntax.languages import COMMAND_FILES, PLAIN_TEXT, SHELL_TAGS
from applier.syntax.source import Source

_ASKS_FOR_EDIT = lazy(
    r"(?i)\b(?:add|append|insert|put|updat|chang|replac|modif|edit|fix|rewrit|remov|delet|swap|extend|revis|creat"
    r"|sav|defin|implement|wrap|renam)(?:e|ed|ing|y|ied)?\b|^\W*(?:(?:and|then|next|also|finally),? )?in\b"
)
_SHOWS_OLD = lazy(
    r"(?i)^\W*(?:before|old|original|current|wrong|bad|buggy)(?: (?:code|version|implementation))?\W*$|❌"
)
_OFFERS_CHOICE = lazy(
    r"(?i)^\W*(?:(?:option|approach|alternative|solution|variant) (?:2|b|two)\b|alternatively|or,? (?:if|you)\b)"
)
_SAYS_NEW = lazy(r"(?i)\b(?:creat\w+|new|save|named|called)\b")
_SAME_FILE = lazy(
    r"(?i)\b(?:same|th(?:is|at|e)) (?:file|module|class)\b|\b(?:further down|at the (?:top|bottom|end))\b"
)
_LABEL_LEVEL = 8  # a line that is only a path heads what follows, like the least of headings
_NAME_IT = "Head the block with its path, as in ```python:src/app.py, or run `apply-edit FILE`"


@dataclass(frozen=True)
class Skipped:
    line: int
    what: str


@dataclass(frozen=True)
class Reply:
    blocks: list[Block]  # each with its file's name
    skipped: list[Skipped]


def read_reply(text: str, files: Files) -> Reply:
    lines = without_reasoning(numbered(text), lambda line: False)
    if not any(line.is_filled for line in lines):
        raise InputError("the reply is empty")
    router = _Router(files)
    blocks, epilogue = read_blocks(lines, router.exists)
    for block, following in zip(blocks, [*blocks[1:], Block([], 0, prose=epilogue)]):
        router.route(block, following)
    router.skip_prose(epilogue)
    if not router.blocks:
        raise Refused(Reason.NO_PATH, "the reply has no block that names a file", remedy=_NAME_IT)
    router.check_moves_made([*(line for block in blocks for line in block.prose), *epilogue])
    return Reply(router.blocks, router.skipped)


class _Router:
    """A name on the block is taken at its word. Prose only suggests files, and the block's lines pick among them."""

    def __init__(self, files: Files) -> None:
        self._files, self._shell = files, Shell(files)
        self._sections: list[tuple[int, str | None]] = []  # the open headings' levels and files
        self._last: str | None = None
        self._named: dict[str, list[Block]] = {}
        self._origins: dict[str, str] = {}  # of the files that are renamed or copied
        self.blocks: list[Block] = []
        self.skipped: list[Skipped] = []

    def exists(self, name: str) -> bool:
        return bool(name) and (name in self._named or self._files.read(name) is not None)

    def skip_prose(self, prose: list[Line]) -> None:
        if sentences := [line for line in prose if not names.in_label(line.text, self.exists)]:
            self.skipped.append(Skipped(sentences[0].number, f"prose: {_opening(sentences)}"))

    def route(self, block: Block, following: Block) -> None:
        self.skip_prose(block.prose)
        self._follow_headings(block.prose)
        label = names.in_label(block.lead, self.exists, is_expected=bool(block.patch))
        name = block.name or (label if label and names.suits(block.tag, label) else None)
        name = self._in_full(name, block) if name else None if block.cites else self._unlabelled(block, following)
        if name is None:
            self._skip(block)
            return
        self._last = name
        if self._is_old_code(block, following, name):
            self._add(replace(block, lines=[], cites=True), name)
            self.skipped.append(Skipped(block.number, f"block that shows {name} as it was: {_opening(block.lines)}"))
            return
        choice = next((line for line in block.prose if _OFFERS_CHOICE.match(line.text)), None)
        if choice and self.blocks:
            problem, remedy = "the reply offers edits to choose from", "Keep only the one that you want"
            raise Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=choice.number)
        self._add(block, name)

    def _add(self, block: Block, name: str) -> None:
        self.blocks.append(replace(block, name=name))
        self._named.setdefault(name, []).append(block)
        if block.patch and block.patch.source:
            self._origins[name] = self._origins.get(block.patch.source, block.patch.source)

    def _skip(self, block: Block) -> None:
        """Unless it moves or removes files."""
        is_shell = (block.is_commands or block.tag in ("", *SHELL_TAGS)) and not block.cites
        for patch in (patches := self._shell.read(block.lines, block.prose, self._named) if is_shell else []):
            name = patch.name or ""
            if patch.source and self._files.read(name) is None:  # code above may use the new name already
                self.blocks = [
                    replace(own, name=patch.source)
                    if own.name == name and not (own.patch and own.patch.source)
                    else own
                    for own in self.blocks
                ]
            self._add(of_patch(patch), name)
        left = [own for own in block.lines if own.is_filled and all(own.number != one.number for one in patches)]
        if patches and not left:
            return
        what = f"{block.tag or 'code'} block that {'quotes a' if block.cites else 'names no'} file"
        self.skipped.append(Skipped(block.number, f"{what}: {_opening(left)}"))

    def check_moves_made(self, prose: list[Line]) -> None:
        patches = [(block.name, block.patch) for block in self.blocks if block.patch]
        gone = [patch.source or name or "" for name, patch in patches if patch.source or patch.deletes]
        for line, name in asked_in_prose(prose):
            is_file = self._files.read(name) is not None and not any(names.ends_in(own, name) for own in gone)
            if is_file and name in self._files.tracked():
                problem = f"the reply says to move or delete {name}, but no block does"
                remedy = "Add a `git mv` or `git rm` in a shell block"
                raise Refused(Reason.UNSUPPORTED, problem, remedy=remedy, snippet_line=line.number)

    def _unlabelled(self, block: Block, following: Block) -> str | None:
        """In `**my docs/a.md**` the first word may be prose, or part of the path."""
        name, whole = self._inferred(block, following), names.with_spaces(block.lead)
        if not name or not whole or whole == name or not whole.endswith(name) or self.exists(name):
            return name
        folder, short_folder = posixpath.dirname(whole), posixpath.dirname(name)
        if "/" in whole.removesuffix(name) or (folder and self._files.has_folder(folder)):
            return whole
        is_sentence = whole[0].isupper() and (_ASKS_FOR_EDIT.match(whole) or _SAYS_NEW.search(whole.removesuffix(name)))
        if is_sentence or (short_folder and self._files.has_folder(short_folder)):
            return name
        problem = f"the new file may be `{whole}` or `{name}`"
        raise Refused(Reason.NO_PATH, problem, remedy=_NAME_IT, snippet_line=block.number)

    def _follow_headings(self, prose: list[Line]) -> None:
        for line in prose:
            if level := names.heading_level(line.text) or (
                _LABEL_LEVEL if names.in_label(line.text, self.exists) else 0
            ):
                found = names.in_sentence(line.text, self.exists)
                self._sections = [section for section in self._sections if section[0] < level]
                self._sections.append((level, found[0] if len(found) == 1 else None))

    def _in_full(self, name: str, block: Block) -> str:
        """`cart.py` is `shop/cart.py` if the block quotes that file, and no other of the name."""
        if self.exists(name) or (block.patch and (block.patch.creates or not block.patch.only_edits)):
            return name
        name = re.sub(r"^(?:/?path/to/|\./)", "", name)
        name = name[2:] if block.patch and name.startswith(("a/", "b/")) and self.exists(name[2:]) else name
        if self.exists(name) or (block.patch and block.patch.may_create):  # that quotes no file
            return name
        fitting = [other for other in self._files.ending_in(name) if self._fit(block, other)]
        says_new = re.search(r"(?i)\b(?:create|new file)\b", block.lead)
        return fitting[0] if len(fitting) == 1 and not says_new else name

    def _inferred(self, block: Block, following: Block) -> str | None:
        """None for a block that is no edit. To skip one that is would apply only a part, so doubt is a refusal."""
        lead, is_lazy = block.lead, _is_lazy(block)
        asks = bool(_ASKS_FOR_EDIT.search(lead))
        near, spoken_of = self._mentioned(block.prose[-1:], block), self._mentioned(block.prose, block)
        section = next((name for _, name in reversed(self._sections) if name), None)
        headed, carried = (self._suitable([name] if name else [], block) for name in (section, self._last))
        shows_use = (
            names.SHOWS_USE.search(lead)
            and not (asks and near)
            and (block.is_signed or (block.patch and block.tag in DIFF_TAGS) or not is_lazy)
        )
        if shows_use and not any(self._fit(block, name) for name in near + carried * is_lazy):
            return None
        if block.is_commands and not (is_lazy or near or (headed and block.prose)):
            return None
        if not is_lazy and (new := self._new_file(block, near, [*headed, *spoken_of])):
            return new
        suggested = (*near, *headed, *spoken_of, *carried, *self._mentioned(following.prose[:1], block))
        fits = {name: self._fit(block, name) for name in suggested}
        best = [name for name, fit in fits.items() if fit and fit == max(fits.values())]
        for among in (best, [name for name in best if name in near], [name for name in best if name in headed]):
            if len(among) == 1:
                return among[0]
        if block.is_commands and not is_lazy and not best:
            return None
        # It quotes no file, as a new definition does not. Then only one file may have been spoken of.
        sole = near or headed or spoken_of or carried * bool(_SAME_FILE.search(lead) or joining(block))
        is_code = names.language_tagged(block.tag) is not PLAIN_TEXT
        is_edit = is_lazy or bool(best or (joining(block) and carried)) or (is_code and asks) or block.is_script
        is_introduced = bool(near) and (asks or is_code or bool(names.heading_level(lead)))
        if len(sole) == 1 and not best and (is_edit or is_introduced) and (self.exists(sole[0]) or is_lazy):
            return sole[0]
        if is_edit or (is_introduced and is_code):
            problem = f"the block `{_opening(block.lines)}` looks like an edit, but its file is unclear"
            raise Refused(Reason.NO_PATH, problem, remedy=_NAME_IT, snippet_line=block.number)
        return None

    def _mentioned(self, prose: list[Line], block: Block) -> list[str]:
        found = (names.in_sentence(line.text, self.exists, is_script=block.is_script) for line in prose)
        return self._suitable([name for own in found for name in own], block)

    def _suitable(self, found: list[str], block: Block) -> list[str]:
        suitable = (name for name in found if block.is_script or names.suits(block.tag, name))
        return list(dict.fromkeys(self._in_full(name, block) for name in suitable))

    def _new_file(self, block: Block, near: list[str], further: list[str]) -> str | None:
        """It comes before any file that the block resembles, which may be named as its model."""
        lead = block.lead
        unborn = [
            name
            for name in near
            if not self.exists(name) and (_SAYS_NEW.search(lead) or not self._files.ending_in(name))
        ] or [
            name
            for name in dict.fromkeys(further)
            if not (self.exists(name) or self._files.ending_in(name) or (near and _ASKS_FOR_EDIT.search(lead)))
        ]
        if len(unborn) != 1:
            return None
        name = unborn[0]
        if block.is_commands and (not name.endswith(COMMAND_FILES) or re.search(r"(?i)\b(?:run|with)\b", lead)):
            return None
        is_headed = any(name == own for _, own in self._sections)
        is_presented = near == unborn and bool(block.tag)
        if not (
            is_headed or is_presented or any(_SAYS_NEW.search(line.text) and name in line.text for line in block.prose)
        ):
            return None
        folders = re.findall(r"`([\w./-]+/)`", lead)
        return folders[0] + name if len(folders) == 1 and "/" not in name else name

    def _text(self, name: str) -> str:
        earlier = (line.text for own in self._named.get(name, ()) for line in own.lines)
        return "\n".join([self._files.read(self._origins.get(name, name)) or "", *earlier])

    def _fit(self, block: Block, name: str) -> int:
        """How many of its lines and definitions the file has; 0 if an example could share as many."""
        source = Source(self._text(name), name)
        texts = block.texts
        own = {text for text in telling(texts) if not heads.looks_like_import(text)} or telling(texts)
        quoted = sum(bool(source.find(text)) for text in own)
        restated = len(Source("\n".join(texts), name).defined.keys() & source.defined.keys())
        return quoted + restated if _is_lazy(block) or restated or 2 * quoted >= len(own) + (not block.tag) else 0

    def _is_old_code(self, block: Block, following: Block, name: str) -> bool:
        """A block that shows the fault before the one that mends it."""
        if not block.is_code or not (block.lines and following.lines) or _is_lazy(block) or not self.exists(name):
            return False
        if joining(following):  # "change this ... to this" is one edit, unless it has been made
            return self._holds(name, following) and not self._holds(name, block)
        return bool(_SHOWS_OLD.search(block.lead)) or self._holds(name, block)

    def _holds(self, name: str, block: Block) -> bool:
        whole = "".join(f"\n{line.strip()}" for line in (self._files.read(name) or "").split("\n") if line.strip())
        return "".join(f"\n{line.text.strip()}" for line in block.lines if line.is_filled) + "\n" in whole + "\n"


def _is_lazy(block: Block) -> bool:
    bodies = (markers.comment_body(line.text) or "" for line in block.lines)
    return not block.is_code or any(markers.is_marker_wording(own) and markers.is_unmistakable(own) for own in bodies)


def _opening(lines: list[Line]) -> str:
    text = next((line.text.strip() for line in lines if line.is_filled), "")
    return text if len(text) <= 60 else f"{text[:59]}…"
