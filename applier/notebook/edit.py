"""Decides whether an edit is of a notebook's cells or of its JSON, and makes it."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile, groupby, pairwise

from applier.errors import Reason, Refused
from applier.merge import exact_steps
from applier.merged import Merged, Note
from applier.notebook.file import CODE, KINDS, TEXT, Cell, Notebook, fault_in, parsed
from applier.notebook.numbers import renumbered
from applier.notebook.script import ALIKE, BOUNDARY, Script, kind_under, likeness, masked, new_cell, unmasked
from applier.notebook.wording import check_is_last, heading_for
from applier.patch.apply import check_syntax
from applier.patch.calls import CellEdit
from applier.patch.parts import Step, malformed, may_create
from applier.patch.rows import old_side
from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.fences import FENCE
from applier.snippet.intent import Intent
from applier.snippet.whole import as_snippet, check_no_markers
from applier.syntax.languages import BY_NAME, PLAIN_TEXT, Language, file_in
from applier.syntax.tokens import WORD
from applier.text import bare_lines

Merge = Callable[[str, str, str | Sequence[Step | str]], Merged]  # of a text, its path and an edit

_IS_JSON = lazy(r'[-+ ]?\s*(?:"(?:cells|cell_type|execution_count|nbformat(?:_minor)?)": |"(?:[^"\\]|\\.)*\\n",\s*$)')
_LABEL = lazy(r"(?i)(?:#|//) *(?:In ?\[ ?\d* ?\]:?|(?:in )?cell \d+\b.*)\s*$")


def edited(original: str, path: str, edit: str | Sequence[Step | str], merge: Merge, instruction: str | None) -> Merged:
    steps = (exact_steps(edit, original, path) or [edit]) if isinstance(edit, str) else edit
    merged = Merged(original)
    for _, group in groupby(steps, lambda step: id(step) if isinstance(step, str | CellEdit) else None):
        notebook, own = Notebook.read(merged.text), list(group)
        merged = merged.then(
            _Editing(notebook, path, merge, instruction).made(own) if notebook else merge(merged.text, path, own)
        )
    if (not original or not fault_in(parsed(original))) and merged.text and (fault := fault_in(parsed(merged.text))):
        problem = f"the result would be no valid notebook: {fault}"
        raise Refused(Reason.SYNTAX, problem, remedy="Send the cell's plain code, not its JSON")
    return merged


class _Editing:
    def __init__(self, notebook: Notebook, path: str, merge: Merge, instruction: str | None) -> None:
        self._notebook, self._path, self._merge, self._instruction = notebook, path, merge, instruction

    def made(self, steps: list[Step | str]) -> Merged:
        """One lazy snippet, one tool call for a cell, or a run of exact steps."""
        first, exact = steps[0], [step for step in steps if not isinstance(step, str)]
        if isinstance(first, CellEdit):
            return self._by_call(first)
        if isinstance(first, str):
            if (sent := Notebook.read(first)) and any(_has_marker(own.source) for own in sent.cells):
                return self._restored(sent)
            return self._as_json(steps) if self._is_json(bare_lines(first)) else self._lazily(first)
        if all(map(self._is_for_json, exact)):
            return self._as_json(steps)
        if len(exact) > 1 and any(map(self._is_for_json, exact)):
            merged = self.made(steps[:1])
            return merged.then(edited(merged.text, self._path, steps[1:], self._merge, self._instruction))
        return self._exactly(exact)

    def _as_json(self, steps: list[Step | str]) -> Merged:
        return self._merge(self._notebook.text, self._path, steps)

    def _is_json(self, lines: list[str]) -> bool:
        """By lines that only the JSON has, against those that a cell has."""
        in_cells = {line.strip() for own in self._notebook.cells for line in own.source.split("\n")}
        in_json = {line.strip() for line in bare_lines(self._notebook.text)} - in_cells
        texts = [line for line in lines if WORD.search(line)]
        as_json = sum(line.lstrip("+-").strip() in in_json or bool(_IS_JSON.match(line)) for line in texts)
        return as_json > sum(line.strip() in in_cells for line in texts)

    def _is_for_json(self, step: Step) -> bool:
        old = "\n".join(row.text for row in old_side(step.rows)).strip()
        if old and any(old in own.source for own in self._notebook.cells):
            return False
        is_string = old.startswith('"') or "\\n" in old or '\\"' in old  # and so no output's text
        return self._is_json([row.text for row in step.rows]) or (is_string and old in self._notebook.text)

    def _exactly(self, steps: list[Step]) -> Merged:
        if any(map(may_create, steps)):
            raise Refused(Reason.NO_MATCH, "the edit quotes no line of a cell", remedy="Quote the line above it")
        script = Script(self._notebook.cells)
        merged = renumbered(
            partial(self._merge, script.text, file_in(PLAIN_TEXT, "cells"), steps), self._notebook, script
        )
        cells = script.cells(merged.text)
        for cell in cells:
            self._check_syntax(cell)
        return merged._replace(text=self._notebook.with_cells(cells))

    def _check_syntax(self, cell: Cell) -> None:
        old = "" if cell.place is None else self._notebook.cells[cell.place].source
        if cell.source != old:
            check_syntax(masked(old), masked(cell.source), file_in(self._language(cell), "cell"))

    def _language(self, cell: Cell) -> Language:
        if cell.kind != CODE:
            return BY_NAME.get(cell.kind, PLAIN_TEXT)
        return PLAIN_TEXT if re.match(r"%%(?!time|capture|prun)", cell.source) else self._notebook.language

    def _lazily(self, snippet: str) -> Merged:
        cells, lines = self._notebook.cells, self._without_labels(bare_lines(snippet))
        heading = heading_for(self._instruction or "", lines)
        if added := self._all_new([*filter(None, [heading]), *lines]):
            return added
        quoted = [{line.strip() for line in lines if WORD.search(line)} & _lines_of(own) for own in cells]
        most = max(zip(cells, quoted), key=lambda pair: len(pair[1]))[0] if any(quoted) else Cell(CODE, "")
        shown = [own for own in cells if self._language(own) is self._language(most)]
        merged, made = self._in_cells(shown, "".join(f"{line}\n" for line in lines), most)
        gone = {own.place for own in shown} - {own.place for own in made}
        if gone and not Intent(self._instruction, [], self._path).removes_something:
            problem = f"the edit would delete cell {min(own or 0 for own in gone) + 1}"
            raise Refused(
                Reason.AMBIGUOUS, problem, remedy="Put a marker where cells are left out, or say that it goes"
            )
        return merged._replace(text=self._notebook.with_cells(self._among_hidden(made, shown)))

    def _all_new(self, lines: list[str]) -> Merged | None:
        """Code under `# %%` that is like no cell, and has no context, goes to the end."""
        filled = [at for at, line in enumerate(lines) if line.strip()]
        is_fenced = len(filled) > 1 and all(FENCE.match(lines[filled[at]]) for at in (0, -1))
        body = list(
            dropwhile(
                lambda line: not line.strip() or markers.may_elide(line),
                lines[filled[0] + 1 : filled[-1]] if is_fenced else lines,
            )
        )
        if not body or not BOUNDARY.match(body[0]) or any(map(markers.may_elide, body)):
            return None
        starts = [at for at, line in enumerate(body) if BOUNDARY.match(line)]
        new = [
            new_cell(kind_under(body[at]), "\n".join(body[at + 1 : stop]))
            for at, stop in pairwise([*starts, len(body)])
        ]
        cells = self._notebook.cells
        if [own[:2] for own in cells[-len(new) :]] == [own[:2] for own in new]:
            return Merged(self._notebook.text)
        if any(_lines_of(old) & _lines_of(own) for old in cells for own in new):
            return None
        check_is_last(self._instruction or "")
        for cell in new:
            self._check_syntax(cell)
        note = Note("placed", self._notebook.line_of(len(cells) - 1, 0) if cells else 1, "the new cell goes to the end")
        return Merged(self._notebook.with_cells([*cells, *new]), notes=(note,))

    def _without_labels(self, lines: list[str]) -> list[str]:
        """`# Cell 3` says where the code goes, and that other cells may lie between."""
        known, kept = set().union(*map(_lines_of, self._notebook.cells)), list[str]()
        for line in lines:
            if not _LABEL.match(line) or line.strip() in known:
                kept.append(line)
            else:
                is_first = not any(own.strip() and not FENCE.match(own) for own in kept)
                kept.append("" if is_first else "# ... existing code ...")
        return kept

    def _in_cells(self, cells: list[Cell], snippet: str, like: Cell) -> tuple[Merged, list[Cell]]:
        language = self._language(like)
        script, mask = Script(cells, language), masked if language.strict_parser else str
        merge = partial(self._merge, mask(script.text), file_in(language, "cells"), mask(snippet))
        merged = renumbered(merge, self._notebook, script)
        return merged, script.cells(unmasked(merged.text))

    def _among_hidden(self, made: list[Cell], shown: list[Cell]) -> list[Cell]:
        """A new cell follows the one that it follows in the edit."""
        hidden = [own for own in self._notebook.cells if own not in shown]
        placed, index = (
            [(own.place or 0, 0, own) for own in hidden],
            (shown[0].place or 0) - 1 if shown else len(hidden),
        )
        for cell in made:
            index = index if cell.place is None else cell.place
            twin = next((own for own in hidden if cell.place is None and _lines_of(own) & _lines_of(cell)), None)
            if twin and twin.source.strip() != cell.source:
                problem = f"a new cell may be a version of cell {(twin.place or 0) + 1}"
                raise Refused(Reason.AMBIGUOUS, problem, remedy="Send the edit of that cell by itself")
            placed += [] if twin else [(index, len(placed) + 1, cell)]
        return [cell for *_, cell in sorted(placed, key=lambda own: own[:2])]

    def _by_call(self, call: CellEdit) -> Merged:
        cells, at = list(self._notebook.cells), self._index(call)
        if call.mode not in ("replace", "insert", "delete") or call.kind not in (None, *KINDS):
            raise malformed("the tool call's mode or cell type is unknown", "Mend it, and send it again", call.number)
        if at is None and call.mode != "insert":
            raise malformed("the tool call names no cell", "Add its `cell_id`", call.number)
        merged, position = Merged(""), 0 if at is None else at + (call.mode == "insert")
        if call.mode == "delete":
            del cells[position]
        elif call.mode == "insert":
            new = Cell(call.kind or CODE, call.source)
            check_no_markers(new.source, file_in(self._language(new), "the new cell"))
            self._check_syntax(new)
            is_there = [own[:2] for own in cells[position : position + 1]] == [new[:2]]
            cells[position:position] = [] if is_there else [new]
        else:
            new = Cell(call.kind or cells[position].kind, call.source)
            merged, cells[position : position + 1] = self._replaced(cells[position], new)
        return merged._replace(text=self._notebook.with_cells(cells))

    def _index(self, call: CellEdit) -> int | None:
        ids = self._notebook.ids
        if call.cell is None or call.cell in ids:
            return None if call.cell is None else ids.index(call.cell)
        if (found := re.fullmatch(r"(?:cell-)?(\d{1,6})", call.cell)) and int(found[1]) < len(ids):
            return int(found[1])
        problem = f"the notebook has no cell `{call.cell[:80]}`"
        raise Refused(Reason.NO_MATCH, problem, remedy="Read it again", snippet_line=call.number)

    def _replaced(self, old: Cell, new: Cell) -> tuple[Merged, list[Cell]]:
        if not _has_marker(new.source, but=old.source):
            self._check_syntax(new := new._replace(place=old.place))
            return Merged(""), [new]
        snippet = as_snippet(new.source, file_in(self._language(old), "cell")) if old.kind == TEXT else new.source
        return self._in_cells([old], snippet, old)

    def _restored(self, sent: Notebook) -> Merged:
        """The whole notebook, with markers in some of its cells."""
        olds, merged, cells = self._olds_of(sent), Merged(""), list[Cell]()
        for old, cell in zip(olds, sent.cells):
            if not _has_marker(cell.source, but=old.source if old else ""):
                cells.append(cell)
            elif old is None:
                problem = f"cell {(cell.place or 0) + 1} is new, so its marker stands for nothing"
                raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Write it in full")
            else:
                own, made = self._replaced(old, cell)
                merged = merged.then(own)
                cells += [one if one.place is None else one._replace(place=cell.place) for one in made]
        return merged._replace(text=sent.with_cells(cells))

    def _olds_of(self, sent: Notebook) -> list[Cell | None]:
        """By their ids. With none, by their order, if the cells that have no marker bear that out."""
        cells, ids = self._notebook.cells, self._notebook.ids
        if all(ids) and all(own in sent.ids for own in ids):
            return [cells[ids.index(own)] if own in ids else None for own in sent.ids]
        pairs = zip(cells, sent.cells)
        if len(cells) == len(sent.cells) and all(
            _has_marker(new.source) or likeness(old, new.source) >= ALIKE for old, new in pairs
        ):
            return list(cells)
        problem = "the notebook has markers in its cells, and other cells than the file"
        raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Send the edit of each cell by itself")


def _lines_of(cell: Cell) -> set[str]:
    return {line.strip() for line in cell.source.split("\n") if WORD.search(line)}


def _has_marker(source: str, but: str = "") -> bool:
    return any(markers.may_elide(line) and line not in but.split("\n") for line in source.split("\n"))
