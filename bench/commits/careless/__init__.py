"""A commit's edit as an agent in a hurry might send it, yet so that a careful reader gets the commit's result."""

from dataclasses import replace
from random import Random
from typing import Any

from bench.commits.careless.draft import Draft
from bench.commits.careless.kinds import HABITS, KINDS, Kind
from bench.commits.careless.layout import Layout, Pen
from bench.commits.careless.script import Script

_NAMES_FILE = 0.02


def careless(case: dict[str, Any], script: Script, kinds: tuple[Kind, ...] = KINDS) -> dict[str, Any] | None:
    """The careful case in the first kind, of a weighted draw, that can tell its edit. None if there is none."""
    chance = Random(f"careless:{case['id']}")
    if not script.is_numbered_alike or all(map(script.is_spacing, script.changes)):
        return None
    for kind in sorted(kinds, key=lambda kind: chance.expovariate(kind.weight)):
        draft = Draft(script, case["instruction"])
        if not kind.plan(draft, chance) or not (hunks := draft.hunks()):
            continue
        layout = Layout(draft, hunks, list(range(len(hunks))))
        if kind.slip and not kind.slip(layout, chance):
            continue
        layout, habits = (layout, []) if kind.slip else _with_habits(layout, chance)
        pen = Pen(layout, chance)
        layout.names_file = pen.comment != "{}" and chance.random() < _NAMES_FILE
        facts = {"any-order": bool(draft.loose), "filepath": layout.names_file}
        tags = [kind.name, *habits, *(tag for tag, holds in facts.items() if holds)]
        # The careful case's last tags are its repository and suffix.
        tags += [tag for tag in case["tags"] if tag == "endings-change"] + case["tags"][-2:]
        told = {"snippet": pen.write(), "instruction": draft.instruction, "tags": tags}
        return case | {"id": f"{case['id']}:{kind.name}"} | told
    return None


def _with_habits(layout: Layout, chance: Random) -> tuple[Layout, list[str]]:
    if layout.draft.is_whole_file or layout.draft.has_signs:
        return layout, []
    for tag, share, slip in HABITS:
        if chance.random() < share and slip(trial := replace(layout), chance):
            return trial, [tag]
    return layout, []
