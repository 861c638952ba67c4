"""Judgements on single lines."""

import re
from difflib import SequenceMatcher

_COMMON = {"else", "return", "break", "continue", "try", "finally", "pass", "end", "endif", "Override", "default"}
_COMMON |= {"true", "false", "True", "False", "None", "null", "nil", "self", "this", "public", "private"}
_MARKER_LIKE = re.compile(
    r"^\W*(\.\.\.|…)\W*$|^\s*(//|#|/?\*|\{/\*|<!--).*(\.\.\.|…)"
    r"|existing (code|\w+s)\b|rest of (the )?(code|file)|unchanged|same as before|^(<{7}|={7}$|>{7}|@@ )",
    re.IGNORECASE,
)


def indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def squeeze(text: str) -> str:
    """The text less what a snippet may misquote: spacing, quote style, typography and `;`."""
    return re.sub(r"[\u2013\u2014]", "-", re.sub(r'["`\u2018\u2019\u201c\u201d]', "'", re.sub(r"[\s;]", "", text)))


def is_distinctive(line: str) -> bool:
    return sum(len(word) for word in re.findall(r"\w{2,}", line) if word not in _COMMON) >= 5


def is_marker_like(line: str) -> bool:
    return bool(_MARKER_LIKE.search(line))


def is_new_version(old: str, new: str) -> bool:
    matcher = SequenceMatcher(None, old.strip(), new.strip(), autojunk=False)
    return matcher.quick_ratio() >= 0.7 and matcher.ratio() >= 0.7
