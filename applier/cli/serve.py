"""`apply-edit serve`."""

from pathlib import Path
from typing import Any

from applier.cli import report, settings
from applier.errors import InputError
from applier.serve import needs_extra


def run(
    host: str,
    port: int,
    key: str | None,
    *,
    max_body: int,
    max_queue: int,
    deadline: float,
    workers: int | None,
    flags: dict[str, Any],
) -> int:
    with needs_extra("serve"):
        from applier.serve.guard import Limits
        from applier.serve.http import serve

    if not deadline > 0:
        raise InputError("--deadline must be a number of seconds above 0")
    limits = Limits(key or None, max_body, max_queue, deadline, workers)
    policy = settings.for_merging(flags, Path.cwd())
    serve(host, port, limits, policy.engine, policy.decoder.options, report.say, min_confidence=policy.min_confidence)
    return 0
