"""Reads a completion: the region in its text, and how sure the model was of it."""

import math
import re
from itertools import accumulate
from typing import Any, NamedTuple

from applier.model.profiles import Profile
from applier.model.task import Answer, Task
from applier.patterns import lazy
from applier.text import valid_unicode

_THINKING = lazy(r"(?s)\s*<(think|thinking)>.*?</\1>\n*")
_FENCED = lazy(r"(?s)\s*(`{3,})[^\n`]*\n(.*\n|)\1\s*")


class Token(NamedTuple):
    spelling: bytes
    log_probability: float


class Completion(NamedTuple):
    text: str
    finish_reason: str
    tokens: list[Token]  # none unless the server's log probabilities are whole and true
    prompt_tokens: int  # 0 if it is not known
    generated_tokens: int
    from_ollama: bool


def read_completion(data: Any, *, chat: bool) -> Completion | None:
    """None if it is not one."""
    try:
        choice, usage = data["choices"][0], data.get("usage") or {}
        text = valid_unicode((choice["message"]["content"] or "") if chat else choice["text"])
        prompt, generated = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        tokens = _tokens(choice.get("logprobs"))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    # llama-server leaves out the tokens that start a character, and they are copied, so next to certain.
    unscored = len(text.encode()) - len(text) + 1  # and some servers the end token
    if len(tokens) < generated - unscored:
        tokens = []
    is_ollama = data.get("system_fingerprint") == "fp_ollama"
    return Completion(text, str(choice.get("finish_reason")), tokens, prompt, generated, is_ollama)


def _tokens(logprobs: Any) -> list[Token]:
    try:
        entries = logprobs.get("content") or [
            {"token": token, "logprob": value} for token, value in zip(logprobs["tokens"], logprobs["token_logprobs"])
        ]
        if any(entry["logprob"] == 0 and entry.get("top_logprobs") == [] for entry in entries):
            return []  # llama-server does not score the tokens that it drafted
        spellings = (bytes(list(entry.get("bytes") or entry.get("token", "").encode())) for entry in entries)
        tokens = [Token(spelling, float(entry["logprob"])) for spelling, entry in zip(spellings, entries)]
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return []
    return tokens if all(math.isfinite(token.log_probability) for token in tokens) else []


def read_answer(completion: Completion, task: Task, profile: Profile) -> Answer | None:
    """None if it was cut short."""
    text, tag = completion.text, profile.close_tag
    start = _start(text, task, profile.open_tag) if profile.chat else 0
    rest = text[start:]
    parts = rest.split(tag) if tag else [rest]
    quoted = (task.code + task.edit).count(tag) if tag else 0
    if len(parts) > quoted + 1:
        body = tag.join(parts[: quoted + 1])
    elif completion.finish_reason != "stop":
        return None
    else:  # the edit repeats or deletes some of the code's own tags, or the model wrote none
        closed = tag and re.search(rf"{re.escape(tag)}\s*(`{{3,}}\s*)?\Z", rest)
        body = rest[: closed.start()] if closed else rest
    log_probability = _log_probability(completion, start, start + len(body) + len(tag))
    # A region of Markdown may itself be one fenced block.
    if profile.chat and "```" not in task.code + task.edit and (fenced := _FENCED.fullmatch(body)):
        body = fenced[2]
    return Answer(body, log_probability)


def _start(text: str, task: Task, open_tag: str) -> int:
    """Past the thinking and the open tag, which a chat model writes itself."""
    thinking = _THINKING.match(text)
    start = thinking.end() if thinking and not task.code.lstrip().startswith("<think") else 0
    tag = open_tag.rstrip("\n")
    found = re.compile(re.escape(tag) + "\n?" * (tag != open_tag)).search(text, start) if tag else None
    if not found:
        return start
    # Further on, it may be the code's own tag in an answer that has none.
    is_first = not text[start : found.start()].strip()
    return found.end() if is_first or tag not in task.code + task.edit else start


def _log_probability(completion: Completion, start: int, stop: int) -> float | None:
    """Of the tokens that spell this stretch of the text, and of the end token if that comes next."""
    text, tokens = completion.text, completion.tokens
    if not tokens:
        return None
    is_last = stop >= len(text)
    if start == 0 and is_last:
        return sum(token.log_probability for token in tokens)
    first, last = len(text[:start].encode()), len(text[:stop].encode())
    if not b"".join(token.spelling for token in tokens).startswith(text[:stop].encode()):
        return None
    ends = accumulate(len(token.spelling) for token in tokens)
    return sum(
        token.log_probability
        for token, end in zip(tokens, ends)
        if end > first and (is_last or end - len(token.spelling) < last)
    )
