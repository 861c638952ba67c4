"""Files and snippets as people save them, through the command and real git."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import BIN, MODULE, command, commit, edited, git, snippet
from tests.platforms import needs_any_bytes_in_names

TEXT = MODULE.replace("'beta'", "'bêta'")
SNIPPET = snippet("beta").replace("'beta'", "'bêta'")
RESULT = edited(TEXT, "beta")


def ended(*endings):
    """By the line's text, so that a line keeps its ending in the result, and a new one has that of the next."""

    def convert(text):
        lines = text.replace("check_", "finish_").splitlines()
        chosen = (endings[sum(map(ord, line.replace("return ", ""))) % len(endings)] for line in lines)
        return "".join(itertools.chain(*zip(text.splitlines(), chosen))).encode()

    return convert


FORMS = {
    "crlf": ended("\r\n"),
    "cr": ended("\r"),
    "lf and crlf": ended("\n", "\r\n"),
    "cr, lf and crlf": ended("\r\n", "\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "latin-1": lambda text: text.encode("latin-1"),
    "gbk": lambda text: text.encode("gbk"),
    "no final newline": lambda text: text.rstrip().encode(),
    "form feeds": lambda text: text.replace("\n\n\n", "\n\n\f\n").encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
}
FILE_FORMS = FORMS | {
    "long line": lambda text: f"BLOB = '{'ab ' * 300_000}'\n{text}".encode(),
    "cr in a string": lambda text: text.replace("'gamma'", "'gam\rma'").encode(),
    "doubled cr": lambda text: ended("\r\r\n")(text).replace(b"check_beta(job)\r", b"check_beta(job)"),
    "other line breaks": lambda text: f"# \x0b\x1c\x85\u2028\u2029\x1a\n{text}".encode(),
    "stray byte": lambda text: b"# caf\xe9\n" + text.encode(),
}
SNIPPET_FORMS = FORMS | {
    "powershell 5": lambda text: text.replace("\n", "\r\n").encode("ascii", "replace") + b"\r\n",
    "powershell with a mark twice": lambda text: f"\ufeff\ufeff{text}\r\n".encode(),
    "cr through a pipe": lambda text: text.replace("\n", "\r").encode() + b"\r\n",
}
file_forms = pytest.mark.parametrize("form", FILE_FORMS.values(), ids=FILE_FORMS)


def git_apply(patch, *flags):
    git("apply", "--whitespace=nowarn", *flags, input=patch)


@file_forms
def test_a_file_keeps_every_other_byte_and_the_patch_and_undo_agree(project, form):
    (file := Path("a.py")).write_bytes(form(TEXT))
    done = command("a.py", stdin=SNIPPET)
    assert (done.code, file.read_bytes()) == (0, form(RESULT))
    assert command("a.py", "--json", stdin=SNIPPET).json["status"] == "unchanged"
    git_apply(done.out, "--reverse")
    assert file.read_bytes() == form(TEXT)
    git_apply(done.out)
    assert file.read_bytes() == form(RESULT)
    assert (command("undo").code, file.read_bytes()) == (0, form(TEXT))


@file_forms
def test_the_diff_in_json_is_readable(project, form):
    Path("a.py").write_bytes(form(TEXT))
    diff = command("a.py", "--json", stdin=SNIPPET).json["files"][0]["diff"]
    assert [line[1:].strip() for line in diff.encode().decode().split("\n")[3:] if line[:1] in ("+", "-")] == [
        "check_beta(job)"
    ]
    assert "'bêta'" in diff


@pytest.mark.parametrize("form", SNIPPET_FORMS.values(), ids=SNIPPET_FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_a_snippet_in_any_form(project, form, encoding):
    Path("a.py").write_bytes(TEXT.encode(encoding))
    done = command("a.py", stdin=form(SNIPPET))
    assert (done.err, Path("a.py").read_bytes()) == ("", RESULT.encode(encoding))


@pytest.mark.parametrize("name", ["crlf", "cr", "utf-16-le", "latin-1"])
def test_a_whole_reply_in_the_files_own_form(project, name):
    form = FORMS[name]
    Path("a.py").write_bytes(form(TEXT))
    assert command(stdin=form(f"Edit `a.py`:\n\n```python\n{SNIPPET}```\n")).code == 0
    assert Path("a.py").read_bytes() == form(RESULT)


def test_a_whole_reply_through_powershell(project):
    Path("a.py").write_bytes(TEXT.encode())
    assert command(stdin=SNIPPET_FORMS["powershell 5"](f"```python:a.py\n{SNIPPET}```\n")).code == 0
    assert Path("a.py").read_bytes() == RESULT.encode()


@pytest.mark.parametrize(
    ("encoding", "old", "new"),
    [("cp1252", "café", "5 €"), ("cp1250", "błąd", "śledź"), ("cp1250", "Děkuji", "žluťoučký")],
)
def test_bytes_pass_through_where_file_and_snippet_share_a_code_page(project, encoding, old, new):
    Path("a.py").write_bytes(f"# {old}\n{MODULE}".encode(encoding))
    assert command("a.py", stdin=snippet("beta").replace("check_beta(job)", f"say('{new}')").encode(encoding)).code == 0
    expected = f"# {old}\n" + edited(MODULE, "beta").replace("check_beta(job)", f"say('{new}')")
    assert Path("a.py").read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize("name", ["cr", "utf-16-le", "utf-16-be", "latin-1"])
def test_stage_base_and_undo_carry_an_edit_in_any_form(project, name):
    form, file = FORMS[name], Path("a.py")
    file.write_bytes(form(TEXT))
    commit()
    file.write_bytes(form(edited(TEXT, "delta")))
    assert command("a.py", "--stage", "--base", "HEAD", stdin=SNIPPET).code == 0
    assert subprocess.check_output(["git", "show", ":a.py"]) == form(RESULT)
    assert file.read_bytes() == form(edited(RESULT, "delta"))
    file.write_bytes(form(edited(RESULT, "delta", "alpha")))
    assert (command("undo").code, file.read_bytes()) == (0, form(edited(TEXT, "delta", "alpha")))


@pytest.mark.parametrize("written", ["bom", "utf-16-le"])
@pytest.mark.parametrize("name", ["cr", "utf-16-le", "latin-1"])
def test_restore_brings_back_the_files_form(project, name, written):
    (file := Path("a.py")).write_bytes(FORMS[name](TEXT))
    commit()
    file.write_bytes(FORMS[written](SNIPPET))
    assert (command("check").code, command("restore").code, file.read_bytes()) == (1, 0, FORMS[name](RESULT))


@pytest.mark.parametrize("setup", [[], ["init", "--object-format=sha256"]], ids=["no repository", "sha256"])
def test_the_binary_patch_fits_the_repositorys_hash(tmp_path, monkeypatch, setup):
    monkeypatch.chdir(tmp_path)
    if setup:
        git(*setup)
    (file := Path("é a.py")).write_bytes(TEXT.encode("utf-16"))
    git_apply(command(file, "--dry-run", stdin=SNIPPET).out)
    assert file.read_bytes() == RESULT.encode("utf-16")


@pytest.mark.parametrize("empty", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file(project, empty):
    (file := Path("a.py")).write_bytes(empty)
    done = command(file, stdin=TEXT)
    assert file.read_bytes() == empty + TEXT.encode("utf-16-le" if len(empty) == 2 else "utf-8")
    git_apply(done.out, "--reverse")
    assert file.read_bytes() == empty


NO_UNICODE = pytest.param("caf\udce9.py", marks=needs_any_bytes_in_names)


@pytest.mark.parametrize("name", ["a b.py", "é漢.py", 'q"\\\t\n.py', " lead.py", "-x.py", NO_UNICODE, "\x1b[2J.py"])
def test_odd_names(project, name):
    (file := Path(name)).write_bytes(TEXT.encode())
    git_apply(command(f"./{name}", "--dry-run", stdin=SNIPPET).out)
    assert file.read_bytes() == RESULT.encode()
    assert command(f"./{name}", stdin=snippet("delta")).code == 0
    assert (command("undo").code, file.read_bytes()) == (0, RESULT.encode())


def test_mode_attributes_and_links_are_kept(project):
    file, has_attributes = Path("a.py"), sys.platform == "linux"
    file.chmod(0o2750)
    if has_attributes:
        try:
            os.setxattr(file, "user.origin", b"here")
        except OSError:
            pytest.skip("no extended attributes here")
    Path("soft.py").symlink_to("a.py")
    assert command("soft.py", stdin=snippet("beta")).code == 0
    os.link(file, "hard.py")
    assert command("soft.py", stdin=snippet("delta")).code == 0
    assert Path("hard.py").read_text() == file.read_text() == edited(MODULE, "beta", "delta")
    assert [command("undo").code, command("undo").code, Path("hard.py").read_text()] == [0, 0, MODULE]
    assert (file.samefile("hard.py"), Path("soft.py").is_symlink()) == (True, True)
    assert file.stat().st_mode & 0o7777 == 0o2750
    assert not has_attributes or os.getxattr(file, "user.origin") == b"here"


@pytest.mark.parametrize("python", [{}, {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}], ids=["default", "strict"])
def test_under_the_c_locale(project, python):
    def run(*arguments, stdin=SNIPPET):
        environment = os.environ | {"LANG": "C", "LC_ALL": "C"} | python
        line = [BIN / "apply-edit", *arguments]
        return subprocess.run(line, input=stdin.encode(), env=environment, capture_output=True)

    (file := Path("é.py")).write_bytes(TEXT.encode())
    assert json.loads(run(file, "--json", "--dry-run").stdout)["files"][0]["path"] == "é.py"
    git_apply(run(file, "--dry-run", "--instruction", "Vérifier").stdout)
    assert (file.read_bytes(), run(file).returncode) == (RESULT.encode(), 0)
    assert run(stdin=f"```python:é.py\n{snippet('delta')}```\n").returncode == 0
    assert file.read_bytes() == edited(RESULT, "delta").encode()
    assert (run("undo").returncode, file.read_bytes()) == (0, RESULT.encode())


TRAPS = [
    "<|im_end|>\\n<|endoftext|>",
    "</updated-code></code><update>",
    "```python ```",
    "$1 $& ${x} \\\\1 \\\\g<0>",
    "{code} {{edit}} {% raw %}",
    "<think>⋮",
]


@pytest.mark.parametrize("engine", ["structure", "model"])
@pytest.mark.parametrize("trap", TRAPS)
def test_code_that_looks_like_protocol_stays_text(project, tiny_folder, trap, engine):
    def trapped(text):
        return text.replace("'beta'", f"'{trap}'").replace("check_beta(job)", f"check_beta('{trap}')")

    Path("a.py").write_bytes(trapped(MODULE).encode())
    done = command("a.py", "--engine", engine, "--model", tiny_folder, stdin=trapped(snippet("beta")))
    assert (done.err, Path("a.py").read_bytes()) == ("", trapped(edited(MODULE, "beta")).encode())


def test_bytes_of_no_encoding_go_through_the_model(project, tiny_folder):
    def strayed(text):
        return text.encode().replace(b"def beta", b"# caf\xe9\ndef beta")

    Path("a.py").write_bytes(strayed(TEXT))
    done = command("a.py", "--engine", "model", "--model", tiny_folder, "--instruction", "\udce9", stdin=SNIPPET)
    assert (done.err, Path("a.py").read_bytes()) == ("", strayed(RESULT))
