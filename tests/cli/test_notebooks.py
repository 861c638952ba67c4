"""Edits of a notebook's cells."""

import json
import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.cli.terminal import on_terminal
from tests.commands import KEEP, command, commit, put, read

LOAD = "%matplotlib inline\nrows = load('tides')\nrows = clean(rows)\nrows = scale(rows)\nshow(rows)"
SOURCES = ["# Tides\n\nIn metres.", LOAD, "total = sum(rows)\nprint(total)"]


def notebook(sources):
    output = [new_output("stream", text="4\n")]
    cells = [new_markdown_cell(sources[0]), *(new_code_cell(own, outputs=output) for own in sources[1:])]
    for number, cell in enumerate(cells):
        cell["id"] = f"c{number}"
    return nbformat.writes(new_notebook(cells=cells)) + "\n"


@pytest.fixture(autouse=True)
def _committed(project):
    put("n.ipynb", notebook(SOURCES))
    commit()


def cells():
    """The notebook must be valid, and as Jupyter itself would save it."""
    nbformat.validate(json.loads(read("n.ipynb")))
    opened = nbformat.reads(read("n.ipynb"), 4)
    assert nbformat.writes(opened) + "\n" == read("n.ipynb")
    return [(own.cell_type[0], own.source) for own in opened.cells]


def cell_call(**arguments):
    return json.dumps({"notebook_path": "n.ipynb", **arguments})


@pytest.mark.parametrize(
    ("edit", "place", "old", "new"),
    [
        (
            f"{KEEP}rows = clean(rows)\n%time check(rows)\nrows = scale(rows)\n{KEEP}",
            1,
            "rows = scale",
            "%time check(rows)\nrows = scale",
        ),
        ("total = sum(rows) / 2\nprint(total)\n", 2, "(rows)", "(rows) / 2"),
        ("# Tides\n\nIn feet.\n", 0, "metres", "feet"),
        ('@@\n-print(total)\n+print("é", total)\n', 2, "(total)", '("é", total)'),
        (
            cell_call(cell_id="c1", new_source=f"{KEEP}rows = scale(rows)\nshow(rows, grid=True)"),
            1,
            "show(rows)",
            "show(rows, grid=True)",
        ),
    ],
)
def test_only_that_cells_source_changes(edit, place, old, new):
    wanted = [own.replace(old, new) if at == place else own for at, own in enumerate(SOURCES)]
    assert (command("n.ipynb", stdin=edit).code, read("n.ipynb")) == (0, notebook(wanted))


@pytest.mark.parametrize(
    ("edit", "new"),
    [
        (f"{KEEP}show(rows)\n\n# %%\nsave(rows)\n{KEEP}", ("c", "save(rows)")),
        (f"{KEEP}show(rows)\n\n# %% [markdown]\n# ## Sums\n{KEEP}", ("m", "## Sums")),
        ("<<<<<<< SEARCH\nshow(rows)\n=======\nshow(rows)\n# %%\nsave(rows)\n>>>>>>> REPLACE\n", ("c", "save(rows)")),
        (cell_call(cell_id="c1", edit_mode="insert", cell_type="markdown", new_source="## Sums"), ("m", "## Sums")),
    ],
)
def test_a_cell_is_added_once(edit, new):
    before = cells()
    assert (command("n.ipynb", stdin=edit).code, cells()) == (0, [*before[:2], new, before[2]])
    command("n.ipynb", stdin=edit)
    assert cells() == [*before[:2], new, before[2]]


@pytest.mark.parametrize(
    "edit", [cell_call(cell_id="c2", edit_mode="delete"), f"<<<<<<< SEARCH\n{SOURCES[2]}\n=======\n>>>>>>> REPLACE\n"]
)
def test_a_cell_is_deleted(edit):
    assert (command("n.ipynb", stdin=edit).code, read("n.ipynb")) == (0, notebook(SOURCES[:2]))


def test_plain_code_makes_a_new_notebook():
    os.remove("n.ipynb")
    assert command("n.ipynb", "--create", stdin=f"import os\n{KEEP}").code == 1
    assert command("n.ipynb", "--create", stdin="import os\n\n# %% [markdown]\n# ## Use\n\n# %%\nos.sep\n").code == 0
    assert cells() == [("c", "import os"), ("m", "## Use"), ("c", "os.sep")]


def test_a_cell_changes_its_type():
    assert command(stdin=cell_call(cell_id="c2", cell_type="markdown", new_source="Gone.")).code == 0
    assert cells()[2] == ("m", "Gone.")


@pytest.mark.parametrize(
    "edit",
    [
        "<<<<<<< SEARCH\nprint(total)\n=======\nprint(total\n>>>>>>> REPLACE\n",
        '<<<<<<< SEARCH\n   "id": "c2",\n=======\n   "id": "c1",\n>>>>>>> REPLACE\n',
    ],
)
def test_a_broken_cell_or_notebook_is_refused(edit):
    assert command("n.ipynb", "--json", stdin=edit).json["files"][0]["reason"] == "syntax"


def test_a_refusal_has_the_files_own_lines():
    [file] = command("--json", stdin=cell_call(old_string="rows = ", new_string="data = ")).json["files"]
    lines = read("n.ipynb").split("\n")
    assert [(own["text"] in lines[own["line"] - 1], own["scope"]) for own in file["candidates"]] == [
        (True, "cell 2")
    ] * 3


def test_a_terminal_gets_the_diff_of_the_code(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    shown = on_terminal("stdout", "n.ipynb", stdin=b"total = sum(rows)\nprint(total, 'm')\n").decode().split("\n")
    assert shown[-5:] == [" # %%", " total = sum(rows)", "-print(total)", "+print(total, 'm')", ""]


def test_the_hook_sees_a_marker_in_a_cell_and_restores_it():
    put("n.ipynb", notebook([SOURCES[0], f"{KEEP}rows = scale(rows)\nshow(rows, grid=True)", SOURCES[2]]))
    done = command("check", "--json")
    [place] = done.json["files"][0]["candidates"]
    assert (done.code, KEEP.strip() in read("n.ipynb").split("\n")[place["line"] - 1]) == (1, True)
    restored = notebook([own.replace("show(rows)", "show(rows, grid=True)") for own in SOURCES])
    assert (command("restore").code, read("n.ipynb"), command("check").code) == (0, restored, 0)


@pytest.mark.parametrize(
    "edit",
    [
        f"{KEEP}start(job)\ncheck(job)\nfinish(job)\n{KEEP}",
        "<<<<<<< SEARCH\nstart(job)\n=======\nstart(job)\ncheck(job)\n>>>>>>> REPLACE\n",
    ],
)
def test_readings_are_the_notebooks_and_can_be_picked(edit):
    twins = [f"%time load({at})\nstart(job)\nfinish(job)\nshow({at})" for at in (1, 2)]
    put("n.ipynb", notebook(["# Tides", *twins]))
    flags = ("n.ipynb", "--engine", "structure")
    readings = command(*flags, "--json", stdin=edit).json["files"][0]["readings"]
    assert all(own["diff"].isascii() and own["diff"].startswith("--- a/n.ipynb\n+++ b/n.ipynb\n") for own in readings)
    last = next(own for own in readings if " # %% cell 3\n %time load(2)\n start(job)\n+check" in own["diff"])
    assert command(*flags, "--pick", last["id"], stdin=edit).code == 0
    assert ["check" in source for _, source in cells()] == [False, False, True]
