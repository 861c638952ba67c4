"""git's binary patch, which is the only form that it applies to UTF-16."""

import base64
import hashlib
import zlib
from pathlib import Path

from applier.errors import InputError
from applier.patch.binary import LENGTHS
from applier.patch.ids import blob_id
from applier.worktree.git import Repository
from applier.worktree.places import worktree_root


def binary_body(path: Path, before: bytes | None, after: bytes | None) -> bytes:
    """What follows the header. Each side is there whole, so that it can be reversed too."""
    algorithm = _hash_algorithm(path)
    old, new = (
        "0" * 2 * hashlib.new(algorithm).digest_size if data is None else blob_id(data, algorithm)
        for data in (before, after)
    )
    return f"index {old}..{new}\nGIT binary patch\n{_literal(after or b'')}\n{_literal(before or b'')}\n".encode()


def _literal(data: bytes) -> str:
    packed = zlib.compress(data)
    parts = (packed[start : start + len(LENGTHS)] for start in range(0, len(packed), len(LENGTHS)))
    lines = (f"{LENGTHS[len(part) - 1]}{base64.b85encode(part, pad=True).decode()}\n" for part in parts)
    return f"literal {len(data)}\n{''.join(lines)}"


def _hash_algorithm(path: Path) -> str:
    root = worktree_root(path.parent)
    try:
        return Repository(root).object_format() if root else "sha1"
    except InputError:  # no git, or one that distrusts the repository
        return "sha1"
