"""The edits that are timed: real agents' snippets, and for the decoders, edits of the unseen packages."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from applier import Refused, merge
from bench.casefiles import Case, read_cases
from bench.edits import cases
from bench.edits.packages import default_cache

_MOST = 60  # of each kind
_MOST_CHARACTERS = 12000  # a whole file and its merge must fit the default model's context


@dataclass(frozen=True)
class Workload:
    """Each edit has one clear reading, and it is right."""

    long: list[Case]  # 850 to 1,150 lines
    medium: list[Case]  # 100 to 350
    short: list[Case]  # Python of about 100
    filler: list[tuple[str, str]]  # (package, text) of Python files

    def lengthened(self, case: Case, lines: int) -> Case:
        """The same edit, in a file that has other packages' code above it."""
        above: list[str] = []
        for package, text in self.filler:
            if package != case["package"] and len(above) + text.count("\n") + case["original"].count("\n") <= lines:
                above += text.split("\n")[:-1]
        lead = "".join(f"{line}\n" for line in above)
        return case | {"original": lead + case["original"], "expected": lead + case["expected"]}


def merges_alone(case: Case) -> bool:
    try:
        result = merge(
            case["original"], case["snippet"], path=case["path"], instruction=case["instruction"], engine="structure"
        )
    except Refused:
        return False
    return bool(result.text == case["expected"])


def _spread(found: list[Case]) -> list[Case]:
    """One edit of a file, from all over the packages."""
    own = list({case["original"]: case for case in found}.values())
    return list(filter(merges_alone, own[:: max(len(own) // _MOST, 1)]))[:_MOST]


def real_cases(file: Path | None) -> list[Case]:
    """Made once, which clones their repositories, and then kept in the file."""
    file = file or default_cache() / "real.jsonl"
    if not file.exists():
        printed = subprocess.run([sys.executable, "-m", "bench.real"], stdout=subprocess.PIPE, check=True).stdout
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(printed)
    return list(read_cases(file))


def load_workload(file: Path | None) -> Workload:
    """Made once, which downloads the packages, and then kept in the file."""
    file = file or default_cache() / "speed.json"
    if not file.exists():
        every = list(cases("unseen", "enough"))
        python = [case for case in every if case["path"].endswith(".py")]

        def sized(among: list[Case], least: int, most: int) -> list[Case]:
            return [case for case in among if least <= case["original"].count("\n") <= most]

        data = {
            "long": _spread(sized(every, 850, 1150)),
            "medium": _spread([case for case in sized(every, 100, 350) if len(case["original"]) < _MOST_CHARACTERS]),
            "short": _spread([case for case in sized(python, 80, 120) if "markers" in case["tags"]]),
            "filler": list(
                {(case["package"], case["path"]): (case["package"], case["original"]) for case in python}.values()
            ),
        }
        file.write_text(json.dumps(data))
    return Workload(**json.loads(file.read_text()))
