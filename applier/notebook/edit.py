"""Decides whether an edit is of a notebook's cells or of its JSON, and makes it."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from applier.errors import Reason, Refused
from applier.merge import exact_steps
from applier.merged import Merged
from applier.notebook.file import Notebook, fault_in, parsed
from applier.notebook.job import Job, Merge
from applier.notebook.lazy import merged_lazily
from applier.notebook.numbers import renumbered
from applier.notebook.script import Script
from applier.notebook.sources import by_call, has_marker, restored
from applier.patch.calls import CellEdit
from applier.patch.parts import Step, may_create
from applier.patch.rows import old_side
from applier.patterns import lazy
from applier.syntax.languages import PLAIN_TEXT, file_in
from applier.syntax.tokens import WORD
from applier.text import bare_lines

_IS_JSON = lazy(r'[-+ ]?\s*(?:"(?:cells|cell_type|execution_count|nbformat(?:_minor)?)": |"(?:[^"\\]|\\.)*\\n",\s*$)')


def edited(original: str, path: str, edit: str | Sequence[Step | str], merge: Merge, instruction: str | None) -> Merged:
    steps = (exact_steps(edit, original, path) or [edit]) if isinstance(edit, str) else edit
    merged = Merged(original)
    for _, group in groupby(steps, lambda step: id(step) if isinstance(step, str | CellEdit) else None):
        notebook, own = Notebook.read(merged.text), list(group)
        merged = merged.then(
            _made(Job(notebook, path, merge, instruction), own) if notebook else merge(merged.text, path, own)
        )
    if (not original or not fault_in(parsed(original))) and merged.text and (fault := fault_in(parsed(merged.text))):
        problem = f"the result would be no valid notebook: {fault}"
        raise Refused(Reason.SYNTAX, problem, remedy="Send the cell's plain code, not its JSON")
    return merged


def _made(job: Job, steps: list[Step | str]) -> Merged:
    """One lazy snippet, one tool call for a cell, or a run of exact steps."""
    first, exact = steps[0], [step for step in steps if not isinstance(step, str)]
    if isinstance(first, CellEdit):
        return by_call(job, first)
    if isinstance(first, str):
        if (sent := Notebook.read(first)) and any(has_marker(own.source) for own in sent.cells):
            return restored(job, sent)
        return _as_json(job, steps) if _is_json(job, bare_lines(first)) else merged_lazily(job, first)
    if all(_is_for_json(job, own) for own in exact):
        return _as_json(job, steps)
    if len(exact) > 1 and any(_is_for_json(job, own) for own in exact):
        merged = _made(job, steps[:1])
        return merged.then(edited(merged.text, job.path, steps[1:], job.merge, job.instruction))
    return _exactly(job, exact)


def _as_json(job: Job, steps: list[Step | str]) -> Merged:
    return job.merge(job.notebook.text, job.path, steps)


def _is_json(job: Job, lines: list[str]) -> bool:
    """By lines that only the JSON has, against those that a cell has."""
    in_cells = {line.strip() for own in job.notebook.cells for line in own.source.split("\n")}
    in_json = {line.strip() for line in bare_lines(job.notebook.text)} - in_cells
    texts = [line for line in lines if WORD.search(line)]
    as_json = sum(line.lstrip("+-").strip() in in_json or bool(_IS_JSON.match(line)) for line in texts)
    return as_json > sum(line.strip() in in_cells for line in texts)


def _is_for_json(job: Job, step: Step) -> bool:
    old = "\n".join(row.text for row in old_side(step.rows)).strip()
    if old and any(old in own.source for own in job.notebook.cells):
        return False
    is_string = old.startswith('"') or "\\n" in old or '\\"' in old  # and so no output's text
    return _is_json(job, [row.text for row in step.rows]) or (is_string and old in job.notebook.text)


def _exactly(job: Job, steps: list[Step]) -> Merged:
    if any(map(may_create, steps)):
        raise Refused(Reason.NO_MATCH, "the edit quotes no line of a cell", remedy="Quote the line above it")
    script = Script(job.notebook.cells)
    merge = partial(job.merge, script.text, file_in(PLAIN_TEXT, "cells"), steps)
    merged = renumbered(merge, job.notebook, script, job.path)
    cells = script.cells(merged.text)
    for cell in cells:
        job.check_syntax(cell)
    return merged._replace(text=job.notebook.with_cells(cells))
