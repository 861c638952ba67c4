"""Strips what a chat reply puts around code: reasoning, prose, fences, gutters and file names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.snippet import names
from applier.snippet.fences import FENCE, Fenced, scan
from applier.snippet.lines import Line, Role, Sign, marker_at
from applier.snippet.markers import comment_body, is_marker_wording
from applier.syntax.languages import PAGE_TAGS, PLAIN_TEXT

if TYPE_CHECKING:
    from applier.syntax.source import Source

_REASONING = lazy(r"\s*<(think|thinking|reasoning)>")
_WRAPPER = lazy(r"</?(?:update|code_edit|edit|updated-code|update_snippet)>$")
_GUTTER = lazy(r" *(\d{1,9})(?: ?[|│] ?|: ?|→|\t|$)")
_STRAY_OPENING = lazy(r"""(?P<quote>["'])(?P=quote){2}(?:\\$)?|\\$""")
_DEEPEST_FENCE = 4  # columns; deeper, it is in a docstring
BECOMES = lazy(r"(?i)\W*(?:(?:and )?(?:replace|change) (?:it|that|them) )?(?:to|with|into|after|becomes)(?: this)?\W*")


def unwrap(lines: list[Line], source: Source) -> list[Line]:
    lines = _trimmed(_without_stray_quotes(_trimmed(without_reasoning(lines, source.find)), source))
    if len(lines) > 2 and all(
        _WRAPPER.match(line.text) and not source.find(line.text) for line in (lines[0], lines[-1])
    ):
        lines = lines[1:-1]
    blocks = [_without_file_name(_without_gutter(block, source), source) for block in _blocks(lines, source)]
    joined = list(next(filter(None, blocks), []))
    for earlier, block in pairwise(filter(None, blocks)):
        prose = " ".join(line.text for line in lines if earlier[-1].number < line.number < block[0].number)
        if BECOMES.fullmatch(re.sub(r"[`~]{3,}\S*", "", prose)) and all(
            source.find(line.text) for line in earlier if line.is_filled
        ):
            # "Change this ... to this": the first block only shows what goes.
            joined[-len(earlier) :] = [
                *(line._replace(sign=Sign.DELETE) for line in earlier),
                *(line._replace(sign=Sign.ADD) for line in block),
            ]
        else:
            joined = [*joined, marker_at(block[0].number), *block]
    return _trimmed(joined)


def _trimmed(lines: list[Line]) -> list[Line]:
    kept = [index for index, line in enumerate(lines) if not line.is_blank or line.text[:1] in ("+", "-")]
    return lines[kept[0] : kept[-1] + 1] if kept else []


def without_reasoning(lines: list[Line], is_known: Callable[[str], object]) -> list[Line]:
    """`is_known` says whether the file has a line."""
    first = next((line.text for line in lines if line.is_filled), "")
    opened = _REASONING.match(first)
    if not opened or is_known(first):
        return lines
    return next((lines[index + 1 :] for index, line in enumerate(lines) if f"</{opened[1]}>" in line.text), [])


def has_stray_quotes(lines: list[Line], source: Source) -> bool:
    lines = _trimmed(lines)
    return _without_stray_quotes(lines, source) is not lines


def _without_stray_quotes(lines: list[Line], source: Source) -> list[Line]:
    """Some models write the snippet as a Python string, and pieces of its quotes come along."""
    if len(lines) < 2 or source.find(lines[0].text) or not (opening := _STRAY_OPENING.match(lines[0].text)):
        return lines
    quote, inner = opening["quote"], lines[0].text[opening.end() :]
    closing = re.search(rf"{quote}{{2,3}}\s*$", lines[-1].text) if quote else None
    # In a language that has such strings, a whole one may be the edit.
    is_paired = sum(line.text.count(3 * quote) for line in lines) % 2 == 0 if quote else False
    wraps_code = source.find(inner) or is_marker_wording(comment_body(inner) or "")
    if quote and not (closing and (wraps_code or not is_paired or not source.language.docstrings)):
        return lines
    last = lines[-1].text[: closing.start()] if closing else lines[-1].text
    lines = [lines[0]._replace(text=inner), *lines[1:-1], lines[-1]._replace(text=last)]
    plain = [re.sub(r"""\\(["'])""", r"\1", line.text) for line in lines]  # such a string escapes the file's quotes
    return [
        line._replace(text=text) if text != line.text and source.find(text) and not source.find(line.text) else line
        for line, text in zip(lines, plain)
    ]


def names_another_file(name: str, path: str) -> bool:
    """A reply may name the file from another root, so only the name and the folder right above it must agree."""
    named, own = (PurePosixPath(own.replace("\\", "/")).parts for own in (re.sub("^(?:[ab]|path/to)/", "", name), path))
    return any(theirs != ours for theirs, ours in zip(named[:-3:-1], own[:-3:-1]))


def wrong_file(name: str, path: str, number: int) -> Refused:
    problem = f"the snippet is for {name}, not {path}"
    return Refused(Reason.WRONG_FILE, problem, remedy="Apply it to that file, or drop the name", snippet_line=number)


def _blocks(lines: list[Line], source: Source) -> list[list[Line]]:
    """The fenced blocks that are meant for this file; all the lines if no fence wraps them."""
    fences = [(index, found) for index, line in enumerate(lines) if (found := FENCE.match(line.text))]
    fences = [(index, found) for index, found in fences if len(found["margin"]) <= _DEEPEST_FENCE]
    if not fences or not _fences_wrap(lines, fences, source):
        return [lines]
    parts: Iterable[object] = scan(lines, lambda _: source.language.prose, deepest=_DEEPEST_FENCE)
    return _for_this_file([part for part in parts if isinstance(part, Fenced)], source)


def _fences_wrap(lines: list[Line], fences: list[tuple[int, re.Match[str]]], source: Source) -> bool:
    first, opener = fences[0]
    if source.language.prose:
        if any(source.find(line.text) for line in (*lines[:first], *lines[fences[-1][0] + 1 :]) if line.is_filled):
            return False  # the page's own text stands around the fence
        tag, is_long = names.tag_of(opener["header"]), len(opener["bar"]) > 3
        encloses = first == 0 and fences[-1][0] == len(lines) - 1 and (not tag or is_long)
        return tag in (*PAGE_TAGS, "diff") or (encloses and (len(fences) == 2 or is_long))
    if source.find(lines[first].text) and opener["bar"].startswith("~"):
        return False  # a heading's underline in a docstring
    # Code before the first fence means that the fence is inside a string or a comment.
    before = [line.text for line in lines[:first] if line.is_filled]
    return not any(source.find(text) or '"""' in text or (comment_body(text) and text[0] != "#") for text in before)


def is_for_other_file(block: Fenced, path: str) -> str | None:
    """That file's name."""
    named = names.in_header(block.header)
    return named if named and names.is_source_file(named) and names_another_file(named, path) else None


def _for_this_file(blocks: list[Fenced], source: Source) -> list[list[Line]]:
    chosen, refusal = [], None
    takes_commands = len(blocks) == 1 or source.language.shell or source.language is PLAIN_TEXT
    for block in blocks:
        in_comment = names.in_comment(block.lines[0].text) if block.lines and len(blocks) > 1 else None
        named = is_for_other_file(block, source.path)
        if not names.is_source_file(names.in_header(block.header) or "") and in_comment:
            named = in_comment if names_another_file(in_comment, source.path) else None
        if named:
            refusal = wrong_file(named, source.path, block.number)
        elif takes_commands or not names.is_shell(names.tag_of(block.header)):
            chosen.append(block.lines)
    if refusal and not chosen:
        raise refusal
    return chosen or [[]]


def _without_gutter(lines: list[Line], source: Source) -> list[Line]:
    gutters = {line.number: found for line in lines if (found := _GUTTER.match(line.text))}
    numbered = [line for line in lines if line.number in gutters]
    if len(numbered) < 2 or 2 * len(numbered) <= sum(line.is_filled for line in lines):
        return lines
    if any(source.find(line.text) for line in numbered):
        return lines
    if not any(source.find(line.text[gutters[line.number].end() :]) for line in numbered):
        return lines
    width = max(found.end() for found in gutters.values())
    return [
        line._replace(text=line.text[found.end() :], hint=int(found[1]) - 1)
        if (found := gutters.get(line.number))
        else line._replace(text=re.sub(rf"^ {{0,{width}}}[|│] ?", "", line.text))
        for line in lines
    ]


def _without_file_name(lines: list[Line], source: Source) -> list[Line]:
    lines = _trimmed(lines)
    if len(lines) > 1 and lines[0].text.startswith(("#!", "<?")) and lines[1].is_filled:  # it must stay first
        return [lines[0], *_without_file_name(lines[1:], source)]
    if not lines or source.find(lines[0].text):
        return lines
    named = names.in_comment(lines[0].text, lambda name: names.ends_in(source.path, name))
    if named and names_another_file(named, source.path):
        raise wrong_file(named, source.path, lines[0].number)
    return [lines[0]._replace(role=Role.NOTE), *lines[1:]] if named else lines
