import pytest

from applier.alternatives import Candidate
from applier.errors import InputError
from tests.merging import merged, refusal

KEEP = "# ... existing code ...\n"
STORE = """\
class Store:
    def read(self):
        self.lock()
        self.work()

    def write(self):
        self.lock()
        self.work()

    def close(self):
        self.log('closed')
"""
REFUSALS = {
    "twins": (f"{KEEP}        self.lock()\n        check()\n        self.work()\n", "ambiguous", 2),
    "a vague removal": (f"{KEEP}# (removed the old stuff)\n{KEEP}", "ambiguous", 2),
    "a statement with no context": (f"{KEEP}print(42)\n{KEEP}", "no_match", 2),
    "code of another file": (f"{KEEP}    total = sum(prices)\n    return total * rate\n{KEEP}", "no_match", 2),
    "a comment names another file": ("# cart.py\ndef total():\n    return 1\n", "wrong_file", 1),
    "cut off in a call": ("    def close(self):\n        self.log('closed')\n        self.send(1,", "truncated", 3),
    "cut off in a string": ("    def close(self):\n        self.log('closed')\n        name = 'sto", "truncated", 3),
    "a marker in an unknown function": (f"def export(rows):\n    {KEEP}    return rows\n", "unresolved_marker", 1),
    "a marker in an unknown call": (
        "    def close(self):\n        send(/* existing args */)\n",
        "unresolved_marker",
        2,
    ),
    "only quotes differ": (f'{KEEP}        self.log("closed")\n', "cosmetic", 2),
    "broken syntax": (f"    def close(self):\n        x = = 1\n        self.log('closed')\n{KEEP}", "syntax", 2),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal_names_its_reason_and_line(name):
    snippet, reason, line = REFUSALS[name]
    refused = refusal("store.py", STORE, snippet)
    assert (refused.reason, refused.snippet_line) == (reason, line)
    assert refused.message.startswith(f"snippet line {line}: ")


def test_twins_are_listed_with_their_scopes():
    refused = refusal("store.py", STORE, REFUSALS["twins"][0])
    assert refused.candidates == (
        Candidate(4, "self.work()", "Store > read"),
        Candidate(8, "self.work()", "Store > write"),
    )
    assert "Add the enclosing definition's first line" in refused.message


def test_stale_line_is_shown_the_nearest_real_text():
    refused = refusal("store.py", STORE, "@@\n-        self.log('shut')\n+        pass\n")
    assert (refused.reason, refused.snippet_line) == ("no_match", 2)
    assert refused.candidates[0] == Candidate(11, "self.log('closed')", "Store > close")


def test_cosmetic_refusal_points_at_the_file_line():
    refused = refusal("store.py", STORE, REFUSALS["only quotes differ"][0])
    assert refused.candidates == (Candidate(11, "self.log('closed')", "Store > close"),)


def test_snippet_line_counts_prose_and_fences():
    assert refusal("store.py", STORE, "Add this:\n\n```python\nprint(42)\n```\n").snippet_line == 4


def test_removal_that_only_the_instruction_holds():
    write = STORE[STORE.index("    def write") : STORE.index("    def close")]
    assert merged("store.py", STORE, f"class Store:\n    {KEEP}", "Remove the write method") == STORE.replace(write, "")


def test_skipped_definition_with_no_evidence_is_not_lost():
    original = "def one():\n    return 1\n\ndef two():\n    return 2\n\ndef three():\n    return 3\n"
    snippet = f"{KEEP}def one():\n    return 1\n\ndef three():\n    return 30\n{KEEP}"
    assert refusal("a.py", original, snippet).reason == "ambiguous"
    assert merged("a.py", original, snippet, "Add a zero in three") == original.replace("3", "30")


@pytest.mark.parametrize("snippet", ["", " \n\n", "```python\n```\n"])
def test_empty_snippet_is_bad_input(snippet):
    with pytest.raises(InputError, match="the snippet is empty"):
        merged("store.py", STORE, snippet)


def test_another_projects_manifest_is_refused_unless_the_new_name_is_asked_for():
    original = '{\n  "name": "mill",\n  "version": "1.0.0",\n  "description": "Grinds.",\n  "main": "a.js"\n}\n'
    head = '{\n  "name": "kiln",\n  "version": "4.2.0",\n  "description": "Fires pots.",\n'
    assert refusal("package.json", original, head + KEEP).reason == "no_match"
    assert merged("package.json", original, head + KEEP, "Rename the package.") == head + '  "main": "a.js"\n}\n'
