"""Signs that an answer is not the merge of its snippet. Answers come from other tools and commits, and both err."""

import re
from collections import Counter

from bench.real.edit import Edit
from bench.real.lines import may_be_marker, new_side, stripped_lines

_SIGNED_LINE = re.compile(r"^[+-](?![+-] ?\S|-$)", re.MULTILINE)
_NOT_CODE = re.compile(r"//|#|/\*|\{/\*|<!--|--|@@|```")
_DEFINITION = re.compile(r"(pub |export |async )*(fn|def|function|class|struct|enum|impl|use|import|#+) ")
_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'\\?.'|//.*""")


def doubts(edit: Edit) -> list[str]:
    snippet = edit.snippet if edit.tidy_snippet is None else edit.tidy_snippet
    is_diff = len(_SIGNED_LINE.findall(snippet)) > 1 + len(_SIGNED_LINE.findall(edit.original))
    wanted = new_side(snippet) if is_diff else snippet
    old, written, new = (Counter(stripped_lines(text)) for text in (edit.original, snippet, edit.expected))
    asked = set(stripped_lines(wanted)) - old.keys()
    unasked = [_squeezed(line) for line in new.keys() - old.keys() - asked]
    before, after = _squeezed(edit.original), _squeezed(edit.expected)
    inputs = before + _squeezed(wanted)
    signs = {
        "no change": before == after,
        "marker left in": any(map(may_be_marker, asked & new.keys())),
        "invented line": any(line not in inputs for line in unasked),
        "respaced line": bool(unasked) and not set(map(_squeezed, old)).isdisjoint(unasked),
        "dropped line": any(_squeezed(line) not in after and not _NOT_CODE.match(line) for line in asked - new.keys()),
        "unbalanced": _is_unbalanced(edit),
        "large deletion": any(map(may_be_marker, asked)) and (old - new).total() > 10 + 2 * written.total(),
        "defined twice": any(
            new[line] > old[line] == written[line] == 1 for line in filter(_DEFINITION.match, written)
        ),
        "extra copies": any(
            len(line) > 12 and new[line] > old[line] + written[line] + written["+" + line] for line in old
        ),
    }
    return [name for name, is_seen in signs.items() if is_seen]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_unbalanced(edit: Edit) -> bool:
    """Strings and comments are only guessed at, so the brackets must be off both with and without them."""
    if edit.path.endswith((".md", ".txt")) or not any(_open_brackets(edit.expected)):
        return False
    before, after = (_open_brackets(_STRING_OR_COMMENT.sub("", text)) for text in (edit.original, edit.expected))
    return any(after) and after != before


def _open_brackets(text: str) -> list[int]:
    return [text.count(opener) - text.count(closer) for opener, closer in zip("([{", ")]}")]
