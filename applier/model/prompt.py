"""Text to tokens and back. It needs no MLX, so training builds its prompts here too."""

import contextlib
import re
from functools import lru_cache, partial
from typing import Any

from applier.errors import ModelError
from applier.model.profiles import SLOT, Profile
from applier.model.task import Task
from applier.patterns import lazy
from applier.text import valid_unicode

_MARKER_LINE = lazy(r"(?m)^.*\.\.\. existing code \.\.\..*\n")


class Prompter:
    def __init__(self, tokenizer: Any, profile: Profile, stop_tokens: frozenset[int]) -> None:
        """`tokenizer` is a Hugging Face one."""
        self._tokenizer, self.profile = tokenizer, profile
        self._encoded = lru_cache(64)(
            partial(tokenizer.encode, add_special_tokens=False, split_special_tokens=True, verbose=False)
        )
        named = (tokenizer.encode(text, add_special_tokens=False) for text in profile.stop)
        self.stop_tokens = stop_tokens | {tokens[0] for tokens in named if len(tokens) == 1}
        self._end = tokenizer.eos_token_id if tokenizer.eos_token_id in stop_tokens else min(stop_tokens)
        template = SLOT.split(self._rendered() + profile.open_tag)
        self._fixed = [tokenizer.encode(part, add_special_tokens=False) for part in template[::2]]
        self._slots = template[1::2]
        self._lead = self.encode("\n")

    def _rendered(self) -> str:
        profile, tokenizer = self.profile, self._tokenizer
        joined = "\n".join(filter(None, (profile.system, profile.user)))
        if not (profile.chat and tokenizer.chat_template):
            start = (tokenizer.bos_token or "") if tokenizer.bos_token_id in tokenizer.encode("a")[:1] else ""
            return start + joined + "\n"
        # A template raises what it likes, and some do so for any system message.
        if profile.system:
            with contextlib.suppress(Exception):
                return self._chat(system=profile.system, user=profile.user)
        try:
            return self._chat(user=joined)
        except Exception as error:
            raise ModelError(f"the model's chat template failed ({error}); use a profile with chat = false") from error

    def _chat(self, **contents: str) -> str:
        messages = [{"role": role, "content": content} for role, content in contents.items()]
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(self._tokenizer.apply_chat_template(messages, **options))

    def encode(self, text: str) -> list[int]:
        """A user's text, in which `<|im_end|>` and its like are only text."""
        return list(self._encoded(valid_unicode(text))) if text else []

    def prompt(self, task: Task) -> list[int]:
        tokens = list(self._fixed[0])
        for slot, fixed in zip(self._slots, self._fixed[1:]):
            tokens += [*self.encode(getattr(task, slot) or ""), *fixed]
        return tokens

    def answer(self, text: str) -> list[int]:
        return [*self.encode(text + self.profile.close_tag), self._end]

    def hunks(self, task: Task) -> list[list[int]]:
        """The edit's tokens to draft from: markers and `-` lines are never copied."""
        parts = _MARKER_LINE.split(task.edit)
        if re.search(r"(?m)^\+", task.edit):
            parts = [re.sub(r"(?m)^-.*\n|^\+", "", part) for part in parts]
        return [self.encode("\n" + part) for part in parts if part.strip()]

    def decode(self, tokens: list[int]) -> str:
        """Decoded after another token, since some tokenizers drop a text's first space."""
        lead = self._lead
        before, whole = (
            self._tokenizer.decode(own, clean_up_tokenization_spaces=False) for own in (lead, lead + tokens)
        )
        return str(whole[len(before) :])

    def body(self, task: Task, text: str) -> str | None:
        """The answer up to its closing tag, past those that the code itself holds; None if it is open."""
        tag = self.profile.close_tag
        parts = text.split(tag) if tag else [text]
        quoted = (task.code + task.edit).count(tag) if tag else 0
        return tag.join(parts[: quoted + 1]) if len(parts) > quoted + 1 else None
