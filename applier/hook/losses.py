"""Whether a file was written over with a lazy snippet: it has new markers, and code is gone where they stand."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from applier.errors import Reason, Refused
from applier.notebook.shown import as_code
from applier.patterns import lazy
from applier.snippet import markers
from applier.snippet.whole import Mark, marks_in
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.text import source_lines

_PLACEHOLDERS = ("pass", "raise NotImplemented", "...")
_ELIDED_BODY = lazy(r"(?<=[:{])(?:\.\.\.|/\*.*\*/)\}?$")
_REWRITTEN = 0.75  # a line this like a new one was edited, not lost
_MOST_COMPARISONS = 200_000
_FEW = 3  # lines; fewer may go in any edit that also brings an ellipsis


@dataclass(frozen=True)
class Loss:
    line: int  # the marker's, from 1
    text: str
    gone: tuple[str, ...]  # the lines that were where it stands, without their margins


def find_losses(old_text: str | None, new_text: str, path: str) -> list[Loss]:
    """Every new marker, if any of them stands for lost code. `old_text` is None for a new file."""
    (old_code, _), (new_code, path) = as_code(old_text or "", path), as_code(new_text, path)
    old, new = Source(old_code, path), Source(new_code, path)
    marks = marks_in(new, old)
    if not marks:
        return []
    comparison = _Comparison(old, new, {mark.line for mark in marks if not mark.inline})
    faults = [mark for mark in marks if (comparison.lost_code(mark) if old_text else _is_stray(mark, new))]
    shown = [mark for mark in marks if mark in faults or (faults and mark.sure and not new.quoted[mark.line])]
    return [
        Loss(
            _line_in(new_text, new, mark.line),
            new.lines[mark.line].strip(),
            tuple(old.lines[at].strip() for at in comparison.gap(mark)[0]),
        )
        for mark in shown
    ]


def has_new_markers(old_text: str, new_text: str, path: str) -> bool:
    (old_code, _), (new_code, path) = as_code(old_text, path), as_code(new_text, path)
    return bool(marks_in(Source(new_code, path), Source(old_code, path)))


def _line_in(text: str, code: Source, line: int) -> int:
    """From 1. A notebook has the line as a string of its JSON."""
    if text == code.text:
        return line + 1
    own = code.lines[line].strip()
    earlier = sum(own in above for above in code.lines[:line])
    spelt = (json.dumps(own, ensure_ascii=escapes)[1:-1] for escapes in (False, True))
    found = [at for wanted in spelt for at, held in enumerate(source_lines(text), 1) if wanted in held]
    return next(iter(found[earlier:] or found), 1)


def check_restored(whole: str, merged: str, path: str, losses: Sequence[Loss]) -> None:
    """Raises Refused if the merge read a marker as something else, and so left its code out."""
    lines = {line.strip() for line in source_lines(as_code(merged, path)[0])}
    missed = [loss for loss in losses if loss.gone and lines.isdisjoint(loss.gone)]
    for loss in (*missed, *find_losses(whole, merged, path)):
        problem = f"the merge does not bring back what `{loss.text[:80]}` stands for"
        raise Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Write `... existing code ...` as a comment there")


def dropped_work(base: str, later: str, merged: str) -> str | None:
    """A line that `later` added to `base`, and that `merged` has neither as it is nor edited in its place.

    After `fetch(job)` became `fetch(job, retries=3)`, `fetch(job, retries=5)` edits it; `fetch(job, 1)` does not.
    """
    old, version, kept = map(_worded, (base, later, merged))
    dropped, replaced = Counter(version) - Counter(old) - Counter(kept), Counter(old) - Counter(version)
    alike, here, there = Indel.normalized_similarity, 0, 0
    for block in Indel.opcodes(version, kept).as_matching_blocks() if dropped else ():
        for line in filter(dropped.__contains__, version[here : block.a]):
            successors = (own for own in kept[there : block.b] if alike(own, line) >= _REWRITTEN)
            if not any(all(alike(own, line) > alike(own, rival) for rival in replaced) for own in successors):
                return line
        here, there = block.a + block.size, block.b + block.size
    return None


def _worded(text: str) -> list[str]:
    return [line.strip() for line in source_lines(text) if WORD.search(line) and not markers.may_elide(line)]


def _is_stray(mark: Mark, new: Source) -> bool:
    """A new file has lost nothing, and may be an example. But it has no existing code either."""
    return markers.is_canonical(markers.comment_body(new.lines[mark.line]) or "") and not (
        new.quoted[mark.line] or new.language.markup
    )


class _Comparison:
    """Of the lines that say something: brackets and closing words match anywhere."""

    def __init__(self, old: Source, new: Source, marked: set[int]) -> None:
        self._old, self._new = old, new
        before, after = _telling(old), [line for line in _telling(new) if line not in marked]
        numbers: dict[str, int] = {}
        keys = [  # `def f(): ...` is the line `def f():`
            [numbers.setdefault(_ELIDED_BODY.sub("", source.keys[line]), len(numbers)) for line in lines]
            for source, lines in ((old, before), (new, after))
        ]
        blocks = Indel.opcodes(*keys).as_matching_blocks()
        pairs = [(before[block.a + at], after[block.b + at]) for block in blocks for at in range(block.size)]
        self._old_anchors = [-1, *(line for line, _ in pairs), len(old)]
        self._new_anchors = [-1, *(line for _, line in pairs), len(new)]
        self._added = sorted(set(after) - set(self._new_anchors))
        self._lost = self._without_successor(sorted(set(before) - set(self._old_anchors)))

    def _without_successor(self, gone: list[int]) -> list[int]:
        """A line that moved or was edited is not lost. Each new line succeeds one old line at most."""
        spare, lost = Counter(self._new.keys[line] for line in self._added), []
        for line in gone:
            if spare[self._old.keys[line]]:
                spare[self._old.keys[line]] -= 1
            elif not self._old.keys[line].startswith(_PLACEHOLDERS):
                lost.append(line)
        if len(lost) * len(spare) > _MOST_COMPARISONS:
            return lost
        successors, left = list(spare.elements()), []
        for line in lost:
            key = self._old.keys[line]
            like = next((own for own in successors if Indel.normalized_similarity(key, own) >= _REWRITTEN), None)
            left.append(line) if like is None else successors.remove(like)
        return left

    def gap(self, mark: Mark) -> tuple[list[int], list[int]]:
        """The lost lines and the added ones between the unchanged lines around a marker."""
        below = bisect_right(self._new_anchors, mark.line)
        return (
            [line for line in self._lost if self._old_anchors[below - 1] < line < self._old_anchors[below]],
            [line for line in self._added if self._new_anchors[below - 1] < line < self._new_anchors[below]],
        )

    def lost_code(self, mark: Mark) -> bool:
        lost, added = self.gap(mark)
        in_example = self._new.quoted[mark.line]
        if mark.sure:
            # Hunks may be out of order, and a snippet may start with no marker: the loss can be anywhere.
            anywhere = not in_example and not self._new.language.markup
            return bool(self._lost) if anywhere else len(lost) > len(added) or self._is_gutted() > in_example
        code = [line for line in lost if self._old.is_code(line) and not self._old.quoted[line]]
        if self._is_heading(mark):
            return self._is_gutted()
        if in_example or mark.inline:
            return len(code) >= max(_FEW, 2 * len(added)) or (bool(code) and self._is_gutted())
        return len(code) >= max(_FEW, len(added)) or (bool(code) and not added) or self._is_gutted()

    def _is_heading(self, mark: Mark) -> bool:
        """Words with no dots, right above code, are most often about that code."""
        new, below = self._new, mark.line + 1
        heads_code = below < len(new) and new.is_code(below) and new.indents[below] == new.indents[mark.line]
        return heads_code and not mark.inline and not re.search(r"\.\.\.|…|\(", new.lines[mark.line])

    def _is_gutted(self) -> bool:
        """Whether the file lost more than it kept and gained."""
        return len(self._lost) >= max(_FEW, len(self._old_anchors) - 2 + len(self._added))


def _telling(source: Source) -> list[int]:
    return [line for line, key in enumerate(source.keys) if WORD.search(key) and not source.closers[line]]
