"""Write an edit as a snippet whose every hunk begins and ends with context that the old file has once."""

from random import Random

from bench.commits.history import Edit, lines_of
from bench.commits.languages import marker_for

STYLES = ("unique-line", "unique-run")


def restate(edit: Edit, style: str, rng: Random) -> tuple[str, list[str]]:
    """The snippet, and the tags that follow from it."""
    old, new, marker = lines_of(edit.old), lines_of(edit.new), marker_for(edit.path)
    solid = [line.strip() for line in old if line.strip()]
    snippet: list[str] = []
    position, reaches_edge = 0, False
    for number, change in enumerate([*edit.changes, None]):
        kept = old[position : change.old.start if change else len(old)]
        after = _context(kept, solid, style, rng) if number else 0
        before = _context(kept[::-1], solid[::-1], style, rng) if change else 0
        if after is None or before is None or after + before >= len(kept):
            reaches_edge |= bool(kept) and None in (after, before) and not (number and change)
            snippet += kept
        else:
            head, tail = kept[:after], kept[len(kept) - before :]
            snippet += [*head, _margin(kept[after:]) + marker, *tail] if head else [marker, *tail]
        if change:
            snippet += new[change.new]
            position = change.old.stop
    facts = {
        "at-edge": edit.changes[0].old.start == 0 or edit.changes[-1].old.stop == len(old),
        # The context ran into the file's start or end before it was long enough and unique.
        "context-to-edge": reaches_edge,
        # No snippet shows this, so a score may want to set these cases apart.
        "endings-change": _endings(edit.old) != _endings(edit.new),
    }
    return "".join(f"{line}\n" for line in snippet), [style, *(tag for tag, holds in facts.items() if holds)]


def _context(outwards: list[str], solid: list[str], style: str, rng: Random) -> int | None:
    """How many of the unchanged lines beside a change fix its place, or None if all of them do not.

    `solid` is the old file's stripped non-blank lines, read in the same direction as `outwards`.
    """
    least = rng.randint(1, 3) if style == "unique-line" else rng.randint(2, 3)
    run: list[str] = []
    for size, line in enumerate(map(str.strip, outwards), 1):
        if not line:
            continue
        run.append(line)
        if style == "unique-line" and size >= least and solid.count(line) == 1:
            return size
        if style == "unique-run" and len(run) >= least and _occurrences(run, solid) == 1:
            return size
    return None


def _occurrences(run: list[str], lines: list[str]) -> int:
    return sum(line == run[0] and lines[start : start + len(run)] == run for start, line in enumerate(lines))


def _margin(lines: list[str]) -> str:
    """A marker stands as deep as the first line that it hides."""
    return next((line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line.strip()), "")


def _endings(text: str) -> tuple[bool, ...]:
    return text.startswith("\ufeff"), text.endswith("\n"), "\r\n" in text, text.count("\n") > text.count("\r\n")
