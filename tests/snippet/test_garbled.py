import pytest

from applier import Reason
from tests.merging import merged, refusal

FILE = 'def greet(name):\n    word = "Grüße, café"\n    sign = "✓"\n    return word + name + sign\n'
EDITED = FILE.replace("    return", "    log(name)\n    return")


def piped(text):
    """As Windows PowerShell hands text to a program."""
    return text.replace("\n", "\r\n").encode("ascii", "replace").decode()


DAMAGES = {
    "pipe": piped,
    "pipe after a misreading": lambda text: piped(text.encode().decode("latin-1")),
    "replaced": lambda text: text.encode().decode("ascii", "replace"),
    "misread": lambda text: text.encode().decode("cp1252"),
}
damages = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


@damages
def test_garbled_context_leaves_the_files_letters(damage):
    assert merged("a.py", FILE, damage(EDITED)) == EDITED


@damages
def test_garbled_context_in_a_diff(damage):
    diff = '     word = "Grüße, café"\n-    sign = "✓"\n+    sign = ""\n     return word + name + sign\n'
    assert merged("a.py", FILE, damage(diff)) == FILE.replace("✓", "")


@damages
@pytest.mark.parametrize(
    "snippet",
    [
        EDITED.replace("log(name)", 'log("→")'),
        'def greet(name):\n    word = "Grüße, café" * 2\n# ... existing code ...\n',
        FILE,
    ],
    ids=["new line", "changed line", "nothing else"],
)
def test_what_cannot_be_mended_is_refused(damage, snippet):
    assert refusal("a.py", FILE, damage(snippet)).reason is Reason.ENCODING


@pytest.mark.parametrize("new", [FILE.replace("✓", "?"), EDITED.replace("log(name)", 'log("who?", "\ufffd")')])
def test_a_question_mark_that_is_meant(new):
    assert merged("a.py", FILE, new) == new


def test_a_question_mark_through_a_pipe_that_garbled_nothing():
    snippet = 'def greet(name):\n    log("who?")\n# ... existing code ...\n'
    assert merged("a.py", FILE, piped(snippet)) == FILE.replace("    word", '    log("who?")\n    word', 1)


def test_a_marker_whose_dots_were_lost():
    snippet = "# … existing code …\n    log(name)\n    return word + name + sign\n"
    assert merged("a.py", FILE, piped(snippet)) == EDITED
