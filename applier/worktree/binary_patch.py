"""git's binary patch, which is the only form that it applies to UTF-16."""

import base64
import hashlib
import string
import zlib
from pathlib import Path

from applier.errors import InputError
from applier.worktree.git import Repository
from applier.worktree.places import worktree_root

_LENGTHS = string.ascii_uppercase + string.ascii_lowercase  # a line starts with the count of its bytes, 1 to 52


def binary_body(path: Path, before: bytes, after: bytes) -> bytes:
    """What follows the `diff --git` line. Each side is there whole, so that it can be reversed too."""
    algorithm = _hash_algorithm(path)
    old, new = (hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() for data in (before, after))
    return f"index {old}..{new}\nGIT binary patch\n{_literal(after)}\n{_literal(before)}\n".encode()


def _literal(data: bytes) -> str:
    packed = zlib.compress(data)
    parts = (packed[start : start + len(_LENGTHS)] for start in range(0, len(packed), len(_LENGTHS)))
    lines = (f"{_LENGTHS[len(part) - 1]}{base64.b85encode(part, pad=True).decode()}\n" for part in parts)
    return f"literal {len(data)}\n{''.join(lines)}"


def _hash_algorithm(path: Path) -> str:
    root = worktree_root(path.parent)
    try:
        return Repository(root).object_format() if root else "sha1"
    except InputError:  # no git, or one that distrusts the repository
        return "sha1"
