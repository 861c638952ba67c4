"""What a server is sent for one task."""

from typing import Any

from applier.model.profiles import SLOT, Profile
from applier.model.remote.grammar import grammar
from applier.model.task import Task
from applier.text import valid_unicode

# A server may have penalties on by default, and a merge is nearly all repetition. Each server has its own names.
NO_PENALTIES = {
    "frequency_penalty": 0.0,
    "presence_penalty": 0.0,
    "repetition_penalty": 1.0,
    "repeat_penalty": 1.0,
    "dry_multiplier": 0.0,
    "xtc_probability": 0.0,
}


def _filled(template: str, task: Task) -> str:
    return valid_unicode(SLOT.sub(lambda slot: getattr(task, slot[1]) or "", template))


def request_for(task: Task, profile: Profile, *, guide: bool) -> dict[str, Any]:
    """The close tag is no stop string: the code may hold it, and its log probability would be left out."""
    body: dict[str, Any] = {"temperature": 0.0, "stream": False, **NO_PENALTIES}
    if profile.chat:
        contents = {"system": profile.system, "user": profile.user}
        body["messages"] = [{"role": role, "content": _filled(text, task)} for role, text in contents.items() if text]
        body |= {"logprobs": True, "top_logprobs": 1, "chat_template_kwargs": {"enable_thinking": False}}
    else:
        joined = "\n".join(filter(None, (profile.system, profile.user)))
        body |= {"prompt": _filled(f"{joined}\n{profile.open_tag}", task), "logprobs": 1}
    if stop := [text for text in profile.stop if text not in task.code + task.edit]:
        body["stop"] = stop
    if guide and task.lines:
        body["grammar"] = grammar(task.lines, profile.open_tag if profile.chat else "", profile.close_tag)
    return body


def most_tokens(task: Task, profile: Profile) -> int:
    """At worst each byte is a token. A chat model gets room for some words of its own."""
    return len(valid_unicode(task.code + task.edit).encode()) + (512 if profile.chat else 32)


def fewest_prompt_tokens(task: Task) -> int:
    """No tokenizer in use makes much less than a token of each word."""
    return len(f"{task.code} {task.edit}".split()) * 3 // 4
