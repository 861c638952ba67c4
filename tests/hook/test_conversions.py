"""The hook where git stores a file in another form than the disk has."""

import sys
from pathlib import Path

import pytest

from tests.commands import KEEP, MODULE, command, commit, edited, git, put, read, snippet

# git's long-running filter protocol, with each line stored backwards.
PROCESS = """
import sys
def packets():
    while size := int(sys.stdin.buffer.read(4) or sys.exit(), 16):
        yield sys.stdin.buffer.read(size - 4)
def send(*parts):
    sys.stdout.buffer.write(b"".join(b"%04x%s" % (len(part) + 4, part) for part in parts) + b"0000")
    sys.stdout.flush()
list(packets()), send(b"git-filter-server", b"version=2")
list(packets()), send(b"capability=clean", b"capability=smudge")
while list(packets()):
    lines = b"".join(packets()).split(b"\\n")
    send(b"status=success"), send(b"\\n".join(line[::-1] for line in lines)), send()
"""
FILTERS = {
    "base64": {"clean": "base64", "smudge": "base64 -d"},
    "binary": {"clean": "gzip -n", "smudge": "gzip -d"},
    "pointer": {"clean": "echo pointer $(git hash-object -w --stdin)", "smudge": "git cat-file blob $(cut -c9-)"},
    "process": {"process": f"'{sys.executable}' .git/filter.py"},
}


@pytest.fixture(autouse=True)
def _in_repo(repo, monkeypatch):
    monkeypatch.chdir(repo)


def use_filter(name):
    put(".git/filter.py", PROCESS)
    for key, value in FILTERS[name].items():
        git("config", f"filter.own.{key}", value)
    put(".gitattributes", "*.py filter=own\n")


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter(name, monkeypatch):
    use_filter(name)
    commit(a=MODULE)
    put("a.py", edited(MODULE, "alpha"))
    git("add", "a.py")
    assert command("check").code == 0
    commit()
    put("a.py", snippet("beta"))
    assert (command("check").code, command("check", "--staged").code) == (1, 0)
    git("add", "a.py")
    assert command("check", "--staged").code == 1
    put("a.py", MODULE)
    assert command("check", "--staged").code == 1
    commit(a=snippet("beta"))
    command("restore", "--base", "HEAD~2")
    assert read("a.py") == edited(MODULE, "alpha", "beta")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~2")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert command("check").code == 1


@pytest.mark.parametrize("required", ["true", "false"])
def test_a_snippet_is_not_merged_into_a_pointer(required):
    use_filter("pointer")
    commit(a=MODULE)
    git("config", "filter.own.smudge", "false")
    git("config", "filter.own.required", required)
    put("a.py", lazy := f"{KEEP}\n\ndef omega(job):\n    close(job)\n")
    assert command("check").code == 1
    assert (command("restore").code != 0, read("a.py")) == (True, lazy)


def test_a_refusal_says_how_to_print_a_filtered_version():
    use_filter("base64")
    commit(a=MODULE)
    put("a.py", f"{KEEP}print('where?')\n{KEEP}")
    assert git(*command("restore").err.split("`git ")[1].split("`")[0].split()) == MODULE


def test_a_filter_that_is_newer_than_the_file():
    commit(a=MODULE)
    use_filter("binary")
    put("a.py", snippet("beta"))
    git("add", "--all")
    assert (command("restore", "--staged").code, read("a.py")) == (1, edited(MODULE, "beta"))


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize(
    ("attributes", "codec", "word"),
    [
        ("working-tree-encoding=UTF-16", "utf-16", "é"),
        ("working-tree-encoding=UTF-16LE eol=crlf", "utf-16-le", "é"),
        ("working-tree-encoding=UTF-32BE", "utf-32-be", "é"),
        ("working-tree-encoding=ISO-8859-1", "latin-1", "café"),
        ("working-tree-encoding=SHIFT-JIS", "shift-jis", "仕事を始める"),
        ("text eol=crlf", "utf-8", "é"),
    ],
)
def test_an_encoding(attributes, codec, word, staged):
    def encoded(text):
        return text.replace("\n", "\r\n" if "crlf" in attributes else "\n").replace("'beta'", f"'{word}'").encode(codec)

    put(".gitattributes", f"*.py {attributes}\n")
    Path("a.py").write_bytes(encoded(MODULE))
    commit()
    Path("a.py").write_bytes(encoded(snippet("beta")))
    if staged:
        git("add", "a.py")
    assert (command("check").code, command("check", "--staged").code) == (1, staged)
    assert (command("restore").code, Path("a.py").read_bytes()) == (staged, encoded(edited(MODULE, "beta")))
    assert (command("undo").code, Path("a.py").read_bytes()) == (0, encoded(snippet("beta")))


def test_ident():
    put(".gitattributes", "*.py ident\n")
    commit(a=f"VERSION = '$Id$'\n{MODULE}")
    commit(a=f"VERSION = '$Id$'\n{edited(MODULE, 'alpha')}")
    Path("a.py").unlink()
    git("checkout", "a.py")
    whole = read("a.py")
    commit(a=whole.splitlines(keepends=True)[0] + snippet("beta"))
    command("restore", "--base", "HEAD~2")
    assert read("a.py") == edited(whole, "beta")
