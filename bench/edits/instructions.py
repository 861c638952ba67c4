"""A short, true instruction for an edit."""

from pathlib import PurePosixPath

from bench.edits.changes import Edit


def describe(edit: Edit) -> str:
    if edit.rename:
        return "Rename {} to {}.".format(*edit.rename)
    sentences = []
    if edit.lost_definitions:
        sentences.append(f"Remove {_list([d.name for d in edit.lost_definitions])}.")
    if edit.new_definitions:
        sentences.append(f"Add {_list([d.name for d in edit.new_definitions])}{_position(edit)}.")
    if sentences:
        return " ".join(sentences)
    holders = [
        [d.name for d in edit.old.enclosing(group[0].start, group[-1].end) if d.start < group[-1].end]
        for group in edit.groups
    ]
    return f"Update {_list([names[0] for names in holders]) if all(holders) else PurePosixPath(edit.path).name}."


def _position(edit: Edit) -> str:
    if len(edit.new_definitions) > 1:
        return ""
    new, start = edit.new, edit.new_definitions[0].start
    above = [row for row in new.filled(0, start) if row not in new.comment_rows]
    return next((f" after {d.name}" for d in new.definitions if above and d.end == above[-1] + 1), "")


def _list(names: list[str]) -> str:
    # Bare, a name such as `indentation` would read as a word of the sentence.
    *others, last = (f"`{name}`" if name.isalpha() and name.islower() else name for name in dict.fromkeys(names))
    return f"{', '.join(others)} and {last}" if others else last
