"""A git-style unified diff that `git apply` turns into exactly the new bytes."""

from collections.abc import Iterator

from applier.text import shared_length, split_lines

_CONTEXT = 3
_MOST_CELLS = 16_000_000  # an exact comparison keeps a bit for each pair of lines, so longer stretches are halved
_RUN = 20
_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\"}

_Change = tuple[int, int, int, int]  # old start and stop, new start and stop


def unified_diff(old: str, new: str, path: str) -> str:
    return first_line(path, path) + diff_body(old, new, path, path) if old != new else ""


def first_line(old_path: str, new_path: str) -> str:
    return f"diff --git {quoted(f'a/{old_path}')} {quoted(f'b/{new_path}')}\n"


def diff_body(old: str | None, new: str | None, old_path: str, new_path: str) -> str:
    """The names and the hunks. None stands for no file."""
    if (old or "") == (new or ""):
        return ""
    before, after = split_lines(old or ""), split_lines(new or "")
    hunks = (line for group in _grouped(changes(before, after)) for line in _hunk(before, after, group))
    source, target = (
        "/dev/null" if text is None else quoted(name) + "\t" * (" " in name)  # git ends a name with spaces so
        for text, name in ((old, f"a/{old_path}"), (new, f"b/{new_path}"))
    )
    return f"--- {source}\n+++ {target}\n{''.join(hunks)}"


def quoted(name: str) -> str:
    escaped = "".join(_ESCAPES.get(char, f"\\{ord(char):03o}" if char < " " else char) for char in name)
    return name if escaped == name else f'"{escaped}"'


def changes(before: list[str], after: list[str]) -> list[_Change]:
    found: list[_Change] = []
    pending = [(0, len(before), 0, len(after))]
    while pending:
        old_start, old_stop, new_start, new_stop = pending.pop()
        old, new = before[old_start:old_stop], after[new_start:new_stop]
        head = shared_length(old, new)
        tail = shared_length(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        old_start, new_start = old_start + head, new_start + head
        if len(old) * len(new) > _MOST_CELLS and (middle := _shared_middle(old, new)):
            old_cut, new_cut = old_start + middle[0], new_start + middle[1]
            pending += [(old_cut, old_stop - tail, new_cut, new_stop - tail), (old_start, old_cut, new_start, new_cut)]
            continue
        for start, stop, new_from, new_to in _differences(old, new):
            earlier = found.pop() if found and found[-1][1] == old_start + start else None
            first = earlier or (old_start + start, 0, new_start + new_from, 0)
            found.append((first[0], old_start + stop, first[2], new_start + new_to))
    return found


def _differences(old: list[str], new: list[str]) -> list[_Change]:
    if set(old).isdisjoint(new):
        return [(0, len(old), 0, len(new))] if old or new else []
    from rapidfuzz.distance import Indel  # its import takes longer than an exact patch

    numbers: dict[str, int] = {}
    steps = Indel.opcodes(*([numbers.setdefault(line, len(numbers)) for line in own] for own in (old, new)))
    return [(own.src_start, own.src_end, own.dest_start, own.dest_end) for own in steps if own.tag != "equal"]


def _shared_middle(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Where a run of lines near the middle stands in each, if each has it once."""
    old_text, new_text = ("\0" + "\0".join(lines) for lines in (old, new))
    for start in range(len(old) // 2, len(old) - _RUN, max(len(old) // 16, 1)):
        run = "\0" + "\0".join(old[start : start + _RUN]) + "\0"
        if all(text.find(run) == text.rfind(run) >= 0 for text in (old_text, new_text)):
            place = new_text.count("\0", 0, new_text.find(run))
            return (start, place) if new[place : place + _RUN] == old[start : start + _RUN] else None
    return None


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
