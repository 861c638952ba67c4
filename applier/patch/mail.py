"""Reads what `git format-patch` writes."""

import re

from applier.patch.parts import FilePatch, cut_off
from applier.patch.starts import MAIL, starts_file
from applier.patch.unified import read_diff
from applier.patterns import lazy
from applier.snippet.lines import Line

_FILES_CHANGED = lazy(r" (\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) deletions?\(-\))?$")


def read_mail(lines: list[Line], start: int, *, is_fenced: bool) -> tuple[list[FilePatch], int]:
    """The diff of the mail that begins at `start`, and the line after the mail. Its message may quote any patch."""
    stop = next((at for at in range(start + 1, len(lines)) if MAIL.match(lines[at].text)), len(lines))
    mail = lines[start:stop]
    heads = [at for at in range(len(mail)) if starts_file(mail, at)]
    stat = next(
        (at for at in reversed(range(len(mail))) if _FILES_CHANGED.match(mail[at].text) and _is_stat(mail, at)), 0
    )
    rule = next((at for at, line in enumerate(mail[: heads[-1] if heads else 0]) if line.text == "---"), 0)
    first = next((at for at in heads if at > (stat or rule)), None)
    if first is None:
        if any(line.text == "-- " for line in mail) or stop < len(lines):  # a cover letter
            return [], stop
        raise cut_off("the mail has no diff", mail[-1].number)
    patches, end = read_diff(mail, first, is_fenced=False)
    is_signed = end < len(mail) and mail[end].text.rstrip() == "--"
    if stat and not is_signed:
        files, *counts = (int(own or 0) for own in _FILES_CHANGED.findall(mail[stat].text)[0])
        signs = [
            row.sign.value for own in patches for step in own.steps if not isinstance(step, str) for row in step.rows
        ]
        if len(patches) < files or signs.count("+") + signs.count("-") < sum(counts):
            raise cut_off("the mail's diff has less than its summary counts", mail[-1].number)
    return patches, min(start + end + 2 * is_signed, stop)


def _is_stat(mail: list[Line], at: int) -> bool:
    """It stands under the `---` that ends the message, and so in no hunk."""
    above = next((line.text for line in reversed(mail[:at]) if not re.match(r" \S|$", line.text)), "")
    return above == "---"
