"""Whether a text is sound in its language, by that language's own parser. None of them is the product's tree-sitter."""

import ast
import json
import os
import subprocess
import tempfile
import tomllib
import warnings
from pathlib import Path

import yaml

_INSTALLED = Path(__file__).parents[1] / ".parsers/bin"


def _by_program(name, *flags, suffix):
    """`make parsers` installs a program that is missing."""

    def parse(text):
        environment = os.environ | {"PATH": f"{_INSTALLED}{os.pathsep}{os.environ['PATH']}"}
        with tempfile.TemporaryDirectory() as folder:  # from a pipe, gofmt would accept a fragment
            (file := Path(folder, f"a.{suffix}")).write_bytes(text.encode())
            done = subprocess.run([name, *flags, file], env=environment, capture_output=True)
        if done.returncode:
            raise SyntaxError(done.stderr)

    return parse


_PARSERS = {
    "go": _by_program("gofmt", "-e", suffix="go"),
    "js": _by_program("node", "--check", suffix="cjs"),  # as .js, Node passes anything that looks like a module
    "json": json.loads,
    "py": ast.parse,
    "sh": _by_program("bash", "-n", suffix="sh"),
    "toml": tomllib.loads,
    "yaml": lambda text: list(yaml.compose_all(text, yaml.SafeLoader)),
    # Any text is prose.
    "md": str,
    "txt": str,
}


def parses(path, text):
    parse = _PARSERS[path.rpartition(".")[2]]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parse(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    except (SyntaxError, ValueError, yaml.YAMLError):
        return False
    return True
