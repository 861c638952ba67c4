"""Finds a whole reply's files in the worktree, and works out the change to each."""

import contextlib
import os
import re
from functools import cached_property
from pathlib import Path

from applier import limits
from applier.errors import ApplyEditError, Reason, Refused
from applier.reply.edits import FileEdit, telling
from applier.reply.routing import Reply, Skipped, read_reply
from applier.snippet.garbled import may_be_piped
from applier.snippet.names import ends_in
from applier.text import BOM, with_line_feeds
from applier.worktree.editor import Editor
from applier.worktree.files import read_file, read_if_there
from applier.worktree.git import Repository
from applier.worktree.places import confined, diff_name, root_or_folder, worktree_root
from applier.worktree.results import FileResult, all_or_none
from applier.worktree.textfile import TextFile


class _Files:
    def __init__(self, root: Path, folder: Path, reply: str) -> None:
        self._root, self._folder, self._reply = root, folder, reply
        self._texts: dict[Path, str] = {}

    def read(self, name: str) -> str | None:
        for start in (self._root, self._folder):
            with contextlib.suppress(ApplyEditError):
                if os.path.isfile(path := confined(name, self._root, start)):
                    return self._text(path)
        return None

    def _text(self, path: Path) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = _as_text(read_file(path), path.name, self._reply)
            except Refused:  # it is there all the same, and an edit of it will say what is wrong
                self._texts[path] = ""
        return self._texts[path]

    @cached_property
    def names(self) -> list[str]:
        if worktree_root(self._root) is None:
            return []
        repository = Repository(self._root)
        return [*repository.names(tracked=True), *repository.names(tracked=False)]

    def ending_in(self, name: str) -> list[str]:
        return [other for other in self.names if ends_in(other, name)]


def _as_text(data: bytes, name: str, reply: str) -> str:
    return with_line_feeds(TextFile.decode(data, name, reply).text).removeprefix(BOM)


def edit_by_reply(given: str | bytes, folder: Path, editor: Editor) -> tuple[list[FileResult], list[Skipped]]:
    root, text = root_or_folder(folder), TextFile("").read_snippet(given)
    limits.check_snippet(text)
    reply = read_reply(text, _Files(root, folder, text))
    start, by_path, results = _start_of(reply, root, folder), dict[Path, FileEdit](), []
    for edit in reply.edits:
        try:
            same = by_path.setdefault(confined(edit.name, root, start), FileEdit(edit.name))
            same.blocks = sorted([*same.blocks, *edit.blocks], key=lambda block: block.number)
        except Refused as refusal:
            results.append(FileResult(edit.name, error=refusal))
    for path, edit in by_path.items():
        try:
            results.append(_edited(path, edit, editor, text))
        except ApplyEditError as error:
            results.append(FileResult(diff_name(path), error=error))
    return all_or_none(results), reply.skipped


def _start_of(reply: Reply, root: Path, folder: Path) -> Path:
    """Paths start at the root, unless they fit the current folder better. All of one reply start at one place."""
    names = [edit.name for edit in reply.edits if not os.path.isabs(edit.name)]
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


def _edited(path: Path, edit: FileEdit, editor: Editor, reply: str) -> FileResult:
    name = diff_name(path)
    if os.path.exists(path) and not os.path.isfile(path):  # reading a pipe would wait for ever
        raise Refused(Reason.WRONG_FILE, f"{name} is not a regular file", remedy="Name a file")
    if not edit.blocks:
        return FileResult(name, engine="structure")  # the reply only quotes it
    data = read_if_there(path)
    if data is None or edit.creates:
        text = edit.whole_text()
        if data is None and not edit.creates:
            check_not_misplaced(path, text)
        made = editor.create(path, name, text, edit.snippets(text, skip=1), executable=edit.blocks[0].executable)
        if data is None or not made.change:
            return made
        if made.change.after != data:
            problem = f"the reply creates {name}, which exists with another text"
            raise Refused(Reason.CONFLICT, problem, remedy="Send it as an edit", snippet_line=edit.blocks[0].number)
        return FileResult(name, engine=made.engine)
    if not data.strip() and not any(line.is_filled for block in edit.blocks for line in block.lines):
        return FileResult(name, engine="structure")  # an empty file, made already
    snippets = edit.snippets(_as_text(data, name, reply))
    if may_be_piped(reply):  # then so may each of its blocks
        snippets = [re.sub(r"\r?\n", "\r\n", own.removesuffix("\n") + "\n") for own in snippets]
    return editor.edit(path, name, data, snippets)


def check_not_misplaced(path: Path, text: str) -> None:
    """`src/cart.py` with lines of `cart.py` is an edit of that file under a wrong name, not a new file."""
    root = root_or_folder(path.parent)
    files, own = _Files(root, root, text), path.relative_to(root).as_posix()
    lines = telling(text.split("\n"))
    for other in (name for name in files.names if ends_in(name, own) or ends_in(own, name)):
        if lines and 3 * len(lines & telling((files.read(other) or "").split("\n"))) >= len(lines):
            problem = f"{own} does not exist, and the code looks like an edit of {other}"
            raise Refused(Reason.WRONG_FILE, problem, remedy="Name the file by its path from the worktree's root")
