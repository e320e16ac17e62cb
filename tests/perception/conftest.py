import numpy as np
import pytest

from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import ENEMY, NEUTRAL, NOBODY, OBJECT, OWN, Setting, View
from sorts.perception import Perception, Vision

TYPES = UnitTypes(
    [
        UnitType(
            "worker", radius=3, hp=60, speed=4, capacity=10, range=4, min_damage=2, max_damage=2, cooldown=8
        ),
        UnitType("tank", radius=7, hp=100, speed=3, range=112, min_damage=30, max_damage=50, cooldown=10),
        UnitType("base", width=60, height=40, hp=1000, depot=True),
        UnitType("mineral", radius=4, max_diggers=4),
        UnitType("sheep", radius=4, speed=1),
    ]
)
SIZE, TILE = 900, 10


class Scene:
    """A world that tests arrange by hand, and the eyes that look at it."""

    def __init__(self, **vision):
        self.vision = Vision.of_map(SIZE, SIZE)
        for name, value in vision.items():
            setattr(self.vision, name, value)
        self.types = TYPES
        self.eyes = Perception(Setting(0, (0, 1), TYPES, SIZE, SIZE, TILE, True, 10_000), self.vision)
        self.objects = np.zeros(0, OBJECT)
        self.visible = np.ones((SIZE // TILE, SIZE // TILE), bool)
        self.dead, self.dying, self.tick = set(), [], -1

    def add(self, name, *places, side=OWN, **fields):
        kind = TYPES.named(name)
        side = side if kind.hp else NEUTRAL
        new = np.zeros(len(places), OBJECT)
        new["id"] = len(self.objects) + np.arange(len(places))
        new["x"], new["y"] = np.transpose(places)
        new["type"], new["side"], new["owner"] = TYPES.numbers[name], side, {OWN: 0, ENEMY: 1}.get(side, side)
        new["radius"], new["half_width"], new["half_height"] = kind.radius, kind.width / 2, kind.height / 2
        for field, value in ({"hp": kind.hp} | fields).items():
            new[field] = value
        self.objects = np.concatenate([self.objects, new]).astype(OBJECT)
        return new["id"].tolist()

    def set(self, id_, **fields):
        for field, value in fields.items():
            self.objects[field][id_] = value

    def kill(self, id_):
        self.dead.add(id_)
        if self._in_sight(self.objects[id_]):
            self.dying.append(id_)

    def fog(self, from_x):
        """Cover the map from this x to its right edge, and uncover the rest."""
        self.visible[:] = np.arange(SIZE // TILE) * TILE < from_x

    def look(self, ticks=1):
        self.tick += ticks
        shown = [o["id"] for o in self.objects if o["id"] not in self.dead and self._in_sight(o)]
        rows = np.full(len(self.objects), NOBODY, np.int32)
        rows[shown] = np.arange(len(shown))
        died, self.dying = np.array(self.dying, np.int32), []
        terrain = np.zeros(self.visible.shape, np.int8)
        self.eyes.see(
            View(self.tick, 0, self.objects[shown], rows, died, self.tick, terrain, 0, self.visible)
        )
        return self.eyes

    def partition(self):
        return sorted(self.eyes.members(id_).tolist() for id_ in self.eyes.groups["id"])

    def group(self, member):
        (group,) = self.eyes.groups[self.eyes.groups["id"] == self.eyes.group_of(member)]
        return group

    def _in_sight(self, thing):
        return thing["side"] == OWN or self.visible[int(thing["y"] // TILE), int(thing["x"] // TILE)]


@pytest.fixture(scope="session")
def new_scene():
    return Scene


@pytest.fixture
def scene():
    return Scene()
