"""`apply-edit mcp`."""

from pathlib import Path
from typing import Any

from applier.cli import report, settings
from applier.errors import InputError, MlxMissing
from applier.model.devices.device import check_mlx
from applier.serve import go_on_without_mlx, needs_extra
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
    policy = settings.for_merging(flags, root)
    if policy.engine != "structure" and not policy.decoder.options.model_url:
        try:
            check_mlx()
        except MlxMissing as error:
            go_on_without_mlx(error, policy.engine, report.say)
    serve(root, policy.engine, policy.decoder.options, min_confidence=policy.min_confidence)
    return 0
