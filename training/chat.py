"""Restates edits as chat assistants write them: headers and closers around markers, omitted comments, notes.

Besides each case's own edit, it makes edits from the case's real code by taking a block or a wrapper out of it.

usage: python -m training.chat CASES.jsonl... > more-cases.jsonl
"""

import argparse
import fileinput
import json
import textwrap
from itertools import groupby
from random import Random
from typing import Any

from rapidfuzz.distance import Indel

from applier.syntax.outline import Kind
from applier.syntax.source import Source
from applier.text import margin_of

_WRAPPERS = ("if ", "if(", "with ", "for ", "while ", "<")
_LONGEST_BLOCK = 30

Edit = tuple[list[str], list[str], str | None]  # old lines, new lines, instruction


def _blocks(source: Source) -> list[int]:
    return [
        line
        for line, end in enumerate(source.ends)
        if 2 <= end - line <= _LONGEST_BLOCK and not source.closers[line] and not source.quoted[line]
    ]


def _added_block(source: Source, chance: Random) -> Edit | None:
    """A block beside its like, so that it is as much a lookalike as new code is."""
    like = [
        line
        for line in _blocks(source)
        if line in source.definitions or source.keys[line][:4] == source.keys[source.next_code(source.ends[line])][:4]
    ]
    if not like:
        return None
    header = chance.choice(like)
    extent = source.extent(header)
    stop = next((line for line in range(extent.stop, len(source)) if not source.is_blank(line)), len(source))
    name = source.definitions[header].short_name if header in source.definitions else None
    without = source.lines[: extent.start] + source.lines[stop:]
    if name and chance.random() < 0.3:
        return source.lines, without, f"Remove {name}."
    return without, source.lines, name and f"Add {name}."


def _wrapped_block(source: Source, chance: Random) -> Edit | None:
    wrappers = [line for line in _blocks(source) if source.keys[line].startswith(_WRAPPERS) and source.opens(line)]
    if not wrappers:
        return None
    header = chance.choice(wrappers)
    step = source.lines[header + 1][len(margin_of(source.lines[header])) : len(margin_of(source.lines[header + 1]))]
    body = [line.removeprefix(step) for line in source.lines[header + 1 : source.inside_end(header)]]
    bare = source.lines[:header] + body + source.lines[source.ends[header] + 1 :]
    return (bare, source.lines, None) if chance.random() < 0.8 else (source.lines, bare, None)


def _shown(new: Source, changed: set[int], cuts: set[int], chance: Random) -> set[int]:
    """The changed lines, the neighbours of what is deleted, and a way to them."""
    shown = changed | {line for cut in cuts for line in (new.previous_code(cut), new.next_code(cut - 1)) if line >= 0}
    style, before, after = chance.random(), chance.choice((0, 1, 1, 2)), chance.choice((0, 0, 1, 2))
    for line in list(shown):
        above = below = line
        for _ in range(before):
            shown.add(above := max(new.previous_code(above), 0))
        for _ in range(after):
            shown.add(below := max(new.next_code(below), below))
        function = next((up for up in new.lineage(line) if new.is_function(up)), None)
        if style < 0.25 and function is not None and new.ends[function] - function < _LONGEST_BLOCK:
            shown.update(range(function, new.ends[function] + 1))
        for up in new.ancestors(line) if 0.15 < style < 0.85 else ():
            if up in new.definitions or new.language.keyed or style < 0.4:
                signature = range(up, up + 1 if new.lexed[up].bare.endswith(("{", ":", "[")) else up + 6)
                stop = next(
                    (row for row in signature if new.lexed[min(row, len(new) - 1)].bare.endswith(("{", ":"))), up
                )
                shown.update([*range(up, stop + 1), *[new.ends[up]] * (new.closes(new.ends[up]) == up)])
    return shown


def snippet_of(old: list[str], new: Source, instruction: str | None, chance: Random) -> str:
    steps = Indel.opcodes([line.strip() for line in old], [line.strip() for line in new.lines])
    changed = {line for step in steps if step.tag == "insert" for line in range(step.dest_start, step.dest_end)}
    cuts = {step.dest_start for step in steps if step.tag == "delete"} - changed - {line + 1 for line in changed}
    shown = _shown(new, changed, cuts, chance)
    omits, indents = chance.random() < 0.35, chance.random() < 0.7
    comment, lines = "#" if new.language.comments[:1] == ("#",) else "//", list[str]()
    for is_shown, group in groupby(range(len(new)), shown.__contains__):
        run = list(group)
        code = [line for line in run if new.is_code(line)]
        if not is_shown and (code or run[0] == 0):
            blank = [""] * new.is_blank(run[0])
            lines += [
                *blank,
                f"{margin_of(new.lines[code[0]]) if code and indents else ''}{comment} ... existing code ...",
                *[""] * new.is_blank(run[-1]),
            ]
            continue
        for line in run:
            if line in cuts and instruction and instruction.startswith("Remove") and chance.random() < 0.6:
                lines += [f"{margin_of(new.lines[line])}{comment} (removed {instruction.split()[1].rstrip('.,')})", ""]
            if not (omits and new.kinds[line] is Kind.COMMENT and line not in changed):
                lines.append(new.lines[line])
    text = "\n".join(lines).strip("\n")
    if chance.random() < 0.4:
        rows = text.split("\n")
        text = "\n".join(rows["existing code" in rows[0] : len(rows) - ("existing code" in rows[-1])]).strip("\n")
    return (textwrap.dedent(text) if chance.random() < 0.3 else text) + "\n"


def restated(case: dict[str, Any], seed: int) -> dict[str, Any] | None:
    chance = Random(f"{case['id']}:{seed}")
    source, kind = Source(case["expected"], case["path"]), chance.random()
    own = case["original"].split("\n")[:-1], source.lines, case["instruction"]
    edit = own if kind < 0.5 else _added_block(source, chance) if kind < 0.85 else _wrapped_block(source, chance)
    if edit is None:
        return None
    old, new, instruction = edit
    expected = "\n".join([*new, ""])
    snippet = snippet_of(old, source if new is source.lines else Source(expected, case["path"]), instruction, chance)
    return case | {
        "id": f"{case['id']}:chat:{seed}",
        "original": "\n".join([*old, ""]),
        "expected": expected,
        "snippet": snippet,
        "instruction": instruction if chance.random() < 0.6 else None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--longest", type=int, default=400, help="skip files of more lines: they only cost time")
    arguments = parser.parse_args()
    with fileinput.input(arguments.cases, encoding="utf-8") as lines:
        for case in map(json.loads, lines):
            if case["expected"].count("\n") <= arguments.longest and (made := restated(case, arguments.seed)):
                print(json.dumps(made))


if __name__ == "__main__":
    main()
