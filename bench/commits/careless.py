"""A careful case again, as a writer in a hurry might send it. The fit needs both, under the same real instructions."""

from random import Random
from typing import Any

from rapidfuzz import fuzz

from applier.diff import changes
from applier.text import split_lines

_MARKER = "... existing code ..."
_LONGEST_FILE = 150  # lines, that is sent whole
_ALIKE = 70  # percent, from which a changed line shows its own place


def careless(case: dict[str, Any]) -> dict[str, Any] | None:
    """None if the change cannot be told in the form that is drawn for it."""
    chance, lines = Random(case["id"]), split_lines(case["snippet"])
    form = chance.choice(("unmarked-ends", "one-sided", "one-sided", "whole-file"))
    if form == "whole-file":
        snippet = case["expected"] if case["expected"].count("\n") <= _LONGEST_FILE else None
    elif "at-edge" in case["tags"] or sum(_MARKER in line for line in lines) < 2:
        snippet = None
    elif form == "unmarked-ends":
        snippet = "".join(lines[chance.randint(0, 1) * (_MARKER in lines[0]) : len(lines) - (_MARKER in lines[-1])])
    else:
        snippet = _one_sided(case, lines[0] if _MARKER in lines[0] else lines[-1], chance)
    return case | {"id": f"{case['id']}:{form}", "snippet": snippet, "tags": [form]} if snippet else None


def _one_sided(case: dict[str, Any], marker: str, chance: Random) -> str | None:
    """Each change with two lines of context on one side only. It must add lines, or reword them one for one."""
    old, new = split_lines(case["original"]), split_lines(case["expected"])
    hunks, position = list[str](), 0
    for old_start, old_stop, start, stop in changes(old, new):
        pairs = list(zip(old[old_start:old_stop], new[start:stop]))
        is_rewording = old_stop - old_start == stop - start and all(fuzz.ratio(*pair) >= _ALIKE for pair in pairs)
        is_above = chance.random() < 0.7
        context = new[max(start - 2, 0) : start] if is_above else new[stop : stop + 2]
        is_placed = any(old.count(line) == 1 for line in context if line.strip())
        if not (is_rewording or old_start == old_stop) or not is_placed or start - 2 <= position:
            return None
        hunks.append("".join([*context, *new[start:stop]] if is_above else [*new[start:stop], *context]))
        position = stop + 2
    return marker.join(["", *hunks, ""]) if all(hunk.endswith("\n") for hunk in hunks) else None
