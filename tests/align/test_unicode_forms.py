"""An accent may be a character of its own, as in file names from macOS, and a writer cannot see that."""

from itertools import permutations
from unicodedata import normalize

import pytest

from applier import Reason, Refused, merge
from tests.commands import KEEP

pytestmark = pytest.mark.parametrize(("file_form", "snippet_form"), list(permutations(["NFC", "NFD"])))
CODE = 'def load():\n    # 합계\n    name = "café.txt"\n    limit = 2\n    return name\n'


@pytest.mark.parametrize(
    ("path", "old", "snippet"),
    [
        ("a.py", CODE, f'{KEEP}    name = "café.txt"\n    limit = 3\n    return name\n'),
        ("a.py", CODE, CODE.replace("2", "3")),
        ("a.md", "# Menu\n\nUn café.\n\nPrix: 2\n", "# Menu\n\nUn café.\n\nPrix: 3\n"),
    ],
    ids=["fragment", "whole file", "prose"],
)
def test_context_keeps_the_files_bytes(file_form, snippet_form, path, old, snippet):
    merged = merge(normalize(file_form, old), normalize(snippet_form, snippet), path=path, engine="structure")
    assert merged.text == normalize(file_form, old.replace("2", "3"))


def test_a_change_of_form_alone_is_not_taken_for_applied(file_form, snippet_form):
    snippet = normalize(snippet_form, f'{KEEP}    name = "café.txt"\n    limit = 2\n{KEEP}')
    with pytest.raises(Refused) as caught:
        merge(normalize(file_form, CODE), snippet, path="a.py", engine="structure")
    assert caught.value.reason is Reason.COSMETIC


def test_a_change_of_form_can_be_sent_with_signs(file_form, snippet_form):
    line = '    name = "café.txt"\n'
    old, new = (normalize(form, line) for form in (file_form, snippet_form))
    original = normalize(file_form, CODE)
    merged = merge(original, f"-{old}+{new}", path="a.py", engine="structure")
    assert merged.text == original.replace(old, new)
