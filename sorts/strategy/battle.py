"""Attack simulation: who would win a fight, and at what cost."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table, blank_table
from sorts.model.unit_types import UnitTypes
from sorts.strategy.battle_line import COHORT, CONDUCT, fight

# All that the simulation asks of a unit. An OBJECT has these fields too.
UNIT = np.dtype([("type", "i4"), ("hp", "i4"), ("x", "f8"), ("y", "f8")])

MAX_ODDS: Final = 10.0
_HALVINGS: Final = 7  # of the span of odds, which leaves them within 1%
_BANDS: Final = np.array([24, 56, 96, 150, 220, 320, 480, 720])  # points behind the front that part cohorts
_MOST_COHORTS: Final = 16  # a side; beyond that only types part them


@dataclass(frozen=True)
class Estimate:
    winner: Literal["own", "enemy", "none"]
    odds: float  # 2 means that half as many would make it an even fight; from 0 to MAX_ODDS
    chance: float  # of winning, from 0 to 1
    own_left: int
    enemy_left: int
    own_losses: int  # the cost of those that die
    enemy_losses: int
    ticks: int  # with the walk to the fight


def units(things: Table) -> Table:
    """Any records with a type, hit points and a place, as UNITs."""
    made = blank_table(len(things), UNIT)
    for name in UNIT.names or ():
        made[name] = things[name]
    return made


def make_up(types: UnitTypes, counts: Mapping[str, int], at: tuple[float, float] = (0, 0)) -> Table:
    """Unhurt units, such as `{"tank": 5}`, all at one point."""
    kinds = [(types.numbers[name], types.named(name).hp, *at) for name in counts]
    return np.array(kinds, UNIT).repeat(list(counts.values()))


@dataclass(frozen=True)
class Battle:
    """The terms of a fight. Its methods take tables of UNIT or OBJECT.

    `helpers` are enemies that join in if they can get there before `theirs` are dead. With `gathered`, places
    are passed over, and the two sides meet as two bodies.
    """

    types: UnitTypes
    grid: bool = False  # there a unit cannot fire on the move, and neither side aims better
    conduct: Table | None = None

    def simulate(
        self, ours: Table, theirs: Table, helpers: Table | None = None, gathered: bool = False
    ) -> Estimate:
        hurtable = self.types.table["hp"] > 0
        ours, theirs = ours[hurtable[ours["type"]]], theirs[hurtable[theirs["type"]]]
        if not len(ours) or not len(theirs):
            if len(ours):
                return Estimate("own", MAX_ODDS, 1.0, len(ours), 0, 0, 0, 0)
            return Estimate("enemy" if len(theirs) else "none", 0.0, 0.0, 0, len(theirs), 0, 0, 0)
        conduct = (CONDUCT if self.conduct is None else self.conduct).copy()
        if self.grid:
            conduct["edge"], conduct["room"] = 1, 0
        cohorts, walk = self._line_up(ours, theirs, helpers, gathered, conduct)
        armed = cohorts[cohorts["damage"] > 0]
        step = float(armed["cooldown"].min()) / 4 if len(armed) else 1.0
        own, enemy, wanted = cohorts["side"] == 0, cohorts["side"] == 1, cohorts["wanted"] > 0
        prey = enemy & wanted
        ticks = fight(cohorts, conduct, 1.0, step)
        left = cohorts["left"].copy()
        won, lost = not left[prey].any() and left[own].any(), not left[own].any() and left[enemy].any()
        low, high = (-math.log(MAX_ODDS), 0.0) if won else (0.0, math.log(MAX_ODDS))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            fight(cohorts, conduct, math.exp(middle), step)
            enough = not cohorts["left"][prey].any() and cohorts["left"][own].any()
            low, high = (low, middle) if enough else (middle, high)
        lead = -(low + high) / 2
        standing = np.where(left > 0, np.minimum(cohorts["count"], np.maximum(left + 0.5, 1)), 0)
        fallen = (cohorts["count"] - standing) * cohorts["cost"]
        return Estimate(
            "own" if won else "enemy" if lost else "none",
            MAX_ODDS if low == -math.log(MAX_ODDS) else 0.0 if high == math.log(MAX_ODDS) else math.exp(lead),
            1 / (1 + math.exp(-lead * conduct["certainty"][0])),
            round(standing[own].sum()),
            round(standing[enemy].sum()),
            round(fallen[own].sum()),
            round(fallen[enemy].sum()),
            round(walk + ticks),
        )

    def smallest_force(
        self,
        ours: Table,
        theirs: Table,
        helpers: Table | None = None,
        gathered: bool = False,
        odds: float = 1.0,
    ) -> tuple[int, Estimate] | None:
        """How many from the start of `ours` win with these odds, and how. None if all of them do not."""
        low, high, best = 0, len(ours), self.simulate(ours, theirs, helpers, gathered)
        if best.winner != "own" or best.odds < odds:
            return None
        while high - low > 1:
            middle = (low + high) // 2
            estimate = self.simulate(ours[:middle], theirs, helpers, gathered)
            if estimate.winner == "own" and estimate.odds >= odds:
                high, best = middle, estimate
            else:
                low = middle
        return high, best

    def best_buy(
        self, ours: Table, theirs: Table, budget: float, among: Iterable[str]
    ) -> tuple[str, int, Estimate] | None:
        """The type of which a budget's worth adds most to `ours`, how many that is, and the fight with them."""
        offers = []
        for name in among:
            count = int(budget // max(self.types.named(name).cost, 1))
            if count:
                force = np.concatenate((units(ours), make_up(self.types, {name: min(count, 10_000)})))
                offers.append((name, count, self.simulate(force, theirs, gathered=True)))
        return max(
            offers, key=lambda o: (o[2].odds, o[2].enemy_losses - o[2].own_losses, -o[2].ticks), default=None
        )

    def _line_up(
        self, ours: Table, theirs: Table, helpers: Table | None, gathered: bool, conduct: Table
    ) -> tuple[Table, float]:
        """Both sides' cohorts, and the ticks before they are near enough for their places to matter."""
        table, how = self.types.table, conduct[0]
        bodies = [ours, theirs] if helpers is None or not len(helpers) else [ours, theirs, helpers]
        opening = max(table["range"][body["type"]].max() for body in bodies) + how["opening"]
        if gathered:
            gap, depths = opening, [np.zeros(len(body)) for body in bodies]
        else:
            here, *there = (body["x"] + 1j * body["y"] for body in bodies)
            their_front = there[0][np.abs(there[0] - here.sum() / len(here)).argmin()]
            apart = np.abs(here - their_front)
            our_front, gap = here[apart.argmin()], apart.min()
            # A helper that is nearer than the front may be passed by, but is no farther from the fight.
            lead = np.abs(there[0] - our_front)
            depths = [apart - gap, lead - lead.min()]
            depths += [
                np.minimum(np.abs(z - their_front), (np.abs(z - our_front) - gap).clip(0)) for z in there[1:]
            ]
        parts = [
            self._cohorts(body, depth * how["depth"], min(n, 1), n < 2)
            for n, (body, depth) in enumerate(zip(bodies, depths, strict=True))
        ]
        rows = np.concatenate(parts)
        cohorts: Table = rows.view(COHORT)[:, 0]
        cohorts["start"] += min(gap, opening) / 2 - cohorts["radius"]
        speeds = parts[0].view(COHORT)["speed"]
        walk = max(gap - opening, 0) / speeds[speeds > 0].min() if speeds.any() else 0.0
        order = np.argsort(-cohorts["damage"] / cohorts["cooldown"] / cohorts["hp"], kind="stable")
        return rows[order].view(COHORT)[:, 0], float(walk)

    def _cohorts(
        self, body: Table, depth: NDArray[np.float64], side: int, wanted: bool
    ) -> NDArray[np.float64]:
        """A row of COHORT's fields for each type, band of depth and half of health."""
        table, kinds, hp = self.types.table, body["type"], body["hp"]
        split = 2 * (len(_BANDS) + 1)
        key = kinds * split + 2 * _BANDS.searchsorted(depth) + (3 * hp < 2 * table["hp"][kinds])
        counts = np.bincount(key)
        if np.count_nonzero(counts) > _MOST_COHORTS:
            key = kinds * split
            counts = np.bincount(key)
        used = counts.nonzero()[0]
        means = (np.bincount(key, values)[used] / counts[used] for values in (hp, depth))
        rows = []
        for slot, count, health, start in zip(used.tolist(), counts[used].tolist(), *means, strict=True):
            kind = self.types[slot // split]
            radius = kind.radius or min(kind.width, kind.height) / 2
            weapon = (kind.range, (kind.min_damage + kind.max_damage) / 2, max(kind.cooldown, 1))
            rest = (kind.heal / max(kind.cooldown, 1), kind.cost, 0, 0, 0, 0, 0)
            rows.append(
                (side, wanted, count, max(health, 1), start, kind.armor, radius, kind.speed, *weapon, *rest)
            )
        return np.array(rows, np.float64)
