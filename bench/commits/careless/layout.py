"""A draft as text: its hunks, and markers in one writer's words."""

from dataclasses import dataclass, field
from random import Random

from applier.syntax.outline import NO_LINE
from bench.commits.careless.draft import Draft
from bench.commits.languages import comment_for

_WORDINGS = {
    "...existing code...": 45,
    "... existing code ...": 35,
    "...": 5,
    "... (keep the existing code)": 3,
    "... unchanged ...": 2,
    "existing code": 2,
    "... other code remains the same ...": 2,
    "[... existing code ...]": 1,
    "… existing code …": 1,
    "... (code omitted for brevity)": 1,
}
_FOR_THE_END = ("... rest of the file ...", "... rest of the code remains unchanged", "(rest of file unchanged)")
_FOR_IMPORTS = "... existing imports ..."


@dataclass
class Layout:
    draft: Draft
    hunks: list[range]
    order: list[int]
    marks_start: bool = True
    marks_end: bool = True
    forgotten: set[int] = field(default_factory=set)  # hunks, by number, with no marker above
    skipped: set[int] = field(default_factory=set)  # rows of context that are not written
    margin: str = ""  # taken off every line
    names_file: bool = False

    def gap(self, number: int) -> range:
        """The rows above a hunk, or for -1 those below the last."""
        if number == -1:
            return range(self.hunks[-1].stop, len(self.draft.script.rows))
        return range(self.hunks[number - 1].stop if number else 0, self.hunks[number].start)

    def needs_end_marker(self) -> bool:
        """Whether the last hunk breaks off in a block that no bracket closes, which would then seem complete."""
        script, hunk = self.draft.script, self.hunks[-1]
        below = script.kept(range(hunk.stop, len(script.rows)))
        if not below or not script.language.offside or script.language.prose:
            return False
        return any(script.row_of_new[line] in hunk for line in script.new.ancestors(script.rows[below[0]].new))


class Pen:
    """One writer keeps to one style through a snippet."""

    def __init__(self, layout: Layout, chance: Random) -> None:
        self.layout, self.script = layout, layout.draft.script
        self.comment = comment_for(self.script.path)
        if self.script.language.prose or self.script.language.keyed:
            self.comment = chance.choice((self.comment, self.comment, "// {}", "// {}", "{}"))
        elif self.script.language.embeds:
            self.comment = chance.choice((self.comment, "// {}"))
        [self.wording] = chance.choices(list(_WORDINGS), list(_WORDINGS.values()))
        if self.comment == "{}":  # other words would pass for the file's own
            self.wording = "...existing code..."
        self.describes = self.comment != "{}" and chance.random() < 0.12
        self.last_wording = chance.choice(_FOR_THE_END) if self.describes else self.wording
        # Where depth has meaning, only the marker's shows that a block goes on.
        self.indents = chance.random() < 0.45 or self.script.language.offside
        self.padding = [""] * (chance.random() < 0.25)
        self.repeats = 2 if chance.random() < 0.06 else 1
        self.marks_nothing = chance.random() < 0.15  # a marker out of habit, where the file ends
        self.unsigned = chance.choice((" ", " ", ""))

    def write(self) -> str:
        layout = self.layout
        if layout.draft.is_whole_file:
            lines = [row.text for row in self.script.rows if row.new != NO_LINE]
        else:
            lines = self._with_markers()
        path = [self.comment.format(f"filepath: {self.script.path}")] if layout.names_file else []
        return "".join(f"{line}\n" for line in path + lines)

    def _with_markers(self) -> list[str]:
        layout, lines = self.layout, list[str]()
        is_shuffled = layout.order != sorted(layout.order)
        for position, number in enumerate(layout.order):
            gap = layout.gap(number)
            if number in layout.forgotten:
                lines.append("")
            elif position:
                lines += [*self.padding, *[self._marker(gap, self.wording)] * self.repeats, *self.padding]
            elif layout.marks_start and self.script.kept(gap):
                lines += [self._marker(gap, self.wording), *self.padding]
            lines += self._hunk(layout.hunks[number])
        if layout.marks_end and (self.script.kept(layout.gap(-1)) or is_shuffled or self._marks_nothing()):
            lines += [*self.padding, self._marker(layout.gap(-1), self.last_wording)]
        return lines

    def _marks_nothing(self) -> bool:
        return self.marks_nothing and not self.script.removed(self.script.changes[-1])

    def _marker(self, gap: range, wording: str) -> str:
        layout, new = self.layout, self.script.new
        lines = [self.script.rows[row].new for row in self.script.kept(gap)]
        if self.describes and lines and all(map(new.is_import, lines)):
            wording = _FOR_IMPORTS
        first = new.lines[lines[0]] if lines and self.indents and layout.order == sorted(layout.order) else ""
        return first[: len(first) - len(first.lstrip())].removeprefix(layout.margin) + self.comment.format(wording)

    def _hunk(self, hunk: range) -> list[str]:
        layout = self.layout
        rows = [self.script.rows[row] for row in hunk if row not in layout.skipped]
        if layout.draft.has_signs:
            return [(self.unsigned if row.is_kept else "+" if row.old == NO_LINE else "-") + row.text for row in rows]
        return [row.text.removeprefix(layout.margin) for row in rows if row.new != NO_LINE]
