"""Nothing that the edit asks for is left undone: no removal, no repetition, and `unchanged` is true."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from rapidfuzz.distance import Indel, Prefix

from applier.errors import CONFIRM_DELETION, SHOW_DELETION, Reason, Refused
from applier.patterns import lazy
from applier.snippet.intent import mentions
from applier.snippet.lines import Role, Sign
from applier.snippet.markers import asks_for_more, comment_body
from applier.syntax.source import Source
from applier.syntax.tokens import WORD
from applier.verify.comparison import Comparison, failed

if TYPE_CHECKING:
    from applier.alternatives import Candidate

_EVERYWHERE = lazy(
    r"(?i)\b(?:everywhere|throughout|globally|(?<!ing )(?:all|every|each) (?:of )?(?:the |its |their )?[\w`]+"
    r"|(?:and|with|including) (?:its|their|the) (?:callers|uses|usages|references|call sites))\b"
)
_VAGUE = lazy(r"(?i)\b(?:the old|some|stuff|logic|things?|parts?|rest)\b")
_TOKEN = lazy(r"\w+|\S")
_PATH = lazy(r"\w+(?:\.\w+)+")
_MOST_PLACES = 8


def left_undone(seen: Comparison) -> Refused | None:
    return _falsely_unchanged(seen) or _not_removed(seen) or _not_repeated(seen)


def _falsely_unchanged(seen: Comparison) -> Refused | None:
    source, snippet = seen.source, seen.snippet
    for row in range(len(snippet)) if not seen.removed else ():
        if snippet.sign(row) is Sign.DELETE and snippet.places[row] and not seen.touched:
            return failed(f"`{snippet.lines[row].strip()[:80]}` would stay, though its line starts with `-`")
    if seen.touched:
        return None
    for above, below in pairwise(seen.runs):
        if snippet.hunk_of[above.rows[-1]] == snippet.hunk_of[below.rows[0]]:
            problem = "the snippet only leaves out code: it is either a deletion or an edit that is already applied"
            number, line = (
                snippet.rows[below.rows[0]].number,
                min(source.next_filled(above.lines[-1], 1), len(source) - 1),
            )
            return Refused(
                Reason.AMBIGUOUS,
                problem,
                remedy=CONFIRM_DELETION,
                snippet_line=number,
                candidates=(source.candidate(line),),
            )
    intent = snippet.intent
    for row, line in seen.line_of.items() if intent.reindents or intent.restyles else ():
        if snippet.lines[row] != source.lines[line] and snippet.sign(row) is Sign.NONE:
            problem = "the instruction asks for a new style, and it is unclear how much of the snippet's is meant"
            return Refused(
                Reason.COSMETIC,
                problem,
                remedy="Send the change as `-` and `+` lines",
                snippet_line=snippet.rows[row].number,
            )
    return None


def _not_removed(seen: Comparison) -> Refused | None:
    """Where a note or the instruction removes something that the file has, it must go."""
    source, snippet = seen.source, seen.snippet
    touched = {line for block in seen.touched for line in block.old if source.keys[line]}
    for removal in snippet.intent.removals:
        lines = removal.lines_in(source)
        hidden = [line for line in lines if source.keys[line] not in snippet.keys]
        if not touched.isdisjoint(lines) or (touched and not hidden):
            continue
        # One name that the file lacks was removed before. Other words may describe what is still there.
        was_done = not lines and len(removal.words) == 1 and not _VAGUE.search(removal.text)
        named = [line for line in hidden if removal.is_name_of(source, line)]
        is_plain = (
            bool(named)
            and removal.noun != "use"
            and not removal.scope
            and (not touched or removal.noun in ("definition", "import"))
        )
        if removal.row is not None and not (was_done and not seen.touched):
            problem = f"the note `{snippet.rows[removal.row].text.strip()[:100]}` does not name one thing to remove"
            number = snippet.rows[removal.row].number
            return Refused(
                Reason.AMBIGUOUS, problem, remedy=SHOW_DELETION, snippet_line=number, candidates=_at(source, lines)
            )
        owners = (source.definitions.get(up) for line in hidden for up in source.ancestors(line))
        is_plain = is_plain or any(own and mentions(removal.scope, own.short_name) for own in owners)
        if is_plain or (not seen.touched and not was_done):
            problem = f"the instruction removes {removal.text}, but the merge would not"
            return Refused(Reason.AMBIGUOUS, problem, remedy=SHOW_DELETION, candidates=_at(source, named or hidden))
    return None


def _at(source: Source, lines: list[int]) -> "tuple[Candidate, ...]":
    return tuple(map(source.candidate, lines[:_MOST_PLACES]))


def _not_repeated(seen: Comparison) -> Refused | None:
    """ "Everywhere", or "same for the others": an edit that shows one place of several is not half done."""
    source, snippet, intent = seen.source, seen.snippet, seen.snippet.intent
    spoken = (row for row in snippet.rows if row.role is not Role.TEXT)
    note = next((row for row in spoken if asks_for_more(comment_body(row.text) or row.text)), None)
    if not note and not _EVERYWHERE.search(intent.instruction):
        return None
    left = _places_left(seen, f"{intent.instruction} {note.text if note else ''}")
    if not left and not (note and seen.touched):
        return None
    where = (
        f" at line{'s' * (len(left) > 1)} {', '.join(str(line + 1) for line in left[:_MOST_PLACES])}" if left else ""
    )
    problem = f"the edit asks for the same change in places that it does not show{where}"
    return Refused(
        Reason.INCOMPLETE,
        problem,
        remedy="Show every place in the snippet",
        snippet_line=note.number if note else None,
        candidates=_at(source, left),
    )


def _places_left(seen: Comparison, words: str) -> list[int]:
    """Lines out of the snippet's sight that still have what it replaces in a line that it shows."""
    source, shown, left = seen.source, set(seen.snippet.keys), set[int]()
    for old, new in seen.blocks:
        for line in filter(source.is_telling, old if len(old) <= _MOST_PLACES else ()):
            tokens = _TOKEN.findall(source.keys[line])
            options = (_TOKEN.findall(seen.keys[at]) for at in new[:200])
            version = max(options, key=lambda own: Indel.normalized_similarity(tokens, own), default=[])
            if Indel.normalized_similarity(tokens, version) < 0.5:
                continue
            lost, gained = (
                set(filter(WORD.match, set(one) - set(other))) for one, other in ((tokens, version), (version, tokens))
            )
            named = {word for word in lost | gained if mentions(words, word) and len(word) > 1}
            left.update(source.places[source.keys[line]] if named else ())
            if (
                lost and named and len(lost | gained) <= 4 and (len(lost) == 1 or lost & named)
            ):  # a word or two for others
                # "All uses of `job.owner`" are not those of `task.owner`.
                paths = [
                    own
                    for own in _PATH.findall(words)
                    if lost.intersection(own.split(".")) and own in source.keys[line]
                ]
                pattern = f" {' '.join(_TOKEN.findall(paths[0]))} " if paths else _replaced_text(tokens, version)
                places = (
                    at
                    for at in source.lines_using(min(lost))
                    if pattern in " ".join(["", *_TOKEN.findall(source.keys[at]), ""])
                )
                left.update(at for at in places if not gained or not gained <= set(WORD.findall(source.keys[at])))
            elif named and not lost:  # a call gains an argument, or a tag an attribute
                left.update(_unextended(source, tokens, version, gained))
    return sorted(line for line in left - set(seen.removed) if source.keys[line] not in shown)


def _replaced_text(tokens: list[str], version: list[str]) -> str:
    """The first run of tokens that has gone."""
    step = next(step for step in Indel.opcodes(tokens, version) if step.tag == "delete")
    return " ".join(["", *tokens[step.src_start : step.src_end], ""])


def _unextended(source: Source, tokens: list[str], version: list[str], gained: set[str]) -> list[int]:
    """The lines with the call or the tag that has grown in this one, and without what it gained."""
    opened = "".join(f" {token}" for token in tokens[: Prefix.similarity(tokens, version)])
    names = re.findall(r"(\w+) \(|< (\w+)", opened)
    name = "".join(names[-1]) if names else ""
    lines = (line for line in source.lines_using(name) if re.search(rf"\b{name}\(|<{name}\b", source.keys[line]))
    return [
        line
        for line in lines
        if not gained <= set(WORD.findall(source.block_key(line))) and line not in source.definitions
    ]
