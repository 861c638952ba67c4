"""Moves and removals that a reply leaves to the shell, or to its reader. No command is ever run."""

import re
import shlex
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from posixpath import basename, join, normpath
from typing import NamedTuple, Protocol

from applier.errors import Reason, Refused
from applier.patch.parts import FilePatch
from applier.patterns import lazy
from applier.snippet.lines import Line
from applier.snippet.names import ends_in

_PROMPT = lazy(r"\s*(?:[$%]|PS[^>]*>) ")
_MOVES = {"mv", "ren", "rename", "move", "move-item", "rename-item"}
_REMOVES = {"rm", "rmdir", "unlink", "del", "remove-item"}
_LEADING = {"sudo", "do", "then", "else", "xargs", "{", "!"}
_STEERS = {"cd", "pushd", "if", "for", "while", "case", "function", "source", "."}  # what follows depends on them
_ONLY_LOOKS = {"status", "diff", "log", "add"}  # of git's commands
_HARMLESS_FLAGS = {"--", "-v", "--verbose", "-q", "--quiet", "-f", "--force"}
_IS_OPTIONAL = lazy(
    r"(?i)\b(?:if (?:you|needed|necessary|desired|it|that|this|something|anything)|optional(?:ly)?|undo|revert"
    r"|roll ?back|alternatively|later|(?:not|never)\W+run)\b|n't\W+run"
)
_ASKS = lazy(
    r"(?i)(?:^\W*(?:\d+\W+)?|[.:;] +)(?:(?:and|then|next|also|finally|first|now),? )*(?:"
    r"(?:delete|remove) (?:the )?(?:old |now.unused |unused )?(?:file )?`(?P<gone>[^`]+)`(?!'s| (?:from|in|import))"
    r"|(?:rename|move) (?:the )?(?:file )?`(?P<moved>[^`]+)` (?:to|into|as) `)"
)
_UNFENCED = lazy(r"(?:`|^\s*(?:\$ )?)(?:git )?(?:mv|rm)(?: -\S*)* ([^`\s]+)")


class Files(Protocol):
    """The worktree, by the names that a reply uses."""

    def read(self, name: str) -> str | None:
        """None if there is no such file."""

    def ending_in(self, name: str) -> list[str]:
        """The files for which this could be a short name."""

    def has_folder(self, name: str) -> bool: ...

    def tracked(self) -> Collection[str]: ...


class _Command(NamedTuple):
    words: list[str]
    line: Line
    is_plain: bool  # nothing on its line is piped, redirected or expanded

    @property
    def verb(self) -> str:
        """For a move or a removal, its name."""
        verbs = [self.words[0]]
        if self.words[0] in ("git", "find"):
            verbs = self.words[1:4] if self.words[0] == "git" else [own.replace("-delete", "rm") for own in self.words]
            verbs = [] if verbs[:1] in (["commit"], ["remote"]) else verbs
        is_idle = {"--cached", "--dry-run"} & set(self.words)
        return "" if is_idle else next((own for own in map(str.lower, verbs) if own in _MOVES | _REMOVES), "")


class Shell:
    """Reads a reply's shell blocks in turn, as one terminal would get them."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._folders: set[str] = set()  # made by `mkdir`
        self._moved: set[str] = set()
        self._earlier: list[_Command] = []  # which are not carried out

    def read(self, lines: list[Line], prose: list[Line], written: Collection[str]) -> list[FilePatch]:
        """Each plain `git mv` and `git rm`. Any other move or removal of a tracked or `written` file is a refusal."""
        found, commands = list[FilePatch](), list(_commands(lines))
        remarks = [*(line.text for line in prose), *(line.text.partition("#")[2] for line in lines)]
        for command in commands:
            patches = self._plain(command) if command.verb and not any(map(_IS_OPTIONAL.search, remarks)) else None
            if (
                patches is None
                and command.verb
                and (command.words[0] == "git" or self._touches(command, commands, written))
            ):
                problem = f"the reply needs `{shlex.join(command.words)[:100]}`, and no command is run"
                remedy = "Send a patch, or a block with nothing but a plain `git mv` or `git rm` of each tracked file"
                raise Refused(Reason.UNSUPPORTED, problem, remedy=remedy, snippet_line=command.line.number)
            if command.words[0] == "mkdir":
                self._folders |= set(map(normpath, command.words[1:]))
            elif patches is None:
                self._earlier.append(command)
            found += patches or []
            self._moved |= {own.name for own in patches or () if own.source and own.name}
        return found

    def _plain(self, command: _Command) -> list[FilePatch] | None:
        given = [word for word in command.words[2:] if word not in _HARMLESS_FLAGS]
        names, is_move, number = list(map(normpath, given)), command.verb == "mv", command.line.number
        sources = names[:-1] if is_move else names
        if command.words[:2] not in (["git", "mv"], ["git", "rm"]) or not command.is_plain or not sources:
            return None
        if not all(map(self._is_tracked, sources)) or any(_may_matter(own, names) for own in self._earlier):
            return None
        if not is_move:
            return [FilePatch(name, number, deletes=True) for name in names]
        is_made = any(f"{own}/".startswith(f"{names[-1]}/") for own in self._folders)
        is_folder = given[-1].endswith("/") or len(sources) > 1 or is_made or self._files.has_folder(names[-1])
        targets = [normpath(join(names[-1], basename(name))) if is_folder else names[-1] for name in sources]
        return [FilePatch(target, number, source=name) for name, target in zip(sources, targets)]

    def _is_tracked(self, name: str) -> bool:
        """From the root, or from the folder that the reply is applied in."""
        return name in self._moved or any(ends_in(own, name) for own in self._files.tracked())

    def _touches(self, command: _Command, block: list[_Command], written: Collection[str]) -> bool:
        """Where a loop or a pipe brings the names, any word of the block may be one."""
        is_fed = not command.is_plain and any(own.words[0] in ("for", "while", "find", "ls") for own in block)
        words = [word for own in (block if is_fed else [command]) for word in own.words[1:] if re.search(r"\w", word)]
        names = {normpath(re.sub(r"^\$\W?\w+\W?/", "", word)) for word in words if not word.startswith("-")}
        if command.verb in _MOVES and any(self._files.read(name) is not None for name in names):
            return True
        start = "*/" if any(own.words[0] in ("cd", "pushd", "find") for own in (*self._earlier, *block)) else "/"
        globs = [re.sub(r"\{.*\}", "*", name.replace("[", "[[]")) for name in names]
        patterns = [own for glob in globs for own in (start + glob, f"{start}{glob}/*")]
        return any(
            any(fnmatchcase(f"/{known}", own) for own in patterns)
            or any(ends_in(known, name) and self._files.read(name) is not None for name in names)
            for known in {*self._files.tracked(), *written}
        )


def _may_matter(earlier: _Command, names: list[str]) -> bool:
    """Whether a move could be wrong without this command, which is not run."""
    first, *rest = earlier.words
    if first == "git":
        return not _ONLY_LOOKS.intersection(rest[:1])
    mentions = any(basename(name) in word for name in names for word in rest)
    return first in _STEERS or "<<" in earlier.line.text or mentions


def _commands(lines: list[Line]) -> Iterator[_Command]:
    """Where some lines have a prompt, the others are output."""
    has_prompts, pending = any(_PROMPT.match(own.text) for own in lines), ""
    for line in lines:
        prompt = _PROMPT.match(line.text)
        if has_prompts and not (prompt or pending or line.text.startswith("git ")):
            continue
        text = pending + line.text[prompt.end() if prompt else 0 :]
        pending = text.removesuffix("\\") if text.endswith("\\") else ""
        words = [] if pending else _words(re.sub(r"\\(?=\w)", "/", text))
        is_plain = not any(re.search(r"[$`*?{}~<>|]", word) or word in ("(", ")") for word in words)
        command: list[str] = []
        for word in (*words, ";"):
            if not word.strip(";&|()"):
                yield from [_Command(command, line, is_plain)] * bool(command)
                command = []
            elif command or not (word in _LEADING or word.startswith("-")):
                command.append(word)


def _words(text: str) -> list[str]:
    reader = shlex.shlex(text, posix=True, punctuation_chars=True)
    reader.whitespace_split = True
    try:
        return list(reader)
    except ValueError:  # a quote goes on in the next line
        return text.split()


def asked_in_prose(prose: list[Line]) -> Iterator[tuple[Line, str]]:
    """Each name that a sentence says to delete or to move."""
    for line in prose:
        if not _IS_OPTIONAL.search(line.text):
            yield from ((line, found["gone"] or found["moved"]) for found in _ASKS.finditer(line.text))
            yield from ((line, name) for name in _UNFENCED.findall(line.text))
