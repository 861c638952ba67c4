"""A notebook as people read it. Every command asks, so the rest of the package is imported only for a notebook."""

from applier.syntax.languages import file_in, is_notebook, kernel_language


def cells_as_text(text: str, name: str) -> str | None:
    """None unless the file is a notebook."""
    if not is_notebook(name):
        return None
    from applier.notebook.file import Notebook
    from applier.notebook.script import Script

    notebook = Notebook.read(text)
    return Script(notebook.cells, notebook.language, is_numbered=False).text if notebook else None


def as_code(text: str, name: str) -> tuple[str, str]:
    """The code that a file holds, and a name that tells its language."""
    if not is_notebook(name):
        return text, name
    from applier.notebook.file import CODE, Notebook
    from applier.notebook.script import Script

    if not (notebook := Notebook.read(text)):
        return text, file_in(kernel_language(None), name)
    cells = [own if own.kind == CODE else own._replace(source=_commented(own.source)) for own in notebook.cells]
    return Script(cells, notebook.language, is_numbered=False).text, file_in(notebook.language, name)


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
