import pytest

from tests.merging import merged

JOB = "def run(job):\n    start(job)\n    fetch(job)\n    store(job)\n    finish(job)\n"


@pytest.mark.parametrize(
    "marker",
    [
        "# ... existing code ...", "# ...existing code...", "# ...", "# …", "...", "... existing code ...",
        "# [...]", "# ... (fetching and storing) ...", "# ... rest of the function", "# existing code",
        "# rest of the function remains the same", "# (unchanged)", "# keep existing logic", "# same as before",
        "# code omitted for brevity", "# Existing code here...", "# --- snip ---", "# <existing code>",
        "[... unchanged ...]", "# existing steps 2-3",
        "// ... existing code ...", "/* ... existing code ... */", "{/* ... existing code ... */}",
        "<!-- ... existing code ... -->", "-- ... existing code ...",
        "# ... 现有代码 ...", "# 其余代码保持不变", "# 既存のコード...", "# 기존 코드 생략",
        "# остальной код без изменений", "# código existente", "# reste du code inchangé", "# Rest bleibt gleich",
    ],
)  # fmt: skip
@pytest.mark.parametrize("margin", ["", "    "], ids=["column 0", "indented"])
def test_marker_keeps_the_lines_it_stands_for(marker, margin):
    snippet = f"def run(job):\n    start(job)\n{margin}{marker}\n    finish(job)\n    notify(job)\n"
    assert merged("job.py", JOB, snippet) == (
        "def run(job):\n    start(job)\n    fetch(job)\n    store(job)\n    finish(job)\n    notify(job)\n"
    )


@pytest.mark.parametrize(
    "comment",
    [
        "# Remove stale entries first", "# Delete the temporary file",
        "# Keep existing entries if they are fresh",
        "# The cursor stays the same", "# Other settings", "# This may take a while...", "# TODO: handle the rest",
        "# ...and then retry", "# Update the cache", "# Add the job to the index", "# Existing users skip this step",
        "# Return early when unchanged", "# Removed items are logged", "# 清理缓存",
    ],
)  # fmt: skip
def test_ordinary_comment_is_content(comment):
    snippet = f"    fetch(job)\n    {comment}\n    cache.sweep()\n    store(job)\n"
    assert merged("job.py", JOB, snippet) == (
        f"def run(job):\n    start(job)\n    fetch(job)\n    {comment}\n    cache.sweep()\n"
        "    store(job)\n    finish(job)\n"
    )


@pytest.mark.parametrize(
    "note",
    ["// FIRST_EDIT", "# SECOND_EDIT: sweep the cache", "# EDIT 1", "# --- NEW CODE ---", "# Inside run:",
     "# Add this after the fetch:"],
)  # fmt: skip
def test_note_to_the_merger_is_dropped(note):
    snippet = f"# ... existing code ...\n{note}\n    fetch(job)\n    cache.sweep()\n    store(job)\n"
    assert merged("job.py", JOB, snippet) == (
        "def run(job):\n    start(job)\n    fetch(job)\n    cache.sweep()\n    store(job)\n    finish(job)\n"
    )


@pytest.mark.parametrize("note", ["# <-- add this", "# NEW", "# added"])
def test_trailing_note_is_dropped(note):
    assert merged("job.py", JOB, f"    fetch(job)\n    cache.sweep()  {note}\n    store(job)\n") == (
        "def run(job):\n    start(job)\n    fetch(job)\n    cache.sweep()\n    store(job)\n    finish(job)\n"
    )


MARKERS_IN_CODE = {
    "jsx": (
        "Page.jsx",
        "const Page = () => (\n  <main>\n    <Header />\n    <Body />\n  </main>\n);\n",
        "  <main>\n    {/* ... existing code ... */}\n    <Footer />\n  </main>\n",
        "const Page = () => (\n  <main>\n    <Header />\n    <Body />\n    <Footer />\n  </main>\n);\n",
    ),
    "json comment": (
        "package.json",
        '{\n  "name": "app",\n  "version": "1.0.0"\n}\n',
        '{\n  // ... existing code ...\n  "private": true\n}\n',
        '{\n  "name": "app",\n  "version": "1.0.0",\n  "private": true\n}\n',
    ),
    "json key": (
        "package.json",
        '{\n  "name": "app",\n  "version": "1.0.0"\n}\n',
        '{\n  "...": "...",\n  "private": true\n}\n',
        '{\n  "name": "app",\n  "version": "1.0.0",\n  "private": true\n}\n',
    ),
    "html": (
        "nav.html",
        "<ul>\n  <li>Home</li>\n  <li>Docs</li>\n</ul>\n",
        "<ul>\n  <!-- existing items -->\n  <li>Blog</li>\n</ul>\n",
        "<ul>\n  <li>Home</li>\n  <li>Docs</li>\n  <li>Blog</li>\n</ul>\n",
    ),
    "body on one line": (
        "a.js",
        "function a() {\n  one();\n}\n\nfunction c() {\n  three();\n}\n",
        "function a() { ... }\n\nfunction b() {\n  two();\n}\n",
        "function a() {\n  one();\n}\n\nfunction b() {\n  two();\n}\n\nfunction c() {\n  three();\n}\n",
    ),
    "arguments": (
        "a.js",
        "function load(url, options) {\n  open(url);\n}\n",
        "function load(/* existing args */) {\n  check(url);\n  open(url);\n}\n",
        "function load(url, options) {\n  check(url);\n  open(url);\n}\n",
    ),
    "arguments and a new one": (
        "a.js",
        "function start() {\n  connect(host, port);\n}\n",
        "function start() {\n  connect(/* existing args */, timeout);\n}\n",
        "function start() {\n  connect(host, port, timeout);\n}\n",
    ),
    "python body on one line": (
        "a.py",
        "def a():\n    one()\n\n\ndef c():\n    three()\n",
        "def a(): ...\n\n\ndef b():\n    two()\n",
        "def a():\n    one()\n\n\ndef b():\n    two()\n\n\ndef c():\n    three()\n",
    ),
}
DOTS_AS_CONTENT = {
    "new protocol": (
        "store.py",
        "import os\n",
        "import os\n\n\nclass Store(Protocol):\n    def get(self, key):\n        ...\n",
        "import os\n\n\nclass Store(Protocol):\n    def get(self, key):\n        ...\n",
    ),
    "protocol stub": (
        "store.py",
        "class Store(Protocol):\n    def get(self, key):\n        ...\n",
        "class Store(Protocol):\n    # ... existing code ...\n\n    def put(self, key, value):\n        ...\n",
        "class Store(Protocol):\n    def get(self, key):\n        ...\n\n    def put(self, key, value):\n        ...\n",
    ),
    "type and index": (
        "a.py",
        "def first(grid):\n    check(grid)\n    return row\n",
        "    check(grid)\n    row: tuple[int, ...] = grid[..., 0]\n    return row\n",
        "def first(grid):\n    check(grid)\n    row: tuple[int, ...] = grid[..., 0]\n    return row\n",
    ),
    "spread": (
        "a.js",
        "const config = {\n  port: 80,\n};\n",
        "const config = {\n  ...existing,\n  port: 80,\n  ...rest,\n};\n",
        "const config = {\n  ...existing,\n  port: 80,\n  ...rest,\n};\n",
    ),
    "string": (
        "a.py",
        "def show():\n    begin()\n    end()\n",
        'def show():\n    begin()\n    print("# ... existing code ...")\n    end()\n',
        'def show():\n    begin()\n    print("# ... existing code ...")\n    end()\n',
    ),
    "variadic": (
        "log.h",
        "void log_open(void);\nvoid log_close(void);\n",
        "void log_open(void);\nvoid log_write(const char *format, ...);\nvoid log_close(void);\n",
        "void log_open(void);\nvoid log_write(const char *format, ...);\nvoid log_close(void);\n",
    ),
    "marker-like line of the file": (
        "a.py",
        "def run():\n    start()\n    # ... more steps later\n    finish()\n",
        "    start()\n    # ... more steps later\n    wait()\n    finish()\n",
        "def run():\n    start()\n    # ... more steps later\n    wait()\n    finish()\n",
    ),
    "string in a list": (
        "a.py",
        'TOKENS = [\n    "+",\n    "*",\n]\n',
        'TOKENS = [\n    "+",\n    "...",\n    "*",\n]\n',
        'TOKENS = [\n    "+",\n    "...",\n    "*",\n]\n',
    ),
    "doctest continuation": (
        "a.py",
        'def f():\n    """Do it.\n\n    >>> f()\n    """\n    go()\n',
        'def f():\n    """Do it.\n\n    >>> for _ in "ab":\n    ...     f()\n    ...\n    >>> f()\n    """\n    go()\n',
        'def f():\n    """Do it.\n\n    >>> for _ in "ab":\n    ...     f()\n    ...\n    >>> f()\n    """\n    go()\n',
    ),
}


@pytest.mark.parametrize("name", MARKERS_IN_CODE)
def test_marker_among_code(name):
    path, original, snippet, expected = MARKERS_IN_CODE[name]
    assert merged(path, original, snippet) == expected


@pytest.mark.parametrize("name", DOTS_AS_CONTENT)
def test_real_dots_are_content(name):
    path, original, snippet, expected = DOTS_AS_CONTENT[name]
    assert merged(path, original, snippet) == expected


@pytest.mark.parametrize(
    ("comment", "stays"),
    [
        ("Add this after the fetch:", False),
        ("add this line", False),
        ("Add this:", False),
        ("Add this to the log", True),
    ],
)
def test_a_note_inside_a_hunk(comment, stays):
    text = "def run(job):\n    fetch(job)\n    finish(job)\n"
    snippet = text.replace("    finish", f"    # {comment}\n    log(job)\n    finish")
    assert merged("a.py", text, snippet) == (snippet if stays else snippet.replace(f"    # {comment}\n", ""))


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.rs", "// ... however, only the last one counts"),
        ("a.rs", "// Get the ending that was removed (if any) so we can add it"),
        ("a.rb", "def use(part, ...) = add(part, ...)"),
    ],
)
def test_a_new_line_that_only_looks_like_a_marker_or_a_note(path, line):
    assert merged(path, "one();\ntwo();\n", f"one();\n{line}\ntwo();\n") == f"one();\n{line}\ntwo();\n"
