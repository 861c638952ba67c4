"""Where a worktree and its git directory are, and which paths are inside it. Found without running git."""

import os
import re
from pathlib import Path

from applier.errors import Reason, Refused
from applier.patterns import lazy

# Windows and macOS open `.git` under these names too.
_GIT_FOLDER = lazy(r"(?i)(?:\.git|git~\d+)[. ]*(?::.*)?")
_IGNORED_BY_HFS = lazy("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links


def has_other_names(path: Path) -> bool:
    """Hard links."""
    try:
        return path.stat().st_nlink > 1
    except OSError:
        return False


def worktree_root(folder: Path) -> Path | None:
    """`.git` is a folder in a repository, and a file in a linked worktree or a submodule."""
    found = next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)
    if found or "GIT_DIR" not in os.environ:
        return found
    from applier.worktree.git import Repository

    root = Repository(Path.cwd()).top_level()  # the environment can put a worktree anywhere
    return root if root and folder.is_relative_to(root) else None


def root_or_folder(folder: Path) -> Path:
    return worktree_root(folder) or folder


def git_directory(root: Path) -> Path:
    """The worktree's own: each linked worktree has one."""
    link = root / ".git"
    if link.is_file():
        return real(root / os.fsdecode(link.read_bytes().removeprefix(b"gitdir: ").rstrip(b"\r\n")))
    return real(link if link.exists() else Path(os.environ["GIT_DIR"]))


def diff_name(path: Path) -> str:
    """Relative to the root of the current repository, else of the file's own, else to the current folder."""
    here = worktree_root(Path.cwd())
    root = here if here and path.is_relative_to(here) else worktree_root(path.parent)
    return Path(os.path.relpath(path, root or Path.cwd())).as_posix()


def confined(name: str, root: Path, start: Path | None = None) -> Path:
    """The real path of a name that a reply or a request gave. It stays under `root`, and out of git's own files."""
    if not name.strip() or name.endswith(("/", "\\")) or re.search(r"[\x00-\x1f\ud800-\udc7f\udd00-\udfff]", name):
        raise _unsafe(ascii(name), "is not a file's name")
    written = (start or root) / name.replace("\\", "/")
    path = real(written)
    if name.startswith("~/") or (re.match(r"[A-Za-z]:[/\\]", name) and os.name != "nt") or root not in path.parents:
        raise _unsafe(name, "is outside the worktree")
    if real(path) != path:  # past a loop of links, the rest of a path is not resolved
        raise _unsafe(name, "leads through a loop of links")
    parts = (*Path(name.replace("\\", "/")).parts, *path.relative_to(root).parts)
    is_named_git = any(_GIT_FOLDER.fullmatch(_IGNORED_BY_HFS.sub("", part)) for part in parts)
    # A git directory can have any name: a bare repository, or one made with --separate-git-dir.
    if is_named_git or any(map(_is_git_directory, path.parents[: len(path.parts) - len(root.parts)])):
        raise _unsafe(name, "is inside a git directory")
    return path


def _is_git_directory(folder: Path) -> bool:
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))


def _unsafe(name: str, problem: str) -> Refused:
    return Refused(Reason.UNSAFE_PATH, f"{name} {problem}", remedy="Name a file by its path from the worktree's root")
