"""What the instruction and the snippet's notes say about names."""

import re

from applier.patterns import lazy
from applier.snippet.lines import Role
from applier.snippet.read import Snippet
from applier.syntax.tokens import WORD

_CLAUSE = lazy(
    r"[;\n]|\.(?:\s|$)|,? \b(?:and|then|but|while) (?=(?:add|updat|chang|mak|us|keep|call|replac)\w*\b)"
    r"|(?:,|,? and|,? then) (?=(?:remov|delet)(?:e|ing) |drop(?:ping)? )"
)
_REMOVES = lazy(r"(?i)\b(?:remov|delet|drop|get(?:ting)? rid|no longer|strip|inlin|replac|merg|retir|stop)")
_MOVES = lazy(r"(?i)\b(?:mov(?:e|ed|es|ing)|reorder|swap|hoist|sort)")
_RENAMES = lazy(r"(?i)\b(?:renam|was\b|formerly|now called|becomes)")
_ADDS = lazy(r"(?i)\W*(?:I(?: am|'m| will) )?(?:also|add(?:ing)?|append(?:ing)?|insert(?:ing)?)\b")
_ALTERS = lazy(r"(?i)\b(?:chang|updat|replac|switch|instead|fix|mak|us(?:e|ing)\b|and \w+ing|and \w+ (?:it|the))")
_RESTYLES = lazy(
    r"(?i)\b(?:quot|spac|whitespace|format|indent|semicolon|comment|docstring|style|lint|typograph|apostroph|align"
    r"|todo)"
)
_CONTRAST = lazy(r"(?i)\b(?:like|unlike|as in|same as|similar to|not|except|instead of|matching|mirror\w*) [^,.;]*")


def mentions(text: str, name: str) -> bool:
    return (
        name in text
        and bool(WORD.search(name))
        and bool(re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w-]|/[\w:])", text))
    )


class Hints:
    def __init__(self, instruction: str | None, snippet: Snippet) -> None:
        self.instruction = instruction or ""
        notes = [row.text for row in snippet.rows if row.role in (Role.NOTE, Role.REMOVAL)]
        self._clauses = [*_CLAUSE.split(self.instruction), *notes]
        self._about = {verb: list(filter(verb.search, filter(None, self._clauses))) for verb in (_RENAMES, _REMOVES)}
        self.removals = [row.text for row in snippet.rows if row.role is Role.REMOVAL]
        labels = [row.text for row in snippet.rows if row.role is Role.NOTE]
        self._targets = _CONTRAST.sub("", " . ".join([self.instruction, *labels]))

    def _says(self, verb: re.Pattern[str], name: str) -> bool:
        return any(mentions(clause, name) for clause in self._about[verb])

    def targets(self, name: str) -> bool:
        return mentions(self._targets, name)

    def removes(self, name: str) -> bool:
        """The name must be the verb's object: "remove the check from parse" does not remove parse."""
        if not self._about[_REMOVES]:
            return False
        objects = (
            re.split(r" (?:from|in|inside|with|into|after|before|of|so|since) ", clause)[0] for clause in self._clauses
        )
        # A selector is called by its word: `&--blink` is "the blink modifier".
        names = {name, name.lstrip("&-_.#:")} - {""}
        return any(_REMOVES.search(clause) and any(mentions(clause, own) for own in names) for clause in objects)

    def moves(self, name: str) -> bool:
        objects = (
            re.split(r" (?:above|below|before|after|to|into|from|so|next) ", clause)[0] for clause in self._clauses
        )
        return any(_MOVES.search(clause) and mentions(clause, name) for clause in objects)

    def renames(self, name: str) -> bool:
        return self._says(_RENAMES, name)

    def renames_in(self, old: str, new: str) -> bool:
        """Whether two lines differ only by a rename that is asked for."""
        if not self._about[_RENAMES]:
            return False
        changed = set(WORD.findall(old)) ^ set(WORD.findall(new))
        return len(changed) == 2 and any(map(self.renames, changed & set(WORD.findall(old))))

    @property
    def removes_something(self) -> bool:
        return bool(_REMOVES.search(self.instruction))

    @property
    def only_adds(self) -> bool:
        others = (_ALTERS, _REMOVES, _MOVES, _RENAMES)
        return bool(_ADDS.match(self.instruction)) and not any(verb.search(self.instruction) for verb in others)

    @property
    def removes_comments(self) -> bool:
        return any(_REMOVES.search(clause) and re.search(r"(?i)\bcomment|\bTODO", clause) for clause in self._clauses)

    @property
    def renames_something(self) -> bool:
        return bool(re.search(r"(?i)\brenam", self.instruction))

    @property
    def moves_something(self) -> bool:
        return bool(_MOVES.search(self.instruction))

    @property
    def restyles(self) -> bool:
        return bool(_RESTYLES.search(self.instruction))

    def neighbours(self) -> list[tuple[bool, str]]:
        """(Is it after?, name) for each "after foo" or "above foo"."""
        found = re.findall(
            r"(?i)\b(?:(after|below|following|next to)|before|above) (?:the )?`?([\w.]*\w)", self._targets
        )
        return [(bool(after), name.split(".")[-1]) for after, name in found]
