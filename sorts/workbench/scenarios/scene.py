"""The world on one tick as an onlooker sees it, and what a selection picks out of it."""

from collections.abc import Callable, Mapping
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from sorts.lab.games import World
from sorts.model.kernel import Table
from sorts.model.view import NOBODY, UNFINISHED
from sorts.workbench.scenarios.selection import Near, Selection
from sorts.workbench.scenarios.vocabulary import ACTIVITIES

Column = NDArray[Any]
Mask = NDArray[np.bool_]

_ACTIVITIES: Final = np.array(ACTIVITIES)


class Register:
    """What is known of the objects besides their present state, by world id."""

    def __init__(self, world: World, tags: Mapping[int, str]) -> None:
        teams = world.setting(0).teams
        self.tags = tags
        self.sides = np.array(["own", *("ally" if t == teams[0] else "enemy" for t in teams[1:]), "neutral"])
        self.figures = world.types.table
        self.names = np.array([kind.name for kind in world.types])
        abilities = [self.figures[name] for name in ("harvests", "soldier", "building", "resource")]
        self.kinds = np.select(abilities, ["worker", "soldier", "building", "mineral"], "other")
        self.born = np.zeros(0, int)
        self.last_seen = np.zeros(0, int)  # by the agent's team; NOBODY if never

    def survey(self, world: World) -> "Scene":
        """Call this on every tick."""
        objects = world.everything()
        if new := len(world.view(world.players).rows) - len(self.born):
            self.born = np.pad(self.born, (0, new), constant_values=world.tick)
            self.last_seen = np.pad(self.last_seen, (0, new), constant_values=NOBODY)
        self.last_seen[world.world_ids(0)[world.view(0).objects["id"]]] = world.tick
        return Scene(self, objects, world.tick)


class Scene:
    def __init__(self, register: Register, objects: Table, tick: int) -> None:
        self.register, self.objects, self.tick = register, objects, tick
        self._columns: dict[str, Column] = {}

    def column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._work_out(name)
        return self._columns[name]

    def places(self, chosen: Mask) -> Column:
        return np.column_stack((self.objects["x"][chosen], self.objects["y"][chosen]))

    def select(self, selection: Selection) -> Mask:
        chosen = np.ones(len(self.objects), bool)
        for key, criterion in selection.criteria.items():
            fitting = criterion.mask(self.column(key.removeprefix("target.")))
            if key.startswith("target."):
                fitting = np.isin(self.objects["target"], self.objects["id"][fitting])
            chosen &= fitting
        for near in selection.near:
            if chosen.any():
                chosen[chosen] = self._are_near(self.places(chosen), near, chosen)
        return chosen

    def select_places(self, places: Column, selection: Selection) -> Mask:
        chosen = np.ones(len(places), bool)
        for key, criterion in selection.criteria.items():
            chosen &= criterion.mask(places[:, "xy".index(key)])
        for near in selection.near:
            chosen &= self._are_near(places, near)
        return chosen

    def _are_near(self, places: Column, near: Near, themselves: Mask | None = None) -> Mask:
        if near.at is not None:
            return near.count.mask((np.hypot(*(places - near.at).T) <= near.within).astype(int))
        from scipy.spatial import KDTree

        others = self.select(near.others)
        tree = KDTree(self.places(others))
        counts = np.asarray(tree.query_ball_point(places, near.within, return_length=True))
        return near.count.mask(counts if themselves is None else counts - others[themselves])

    def _work_out(self, name: str) -> Column:
        objects, register = self.objects, self.register
        if name in _FLAGS:
            return np.where(_FLAGS[name](self), "yes", "no")
        if name in _DERIVED:
            return _DERIVED[name](objects, register)
        return objects[name]


_FLAGS: Final[dict[str, Callable[[Scene], Column]]] = {
    "finished": lambda scene: scene.objects["activity"] != UNFINISHED,
    "moving": lambda scene: (scene.objects["vx"] != 0) | (scene.objects["vy"] != 0),
    "shooting": lambda scene: scene.objects["shooting"],
    "in-sight": lambda scene: scene.register.last_seen[scene.objects["id"]] >= scene.tick,
    "seen": lambda scene: scene.register.last_seen[scene.objects["id"]] != NOBODY,
}
_DERIVED: Final[dict[str, Callable[[Table, Register], Column]]] = {
    "type": lambda objects, register: register.names[objects["type"]],
    "kind": lambda objects, register: register.kinds[objects["type"]],
    "side": lambda objects, register: register.sides[objects["owner"]],
    "activity": lambda objects, _: _ACTIVITIES[objects["activity"]],
    "tag": lambda objects, register: np.array(
        [register.tags.get(id, "") for id in objects["id"].tolist()], str
    ),
    "born": lambda objects, register: register.born[objects["id"]],
    "cost": lambda objects, register: register.figures["cost"][objects["type"]],
    "health": lambda objects, register: (
        100 * objects["hp"] / np.maximum(register.figures["hp"][objects["type"]], 1)
    ),
}
