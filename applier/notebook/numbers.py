"""Line numbers in a merge of cells, as those of the notebook's own file."""

import re
from collections.abc import Callable
from dataclasses import replace

from applier.errors import Candidate, Refused
from applier.merged import Merged
from applier.notebook.file import Notebook
from applier.notebook.script import Script, with_headings_spelt
from applier.patterns import lazy

_LINES = lazy(r"(?<!snippet )\blines? \d+(?:(?:, | to | and )\d+)*(?! of the result)\b")


def renumbered(merge: Callable[[], Merged], notebook: Notebook, script: Script) -> Merged:
    def in_file(line: int) -> int:
        return notebook.line_of(*script.row_at(line)) if script.text else line

    def worded(message: str) -> str:
        message = with_headings_spelt(message)
        return _LINES.sub(lambda lines: re.sub(r"\d+", lambda own: str(in_file(int(own[0]))), lines[0]), message)

    try:
        merged = merge()
    except Refused as refusal:
        refusal.message = worded(refusal.message)
        refusal.args = (refusal.message,)
        refusal.candidates = tuple(
            Candidate(in_file(own.line), with_headings_spelt(own.text), f"cell {script.row_at(own.line)[0] + 1}")
            for own in refusal.candidates
        )
        raise
    notes = (replace(own, line=in_file(own.line), message=worded(own.message)) for own in merged.notes)
    return merged._replace(notes=tuple(notes))
