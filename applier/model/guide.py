"""The readings as a tree of tokens. The model's choice matters only where it forks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Branch = tuple[int, ...]  # the readings that are still possible, best first


@dataclass(frozen=True)
class Guide:
    """Each reading is tokenized as a whole text and ends in a stop token. None is a prefix of another."""

    readings: Sequence[Sequence[int]]
    costs: Sequence[float]  # the aligner's, ascending
    trust: float = 1.0  # the weight of the model's log probability against them
    margin: float = 0.0  # the lead that a choice needs
    surprise: float = math.inf  # a reading is in doubt if a token of it has a log probability below minus this

    @property
    def root(self) -> Branch:
        return tuple(range(len(self.readings)))

    def children(self, branch: Branch, position: int) -> dict[int, Branch]:
        """By the token at this position."""
        children: dict[int, Branch] = {}
        for reading in branch:
            token = self.readings[reading][position]
            children[token] = (*children.get(token, ()), reading)
        return children

    def forks(self, branch: Branch, position: int) -> list[int]:
        """The positions from here on at which some other reading leaves the branch's best."""
        best, found = self.readings[branch[0]], set()
        for other in branch[1:]:
            pairs = zip(best[position:], self.readings[other][position:])
            found |= {next((position + step for step, pair in enumerate(pairs) if pair[0] != pair[1]), len(best) - 1)}
        return sorted(found)

    def ends(self, branch: Branch, position: int) -> bool:
        """Whether this is the place of the branch's stop token. A profile's other stop tokens may stand in a text."""
        return position == len(self.readings[branch[0]]) - 1

    def score(self, branch: Branch, log_probability: float) -> float:
        return self.trust * log_probability - self.costs[branch[0]]
