"""Morph's and Relace's requests and answers, as plain data."""

import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from applier.errors import InputError
from applier.merged import sureness
from applier.result import MergeResult
from applier.serve.skeleton import Table, has_table, read_table, without_notice
from applier.snippet import names
from applier.snippet.fences import FENCE
from applier.syntax.guess import guess_suffix
from applier.text import chomp, source_lines

Json = dict[str, Any]

MODEL_NAME = "apply-edit"
_CHUNK = 4096  # characters
_MESSAGE = re.compile(r"\s*(?:<instructions?>(?P<instruction>.*?)</instructions?>\s*)?<code>", re.DOTALL)
_END = re.compile(
    r"</update>\s*(?:<instructions?>(?P<instruction>(?:(?!</update>).)*)</instructions?>\s*)?\Z", re.DOTALL
)
_NO_MESSAGE = "the user message must be <instruction>…</instruction><code>…</code><update>…</update>"
_BOUNDARY = re.compile(r"</code>\s*<update>")
_TAG = re.compile(r"<(/?)(code|update)>")
_PICK = re.compile(r" ?\[pick:? ?([0-9a-f]{8})\]", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
    code: str
    snippet: str
    instruction: str | None
    path: str | None  # neither service has it; a client of ours may send it
    picks: tuple[str, ...]
    table: Table | None  # if the code came as a skeleton

    def file_name(self) -> str:
        """Only its language matters: the snippet's own name for the file, else a guess from the code."""
        if self.path:
            return self.path
        first = next((chomp(line) for line in source_lines(self.snippet) if line.strip()), "")
        fence = FENCE.match(first)
        named = names.in_header(fence["header"]) if fence else None
        for line in source_lines(self.snippet.strip())[:2]:
            named = named or (names.in_comment(line) if line.strip() not in self.code else None)
        return named or f"file{guess_suffix(self.code, self.snippet)}"


def read_json(body: bytes) -> Json:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("the body is not JSON") from None
    if not isinstance(data, dict):
        raise InputError("the body is not a JSON object")
    if not isinstance(data.get("stream"), bool | None):
        raise InputError("`stream` must be true or false")
    return data


def _text(data: Json, *keys: str) -> str | None:
    """Clients spell a key in several ways."""
    if wrong := next((key for key in keys if not isinstance(data.get(key), str | None)), None):
        raise InputError(f"`{wrong}` must be a string")
    values = {data[key] for key in keys if data.get(key) is not None}
    if len(values) > 1:
        raise InputError(f"`{'` and `'.join(keys)}` differ; send one of them")
    return values.pop() if values else None


def _job(data: Json, code: str, snippet: str, instruction: str | None, table: Table | None = None) -> Job:
    """An agent behind a client cannot add a key to the body, so it may pick in its instruction."""
    pick = data.get("pick")
    picks = [] if pick in (None, "") else pick if isinstance(pick, list) else [pick]
    if not all(isinstance(own, str) for own in picks):
        raise InputError("`pick` must be the id of a reading, or a list of ids")
    picks = [*picks, *_PICK.findall(instruction or "")]
    return Job(code, snippet, _PICK.sub("", instruction or "") or None, _text(data, "path"), tuple(picks), table)


def relace_job(data: Json) -> Job:
    code, snippet = _text(data, "initial_code", "initialCode"), _text(data, "edit_snippet", "editSnippet")
    if code is None or snippet is None:
        raise InputError("`initial_code` and `edit_snippet` are required")
    if not code and data.get("initial_code") is None:
        # Continue sends this when it was not given the file, and would put the snippet in the file's place.
        raise InputError("`initialCode` is empty: send the file's text, or for a new file an empty `initial_code`")
    return _job(data, code, snippet, _text(data, "instruction", "instructions"))


def morph_job(data: Json, *, is_extra_long: bool = False) -> Job:
    """A file may look like a skeleton, so the instruction or a header (`is_extra_long`) must say that it is one."""
    message = _user_message(data.get("messages"))
    start, end = _MESSAGE.match(message), _END.search(message)
    if not start or not end:
        raise InputError(_NO_MESSAGE)
    inside, sent = message[start.end() : end.start()], start["instruction"] or end["instruction"] or ""
    instruction, table = without_notice(sent), None
    if instruction != sent or (is_extra_long and has_table(inside)):
        table, skeleton = read_table(inside)
        inside = table.expanded(skeleton)
    return _job(data, *_code_and_update(inside), instruction, table)


def _code_and_update(inside: str) -> tuple[str, str]:
    if not (cuts := list(_BOUNDARY.finditer(inside))):
        raise InputError(_NO_MESSAGE)
    if len(cuts) > 1:  # the code or the update holds these tags itself
        cuts = _outermost(inside, cuts)
    if len(cuts) != 1:
        raise InputError("the code holds `</code><update>` itself, so its end is unclear; use /v1/code/apply")
    return inside[: cuts[0].start()], inside[cuts[0].end() :]


def _outermost(inside: str, cuts: list[re.Match[str]]) -> list[re.Match[str]]:
    """The cuts before which every tag of the code's own is closed."""
    depths, balanced = {"code": 0, "update": 0}, set()
    for tag in _TAG.finditer(inside):
        if not any(depths.values()):
            balanced.add(tag.start())
        depths[tag[2]] += -1 if tag[1] else 1
    return [cut for cut in cuts if cut.start() in balanced] if depths == {"code": -1, "update": 1} else []


def _user_message(messages: object) -> str:
    own = (
        [one for one in messages if isinstance(one, dict) and one.get("role") == "user"]
        if isinstance(messages, list)
        else []
    )
    content = own[-1].get("content") if own else None
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        content = "".join(_text(part, "text") or "" for part in content)
    if not isinstance(content, str):
        raise InputError("`messages` needs a user message with text")
    return content


def _usage(result: MergeResult) -> Json:
    """The tokens that went through the model: none, for most merges."""
    prompt, generated = result.stats.prompt_tokens, result.stats.generated_tokens
    return {"prompt_tokens": prompt, "completion_tokens": generated, "total_tokens": prompt + generated}


def relace_answer(result: MergeResult) -> Json:
    return {"mergedCode": result.text, "usage": _usage(result), **sureness(result.confidence, result.notes)}


def _envelope(kind: str, request: Json) -> Json:
    model = request["model"] if isinstance(request.get("model"), str) else MODEL_NAME
    return {"id": f"chatcmpl-{os.urandom(12).hex()}", "object": kind, "created": int(time.time()), "model": model}


def morph_answer(result: MergeResult, request: Json) -> Json:
    choice = {"index": 0, "message": {"role": "assistant", "content": result.text}, "finish_reason": "stop"}
    answer = {**_envelope("chat.completion", request), "choices": [choice], "usage": _usage(result)}
    return answer | sureness(result.confidence, result.notes)


def morph_events(result: MergeResult, request: Json) -> Iterator[str]:
    envelope, text = _envelope("chat.completion.chunk", request), result.text
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": text[start : start + _CHUNK]} for start in range(0, len(text), _CHUNK)]
    chunks: list[Json] = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    end = {"index": 0, "delta": {}, "finish_reason": "stop"}
    chunks.append({"choices": [end], **sureness(result.confidence, result.notes)})
    if isinstance(options := request.get("stream_options"), dict) and options.get("include_usage"):
        chunks.append({"choices": [], "usage": _usage(result)})
    yield from (f"data: {json.dumps(envelope | chunk)}\n\n" for chunk in chunks)
    yield "data: [DONE]\n\n"
