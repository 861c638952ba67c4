"""What git is asked. Only its commands are used: they honour GIT_INDEX_FILE, and every format of the index."""

import os
import subprocess
from collections.abc import Collection, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from applier.errors import InputError

_FILE_MODES = ("100644", "100755")  # not a link or a submodule
_RAW = ("--raw", "-z", "--no-abbrev", "-M", "--ignore-submodules")
_MOST_NAMES = 100  # on one command line, which has a limit
_PATHS_IN_ENVIRONMENT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Blob(NamedTuple):
    name: str  # from the worktree's root
    mode: str
    id: str


class Record(NamedTuple):
    """A line of `ls-files --stage -v`."""

    tag: str
    mode: str
    id: str
    stage: str

    @property
    def is_plain(self) -> bool:
        return self.tag == "H" and self.stage == "0" and self.mode in _FILE_MODES


class Difference(NamedTuple):
    """A regular file on each side; None where there is none. In the worktree, a changed file's id is all zeros."""

    old: Blob | None
    new: Blob | None


class Made(NamedTuple):
    """A commit that was made in this worktree."""

    commit: str
    over: str  # HEAD until then
    is_amend: bool


class Repository:
    def __init__(self, root: Path) -> None:
        try:
            import git  # slow to import, so only a command that asks git something pays for it
        except ImportError:
            raise InputError("this needs git, which is not on the PATH") from None
        self.root = root
        self._git = git.Git(root)
        # Commands run in the root, so paths that were relative to the current folder must not be.
        paths = {name: os.path.abspath(os.environ[name]) for name in _PATHS_IN_ENVIRONMENT if os.environ.get(name)}
        self._git.update_environment(GIT_OPTIONAL_LOCKS="0", **paths)

    def attempt(self, *arguments: str, data: bytes = b"", **environment: str) -> tuple[int, bytes, bytes]:
        command = [self._git.GIT_PYTHON_GIT_EXECUTABLE or "git", *arguments]
        running: Any = self._git.execute(command, istream=subprocess.PIPE, as_process=True, env=environment)
        output, errors = running.proc.communicate(data)
        return running.proc.returncode, output, errors

    def run(self, *arguments: str, data: bytes = b"", **environment: str) -> bytes:
        code, output, errors = self.attempt(*arguments, data=data, **environment)
        if code:
            complaint = errors.decode(errors="replace").strip().partition("\n")[0]
            raise InputError(f"git {arguments[0]} failed: {complaint.removeprefix('fatal: ')}")
        return output

    def _line(self, *arguments: str) -> str | None:
        code, output, _ = self.attempt(*arguments)
        return None if code else os.fsdecode(output.rstrip(b"\n"))

    def top_level(self) -> Path | None:
        found = self._line("rev-parse", "--show-toplevel")
        return Path(found).resolve() if found else None

    def object_format(self) -> str:
        return "sha256" if self._line("rev-parse", "--show-object-format") == "sha256" else "sha1"

    def find_commit(self, revision: str) -> str | None:
        return self._line("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        if found := self.find_commit(revision):
            return found
        self.run("rev-parse", "--git-dir")  # says so if the repository itself is the trouble
        raise InputError(f"git knows no revision {revision!r}; in a shallow clone, fetch it first")

    def head_or_nothing(self) -> str:
        """Before the first commit, the empty tree."""
        return self.find_commit("HEAD") or self.empty_tree()

    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def fork_point(self, commit: str, *others: str) -> str:
        """From HEAD, if no other is given."""
        return self._line("merge-base", "--octopus", commit, *others or ["HEAD"]) or commit

    def parents(self, commit: str) -> list[str]:
        return self.run("rev-parse", f"{commit}^@").decode().split()

    def graph(self, start: str, end: str) -> dict[str, list[str]]:
        """The commits after `start`, each with its parents, and before them."""
        lines = self.run("rev-list", "--topo-order", "--parents", end, f"^{start}", "--").decode().splitlines()
        return {commit: parents for commit, *parents in map(str.split, lines)}

    def made_here(self) -> list[Made]:
        """From HEAD's reflog, oldest first."""
        log = self._line("log", "--walk-reflogs", "--no-show-signature", "--format=%H%x00%P%x00%gs", "HEAD", "--")
        moves = [line.split("\0") for line in reversed(log.split("\n"))] if log else []
        return [
            Made(commit, over, action.startswith("commit (amend)") and parents == earlier)
            for (over, earlier, _), (commit, parents, action) in pairwise(moves)
            if action.startswith("commit")
        ]

    def differences(self, tree: str, *, staged: bool, index: Path | None = None) -> list[Difference]:
        """From a tree to the index or the worktree, with git's renames."""
        environment = {"GIT_INDEX_FILE": str(index)} if index else {}
        return _differences(self.run("diff-index", *_RAW, *["--cached"] * staged, tree, "--", data=b"", **environment))

    def between(self, old: str, new: str) -> list[Difference]:
        return _differences(self.run("diff-tree", "-r", *_RAW, old, new, "--"))

    def in_commits(self, commits: Collection[str], name: str) -> dict[str, Blob]:
        """What each has under this very name. The modes are not looked up."""
        end = "\n" if name.isprintable() else "\0"  # only git 2.38 and later take -z
        asked = os.fsencode("".join(f"{commit}:{name}{end}" for commit in commits))
        output = self.run("cat-file", "--batch-check", *["-z"] * (end == "\0"), data=asked)
        answers = map(str.split, os.fsdecode(output).replace(f":{name} missing\n", " missing\n").splitlines())
        return {commit: Blob(name, "", own[0]) for commit, own in zip(commits, answers) if own[1] == "blob"}

    def in_commit(self, commit: str, name: str) -> Blob | None:
        """The version of today's file, under whatever name it had."""
        for record in _names(self.run("ls-tree", "-z", commit, "--", name, GIT_LITERAL_PATHSPECS="1")):
            mode, _, identity = record.partition("\t")[0].split()
            return _file(name, mode, identity)
        changed = self.differences(commit, staged=False)
        return next((found.old for found in changed if found.new and found.new.name == name), None)

    def in_index(self, name: str) -> Blob | None:
        records = self.index_records([name])  # a folder of that name gives its files
        return sole_entry(name, next((records[own] for own in records if own.count("/") == name.count("/")), None))

    def index_records(self, names: Collection[str]) -> dict[str, Record]:
        """Of those names, and of what is below them."""
        found, asked = dict[str, Record](), list(names)
        for start in range(0, len(asked), _MOST_NAMES):
            some = asked[start : start + _MOST_NAMES]
            for line in _names(self.run("ls-files", "--stage", "-v", "-z", "--", *some, GIT_LITERAL_PATHSPECS="1")):
                fields, _, name = line.partition("\t")
                found.setdefault(name, Record(*fields.split()))
        return found

    def conflict(self, name: str, index: Path, *, resolved: bool = False) -> dict[int, str]:
        """The ids of its sides, by stage. The index remembers a resolved one for a while."""
        which, environment = "--resolve-undo" if resolved else "--unmerged", {"GIT_INDEX_FILE": str(index)}
        output = self.run("ls-files", "-z", which, "--", name, data=b"", GIT_LITERAL_PATHSPECS="1", **environment)
        return {int(stage): identity for _, identity, stage, *_ in map(str.split, _names(output))}

    def names(self, *, tracked: bool) -> list[str]:
        return _names(self.run("ls-files", "-z", "--cached" if tracked else "--others", "--exclude-standard"))

    def tags(self) -> dict[str, str]:
        """Each tracked name, with the letter that `ls-files -t` gives it."""
        return {record[2:]: record[0] for record in _names(self.run("ls-files", "-z", "-t"))}

    def conversions(self, names: Collection[str]) -> dict[str, dict[str, str]]:
        """Each one's `filter` and `working-tree-encoding`, where they are set."""
        asked = os.fsencode("".join(f"{name}\0" for name in names))
        fields = iter(_names(self.run("check-attr", "-z", "--stdin", "filter", "working-tree-encoding", data=asked)))
        found: dict[str, dict[str, str]] = {name: {} for name in names}
        for name, attribute, value in zip(fields, fields, fields):
            if value not in ("unspecified", "unset"):
                found[name][attribute] = value
        return found

    def ignores(self, name: str) -> bool:
        return self.attempt("check-ignore", "--stdin", "-z", data=os.fsencode(f"./{name}\0"))[0] == 0

    def contents(self, blobs: Iterable[Blob], largest: int) -> dict[str, bytes]:
        """By id, as they are stored. A larger one is left out."""
        sizes = self.run("cat-file", "--batch-check", data="".join(f"{blob.id}\n" for blob in blobs).encode())
        known = (line.split() for line in sizes.decode().splitlines() if not line.endswith(" missing"))
        wanted = {identity: int(size) for identity, _, size in known if int(size) <= largest}
        output, found, position = self.run("cat-file", "--batch", data="\n".join(wanted).encode()), {}, 0
        for identity, size in wanted.items():
            start = output.index(b"\n", position) + 1
            found[identity], position = output[start : start + size], start + size + 1
        return found

    def stored(self, blob: Blob) -> bytes:
        return self.run("cat-file", "blob", blob.id)

    def checked_out(self, blob: Blob) -> bytes:
        """With the line endings, encoding and filters that a checkout would give it."""
        return self.run("cat-file", "--filters", f"--path={blob.name}", blob.id)

    def all_of(self, blobs: list[Blob], *, checked_out: bool) -> dict[str, bytes]:
        """By name. Nothing if git fails on any, and none for a name that does not fit on a line."""
        blobs = [blob for blob in blobs if blob.name.isprintable() and not blob.name.startswith(" ")]
        asked = os.fsencode("".join(f"{blob.id}{f' {blob.name}' * checked_out}\n" for blob in blobs))
        mark = os.urandom(16).hex()  # in place of git's header, whose size is the one before the filters
        code, output, _ = self.attempt("cat-file", f"--batch={mark}", *["--filters"] * checked_out, data=asked)
        parts = output.split(f"{mark}\n".encode())[1:]
        return {} if code or len(parts) != len(blobs) else {own.name: part[:-1] for own, part in zip(blobs, parts)}

    def store(self, data: bytes, name: str) -> str:
        """As `git add` would convert it."""
        return self.run("hash-object", "-w", "--stdin", f"--path={name}", data=data).decode().strip()

    def store_all(self, contents: list[bytes]) -> list[str]:
        """As they are. git takes only one on standard input."""
        if len(contents) == 1:
            return self.run("hash-object", "-w", "--no-filters", "--stdin", data=contents[0]).decode().split()
        import tempfile

        try:
            with tempfile.TemporaryDirectory() as folder:
                for number, data in enumerate(contents):
                    Path(folder, str(number)).write_bytes(data)
                asked = os.fsencode("".join(f"{Path(folder, str(number))}\n" for number in range(len(contents))))
                return self.run("hash-object", "-w", "--no-filters", "--stdin-paths", data=asked).decode().split()
        except OSError as error:
            raise InputError(f"cannot write a temporary file for git: {error.strerror}") from None

    def update_index(self, blobs: list[Blob]) -> None:
        """All at once. Mode 0 removes an entry."""
        records = "".join(f"{blob.mode} {blob.id}\t{blob.name}\0" for blob in blobs)
        self.run("update-index", "-z", "--index-info", data=os.fsencode(records))


def sole_entry(name: str, record: Record | None) -> Blob | None:
    if record and record.stage != "0":
        raise InputError(f"{name} has an unresolved merge conflict")
    if record and record.tag != "H":
        raise InputError(f"git is told to overlook {name} (skip-worktree or assume-unchanged), so it is not staged")
    return record and _file(name, record.mode, record.id)


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _differences(output: bytes) -> list[Difference]:
    fields, found = iter(_names(output)), []
    for record in fields:
        old_mode, new_mode, old_id, new_id, status = record[1:].split()
        old_name = next(fields)
        new_name = next(fields) if status[0] in "RC" else old_name
        if status != "U":
            found.append(Difference(_file(old_name, old_mode, old_id), _file(new_name, new_mode, new_id)))
    return found


def _file(name: str, mode: str, identity: str) -> Blob | None:
    return Blob(name, mode, identity) if mode in _FILE_MODES else None
