"""`apply-edit serve`."""

from pathlib import Path
from typing import Any

from applier.cli import report, settings
from applier.serve import needs_extra


def run(host: str, port: int, key: str | None, *, max_body: int, max_queue: int, flags: dict[str, Any]) -> int:
    with needs_extra("serve"):
        from applier.serve.guard import Limits
        from applier.serve.http import serve

    serve(host, port, Limits(key or None, max_body, max_queue), settings.for_merging(flags, Path.cwd()), report.say)
    return 0
