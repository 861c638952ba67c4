"""Reads SEARCH/REPLACE blocks, as aider, Cline and Roo write them."""

import re
from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.merged import Note
from applier.patch.hunks import apply_hunks
from applier.patch.parts import Chosen, FilePatch, Patched, cut_off, malformed
from applier.patch.placing import Hunk
from applier.patch.replacement import Replacement
from applier.patch.rows import compared, text_of
from applier.patch.starts import REPLACE, SEARCH
from applier.patch.target import Target
from applier.patch.whole import Whole, restated_share
from applier.patterns import lazy
from applier.snippet.lines import Line
from applier.snippet.markers import comment_body
from applier.text import margin_of

_DIVIDER = lazy(r"={3,}\s*$")
_ASTRAY = lazy(r"\s*(?:<{5,} ?SEARCH|>{5,} ?REPLACE)")
_STATED = lazy(r"\s*:(start|end)_line: *(\d{1,9})\s*$")
_ESCAPED = lazy(r"\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)")


class Search(NamedTuple):
    lines: list[Line]  # both halves
    dividers: list[int]  # the lines that may be the one between them
    number: int
    start: int | None = None

    @property
    def rows(self) -> list[Line]:
        return compared(self.lines[: self.dividers[0]], self.lines[self.dividers[0] + 1 :])

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        target = Target(text, path, self.rows, chosen)
        divider = self._divider(target)
        old, new = self.lines[:divider], self.lines[divider + 1 :]
        if not old or not (any(line.is_filled for line in old) or target.plain.strip()):
            return _unsearched(target, new, self.number)
        part = Replacement(text_of(old)[:-1], text_of(new)[:-1], self.number, line=self.start, is_of_words=True)
        if not target.exact_places(old) and (starts := part.starts(target)) and _is_part(target, old, new):
            rest = target.plain[starts[0] + len(part.old) :].partition("\n")[0]
            if len(starts) == 1 and part.new.startswith(f"{part.old}\n") and comment_body(rest) is not None:
                part = part._replace(old=part.old + rest, new=part.old + rest + part.new[len(part.old) :])
            return part.applied(text, path, chosen)
        return apply_hunks(target, [Hunk(compared(old, new), self.number, self.start)])

    def _divider(self, target: Target) -> int:
        """A heading's underline looks the same. It is content if the file has it there, or if it can only be new."""
        chosen = self.dividers[0]
        for later in self.dividers[1:]:
            if not target.places(self.lines[: chosen + 1]):
                break
            chosen = later
        for at in (own for own in self.dividers if own > chosen):
            is_underline = 0 < len(self.lines[at - 1].text.strip()) <= len(self.lines[at].text) and at - 1 > chosen
            is_conflict = any(line.text.startswith("<" * 7) for line in self.lines[chosen:at])
            if not (is_underline or is_conflict or target.exact_places([self.lines[at]])):
                problem, remedy = "several lines could divide the SEARCH block", "Write `\\=======` where it is content"
                raise Refused(Reason.AMBIGUOUS, problem, remedy=remedy, snippet_line=self.lines[at].number)
        return chosen


def _is_part(target: Target, old: list[Line], new: list[Line]) -> bool:
    """Whether SEARCH starts or ends inside a line. If it only lacks its margin, REPLACE mostly does too."""
    places = target.loose_places(old)
    if (
        not places
    ):  # if the new lines are there, it may have been a whole line, and a longer one only happens to hold it
        return not (any(line.is_filled for line in new) and target.places(new))
    margin, later = margin_of(target.lines[places[0]]), [line.text for line in new[1:] if line.is_filled]
    is_nested = len(old) == 1 and bool(new) and new[0].text.rstrip().endswith(tuple(":{(["))
    has_margin = margin != margin_of(old[0].text) and all(text.startswith(margin) for text in later)
    is_doubled = bool(new) and margin_of(new[0].text) != margin_of(old[0].text)
    return len(places) == 1 and bool(later) and has_margin and not is_nested and not is_doubled


def _unsearched(target: Target, new: list[Line], number: int) -> Patched:
    """An empty SEARCH makes a file. In one that exists, aider appends and Cline replaces all, so the text decides."""
    whole = Whole("".join(line.as_sent + "\n" for line in new), number)
    if not target.plain.strip():
        return whole.applied(target.text, target.path)
    end = Hunk(compared([], new), number, len(target.lines), at_end=True)
    if target.lines[-len(new) :] == [line.text for line in new]:
        return apply_hunks(target, [end])
    had, has = (_outer_names(own) for own in (target, Target(whole.text, target.path, [])))
    share = restated_share(target, whole.text)
    if share > 0.5 and had <= has:
        note = Note("replaced", 1, "the SEARCH is empty, and its replacement is taken for the whole file")
        return whole.applied(target.text, target.path)._replace(notes=(note,))
    if new and share < 0.25 and had.isdisjoint(has) and new[0].text != target.lines[0]:
        note = Note("placed", len(target.lines), "the SEARCH is empty, so its replacement goes to the end")
        return apply_hunks(target, [end])._replace(notes=(note,))
    problem = "the SEARCH is empty, and its replacement may be the whole file or an addition to it"
    raise Refused(Reason.AMBIGUOUS, problem, remedy="Quote the lines to replace", snippet_line=number)


def _outer_names(target: Target) -> set[str]:
    source = target.source
    return {own.name for line, own in source.definitions.items() if not source.indents[line]}


def read_search(lines: list[Line], start: int, *, is_fenced: bool) -> tuple[list[FilePatch], int]:
    """The block that begins at `start`, and the line after it."""
    stop, dividers = _extent(lines, start, is_fenced=is_fenced)
    first, stated = start + 1, {}
    while found := _STATED.match(lines[first].text):
        stated[found[1]], first = int(found[2]) - 1, first + 1
    first += lines[first].text.rstrip() == "-" * 7 and (bool(stated) or lines[start].text.startswith("<"))
    for length in (len(SEARCH.findall(lines[start].text)[0]), 7):
        if alike := [at for at in dividers if len(lines[at].text.rstrip()) == length]:
            dividers = alike
            break
    if not dividers:
        raise malformed("the SEARCH block has no divider", "Put `=======` between its halves", lines[start].number)
    body = [line._replace(text=line.text[1:]) if _ESCAPED.match(line.text) else line for line in lines[first:stop]]
    step = Search(body, [at - first for at in dividers], lines[start].number, stated.get("start"))
    return [FilePatch(None, lines[start].number, (step,))], stop + 1


def _extent(lines: list[Line], start: int, *, is_fenced: bool) -> tuple[int, list[int]]:
    """Its closing line, and those that may divide it. A whole block inside it is content."""
    depth, dividers = 0, list[int]()
    for at in range(start + 1, len(lines) + 1):
        text = lines[at].text if at < len(lines) else ""
        is_over = SEARCH.match(text) or (at == len(lines) and is_fenced)
        if (
            is_over
            and not depth
            and len(dividers) > 1
            and not any(own.is_filled for own in lines[dividers[-1] + 1 : at])
        ):
            if dividers[-1] - dividers[-2] == 1:
                break
            return dividers[-1], dividers[:-1]  # aider lets a second divider close a block
        if REPLACE.match(text) and not depth:
            return at, dividers
        depth += bool(SEARCH.match(text)) - bool(REPLACE.match(text))
        dividers += [at] if _DIVIDER.match(text) and not depth else []
    raise cut_off("a SEARCH block has no end", lines[-1].number)


def check_not_stray(line: Line, *, is_last: bool) -> None:
    """Outside the blocks, a piece of one means that one was misread or cut."""
    if REPLACE.match(line.text) or _ASTRAY.match(line.text):
        remedy = "Put each marker alone at the start of its line, and escape one that is content with `\\`"
        raise malformed(f"`{line.text.strip()[:80]}` belongs to no block", remedy, line.number)
    if is_last and re.fullmatch(r"<+ ?[A-Z]*|-{7,} ?[A-Z]*", line.text):
        raise cut_off("the text stops in a block's first line", line.number)
