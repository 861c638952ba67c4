"""Passes accepted tokens on as text."""

from collections.abc import Callable

from applier.model.prompt import Prompter


class TextStream:
    """Emits whole characters only, and holds back what may be the start of the closing tag."""

    def __init__(self, prompter: Prompter, emit: Callable[[str], None]) -> None:
        self._prompter, self._emit = prompter, emit
        self._sent = ""

    def update(self, tokens: list[int]) -> None:
        tokens = [token for token in tokens if token not in self._prompter.stop_tokens]
        text, tag = self._prompter.decode(tokens).rstrip("\ufffd"), self._prompter.profile.close_tag
        held = next((length for length in range(len(tag), 0, -1) if text.endswith(tag[:length])), 0)
        self._send(text[: len(text) - held])

    def finish(self, text: str) -> None:
        """Complete the stream, or start it again if a fallback chose another text."""
        if not text.startswith(self._sent):
            self._emit("\n")
            self._sent = ""
        self._send(text)

    def _send(self, text: str) -> None:
        if len(text) > len(self._sent):
            self._emit(text[len(self._sent) :])
            self._sent = text
