"""Nothing is invented, and the edit is there: each row, in order and at its depth, with no marker among them."""

import re
from collections import Counter
from itertools import pairwise

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.snippet.lines import Role, Sign
from applier.syntax.outline import NO_LINE
from applier.syntax.source import Source
from applier.syntax.tokens import lex
from applier.text import ending_of, indent_of
from applier.verify.comparison import Comparison, failed

_DOTS = lazy(r"\s*(?:\[\.\.\.\]|\[…\]|\.\.\.|…)\s*")
_SHORTEST_ELISION = 8  # characters


def _bare(line: str, source: Source) -> str:
    """Without its margin and a list's separator, which an edit nearby may add or take."""
    code = lex(line, source.language).code
    head, _, tail = line.partition(code) if code else ("", "", line)
    return (head + code.rstrip(",;" if source.language.optional_semicolon else ",") + tail).lstrip()


def invented(seen: Comparison) -> Refused | None:
    source, snippet = seen.source, seen.snippet
    if seen.text.startswith("\ufeff") != bool(source.bom):
        return failed("the byte order mark would change")
    old = [line for block in seen.touched for line in block.old]
    new = [line for block in seen.touched for line in block.new]
    endings = {ending_of(seen.raw[line]) for line in new} - {"", source.ending}
    if endings and not endings.issubset(map(ending_of, source.raw)):
        return failed("a new line would not have the file's line ending")
    unspent = Counter([source.lines[line] for line in old])
    unspent.update([text for text, row in zip(snippet.lines, snippet.rows) if row.sign is not Sign.DELETE])
    unspent.subtract([seen.lines[line] for line in new])
    # Most lines are given to the byte. The others may have another margin or separator.
    surplus = Counter(_bare(text, source) for text in (-unspent).elements())
    surplus -= Counter(_bare(text, source) for text in (unspent.elements() if surplus else ()))
    for text in filter(str.strip, surplus):
        return failed(f"`{text.strip()[:80]}` is in neither the file nor the snippet, or is there too often")
    # Without the snippet's rows, the result is some of the file's lines, in their order.
    shown, remaining = set(seen.line_of.values()), iter(source.keys)
    for line, key in enumerate(seen.keys if seen.added else ()):
        if key and line not in shown and key not in remaining:
            return failed(f"`{key[:80]}` would stand where neither the file nor the snippet has it")
    return None


def missing(seen: Comparison) -> Refused | None:
    """A hunk may break where its writer forgot a marker, but it steps back in the file only after a pause."""
    snippet = seen.snippet
    for row in snippet.filled(range(len(snippet))):
        if row not in seen.line_of and snippet.sign(row) is not Sign.DELETE:
            return failed(f"`{snippet.lines[row].strip()[:80]}` would be lost")
    for above, below in pairwise(seen.runs):
        last, first = above.rows[-1], below.rows[0]
        if snippet.hunk_of[last] != snippet.hunk_of[first]:
            continue
        is_pause = first > last + 1 or first in snippet.definitions or snippet.is_import(last)
        is_new = not any(snippet.places[row] or snippet.closers[row] for row in (last, first))
        is_known = last not in snippet.definitions or snippet.definitions[last].name in seen.source.defined
        heads_old_body = snippet.opens(last) and is_known
        splits_new_code = is_new and not heads_old_body and None in (snippet.head(first), snippet.head(last))
        is_back = below.lines[0] <= above.lines[-1] and not (snippet.is_weak(first) or snippet.is_weak(last))
        is_back = is_back and not (seen.source.language.keyed and snippet.head(first))
        if not is_pause and (is_back or splits_new_code):
            return failed(f"the snippet's lines from line {snippet.rows[last].number} on would not stand together")
    return None


def misplaced(seen: Comparison) -> Refused | None:
    return _row_at_wrong_depth(seen) or _line_shifted_unasked(seen)


def _row_at_wrong_depth(seen: Comparison) -> Refused | None:
    """A changed row must step in or out from its neighbours as it does in the snippet."""
    snippet, is_strict = seen.snippet, seen.source.language.offside
    changed = {line for block in seen.touched for line in block.new}
    for run in seen.runs:
        code = [(row, line) for row, line in zip(*run) if snippet.is_code(row) and not snippet.quoted[row]]
        for (above, upper), (row, line) in pairwise(code):
            # Where depth has no meaning, a misquoted line of context keeps its own.
            is_bound = (
                not changed.isdisjoint((upper, line))
                if is_strict
                else not (snippet.places[above] or snippet.places[row])
            )
            wanted, found = (
                snippet.indents[row] - snippet.indents[above],
                indent_of(seen.lines[line]) - indent_of(seen.lines[upper]),
            )
            is_trimmed = above == 0 and not snippet.indents[above]  # a snippet's first line often loses its margin
            if is_bound and not is_trimmed and (wanted > 0, wanted < 0) != (found > 0, found < 0):
                return failed(f"`{snippet.lines[row].strip()[:80]}` would stand at the wrong depth")
    return None


def _line_shifted_unasked(seen: Comparison) -> Refused | None:
    """A line that the snippet does not show keeps its bytes, unless a block opens or closes around it."""
    source, shown = seen.source, set(seen.snippet.keys)
    for old, new in seen.touched:
        kept = {source.keys[line]: line for line in old if source.keys[line] not in shown}
        for line in new:
            if (was := kept.get(seen.keys[line])) is None or any(
                source.lines[at] == seen.lines[line] for at in old if source.keys[at] == seen.keys[line]
            ):
                continue
            if indent_of(seen.lines[line]) != source.indents[was] and not _is_reblocked(seen, was, line):
                return failed(f"line {was + 1} of the file would change its depth")
    return None


def _is_reblocked(seen: Comparison, was: int, line: int) -> bool:
    """Whether a header above it in the result is new or has shifted, or one above it in the file is gone."""
    source, depth = seen.source, indent_of(seen.lines[line])
    if any(up in block.old for up in source.ancestors(was) for block in seen.touched):
        return True
    rows = set(seen.line_of.values())
    for above in range(line - 1, NO_LINE, -1):
        if seen.keys[above] and indent_of(seen.lines[above]) < depth:
            if above in rows and any(above in block.new for block in seen.touched):
                return True
            depth = indent_of(seen.lines[above])
    return False


def elided(seen: Comparison) -> Refused | None:
    """Dots must not stand where the file had text, as in `integrity="..."`, and a last word must not be cut short."""
    source, snippet = seen.source, seen.snippet
    last = len(snippet) - 1
    for old, new in seen.blocks:
        for line in new:
            text, is_last = seen.lines[line].strip(), seen.line_of.get(last) == line
            olds = [source.lines[at].strip() for at in old] if is_last or _DOTS.search(text) else []
            if was := next((own for own in olds if _stands_for_text(text, own)), None):
                problem = f"the dots in `{text[:80]}` would replace the file's text in `{was[:60]}`"
                return Refused(Reason.UNRESOLVED_MARKER, problem, remedy="Write the line in full, with that text")
            if (
                is_last
                and snippet.rows[last].role is Role.TEXT
                and any(
                    own.startswith(text) and own[len(text) - 1 : len(text) + 1].isalpha() and own != text
                    for own in olds
                )
            ):
                problem = f"the snippet stops in the middle of `{text[:100]}`"
                return Refused(
                    Reason.TRUNCATED, problem, remedy="Send the whole snippet", snippet_line=snippet.rows[last].number
                )
    return None


def _stands_for_text(new: str, old: str) -> bool:
    if len(_DOTS.findall(new)) <= len(_DOTS.findall(old)):
        return False
    for dots in _DOTS.finditer(new):
        before, after = new[: dots.start()][-8:], new[dots.end() :][:8]
        is_spread = dots[0].endswith(".") and bool(
            re.match(r"[\w(\[{$]", after)
            or (dots[0] == "..." and re.search(r"[\w)\]]$", before) and after[:1] in (")", ","))
        )
        gap = f"{re.escape(before)}.{{{_SHORTEST_ELISION},}}{re.escape(after)}"
        if not is_spread and len(before + after) >= 6 and re.search(gap, old):
            return True
    return False
