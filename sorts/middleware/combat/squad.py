"""The units that share one order, and how that order tells them to conduct themselves."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sorts.middleware.combat.wounded import Wounded
from sorts.middleware.drill.march import March
from sorts.middleware.schema.commands import PREFERENCES, TACTICS
from sorts.model.kernel import Table
from sorts.model.places import Point, distances
from sorts.model.view import NOBODY

if TYPE_CHECKING:
    from sorts.middleware.combat.coordinator import AttackCoordinator

POST_TOLERANCE = 6.0


@dataclass
class Leash:
    """A squad goes after no enemy that it could not shoot from within `length` of the anchor."""

    length: float
    anchor: Point
    fixed: bool  # or else the anchor goes along with the squad, between fights

    def allows(self, foes: Table, reach: float) -> NDArray[np.bool_]:
        size = foes["radius"] + np.maximum(foes["half_width"], foes["half_height"])
        allowed: NDArray[np.bool_] = distances(foes, self.anchor) - size <= self.length + reach
        return allowed

    def drag(self, center: Point, goal: Point | None, gaining: bool) -> None:
        """Only the squad's own progress moves the anchor, so a bait cannot draw it off in stages."""
        if goal and math.dist(center, goal) <= self.length:
            self.anchor, self.fixed = goal, True
        elif gaining or math.dist(center, self.anchor) > self.length:
            self.anchor = center


@dataclass(eq=False)
class Squad:
    """Without targets it is on its way to `goal`; with them, `goal` follows the nearest."""

    coordinator: "AttackCoordinator"
    targets: set[int] | None
    tactic: str = "kite"
    prefer: str = "threat"
    spare_wounded: bool = True
    pace: float = 0
    goal: Point = (-1, -1)
    tolerance: float = 12
    fights: bool = True  # or else it only fires at what comes into range
    evades: bool = False
    lasting: bool = False  # its order does not end on arrival
    matches: bool = False
    concentrates: bool = False
    march: March | None = None
    leash: Leash | None = None
    wounded: Wounded | None = None
    target: int = NOBODY
    arrived: bool = False
    settled: bool = False  # a lasting order has arrived once, and can no longer stall
    units: dict[int, None] = field(default_factory=dict)
    posts: dict[int, Point] = field(default_factory=dict)
    victims: dict[int, int] = field(default_factory=dict)  # by own type, while it concentrates
    next_review: int = 0
    nearest: float = math.inf
    last_gain: int = 0

    @property
    def in_ranks(self) -> bool:
        return self.march is not None

    @property
    def waits(self) -> bool:
        """Whether its goal is a place to stand at, and not an enemy."""
        return self.target == NOBODY

    def enlist(self, unit: int) -> None:
        self.units[unit] = None
        self.coordinator.squads[self] = None
        self.arrived = False
        self.arm(unit)

    def arm(self, unit: int) -> None:
        """Let the coordinator steer the unit in a fight."""
        hands, fighters = self.coordinator.hands, self.coordinator.fighters
        fighters[unit] = 0
        if self.fights and hands.setting.types[hands.view.objects["type"][hands.view.rows[unit]]].armed:
            fighter = fighters[unit]
            fighter["target"], fighter["enlisted"], fighter["spare"] = self.target, True, self.spare_wounded
            fighter["tactic"], fighter["prefer"] = TACTICS.index(self.tactic), PREFERENCES.index(self.prefer)
            if self.leash:
                fighter["leash"], (fighter["anchor_x"], fighter["anchor_y"]) = (
                    self.leash.length,
                    self.leash.anchor,
                )

    def place_of(self, unit: int) -> tuple[Point, float]:
        return (self.posts[unit], POST_TOLERANCE) if unit in self.posts else (self.goal, self.tolerance)

    def discharge(self, unit: int) -> None:
        del self.units[unit]
        self.coordinator.fighters[unit] = 0
        if self.march:
            self.march.forget(unit)
        if self.wounded:
            self.wounded.out.discard(unit)
        if not self.units:
            del self.coordinator.squads[self]
