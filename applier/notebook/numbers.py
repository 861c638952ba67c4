"""Line numbers and readings of a merge of cells, as those of the notebook's own file."""

import re
from collections.abc import Callable
from dataclasses import replace

from applier.alternatives import Candidate
from applier.diff import diff_body
from applier.errors import Refused
from applier.merged import Merged
from applier.notebook.file import Notebook
from applier.notebook.script import Script, with_headings_spelt
from applier.patterns import lazy

_LINES = lazy(r"(?<!snippet )\blines? \d+(?:(?:, | to | and )\d+)*(?! of the result)\b")
_SPANS = lazy(r"@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@")


def renumbered(merge: Callable[[], Merged], notebook: Notebook, script: Script, path: str) -> Merged:
    def in_file(line: int) -> int:
        return notebook.line_of(*script.row_at(line)) if script.text else line

    def worded(message: str) -> str:
        message = with_headings_spelt(message)
        return _LINES.sub(lambda lines: re.sub(r"\d+", lambda own: str(in_file(int(own[0]))), lines[0]), message)

    def shown(row: str) -> str:
        if not (spans := _SPANS.match(row)):
            return row[:1] + script.spelt(row[1:])
        old = in_file(int(spans[1]))
        return f"@@ -{old}{spans[2] or ''} +{old + int(spans[3]) - int(spans[1])}{spans[4] or ''} @@"

    def of_notebook(diff: str) -> str:
        names = diff_body("a\n", "b\n", path, path).split("\n")[:2]
        return diff and "\n".join([*names, *map(shown, diff.split("\n")[2:])])

    try:
        merged = merge()
    except Refused as refusal:
        refusal.message = worded(refusal.message)
        refusal.args = (refusal.message,)
        refusal.candidates = tuple(
            Candidate(in_file(own.line), with_headings_spelt(own.text), f"cell {script.row_at(own.line)[0] + 1}")
            for own in refusal.candidates
        )
        refusal.readings = tuple(replace(own, diff=of_notebook(own.diff)) for own in refusal.readings)
        raise
    notes = (own._replace(line=in_file(own.line), message=worded(own.message)) for own in merged.notes)
    return merged._replace(notes=tuple(notes))
