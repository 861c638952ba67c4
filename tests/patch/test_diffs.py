import pytest

from applier.diff import unified_diff
from tests.merging import merged, refusal, resent

ORIGINAL = "function run(job) {\n  start(job);\n  fetch(job);\n  finish(job);\n}\n"
EXPECTED = "function run(job) {\n  start(job);\n  await pull(job.url);\n  finish(job);\n}\n"
HUNK = "   start(job);\n-  fetch(job);\n+  await pull(job.url);\n   finish(job);\n"
BLOCK = "<<<<<<< SEARCH\n  fetch(job);\n=======\n  await pull(job.url);\n>>>>>>> REPLACE\n"
MARKER = "// ... existing code ...\n"
DIFFS = {
    "unified": f"--- a/job.js\n+++ b/job.js\n@@ -2,3 +2,3 @@\n{HUNK}",
    "git": f"diff --git a/job.js b/job.js\nindex 1a..2b 100644\n--- a/job.js\n+++ b/job.js\n@@ -2,3 +2,3 @@\n{HUNK}",
    "wrong counts": f"@@ -40,1 +40,9 @@\n{HUNK}",
    "bare header": f"@@\n{HUNK}",
    "header with a scope": f"@@ function run(job) {{\n{HUNK}",
    "patch envelope": f"*** Begin Patch\n*** Update File: job.js\n@@\n{HUNK}*** End Patch\n",
    "fenced": f"```diff\n{HUNK}```\n",
    "between markers": f"{MARKER}{HUNK}{MARKER}",
    "no context": f"{MARKER}-  fetch(job);\n+  await pull(job.url);\n{MARKER}",
    "context with no prefix": "  start(job);\n-  fetch(job);\n+  await pull(job.url);\n  finish(job);\n",
    "sign in the margin": "  start(job);\n- fetch(job);\n+ await pull(job.url);\n  finish(job);\n",
    "search and replace": BLOCK,
    "search and replace in a reply": f"job.js\n```js\n{BLOCK}```\n",
}


@pytest.mark.parametrize("name", DIFFS)
def test_diff_is_applied_once(name):
    assert merged("job.js", ORIGINAL, DIFFS[name]) == EXPECTED
    assert resent("job.js", EXPECTED, DIFFS[name]) == EXPECTED


def test_signed_and_plain_hunks_mix():
    snippet = f"-  start(job);\n+  begin(job);\n{MARKER}  finish(job);\n  notify(job);\n}}\n"
    assert merged("job.js", ORIGINAL, snippet) == (
        "function run(job) {\n  begin(job);\n  fetch(job);\n  finish(job);\n  notify(job);\n}\n"
    )


@pytest.mark.parametrize("snippet", ["-  fetch(job);\n", "<<<<<<< SEARCH\n  fetch(job);\n=======\n>>>>>>> REPLACE\n"])
def test_deletion_needs_no_context(snippet):
    assert merged("job.js", ORIGINAL, snippet) == "function run(job) {\n  start(job);\n  finish(job);\n}\n"


def test_deletion_sent_again_spares_a_twin():
    applied = "def run():\n    start()\n    stop()\n    log()\n"
    assert resent("a.py", applied, "     start()\n-    log()\n") == applied


def test_line_numbers_of_a_sound_diff_tell_twins_apart():
    assert merged("a.txt", "ping\nwait\nping\nwait\n", "@@ -3,2 +3,2 @@\n ping\n-wait\n+stop\n") == (
        "ping\nwait\nping\nstop\n"
    )


@pytest.mark.parametrize(
    ("path", "original", "snippet", "expected"),
    [
        ("a.yml", "- build\n- ship\n", "- build\n- test\n- ship\n", "- build\n- test\n- ship\n"),
        ("a.md", "# Todo\n\n- milk\n", "- milk\n- eggs\n", "# Todo\n\n- milk\n- eggs\n"),
        ("a.md", "# Todo\n\n+ milk\n", "+ milk\n+ eggs\n", "# Todo\n\n+ milk\n+ eggs\n"),
        ("a.lua", "open()\nclose()\n", "open()\n-- flush first\nclose()\n", "open()\n-- flush first\nclose()\n"),
        ("a.py", "x = (\n    a\n    + b\n)\n", "    + b\n    - c\n)\n", "x = (\n    a\n    + b\n    - c\n)\n"),
        ("Makefile", "all: app\n", "all: app\n-include deps.mk\n", "all: app\n-include deps.mk\n"),
        ("a.md", "# Todo\n\n- milk\n- eggs\n", "@@\n - milk\n-- eggs\n+- tea\n", "# Todo\n\n- milk\n- tea\n"),
    ],
)
def test_leading_sign_that_is_content(path, original, snippet, expected):
    assert merged(path, original, snippet) == expected


@pytest.mark.parametrize(
    ("snippet", "reason", "line"),
    [
        pytest.param(f"--- a/app.js\n+++ b/app.js\n@@\n{HUNK}", "wrong_file", 1, id="another file"),
        pytest.param("@@\n   start(job);\n-  erase(disk);\n+  keep();\n", "no_match", 3, id="stale deletion"),
        pytest.param(
            "<<<<<<< SEARCH\n  erase(disk);\n=======\n  keep();\n>>>>>>> REPLACE\n", "no_match", 2, id="stale"
        ),
        pytest.param("<<<<<<< SEARCH\n  fetch(job);\n=======\n  await", "truncated", 4, id="block with no end"),
    ],
)
def test_refused_diff(snippet, reason, line):
    refused = refusal("job.js", ORIGINAL, snippet)
    assert (refused.reason, refused.snippet_line) == (reason, line)


REAL_CHANGES = {
    "dots": ("a.yml", "a: 1\nb: 2\n", "a: 1\n# ...\nb: 3\n"),
    "a last newline comes": ("a.txt", "one\ntwo", "one\ntwo\nthree\n"),
    "a last newline goes": ("a.txt", "one\ntwo\n", "one\nTWO"),
    "line endings": ("a.txt", "one\ntwo\n", "one\r\ntwo\r\n"),
    "a blank line": ("a.py", "a = 1\nb = 2\n", "a = 1\n\nb = 2\n"),
    "indentation": ("a.py", "for x in y:\n    a()\n    b()\n", "for x in y:\n    a()\nb()\n"),
    "a byte order mark": ("a.txt", "\ufeffone\ntwo\nthree\n", "\ufeffone\nTWO\nthree\n"),
}


@pytest.mark.parametrize("name", REAL_CHANGES)
def test_a_real_diff_gives_its_bytes_once(name):
    path, old, new = REAL_CHANGES[name]
    diff = unified_diff(old, new, path)
    assert (merged(path, old, diff), merged(path, new, diff)) == (new, new)


def test_a_real_diff_must_not_break_the_syntax_or_be_another_files():
    assert refusal("a.py", "a = 1\nb = 2\n", unified_diff("a = 1\nb = 2\n", "a = 1\nb = (2\n", "a.py"))
    assert refusal("a.py", "a = 1\n", unified_diff("a = 1\n", "a = 2\n", "b.py")).reason == "wrong_file"


@pytest.mark.parametrize("scope", ["def one():", "def missing():"])
def test_a_hunk_stays_in_the_definition_that_heads_it(scope):
    original = "def one():\n    return 2\n\n\ndef two():\n    return 1\n"
    assert refusal("a.py", original, f"@@ {scope}\n-    return 1\n+    return 2\n").reason == "no_match"


def test_an_underline_is_no_divider():
    def block(original):
        return f"<<<<<<< SEARCH\n{original}=======\n{original.replace('old', 'new')}>>>>>>> REPLACE\n"

    assert merged("a.rst", "Usage\n=====\n\nold\n", block("Usage\n=====\n\nold\n")) == "Usage\n=====\n\nnew\n"
    page = "Install\n=======\n\nold\n"
    assert merged("a.rst", page, block(page)) == "Install\n=======\n\nnew\n"
    assert refusal("a.rst", page.replace("old", "other"), block(page)).reason == "no_match"


def test_a_deletion_at_a_hunks_edge_is_not_taken_for_applied():
    diff = '@@ -1,3 +1,2 @@\n import os\n x = 1\n-print("debug")\n'
    assert merged("a.py", "import os\nx = 1\nprint('debug')\n", diff) == "import os\nx = 1\n"


@pytest.mark.parametrize("marker", ["# ...", "pass  # ... existing code ...", "# rest of the function unchanged"])
def test_a_diff_with_right_counts_may_still_be_lazy(marker):
    original = "def run():\n    one()\n    two()\nrun()\n"
    diff = unified_diff(original, f"def run():\n    zero()\n    {marker}\nrun()\n", "a.py")
    assert refusal("a.py", original, diff).reason == "ambiguous"


def test_a_real_diff_does_not_mix_line_endings():
    diff = "@@ -1,2 +1,3 @@\n a = 1\r\n+c = 3\n b = 2\r\n"
    assert merged("a.py", "a = 1\r\nb = 2\r\n", diff) == "a = 1\r\nc = 3\r\nb = 2\r\n"


@pytest.mark.parametrize("comment", ["# Previous state for comparison", "# Existing options"])
def test_an_added_comment_about_old_data_is_no_marker(comment):
    diff = f"@@\n start = 0\n-one = 1\n-two = 2\n+{comment}\n+both = 3\n end = 4\n"
    assert (
        merged("a.py", "start = 0\none = 1\ntwo = 2\nend = 4\n", diff) == f"start = 0\n{comment}\nboth = 3\nend = 4\n"
    )
