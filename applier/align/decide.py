"""Weighs candidates: a dot product with the weights in weights.toml, and a softmax."""

import math
import tomllib
from operator import mul
from pathlib import Path

from applier.align.plan import Change, Facts

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
_TABLES = tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
THRESHOLDS: dict[str, float] = _TABLES.pop("thresholds")
ESTIMATES: dict[str, float] = _TABLES.pop("search")
_FACTS = {f"{table}.{name}": values for table, own in _TABLES.items() for name, values in own.items()}
WEIGHTS: dict[str, float] = {name: weight for name, (weight, _) in _FACTS.items()}
GUESSES: dict[str, float] = {name: guess for name, (_, guess) in _FACTS.items()}
_FAR = 200.0  # log odds beyond which a float would overflow


def score(facts: Facts) -> float:
    return float(sum(map(mul, map(WEIGHTS.__getitem__, facts), facts.values())))


def chance_against(facts: Facts) -> float:
    return 1 / (1 + math.exp(min(score(facts), _FAR)))


def best_first(changes: list[Change]) -> list[Change]:
    return changes if len(changes) < 2 else sorted(changes, key=lambda change: -score(change.facts))


def _churn(change: Change) -> float:
    """Moving or retyping a line onto itself only upsets its spacing."""
    return change.facts.get("move.definition", 0) + change.facts.get("result.line_is_only_respelled", 0)


class Doubt:
    """The ways to read one part of an edit. It is weighed apart from every other doubt."""

    def __init__(self, candidates: list[Change], row: int) -> None:
        self.candidates, self.row = candidates, row  # where it starts in the snippet
        self.none: Facts | None = None  # what speaks for "none of these", over and above the leader's facts
        self.is_promised = False  # the reading rules settle it, whatever its confidence
        # Candidates with one result pool their odds, and the best of them stands for all.
        scores = sorted(((score(own.facts), own) for own in candidates), key=lambda scored: -scored[0])
        pools: dict[int, tuple[float, Change]] = {}
        for own_score, candidate in scores:
            odds, best = pools.get(candidate.result, (0.0, candidate))
            best = candidate if _churn(best) > _churn(candidate) else best
            pools[candidate.result] = odds + math.exp(max(own_score - scores[0][0], -_FAR)), best
        self._ranked = sorted(pools.values(), key=lambda pool: -pool[0])

    @classmethod
    def between(cls, nothing: Change, change: Change, row: int) -> "Doubt":
        change.result = change.code = 1
        return cls([nothing, change], row)

    @property
    def leader(self) -> Change:
        return self._ranked[0][1]

    def rivals(self, reach: float) -> list[tuple[float, Change]]:
        """(How far it is behind in log odds, a candidate) for each other result within reach."""
        leads = ((math.log(self._ranked[0][0] / odds), candidate) for odds, candidate in self._ranked[1:])
        return [(lead, candidate) for lead, candidate in leads if lead <= reach]

    def drop(self, candidate: Change) -> None:
        self._ranked = [pool for pool in self._ranked if pool[1] is not candidate]

    def drop_those_ahead_of(self, candidate: Change) -> None:
        del self._ranked[: [pool[1] for pool in self._ranked].index(candidate)]

    @property
    def none_odds(self) -> float:
        """Against the leader."""
        return 0.0 if self.none is None else math.exp(min(score(self.none), _FAR))

    @property
    def confidence(self) -> float:
        """That the leader's code is right. Whether a comment stays is left to the odds: no reason to refuse."""
        alike = sum(odds for odds, candidate in self._ranked if candidate.code == self.leader.code)
        return 1 / (sum(odds for odds, _ in self._ranked) / alike + self.none_odds)

    def chance_of(self, pick: Change) -> float:
        """That its very result is right, if any candidate's is."""
        own = sum(odds for odds, candidate in self._ranked if candidate.result == pick.result)
        return own / sum(odds for odds, _ in self._ranked)

    @property
    def is_sure(self) -> bool:
        return self.is_promised or self.confidence >= THRESHOLDS["sure"]
