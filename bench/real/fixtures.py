"""Other mergers' own test cases. They are public tests already, so none is held back."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from bench.real.clone import Clone
from bench.real.edit import Edit

_CODEBUFF_FILE = re.compile(r"__mock-data__/([\w-]+)/(old|new|expected)(\.tsx?)$")
_FASTEDIT_FILE = re.compile(r"tests/test_deterministic_(benchmark|production)\.py")
_LANGUAGE_SIGNS = {".rs": r"\bfn ", ".go": r"\bfunc ", ".java": r"\bpublic ", ".ts": r"\bfunction |=>"}


def codebuff(clone: Clone) -> Iterator[Edit]:
    """Folders of three files, each in its last version: some were deleted before the pin."""
    folders: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for change in clone.history:
        if found := _CODEBUFF_FILE.search(change.path):
            name, role, suffix = found.groups()
            folders[name, suffix][role] = change.new_blob
    for (name, suffix), blobs in folders.items():
        if len(blobs) == 3:
            original, snippet, expected = (clone.text(blobs[role]) for role in ("old", "new", "expected"))
            yield Edit(f"codebuff/{name}", name + suffix, original, snippet, expected)


def fastedit(clone: Clone) -> Iterator[Edit]:
    """The single functions behind its published accuracy. Its tests are parsed, never run."""
    for path, blob in clone.files.items():
        if found := _FASTEDIT_FILE.fullmatch(path):
            for name, *texts in _string_rows(clone.text(blob)):
                original, snippet, expected = (text.rstrip() + "\n" for text in texts[-3:])
                yield Edit(f"fastedit/{found[1]}/{name}", "file" + _suffix(original), original, snippet, expected)


def _string_rows(module: str) -> Iterator[list[str]]:
    """Calls and tuples of a name, perhaps one more string, and three texts."""
    for node in ast.walk(ast.parse(module)):
        parts = node.args if isinstance(node, ast.Call) else node.elts if isinstance(node, ast.Tuple) else []
        strings = [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]
        if len(strings) == len(parts) and len(strings) in (4, 5) and "\n" in strings[-1]:
            yield strings


def _suffix(code: str) -> str:
    return next((suffix for suffix, sign in _LANGUAGE_SIGNS.items() if re.search(sign, code)), ".py")
