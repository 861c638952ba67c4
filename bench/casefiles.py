"""Reads merge cases from JSON lines, or from a folder of readable files such as `tests/cases`."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from unidiff import PatchSet

from applier.errors import Refused
from applier.merge import exact_steps
from applier.syntax.languages import is_notebook
from applier.text import split_lines

Case = dict[str, Any]


def read_cases(place: Path) -> Iterator[Case]:
    if place.is_file():
        yield from map(json.loads, place.read_bytes().splitlines())
    for index in sorted(place.rglob("cases.toml")) if place.is_dir() else ():
        yield from _in_folder(index.parent)


def tagged(cases: Iterable[Case], tag: str | None) -> list[Case]:
    return [case for case in cases if tag is None or tag in case.get("tags", ())]


def is_lazy(case: Case) -> bool:
    """Only such a case is the aligner's: exact formats and notebooks have readers of their own."""
    try:
        return not is_notebook(case["path"]) and exact_steps(case["snippet"], case["original"], case["path"]) is None
    except Refused:
        return False


def _in_folder(folder: Path) -> Iterator[Case]:
    """For each case NAME.snippet and its right results NAME*.diff. With none, it must be refused."""
    common = tomllib.loads((folder / "cases.toml").read_text(encoding="utf-8"))
    for name, own in common.pop("cases").items():
        notes = common | own
        original = _text(folder / notes.pop("original", "original"))
        diffs = [*folder.glob(f"{name}.diff"), *sorted(folder.glob(f"{name}.or-*.diff"))]
        results = [_patched(original, _text(diff)) for diff in diffs]
        yield {
            "id": f"{folder.name}:{name}",
            "original": original,
            "snippet": _text(folder / f"{name}.snippet"),
            "instruction": None,
            "expected": results[0] if results else None,
            "also_ok": results[1:],
            "may_refuse": not results,
            **notes,
        }


def _text(file: Path) -> str:
    return file.read_bytes().decode()


def _patched(original: str, diff: str) -> str:
    lines = split_lines(original)
    for hunk in reversed(PatchSet(split_lines(diff))[0]) if diff else ():
        new, previous = list[str](), ""
        for line in hunk:
            if line.line_type == "\\" and previous != "-":
                new[-1] = new[-1].removesuffix("\n")
            elif line.line_type in ("+", " "):
                new.append(line.value)
            previous = line.line_type
        start = hunk.source_start - bool(hunk.source_length)
        lines[start : start + hunk.source_length] = new
    return "".join(lines)
