"""The promise, for an exact format."""

from collections import Counter
from collections.abc import Iterable

from applier.errors import Refused
from applier.text import BOM, bare_lines


def check_patch(before: str, sides: list[tuple[str, str]], after: str) -> None:
    """The file gains and loses just the characters that the edit's old and new sides differ by, and has each new side.

    Characters are counted, not lines, since a side may begin and end inside a line.
    """
    old, new = (Counter(bare_lines(text)) for text in (before, after))
    gone, added = old - new, new - old
    if _characters([*added.elements(), *(own for own, _ in sides)]) != _characters(
        [*gone.elements(), *(own for _, own in sides)]
    ):
        line = next(iter(gone or added), "")
        raise _failed(f"the file would not change as the patch says, around `{line.strip()[:80]}`")
    whole = "\n".join(bare_lines(after.replace(BOM, "")))
    for side in {"\n".join(bare_lines(own.replace(BOM, ""))) for _, own in sides}:
        if side not in whole and not _overlaps(side, sides):
            raise _failed(f"the patch's `{side.strip().partition(chr(10))[0][:80]}` would not be in the result")


def _failed(problem: str) -> Refused:
    from applier.verify.comparison import failed  # which brings all that reads a snippet

    return failed(problem)


def _characters(texts: Iterable[str]) -> Counter[str]:
    found = Counter("".join(texts))
    del found["\n"], found["\r"], found[BOM]
    return found


def _overlaps(side: str, sides: list[tuple[str, str]]) -> bool:
    """Whether another hunk quotes one of its lines, and so may change it or add beside it."""
    lines = set(filter(str.strip, side.split("\n")))
    return sum(not lines.isdisjoint(old.split("\n")) for old, _ in sides) > 1
