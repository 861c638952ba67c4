"""Whole new sources for given cells: by a tool call, or as a notebook with markers in it."""

import re

from applier.errors import Reason, Refused
from applier.merged import Merged
from applier.notebook.file import CODE, KINDS, TEXT, Cell, Notebook, are_equal
from applier.notebook.job import Job
from applier.notebook.script import ALIKE, likeness
from applier.patch.calls import CellEdit
from applier.patch.parts import malformed
from applier.snippet import markers
from applier.snippet.whole import as_snippet, check_no_markers
from applier.syntax.languages import file_in


def by_call(job: Job, call: CellEdit) -> Merged:
    cells, at = list(job.notebook.cells), _index(job, call)
    if call.mode not in ("replace", "insert", "delete") or call.kind not in (None, *KINDS):
        raise malformed("the tool call's mode or cell type is unknown", "Mend it, and send it again", call.number)
    if at is None and call.mode != "insert":
        raise malformed("the tool call names no cell", "Add its `cell_id`", call.number)
    merged, position = Merged(""), 0 if at is None else at + (call.mode == "insert")
    if call.mode == "delete":
        del cells[position]
    elif call.mode == "insert":
        new = Cell(call.kind or CODE, call.source)
        check_no_markers(new.source, file_in(job.language(new), "the new cell"))
        job.check_syntax(new)
        is_there = are_equal(cells[position : position + 1], [new])
        cells[position:position] = [] if is_there else [new]
    else:
        new = Cell(call.kind or cells[position].kind, call.source)
        merged, cells[position : position + 1] = _replaced(job, cells[position], new)
    return merged._replace(text=job.notebook.with_cells(cells))


def _index(job: Job, call: CellEdit) -> int | None:
    ids = job.notebook.ids
    if call.cell is None or call.cell in ids:
        return None if call.cell is None else ids.index(call.cell)
    if (found := re.fullmatch(r"(?:cell-)?(\d{1,6})", call.cell)) and int(found[1]) < len(ids):
        return int(found[1])
    problem = f"the notebook has no cell `{call.cell[:80]}`"
    raise Refused(Reason.NO_MATCH, problem, remedy="Read it again", snippet_line=call.number)


def _replaced(job: Job, old: Cell, new: Cell) -> tuple[Merged, list[Cell]]:
    if not has_marker(new.source, but=old.source):
        job.check_syntax(new := new._replace(place=old.place))
        return Merged(""), [new]
    snippet = as_snippet(new.source, file_in(job.language(old), "cell")) if old.kind == TEXT else new.source
    return job.in_cells([old], snippet, old)


def restored(job: Job, sent: Notebook) -> Merged:
    """The whole notebook, with markers in some of its cells."""
    olds, merged, cells = _olds_of(job, sent), Merged(""), list[Cell]()
    for old, cell in zip(olds, sent.cells):
        if not has_marker(cell.source, but=old.source if old else ""):
            cells.append(cell)
        elif old is None:
            problem = f"cell {(cell.place or 0) + 1} is new, so its marker stands for nothing"
            raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Write it in full")
        else:
            own, made = _replaced(job, old, cell)
            merged = merged.then(own)
            cells += [one if one.place is None else one._replace(place=cell.place) for one in made]
    return merged._replace(text=sent.with_cells(cells))


def _olds_of(job: Job, sent: Notebook) -> list[Cell | None]:
    """By their ids. With none, by their order, if the cells that have no marker bear that out."""
    cells, ids = job.notebook.cells, job.notebook.ids
    if all(ids) and all(own in sent.ids for own in ids):
        return [cells[ids.index(own)] if own in ids else None for own in sent.ids]
    pairs = zip(cells, sent.cells)
    if len(cells) == len(sent.cells) and all(
        has_marker(new.source) or likeness(old, new.source) >= ALIKE for old, new in pairs
    ):
        return list(cells)
    problem = "the notebook has markers in its cells, and other cells than the file"
    raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Send the edit of each cell by itself")


def has_marker(source: str, but: str = "") -> bool:
    return any(markers.may_elide(line) and line not in but.split("\n") for line in source.split("\n"))
