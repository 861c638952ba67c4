import pytest

from applier.hook.losses import find_losses
from applier.snippet.markers import may_elide
from tests.commands import KEEP, MODULE, edited, snippet

BODY = "    start(job, 'beta')\n    return finish_beta(job)\n"
SCRIPT = "function load(url) {\n  const res = get(url);\n  check(res);\n  return res.body;\n}\n\nfunction save(x) {\n  put(x);\n}\n"
GUIDE = "# Tool\n\nIt helps.\n\n```python\nimport tool\nfirst = tool.one()\nsecond = tool.two()\nthird = tool.three()\n```\n\n## More\n\nRead on.\n"
LOST = {
    "snippet": ("a.py", MODULE, snippet("beta"), [1, 6]),
    "one body": ("a.py", MODULE, MODULE.replace(BODY, f"    {KEEP}"), [7]),
    "only dots": ("a.py", MODULE, MODULE.replace(BODY, "    # ...\n"), [7]),
    "bare dots": ("a.py", MODULE, MODULE.replace(BODY, "    ...\n"), [7]),
    "words": ("a.py", MODULE, MODULE[: MODULE.index("def gamma")] + "# Rest of the file remains unchanged\n", [11]),
    "chinese": ("a.py", MODULE, MODULE.replace(BODY, "    # 其余代码保持不变\n"), [7]),
    "loss away from the marker": ("a.py", MODULE, snippet("delta").removeprefix(KEEP), [5]),
    "spelled like an old line": ("a.py", f"# ...\n{MODULE}", f"# ...\n{MODULE}".replace(BODY, "    # ...\n"), [8]),
    "inline": ("a.js", SCRIPT, "function load(url) { ... }\n\nfunction save(x) {\n  put(x);\n}\n", [1]),
    "inline comment": (
        "a.js",
        SCRIPT,
        "function load(url) { /* existing code */ }\n\nfunction save(x) {\n  put(x);\n}\n",
        [1],
    ),
    "document": ("a.md", GUIDE, "# Tool\n\n<!-- ... existing content ... -->\n\n## More\n\nRead on.\n", [3]),
    "a placeholder": ("a.py", MODULE, MODULE.replace(BODY, "    pass  # existing code\n"), [7]),
    "a block comment": ("a.js", SCRIPT, "/*\n * ... rest of the file unchanged ...\n */\n", [2]),
    "new file": ("a.py", None, f"import os\n{KEEP}", [2]),
}
HONEST = {
    "nothing lost": ("a.py", MODULE, edited(MODULE, "beta") + "\n# Example:\n# run(job)\n# ...\n"),
    "nothing lost, canonical": ("a.py", MODULE, MODULE.replace("finish_beta(job)", "finish_beta(job, 1)") + KEEP),
    "dots, and a deletion elsewhere": ("a.py", MODULE, "# ...\n" + MODULE[: MODULE.index("def delta")]),
    "in a docstring": ("a.py", MODULE, f'"""Write so:\n\n{KEEP}"""\n' + MODULE[: MODULE.index("def delta")]),
    "a shortened example": ("a.md", GUIDE, GUIDE[: GUIDE.index("first")] + "# ...\n" + GUIDE[GUIDE.index("```\n") :]),
    "a stub": ("a.py", "class A(Protocol):\n    def run(self):\n        pass\n", "class A(Protocol):\n    def run(self):\n        ...\n"),
    "made abstract": ("a.py", MODULE, MODULE.replace(f"def beta(job):\n{BODY}", "@abstractmethod\ndef beta(job):\n    ...\n")),
    "a heading": ("a.py", MODULE, MODULE.replace(f"def beta(job):\n{BODY}\n\n", "# Other helpers\n")),
    "moved": ("a.py", MODULE, MODULE.replace(f"def beta(job):\n{BODY}", KEEP) + f"\n\ndef beta(job):\n{BODY}"),
    "allowed": ("a.py", MODULE, MODULE.replace(BODY, "    ...  # apply-edit: allow\n")),
    "allowed above": ("a.py", MODULE, MODULE.replace(BODY, f"    # apply-edit: allow\n    {KEEP}")),
    "an old marker": ("a.py", KEEP + MODULE, KEEP + MODULE[: MODULE.index("def delta")]),
    "a new example": ("a.py", None, "import os\n# ...\n"),
    "a new document": ("a.md", None, f"```python\n{KEEP}```\n"),
}  # fmt: skip


@pytest.mark.parametrize("name", LOST)
def test_flagged(name):
    path, old, new, lines = LOST[name]
    losses = find_losses(old, new, path)
    assert [loss.line for loss in losses] == lines
    assert all(may_elide(loss.text) for loss in losses)


@pytest.mark.parametrize("name", HONEST)
def test_not_flagged(name):
    path, old, new = HONEST[name]
    assert find_losses(old, new, path) == []
