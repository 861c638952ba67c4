"""Merges each case on standard input, and prints its text and processor seconds.

It is run as a script by another checkout, or by a Python that has fastedit, so it imports nothing from `bench`.
"""

import json
import sys
from importlib import import_module
from time import process_time
from typing import Any


def _ours(case: dict[str, Any]) -> str | None:
    from applier import ApplyEditError, merge
    from applier.syntax.tokens import forget_lines

    forget_lines()  # as if the file had never been seen
    try:
        given = {"path": case["path"], "instruction": case.get("instruction")}
        return merge(case["original"], case["snippet"], engine="structure", **given).text
    except ApplyEditError:
        return None


def _fastedit(case: dict[str, Any]) -> Any:
    """Its path with no model. That is meant for one named function, and gets the file, since no case names one."""
    return import_module("fastedit.inference.text_match").deterministic_edit(case["original"], case["snippet"])


if __name__ == "__main__":
    merged = _fastedit if sys.argv[1:] == ["fastedit"] else _ours
    for line in sys.stdin:
        case, started = json.loads(line), process_time()
        print(json.dumps([merged(case), process_time() - started]), flush=True)
