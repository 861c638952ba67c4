"""A notebook that is being edited, and how some of its cells are merged and checked."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from applier.merged import Merged
from applier.notebook.file import CODE, Cell, Notebook
from applier.notebook.numbers import renumbered
from applier.notebook.script import Script, masked, unmasked
from applier.patch.apply import check_syntax
from applier.patch.parts import Step
from applier.syntax.languages import BY_NAME, PLAIN_TEXT, Language, file_in

Merge = Callable[[str, str, str | Sequence[Step | str]], Merged]  # of a text, its path and an edit


class Job(NamedTuple):
    notebook: Notebook
    path: str
    merge: Merge
    instruction: str | None

    def check_syntax(self, cell: Cell) -> None:
        old = "" if cell.place is None else self.notebook.cells[cell.place].source
        if cell.source != old:
            check_syntax(masked(old), masked(cell.source), file_in(self.language(cell), "cell"))

    def language(self, cell: Cell) -> Language:
        if cell.kind != CODE:
            return BY_NAME.get(cell.kind, PLAIN_TEXT)
        return PLAIN_TEXT if re.match(r"%%(?!time|capture|prun)", cell.source) else self.notebook.language

    def in_cells(self, cells: list[Cell], snippet: str, like: Cell) -> tuple[Merged, list[Cell]]:
        language = self.language(like)
        script, mask = Script(cells, language), masked if language.strict_parser else str
        merge = partial(self.merge, mask(script.text), file_in(language, "cells"), mask(snippet))
        merged = renumbered(merge, self.notebook, script, self.path)
        return merged, script.cells(unmasked(merged.text))
