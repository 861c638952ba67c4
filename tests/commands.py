"""Runs git, and the command in this process."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from applier.cli.main import run

BIN = Path(sys.executable).parent
PROJECT = Path(__file__).parent.parent
KEEP = "# ... existing code ...\n"
NAMES = ("alpha", "beta", "gamma", "delta")
MODULE = "\n\n".join(f"def {name}(job):\n    start(job, '{name}')\n    return finish_{name}(job)\n" for name in NAMES)


def edited(text, *names):
    for name in names:
        text = text.replace(f"    return finish_{name}(job)", f"    check_{name}(job)\n    return finish_{name}(job)")
    return text


def snippet(name):
    return KEEP + edited(f"def {name}(job):\n    start(job, '{name}')\n    return finish_{name}(job)\n", name) + KEEP


@dataclass
class Done:
    code: int
    out: bytes
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command(*arguments, stdin=""):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    piped = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()))
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", piped):
        code = run(list(map(str, arguments)))
    return Done(code, out.buffer.getvalue(), err.getvalue())


def git(*arguments, **options):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, **options).stdout.decode()


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def read(name):
    return Path(name).read_bytes().decode()


def commit(**files):
    for name, text in files.items():
        put(f"{name}.py", text)
    git("add", "--all")
    git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Work")


def tree(folder="."):
    files = (path for path in Path(folder).rglob("*") if ".git" not in path.parts)
    return {path.as_posix(): path.read_bytes() if path.is_file() else None for path in files}
