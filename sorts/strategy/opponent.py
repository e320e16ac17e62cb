"""The opponent model: what has been seen of the enemy, and which lines of the tree could have made it.

A scout sees only a part, so a count is a lower bound. More of a type than a line could have bought by now speaks
against that line. Fewer speaks against it only so far as the enemy's base has been looked at.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.unit_types import UnitTypes
from sorts.model.view import ENEMY
from sorts.strategy.opponent_attacks import Onset
from sorts.strategy.tree import Tree
from sorts.strategy.tree_timetable import STEP, timetable

Floats = NDArray[np.float64]

HALF_LIFE: Final = 960  # ticks in which the sighting of a unit loses half its weight
_PACE: Final = 1.3  # an opponent may be so many times faster or slower than the tree says
_STRAY: Final = 0.3  # of any type, a line is forgiven about this many
_AT_HOME: Final = 0.3  # the share of its soldiers that a look at a base should find
# A building is a decision, and not a count that varies by chance, so it weighs so many times a unit.
_EXTRA_BUILDING: Final = 16
_MISSING_BUILDING: Final = 2
_DECISIVE: Final = 4.0  # the most evidence, in nats, that one type of building gives
_UNTIMELY: Final = 4.0  # the most evidence, in nats, that an attack's time gives; its type gives as much
_MARCH: Final = 1.2  # an attack arrives by so many times the tick on which it is ready
_NEVER: Final = 1e6


@dataclass(frozen=True)
class Sightings:
    """By type. An object keeps its id in and out of the fog, so none is counted twice."""

    seen: NDArray[np.int64]  # ever
    alive: Floats  # not seen to die, each unit weighted by how lately it was seen
    made: Floats  # the same, with the dead

    @classmethod
    def of(cls, tracks: Table, types: UnitTypes, tick: int) -> "Sightings":
        enemy = tracks["side"] == ENEMY
        kinds = tracks["type"][enemy]
        weights = np.where(types.table["speed"][kinds] > 0, fading(tick - tracks["last_seen"][enemy]), 1.0)
        return cls(
            np.bincount(kinds, minlength=len(types)),
            np.bincount(kinds, weights * tracks["alive"][enemy], len(types)).astype(float),
            np.bincount(kinds, weights, len(types)).astype(float),
        )


@dataclass(frozen=True)
class Look:
    """How well the enemy's base has been looked at."""

    share: float = 0.0  # of its ground, ever seen
    tick: int = 0  # when, on average


def fading(age: NDArray[np.int32] | int) -> Floats:
    weights: Floats = np.exp2(np.divide(age, -HALF_LIFE))
    return weights


class OpponentModel:
    """A probability for each line of the tree. A player begins with `start`, by type, and `stock`."""

    def __init__(
        self, tree: Tree, types: UnitTypes, start: Sequence[int], stock: int, openings: Sequence[str] = ()
    ) -> None:
        """`openings` are those that this opponent was seen to use in earlier games."""
        self.tree, self._types = tree, types
        self.lines = list(tree.lines())
        table = types.table
        self._mobile = table["speed"] > 0
        self._found = np.where(table["soldier"], _AT_HOME, 1.0)
        self._costs = np.maximum(table["cost"], 1).astype(float)
        rows = max(s.time for s in tree.strategies.values()) // STEP + len(tree.strategies) + 2
        tables = [
            timetable([tree.strategies[s] for s in line], types, start, stock, rows) for line in self.lines
        ]
        self._least, self._most = np.stack(tables, axis=2)  # [row, line, type]
        self._attack_times, self._weapons = map(
            np.array, zip(*map(self._first_attack, self.lines), strict=True)
        )
        self._chances = np.array(
            [[tree.chance(name, line) for line in self.lines] for name in tree.strategies]
        )
        # Opponents need not share our tastes, so weights play no part: each fork is even.
        prior = np.array(
            [np.prod([1 / len(tree.following(s)) for s in (None, *line[:-1])]) for line in self.lines]
        )
        prior *= [1 + len(tree.following(None)) * openings.count(line[0]) for line in self.lines]
        self._prior = np.log(prior)
        self.belief: Floats = prior / prior.sum()

    def weigh(self, tick: int, made: Floats, look: Look, attack: Onset | None) -> None:
        most = self._most[self._row(tick * _PACE)] + _STRAY
        clarity = look.share * self._found * np.where(self._mobile, fading(tick - look.tick), 1.0)
        least = self._least[self._row(look.tick / _PACE)] * clarity
        expected = np.clip(made, np.minimum(least, most), most) + 1e-9
        deviance = made * np.log((made + 1e-9) / expected) - made + expected  # Poisson's
        stakes = np.minimum(deviance * np.where(made > most, _EXTRA_BUILDING, _MISSING_BUILDING), _DECISIVE)
        surprise = np.where(self._mobile, deviance, stakes).sum(axis=1)
        odds = self._prior - surprise - self._mistimed(tick, attack)
        belief = np.exp(odds - odds.max())
        self.belief = belief / belief.sum()

    def likelihoods(self) -> dict[str, float]:
        """For each strategy, the probability that the opponent's line runs through it."""
        shares = dict.fromkeys(self.tree.strategies, 0.0)
        for line, share in zip(self.lines, self.belief.tolist(), strict=True):
            for name in line:
                shares[name] += share
        return shares

    def likeliest(self, tick: int) -> tuple[str, str]:
        """Its opening, and the strategy that it is at."""
        shares, strategies = self.likelihoods(), self.tree.strategies
        opening = now = max(self.tree.following(None), key=lambda s: shares[s.name]).name
        while strategies[now].time < tick and (following := self.tree.following(now)):
            now = max(following, key=lambda s: shares[s.name]).name
        return opening, now

    def advantages(self) -> dict[str, float]:
        """For each strategy, the percent of games that it should win against what the opponent may be doing."""
        return dict(zip(self.tree.strategies, (self._chances @ self.belief).tolist(), strict=True))

    def telling(self, tick: int) -> tuple[int, float]:
        """The type on which the likely lines will differ most at that tick, and by how many minerals' worth."""
        counts = self._least[self._row(tick)]
        spread = self.belief @ np.abs(counts - self.belief @ counts) * self._costs
        return int(spread.argmax()), float(spread.max())

    def _row(self, tick: float) -> int:
        return min(round(tick / STEP), len(self._least) - 1)

    def _first_attack(self, line: tuple[str, ...]) -> tuple[float, int]:
        """When a line attacks, and with which type: the first armed one that it keeps making, or its last goal."""
        for strategy in map(self.tree.strategies.__getitem__, line):
            if strategy.purpose == "attack":
                listed = (self._types.numbers.get(g.type) for g in strategy.keep + strategy.goals[::-1])
                return strategy.time, next((n for n in listed if n is not None and self._types[n].armed), 0)
        return _NEVER, 0

    def _mistimed(self, tick: int, attack: Onset | None) -> Floats:
        """Against each line: an attack too soon for it or by another type, or none when its own is long due."""
        ratio = np.log(max(attack.tick if attack else tick, 1) / self._attack_times)
        surprise: Floats = np.clip(ratio - np.log(_PACE * _MARCH), 0, 1)
        if attack:
            force = np.bincount(list(attack.attackers.values()), minlength=len(self._types))
            surprise += np.clip(-ratio - np.log(_PACE), 0, 1) + 1 - force[self._weapons] / force.sum()
        return _UNTIMELY * surprise
