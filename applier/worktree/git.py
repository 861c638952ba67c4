"""The git worktree around a file."""

import os
from pathlib import Path


def worktree_root(path: Path) -> Path | None:
    """`.git` is a folder in a repository, and a file in a linked worktree or a submodule."""
    found = next((folder for folder in path.parents if os.path.exists(folder / ".git")), None)
    return found if found or "GIT_DIR" not in os.environ else _ask_git(path)


def _ask_git(path: Path) -> Path | None:
    """The environment can put a worktree anywhere. GitPython is slow to import, so only this case pays for it."""
    import git

    try:
        root = Path(git.Git().rev_parse("--show-toplevel")).resolve()
    except git.GitError:
        return None
    return root if path.is_relative_to(root) else None


def diff_name(path: Path) -> str:
    """Relative to the repository's root, or outside one to the current folder."""
    return Path(os.path.relpath(path, worktree_root(path) or Path.cwd().resolve())).as_posix()
