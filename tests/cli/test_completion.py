import os
import subprocess

import pytest

from tests.commands import BIN


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("re", ["restore", "reply.md"]),
        ("--sta", ["--stage", "--stats"]),
        ("a.py --dry", ["--dry-run"]),
        ("a.py --engine s", ["structure"]),
        ("check --b", ["--base"]),
        ("src", []),  # the shell offers files then
    ],
)
def test_in_bash(tmp_path, line, offered):
    (tmp_path / "reply.md").touch()
    script = (
        f'eval "$(apply-edit --show-completion)"; COMP_WORDS=(apply-edit {line}); COMP_CWORD={len(line.split())};'
        '_apply_edit_completion apply-edit; echo "${COMPREPLY[@]}"'
    )
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (offered, "")
