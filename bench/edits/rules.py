"""Which edits a plain snippet, one without `+` and `-`, can express under the reading rules.

The checks err towards no: an edit that fails one is still restated, but only in forms that show what they remove.
"""

import re

from bench.edits.changes import Change, Edit
from bench.edits.lines import indent, is_new_version, squeeze

_KEY = re.compile(r"""\s*["'.]?([\w@/.$-]+)["']?\??\s*[:=](?!=)""")
_TRAILING_COMMENT = re.compile(r"\s+(#|//|/\*).*")


def fits_plain_snippet(edit: Edit) -> bool:
    checks = (_only_restyles, _drops_comment, _drops_blank, _drops_at_edge, _drops_keys)
    return not (
        any(check(edit, change) for change in edit.changes for check in checks)
        or any(_restyles_a_line(edit, group) for group in edit.groups)
        or _drops_kept_definition(edit)
    )


def needs_evidence(edit: Edit) -> bool:
    """Whether a plain snippet must come with a note or an instruction that names what it deletes."""
    return bool(edit.lost_definitions) and not edit.rename


def _is_deleted(edit: Edit, change: Change, row: int) -> bool:
    line = edit.old.lines[row]
    return change.start <= row < change.end and not any(is_new_version(line, new) for new in edit.added(change))


def _only_restyles(edit: Edit, change: Change) -> bool:
    """Re-wrapped lines and blank lines read as misquoted context."""
    removed, added = edit.removed(change), edit.added(change)
    if removed and [line.strip() for line in removed] == [line.strip() for line in added]:
        return False  # indentation is judged with the rest of its group
    return squeeze("".join(removed)) == squeeze("".join(added))


def _restyles_a_line(edit: Edit, group: list[Change]) -> bool:
    removed, added = ([line for line in lines if line.strip()] for lines in (edit.removed(*group), edit.added(*group)))
    for old in set(removed) - set(added):
        for new in added:
            if old.lstrip() == new.lstrip():
                deeper, side, other = (new, added, removed) if len(new) > len(old) else (old, removed, added)
                stripped = {line.strip() for line in other}
                if not any(indent(line) < indent(deeper) and line.strip() not in stripped for line in side):
                    return True  # shifted, but no block opens or closes around it
            elif squeeze(new) in (squeeze(old), squeeze(_TRAILING_COMMENT.sub("", old))):
                return True
    return False


def _drops_comment(edit: Edit, change: Change) -> bool:
    """A comment goes only if it has a new version, or if the code under it goes too."""
    old = edit.old
    comments = [row for row in old.filled(change.start, change.end) if row in old.comment_rows]
    if len(comments) > sum(row in edit.new.comment_rows for row in edit.new.filled(change.new_start, change.new_end)):
        dropped = comments  # one new line may resemble several old ones, but replaces only one
    else:
        dropped = [row for row in comments if _is_deleted(edit, change, row)]
    for row in dropped:
        code = next((below for below in range(row, change.end) if below not in old.comment_rows), None)
        if code is None or not old.lines[code].strip() or not _is_deleted(edit, change, code):
            return True
    return False


def _drops_blank(edit: Edit, change: Change) -> bool:
    """A blank line goes only from between deleted lines, or from beside one if another blank is left there."""
    blanks = [row for row in range(change.start, change.end) if not edit.old.lines[row].strip()]
    if len(blanks) <= edit.added(change).count(""):
        return False
    filled = edit.old.filled(0, len(edit.old.lines))
    leaves_blank = "" in edit.new.lines[max(change.new_start - 1, 0) : change.new_end + 1]
    for blank in blanks:
        beside = [row for row in filled if row < blank][-1:] + [row for row in filled if row > blank][:1]
        if sum(_is_deleted(edit, change, row) for row in beside) < (1 if leaves_blank else 2):
            return True
    return False


def _drops_at_edge(edit: Edit, change: Change) -> bool:
    """A missing marker at the start or the end deletes nothing."""
    at_edge = not edit.old.filled(0, change.start) or not edit.old.filled(change.end, len(edit.old.lines))
    return at_edge and change.end > change.start and not edit.is_rewording(change)


def _drops_keys(edit: Edit, change: Change) -> bool:
    """A block that shows no unchanged key keeps the keys that it leaves out."""
    old = edit.old
    shown = {match[1] for line in edit.added(change) if (match := _KEY.match(line))}
    dropped = [line for line in edit.removed(change) if (match := _KEY.match(line)) and match[1] not in shown]
    if not dropped:
        return False
    beside = old.filled(0, change.start)[-1:] + old.filled(change.end, len(old.lines))[:1]
    return all(indent(old.lines[row]) < min(map(indent, dropped)) for row in beside)


def _drops_kept_definition(edit: Edit) -> bool:
    """A skipped definition is kept, whatever the evidence, if it is still used or both neighbours are edited."""
    if not needs_evidence(edit):
        return False
    text = edit.new.text
    if any(re.search(rf"(?<!\w){re.escape(lost.name)}(?!\w)", text) for lost in edit.lost_definitions):
        return True
    first, last = edit.lost_definitions[0], edit.lost_definitions[-1]
    return edit.changes[0].start < first.start and edit.changes[-1].end > last.end and len(edit.changes) > 1
