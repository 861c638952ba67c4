"""Why a name that no file has must not become one."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from applier.errors import Reason, Refused
from applier.snippet.markers import telling
from applier.snippet.names import ends_in
from applier.worktree.listing import Listing

NAME_FROM_ROOT = "Name the file by its path from the worktree's root"


def check_not_hidden(listing: Listing, path: Path) -> None:
    """git may have a file, or a submodule, where the disk has nothing."""
    name = path.relative_to(listing.root).as_posix()
    if listing.is_set_aside(name):
        problem = f"git tracks {name}, but it is outside the sparse checkout"
        raise Refused(Reason.WRONG_FILE, problem, remedy="Bring it in with `git sparse-checkout add`")
    for above in map(str, PurePosixPath(name).parents):
        if above in listing.tracked and not (listing.root / above / ".git").exists():
            problem = f"git tracks {above} as a file, or as a submodule that is not checked out"
            raise Refused(Reason.WRONG_FILE, problem, remedy="Check it out, or name another folder")


def check_no_twin(listing: Listing, path: Path, stays: Callable[[Path], bool]) -> None:
    """Two names that differ only in case are one file on macOS and Windows, and a slip anywhere."""
    twins = [listing.root]
    for part in path.relative_to(listing.root).parts:
        twins = [own for folder in twins for own in _inside(folder) if own.name.casefold() == part.casefold()]
    if twin := next((own for own in twins if own != path and stays(own)), None):
        own, other = (each.relative_to(listing.root).as_posix() for each in (path, twin))
        raise Refused(Reason.WRONG_FILE, f"{own} does not exist, but {other} does", remedy="Spell the name as it is")


def _inside(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        return list(folder.iterdir())
    return []


def check_not_misplaced(name: str, text: str, others: Iterable[str], read: Callable[[str], str]) -> None:
    """`src/cart.py` with lines of `cart.py` is an edit of that file under a wrong name, not a new file."""
    lines = telling(text.split("\n"))
    for other in others:
        if lines and 3 * len(lines & telling(read(other).split("\n"))) >= len(lines):
            problem = f"{name} does not exist, and the code looks like an edit of {other}"
            raise Refused(Reason.WRONG_FILE, problem, remedy=NAME_FROM_ROOT)


def namesakes(listing: Listing, name: str) -> list[str]:
    return [other for other in listing.names if other != name and (ends_in(other, name) or ends_in(name, other))]
