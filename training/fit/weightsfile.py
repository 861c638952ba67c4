"""Writes weights into their file in place, so that the order, the guesses and the comments stay."""

import re
from pathlib import Path

from training.fit.softmax import Weights


def write_weights(weights: Weights, file: Path) -> None:
    table, lines = "", list[str]()
    for line in file.read_text(encoding="utf-8").splitlines(keepends=True):
        table = header[1] if (header := re.match(r"\[(\w+)\]", line)) else table
        value = weights.get(f"{table}.{line.partition(' =')[0]}")
        lines.append(line if value is None else re.sub(r"\[[^,]+", f"[{value}", line, count=1))
    file.write_text("".join(lines), encoding="utf-8")
