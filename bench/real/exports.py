"""Reads the turns of VS Code's Copilot Chat exports."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import zstandard

from bench.real.clone import Clone
from bench.real.edit import file_name
from bench.real.text_edits import Batches

_EXPORT = re.compile(r"chat_(\d+)\.json\.zst")
_SIGNS_OF_SNIPPETS = (b"existing code", b'"name": "insert_edit_into_file"')
_ATTACHMENT = re.compile(
    r'<attachment [^>]*filePath="([^"]*)">\n[^\n]*\n`{3,}\w*\n(.*?)\n`{3,}\n</attachment>', re.DOTALL
)
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


@dataclass(frozen=True)
class Snippet:
    name: str
    text: str
    explanation: str | None


class Turn:
    """A request and its response. Files go by their names alone, since the folders vary from chat to chat."""

    def __init__(self, id: str, request: dict[str, Any]) -> None:
        self.id = id
        self._response = request["response"]
        self._metadata = (request.get("result") or {}).get("metadata") or {}

    def attachments(self) -> list[tuple[str, str]]:
        """The name and text of each file that came with the request."""
        message = _prompt_text(self._metadata.get("renderedUserMessage"))
        return [(file_name(path), text) for path, text in _ATTACHMENT.findall(message)]

    def reads(self, name: str) -> Iterator[str]:
        """What the agent was shown when it read that file."""
        results = self._metadata.get("toolCallResults") or {}
        for call, read, _ in self._calls("read_file"):
            if read == name:
                yield from _FENCED.findall(_prompt_text(results.get(call)).replace("\r\n", "\n"))

    def snippets(self) -> list[Snippet]:
        """From calls of the edit tool, then from code blocks that name their file."""
        found = [
            (name, arguments["code"], arguments.get("explanation"))
            for _, name, arguments in self._calls("insert_edit_into_file")
            if isinstance(arguments.get("code"), str)
        ]
        for block in self._metadata.get("codeBlocks") or []:
            if block.get("resource"):
                found.append((file_name(block["resource"].get("path", "")), block["code"], None))
        return [Snippet(name, code.replace("\r\n", "\n"), explanation) for name, code, explanation in found]

    def text_edits(self) -> Iterator[tuple[int, str, Batches]]:
        """The step of the response, the name of the file, and what was done to it."""
        for step, part in enumerate(self._response):
            if part.get("kind") == "textEditGroup":
                yield step, file_name(part["uri"]["path"]), part["edits"]

    def _calls(self, tool: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The id, file name and arguments of each call."""
        rounds = self._metadata.get("toolCallRounds") or []
        for call in (call for round in rounds for call in round["toolCalls"] if call["name"] == tool):
            try:
                arguments = json.loads(call["arguments"])
                name = file_name(arguments["filePath"])
            except (ValueError, KeyError, TypeError):  # models do write broken calls
                continue
            yield call["id"], name, arguments


def turns(logs: Clone) -> Iterator[Turn]:
    """Oldest first, of the exports that may hold a snippet."""
    exports = {int(found[1]): blob for path, blob in logs.files.items() if (found := _EXPORT.fullmatch(path))}
    for number, blob in sorted(exports.items()):
        export = zstandard.ZstdDecompressor().decompressobj().decompress(logs.content(blob))
        if any(sign in export for sign in _SIGNS_OF_SNIPPETS):
            for index, request in enumerate(json.loads(export)["requests"]):
                yield Turn(f"{number}-{index}", request)


def _prompt_text(node: object) -> str:
    """The text of a serialised prompt tree."""
    if isinstance(node, dict):
        own = next((node[key] for key in ("text", "value") if isinstance(node.get(key), str)), "")
        return own or "".join(map(_prompt_text, node.values()))
    return "".join(map(_prompt_text, node)) if isinstance(node, list) else ""
