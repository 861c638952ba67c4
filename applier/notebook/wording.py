"""Words that say that code is a new cell, and not an edit of one."""

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.snippet import markers
from applier.syntax.languages import PAGE_TAGS

_NEW_CELL = lazy(r"(?i)\b(?:new|another|extra|final|(?:add|append|insert) (?:a|this|the following))(?: \w+)? cell\b")
_ELSEWHERE = lazy(r"(?i)\b(?:after|before|between|above|top|start|beginning|first)\b")


def heading_for(words: str, lines: list[str]) -> str | None:
    """The `# %%` line that the words put above code which is all new."""
    if not _NEW_CELL.search(words) or any(markers.may_elide(line) or "%%" in line[:6] for line in lines):
        return None
    check_is_last(words)
    return "# %%" + f" [{PAGE_TAGS[0]}]" * (PAGE_TAGS[0] in words.lower())


def check_is_last(words: str) -> None:
    if _ELSEWHERE.search(words):
        problem = "only words say where the new cell goes"
        raise Refused(
            Reason.NO_MATCH, problem, remedy="Quote the last line of the cell above it, and then write `# %%`"
        )
