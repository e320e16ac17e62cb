"""One player's map of fixed obstacles, and paths across it for round units."""

import math
from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table, kernel
from sorts.model.view import AWAY, CLIFF, NOBODY, OBJECT, UNKNOWN, Setting, View
from sorts.navigation.clearance import Field, Points, clearance_at, is_clear, last_in_sight, stamp
from sorts.navigation.pathfinder import Pathfinder
from sorts.navigation.steering import Space, index_space, new_space

Point = Sequence[float] | Points

_CELLS_PER_TILE: Final = 4  # even, so that a corridor one tile wide has points along its middle
_START_SNAP: Final = 3  # cells; too few to hop over an obstacle
_GOAL_SNAP: Final = 16  # how many cells further than the nearest free place a reachable one may be


@kernel
def _survey(
    objects: Table,
    rows: NDArray[np.int32],
    died: NDArray[np.int32],
    visible: NDArray[np.bool_],
    tile: int,
    is_fixed: NDArray[np.bool_],
    fixed: Table,
) -> bool:
    """Whether a fixed object has appeared or gone. The gone get the id NOBODY."""
    new, gone = 0, False
    for thing in objects:
        new += is_fixed[thing["type"]]
    for thing in fixed:
        if rows[thing["id"]] != NOBODY:
            new -= 1
            continue
        missing = visible[int(thing["y"] / tile), int(thing["x"] / tile)]
        for dead in died:
            missing |= dead == thing["id"]
        if missing:
            thing["id"], gone = NOBODY, True
    return gone or new > 0


@kernel
def _add_cliffs(
    terrain: NDArray[np.int8],
    known: NDArray[np.int8],
    tile: int,
    cap: float,
    land: Field,
    clearance: Field,
    hull: Points,
) -> bool:
    """Bring `known` up to date, and stamp the new cliffs on both fields. Returns whether there were any."""
    found = False
    for j in range(terrain.shape[0]):
        for i in range(terrain.shape[1]):
            if known[j, i] != terrain[j, i]:
                known[j, i] = terrain[j, i]
                if terrain[j, i] == CLIFF:
                    hull[0, 0], hull[0, 1], found = (i + 0.5) * tile, (j + 0.5) * tile, True
                    hull[0, 2] = hull[0, 3] = tile / 2
                    stamp(land, tile / _CELLS_PER_TILE, cap, hull)
                    stamp(clearance, tile / _CELLS_PER_TILE, cap, hull)
    return found


def hulls(things: Table) -> Points:
    return np.column_stack([things[name] for name in ("x", "y", "half_width", "half_height", "radius")])


def length(route: Points) -> float:
    points = route.tolist()
    return sum(map(math.dist, points, points[1:]), 0.0)


class Navigator:
    """Remembers cliffs, buildings and patches. Unknown tiles count as ground."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.cell = setting.tile / _CELLS_PER_TILE
        self.version = 0  # changes whenever `clearance` does
        self.fixed: Table = np.zeros(0, OBJECT)  # buildings and patches, in sight or remembered
        self._is_fixed = setting.types.table["speed"] == 0
        self._cap = 2.0 * max(setting.tile, *(kind.radius for kind in setting.types))
        xs, ys = (
            np.arange(math.ceil(side / self.cell) + 1) * self.cell for side in (setting.width, setting.height)
        )
        edges = np.minimum.outer(np.minimum(ys, setting.height - ys), np.minimum(xs, setting.width - xs))
        self._land = edges.clip(0, self._cap).astype(np.float32)  # the clearance from edges and cliffs alone
        self.clearance = self._land.copy()
        self.terrain = np.full(
            (-(-setting.height // setting.tile), -(-setting.width // setting.tile)), UNKNOWN, np.int8
        )
        self._finders: dict[tuple[float, bool], tuple[int, Pathfinder]] = {}
        self._space = new_space(self.clearance, self.cell, self.terrain, setting.tile, 0)
        self._terrain_version = self._roster = self._indexed = -1

    def update(self, view: View) -> None:
        """Call once a tick, before anything else here."""
        if view.terrain_version != self._terrain_version:
            self._terrain_version = view.terrain_version
            self._learn_cliffs(view.terrain)
        if (view.roster != self._roster or self.setting.fog) and _survey(
            view.objects, view.rows, view.died, view.visible, self.setting.tile, self._is_fixed, self.fixed
        ):
            self._learn_fixed(view)
        self._roster = view.roster

    def space(self, view: View) -> Space:
        """This tick's surroundings, for `steer`. All its callers share it, and so avoid each other."""
        if self._indexed != view.tick:
            self._indexed = view.tick
            if len(self._space.bodies) < len(view.objects):
                size = 2 * len(view.objects)
                self._space = new_space(self.clearance, self.cell, self.terrain, self.setting.tile, size)
            index_space(view.objects, self._space)
        return self._space

    def clear(self, start: Point, end: Point, radius: float) -> bool:
        """Whether no fixed obstacle stands on the straight way."""
        x0, y0, x1, y1 = float(start[0]), float(start[1]), float(end[0]), float(end[1])
        return is_clear(self.clearance, self.cell, x0, y0, x1, y1, float(radius))

    def path(self, start: Point, goal: Point, radius: float, around: View | None = None) -> Points | None:
        """Waypoints from `start` to `goal`, or to the nearest reachable place if the goal is obstructed.

        With `around`, the units that stand still in that view are obstacles too.
        """
        x0, y0, x1, y1 = float(start[0]), float(start[1]), float(goal[0]), float(goal[1])
        radius, cell = float(radius), self.cell
        fits = clearance_at(self.clearance, cell, x1, y1) >= radius
        if fits and around is None and self.clear(start, goal, radius):
            return np.array([(x0, y0), (x1, y1)])
        finder = self._finder(radius, around)
        ends = self._ends(finder, (x0, y0), (x1, y1), fits and around is None)
        cells = None if ends is None else finder.path(*ends)
        if cells is None:
            return None
        route = [(x0, y0), *map(tuple, (cells * cell).tolist())]
        if fits and self.clear(route[-1], goal, radius):
            route.append((x1, y1))
        if around is None:  # the grid points beside the two ends are seldom needed
            for n in (1, -2):
                if len(route) > 2 and self.clear(route[n - 1], route[n + 1], radius):
                    del route[n]
        return np.array(route)

    def paths(self, starts: Iterable[Point], goal: Point, radius: float) -> list[Points | None]:
        """A path for each start. One search serves all that can see a waypoint of its result."""
        searched: list[Points] = []
        return [
            self._join(searched, float(start[0]), float(start[1]), goal, float(radius)) for start in starts
        ]

    def distance(self, start: Point, goal: Point, radius: float) -> float:
        route = self.path(start, goal, radius)
        return math.inf if route is None else length(route)

    def _join(self, searched: list[Points], x: float, y: float, goal: Point, radius: float) -> Points | None:
        for known in searched:
            n = last_in_sight(self.clearance, self.cell, x, y, known, radius)
            # A route that began far away may be a long way round from here.
            if n == len(known) - 1 or (n >= 0 and math.dist((x, y), known[0]) < 8 * self.setting.tile):
                return np.concatenate(([(x, y)], known[n:]))
        route = self.path((x, y), goal, radius)
        if route is not None:
            searched.append(route)
        return route

    def _ends(
        self, finder: Pathfinder, start: Point, goal: Point, strict: bool
    ) -> tuple[tuple[int, int], tuple[int, int]] | None:
        """Two connected cells that stand for the start and the goal."""
        (x0, y0), (x1, y1) = (
            (min(max(x / self.cell, 0), finder.width), min(max(y / self.cell, 0), finder.height))
            for x, y in (start, goal)
        )
        anywhere = max(finder.width, finder.height)
        last = finder.nearest(x1, y1, anywhere)
        if last is None:
            return None
        first = finder.nearest(x0, y0, _START_SNAP, last)
        if first is None:
            first = finder.nearest(x0, y0, anywhere) or last
            limit = _START_SNAP if strict else int(math.dist((x1, y1), last)) + _GOAL_SNAP
            last = finder.nearest(x1, y1, limit, first)
        return None if last is None else (first, last)

    def _finder(self, radius: float, around: View | None) -> Pathfinder:
        """The finder for one size of unit, brought up to date only when it is asked for."""
        key = (radius, around is not None)
        state = self.version if around is None else around.tick // 4
        known, finder = self._finders.get(key, (None, None))
        if finder is not None and known == state:
            return finder
        field = self.clearance
        if around is not None:
            units = around.objects
            standing = (units["vx"] == 0) & (units["vy"] == 0) & (units["activity"] != AWAY)
            field = field.copy()
            stamp(
                field, self.cell, radius + self.cell, hulls(units)[standing & ~self._is_fixed[units["type"]]]
            )
        # A line between grid points can stray toward a wall, hence the margin. It spares one-tile corridors.
        passable = field >= max(radius, min(radius + self.cell / 4, self.setting.tile / 2))
        if finder is None:
            finder = Pathfinder(passable)
        else:
            finder.update(passable)
        self._finders[key] = state, finder
        return finder

    def _learn_cliffs(self, terrain: NDArray[np.int8]) -> None:
        if _add_cliffs(
            terrain, self.terrain, self.setting.tile, self._cap, self._land, self.clearance, np.zeros((1, 5))
        ):
            self.version += 1

    def _learn_fixed(self, view: View) -> None:
        ids = self.fixed["id"]
        hidden = self.fixed.compress((ids != NOBODY) & (view.rows[ids] == NOBODY))
        in_sight = view.objects.compress(self._is_fixed[view.objects["type"]])
        self.fixed = np.concatenate((hidden, in_sight), dtype=OBJECT)
        self.clearance[:] = self._land
        stamp(self.clearance, self.cell, self._cap, hulls(self.fixed))
        self.version += 1
