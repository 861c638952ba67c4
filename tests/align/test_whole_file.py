"""An instruction that speaks of a file asks for a rewrite only if the file is what it rewrites."""

import pytest

from tests.merging import merged, resent

MODULE = (
    "import csv\nimport sys\n\n\n"
    "def read(path):\n    with open(path) as file:\n        return list(csv.reader(file))\n\n\n"
    "def weigh(rows):\n    return sum(float(row[1]) for row in rows)\n\n\n"
    "def main():\n    print(weigh(read(sys.argv[1])))\n"
)
ALONE = "def load(path):\n    return open(path).read()\n"


@pytest.mark.parametrize(
    "instruction",
    [
        "Read the whole file at once",
        "Parse the entire input file before returning",
        "Load the full document into memory",
        "Replace the file handle with a plain read",
        "Replace os.path with a plain open",
        "Return the text and nothing else",
        "Build the text from scratch on each call",
    ],
)
def test_words_about_the_code_delete_nothing(instruction):
    assert set(MODULE.splitlines()) <= set(resent("sacks.py", MODULE, ALONE, instruction).splitlines())


@pytest.mark.parametrize(
    "instruction",
    [
        "Rewrite the whole file",
        "Here is the complete file",
        "I will replace the file with a plain loader.",
        "Rewrite sacks.py as a plain loader",
        "Cut the module down to a loader",
    ],
)
def test_a_rewrite_replaces_the_file(instruction):
    assert merged("sacks.py", MODULE, ALONE, instruction) == ALONE


def test_a_snippet_that_needs_the_files_imports_is_not_the_file():
    snippet = "def read(path):\n    with open(path) as file:\n        return tuple(csv.reader(file))\n"
    assert resent("sacks.py", MODULE, snippet, "Rewrite the module to use tuples").endswith("argv[1])))\n")
