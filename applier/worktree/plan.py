"""One transaction: which files are edited, made, moved and deleted. It decides whether a file is new."""

import contextlib
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from applier import limits
from applier.errors import ApplyEditError, Reason, Refused
from applier.patch.parts import FilePatch, unsupported
from applier.patch.whole import Whole
from applier.snippet.whole import check_no_markers, check_whole
from applier.syntax.languages import is_notebook
from applier.text import BOM, with_line_feeds
from applier.worktree import newfile
from applier.worktree.change import Change
from applier.worktree.editor import Edit, Editor
from applier.worktree.files import read_if_there
from applier.worktree.listing import Listing
from applier.worktree.places import diff_name
from applier.worktree.results import FileResult, all_or_none, with_renames
from applier.worktree.textfile import TextFile
from applier.worktree.versions import Past

_NO_CELLS = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n'


class Code(Protocol):
    """Code for a file, which reads differently if there is no such file yet."""

    def as_edits(self, text: str) -> Sequence[Edit]: ...

    def as_new(self) -> tuple[str | None, Sequence[Edit]]:
        """The file's text, unless its format says that it is whole, and the edits that follow."""


class Located(NamedTuple):
    patch: FilePatch
    path: Path
    source: Path | None


class _File(NamedTuple):
    origin: Path | None  # where it is on disk; None if it is new
    edits: tuple[Edit, ...] = ()
    executable: bool | None = None


class Plan:
    def __init__(self, listing: Listing, editor: Editor) -> None:
        self._listing, self._editor = listing, editor
        self._files: dict[Path, _File | None] = {}  # as they are to be
        self._disk: dict[Path, bytes | None] = {}
        self._failed: dict[Path, ApplyEditError] = {}

    def mention(self, path: Path) -> None:
        """The file gets a result, in this order, even if nothing changes it."""
        with self._about(path):
            self._at(path)

    def write(self, path: Path, code: Code) -> None:
        with self._about(path):
            if file := self._at(path):
                self._files[path] = file._replace(edits=(*file.edits, *code.as_edits(self._text(file.origin))))
                return
            newfile.check_not_hidden(self._listing, path)
            text, edits = code.as_new()
            if text is not None and is_notebook(path.name) and not text.lstrip().startswith("{"):
                check_no_markers(text, path.name)
                text, edits = _NO_CELLS, [text if text.startswith("# %%") else f"# %%\n{text}", *edits]
            if text is not None:
                self._check_new(path, text)
            self._files[path] = _File(None, (*([] if text is None else [Whole(text, 1)]), *edits))

    def patch(self, patches: Sequence[Located]) -> None:
        """The sources of all of them are read before any is written, so that files can trade names."""
        sources: dict[Path, _File | None] = {}
        for own in patches:
            with self._about(own.path):
                sources |= {own.source: self._at(own.source)} if own.source else {}
        for patch, path, source in patches:
            with self._about(path):
                if patch.deletes:
                    self._delete(path, patch)
                elif source and not patch.copies:
                    self._files[source] = None
        for own in patches:
            with self._about(own.path):
                if not own.patch.deletes and own.path not in self._failed:
                    self._files[own.path] = self._patched(own, sources[own.source] if own.source else None)

    def _patched(self, located: Located, moved: _File | None) -> _File:
        (patch, path, source), file = located, self._at(located.path)
        if source and not moved and not (file and self._is_moved(source, path)):
            raise self._missing(source, patch.number)
        if moved and file and not (patch.copies and self._made(path, _with(moved, patch)) == self._disk[path]):
            problem = f"{diff_name(path)} exists, and a {'copy' if patch.copies else 'rename'} never overwrites"
            raise Refused(Reason.CONFLICT, problem, remedy="Delete it, or pick another name", snippet_line=patch.number)
        if not file:
            newfile.check_not_hidden(self._listing, path)
            if not moved and not patch.may_create:
                raise self._missing(path, patch.number)
        return _with(moved or file or _File(None), patch)

    def _delete(self, path: Path, patch: FilePatch) -> None:
        file = self._at(path)
        if not file and not self._was_there(path):
            raise self._missing(path, patch.number)
        if file and patch.steps and self._made(path, _with(file, patch)).removeprefix(BOM.encode()):
            problem = f"{diff_name(path)} has lines that the diff which deletes it does not show"
            raise Refused(Reason.NO_MATCH, problem, remedy="Quote the file as it is now", snippet_line=patch.number)
        if file and file.edits and not patch.steps:
            problem = f"{diff_name(path)} is edited, and then deleted"
            raise Refused(Reason.AMBIGUOUS, problem, remedy="Put the steps in their order", snippet_line=patch.number)
        if file and file.origin:
            self._editor.check_as_at_base(file.origin, self._disk[file.origin] or b"")
        self._files[path] = None

    def _is_moved(self, source: Path, path: Path) -> bool:
        """Already, since the last commit."""
        return self._was_there(source) and not self._listing.is_committed(self._name(path))

    def _was_there(self, path: Path) -> bool:
        return self._disk[path] is None and self._listing.was_there(self._name(path))

    def _missing(self, path: Path, number: int) -> Refused:
        newfile.check_not_hidden(self._listing, path)
        problem = f"{diff_name(path)} does not exist"
        return Refused(Reason.WRONG_FILE, problem, remedy=newfile.NAME_FROM_ROOT, snippet_line=number)

    def _check_new(self, path: Path, text: str) -> None:
        limits.check_snippet(text)
        name, root = self._name(path), self._listing.root
        moved = [self._name(path)] * any(own and own.origin == path for own in self._files.values())
        others = [*newfile.namesakes(self._listing, name), *moved]
        newfile.check_not_misplaced(name, text, others, lambda other: self._text(root / other))
        check_whole(text, name)

    def results(self) -> list[FileResult]:
        found, renamed = [], set[Path]()
        edited = [(path, file.origin, file.edits) for path, file in self._files.items() if file and file.origin]
        past = Past(origin for _, origin, edits in edited if edits)
        with self._editor.foreseeing([(diff_name(path), self._disk[own] or b"", edits) for path, own, edits in edited]):
            for path in {**self._files, **self._failed}:
                with self._about(path):
                    if path not in self._failed:
                        found.append(self._result(path, renamed, past))
                if path in self._failed:
                    found.append(FileResult(diff_name(path), error=self._failed[path]))
        return all_or_none(with_renames(found))

    def _result(self, path: Path, renamed: set[Path], past: Past) -> FileResult:
        file, before, name = self._files[path], self._disk[path], diff_name(path)
        if file is None:
            mode = None if before is None else _mode(path)
            change = Change(path, before, None, bool((mode or 0) & 0o100), modes=(mode, None))
            return FileResult(name, change, "structure")
        if before is None:
            self._check_place(path)
        result = self._edited(path, file, past)
        if not result.change:
            return result
        old, new = (None if own is None or self._disk[own] is None else _mode(own) for own in (path, file.origin))
        new = _with_executable(old if new is None else new, file.executable)
        is_rename = before is None and file.origin and not self._files[file.origin] and file.origin not in renamed
        renamed |= {file.origin} if is_rename and file.origin else set()
        change = result.change._replace(
            path=path,
            before=before,
            executable=before is None and bool(file.executable if new is None else new & 0o100),
            modes=(None, None) if old == new else (old, new),
            origin=file.origin if is_rename else None,
        )
        has_left = file.origin and (self._files[file.origin] or _File(None)).origin != file.origin
        takes_from = file.origin if has_left and file.origin not in renamed else None
        return result._replace(change=change, takes_from=takes_from)

    def _check_place(self, path: Path) -> None:
        newfile.check_no_twin(self._listing, path, lambda twin: self._files.get(twin, True) is not None)
        if above := next((own for own in path.parents if self._files.get(own)), None):
            raise unsupported(f"{diff_name(above)} would be both a file and a folder")

    def _edited(self, path: Path, file: _File, past: Past | None = None) -> FileResult:
        data = self._disk[file.origin] if file.origin else None
        return self._editor.edit(file.origin or path, diff_name(path), data, file.edits, past)

    def _made(self, path: Path, file: _File) -> bytes:
        result = self._edited(path, file)
        if result.error:
            raise result.error
        return (result.change and result.change.after) or b""

    def _at(self, path: Path) -> _File | None:
        if path not in self._files:
            if os.path.exists(path) and not os.path.isfile(path):  # reading a pipe would wait for ever
                raise Refused(Reason.WRONG_FILE, f"{diff_name(path)} is not a regular file", remedy="Name a file")
            if above := next((own for own in path.parents if os.path.isfile(own)), None):
                raise unsupported(f"{diff_name(above)} is a file, and cannot become a folder in one edit")
            self._disk[path] = read_if_there(path)
            self._files[path] = None if self._disk[path] is None else _File(path)
        return self._files[path]

    def _text(self, path: Path | None) -> str:
        """For comparing. A file that cannot be read has none."""
        with contextlib.suppress(ApplyEditError):
            data = path and (self._disk.get(path) or read_if_there(path))
            return with_line_feeds(TextFile.decode(data or b"", "").text).removeprefix(BOM)
        return ""

    def _name(self, path: Path) -> str:
        return path.relative_to(self._listing.root).as_posix()

    @contextlib.contextmanager
    def _about(self, path: Path) -> Iterator[None]:
        """One file's failure must not hide another's."""
        try:
            yield
        except ApplyEditError as error:
            self._failed.setdefault(path, error)


def _with(file: _File, patch: FilePatch) -> _File:
    executable = file.executable if patch.executable is None else patch.executable
    return _File(file.origin, (*file.edits, *patch.steps), executable)


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _with_executable(mode: int | None, executable: bool | None) -> int | None:
    """Whoever may read it may run it."""
    if mode is None or executable in (None, bool(mode & 0o100)):
        return mode
    return mode | 0o100 | (mode & 0o044) >> 2 if executable else mode & ~0o111
