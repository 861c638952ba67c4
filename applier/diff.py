"""A git-style unified diff that `git apply` turns into exactly the new bytes."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel

from applier.text import split_lines

_CONTEXT = 3
_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\"}

_Change = tuple[int, int, int, int]  # old start and stop, new start and stop


def unified_diff(old: str | None, new: str | None, path: str, *, executable: bool = False) -> str:
    """None stands for no file. Only a file that comes or goes has its mode in the diff."""
    if old == new:
        return ""
    before, after = split_lines(old or ""), split_lines(new or "")
    a, b = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    tab = "\t" * (" " in path)  # git ends a name that has spaces with a tab
    hunks = (line for group in _grouped(_changes(before, after)) for line in _hunk(before, after, group))
    header = f"diff --git {a} {b}\n"
    if old is None or new is None:
        header += f"{'new' if old is None else 'deleted'} file mode {100755 if executable else 100644}\n"
    source, target = ("/dev/null" if text is None else name + tab for text, name in ((old, a), (new, b)))
    return f"{header}--- {source}\n+++ {target}\n{''.join(hunks)}" if old or new else header


def _quoted(name: str) -> str:
    escaped = "".join(_ESCAPES.get(char, f"\\{ord(char):03o}" if char < " " else char) for char in name)
    return name if escaped == name else f'"{escaped}"'


def _changes(before: list[str], after: list[str]) -> list[_Change]:
    numbers: dict[str, int] = {}
    old, new = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (before, after))
    changes: list[_Change] = []
    for step in Indel.opcodes(old, new):
        if step.tag == "equal":
            continue
        joins = bool(changes) and changes[-1][1] == step.src_start
        start = changes.pop() if joins else (step.src_start, 0, step.dest_start, 0)
        changes.append((start[0], step.src_end, start[2], step.dest_end))
    return changes


def _grouped(changes: list[_Change]) -> list[list[_Change]]:
    groups: list[list[_Change]] = []
    for change in changes:
        if groups and change[0] - groups[-1][-1][1] <= 2 * _CONTEXT:
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _hunk(before: list[str], after: list[str], group: list[_Change]) -> Iterator[str]:
    lead, trail = min(_CONTEXT, group[0][0]), min(_CONTEXT, len(before) - group[-1][1])
    position = group[0][0] - lead
    yield f"@@ -{_span(position, group[-1][1] + trail)} +{_span(group[0][2] - lead, group[-1][3] + trail)} @@\n"
    for old_start, old_stop, new_start, new_stop in group:
        yield from _signed(" ", before[position:old_start])
        yield from _signed("-", before[old_start:old_stop])
        yield from _signed("+", after[new_start:new_stop])
        position = old_stop
    yield from _signed(" ", before[position : position + trail])


def _span(start: int, stop: int) -> str:
    return f"{start + 1}" if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


def _signed(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
