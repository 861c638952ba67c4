"""When a reader takes a new line for an old one reworded, and when for an addition. Between the two lies doubt."""

from collections.abc import Iterable

from rapidfuzz import fuzz

from bench.commits.careless.script import Script

# Percent of likeness.
_SURELY = 75
_PERHAPS = 55
_LEAD = 12  # over the next best line


def is_rewording(script: Script, old: int, new: int, rivals: Iterable[int]) -> bool:
    """Whether the new line plainly stands for the old one, and for none of the old lines in `rivals`."""
    same_subject = _same_subject(script, old, new)
    score = _likeness(script, old, new)
    if same_subject is False or score < (_PERHAPS if same_subject else _SURELY) or not script.old.is_telling(old):
        return False
    close = (line for line in rivals if line != old and _likeness(script, line, new) > score - _LEAD)
    return all(_same_subject(script, line, new) is False for line in close)


def may_replace(script: Script, old: int, new: int) -> bool:
    if not script.old.is_telling(old) and script.old.is_code(old):
        return False
    same_subject = _same_subject(script, old, new)
    return _likeness(script, old, new) >= _PERHAPS if same_subject is None else same_subject


def _likeness(script: Script, old: int, new: int) -> float:
    return fuzz.ratio(script.old.lines[old].strip(), script.new.lines[new].strip())


def _same_subject(script: Script, old: int, new: int) -> bool | None:
    """Whether they define, assign or import the same name. None unless both have one."""
    if script.old.is_import(old) and script.new.is_import(new):
        return bool(script.old.imported(old) & script.new.imported(new))
    heads = script.old.head(old), script.new.head(new)
    return None if None in heads else heads[0] == heads[1]
