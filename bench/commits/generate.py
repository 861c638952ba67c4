"""From a pinned repository to cases."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path, PurePosixPath
from random import Random
from typing import Any

from bench.commits.careless import careless
from bench.commits.careless.kinds import HURRIED, KINDS
from bench.commits.careless.script import Script
from bench.commits.history import Edit, commits, modified, read_edit
from bench.commits.languages import is_in
from bench.commits.repositories import Repository
from bench.commits.restate import STYLES, restate

Case = dict[str, Any]
FILES_PER_COMMIT = 2
CASES_PER_PATH = 8
INSTRUCTED = 2 / 3


def cases(repository: Repository, directory: Path, count: int, per_path: int = CASES_PER_PATH) -> list[Case]:
    return [case for case, _ in _chosen(repository, directory, count, per_path)]


def careless_cases(
    repository: Repository, directory: Path, count: int, per_path: int = CASES_PER_PATH, takes: int = 1
) -> list[Case]:
    """The same edits as `cases` gives, but for the few that no careless snippet can tell."""
    chosen = _chosen(repository, directory, count, per_path)
    return [own for case, edit in chosen for own in retold(case, edit, takes)]


def retold(case: Case, edit: Edit, takes: int) -> list[Case]:
    """In a different way for each take, if it can. A case's id decides how, and three takes in four are hurried."""
    script, kinds = Script(edit), cycle((KINDS, HURRIED, HURRIED, HURRIED))
    told = (careless(case | {"id": case["id"] + "'" * take}, script, next(kinds)) for take in range(takes))
    return list({own["snippet"]: own for own in told if own}.values())


def _chosen(repository: Repository, directory: Path, count: int, per_path: int) -> list[tuple[Case, Edit]]:
    """Up to `count` cases, two thirds or more in the main language. The same arguments give the same cases."""
    found = list(islice(_walk(repository, directory, count // 3, per_path), count))
    others = [case["id"] for case, _ in found if not is_in(repository.language, case["path"])]
    # A history that ends early may leave too many others.
    surplus = others[(len(found) - len(others)) // 2 :]
    return [(case, edit) for case, edit in found if case["id"] not in surplus]


def _walk(repository: Repository, directory: Path, most_others: int, per_path: int) -> Iterator[tuple[Case, Edit]]:
    uses: Counter[str] = Counter()
    others = 0
    for commit, subject in commits(directory, repository.commit):
        files, taken = modified(directory, commit), 0
        Random(commit).shuffle(files)  # or the first names in the alphabet would always win
        for file in files:
            is_other = not is_in(repository.language, file.path)
            if taken == FILES_PER_COMMIT or uses[file.path] == per_path or (is_other and others == most_others):
                continue
            if edit := read_edit(directory, file):
                taken += 1
                uses[file.path] += 1
                others += is_other
                yield _case(repository, commit, subject, edit), edit


def _case(repository: Repository, commit: str, subject: str, edit: Edit) -> Case:
    name = f"{repository.name}:{commit[:10]}:{edit.path}"
    rng = Random(name)  # so that a case reads the same however many are asked for
    instruction = subject if rng.random() < INSTRUCTED else None
    snippet, tags = restate(edit, rng.choice(STYLES), rng)
    return {
        "id": name,
        "path": edit.path,
        "original": edit.old,
        "snippet": snippet,
        "instruction": instruction,
        "expected": edit.new,
        "also_ok": [],
        "may_refuse": False,
        "tags": [*tags, repository.name, PurePosixPath(edit.path).suffix or "no-suffix"],
        "why": f"A commit of {repository.name} ({repository.licence}).",
    }
