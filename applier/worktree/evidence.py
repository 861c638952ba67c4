"""Whether an edit's writer had seen an uncommitted change. Nothing records a read, so the edit must tell."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import groupby, pairwise

from applier.patterns import lazy
from applier.snippet.intent import Intent, stems
from applier.snippet.lines import Line, Sign
from applier.snippet.markers import comment_body, may_elide, tells_of_removal
from applier.syntax.tokens import WORD
from applier.text import indent_of
from applier.worktree.foreign import Foreign
from applier.worktree.lineview import Splice, is_version, splices, words

_REVERTS = lazy(
    r"(?i)\b(?:revert|undo|restor|reinstat|re-?add|re-?enabl|uncomment|roll ?back|back (?:to|in|out)\b"
    r"|(?:put|bring|add|roll|tak|chang|set)\w* (?:\S+ ){0,4}back\b).*?(?= and | then |[,;]|\.\s|$)"
)
# "Check it, so that we drop bad jobs" removes no code.
_ORDERS = lazy(r"(?i)(?:^\W*|[,;:.] |\b(?:and|then|also|now|I|will) |'ll )(?:remov|delet|drop|get rid|take out|replac)")
_TOKEN = lazy(r"\w+|\S")


class Verdict(Enum):
    MEANT = auto()  # the writer knew of the change
    LIKELY_MEANT = auto()
    UNKNOWN = auto()  # the edit replaces the lines, whichever version it saw
    STALE = auto()  # it only quotes the old lines
    CONFLICT = auto()  # it changes the old lines


def filled(lines: Iterable[str]) -> list[str]:
    return [text for line in lines if (text := line.strip())]


def changes_text(made: list[Splice], lines: list[str]) -> bool:
    return any(map(filled, _sides(made, lines)))


class Evidence:
    def __init__(self, rows: list[Line], instruction: str | None, name: str, today: list[str], ours: set[str]) -> None:
        """`ours` are the lines that our own edits wrote, which their writer knows without reading."""
        self._rows, self._today, self._ours = rows, filled(today), ours
        self._sent = filled(row.text for row in rows)
        quoted = set(self._today)
        comments = filter(None, (comment_body(text) for text in self._sent if text not in quoted))
        self._intent = Intent(". ".join([instruction or "", *filter(tells_of_removal, comments)]), [], name)
        self._deleted, self._added, self._context = (
            set(filled(row.text for row in rows if row.sign is sign)) for sign in (Sign.DELETE, Sign.ADD, Sign.CONTEXT)
        )
        # A lazy snippet may have signs of its own.
        self._deleted |= {text[1:].strip() for text in self._sent if text[0] == "-"}
        self._added |= {text[1:].strip() for text in self._sent if text[0] == "+"}

    def quotes(self, change: Foreign) -> bool:
        """A line that it wrote, or with a `+` one that it removed."""
        new, old = set(filled(change.lines)), set(filled(change.undo.lines))
        unique = {line for line in (new & set(self._sent)) - set(filled(change.older)) if WORD.search(line)}
        return not self._claims_old(change) and bool(unique or (new - old) & self._deleted or (old - new) & self._added)

    def quotes_older(self, change: Foreign) -> bool:
        """A line that only the version before it has, which shows that the read is old."""
        gone = set(filled(change.undo.lines)) - set(self._today)
        return any(map(WORD.search, gone & {*self._sent, *self._deleted}))

    def verdict_again(self, change: Foreign, before: list[str], after: list[str]) -> Verdict:
        """Of an edit that has been made already, from `before` to `after`. Only the instruction can be new."""
        is_asked = self._is_asked(change, *_sides(splices(before, after), before))
        return Verdict.LIKELY_MEANT if is_asked else Verdict.STALE

    def verdict(self, change: Foreign, place: Splice, seen: list[str], own: list[Splice]) -> Verdict:
        """`seen` is the file without the change, `place` the change in it, and `own` what the edit makes of it."""
        beside = [splice for splice in own if splice.touches(place)]
        collides = any(splice.collides(place) for splice in beside)
        if self._claims_old(change):
            return Verdict.CONFLICT if collides else Verdict.STALE
        gained, lost = _difference(change.undo.lines, change.lines)
        near_gained, near_lost = _difference(*_sides(beside, seen))
        coined, written = gained.keys() - words(change.older).keys(), words(_sides(own, seen)[1])
        if 2 * len(coined & written.keys()) >= len(coined) > 0:
            return Verdict.MEANT
        redone = (gained & near_gained) + (lost & near_lost)
        if 2 * redone.total() > (gained + lost).total() and (collides or (gained and not coined)):
            return Verdict.LIKELY_MEANT if coined else Verdict.MEANT
        if self._is_asked(change, *_sides(own, seen)):
            return Verdict.LIKELY_MEANT
        if self._shows_later_read(change) or coined & near_gained.keys():
            return Verdict.LIKELY_MEANT
        if changes_text(own, seen) and self._has_own_hunk(place, seen):  # alone, it may be a mere quotation
            return Verdict.LIKELY_MEANT
        if not collides:
            return Verdict.STALE
        if not any(splice.start <= place.start and place.stop <= splice.stop for splice in beside):
            return Verdict.CONFLICT  # it quotes some of the old lines
        old, new = _sides(beside, seen)
        is_edited = filled(new) and (not words(old) or is_version(old, new))
        # `wait(1)`, `wait(2)`, then `wait(3)`: the last would be the same after either.
        is_set_again = lost and lost <= near_lost
        return Verdict.CONFLICT if is_edited and not is_set_again else Verdict.UNKNOWN

    def _claims_old(self, change: Foreign) -> bool:
        """A patch says that the file has a line that only the older version had."""
        return bool((set(filled(change.undo.lines)) - set(self._today)) & (self._context | self._deleted))

    def _is_asked(self, change: Foreign, old: list[str], new: list[str]) -> bool:
        """By the instruction. What is said of the edit's own change, as in "add an undo button", does not count."""
        intent, (gained, lost) = self._intent, _difference(change.undo.lines, change.lines)
        about, own = _stems(gained + lost), _stems([*old, *new])
        phrases = (stems(phrase) for phrase in _REVERTS.findall(intent.instruction))
        if any(phrase & (about - own) or not _telling(phrase) & own for phrase in phrases):
            return True
        is_unexplained = words(old) <= words(new) and not _telling(intent.outgoing_stems) & own
        if is_unexplained and _ORDERS.search(intent.instruction) and (intent.replaces_something or not lost):
            return True
        values = {word for word in gained + lost if word[0].isdigit()} - words([*old, *new]).keys()
        named = (_telling(intent.stems) - _stems(change.older)) | intent.outgoing_stems
        named |= _telling(stems(" ".join(removal.text for removal in intent.removals)))  # "the print"
        return bool(values & words([intent.instruction]).keys() or (named & _stems(gained)) - own)

    def _shows_later_read(self, change: Foreign) -> bool:
        """It quotes a line, or two neighbours, that others wrote along with the change or after it."""
        older = filled(change.older)
        lines = (set(self._sent) | self._deleted) & (set(self._today) - set(older) - self._ours)
        pairs = set(pairwise(self._sent)) & (set(pairwise(self._today)) - set(pairwise(older)))
        return any(map(WORD.search, lines)) or any(
            all(WORD.search(line) and line not in self._ours for line in pair) for pair in pairs
        )

    def _has_own_hunk(self, place: Splice, seen: list[str]) -> bool:
        """A hunk that only takes the change back, unless it may show the next one's block, or repeats our edit."""
        runs = groupby((row.text for row in self._rows if row.text.strip()), may_elide)
        hunks, lines = [list(run) for is_marker, run in runs if not is_marker], filled(seen)
        start, stop = len(filled(seen[: place.start])), len(filled(seen[: place.stop]))
        return any(
            lines[at : at + len(hunk)] == filled(hunk)
            for hunk, below in zip(hunks, [*hunks[1:], [""]])
            if min(map(indent_of, hunk)) >= indent_of(below[0])
            if not any(map(WORD.search, self._ours.intersection(filled(hunk))))
            for at in range(max(stop - len(hunk) + 1, 0), start)
        )


def _stems(texts: Iterable[str]) -> set[str]:
    return {stem for word in words(texts) for stem in stems(word)}


def _telling(found: frozenset[str]) -> set[str]:
    """Shorter words are in any sentence."""
    return {stem for stem in found if len(stem) > 3}


def _sides(made: list[Splice], lines: list[str]) -> tuple[list[str], list[str]]:
    return [line for own in made for line in lines[own.start : own.stop]], [line for own in made for line in own.lines]


def _difference(old: Sequence[str], new: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
    """The words that are gained and those that are lost, or if there are none the signs."""
    before, after = words(old), words(new)
    if before == after:
        before, after = (Counter(_TOKEN.findall("\n".join(lines))) for lines in (old, new))
    return after - before, before - after
