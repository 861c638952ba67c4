"""Finds the patches among a text's lines. Each format has one reader, which also says where it ends."""

from itertools import takewhile
from typing import NamedTuple

from applier.patch.parts import FilePatch
from applier.patch.starts import BEGIN_PATCH, FILE_ACTION, HUNK, MAIL, SEARCH, starts_patch
from applier.patterns import lazy
from applier.snippet import names
from applier.snippet.fences import Fenced
from applier.snippet.lines import Line

DIFF_TAGS = ("diff", "patch", "udiff")
PATCH_FILES = (".diff", ".patch")
_INTRODUCES = lazy(
    r"[^\s\"'(=]+(?<![.:;{])$|(?i:file|path): \S+$|<.*>$|cd \S+$|.*\b(?:apply_?patch|git (?:apply|am)|patch -p\d)\b"
)
_HERE_DOCUMENT = lazy(r"""<<-? ?['"]?(\w+)""")


class Found(NamedTuple):
    patches: list[FilePatch]
    stop: int  # the line after them


def patch_at(lines: list[Line], at: int, *, is_fenced: bool = False) -> Found | None:
    if not starts_patch(lines, at):
        return None
    if SEARCH.match(text := lines[at].text):  # only the format's own reader is imported
        from applier.patch.search import read_search as reader
    elif BEGIN_PATCH.match(text) or FILE_ACTION.match(text):
        from applier.patch.envelope import read_envelope as reader
    elif MAIL.match(text):
        from applier.patch.mail import read_mail as reader
    else:
        from applier.patch.unified import read_diff as reader
    return Found(*reader(lines, at, is_fenced=is_fenced))


def with_first_header(lines: list[Line]) -> list[Line]:
    """A diff's first hunk may lack the `@@` that its others have."""
    first = [lines[at] for at in takewhile(lambda at: not starts_patch(lines, at), range(len(lines)))]
    signs = {line.text[:1] for line in first}
    is_hunk = signs <= {"", " ", "+", "-"} and signs & {"+", "-"} and len(first) < len(lines)
    return [Line("@@", lines[0].number), *lines] if is_hunk and HUNK.match(lines[len(first)].text) else lines


def in_fence(block: Fenced, *, if_plain: bool = True) -> list[Line | Found] | None:
    """A fence's patches, and its other lines. None if it holds code or, with `if_plain`, may only quote one."""
    lines, parts, at = with_first_header(block.lines), list[Line | Found](), 0
    first = next((at for at in range(len(lines)) if starts_patch(lines, at)), None)
    above = [line.text.strip() for line in lines[:first] if line.is_filled]
    is_introduced = all(_INTRODUCES.match(text) or names.in_comment(text) for text in above)
    if first is None or (if_plain and not is_introduced and names.tag_of(block.header) not in DIFF_TAGS):
        return None
    if (names.in_header(block.header) or "").endswith(PATCH_FILES) and not SEARCH.match(lines[first].text):
        return None
    word = next((own[1] for text in above if (own := _HERE_DOCUMENT.search(text))), None)
    body = lines[: next((at for at in range(first, len(lines)) if lines[at].text == word), None)]
    while at < len(lines):
        found = patch_at(body if at < len(body) else lines, at, is_fenced=True)
        parts.append(found or lines[at])
        at = found.stop if found else at + 1
    return parts
