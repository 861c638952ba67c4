"""Finds a whole reply's files in the worktree, and works out the change to each."""

import contextlib
import os
from collections.abc import Collection
from functools import cache
from itertools import groupby
from pathlib import Path

from applier import limits
from applier.errors import ApplyEditError, Reason, Refused
from applier.notebook.shown import cells_as_text
from applier.patch.parts import unsupported
from applier.patch.starts import may_hold_patch
from applier.reply.blocks import Block
from applier.reply.edits import FileEdit
from applier.reply.routing import Reply, Skipped, read_reply
from applier.snippet.garbled import may_be_piped
from applier.snippet.names import ends_in
from applier.text import BOM, with_line_feeds
from applier.worktree.editor import Editor
from applier.worktree.files import read_file
from applier.worktree.listing import Listing
from applier.worktree.places import confined, diff_name, root_or_folder
from applier.worktree.plan import Located, Plan
from applier.worktree.results import FileResult, all_or_none
from applier.worktree.textfile import TextFile


class _Files:
    def __init__(self, listing: Listing, folder: Path, reply: str) -> None:
        self._listing, self._starts, self._reply = listing, (listing.root, folder), reply
        self._texts: dict[Path, str] = {}
        self.read = cache(self._read)  # routing asks for a name many times

    def _read(self, name: str) -> str | None:
        for start in self._starts:
            with contextlib.suppress(ApplyEditError):
                if os.path.isfile(path := confined(name, self._listing.root, start)):
                    return self._text(path)
        return None

    def _text(self, path: Path) -> str:
        if path not in self._texts:
            try:
                text = TextFile.decode(read_file(path), path.name, self._reply).text
                text = "".join([cells_as_text(text, path.name) or "", text])  # a block may quote either
                self._texts[path] = with_line_feeds(text).removeprefix(BOM)
            except Refused:  # it is there all the same, and an edit of it will say what is wrong
                self._texts[path] = ""
        return self._texts[path]

    def has_folder(self, name: str) -> bool:
        return any(os.path.isdir(start / name) for start in self._starts)

    def ending_in(self, name: str) -> list[str]:
        return [other for other in self._listing.names if ends_in(other, name)]

    def tracked(self) -> Collection[str]:
        return self._listing.tracked


def edit_by_reply(given: str | bytes, folder: Path, editor: Editor) -> tuple[list[FileResult], list[Skipped]]:
    if isinstance(given, bytes) and b"\nindex " in given:  # git's diff has each file's own bytes, in any encoding
        results, skipped = edit_by_reply(given.decode(errors="surrogateescape"), folder, editor)
        if not any(own.error for own in results):
            return results, skipped
    listing, text = Listing(root_or_folder(folder)), TextFile("").read_snippet(given)
    reply = _read(text, listing, folder)
    return _placed(reply, text, Plan(listing, editor), listing.root, _start_of(reply, listing.root, folder))


def edit_within(text: str, root: Path, plan: Plan) -> tuple[list[FileResult], list[Skipped]]:
    """The reply's paths start and end at the root, which may be a part of a worktree."""
    return _placed(_read(text, Listing(root), root), text, plan, root, root)


def _read(text: str, listing: Listing, folder: Path) -> Reply:
    limits.check_snippet(text, is_patch=may_hold_patch(text))
    return read_reply(text, _Files(listing, folder, text))


def _placed(reply: Reply, text: str, plan: Plan, root: Path, start: Path) -> tuple[list[FileResult], list[Skipped]]:
    placing = _Placing(plan, root, start, text)
    for _, blocks in groupby(reply.blocks, lambda block: block.patch and (block.patch.group or -id(block))):
        placing.add(list(blocks))
    return all_or_none(placing.results()), reply.skipped


def _start_of(reply: Reply, root: Path, folder: Path) -> Path:
    """Paths start at the root, unless they fit the current folder better. All of one reply start at one place."""
    names = {(block.patch and block.patch.source) or block.name or "" for block in reply.blocks}
    names = {name for name in names if not os.path.isabs(name)}
    from_root, from_here = (
        (
            sum(os.path.isfile(start / name) for name in names),
            sum(os.path.isdir((start / name).parent) for name in names),
        )
        for start in (root, folder)
    )
    if root != folder and from_root[0] == from_here[0] > 0:
        problem = f"the reply's paths fit both the worktree's root and {diff_name(folder)}"
        remedy = "Run the command in the root, with paths that start there"
        raise Refused(Reason.AMBIGUOUS, problem, remedy=remedy)
    return folder if from_here > from_root else root


class _Placing:
    """A file's blocks of code are one edit, until a patch comes between them."""

    def __init__(self, plan: Plan, root: Path, start: Path, reply: str) -> None:
        self._plan, self._root, self._start, self._is_piped = plan, root, start, may_be_piped(reply)
        self._open: dict[Path, FileEdit] = {}
        self._refused: dict[str, Refused] = {}

    def add(self, blocks: list[Block]) -> None:
        """Blocks of code, or the files of one patch."""
        patches = []
        for block in blocks:
            name, patch = block.name or "", block.patch
            try:
                path = self._path(name, is_replaced=bool(patch and (patch.deletes or patch.source)))
                source = self._path(patch.source, is_replaced=True) if patch and patch.source else None
            except Refused as refusal:
                self._refused.setdefault(name, refusal)
                continue
            self._plan.mention(path)
            if patch:
                self._close([path, source or path])
                patches.append(Located(patch, path, source))
            elif not block.cites:
                self._open.setdefault(path, FileEdit(name, is_piped=self._is_piped)).blocks.append(block)
        self._plan.patch(patches)

    def _path(self, name: str, *, is_replaced: bool) -> Path:
        path = confined(name, self._root, self._start)
        if is_replaced and os.path.islink(self._start / name):  # the path is that of the file which it points to
            raise unsupported(f"{name} is a symbolic link")
        return path

    def _close(self, paths: list[Path]) -> None:
        for path in paths:
            if edit := self._open.pop(path, None):
                self._plan.write(path, edit)

    def results(self) -> list[FileResult]:
        self._close(list(self._open))
        return [*(FileResult(name, error=refusal) for name, refusal in self._refused.items()), *self._plan.results()]
