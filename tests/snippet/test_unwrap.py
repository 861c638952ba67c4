import pytest

from tests.merging import merged, refusal

ORIGINAL = "def total(items):\n    prices = collect(items)\n    return sum(prices)\n"
EDIT = "def total(items):\n    prices = collect(items)\n    return round(sum(prices), 2)\n"
REPLIES = {
    "fence": f"```\n{EDIT}```\n",
    "tildes": f"~~~python\n{EDIT}~~~\n",
    "fence with a path": f"```python:shop/cart.py\n{EDIT}```\n",
    "prose": f"Here is the change:\n\n```python\n{EDIT}```\n\nIt rounds the total to cents.\n",
    "indented fence": "1. Round it:\n   ```python\n       return round(sum(prices), 2)\n   ```\n",
    "reasoning": f"<think>\nTry this?\n```python\nreturn int(sum(prices))\n```\n</think>\n```python\n{EDIT}```\n",
    "wrapper tags": f"<update>\n{EDIT}</update>\n",
    "file name": f"# shop/cart.py\n{EDIT}",
    "labelled file name": f"// filepath: /home/me/shop/cart.py\n{EDIT}",
    "shell block": f"```python\n{EDIT}```\nThen run:\n```bash\npytest -q\n```\n",
    "block for another file": f"```python:shop/tax.py\nRATE = 0.2\n```\n```python:shop/cart.py\n{EDIT}```\n",
    "before and after": (
        "Change\n```python\n    return sum(prices)\n```\nto\n```python\n    return round(sum(prices), 2)\n```\n"
    ),
    "bar gutter": "2 |     prices = collect(items)\n3 |     return round(sum(prices), 2)\n",
    "tab gutter": "     2\t    prices = collect(items)\n     3\t    return round(sum(prices), 2)\n",
    "colon gutter": "2:     prices = collect(items)\n3:     return round(sum(prices), 2)\n",
    "stray backslash": f"\\\n{EDIT}",
    "stray quotes": f'"""{EDIT}""',
    "stray quotes on both sides": f"'''# ... existing code ...\n{EDIT}'''\n",
    "stray quotes on lines of their own": f"'''\n{EDIT}''",
    "crlf and bom": "\ufeff" + f"```python\n{EDIT}```\n".replace("\n", "\r\n"),
}


@pytest.mark.parametrize("name", REPLIES)
def test_only_the_code_of_a_reply_is_merged(name):
    assert merged("shop/cart.py", ORIGINAL, REPLIES[name]) == EDIT


def test_each_block_is_a_hunk():
    reply = "Import it:\n```python\nimport sys\n```\nThen use it:\n```python\n    work()\n    sys.exit(0)\n```\n"
    assert merged("main.py", "import os\n\n\ndef main():\n    setup()\n    work()\n", reply) == (
        "import os\nimport sys\n\n\ndef main():\n    setup()\n    work()\n    sys.exit(0)\n"
    )


def test_fence_in_a_document_is_content():
    snippet = "## Install\n\nUse pip.\n\n```sh\npip install tool\n```\n\n## Use\n"
    assert merged("README.md", "## Install\n\nUse pip.\n\n## Use\n\nRun it.\n", snippet) == (
        "## Install\n\nUse pip.\n\n```sh\npip install tool\n```\n\n## Use\n\nRun it.\n"
    )


def test_fence_in_a_docstring_is_content():
    snippet = 'def run():\n    """Use it so:\n\n    ```\n    run()\n    ```\n    """\n    go()\n'
    assert merged("a.py", "def run():\n    go()\n", snippet) == snippet


def test_numeric_keys_are_not_a_gutter():
    assert merged("codes.yml", "200: ok\n404: missing\n", "200: ok\n301: moved\n404: missing\n") == (
        "200: ok\n301: moved\n404: missing\n"
    )


@pytest.mark.parametrize(
    ("reply", "reason", "line"),
    [
        pytest.param(f"# shop/tax.py\n{EDIT}", "wrong_file", 1, id="comment names another file"),
        pytest.param(f"Here:\n```python:shop/tax.py\n{EDIT}```\n", "wrong_file", 2, id="fence names another file"),
        pytest.param(
            f"# admin/cart.py\n{EDIT}",
            "wrong_file",
            1,
            id="same name in another folder",
        ),
        pytest.param(f"Here:\n```python\n{EDIT}", "truncated", 2, id="fence left open"),
    ],
)
def test_refused_reply(reply, reason, line):
    refused = refusal("shop/cart.py", ORIGINAL, reply)
    assert (refused.reason, refused.snippet_line) == (reason, line)


def test_a_docstring_at_each_end_is_no_wrapping():
    snippet = f'"""Totals."""\n\n{ORIGINAL}\n\ndef none():\n    """Nothing yet."""\n'
    assert merged("cart.py", ORIGINAL, snippet) == snippet


def test_quotes_that_the_wrapping_escaped_are_the_files():
    original = 'start("a");\nstop("b");\n'
    snippet = '"""start(\\"a\\");\nlog("\\"");\nstop(\\"b\\");\n""'
    assert merged("a.js", original, snippet) == 'start("a");\nlog("\\"");\nstop("b");\n'
