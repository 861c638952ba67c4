"""The pinned repositories, and which reader takes which of them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from bench.commits.repositories import Repository


@dataclass(frozen=True)
class Source:
    name: str
    code: Repository
    logs: Repository


def pinned() -> list[Source]:
    pins = tomllib.loads(Path(__file__).with_name("sources.toml").read_text(encoding="utf-8"))
    repositories = {
        name: Repository(row["url"], row["commit"], row["licence"], language="mixed", split="study")
        for name, row in pins["repository"].items()
    }
    return [
        Source(row["name"], repositories[row["code"]], repositories[row.get("logs", row["code"])])
        for row in pins["source"]
    ]
