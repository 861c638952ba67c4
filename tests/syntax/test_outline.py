"""Merges that lean on an outline: where the file does not parse, inside <script>, and in languages of data."""

import pytest

from applier.syntax.check import SyntaxCheck
from applier.syntax.source import Source
from tests.merging import merged, resent

KEEP = "// ... existing code ...\n"
# path: a first function that does not parse, and the form of a sound one
BROKEN = {
    "a.py": ("def draft(:\n    x = = 1\n", "def {}():\n    {}()\n    return True\n"),
    "a.js": ("function draft( {\n  let x = = 1;\n}\n", "function {}() {{\n  {}();\n}}\n"),
    "a.go": ("package a\n\nfunc draft() {\n\tx := := 1\n}\n", "func {}() {{\n\t{}()\n}}\n"),
    "a.rs": ("fn draft() {\n    let x = (1;\n}\n", "fn {}() {{\n    {}();\n}}\n"),
    "a.rb": ("def draft\n  x = = 1\nend\n", "def {}\n  {}\nend\n"),
    "a.c": ("void draft(void) {\n  if (x) {\n}\n", "void {}(void) {{\n  {}();\n}}\n"),
}


def broken_file(path, *functions):
    draft, form = BROKEN[path]
    gap = "\n\n" if path == "a.py" else "\n"
    return gap.join([draft, *(form.format(*function) for function in functions)])


def assert_merges_once(path, original, snippet, expected):
    assert merged(path, original, snippet) == expected
    assert resent(path, expected, snippet) == expected


@pytest.mark.parametrize("path", BROKEN)
def test_the_broken_files_do_not_parse(path):
    assert SyntaxCheck(Source("", path)).new_error(broken_file(path, ("load", "fetch"))) is not None


@pytest.mark.parametrize("path", BROKEN)
def test_a_function_is_replaced_in_a_file_that_does_not_parse(path):
    original = broken_file(path, ("load", "fetch"), ("save", "store"))
    snippet = KEEP + BROKEN[path][1].format("load", "read_cache") + KEEP
    assert_merges_once(path, original, snippet, original.replace("fetch", "read_cache"))


@pytest.mark.parametrize("path", BROKEN)
def test_a_function_is_added_to_a_file_that_does_not_parse(path):
    functions = [("load", "fetch"), ("save", "store"), ("reset", "clear_all")]
    snippet = KEEP + BROKEN[path][1].format(*functions[-1])
    assert_merges_once(path, broken_file(path, *functions[:-1]), snippet, broken_file(path, *functions))


OPEN = "  function open() {\n    panel.show();\n  }\n"
RESET = "  function reset(form) {\n    form.clear();\n  }\n"
PAGES = {
    "a.vue": "<template>\n  <Panel />\n</template>\n\n<script setup>\n@</script>\n\n<style>\np { top: 0; }\n</style>\n",
    "a.svelte": "<script>\n@</script>\n\n<button on:click={open}>Open</button>\n",
    "a.html": "<html>\n<body>\n<p>Hello</p>\n<script>\n@</script>\n<p>Bye</p>\n</body>\n</html>\n",
}


@pytest.mark.parametrize("form", [f"{KEEP}@{KEEP}", f"  {KEEP}\n@</script>\n"], ids=["no context", "closing tag"])
@pytest.mark.parametrize("path", PAGES)
def test_a_new_function_goes_inside_the_script(path, form):
    original, expected = (PAGES[path].replace("@", script) for script in (OPEN, f"{OPEN}\n{RESET}"))
    assert_merges_once(path, original, form.replace("@", RESET), expected)


def test_an_xml_element_changes_in_the_parent_that_is_named():
    job = '  <job name="{}">\n    <retries>{}</retries>\n    <queue>slow</queue>\n  </job>\n'
    original, expected = (f"<jobs>\n{job.format('mail', 1)}{job.format('sync', count)}</jobs>\n" for count in (1, 5))
    keep = "<!-- ... existing code ... -->\n"
    assert_merges_once("a.xml", original, f'{keep}  <job name="sync">\n    <retries>5</retries>\n{keep}', expected)


def test_a_restated_sql_view_replaces_the_one_of_its_name():
    view = "CREATE VIEW {} AS\nSELECT id\nFROM loans\nWHERE {};\n"
    late, new = view.format("late", "due < now()"), view.format("lost", "missing AND NOT paid")
    keep = "-- ... existing code ...\n"
    assert_merges_once("a.sql", f"{late}\n{view.format('lost', 'missing')}", keep + new, f"{late}\n{new}")


def test_an_hcl_block_with_another_label_is_added():
    logs, media = (
        f'resource "bucket" "{name}" {{\n  name = "{name}"\n  private = true\n}}\n' for name in ("logs", "media")
    )
    assert_merges_once("a.tf", logs, f"# ... existing code ...\n{media}", f"{logs}\n{media}")


SCSS = '@use "colors";\n\n$gap: 1px;\n\n@mixin wide {\n  width: 100%;\n}\n\n.card {\n  top: 0;\n}\n'


@pytest.mark.parametrize(("old", "new"), [("$gap: 1px;", "$gap: 2px;"), ("100%", "50%")])
def test_scss_of_the_same_name_is_replaced(old, new):
    expected = SCSS.replace(old, new)
    [block] = [block for block in expected.split("\n\n") if new in block]
    assert_merges_once("a.scss", SCSS, f"{KEEP}{block}\n{KEEP}", expected)


@pytest.mark.parametrize("new", ['@use "fonts";\n', "@mixin tall {\n  height: 100%;\n}\n"])
def test_scss_of_another_name_is_added(new):
    result = merged("a.scss", SCSS, KEEP + new + KEEP)
    assert new in result
    assert result.replace(new, "").split() == SCSS.split()
