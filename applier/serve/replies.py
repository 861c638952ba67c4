"""From a request's bytes to its response's, all in a worker: the server's own process never reads JSON."""

import json
from dataclasses import replace
from typing import NamedTuple

from applier.merge import Policy, merge
from applier.result import MergeResult
from applier.serve import protocols
from applier.serve.failures import failure_of
from applier.serve.protocols import Job, Json
from applier.snippet.whole import as_new_file, check_whole


class Order(NamedTuple):
    body: bytes
    is_relace: bool
    is_extra_long: bool


class Reply(NamedTuple):
    content: bytes
    status: int = 200
    headers: dict[str, str] | None = None
    media_type: str = "application/json"


def json_reply(data: Json, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    return Reply(json.dumps(data).encode(), status, headers)  # as ASCII, which holds any string


def failure_reply(error: Exception, *, is_relace: bool) -> Reply:
    failure = failure_of(error)
    return json_reply(failure.for_relace() if is_relace else failure.for_openai(), failure.status, failure.headers)


def merge_reply(order: Order, policy: Policy) -> Reply:
    data = protocols.read_json(order.body)
    job = (
        protocols.relace_job(data) if order.is_relace else protocols.morph_job(data, is_extra_long=order.is_extra_long)
    )
    result = _merged(job, policy)
    if data.get("stream"):  # only once the merge is verified: a stream cannot be taken back
        return Reply("".join(protocols.morph_events(result, data)).encode(), media_type="text/event-stream")
    return json_reply(protocols.relace_answer(result) if order.is_relace else protocols.morph_answer(result, data))


def _merged(job: Job, policy: Policy) -> MergeResult:
    path = job.file_name()
    if not job.code.strip():
        check_whole(as_new_file(job.snippet, path), path)
    result = merge(
        job.code,
        job.snippet,
        path=path,
        instruction=job.instruction,
        engine=policy.engine,
        decoder=policy.decoder,
        min_confidence=policy.min_confidence,
        pick=job.picks,
    )
    return replace(result, text=job.table.answer(result.text)) if job.table else result
