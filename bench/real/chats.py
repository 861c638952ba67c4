"""Pairs a code block with markers, in a Cursor or Copilot chat log, with the commit that brought its lines in."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from bench.real.answers import answer, runs_of
from bench.real.clone import Change, Clone
from bench.real.edit import Edit, file_name, is_studied
from bench.real.lines import is_marker, may_be_marker, stripped_lines

_LOG = re.compile(r"(\.specstory/history/|cursor|chat|transcript|conversation).*\.(md|txt)$", re.IGNORECASE)
_CODE = re.compile(
    r"\.(py|[cm]?[jt]sx?|vue|svelte|s?css|html|java|kt|go|rs|rb|erb|php|cs|c|cc|cpp|h|hpp|dart|swift|lua|clj|pest|sh"
    r"|sql|prisma|toml|ya?ml|xml|json|md|wxml|wxss)$"
)
_GENERATED = re.compile(r"lock|node_modules/|dist/|\.min\.|chats/|\.history/")
_SPEAKER = re.compile(r"^_?\*\*(User|Cursor|Assistant)\b|^GitHub Copilot:", re.MULTILINE)
_TURN_START = re.compile(r"^(?=_?\*\*(?:User|Cursor|Assistant|Agent)\b[^\n]*\*\*_?$)", re.MULTILINE)
_FENCED = re.compile(r"^(```+)([^\n`]*)\n(.*?)\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_DIFF_OR_QUOTATION = re.compile(r"diff|\d+:\d+")
_FEWEST_FILE_LINES = 10
_FEWEST_SNIPPET_CHARACTERS = 30  # fewer match anywhere
_TOO_MANY_CHARACTERS = 400_000


@dataclass(frozen=True)
class _Block:
    snippet: str
    earlier_files: tuple[str, ...]  # the blocks without markers that came before it in its log


def edits(code: Clone, logs: Clone) -> Iterator[Edit]:
    waiting = _blocks_by_longest_line(logs)
    for change in code.history:
        if not _CODE.search(change.path) or _LOG.search(change.path) or _GENERATED.search(change.path):
            continue
        new = code.text(change.new_blob)
        if len(new) >= _TOO_MANY_CHARACTERS:
            continue
        present = set(stripped_lines(new))
        for line in sorted(waiting.keys() & present):
            for block in list(waiting[line]):
                if edit := _edit(block, code, change, new, present):
                    # Held-back files claim their blocks too, or a copy of the file would bring them into view.
                    waiting[line].remove(block)
                    if is_studied(edit.path):
                        yield edit


def _blocks_by_longest_line(logs: Clone) -> dict[str, list[_Block]]:
    blocks, seen = defaultdict[str, list[_Block]](list), set[str]()
    last_versions = {change.path: change.new_blob for change in logs.history if _LOG.search(change.path)}
    for blob in dict.fromkeys(last_versions.values()):
        files: list[str] = []
        for text in _written_blocks(logs.text(blob)):
            lines = stripped_lines(text)
            own = [line for line in lines if not may_be_marker(line) and not line.startswith("-")]
            if not any(map(is_marker, lines)):
                if len(own) >= _FEWEST_FILE_LINES:
                    files.append(text)
            elif own and text not in seen:
                seen.add(text)
                blocks[max(own, key=len).lstrip("+").strip()].append(_Block(text, tuple(files)))
    return blocks


def _written_blocks(log: str) -> Iterator[str]:
    """The assistant's own, without what it quotes and the diffs of what was applied."""
    for turn in _TURN_START.split(log) if _SPEAKER.search(log) else ():
        if not turn.startswith(("**User", "_**User")):
            yield from (text + "\n" for _, info, text in _FENCED.findall(turn) if not _DIFF_OR_QUOTATION.match(info))


def _edit(block: _Block, code: Clone, change: Change, new: str, present: set[str]) -> Edit | None:
    runs = runs_of(block.snippet, present)
    lines = [line for run in runs for line in run]
    if sum(map(len, lines)) < _FEWEST_SNIPPET_CHARACTERS or not present.issuperset(lines):
        return None
    old = code.text(change.old_blob) if change.old_blob else _draft_of(new, block.earlier_files)
    found = answer(old, new, runs) if old.strip() else None
    if found is None:
        return None
    repository = code.repository.name.replace("/", "+")
    return Edit(
        f"chats/{repository}/{change.new_blob[:7]}-{zlib.crc32(block.snippet.encode()):08x}",
        file_name(change.path),
        old,
        block.snippet,
        found.text,
        is_doubtful=found.is_doubtful or _is_stale(block.snippet, old, present),
    )


def _draft_of(new: str, files: tuple[str, ...]) -> str:
    """A file that is new in its commit was edited before that, so its original can only be in the chat."""
    lines = stripped_lines(new)
    present = set(lines)
    for file in reversed(files):
        draft = stripped_lines(file)
        own = set(draft)
        if draft[0] == lines[0] and len(own & present) > 0.6 * len(own) and len(own) > 0.5 * len(present):
            return file
    return ""


def _is_stale(snippet: str, old: str, present: set[str]) -> bool:
    """It removes lines that the file lacks, so it was written for another version."""
    removed = {line[1:].strip() for line in snippet.split("\n") if line.startswith("-") and line.strip() not in present}
    return not removed <= {"", *stripped_lines(old)}
