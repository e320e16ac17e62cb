"""Squads, and the tick's calls to the combat kernels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sorts.fsm.attack import Attack
from sorts.fsm.behaviour import Event
from sorts.fsm.hands import Hands, Point
from sorts.middleware.combat.aim import aim
from sorts.middleware.combat.arc import assign_posts, find_front
from sorts.middleware.combat.fighters import CELL, FIGHTER, add_lurkers, index_sides
from sorts.middleware.combat.front import MARK
from sorts.middleware.combat.positions import new_scores, position
from sorts.middleware.combat.tactics import TACTIC_TABLE
from sorts.middleware.schema.commands import PREFERENCES, TACTICS
from sorts.model.kernel import Table
from sorts.model.view import ENEMY, NOBODY, OBJECT
from sorts.perception import Perception

REVIEW = 8  # ticks between looks at where a squad's targets are
POST_TOLERANCE = 6.0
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
    posts: dict[int, Point] = field(default_factory=dict)
    next_review: int = 0
    nearest: float = math.inf
    last_gain: int = 0

    def enlist(self, unit: int) -> None:
        self.units[unit] = None
        self.coordinator.squads[self] = None
        tactic, prefer = TACTICS.index(self.tactic), PREFERENCES.index(self.prefer)
        fighter = (0, 0, self.target, tactic, prefer, 0, True, self.spare_wounded, False, False, False)
        self.coordinator.fighters[unit] = fighter

    def place_of(self, unit: int) -> tuple[Point, float]:
        return (self.posts[unit], POST_TOLERANCE) if unit in self.posts else (self.goal, self.tolerance)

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
        self._scene = self._room = np.zeros(0, OBJECT)  # the view, and after its rows those that lurk
        self._foes = 0
        self._in_contact = False
        self._standoff = 0  # ticks that fighters have faced the enemy since the last shot
        self._scores = new_scores()

    def begin(self) -> None:
        view = self.hands.view
        if len(view.rows) > len(self.fighters):
            self.fighters = np.concatenate((self.fighters, np.zeros(len(view.rows), FIGHTER)), dtype=FIGHTER)
            self._work = np.empty((3, len(self.fighters)), np.int32)
            self._marks = np.zeros(len(self.fighters), MARK)
            self._room = np.zeros(len(self.fighters), OBJECT)
        self._scene = view.objects
        if self.hands.setting.fog and len(self.perception.known) > len(view.objects):
            known, tracks = self.perception.known, self.perception.tracks
            count = add_lurkers(view.objects, view.rows, known, tracks, self._types, view.tick, self._room)
            self._scene = self._room[:count]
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
        hands, objects = self.hands, self._scene
        if not len(objects):
            self._foes = 0
            return
        self._foes = index_sides(objects, self._types, self._cells, self._work[0])
        if self.squads and (self._foes or self._in_contact):
            self._in_contact = self._foes > 0
            space = hands.navigator.space(hands.view)
            self._standoff = self._standoff + 1 if self.fighters["contact"].any() else 0
            count = position(
                *(objects, self._types, self.fighters, self.tactics, hands.actions, space),
                *(self._standoff, self._scores, *self._scratch()),
            )
            for unit in self._work[2, :count].tolist():
                hands.wake(unit, Event.CONTACT if self.fighters["contact"][unit] else Event.CLEAR)

    def fire(self) -> None:
        """Every loaded weapon fires, under orders or not."""
        if self._foes:
            hands = self.hands
            if aim(self._scene, self._types, self.fighters, hands.actions, hands.view.tick, *self._scratch()):
                self._standoff = 0

    def _scratch(self) -> tuple[float, Table, Table, Table]:
        return float(self._bulk), self._cells, self._work, self._marks

    def _center(self, units: Sequence[int]) -> Point:
        objects, rows = self.hands.view.objects, self.hands.view.rows[units]
        return float(objects["x"][rows].sum()) / len(rows), float(objects["y"][rows].sum()) / len(rows)

    def _review(self, squad: Squad) -> None:
        hands, units = self.hands, list(squad.units)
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
        if done or lost or stalled:
            for attack in attackers:
                hands.end(attack, None if done else "target-lost" if lost else "no-progress")
            return
        self._deploy(squad, units)
        for attack, steered in zip(attackers, self.fighters["steered"][units].tolist(), strict=True):
            if not steered:
                attack.follow()

    def _deploy(self, squad: Squad, units: list[int]) -> None:
        """Give out posts round the targets and the soldiers in the way, or else round the target building."""
        view, types, tactic = self.hands.view, self._types, self.tactics[TACTICS.index(squad.tactic)]
        if squad.posts:
            squad.posts.clear()
            self.fighters["posted"][units] = False
        if not self._foes:
            return
        ours, foes = view.objects[view.rows[units]], self._scene[self._scene["side"] == ENEMY]
        front, soldiers = foes["id"] == squad.target, types["soldier"][foes["type"]]
        if tactic["distracted"]:
            if (front & soldiers).any():
                front = soldiers & np.isin(foes["id"], list(squad.targets or ()))
            find_front(types, ours, foes, tactic["alert"], front)
        if (front & soldiers).any():
            front &= soldiers
        elif not (front & types["building"][foes["type"]]).any():
            return
        space = self.hands.navigator.space(view)
        for number in set(ours["type"].tolist()):
            placed, posts = assign_posts(
                ours[ours["type"] == number], foes[front], types[number], tactic, space
            )
            for field_name, values in (("post_x", posts[:, 0]), ("post_y", posts[:, 1]), ("posted", True)):
                self.fighters[field_name][placed["id"]] = values
            squad.posts.update(zip(placed["id"].tolist(), map(tuple, posts.tolist()), strict=True))
