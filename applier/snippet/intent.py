"""What the instruction and the snippet's notes ask for."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from applier.patterns import lazy
from applier.snippet.lines import Line, Role
from applier.snippet.markers import comment_body
from applier.syntax.languages import PLAIN_TEXT, language_of
from applier.syntax.outline import Outline
from applier.syntax.tokens import WORD

_REMOVE = r"(?:remov(?:e[sd]?|ing)|delet(?:e[sd]?|ing)|drop(?:s|ped|ping)?|get(?:ting)? rid of|retire|take out)"
_OTHER_VERB = (
    r"(?:add|updat|chang|mak|us|keep|call|replac|renam|fix|switch|mov|rais|set|bump|return|pass|simplif|clean|import"
    r"|adjust|ensur|creat|leav|inlin|rel|let|put|read|tak|log)(?:e|es|ed|s|ing|y|ying)?\b"
)
_OBJECT_END = (
    rf"[;:\n(—]|\.(?:\s|$)| - |(?:,| and| then| but|, and) (?:also |then )?(?:{_OTHER_VERB} |{_REMOVE} |I\b|it\b)"
    r"|,? (?:so|since|because|that|which|when|whenever|if|unless|as|while|now|by|to|for|before|after|with|on|at"
    r"|once)(?![\w-])|$"
)
_REMOVAL = lazy(rf"(?i)(?<![\w`'.])(?<!not )(?<!n't )(?<!the ){_REMOVE}:? (?=(.+?)(?:{_OBJECT_END}))")
# "Log each deleted row" and "add a button to delete the cache" tell what the code does, and remove none of it.
_OF_BEHAVIOUR = lazy(
    r"(?i)\b(?:each|every|an?|any|all|of|for|on|when|before|after|while|without|that|which|can|it|soft)[ -]$"
    r"|^\W*(?:I \w+ |I'\w+ )?(?:add|allow|let|support|implement|creat)\w* [^.;,]*\bto $"
)
_PASSIVE = lazy(r"(?i)(?:^|[.;] )([^.;]+?) (?:is|are|was|were|can|should)(?: be)? (?:no longer|removed|deleted|go\b)")
_REPLACEMENT = lazy(r"(?i)\b(?:(?:replac|renam|swap|switch|chang)\w* (.+?) (?:with|by|to|for|->|→)\s|renamed from (\S+)"
                    r"|(?:merg|combin|collaps|consolidat|fold)\w* (.+?) into\s"
                    r"|(?:formerly|was:|instead of|in place of|replaces|replacing|supersedes) ([^,;]+))")  # fmt: skip
_SCOPE = lazy(r" (?:from|in|inside|of|under|within) ")
_MEMBER = lazy(r"\b([A-Z]\w*[a-z]\w*)(?:\.|::|#)(\w{3,})\b(?![.\w])")  # of a class, which is then its scope
_ITEM_BREAK = lazy(r",? and |, | & |,? (?:along|together) with ")
_FILLER = lazy(
    r"(?i)(?:re)?mov\w*|delet\w*|drop(?:ped)?|the|an?|its|their|all|any|both|old|was|were|is|are|has|have|been|here"
    r"|this|these|that|now|and|s|unused|entirely|whole|entire|obsolete|deprecated|redundant|dead|stale|leftover|stray"
    r"|existing|related|unneeded|unnecessary|duplicated?|extra|last|first|too|also|completely"
)
# What an instruction calls a thing, by the kind of thing.
_NOUNS = {
    "definition": r"functions?|methods?|helpers?|class(?:es)?|structs?|enums?|interfaces?|types?|tests?|targets?|rules?"
    r"|handlers?|components?|definitions?|implementations?|constants?|variables?|sections?|tables?|resources?|macros?",
    "import": r"imports?|includes?|requires?",
    "use": r"calls?|uses?|usages?|references?|arguments?|param(?:eter)?s?|checks?|logs?|logging|prints?|comments?"
    r"|docs?|documentation|prefix|suffix|annotations?|decorators?|attributes?",
    "block": r"branch(?:es)?|cases?|arms?|blocks?|routes?|endpoints?|services?|steps?|jobs?|stages?|elements?|tags?"
    r"|commands?|entry|entries|keys?|fields?|columns?|lines?|options?|settings?|propert(?:y|ies)|items?|rows?"
    r"|dependenc(?:y|ies)|statements?|flags?|links?|code",
}
_REMOVES = lazy(
    rf"(?i)\b(?:{_REMOVE}|no longer|strip|inlin|retir|stop|simplif|eliminat|clean|revert"
    r"|empty (?:the|out|it)|nothing|reduc"
    r"|just these|only these)"
)
_REPLACES = lazy(
    r"(?i)\b(?:replac|rewrit|instead|swap|switch|overhaul|convert|migrat|in place of"
    r"|reword|rephras|turn\w* (?:\S+ ){1,4}into)"
)
_RESTRUCTURES = lazy(
    r"(?i)\b(?:extract|inlin|collaps|merg|consolidat|combin|dedup|duplicat|repeated|refactor|simplif|flatten|split|fold"
    r"|factor|reus|shar(?:e|ing)\b|into (?:an?|its own|one) )"
)
_MOVES = lazy(r"(?i)\b(?:mov(?:e|ed|es|ing)|reorder|swap|hoist|sort)")
_RENAMES = lazy(r"(?i)\b(?:renam|formerly|now called)")
_ADDS = lazy(
    r"(?i)(?:^\W*(?:\w+(?:\(.*?\))?: )?|\b(?:will|am|'m|'ll|have|'ve|to|also|now) )"
    r"(?:also|add(?:ing|ed|s)?|append(?:ing)?|insert(?:ing)?|introduc\w+|register(?:ing)?|creat(?:e|ing)|new)\b"
    r"|\b(?:as well|too)\W*$|\bthe same way as\b"
)
_ALTERS = lazy(
    r"(?i)\b(?:chang|updat|fix|mak(?:e|ing)|us(?:e|ing)\b|bump|rais|lower|modif|refactor"
    r"|and (?:\w+ (?:it|the)|turn|set|enabl|disabl)\b)"
)
_RESPACES = lazy(r"(?i)(?:\b|re)(?:spac(?:es?|ing)\b|whitespace|format(?:ting|ter|ted)\b|align|hard break)|reformat")
_REINDENTS = lazy(r"(?i)indent|dedent|\btabs?\b|reformat|\b(?:\d|two|four)[ -]spaces?\b")
_RESTYLES = lazy(
    r"(?i)\b(?:quot(?:es?|ing|ed)\b|semicolon|(?:code )?style\b|lint|typograph|apostroph|prettier|black\b)"
)
_COMMENTS = lazy(
    r"(?i)comment|docstring|\btodo|\bfixme|\bdocs?\b|noqa|ignore|suppress|pragma|directive"
    r"|disable|nolint|\bnote\b"
)
_FILE = r"(?:\w*file|contents?|document|module|script|page|readme|config\w*)"
_ALL = r"(?:whole|entire|complete|full) (?:\S+ )?"
_REWRITE = r"(?:rewrit|rewrot|overwrit|replac|regenerat|redo)\w* "
# The file must be what is rewritten: "read the whole file" and "replace the file handle" are about its code.
_REWRITES_FILE = lazy(
    rf"(?i)(?:^\W*|\b(?:here(?: i|')s|this is|provid\w+|updat\w+|refactor\w*|reformat\w*) )(?:the |an? )?{_ALL}{_FILE}"
    rf"|\b(?:{_REWRITE}(?:the |this )?(?:{_ALL})?(?:{_FILE}(?:'s| contents?)*|everything|all of (?:it|this))"
    r"(?= *(?:[.,:;(]|$)| (?:with|by|to|so|as|and|in|for|from|of|using|around|entirely|completely)\b)"
    r"|(?:rewrit|rewrot)\w* the (?:whole|entire)|completely re"
    r"|(?:turn|reduc|cut|convert|shrink)\w* (?:this|the) (?:file|script|module|page|config\w*) (?:into|to|down)"
    r"|all that(?: is|'s) left)"
)
_MAY_REWRITE_FILE = lazy(
    r"(?i)\b(?:from scratch|overhaul|start(?:ing)? over|keep(?:ing)? only|nothing else"
    r"|(?:reduce|trim|cut|strip|shrink|pare)\w* .{0,40}\b(?:down|to just|to only))"
)
_REWRITES_PART = lazy(
    rf"(?i)\b(?:rewrit|rewrot|overhaul|redo|rebuil)\w* (?:\S+ ){{0,3}}(?:{_NOUNS['definition']}|{_NOUNS['block']})\b"
)
_WHOLE_FILE = lazy(r"(?i)\b(?:file|module|script|document|page|everything|\w+file)\b")
_REWRITING_VERB = lazy(r"(?i)\b(?:rewrit|rewrot|redo|overhaul|start(?:ing)? over)")
_CONTRAST = lazy(r"(?i)\b(?:like|unlike|as in|same as|similar to|not|except|instead of|matching|mirror\w*) [^,.;]*")
_NEIGHBOUR = lazy(
    r"(?i)\b(?:(after|below|following|next to|between)|before|above) (?:the )?(?:existing )?[`'\"]?([\w.-]*\w)"
)
_FILE_NAME = lazy(r"\w[\w./-]*\.\w+")
_CODE_WORD = lazy(r"_|[a-z][A-Z]")
_NAME_PART = lazy(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])|\d+")


def mentions(text: str, name: str) -> bool:
    return (
        name in text
        and bool(WORD.search(name))
        and bool(re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w-]|/[\w:])", text))
    )


@lru_cache(4096)
def stems(text: str) -> frozenset[str]:
    """`maxRetries` and "the max retries" have the same."""
    return frozenset(part.lower().removesuffix("s") for part in _NAME_PART.findall(text)) - {""}


class Removal(NamedTuple):
    """One thing that is to go: "the unused json import from the header" is (json, import, header)."""

    text: str
    words: tuple[str, ...]
    noun: str  # a key of _NOUNS, or ""
    scope: str
    row: int | None  # of the note that asks for it
    phrase: str  # the whole list that it is part of

    @property
    def is_of_duplicate(self) -> bool:
        return bool(re.search(r"(?i)\b(?:duplicat|second|extra|repeated)", self.phrase))

    def lines_in(self, outline: Outline) -> list[int]:
        """The lines of code that have all its words, or that define one of them."""
        wanted = stems(" ".join(self.words))
        longest, joined = max(wanted, key=len, default="\n"), "".join(self.words).lower()
        keys = ((at, key) for at, key in enumerate(outline.keys) if longest in key.lower())
        # "jQuery" is `jquery`, and "the health check" is `HEALTHCHECK`.
        lines = [
            at
            for at, key in keys
            if wanted <= stems(key)
            or joined in stems(key)
            or {*map(str.lower, self.words)} <= {*WORD.findall(key.lower())}
        ]
        for word in filter(_CODE_WORD.search, self.words):
            lines += outline.defined.get(word, ())
        return sorted(set(filter(outline.is_code, lines)))

    def is_name_of(self, outline: Outline, line: int) -> bool:
        definition = outline.definitions.get(line)
        names = (
            outline.imported(line)
            if outline.is_import(line)
            else {definition.short_name if definition else outline.head(line) or ""}
        )
        wanted = stems(" ".join(self.words))
        return any(stems(name) == wanted or (name in self.words and _CODE_WORD.search(name)) for name in names if name)


def _is_of_behaviour(before: str, thing: str) -> bool:
    return bool(_OF_BEHAVIOUR.search(before)) or (before.endswith(" to ") and thing.startswith(("a ", "an ")))


def _removals(phrase: str, row: int | None) -> list[Removal]:
    objects, *scope = _SCOPE.split(phrase, maxsplit=1)
    items = [(item, scope[0] if scope else "") for item in _ITEM_BREAK.split(objects)]
    if scope:  # "the call in run and the helper": the list goes on
        items += [(item, "") for item in _ITEM_BREAK.split(scope[0])[1:] if item.startswith(("the ", "its "))]
    found, noun = list[Removal](), ""
    for item, where in reversed(items):  # "the os and sys imports": a plural serves all
        if not where and (member := _MEMBER.search(item)):
            item, where = item.replace(member[0], member[2]), member[1]
        words = [word for word in WORD.findall(item) if not _FILLER.fullmatch(word)]
        nouns = {word: kind for word in words for kind, own in _NOUNS.items() if re.fullmatch(own, word.lower())}
        nouns = {word: kind for word, kind in nouns.items() if f"`{word}" not in item}
        word, noun = list(nouns.items())[-1] if nouns else ("s", noun)
        found.insert(0, Removal(item, tuple(own for own in words if own not in nouns), noun, where, row, objects))
        noun = noun if word.endswith("s") else ""
    return found


class Intent:
    def __init__(self, instruction: str | None, rows: list[Line], path: str) -> None:
        self._path = path
        self.instruction = text = (instruction or "")[:4000]
        self._notes = {at: row for at, row in enumerate(rows) if row.role in (Role.NOTE, Role.REMOVAL)}
        labels = [row.text for row in self._notes.values() if row.role is Role.NOTE]
        self._spoken = " . ".join([text, *labels])
        self.removes_something = bool(text and _REMOVES.search(text))
        self.replaces_something = bool(text and _REPLACES.search(text))
        self.renames_something = bool(text and _RENAMES.search(text))
        self.moves_something = bool(text and _MOVES.search(text))
        self.adds_something = bool(text and _ADDS.search(text))
        others = self.removes_something, self.replaces_something, self.renames_something, self.moves_something
        self.alters = bool(text and _ALTERS.search(text))
        self.only_adds = self.adds_something and not any(others) and not self.alters
        self.reindents = bool(text and _REINDENTS.search(text))

    @cached_property
    def removals(self) -> list[Removal]:
        text = self.instruction
        verbs = (verb for verb in _REMOVAL.finditer(text) if not _is_of_behaviour(text[: verb.start()], verb[1]))
        phrases = [*(verb[1] for verb in verbs), *_PASSIVE.findall(text)] if self.removes_something else []
        found = [removal for phrase in phrases for removal in _removals(phrase, None)]
        found = [removal for removal in found if not self._is_other_file(removal.scope)]
        for at, row in self._notes.items():
            if row.role is Role.REMOVAL:
                words = (comment_body(row.text) or "").strip(" ([.…])-").replace("()", "")
                words = re.sub(r"(?i)^(?:removed?|deleted?|moved):", "", words)
                found += _removals(re.split(f"{_OBJECT_END}|, (?:use|see)| replaced| in favou?r| into", words)[0], at)
        return found

    def _is_other_file(self, scope: str) -> bool:
        """One instruction serves all the files of a reply."""
        files = [name for name in _FILE_NAME.findall(scope) if language_of(name) is not PLAIN_TEXT]
        return bool(files) and not any(f"/{self._path}".endswith(f"/{name}") for name in files)

    @cached_property
    def _replaced(self) -> str:
        phrases = ("".join(groups) for groups in _REPLACEMENT.findall(self._spoken))
        return " . ".join(phrase for phrase in phrases if not re.search(r"(?i)\b(?:calls?|uses?|usages?)\b", phrase))

    @cached_property
    def _targets(self) -> str:
        return _CONTRAST.sub("", self._spoken)

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self._spoken)

    @cached_property
    def outgoing_stems(self) -> frozenset[str]:
        """Of all that is to be removed or replaced."""
        return stems(" ".join([self._replaced, *(word for removal in self.removals for word in removal.words)]))

    def targets(self, name: str) -> bool:
        return mentions(self._targets, name)

    def removes(self, name: str) -> bool:
        """The name must be the verb's object: "remove the check from parse" does not remove parse."""
        # A selector is called by its word: `&--blink` is "the blink modifier".
        names = {name, name.lstrip("&-_.#:")} - {""}
        return any(
            removal.noun != "use"
            and (any(mentions(removal.text, own) for own in names) or stems(name) == stems(" ".join(removal.words)))
            for removal in self.removals
            if removal.words
        )

    def replaces(self, name: str) -> bool:
        """Or renames."""
        return mentions(self._replaced, name)

    def moves(self, name: str) -> bool:
        return any(mentions(clause, name) for clause in self._moved)

    @cached_property
    def _moved(self) -> list[str]:
        clauses = [*re.split(r"[;\n]|\.\s", self.instruction), *(row.text for row in self._notes.values())]
        objects = (re.split(r" (?:above|below|before|after|to|into|from|so|next) ", own)[0] for own in clauses)
        return list(filter(_MOVES.search, objects))

    @cached_property
    def restructures(self) -> bool:
        return bool(_RESTRUCTURES.search(self.instruction))

    @cached_property
    def respaces(self) -> bool:
        return bool(_RESPACES.search(self.instruction))

    @cached_property
    def restyles(self) -> bool:
        return self.respaces or bool(_RESTYLES.search(self.instruction))

    @cached_property
    def is_about_comments(self) -> bool:
        return bool(_COMMENTS.search(self.instruction)) and not self.only_adds

    @cached_property
    def rewrites_file(self) -> bool:
        """Not so if it is one function that is to be written "from scratch"."""
        text, name = self.instruction, re.escape(self._path.rpartition("/")[2])
        names_file = _WHOLE_FILE.search(text) or re.search(name, text)
        is_loosely_said = _MAY_REWRITE_FILE.search(text) and (names_file or _REWRITING_VERB.search(text))
        is_said = _REWRITES_FILE.search(text) or re.search(rf"(?i)\b{_REWRITE}(?:the |all of )?\S*{name}", text)
        return bool(is_said or is_loosely_said) and not (_REWRITES_PART.search(text) and not names_file)

    @cached_property
    def neighbours(self) -> list[tuple[bool, str]]:
        """(Is it after?, name) for each "after foo" or "above foo"."""
        return [(bool(after), name.split(".")[-1]) for after, name in _NEIGHBOUR.findall(self._targets)]
