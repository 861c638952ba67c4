"""A commit as an agent would send it. The hunks are difflib's, with as much context as it takes to be unique."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from bench.patches.commit import Commit, Version

Hunk = list[str]  # signed lines, with their endings
_CONTEXTS = (3, 6, 12, 25, 50, 100_000)


def _lines(version: Version | None) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", version.data.decode()) if version else []


def _side(hunk: Hunk, without: str) -> str:
    return "".join(line[1:] for line in hunk if line[0] != without)


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    for context in _CONTEXTS:
        matcher = SequenceMatcher(None, old, new)  # grouping spoils it for another use
        hunks = [list(_signed(old, new, group)) for group in matcher.get_grouped_opcodes(context)]
        if _are_unique("".join(old), hunks):
            break
    return hunks if old != new else []


def _signed(old: list[str], new: list[str], steps: list[tuple[str, int, int, int, int]]) -> Iterator[str]:
    for tag, start, stop, first, last in steps:
        yield from ((" " if tag == "equal" else "-") + line for line in old[start:stop])
        yield from ("+" + line for line in new[first:last] if tag != "equal")


def _are_unique(original: str, hunks: list[Hunk]) -> bool:
    """In the file as it was, and as the hunks before each leave it."""
    text = original
    for hunk in hunks:
        old = _side(hunk, "+")
        if old and any(own.find(old) != own.rfind(old) for own in (original, text)):
            return False
        text = text.replace(old, _side(hunk, "-"), 1)
    return True


def _is_plain_text(commit: Commit) -> bool:
    """Only git's diff can carry a link, bytes that are no text, a mode, or whether the last line is ended."""
    for old, new in commit.files:
        if any(own and not own.mode.startswith("100") for own in (old, new)):
            return False
        if new is None or (old and old[1:] == new[1:]):
            continue
        texts = [own.data.decode(errors="replace") for own in (old, new) if own]
        if new.mode != (old.mode if old else "100644") or re.search("[\0\ufffd]|\r(?!\n)", "".join(texts)):
            return False
        endings = {text.endswith("\n") for text in texts if text} | (set() if old and old.data else {True})
        if len(endings) > 1:
            return False
    return True


def _ended(text: str) -> str:
    return text + "\n" * bool(text and not text.endswith("\n"))


def _edits(old: Version | None, new: Version) -> list[Hunk]:
    return [] if old and old.data == new.data else _hunks(_lines(old), _lines(new))


def envelope(commit: Commit) -> str:
    parts = []
    for old, new in commit.files:
        if new is None:
            parts += [f"*** Delete File: {old.name}\n"] if old else []
        elif old is None:
            parts += [f"*** Add File: {new.name}\n", *(f"+{line}" for line in _lines(new))]
        else:
            parts += [f"*** Update File: {old.name}\n", f"*** Move to: {new.name}\n" * (old.name != new.name)]
            parts += [line for hunk in _edits(old, new) for line in ("@@\n", *map(_ended, hunk))]
    return f"*** Begin Patch\n{''.join(parts)}*** End Patch\n"


def _moves(commit: Commit) -> list[str]:
    return [
        shlex.join(["git", "mv", old.name, new.name] if new else ["git", "rm", old.name])
        for old, new in commit.files
        if old and (not new or new.name != old.name)
    ]


def search_blocks(commit: Commit) -> str:
    """With Roo's escapes, and a shell block for the files that move or go."""
    parts = ["```sh\n" + "".join(f"{move}\n" for move in _moves(commit)) + "```\n"] * bool(_moves(commit))
    for old, new in commit.files:
        for hunk in (_edits(old, new) or [[]] * (old is None)) if new else ():
            halves = [re.sub(r"(?m)^(?=<{7}|={7}|>{7}|-{7})", r"\\", _ended(_side(hunk, own))) for own in "+-"]
            block = f"<<<<<<< SEARCH\n{halves[0]}=======\n{halves[1]}>>>>>>> REPLACE\n"
            parts.append(f"\nFile: `{new and new.name}`\n```\n{block}```\n")
    return "".join(parts)


def tool_calls(commit: Commit) -> str | None:
    """They cannot move a file, and they keep its line endings."""
    if _moves(commit) or any(len({b"\r\n" in own.data for own in pair if own}) > 1 for pair in commit.files):
        return None
    calls = [
        {"file_path": new.name, "old_string": _side(hunk, "+"), "new_string": _side(hunk, "-")}
        for old, new in commit.files
        if new
        for hunk in _edits(old, new) or [[]]
    ]
    return json.dumps(calls, indent=1)


def _of_text(form: Callable[[Commit], str | None]) -> Callable[[Commit], bytes | None]:
    return lambda commit: text.encode() if _is_plain_text(commit) and (text := form(commit)) else None


def _without_ids(commit: Commit) -> bytes | None:
    """As other tools write a diff. A binary patch needs its ids."""
    diff = commit.diff(3)
    return None if b"\nGIT binary patch\n" in diff else re.sub(rb"(?m)^index \w+\.\.\w+.*\n(?=--- )", b"", diff)


# Each gives None where the format cannot say what the commit does.
FORMS: dict[str, Callable[[Commit], bytes | None]] = {
    "git -U0": lambda commit: commit.diff(0),
    "git -U1": lambda commit: commit.diff(1),
    "git -U3": lambda commit: commit.diff(3),
    "mail": Commit.mail,
    "diff with no ids": _without_ids,
    "envelope": _of_text(envelope),
    "SEARCH": _of_text(search_blocks),
    "tool calls": _of_text(tool_calls),
}
