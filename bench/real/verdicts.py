"""Second opinions on answers, all model-labelled.

Where apply-edit 0.1 refused or differed from the answer, the case was judged again, blind. The answer was `confirmed`;
or it was bad, or one of two good ones (`drop`); or the snippet cannot be decided (`may-refuse`).
"""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Verdict:
    outcome: str = "confirmed"
    any_order: bool = False  # the place of a new definition is free
    why: str | None = None


def read_verdicts() -> dict[str, Verdict]:
    with Path(__file__).with_name("verdicts.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: Verdict(row["outcome"], row["order"] == "any", row["why"]) for row in csv.DictReader(file)}
