"""Any choice of hunks keeps the bytes of all else."""

from itertools import combinations
from pathlib import Path

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook, new_output

from applier.notebook.file import Cell, Notebook
from applier.worktree.change import Change
from applier.worktree.hunks import split
from applier.worktree.partial import Partial
from applier.worktree.results import FileResult


def partial(name, before, after):
    change = Change(Path(name), before, after)
    return Partial(FileResult(name, change), change)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"), [("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-le", "\ufeff"), ("utf-32-be", "\ufeff")]
)
def test_encodings_and_endings(encoding, mark, ending):
    def file(first, last):
        return (mark + ending.join([first, *(f"café… numéro {at}" for at in range(9)), last])).encode(encoding)

    found = partial("a.txt", file("thé", "rôti"), file("été", f"pâté{ending}"))
    first, last = found.hunks
    assert found.result(first.keys).change.after == file("été", "rôti")
    assert found.result(last.keys).change.after == file("thé", f"pâté{ending}")
    assert last.rows[-2:] == ["-rôti", f"+pâté{ending}"]


_FILES = st.lists(st.sampled_from([b"a", b"\n", b"b\n", b"c\r\n", b"\r", b"\x85", b"\xff", b"\0"])).map(b"".join)


@given(_FILES, _FILES)
def test_none_and_all(before, after):
    found = split(before, after, "a")
    assert (found.made(()), found.made({key for hunk in found.hunks for key in hunk.keys})) == (before, after)


@pytest.mark.parametrize("minor", [4, 5])
def test_each_choice_of_cells_is_a_notebook_with_its_outputs(minor):
    cells = [new_code_cell(f"{name} = 1\nshow({name})", outputs=[new_output("stream", text=name)]) for name in "abcd"]
    for cell in cells if minor == 4 else ():
        del cell["id"]
    old = Notebook.read(nbformat.writes(new_notebook(cells=cells, nbformat_minor=minor)))
    a, b, _, d = old.cells
    new = old.with_cells([a._replace(source="a = 2\nshow(a)"), b, d, Cell("markdown", "# End")])
    found = partial("n.ipynb", old.text.encode(), new.encode())
    assert [hunk.heading for hunk in found.hunks] == ["cell 1, line 1", "cell 3 is deleted", "new markdown cell"]
    for chosen in (chosen for count in range(3) for chosen in combinations(range(3), count)):
        made = nbformat.reads(found.result({key for at in chosen for key in found.hunks[at].keys}).change.after, 4)
        nbformat.validate(made)
        sources = "".join(cell.source for cell in made.cells)
        assert ["a = 2" in sources, "c = 1" not in sources, "# End" in sources] == [at in chosen for at in range(3)]
        assert made.cells[0].outputs[0].text == "a"


def test_a_notebook_with_other_changes_is_shown_as_it_is_stored():
    old = nbformat.writes(new_notebook(cells=[new_code_cell("a = 1", outputs=[new_output("stream", text="one")])]))
    found = partial("n.ipynb", old.encode(), old.replace("a = 1", "a = 2").replace('"one"', '"two"').encode())
    assert any('"two"' in row for hunk in found.hunks for row in hunk.rows)
