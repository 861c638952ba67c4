"""How far a text of the model's own may stray from the aligner's readings.

The checker takes a bracket or a decorator that turns up elsewhere for a move. The aligner never makes such a move,
but a model can.
"""

from collections import Counter
from itertools import pairwise

from applier.diff import changes


def strays(text: list[str], code: list[str], edit: list[str], readings: list[list[str]]) -> bool:
    """Whether it drops a line of the code for no reason, or doubles one. No line is blank, or has a margin."""
    dropped = {at for own in readings for start, stop, _, _ in changes(code, own) for at in range(start, stop)}
    new, neighbours = set(edit).difference(code), set(pairwise(edit))
    for start, stop, new_start, new_stop in changes(code, text):
        is_replaced = not new.isdisjoint(text[new_start:new_stop])
        is_omitted = start > 0 and stop < len(code) and (code[start - 1], code[stop]) in neighbours
        if not (dropped.issuperset(range(start, stop)) or is_replaced or is_omitted):
            return True
    most = Counter(code) + Counter(line for line in edit if line in new or not any(map(str.isalnum, line)))
    for reading in readings:
        most |= Counter(reading)
    return bool(Counter(text) - most)
