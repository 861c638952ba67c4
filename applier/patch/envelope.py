"""Reads the `*** Begin Patch` envelope. Everything inside it is patch, never prose."""

import re
from itertools import pairwise
from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.patch.hunks import apply_hunks
from applier.patch.parts import Chosen, FilePatch, Patched, cut_off, malformed
from applier.patch.placing import Hunk, stacked
from applier.patch.rows import old_side
from applier.patch.starts import BEGIN_PATCH, FILE_ACTION, HUNK
from applier.patch.target import Target
from applier.patch.unified import hunk_header, with_body
from applier.patch.whole import Whole
from applier.patterns import lazy
from applier.snippet.lines import Line

_END_PATCH = lazy(r"(\s*)\*\*\* End Patch\W*$")
_MOVE = lazy(r"\s*\*\*\* Move to: ?(.+)")
_END_OF_FILE = "*** End of File"


class Update(NamedTuple):
    hunks: list[Hunk]

    @property
    def rows(self) -> list[Line]:
        return [row for hunk in self.hunks for row in hunk.rows]

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        target = Target(text, path, self.rows, chosen)
        return apply_hunks(target, [own if old_side(own.rows) else _appended(own, target) for own in self.hunks])


def _appended(hunk: Hunk, target: Target) -> Hunk:
    """By the grammar it goes to the end whatever its header says, which a writer who names a line seldom means."""
    last = next((line.strip() for line in reversed(target.lines) if line.strip()), "")
    if not hunk.at_end and (hunk.start or any(scope.strip() != last for scope in hunk.scopes)):
        problem = "the hunk has no context, so it may be meant for the line that its header names or for the file's end"
        raise Refused(Reason.AMBIGUOUS, problem, remedy="Quote the line above it", snippet_line=hunk.number)
    return hunk._replace(start=len(target.lines), at_end=True)


def read_envelope(lines: list[Line], start: int, *, is_fenced: bool) -> tuple[list[FilePatch], int]:
    """Its files, and the line after it. A closed fence may stand in for both of the envelope's ends."""
    is_begun = bool(BEGIN_PATCH.match(lines[start].text))
    ends = [(at, found[1]) for at in range(start, len(lines)) if (found := _END_PATCH.match(lines[at].text))]
    end = next((at for at, margin in ends if not margin), ends[0][0] if ends else None)  # indented, it may be context
    if end is None and (is_begun or not is_fenced):
        raise cut_off("the patch has no `*** End Patch`", lines[-1].number)
    if end is not None and (after := lines[end + 1 : end + 2]) and re.match(r"\+|-(?!--)|\*\*\* End", after[0].text):
        raise malformed("the patch goes on after `*** End Patch`", "End it once", after[0].number)
    body = lines[start + is_begun : end]
    heads = [at for at, line in enumerate(body) if _is_head(line, is_first=not at)]
    stray = next((line for line in body[: heads[0] if heads else None] if line.is_filled), None)
    if stray or not heads:
        remedy = "Start with `*** Update File:`, `*** Add File:` or `*** Delete File:`"
        raise malformed("the patch names no file here", remedy, (stray or lines[start]).number)
    patches = [_file(body[first], body[first + 1 : last]) for first, last in pairwise([*heads, len(body)])]
    return patches, len(lines) if end is None else end + 1


def _is_head(line: Line, *, is_first: bool) -> bool:
    """Spaces before a header are forgiven, but one space under a hunk makes it context."""
    return bool(FILE_ACTION.match(line.text)) and (is_first or not line.text.startswith(" *"))


def _file(head: Line, body: list[Line]) -> FilePatch:
    action, name = (own.strip() for own in (FILE_ACTION.findall(head.text)[0]))
    patch = FilePatch(name, head.number)
    if action == "Add":
        return patch._replace(creates=True, steps=(Whole(_added(_trimmed(body)), head.number, creates=True),))
    if action == "Delete":
        if stray := next((line for line in body if line.is_filled), None):
            raise malformed("a deleted file has no lines in the patch", "Leave them out", stray.number)
        return patch._replace(deletes=True)
    if body and (move := _MOVE.match(body[0].text)):
        patch, body = patch._replace(name=move[1].strip(), source=name), body[1:]
    hunks = _hunks(body, head.number)
    if not hunks and not patch.source:
        raise malformed(f"the update of {name} has no hunk", "Add its hunks, or leave it out", head.number)
    return patch._replace(steps=(Update(hunks),) if hunks else ())


def _added(body: list[Line]) -> str:
    is_unended = bool(body) and body[-1].text.startswith("\\ ")
    body = body[:-1] if is_unended or (body and body[-1].text.strip() == _END_OF_FILE) else body
    if stray := next((line for line in body if line.text[:1] not in ("+", "")), None):
        raise malformed("a new file has a line with no `+`", "Start every line with `+`", stray.number)
    text = "".join(line.text[1:] + "\r" * line.has_cr + "\n" for line in body)
    return text.removesuffix("\n") if is_unended else text


def _hunks(body: list[Line], number: int) -> list[Hunk]:
    parts: list[tuple[Hunk, list[Line]]] = [(Hunk([], number), [])]
    for line in body:
        hunk, lines = parts[-1]
        if HUNK.match(line.text):
            new = hunk_header(line)[0]
            if any(own.text for own in lines):
                parts.append((new, []))
            else:  # scopes stack
                parts[-1] = new._replace(scopes=stacked(hunk, new)), []
        elif line.text.rstrip() == _END_OF_FILE:
            parts[-1] = hunk._replace(at_end=True), lines
        elif line.text[:1] in ("+", "-", " ", "") or line.text.startswith("\\ "):
            lines.append(line)
        else:
            problem = f"`{line.text[:80]}` has no sign"
            raise malformed(problem, "Start each line of a hunk with a space, `+` or `-`", line.number)
    return [with_body(hunk, own) for hunk, lines in parts if (own := _trimmed(lines))]


def _trimmed(lines: list[Line]) -> list[Line]:
    """Empty lines at the end only set the next header off."""
    return lines[: max((at + 1 for at, line in enumerate(lines) if line.text), default=0)]
