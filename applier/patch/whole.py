"""A file's whole text, sent as such."""

from typing import NamedTuple

from applier.errors import Reason, Refused
from applier.merged import Note
from applier.patch.laziness import is_lazy_version, is_marker
from applier.patch.parts import Chosen, Inexact, Patched
from applier.patch.rows import compared, rows_of
from applier.patch.target import Target
from applier.snippet.lines import Line
from applier.syntax.tokens import WORD
from applier.text import BOM


class Whole(NamedTuple):
    text: str
    number: int
    creates: bool = False  # the file must be new

    @property
    def rows(self) -> list[Line]:
        return compared([], rows_of(self.text, self.number))

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        plain = self.text.replace("\r\n", "\n").removeprefix(BOM)
        rows = rows_of(plain, self.number)
        if not text:
            if any(map(is_marker, rows)):
                from applier.snippet.whole import check_no_markers

                check_no_markers(self.text, path)
            return Patched(self.text, [("", self.text)])
        target = Target(text, path, [])
        if self.creates and target.plain != plain:
            problem = f"the edit creates {path}, which exists with another text"
            raise Refused(Reason.CONFLICT, problem, remedy="Send it as an edit", snippet_line=self.number)
        if is_lazy_version(compared(rows_of(target.plain, self.number), rows), target.language):
            raise Inexact(rows, Note("misquoted", 1, "the new text has a marker, so it was merged as a lazy snippet"))
        return Patched(target.rewritten(plain), [(target.plain, plain)])


def restated_share(target: Target, text: str) -> float:
    """Of the file's lines that say something, the share that the text has too."""
    own, theirs = ({line.strip() for line in lines if WORD.search(line)} for lines in (target.lines, text.split("\n")))
    return len(own & theirs) / max(len(own), 1)
