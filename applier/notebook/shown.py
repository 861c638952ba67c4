"""A notebook as people read it. Every command asks, so the rest of the package is imported only for a notebook."""

from typing import TYPE_CHECKING

from applier.syntax.languages import file_in, is_notebook, kernel_language

if TYPE_CHECKING:
    from applier.notebook.file import Cell, Notebook


def cells_as_text(text: str, name: str) -> str | None:
    """Each under a `# %%` line. None unless the file is a notebook."""
    notebook = _read(text, name)
    return _joined(notebook.cells) if notebook else None


def as_code(text: str, name: str) -> tuple[str, str]:
    """The code that a file holds, and a name that tells its language."""
    if not (notebook := _read(text, name)):
        return text, file_in(kernel_language(None), name) if is_notebook(name) else name
    cells = [own if own.kind == "code" else own._replace(source=_commented(own.source)) for own in notebook.cells]
    return _joined(cells), file_in(notebook.language, name)


def _read(text: str, name: str) -> "Notebook | None":
    if not is_notebook(name):
        return None
    from applier.notebook.file import Notebook

    return Notebook.read(text)


def _joined(cells: "list[Cell]") -> str:
    texts = (f"# %%{f' [{own.kind}]' * (own.kind != 'code')}\n{own.source}\n" for own in cells)
    return "".join(texts).replace("\r\n", "\n")


def _commented(source: str) -> str:
    """A marker in a text cell is a comment already."""
    return "\n".join(line if line.startswith("<!--") else f"# {line}" for line in source.split("\n"))


def has_only_other_cells(old: str, new: str) -> bool:
    """Whether two notebooks differ in nothing but what `cells_as_text` shows."""
    from applier.notebook.file import parsed

    before, after = parsed(old), parsed(new)
    rest = [[{**cell, "source": None} for cell in own["cells"]] for own in (before, after)]
    fewer, more = sorted(rest, key=len)
    return {**before, "cells": None} == {**after, "cells": None} and all(cell in more for cell in fewer)
