"""`apply-edit mcp`."""

from pathlib import Path
from typing import Any

from applier.cli import settings
from applier.errors import InputError
from applier.serve import needs_extra
from applier.worktree.places import real, root_or_folder


def run(given: Path | None, *, flags: dict[str, Any]) -> int:
    with needs_extra("mcp"):
        from applier.serve.mcp import serve

    root = real(given) if given else root_or_folder(Path.cwd())
    if not root.is_dir():
        raise InputError(f"{given} is not a folder")
    # Desktop clients start their servers there, and every file of the user's would be in reach.
    if not given and real(Path.home()).is_relative_to(root):
        raise InputError(f"{root} is no project's folder; name one with --root")
    serve(root, settings.for_merging(flags, root))
    return 0
