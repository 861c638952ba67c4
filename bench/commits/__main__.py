"""Print a split's cases as JSON lines, cloning its repositories on first use."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from bench.commits.generate import CASES_PER_PATH, careless_cases, cases
from bench.commits.repositories import SPLITS, GitError, git_directory, pinned


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.commits", description=__doc__)
    parser.add_argument("split", choices=SPLITS)
    parser.add_argument(
        "--clones",
        type=Path,
        metavar="FOLDER",
        help="has git directories at OWNER+NAME/repo or OWNER+NAME (default: clone into ~/.cache/apply-edit-bench)",
    )
    parser.add_argument("--per-repository", type=int, default=100, metavar="N", help="cases, at most (default: 100)")
    parser.add_argument("--careless", action="store_true", help="written as loosely as agents write")
    parser.add_argument("--per-path", type=int, default=CASES_PER_PATH, metavar="N", help="edits of one file, at most")
    parser.add_argument("--takes", type=int, default=1, metavar="N", help="careless snippets for each edit, at most")
    args = parser.parse_args()
    if args.per_repository < 1:
        parser.error("--per-repository must be at least 1")
    generate = partial(careless_cases, takes=args.takes) if args.careless else cases
    try:
        for repository in pinned(args.split):
            for case in generate(
                repository, git_directory(repository, args.clones), args.per_repository, args.per_path
            ):
                print(json.dumps(case))
    except GitError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
