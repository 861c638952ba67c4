"""What a patch's grammar settles, and what it leaves to be refused."""

import json

import pytest

import applier
from applier.diff import unified_diff
from tests.merging import merged, refusal

TWINS = "def one():\n    start()\n    stop()\n\n\ndef two():\n    start()\n    stop()\n"
FIRST, SECOND = (TWINS.replace(f"{name}():\n    start()", f"{name}():\n    begin()") for name in ("one", "two"))


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def envelope(body):
    return f"*** Begin Patch\n*** Update File: a.py\n{body}*** End Patch\n"


def call(old, new, **more):
    return json.dumps({"file_path": "a.py", "old_string": old, "new_string": new, **more})


FORMS = {
    "diff": unified_diff(TWINS, SECOND, "a.py"),
    "no context": "@@ -7 +7 @@\n-    start()\n+    begin()\n",
    "envelope": envelope("@@ def two\n-    start()\n+    begin()\n"),
    "block": block("def two():\n    start()\n", "def two():\n    begin()\n"),
    "call": call("two():\n    start", "two():\n    begin"),
}


@pytest.mark.parametrize("engine", ["auto", "model"])
@pytest.mark.parametrize("form", FORMS)
def test_one_that_matches_reaches_neither_aligner_nor_model(form, engine, monkeypatch):
    monkeypatch.setitem(applier.merge.__globals__, "_aligned", lambda *_: pytest.fail("the aligner was asked"))
    result = applier.merge(TWINS, FORMS[form], path="a.py", engine=engine, min_confidence=1)
    assert (result.text, result.confidence, result.notes, result.engine) == (SECOND, 1, (), "structure")


@pytest.mark.parametrize(
    "edit",
    [
        "@@\n-    start()\n+    begin()\n",
        envelope("@@\n-    start()\n+    begin()\n"),
        block("    start()\n", "    begin()\n"),
        call("start()", "begin()"),
    ],
)
def test_text_in_two_places_is_refused_with_both(edit):
    refused = refusal("a.py", TWINS, edit)
    assert (refused.reason, [(own.line, own.scope) for own in refused.candidates]) == (
        "ambiguous",
        [(2, "one"), (7, "two")],
    )


@pytest.mark.parametrize(
    "edit",
    [
        "@@\n-    halt()\n+    stop()\n",
        envelope("@@\n-    halt()\n+    stop()\n"),
        block("    start()\n    halt()\n", "    start()\n    stop()\n"),
        call("halt()", "stop()"),
    ],
)
def test_a_replacement_that_stands_elsewhere_is_not_applied_already(edit):
    assert refusal("a.py", TWINS, edit).reason == "no_match"


def test_a_refusal_quotes_the_nearest_text():
    refused = refusal("a.py", TWINS, block("def two():\n    start(now)\n", "def two():\n    begin()\n"))
    assert (refused.snippet_line, [(own.line, own.text) for own in refused.candidates]) == (3, [(7, "start()")])


def test_hunks_are_in_the_files_order():
    hunk = "@@\n-    start()\n+    {}()\n"
    assert merged("a.py", TWINS, envelope(hunk.format("begin") + hunk.format("go"))) == FIRST.replace("start", "go")


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        ("@@ -6,9 +6,7 @@\n def two():\n-    start()\n+    begin()\n     stop()\n", "miscounted"),
        ("@@ -2,2 +2,2 @@\n def two():\n-    start()\n+    begin()\n", "placed"),
        (block("def two( ):  \n    start()\n", "def two( ):  \n    begin()\n"), "misquoted"),
        (block("def two():\n  start()\n", "def two():\n  begin()\n"), "misquoted"),
    ],
)
def test_what_is_forgiven_has_a_note(edit, kind):
    result = applier.merge(TWINS, edit, path="a.py", engine="structure")
    assert (result.text, result.notes[0].kind) == (SECOND, kind)


@pytest.mark.parametrize("form", ["envelope", "block", "call"])
def test_every_prefix_is_refused(form):
    whole = FORMS[form].rstrip()
    for size in range(whole.index("two"), len(whole)):
        assert refusal("a.py", TWINS, whole[:size]).reason == "truncated"


def test_blocks_may_break_the_syntax_between_them_but_not_in_the_end():
    original, opens = "function f() {\n  one();\n  two();\n}\n", block("  one();\n", "  try {\n  one();\n")
    closes = block("  two();\n", "  two();\n  } finally {}\n")
    assert (
        merged("a.js", original, opens + closes) == "function f() {\n  try {\n  one();\n  two();\n  } finally {}\n}\n"
    )
    assert refusal("a.js", original, opens).reason == "syntax"


def test_an_error_that_may_be_the_grammars_is_only_noted():
    original, edit = "int main(void) {\n  go();\n}\n", block("  go();\n", "  each item in list go();\n")
    result = applier.merge(original, edit, path="a.c")
    assert ("each item" in result.text, [own.kind for own in result.notes]) == (True, ["syntax"])
    assert refusal("a.c", original, block("  go();\n", "  go(;\n")).reason == "syntax"


@pytest.mark.parametrize("line", ["## Other changes", "Statuses: open | closed | …", "Wait... and see"])
def test_prose_that_looks_like_a_marker_is_written(line):
    assert merged("a.md", "# Log\n\none\ntwo\n", block("one\ntwo\n", f"{line}\n")) == f"# Log\n\n{line}\n"


def test_a_marker_in_place_of_deleted_lines_is_refused():
    edit = call("two():\n    start()\n    stop()\n", "two():\n    # ... existing code ...\n")
    assert refusal("a.py", TWINS, edit).reason == "ambiguous"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("\n\ndef three():\n    rest()\n", TWINS + "\n\ndef three():\n    rest()\n"),
        (SECOND, SECOND),
        ("def one():\n    pass\n", None),
    ],
)
def test_an_empty_search_appends_or_replaces_by_what_it_restates(new, expected):
    if expected is None:
        assert refusal("a.py", TWINS, block("", new)).reason == "ambiguous"
    else:
        assert merged("a.py", TWINS, block("", new)) == merged("a.py", expected, block("", new)) == expected


def test_a_patch_in_a_lazy_snippets_string_is_content():
    original, sample = "import re\n\nSIZE = 1\n", 'SAMPLE = """\n@@ -1 +1 @@\n old\n"""\n'
    assert merged("a.py", original, f"SIZE = 1\n{sample}") == original + sample


def test_one_files_edit_does_not_move_it():
    rename = "diff --git a/a.py b/b.py\nsimilarity index 100%\nrename from a.py\nrename to b.py\n"
    assert refusal("a.py", TWINS, rename).reason == "unsupported"


def test_a_comment_may_be_added_to_json_that_allows_one():
    original, edit = '{\n  "a": 1\n}\n', block('  "a": 1\n', '  // Why.\n  "a": 1\n')
    assert merged("web/tsconfig.json", original, edit) == '{\n  // Why.\n  "a": 1\n}\n'
    assert refusal("package.json", original, edit).reason == "syntax"
