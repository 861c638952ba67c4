import argparse
import inspect
import textwrap
import tokenize

import pytest

from applier.syntax.languages import language_of
from applier.syntax.parse import comments_and_strings, last_row, parse
from applier.syntax.tokens import python_strings

ODD = "a = '\"\"\"'  # '''\nb = r\"\"\"x\\\"\"\"\n'''\n\"\"\" + '''\n#'''\nc = 'one \\\ntwo'\n"


@pytest.mark.parametrize("text", [ODD, *map(inspect.getsource, (argparse, textwrap, tokenize))], ids=len)
def test_pythons_strings_are_where_the_grammar_finds_them(text):
    nodes = comments_and_strings(parse(text.split("\n"), language_of("a.py")))
    expected = sorted((node.start_point[0], last_row(node)) for _, node in nodes)
    assert len(expected) >= 3
    assert list(python_strings(text)) == expected
