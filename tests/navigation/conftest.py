import numpy as np
import pytest

from sorts.model.actions import MOVE, no_actions
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import CLIFF, NEUTRAL, NOBODY, OBJECT, OWN, Setting, View
from sorts.navigation import Navigator, Walkers

TYPES = UnitTypes(
    [
        UnitType("tank", radius=7, speed=3),
        UnitType("worker", radius=3, speed=4),
        UnitType("depot", width=62, height=62, depot=True),
        UnitType("patch", radius=6, max_diggers=4),
    ]
)


class Yard:
    """A 512-point square where each step is taken as ordered, so that tests see any that would collide."""

    types = TYPES

    def __init__(self, fog=False):
        self.setting = Setting(0, (0,), TYPES, 512, 512, 16, fog, 1000)
        nothing = np.zeros(0, np.int32)
        terrain, visible = np.zeros((32, 32), np.int8), np.ones((32, 32), bool)
        self.view = View(0, 0, np.zeros(0, OBJECT), nothing, nothing, 0, terrain, 0, visible)
        self.ended_as = {}
        self.navigator = Navigator(self.setting)
        self.walkers = Walkers(self.setting, self.navigator)

    def cliff(self, tiles, state=CLIFF):
        self.view.terrain[tiles] = state
        self.view.terrain_version += 1
        self.navigator.update(self.view)

    def add(self, name, x, y, side=OWN):
        kind, thing, number = TYPES.named(name), np.zeros(1, OBJECT), len(self.view.rows)
        thing["x"], thing["y"], thing["id"], thing["type"] = x, y, number, TYPES.numbers[name]
        thing["radius"], thing["half_width"], thing["half_height"] = (
            kind.radius,
            kind.width / 2,
            kind.height / 2,
        )
        thing["side"] = NEUTRAL if kind.resource else side
        self._show(np.concatenate((self.view.objects, thing), dtype=OBJECT), number + 1)
        return number

    def hide(self, number):
        self._show(self.view.objects[self.view.objects["id"] != number], len(self.view.rows))

    def _show(self, objects, ids):
        self.view.objects, self.view.rows = objects, np.full(ids, NOBODY, np.int32)
        self.view.rows[objects["id"]] = range(len(objects))
        self.view.roster += 1
        self.navigator.update(self.view)

    def at(self, number):
        thing = self.view.objects[self.view.rows[number]]
        return thing["x"], thing["y"]

    def run(self, ticks):
        """Step until nobody walks. Returns how each walk ended."""
        ended, objects = {}, self.view.objects
        for _ in range(ticks):
            self.view.tick += 1
            actions = no_actions(len(objects))
            self.navigator.update(self.view)
            for unit, event in self.walkers.step(self.view, actions):
                ended[unit], self.ended_as[unit] = event, objects[self.view.rows[unit]].copy()
            for axis in "xy":
                objects["v" + axis] = np.where(actions["kind"] == MOVE, actions[axis] - objects[axis], 0)
                objects[axis] += objects["v" + axis]
            assert (
                np.hypot(objects["vx"], objects["vy"]) <= TYPES.table["speed"][objects["type"]] + 1e-9
            ).all()
            assert self.least_gap() >= 0
            if not any(map(self.walkers.walking, objects["id"].tolist())):
                break
        return ended

    def least_gap(self):
        objects = self.view.objects
        units = objects[objects["half_width"] == 0][:, None]
        ys, xs = np.nonzero(np.pad(self.view.terrain == CLIFF, 1, constant_values=True))
        to_cliffs = np.hypot(
            (abs(units["x"] - (xs - 0.5) * 16) - 8).clip(0), (abs(units["y"] - (ys - 0.5) * 16) - 8).clip(0)
        )
        to_objects = np.hypot(
            (abs(units["x"] - objects["x"]) - objects["half_width"]).clip(0),
            (abs(units["y"] - objects["y"]) - objects["half_height"]).clip(0),
        )
        to_objects = np.where(units["id"] == objects["id"], np.inf, to_objects - objects["radius"])
        return (np.hstack((to_cliffs, to_objects)) - units["radius"]).min()


@pytest.fixture(scope="session")
def new_yard():
    return Yard


@pytest.fixture
def yard():
    return Yard()
