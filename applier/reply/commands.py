"""Moves and removals that a reply leaves to the shell, or to its reader. No command is ever run."""

import re
import shlex
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from posixpath import basename, join, normpath

from applier.errors import Reason, Refused
from applier.patch.parts import FilePatch
from applier.patterns import lazy
from applier.snippet.lines import Line
from applier.snippet.names import ends_in

_PROMPT = lazy(r"\s*(?:[$%>]|PS[^>]*>) ")
_MOVES = lazy(
    r"(?i)(?:^|[;&|({`]|\b(?:do|then|sudo|xargs(?: -\S+)*)\b|-exec)\s*(?P<git>git (?:-C \S+ )?)?"
    r"(?:mv|rm|rmdir|unlink|del|ren|rename|move|(?:Remove|Move|Rename)-Item)\s|\bfind .* -delete\b|\bxargs (?:git )?rm$"
)
_PLAIN = lazy(r"[^$`*?{}~<>|;\\]+")
_HARMLESS_FLAGS = {"--", "-v", "--verbose", "-q", "--quiet", "-f", "--force"}
_IS_OPTIONAL = lazy(r"(?i)\b(?:if|optional(?:ly)?|undo|revert|roll ?back|alternatively|later|once)\b")
_ASKS = lazy(
    r"(?i)(?:^\W*(?:\d+\W+)?|[.:;] +)(?:(?:and|then|next|also|finally|first|now),? )*(?:"
    r"(?:delete|remove) (?:the )?(?:old |now.unused |unused )?(?:file )?`(?P<gone>[^`]+)`(?: file)?"
    r"(?: entirely| completely)?\W*?(?:[.,;:(]|$)"
    r"|(?:rename|move) (?:the )?(?:file )?`(?P<moved>[^`]+)` (?:to|into|as) `)"
)
_AS_PATCH = "Send a plain `git mv` or `git rm` of each tracked file, or a patch"


def read_commands(lines: list[Line], lead: str, tracked: Collection[str], known: Collection[str]) -> list[FilePatch]:
    """Each plain `git mv` and `git rm`. Any other move or removal of a `known` file is a refusal."""
    found, has_moved_away = list[FilePatch](), False
    for line, command in _commands(lines):
        has_moved_away |= bool(re.match(r"(?:cd|pushd) (?!\.$)", command))
        verb = _MOVES.search(command)
        if not verb or "--cached" in command or "--dry-run" in command:
            continue
        names = {*tracked, *(own.name for own in found if own.source and own.name)}
        patches = None if has_moved_away or _IS_OPTIONAL.search(lead) else _plain(command, line.number, names)
        if patches is None and (verb["git"] or _touches(line.text, known, anywhere=has_moved_away)):
            problem = f"the reply needs `{command[:100]}`, and no command is run"
            raise Refused(Reason.UNSUPPORTED, problem, remedy=_AS_PATCH, snippet_line=line.number)
        found += patches or []
    return found


def may_move(lines: list[Line]) -> bool:
    return any(_MOVES.search(command) for _, command in _commands(lines))


def _commands(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Where some lines have a prompt, the others are output."""
    for line in [own for own in lines if _PROMPT.match(own.text)] or lines:
        text = line.text[found.end() :] if (found := _PROMPT.match(line.text)) else line.text
        text = re.sub(r"(?:^|\s)#.*", "", text)
        yield from ((line, command.strip()) for command in re.split(r"&&|;(?! *(?:do|done|then|fi)\b)", text))


def _plain(command: str, number: int, tracked: set[str]) -> list[FilePatch] | None:
    try:
        words = shlex.split(command) if _PLAIN.fullmatch(command.replace("\\ ", "")) else []
    except ValueError:
        return None
    given = [word for word in words[2:] if word not in _HARMLESS_FLAGS]
    names = list(map(normpath, given))
    if words[:2] == ["git", "rm"] and names and all(_is_tracked(name, tracked) for name in names):
        return [FilePatch(name, number, deletes=True, group=number) for name in names]
    if words[:2] != ["git", "mv"] or len(names) < 2 or not all(_is_tracked(name, tracked) for name in names[:-1]):
        return None
    is_folder = (
        given[-1].endswith(("/", ".")) or len(names) > 2 or any(f"/{names[-1]}/" in f"/{own}" for own in tracked)
    )
    targets = [normpath(join(names[-1], basename(name))) if is_folder else names[-1] for name in names[:-1]]
    # With no suffix where the file has one, the name may be that of a folder that the reply makes.
    if not is_folder and "." in basename(names[0]) and "." not in basename(names[1]):
        return None
    return [FilePatch(target, number, source=name, group=-number) for name, target in zip(names, targets)]


def _is_tracked(name: str, tracked: set[str]) -> bool:
    """From the root, or from a folder that the command may be run in."""
    return name in tracked or any(ends_in(own, name) for own in tracked)


def _touches(text: str, known: Collection[str], *, anywhere: bool) -> bool:
    words = {normpath(word.replace("\\", "/")) for word in re.findall(r"[^\s'\";&|]+", text)} - {"."}
    start = "*/" if anywhere or "find " in text else "/"
    patterns = [start + re.sub(r"\{.*\}", "*", word) + end for word in words for end in ("", "/*")]
    return any(fnmatchcase(f"/{name}", pattern) for pattern in patterns if re.search(r"\w", pattern) for name in known)


def asked_in_prose(prose: list[Line]) -> Iterator[tuple[Line, str]]:
    """Each name that a sentence says to delete or to move."""
    for line in prose:
        if not _IS_OPTIONAL.search(line.text):
            yield from ((line, found["gone"] or found["moved"]) for found in _ASKS.finditer(line.text))
            yield from ((line, name) for name in re.findall(r"`(?:git )?(?:mv|rm) ([^`\s-][^`\s]*)[^`]*`", line.text))
