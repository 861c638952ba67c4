"""Lines and markers as the readers see them: the merger's own rules have no say in the cases that test it."""

import re

_MARKER_SHAPE = re.compile(
    r"""
    \s* (\{\s*/\* | // | \# | /\* | <!-- | -- | \{\#) \s*
    ( \.\.\. | …
    | .* (\.\.\.|…) \)? \s* (\*/\s*\}? | --> | \#\})? \s*$
    | .* \b (existing[ ]code | rest[ ]of[ ](the[ ])?(code|file) | unchanged | remains?[ ]the[ ]same)
    )
    | \s* \.\.\.[ ]existing
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MARKER_WORDS = re.compile(
    r"existing|rest of|unchanged|remains? the same|keep|previous|other|^\W*(\.\.\.|…)\W*$"
    r"|其他|其余|现有|保持|省略|기존|остальн",
    re.IGNORECASE,
)
_BARE_MARKER = re.compile(r"\s*(\.\.\.|…)\s*existing.*")


def stripped_lines(text: str) -> list[str]:
    """Without the blank ones."""
    return list(filter(None, map(str.strip, text.split("\n"))))


def may_be_marker(line: str) -> bool:
    """Also true of a comment that merely trails off."""
    return bool(_MARKER_SHAPE.match(line))


def is_marker(line: str) -> bool:
    return bool((may_be_marker(line) and _MARKER_WORDS.search(line)) or _BARE_MARKER.fullmatch(line))


def new_side(diff: str) -> str:
    return re.sub(r"^-.*|^\+", "", diff, flags=re.MULTILINE)
