"""Snippets from Copilot Chat exports, with what Copilot's own apply model made of each.

An export holds the merged file, but of the original only the length of each line. So the original is the known version
of the file (from earlier edits, attachments, reads or git) whose every line has that length.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import chain

from bench.real.clone import Clone
from bench.real.edit import Edit, file_name, is_studied
from bench.real.exports import Snippet, Turn, turns
from bench.real.lines import is_marker, stripped_lines
from bench.real.text_edits import Rewrite, as_rewrite, replay

_MOST_VERSIONS = 41
# Gemini often wraps its snippet in pieces of a Python string.
_STRAY_QUOTES = re.compile(r"""\A\s*("{2,3}|'{2,3})?(\\\n)?|("{2,3}|'{2,3})\s*\Z""")
_BEFORE_BARE_MARKER = re.compile(r"^[ \t]*(;+ *)?(?=\.\.\. ?existing)", re.MULTILINE)


class _Versions:
    """What each file has been seen to hold."""

    def __init__(self, code: Clone) -> None:
        self._code = code
        self._recent: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_MOST_VERSIONS))
        self._blobs: dict[str, list[str]] = defaultdict(list)
        for change in code.history:
            self._blobs[file_name(change.path)].append(change.new_blob)

    def latest(self, name: str) -> str:
        return self._recent[name][-1] if self._recent[name] else ""

    def learn(self, name: str, text: str) -> None:
        text = text.replace("\r\n", "\n")
        if not self._recent[name] or text != self.latest(name):
            self._recent[name].append(text)

    def replaced_by(self, rewrite: Rewrite, name: str, turn: Turn) -> str:
        """Empty if the file was, or if no version fits."""
        if not any(rewrite.old_lengths):
            return ""
        committed = map(self._code.text, dict.fromkeys(self._blobs[name]))
        return next(filter(rewrite.fits, chain(reversed(self._recent[name]), turn.reads(name), committed)), "")


def edits(code: Clone, logs: Clone) -> Iterator[Edit]:
    versions = _Versions(code)
    for turn in turns(logs):
        for name, text in turn.attachments():
            versions.learn(name, text)
        yield from _edits_in(turn, versions)


def _edits_in(turn: Turn, versions: _Versions) -> Iterator[Edit]:
    unused = turn.snippets()
    for step, name, batches in turn.text_edits():
        if not is_studied(name):
            continue
        rewrite = as_rewrite(batches)
        if rewrite is None:
            # Another tool's edit. Follow along: a wrong guess will fit no later rewrite.
            versions.learn(name, replay(versions.latest(name), batches))
            continue
        if candidates := [snippet for snippet in unused if snippet.name == name]:
            original = versions.replaced_by(rewrite, name, turn)
            snippet = _likeliest(candidates, original, rewrite.text)
            unused.remove(snippet)
            if original.strip():
                yield _edit(f"copilot/{turn.id}-{step}", original, snippet, rewrite.text)
        versions.learn(name, rewrite.text)


def _likeliest(snippets: list[Snippet], original: str, merged: str) -> Snippet:
    """The export does not say which snippet a rewrite came from."""
    present = set(stripped_lines(merged))
    added = present - set(stripped_lines(original))

    def likeness(snippet: Snippet) -> float:
        own = {line for line in stripped_lines(snippet.text) if not is_marker(line)}
        # Rounded, so that the earliest of those that are about as good wins.
        return round(len(own & added) / (len(added) or 1) + len(own & present) / (len(own) or 1), 1)

    return max(snippets, key=likeness)


def _edit(id: str, original: str, snippet: Snippet, merged: str) -> Edit:
    unquoted = _STRAY_QUOTES.sub(lambda found: "" if found[0].strip() else found[0], snippet.text)
    tidy = _BEFORE_BARE_MARKER.sub("// ", unquoted)
    return Edit(
        id,
        snippet.name,
        original,
        snippet.text,
        merged,
        instruction=snippet.explanation,
        has_stray_quotes=unquoted != snippet.text,
        tidy_snippet=tidy,
        is_doubtful=_is_placed_freely(original, tidy, merged),
    )


def _is_placed_freely(original: str, snippet: str, merged: str) -> bool:
    """It only adds lines and has no anchor, so other places may be as good as the answer's."""
    old, new = Counter(stripped_lines(original)), Counter(stripped_lines(merged))
    has_anchor = any(old[line] == 1 and len(line) > 8 for line in stripped_lines(snippet))
    return old <= new and old.keys() != new.keys() and not has_anchor
