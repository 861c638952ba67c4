"""The forms that a snippet takes. Each returns None for an edit that it would not state clearly."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from bench.edits import markers
from bench.edits.changes import Edit
from bench.edits.hunks import Hunk, places
from bench.edits.lines import indent
from bench.edits.rules import needs_evidence

MAX_WHOLE_LINES = 90
_OPENINGS = ("Here's the updated code:", "Make this change in `{}`:", "I've updated `{}` as follows.")
_CLOSINGS = ("Everything else stays as it is.", "Let me know if you'd like any other changes.", "That should do it.")


@dataclass
class Snippet:
    lines: list[str]
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Form:
    name: str
    write: Callable[[Edit, list[Hunk], Random], Snippet | None]
    weight: int  # above its real share where few edits fit the form
    shows_removals: bool = False
    can_be_thin: bool = True


def _join(edit: Edit, blocks: list[list[str]], ends: tuple[bool, bool], rng: Random, *, flush: bool = False) -> Snippet:
    """Blocks with a marker between them, and before and after them as `ends` says."""
    style, spellings = markers.choose(edit.language, rng)
    indented = not flush and rng.random() < 0.2
    gap = [""] if not flush and rng.random() < 0.3 else []

    def marker(block: list[str]) -> str:
        return (indent(next(filter(None, block), "")) if indented else "") + rng.choice(spellings)

    lines = [marker(blocks[0]), *gap] if ends[0] else []
    lines += blocks[0]
    for block in blocks[1:]:
        lines += [*gap, marker(block), *gap, *block]
    lines += [*gap, marker(blocks[-1][::-1])] if ends[1] else []
    if len(blocks) == 1 and not any(ends):
        return Snippet(lines, ["no-marker"])
    return Snippet(lines, [style, *["indented-marker"] * indented, *["spaced-marker"] * len(gap)])


def _ends(edit: Edit, hunks: list[Hunk]) -> tuple[bool, bool]:
    return hunks[0].start > 0, hunks[-1].end < len(edit.old.lines)


def _markers(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet:
    return _join(edit, [hunk.after(edit) for hunk in hunks], _ends(edit, hunks), rng)


def _open_ended(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet:
    first, last = _ends(edit, hunks)
    ends = rng.choice(((False, last), (first, False), (False, False)))
    return _join(edit, [hunk.after(edit) for hunk in hunks], ends, rng)


def _out_of_order(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet | None:
    if len(hunks) < 2:
        return None
    cut = rng.randrange(1, len(hunks))
    return _join(edit, [hunk.after(edit) for hunk in hunks[cut:] + hunks[:cut]], (True, True), rng)


def _header(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet | None:
    """Each hunk under the header of the definition that holds it."""
    blocks: list[list[str]] = []
    shown = 0
    for hunk in hunks:
        for around in edit.old.enclosing(hunk.start, hunk.changes[-1].end)[:1]:
            header = edit.old.lines[around.start : around.header_end]
            apart = around.start >= shown and edit.old.filled(around.header_end, hunk.start)
            if apart and len(header) <= 6 and len(places(edit.old.lines, header)) == 1:
                blocks.append(header)
        blocks.append(hunk.after(edit))
        shown = hunk.end
    return _join(edit, blocks, _ends(edit, hunks), rng) if len(blocks) > len(hunks) else None


def _removal_note(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet | None:
    """A comment where a deleted definition stood."""
    change, lost = edit.changes[0], edit.lost_definitions
    if not needs_evidence(edit) or len(edit.changes) > 1 or edit.added() or len(lost) > 1:
        return None
    if lost[0].start < change.start or lost[0].end > change.end:
        return None
    note = rng.choice(("{} removed", "Remove {}", "DELETE: {}", "(removed {})")).format(lost[0].name)
    block = hunks[0].after(edit)
    block.insert(
        change.start - hunks[0].start, indent(edit.old.lines[lost[0].start]) + edit.language.comment.format(note)
    )
    return _join(edit, [block], _ends(edit, hunks), rng)


def _fenced(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet | None:
    inner = rng.choice((_markers, _open_ended))(edit, hunks, rng)
    if any("```" in line for line in inner.lines):
        return None
    fence = f"```{edit.language.name}" + (f":{edit.path}" if rng.random() < 0.3 else "")
    lines = [rng.choice(_OPENINGS).format(edit.path), "", fence, *inner.lines, "```", "", rng.choice(_CLOSINGS)]
    return Snippet(lines, inner.tags)


def _whole_function(edit: Edit, _hunks: list[Hunk], rng: Random) -> Snippet | None:
    old, new, first, last = edit.old, edit.new, edit.changes[0], edit.changes[-1]
    function = next((d for d in old.enclosing(first.start, last.end) if d.is_function), None)
    if function is None or edit.lost_definitions or sum(d.name == function.name for d in old.definitions) > 1:
        return None
    start, end = function.start, function.end + len(new.lines) - len(old.lines)
    if end - start > MAX_WHOLE_LINES or not any(
        (d.name, d.start, d.end) == (function.name, start, end) for d in new.definitions
    ):
        return None
    # With its first or last lines gone, a function looks like a fragment, which deletes nothing.
    if any(
        (c.start == start or c.end == function.end) and c.end > c.start and not edit.is_rewording(c)
        for c in (first, last)
    ):
        return None
    lines = new.lines[start:end]
    margin = indent(lines[0])
    can_shift = all(line.startswith(margin) for line in lines if line) and new.string_rows.isdisjoint(range(start, end))
    if margin and can_shift and rng.random() < 0.5:
        return Snippet([line.removeprefix(margin) for line in lines], ["no-marker", "dedented"])
    return Snippet(lines, ["no-marker"])


def _whole_file(edit: Edit, _hunks: list[Hunk], _rng: Random) -> Snippet | None:
    return Snippet(edit.new.lines, ["no-marker"]) if len(edit.new.lines) <= MAX_WHOLE_LINES else None


def _diff_lines(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet:
    signed = [hunk.signed(edit) for hunk in hunks]
    styles = ["spaced-context"]
    if not any(line.lstrip().startswith(("+", "-")) for block in signed for _, line in block):
        styles.append("flush-context")
        # Only an even indent shows that the sign took one of its columns.
        if all(line.startswith("  ") and len(indent(line)) % 2 == 0 for line in edit.removed() + edit.added() if line):
            styles.append("sign-in-indent")
    style = rng.choice(styles)

    def write(sign: str, line: str) -> str:
        if sign == " ":
            return sign + line if style == "spaced-context" and line else line
        return sign + (line[1:] if style == "sign-in-indent" else line)

    snippet = _join(edit, [[write(*pair) for pair in block] for block in signed], _ends(edit, hunks), rng, flush=True)
    return Snippet(snippet.lines, [style, *snippet.tags])


def _unified_diff(edit: Edit, hunks: list[Hunk], rng: Random) -> Snippet:
    style = rng.choice(("right-counts", "wrong-counts", "bare-at"))
    lines = [f"--- a/{edit.path}", f"+++ b/{edit.path}"] if rng.random() < 0.7 else []
    for hunk in hunks:
        numbers = [hunk.start + 1, hunk.end - hunk.start, hunk.new_start + 1, hunk.new_end - hunk.new_start]
        if style == "wrong-counts":
            numbers = [
                max(1, n + rng.randint(-spread, spread)) for n, spread in zip(numbers, (20, 2, 20, 2), strict=True)
            ]
        lines.append(rng.choice(("@@", "@@ ... @@")) if style == "bare-at" else "@@ -{},{} +{},{} @@".format(*numbers))
        lines += [sign + line for sign, line in hunk.signed(edit)]
    return Snippet(lines, [style])


def _search_replace(edit: Edit, hunks: list[Hunk], _rng: Random) -> Snippet | None:
    lines: list[str] = []
    for hunk in hunks:
        if any(line.startswith("=====") for line in hunk.before(edit) + hunk.after(edit)):
            return None
        lines += ["<<<<<<< SEARCH", *hunk.before(edit), "=======", *hunk.after(edit), ">>>>>>> REPLACE"]
    return Snippet(lines)


FORMS = (
    Form("markers", _markers, 36),
    Form("open-ended", _open_ended, 15),
    Form("out-of-order", _out_of_order, 25),
    Form("header", _header, 20),
    Form("removal-note", _removal_note, 80),
    Form("fenced", _fenced, 8),
    Form("whole-function", _whole_function, 40, can_be_thin=False),
    Form("whole-file", _whole_file, 12, can_be_thin=False),
    Form("diff-lines", _diff_lines, 12, shows_removals=True),
    Form("unified-diff", _unified_diff, 4, shows_removals=True),
    Form("search-replace", _search_replace, 2, shows_removals=True),
)
