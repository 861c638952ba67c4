"""Passes accepted tokens on as text."""

from collections.abc import Callable

from applier.model.prompt import Prompter
from applier.model.task import Task


class TextStream:
    """Emits whole characters only, and holds back what may be the start of the closing tag."""

    def __init__(self, prompter: Prompter, task: Task, emit: Callable[[str], None]) -> None:
        self._prompter, self._task, self._emit = prompter, task, emit
        self._sent = ""

    def update(self, tokens: list[int]) -> None:
        tokens = [token for token in tokens if token not in self._prompter.stop_tokens]
        text, tag = self._prompter.decode(tokens).rstrip("\ufffd"), self._prompter.profile.close_tag
        if (body := self._prompter.body(self._task, text)) is not None:
            self._send(body)
            return
        held = next((length for length in range(len(tag), 0, -1) if text.endswith(tag[:length])), 0)
        self._send(text[: len(text) - held])

    def finish(self, text: str | None) -> None:
        """Complete the stream, or start it again if a fallback chose another text. With none, only end its line."""
        if text is None:
            if self._sent and not self._sent.endswith("\n"):
                self._emit("\n")
            return
        if not text.startswith(self._sent):
            self._emit("\n")
            self._sent = ""
        self._send(text)

    def _send(self, text: str) -> None:
        if len(text) > len(self._sent) and text.startswith(self._sent):
            self._emit(text[len(self._sent) :])
            self._sent = text
