"""An instruction as agents give it, which names what is changed, added and dropped. A commit's subject seldom does."""

import re
from collections.abc import Iterator
from random import Random

from bench.commits.careless.script import Script

_NAME = re.compile(r"[A-Za-z_]\w{3,}")
_PREFIX = re.compile(r"^[\w./-]+(\(.*?\))?!?: |\s*\(#\d+\)$")  # "fix(parser): ", and a pull request's number
_MENTIONED = 0.5  # how often each thing that could be said is
_MOST_SENTENCES = 3
_CHANGES = ("Update {}", "Modify {}", "Refactor {}", "Fix {}", "I am updating {}", "Correct {}", "Rewrite {}")
_ADDS = ("Add {}.", "Introduce {}.", "I will add {}.", "Also add {}.", "This change adds {}.")
_DROPS = ("Remove {}.", "Remove the now unused {}.", "Also drop {}.", "This also removes {}.", "Delete {}.")
_SWAPS = ("Replace {0} with {1}.", "Use {1} instead of {0}.", "Switch from {0} to {1}.", "This replaces {0} with {1}.")


def instruction(script: Script, subject: str | None, chance: Random) -> str | None:
    quote = chance.choice(("`{}`", "`{}`", "{}")).format
    purpose = _PREFIX.sub("", subject or "").rstrip(". ")
    names = [quote(block.new_name) for block in script.changed if block.new_name][-2:]
    opening = f"{purpose[:1].upper()}{purpose[1:]}." if purpose else ""
    if names and chance.random() < _MENTIONED:
        why = f" to {purpose[:1].lower()}{purpose[1:]}" if purpose else ""
        opening = f"{chance.choice(_CHANGES).format(' and '.join(names))}{why}."
    details = [
        chance.choice(wordings).format(*map(quote, words))
        for words, wordings in dict(_details(script, chance)).items()
        if chance.random() < _MENTIONED
    ]
    return " ".join([opening, *details[:_MOST_SENTENCES]]).strip() or None


def _details(script: Script, chance: Random) -> Iterator[tuple[tuple[str | None, ...], tuple[str, ...]]]:
    """(The names that it is about, ways to say it) for what is true of the edit."""
    yield from (((block.new_name,), _ADDS) for block in script.fresh[:2])
    yield from (((block.old_name,), _DROPS) for block in script.gone[:2])
    named = {block.old_name for block in script.gone} | {block.new_name for block in script.fresh}
    for change in chance.sample(script.changes, min(len(script.changes), 2)):
        old = [script.rows[row].old for row in script.removed(change)]
        new = [script.rows[row].new for row in script.added(change)]
        before = {word for line in old if script.old.is_code(line) for word in _NAME.findall(script.old.keys[line])}
        after = {word for line in new if script.new.is_code(line) for word in _NAME.findall(script.new.keys[line])}
        went = sorted(word for word in before - after - named if _is_telling(word, script, -1))
        came = sorted(word for word in after - before - named if _is_telling(word, script, 1))
        if went and came:
            yield (chance.choice(went), chance.choice(came)), _SWAPS
        elif went or came:
            yield (chance.choice(went or came),), _DROPS if went else _ADDS


def _is_telling(word: str, script: Script, direction: int) -> bool:
    """Whether the edit at least doubles its uses (1) or halves them (-1), which is rare for a keyword."""
    fewer, more = (script.old.word_counts[word], script.new.word_counts[word])[::direction]
    return 2 * fewer <= more and not script.language.prose
