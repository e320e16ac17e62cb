"""The figures that a condition on the world is about."""

import math
from collections.abc import Callable

import numpy as np

from sorts.games.orts import Simulator
from sorts.lab.games import World
from sorts.model.view import UNKNOWN
from sorts.workbench.scenarios.files import Condition
from sorts.workbench.scenarios.scene import Mask, Scene
from sorts.workbench.scenarios.selection import Selection


class Gauge:
    """Reads one condition, and those that its `and` adds. `follow` must be given every tick."""

    def __init__(self, condition: Condition, world: World) -> None:
        self._condition, self._world = condition, world
        self._others = [Gauge(other, world) for other in condition.and_]
        self._kind = condition.kind
        self._so_far = np.zeros(2)  # of `lost` and `shots`: the part and the whole
        self._least, self._most = math.inf, -math.inf
        self._figure = math.nan

    def follow(self, before: Scene, now: Scene) -> None:
        for other in self._others:
            other.follow(before, now)
        if self._kind == "lost" and len(died := self._world.view(self._world.players).died):
            self._so_far += self._tally(before, np.isin(before.objects["id"], died))
        elif self._kind == "shots" and isinstance(self._world, Simulator):
            # Both ends of a shot are judged as they were when it was fired, as either may have died of it.
            fired, targets = self._world.shots(before.objects["id"])
            if fired.any():
                objects = before.objects.copy()
                objects["target"] = targets
                self._so_far += self._tally(Scene(before.register, objects, before.tick), fired)

    def holds(self, scene: Scene) -> bool:
        """A figure that does not exist, such as the spread of nothing, meets no test."""
        read: Callable[[Scene], float] = getattr(self, f"_{self._kind}")
        figure = self._figure = float(read(scene))
        others = [other.holds(scene) for other in self._others]
        if math.isnan(figure):
            return False
        self._least, self._most = min(self._least, figure), max(self._most, figure)
        return bool(getattr(self._condition, self._kind).holds(figure)) and all(others)

    def __str__(self) -> str:
        figure = "none" if math.isnan(self._figure) else f"{round(self._figure, 1):g}"
        span = f" (from {round(self._least, 1):g} to {round(self._most, 1):g})" * (self._least < self._most)
        return " and ".join([f"{self._kind} {figure}{span}", *map(str, self._others)])

    def _objects(self, scene: Scene) -> float:
        return self._share(*self._tally(scene, np.True_))

    def _lost(self, _: Scene) -> float:
        return self._share(*self._so_far)

    _shots = _lost

    def _tally(self, scene: Scene, among: Mask | np.bool_) -> tuple[float, float]:
        condition = self._condition
        weights = np.ones(len(scene.objects)) if condition.sum is None else scene.column(condition.sum)
        if condition.percent_of is not None:
            among = among & scene.select(condition.percent_of)
        whole = weights[np.broadcast_to(among, weights.shape)].sum()
        return weights[among & scene.select(condition.with_)].sum(), whole

    def _share(self, part: float, whole: float) -> float:
        if self._condition.percent_of is None:
            return part
        return 100 * part / whole if whole else math.nan

    def _spread(self, scene: Scene) -> float:
        places = scene.places(scene.select(self._condition.with_))
        return np.hypot(*(places - places.mean(axis=0)).T).max() if len(places) else math.nan

    def _distance(self, scene: Scene) -> float:
        ends = [
            scene.places(scene.select(end)) if isinstance(end, Selection) else np.array([end])
            for end in (self._condition.with_, self._condition.to)
        ]
        return math.dist(*(end.mean(axis=0) for end in ends)) if all(map(len, ends)) else math.nan

    def _stock(self, _: Scene) -> float:
        return self._world.view(self._condition.player).minerals

    def _gathered(self, _: Scene) -> float:
        assert isinstance(self._world, Simulator)
        return float(self._world.accounts["gathered"][self._condition.player])

    def _score(self, _: Scene) -> float:
        return self._world.scores[self._condition.player]

    def _explored(self, scene: Scene) -> float:
        player = self._condition.player
        known = self._world.view(player).terrain != UNKNOWN
        middles = (np.indices(known.shape)[::-1].reshape(2, -1).T + 0.5) * self._world.setting(player).tile
        chosen = known.ravel()[scene.select_places(middles, self._condition.with_)]
        return 100 * float(chosen.mean()) if len(chosen) else math.nan
