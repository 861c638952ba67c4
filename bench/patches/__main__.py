"""Applies real commits in each exact format, whole and cut off. It prints each miss, and then the counts."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from multiprocessing import Pool
from pathlib import Path

from bench.commits.history import commits
from bench.commits.repositories import SPLITS, GitError, git_directory, pinned
from bench.patches.commit import read_commit, statuses
from bench.patches.forms import FORMS
from bench.patches.trial import Outcome, trial

_MOST_FILES = 100  # of one commit, so that the run stays short


def _chosen(directory: Path, pin: str, count: int, skip: int) -> Iterator[str]:
    """The newest commits: a third that rename a file, a third that delete one, and a third of the others."""
    left = dict.fromkeys("RDM", count // 3)
    for commit, _ in islice(commits(directory, pin), skip, skip + 100 * count):
        try:
            letters = [own[4][0] for own in statuses(directory, commit)]
        except GitError:
            continue
        kind = next((own for own in "RD" if own in letters), "M")
        if left[kind] and 0 < len(letters) <= _MOST_FILES:
            left[kind] -= 1
            yield commit
        if not any(left.values()):
            return


def _tried(job: tuple[str, Path, str]) -> tuple[str, list[Outcome]]:
    name, directory, commit = job
    try:
        return f"{name} {commit[:10]}", list(trial(read_commit(directory, commit)))
    except GitError:  # a mirror may lack some blobs
        return name, []


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.patches", description=__doc__)
    parser.add_argument("splits", nargs="+", choices=SPLITS)
    parser.add_argument("--clones", type=Path, help="a folder of clones, in place of cloning by URL")
    parser.add_argument("--each", type=int, default=24, help="commits of each repository")
    parser.add_argument("--skip", type=int, default=0, help="newest commits of each to pass over")
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    places = [(own, git_directory(own, given.clones)) for split in given.splits for own in pinned(split)]
    jobs = ((own.name, at, one) for own, at in places for one in _chosen(at, own.commit, given.each, given.skip))
    counts, total = defaultdict[str, Counter[str]](Counter), 0
    with Pool(given.jobs) as pool:
        for name, outcomes in pool.imap_unordered(_tried, jobs):
            total += bool(outcomes)
            for form, verdict, detail in outcomes:
                counts[form][verdict] += 1
                if detail:
                    print(f"{verdict}: {name}, {form}: {detail[:300]}", flush=True)
    print(f"{total} commits")
    for form in FORMS:
        print(f"{form:18}", ", ".join(f"{verdict} {count}" for verdict, count in counts[form].most_common()))


if __name__ == "__main__":
    main()
