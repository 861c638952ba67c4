"""Real edits of files with uncommitted changes: false alarms after a fresh read, and losses after a stale one."""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from applier.merge import Policy
from applier.model.decoder import Decoder
from applier.worktree.editor import Editor
from applier.worktree.results import FileResult
from bench.commits.generate import INSTRUCTED
from bench.commits.history import Edit, File, commits, lines_of, modified, read_edit
from bench.commits.repositories import SPLITS, Repository, git_directory, pinned
from bench.commits.restate import STYLES, restate

MOST_COMMITS = 400
KINDS = ("changed", "added", "deleted")


def successive(repository: Repository, clones: Path | None) -> Iterator[tuple[Edit, Edit, str]]:
    """Two edits of a file in a row, and the second one's subject."""
    directory, later = git_directory(repository, clones), dict[str, tuple[File, str]]()
    for commit, subject in islice(commits(directory, repository.commit), MOST_COMMITS):
        for file in modified(directory, commit)[:3]:
            after, about = later.get(file.path, (None, ""))
            later[file.path] = file, subject
            is_next = after and after.old_blob == file.new_blob
            if after and is_next and (first := read_edit(directory, file)) and (second := read_edit(directory, after)):
                yield first, second, about


def by_a_person(edit: Edit, snippet: str, kind: str, rng: Random) -> tuple[str, str] | None:
    """The old and the new file with a change of one line, between two that the snippet quotes as context."""
    old, new = (text.split("\n") for text in (edit.old, edit.new))
    quoted, spots = "\n".join(lines_of(snippet)), []
    for at, line in enumerate(old[1:-1], 1):
        around = "\n".join(lines_of("\n".join(old[at - 1 : at + 1])))
        is_kept = not any(change.old.start <= at < change.old.stop for change in edit.changes)
        is_beside = any(change.old.stop == at for change in edit.changes)
        is_once = old.count(line) == new.count(line) == 1
        if is_kept and is_once and any(map(str.isalpha, line)) and (around in quoted or is_beside):
            spots.append(line)
    if not spots:
        return None
    line = rng.choice(spots)
    letter = max(at for at, char in enumerate(line) if char.isalpha()) + 1
    other = f"{line[:letter]}_mine{line[letter:]}"
    lines = {"changed": [other], "added": [other, line], "deleted": []}[kind]
    before, after = ("\n".join([*own[: own.index(line)], *lines, *own[own.index(line) + 1 :]]) for own in (old, new))
    return before, after


def play(folder: Path, name: str, staged: str | None, today: str, snippet: str, instruction: str | None) -> FileResult:
    """With no staged version the file is untracked, and is merged with no help from git."""
    path = folder / Path(name).name
    (folder / ".git" / "index").unlink(missing_ok=True)
    if staged is not None:
        path.write_bytes(staged.encode())
        subprocess.run(["git", "add", "--force", path.name], cwd=folder, check=True, capture_output=True)
    path.write_bytes(today.encode())
    return Editor(Policy(Decoder(), "structure"), instruction).edit(path, path.name, today.encode(), [snippet])


def text_of(result: FileResult) -> list[str] | None:
    return result.change and [line for line in lines_of((result.change.after or b"").decode()) if line.strip()]


def outcomes(folder: Path, first: Edit, second: Edit, subject: str) -> Iterator[tuple[str, str]]:
    rng, name = Random(second.new), second.path
    snippet, instruction = restate(second, rng.choice(STYLES), rng)[0], subject if rng.random() < INSTRUCTED else None
    plain, fresh = (play(folder, name, staged, second.old, snippet, instruction) for staged in (None, first.old))
    if plain.error:
        return
    is_noted = fresh.notes != plain.notes
    same = "as before, with a note" if is_noted else "as before"
    yield "fresh", "refused" if fresh.error else same if text_of(fresh) == text_of(plain) else "altered"
    for kind in KINDS:
        if not (person := by_a_person(second, snippet, kind, rng)):
            continue
        wanted = [line for line in lines_of(person[1]) if line.strip()]
        ways = {f"{kind}, no git": None, kind: second.old, f"{kind}, amid earlier work": first.old}
        for way, staged in ways.items():
            result = play(folder, name, staged, person[0], snippet, instruction)
            lost = "lost, with a note" if any(note.kind == "overwritten" for note in result.notes) else "lost"
            yield f"stale, {way}", "refused" if result.error else "kept" if text_of(result) == wanted else lost


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.stale", description=__doc__)
    parser.add_argument("split", choices=SPLITS)
    parser.add_argument("--clones", type=Path, metavar="FOLDER", help="as for bench.commits")
    parser.add_argument("--per-repository", type=int, default=20, metavar="N", help="pairs of edits (default: 20)")
    args, counts = parser.parse_args(), dict[str, Counter[str]]()
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        for repository in pinned(args.split):
            for pair in islice(successive(repository, args.clones), args.per_repository):
                for row, outcome in outcomes(Path(folder).resolve(), *pair):
                    counts.setdefault(row, Counter())[outcome] += 1
    for row, found in sorted(counts.items()):
        print(f"{row}: {found.total()}; " + "; ".join(f"{name} {count}" for name, count in found.most_common()))


if __name__ == "__main__":
    main()
