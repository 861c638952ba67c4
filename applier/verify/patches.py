"""The promise, for a diff that was applied by its line numbers."""

from collections import Counter
from itertools import pairwise

from applier.syntax.source import Source
from applier.text import split_lines
from applier.verify.comparison import failed


def check_patch(source: Source, patch: str, text: str) -> str:
    """Each hunk's new side stands at its line, and the rest of the file is as it was."""
    lines = [line.rstrip("\n") for line in split_lines(patch)]
    starts = [at for at, line in enumerate(lines) if line.startswith("@@")]
    old, new = ([line.rstrip("\n") for line in split_lines(own)] for own in (source.text, text))
    rest, old_rest = new[:], old[:]
    for start, stop in reversed(list(pairwise([*starts, len(lines)]))):
        body = [
            line or " " for line in "\n".join(lines[start + 1 : stop]).rstrip("\n").split("\n") if line[:1] in " +-"
        ]
        old_at, new_at = (int(part[1:].partition(",")[0]) - 1 for part in lines[start].split()[1:3])
        before, after = ([line[1:] for line in body if line[0] != sign] for sign in "+-")
        if new[new_at : new_at + len(after)] != after:
            raise failed(f"the diff's hunk at line {new_at + 1} would not be in the result")
        if text != source.text and old[old_at : old_at + len(before)] == before:
            del rest[new_at : new_at + len(after)], old_rest[old_at : old_at + len(before)]
    if rest != old_rest:
        line = next(iter(Counter(rest) - Counter(old_rest) or Counter(old_rest) - Counter(rest)), "")
        raise failed(f"`{line.strip()[:80]}` would change, though the diff leaves it alone")
    return text
