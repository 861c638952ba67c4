"""Data files that are sent back whole, and hunks on identical lines: where nearly every line has many places."""

import json
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

_WORDS = ["account", "alert", "billing", "cart", "date", "email", "field", "group", "help", "item", "login", "order"]
_KEEP = "# ... existing code ...\n"
_EDITED = 10  # one record in so many
CHANGES_WITH_A_TARGET = ("unchanged", "edited", "sorted", "appended to")


class Record(NamedTuple):
    name: str
    group: str
    version: str


class Job(NamedTuple):
    path: str
    original: str
    snippet: str
    expected: str | None  # None if it has no one result


def _xml(records: list[Record]) -> str:
    items = (
        f"  <dependency>\n    <groupId>org.{group}</groupId>\n    <artifactId>{name}</artifactId>\n"
        f"    <version>{version}</version>\n  </dependency>\n"
        for name, group, version in records
    )
    return f"<dependencies>\n{''.join(items)}</dependencies>\n"


def _yaml(records: list[Record]) -> str:
    items = (
        f"  - name: {name}\n    team: {group}\n    version: {version}\n    ports:\n      - 8080\n"
        for name, group, version in records
    )
    return f"services:\n{''.join(items)}"


def _json(records: list[Record]) -> str:
    return json.dumps([record._asdict() for record in records], indent=2) + "\n"


def _lock(records: list[Record]) -> str:
    items = (
        f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "registry+{group}"\n'
        for name, group, version in records
    )
    return "\n".join(["version = 3\n", *items])


FORMATS: dict[str, Callable[[list[Record]], str]] = {
    "pom.xml": _xml,
    "services.yaml": _yaml,
    "users.json": _json,
    "Cargo.lock": _lock,
}


def whole_files(lines: int) -> Iterator[tuple[str, Job]]:
    """Each format with each change. A record has five lines."""
    draw = random.Random(lines)
    records = [
        Record(f"{'-'.join(draw.sample(_WORDS, 2))}-{at}", draw.choice(_WORDS), f"{at % 5}.{at % 3}.{at % 4}")
        for at in range(lines // 5)
    ]
    edited = [own._replace(version=f"9.{at % 7}.0") if at % _EDITED == 3 else own for at, own in enumerate(records)]
    changes = {
        "unchanged": (records, records),
        "edited": (records, edited),
        "sorted": (records, sorted(records)),
        "appended to": (records[: len(records) * 4 // 5], records),
        "thinned out": (records, [own for at, own in enumerate(records) if at % _EDITED != 3]),
        "edited and sorted": (records, sorted(edited)),
    }
    for path, text_of in FORMATS.items():
        for change, (old, new) in changes.items():
            yield change, Job(path, text_of(old), text_of(new), text_of(new))


def identical_lines(lines: int, hunks: int) -> Job:
    parts = (f"x = 1\ny = {at}\nx = 1\n{_KEEP}" for at in range(hunks))
    return Job("a.py", "x = 1\n" * lines, _KEEP + "".join(parts), None)
