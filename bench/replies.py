"""Scores whole replies. A case is a JSON line: `id`, `files`, `reply`, `expected` (null: refuse), `may_refuse`."""

import argparse
import contextlib
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from applier import ApplyEditError, Decoder
from applier.merge import Policy
from applier.reply.files import edit_by_reply
from applier.text import without_blanks
from applier.worktree.editor import Editor


def grade(case: dict[str, Any], editor: Editor) -> tuple[str, str]:
    """(Right, refused or wrong; what happened). Blank lines do not count."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        root = Path.cwd()
        subprocess.run(["git", "init", "--quiet"], check=True)
        for name, text in case["files"].items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())
        subprocess.run(["git", "add", "--force", "--all"], check=True, capture_output=True)
        try:
            results, skipped = edit_by_reply(case["reply"], root, editor)
            errors = [f"{result.name}: {result.error}" for result in results if result.error]
        except ApplyEditError as error:
            errors = [str(error)]
    if errors:
        return "right" if case["expected"] is None else "refused", "\n".join(errors)
    changes = (change for own in results for change in own.changes if not change.is_empty)
    made = {own.path.relative_to(root).as_posix(): None if own.after is None else own.after.decode() for own in changes}
    if case["expected"] is not None and _compact(made) == _compact(case["expected"]):
        return "right", ""
    return "wrong", "".join(result.diff for result in results) + "\n".join(map(str, skipped))


def _compact(files: dict[str, str | None]) -> dict[str, str | None]:
    return {name: text and without_blanks(text) for name, text in files.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.replies", description=__doc__)
    parser.add_argument("cases", type=Path)
    counts, editor = Counter[str](), Editor(Policy(Decoder()))
    for case in map(json.loads, parser.parse_args().cases.read_bytes().splitlines()):
        verdict, detail = grade(case, editor)
        counts[verdict] += 1
        if verdict != "right":
            print(f"== {verdict}{' (allowed)' * (verdict == 'refused' and case['may_refuse'])}: {case['id']}\n{detail}")
    print(", ".join(f"{verdict}: {counts[verdict]}" for verdict in ("right", "refused", "wrong")))


if __name__ == "__main__":
    main()
