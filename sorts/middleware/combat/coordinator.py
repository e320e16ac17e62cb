"""Squads, and the tick's calls to the combat kernels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sorts.fsm.attack import Attack
from sorts.fsm.behaviour import Event
from sorts.fsm.hands import Hands, Point
from sorts.middleware.combat.aim import aim
from sorts.middleware.combat.fighters import CELL, FIGHTER, index_sides
from sorts.middleware.combat.positions import position
from sorts.middleware.combat.tactics import TACTIC_TABLE
from sorts.middleware.schema.commands import PREFERENCES, TACTICS
from sorts.model.kernel import Table
from sorts.model.view import NOBODY
from sorts.perception import Perception

REVIEW = 8  # ticks between looks at where a squad's targets are
PATIENCE = 480  # ticks with no shot and no ground gained, before a squad gives up


@dataclass(eq=False)
class Squad:
    """Without targets it is on an attack-move to `goal`; with them, `goal` follows the nearest."""

    coordinator: "AttackCoordinator"
    targets: set[int] | None
    tactic: str
    prefer: str
    spare_wounded: bool
    pace: float
    goal: Point = (-1, -1)
    tolerance: float = 12
    target: int = NOBODY
    units: dict[int, None] = field(default_factory=dict)
    next_review: int = 0
    nearest: float = math.inf
    last_gain: int = 0

    def enlist(self, unit: int) -> None:
        self.units[unit] = None
        self.coordinator.squads[self] = None
        tactic, prefer = TACTICS.index(self.tactic), PREFERENCES.index(self.prefer)
        self.coordinator.fighters[unit] = (self.target, tactic, prefer, 0, True, self.spare_wounded, False)

    def discharge(self, unit: int) -> None:
        del self.units[unit]
        self.coordinator.fighters[unit] = 0
        if not self.units:
            del self.coordinator.squads[self]


class AttackCoordinator:
    """Call `begin` with each view, `position` before the walkers step, and `fire` after."""

    def __init__(self, hands: Hands, perception: Perception) -> None:
        self.hands = hands
        self.perception = perception
        self.squads: dict[Squad, None] = {}
        self.fighters = np.zeros(0, FIGHTER)
        self.tactics = TACTIC_TABLE
        setting = hands.setting
        self._types = setting.types.table
        self._bulk = max(kind.radius + max(kind.width, kind.height) / 2 for kind in setting.types)
        self._cells = np.empty((2, int(setting.height / CELL) + 1, int(setting.width / CELL) + 1), np.int32)
        self._foes = 0
        self._in_contact = False

    def begin(self) -> None:
        view = self.hands.view
        if len(view.rows) > len(self.fighters):
            self.fighters = np.concatenate((self.fighters, np.zeros(len(view.rows), FIGHTER)), dtype=FIGHTER)
            self._work = np.empty((3, len(self.fighters)), np.int32)
            self._tallies = np.empty((4, len(self.fighters) + 32))
        dead = view.died.tolist()
        for squad in list(self.squads):
            if dead and squad.targets:
                squad.targets.difference_update(dead)
            if view.tick >= squad.next_review or squad.target in dead:
                self._review(squad)

    def direct(self, squad: Squad, units: Sequence[int]) -> bool:
        """Point a squad at the nearest of its targets. Returns False if none is known any more."""
        assert squad.targets is not None
        rows = self.perception.known_rows[sorted(squad.targets)]
        targets = self.perception.known[rows[rows != NOBODY]]
        if not len(targets):
            return False
        x, y = self._center(units)
        distances = np.hypot(targets["x"] - x, targets["y"] - y)
        distances[targets["id"] == squad.target] -= 2 * self.hands.setting.tile  # no dithering between two
        nearest = targets[distances.argmin()]
        squad.target = int(nearest["id"])
        self.fighters["target"][list(squad.units)] = squad.target
        place = float(nearest["x"]), float(nearest["y"])
        # A far target may drift a long way before the route to it is out of date.
        if math.dist(place, squad.goal) > max(self.hands.setting.tile, distances.min() / 5):
            squad.goal = place
        return True

    def position(self) -> None:
        hands = self.hands
        objects = hands.view.objects
        if not len(objects):
            self._foes = 0
            return
        self._foes = index_sides(objects, self._types, self._cells, self._work[0])
        if self.squads and (self._foes or self._in_contact):
            self._in_contact = self._foes > 0
            space = hands.navigator.space(hands.view)
            count = position(
                objects, self._types, self.fighters, self.tactics, hands.actions, space, *self._scratch()
            )
            for unit in self._work[2, :count].tolist():
                hands.wake(unit, Event.CONTACT if self.fighters["contact"][unit] else Event.CLEAR)

    def fire(self) -> None:
        """Every loaded weapon fires, under orders or not."""
        if self._foes:
            view = self.hands.view
            aim(view.objects, self._types, self.fighters, self.hands.actions, view.tick, *self._scratch())

    def _scratch(self) -> tuple[float, Table, Table, Table]:
        return float(self._bulk), self._cells, self._work, self._tallies

    def _center(self, units: Sequence[int]) -> Point:
        view = self.hands.view
        rows = view.rows[units]
        return float(view.objects["x"][rows].sum()) / len(rows), float(view.objects["y"][rows].sum()) / len(
            rows
        )

    def _review(self, squad: Squad) -> None:
        hands, units, goal = self.hands, list(squad.units), squad.goal
        tick = hands.view.tick
        attackers = [attack for unit in units if isinstance(attack := hands.behaviours[unit], Attack)]
        squad.next_review = tick + REVIEW
        distance = math.dist(self._center(units), squad.goal)
        if distance < squad.nearest - hands.setting.tile:
            squad.nearest, squad.last_gain = distance, tick
        if squad.targets is None:
            done, lost = all(attack.state == "guarding" for attack in attackers), False
        else:
            done, lost = not squad.targets, not self.direct(squad, units)
        stalled = tick > max(squad.last_gain, self.fighters["last_fired"][units].max()) + PATIENCE
        for attack in attackers:
            if done:
                attack.succeed()
            elif lost or stalled:
                attack.fail("target-lost" if lost else "no-progress")
            elif squad.goal != goal or (
                attack.state != "guarding" and not hands.walkers.walking(attack.unit)
            ):
                attack.advance()
