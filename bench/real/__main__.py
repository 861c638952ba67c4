"""Print the study part of real agents' snippets as JSON lines, cloning their repositories on first use."""

import argparse
import gc
import json
import sys
from pathlib import Path

from bench.commits.repositories import GitError
from bench.real.generate import cases, read_edits
from bench.real.sources import pinned
from bench.real.verdicts import read_verdicts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.real", description=__doc__)
    parser.add_argument(
        "--clones",
        type=Path,
        metavar="FOLDER",
        help="has git directories at OWNER+NAME/repo or OWNER+NAME (default: clone into ~/.cache/apply-edit-bench)",
    )
    args = parser.parse_args()
    gc.disable()  # the exports parse into millions of objects without a cycle, which it would search again and again
    try:
        for case in cases(read_edits(pinned(), args.clones), read_verdicts()):
            print(json.dumps(case))
    except GitError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
