"""Print a split's cases as JSON lines, downloading its releases on first use."""

import argparse
import json
import sys
from pathlib import Path

from bench.edits import CONTEXTS, SPLITS, cases
from bench.edits.packages import DownloadError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.edits", description=__doc__)
    parser.add_argument("split", choices=SPLITS)
    parser.add_argument("context", choices=CONTEXTS)
    parser.add_argument("--variants", type=int, default=1, help="snippets per edit, at most (default: 1)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="folder for downloads (default: ~/.cache/apply-edit-bench)")
    args = parser.parse_args()
    try:
        for case in cases(args.split, args.context, seed=args.seed, variants=args.variants, cache=args.cache):
            print(json.dumps(case))
    except DownloadError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
