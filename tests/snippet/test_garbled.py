import pytest

from applier import Reason
from tests.merging import merged, refusal

FILE = 'def greet(name):\n    word = "Grüße, café"\n    sign = "ok ✓"\n    return word + name + sign\n'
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
    diff = '     word = "Grüße, café"\n-    sign = "ok ✓"\n+    sign = ""\n     return word + name + sign\n'
    assert merged("a.py", FILE, damage(diff)) == FILE.replace("ok ✓", "")


@damages
@pytest.mark.parametrize(
    "snippet",
    [
        EDITED.replace("log(name)", 'log("→")'),
        'def greet(name):\n    word = "Grüße, café" * 2\n# ... existing code ...\n',
        EDITED.replace('"Grüße, café"', '"é!" + name'),
        FILE,
    ],
    ids=["new line", "changed line", "rewritten line", "nothing else"],
)
def test_what_cannot_be_mended_is_refused(damage, snippet):
    assert refusal("a.py", FILE, damage(snippet)).reason is Reason.ENCODING


@pytest.mark.parametrize("word", ["Grüßè", "Größe", "Grüe", "Grßüe"])
def test_a_changed_letter_is_not_taken_for_the_files(word):
    assert refusal("a.py", FILE, DAMAGES["misread"](EDITED.replace("Grüße", word))).reason is Reason.ENCODING


@pytest.mark.parametrize("new", [FILE.replace("✓", "?"), EDITED.replace("log(name)", 'log("who?", "\ufffd")')])
def test_a_question_mark_that_is_meant(new):
    assert merged("a.py", FILE, new) == new


def test_a_question_mark_through_a_pipe_that_garbled_nothing():
    snippet = 'def greet(name):\n    log("who?")\n# ... existing code ...\n'
    assert merged("a.py", FILE, piped(snippet)) == FILE.replace("    word", '    log("who?")\n    word', 1)


def test_a_marker_whose_dots_were_lost():
    snippet = "# … existing code …\n    log(name)\n    return word + name + sign\n"
    assert merged("a.py", FILE, piped(snippet)) == EDITED


@pytest.mark.parametrize("new", ['sign = "ok ?"', 'sign = "ok \ufffd"', 'sign = "ok âœ“"'])
def test_a_new_line_is_not_taken_for_a_garbled_one_elsewhere(new):
    text = f"{FILE}\n\ndef other():\n    start()\n    stop()\n"
    snippet = f"def other():\r\n    start()\r\n    {new}\r\n    stop()\r\n"
    assert merged("a.py", text, snippet) == text.replace("    stop", f"    {new}\n    stop")


def test_a_question_mark_in_code_is_no_scar():
    text = "function f(s) {\n  // café\n  return 1;\n}\n"
    new = text.replace("return 1", "return s ? 1 : 2")
    assert merged("a.js", text, piped(new)) == new


def test_a_diff_may_ask_for_the_scar():
    assert merged("a.py", FILE, '-    sign = "ok ✓"\n+    sign = "ok \ufffd"\n') == FILE.replace("✓", "\ufffd")
