"""The lines that exact formats begin and end with. Every snippet is searched for them, so this imports no reader."""

from applier.patterns import lazy
from applier.snippet.lines import Line

HUNK = lazy(r"@@(?: |@*$|-\d)")
BEGIN_PATCH = lazy(r"\s*(?:.{0,40}apply_?patch.{0,20}?['\"( ])?\*\*\* Begin Patch(?: \*\*\*)?\s*$")
FILE_ACTION = lazy(r"\s*\*\*\* (Add|Update|Delete) File: ?(.*)")
SEARCH = lazy(r"([<-]{3,}) ?(?:SEARCH|ORIGINAL)>?\s*$")
REPLACE = lazy(r"[>+]{3,} ?(?:REPLACE|UPDATED)>?\s*$")
MAIL = lazy(r"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001$")
_ANY = lazy(
    r"(?m)(?:^|\r)\ufeff?[ \t]*(?:@@|\+\+\+ |diff --git |[<-]{3,} ?(?:SEARCH|ORIGINAL))"
    r"|\*\*\* (?:Begin Patch|\w+ File:)"
)
_SIGNS = ("@@", "+++ ", "diff --git ", "SEARCH", "ORIGINAL", "*** ")  # quicker to look for than the pattern
_JSON = lazy(r'[\s\ufeff]*+(?:```\w*\s)?[\s\[]*+\{\s*"')
_TELLING_KEY = lazy(r'("(?i:old_?(?:str|string|text)|file_?text|new_source|code_edit|insert_line|file_?path)")\s*:')


def may_hold_patch(text: str) -> bool:
    has_sign = any(sign in text for sign in _SIGNS)
    return bool((has_sign and _ANY.search(text)) or ('"' in text and telling_key(text)))


def may_be_calls(text: str) -> bool:
    return bool(_JSON.match(text))


def has_names(lines: list[Line], at: int) -> bool:
    """A diff's `---` and `+++` lines."""
    return [line.text[:4] for line in lines[at : at + 2]] == ["--- ", "+++ "]


def starts_file(lines: list[Line], at: int) -> bool:
    text = lines[at].text if at < len(lines) else ""
    return text.startswith("diff --git ") or has_names(lines, at + text.startswith("diff -"))


def starts_patch(lines: list[Line], at: int) -> bool:
    """Or a further hunk. Context that quotes an envelope starts with one space."""
    text = lines[at].text if at < len(lines) else ""
    patterns = (SEARCH, MAIL, HUNK, *([] if text.startswith((" *", "+", "-")) else [BEGIN_PATCH, FILE_ACTION]))
    return any(pattern.match(text) for pattern in patterns) or starts_file(lines, at)


def telling_key(text: str) -> str | None:
    """The name of a tool call's argument that hardly any other JSON has."""
    return found[1] if (found := _TELLING_KEY.search(text)) else None
