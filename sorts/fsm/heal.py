"""Keep behind a group and heal the hurt: following <-> approaching <-> healing."""

import math
from collections.abc import Callable
from typing import Final

import numpy as np

from sorts.fsm.behaviour import Behaviour, Event
from sorts.fsm.hands import Hands
from sorts.model.actions import HEAL
from sorts.model.geometry import gap
from sorts.model.kernel import Table
from sorts.model.places import Point, distances, middle
from sorts.model.view import ALLY, AWAY, ENEMY, OWN

_GLANCE: Final = 4  # ticks between looks round


class Heal(Behaviour):
    """`wards` gives those that it goes with. It also heals any other friend that it can see."""

    name = "heal"

    def __init__(self, hands: Hands, unit: int, wards: Callable[[], Table] | None) -> None:
        super().__init__(hands, unit)
        self._wards = wards
        self._kind = hands.setting.types[self.body["type"]]
        self._goal: Point | None = None

    def start(self) -> None:
        self._look_round()

    def on(self, event: Event) -> None:
        if event is Event.TIMER:
            self._look_round()
        elif event in (Event.ARRIVED, Event.NO_PATH, Event.STUCK):
            self._goal = None

    def _look_round(self) -> None:
        hands, body, objects, kind = self.hands, self.body, self.hands.view.objects, self._kind
        wards = None if self._wards is None else self._wards()
        if wards is not None and not len(wards):
            self.fail("group-gone")
            return
        hands.wake_in(self, min(int(body["reload"]) or _GLANCE, _GLANCE))
        apart = distances(objects, (body["x"], body["y"]))
        kinds = hands.setting.types.table[objects["type"]]
        hurt = np.isin(objects["side"], (OWN, ALLY)) & ~kinds["building"] & (objects["hp"] < kinds["hp"])
        hurt &= (apart <= kind.sight) & (objects["id"] != self.unit) & (objects["activity"] != AWAY)
        patients = objects[hurt][np.argsort(objects["hp"][hurt] / kinds["hp"][hurt], kind="stable")]
        at_hand = next((other for other in patients if gap(body, other) < kind.heal_reach), None)
        # A healer that stopped for every scratch would lose its group on the march.
        left_behind = wards is not None and apart[hands.view.rows[wards["id"]]].min() > 2 * kind.sight
        if at_hand is not None and not left_behind:
            self.state, self._goal = "healing", None
            hands.halt(self.unit)
            if not body["reload"]:
                hands.do(self.unit, HEAL, at_hand["id"])
        elif len(patients) and not left_behind:
            self.state = "approaching"
            self._head_for(self._behind(patients[:1]))
        elif wards is not None:
            self.state = "following"
            self._head_for(self._behind(wards))
        else:
            self.state = "waiting"

    def _behind(self, friends: Table) -> Point:
        """Just within reach of their middle, on the far side from the nearest enemy, or else on this side."""
        objects, setting = self.hands.view.objects, self.hands.setting
        x, y = middle(friends)
        foes = objects[(objects["side"] == ENEMY) & setting.types.table["armed"][objects["type"]]]
        dx, dy = self.body["x"] - x, self.body["y"] - y
        if len(foes):
            foe = foes[distances(foes, (x, y)).argmin()]
            dx, dy = x - foe["x"], y - foe["y"]
        scale = 0.8 * self._kind.heal_reach / max(math.hypot(dx, dy), 1)
        return min(max(x + dx * scale, 0), setting.width), min(max(y + dy * scale, 0), setting.height)

    def _head_for(self, goal: Point) -> None:
        slack = self._kind.heal_reach / 5
        if math.dist(goal, self._goal or (self.body["x"], self.body["y"])) > slack:
            self._goal = goal
            self.hands.walk(self.unit, goal, slack)
