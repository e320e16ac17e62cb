"""Put up a building: walking -> saving -> ordering -> building."""

import math

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.fsm.hands import Hands
from sorts.fsm.move import Move
from sorts.fsm.train import RETRY
from sorts.model.actions import BUILD
from sorts.model.places import Point
from sorts.model.view import AWAY, OWN

SITE_PATIENCE = 48  # ticks to wait for a sheep or a friend to leave the site


class Build(Behaviour):
    name = "build"

    def __init__(self, hands: Hands, unit: int, product: int, site: Point, share: int, patience: int) -> None:
        super().__init__(hands, unit)
        self.product = product
        self.site = site
        self.share = share
        self.patience = patience
        self.arrival = 0

    def start(self) -> None:
        hands = self.hands
        self._claim()
        self.state = "walking"
        building, reach = (
            hands.setting.types[self.product],
            hands.setting.types[self.body["type"]].build_reach,
        )
        hands.walkers.approach_box(
            hands.view, self.unit, *self.site, building.width / 2, building.height / 2, reach
        )

    def on(self, event: Event) -> None:
        hands = self.hands
        match self.state, event:
            case "walking", Event.ARRIVED:
                self.arrival = hands.view.tick
                self._order()
            case "walking", Event.NO_PATH | Event.STUCK:
                self.fail(WALK_FAILURES[event])
            case "saving" | "waiting", Event.TIMER:
                self._order()
            case "ordering", Event.REFUSED:
                if self.refusal == "blocked-site" and hands.view.tick < self.arrival + SITE_PATIENCE:
                    self.state = "waiting"
                    self._shoo()
                    hands.wake_in(self, RETRY)
                else:
                    self.fail(self.refusal)
            case "ordering", Event.TIMER:
                hands.purse.release(self.unit)
                self.state = "building"
                if self.body["activity"] != AWAY:
                    self.on(Event.FINISHED)
            case "building", Event.FINISHED:
                if self._stands():
                    self.succeed()
                else:
                    self.fail("destroyed")

    def leave(self) -> None:
        self.hands.purse.release(self.unit)

    def _claim(self) -> bool:
        return self.hands.purse.claim(self.unit, self.hands.setting.types[self.product].cost, self.share)

    def _order(self) -> None:
        hands = self.hands
        if self._claim():
            self.state = "ordering"
            hands.do(self.unit, BUILD, at=self.site, product=self.product)
            hands.wake_in(self, 1)
        elif hands.view.tick < self.arrival + self.patience:
            self.state = "saving"
            hands.wake_in(self, RETRY)
        else:
            self.fail("too-few-minerals")

    def _shoo(self) -> None:
        """Send idle friends off the site, by the nearest side."""
        hands, (x, y) = self.hands, self.site
        building, objects = hands.setting.types[self.product], hands.view.objects
        mobile = objects[(objects["side"] == OWN) & (hands.setting.types.table["speed"][objects["type"]] > 0)]
        for friend in mobile:
            unit, dx, dy, radius = int(friend["id"]), friend["x"] - x, friend["y"] - y, friend["radius"]
            across, down = building.width / 2 + radius - abs(dx), building.height / 2 + radius - abs(dy)
            if min(across, down) > -1 and unit not in hands.behaviours:
                step_x = math.copysign(across + 3 * radius, dx) if across < down else 0
                step_y = math.copysign(down + 3 * radius, dy) if across >= down else 0
                hands.start(
                    Move(hands, unit, (float(x + dx + step_x), float(y + dy + step_y)), float(radius))
                )

    def _stands(self) -> bool:
        objects, (x, y) = self.hands.view.objects, self.site
        mine = objects[(objects["type"] == self.product) & (objects["side"] == OWN)]
        return bool(((abs(mine["x"] - x) < 1) & (abs(mine["y"] - y) < 1)).any())
