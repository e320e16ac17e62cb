"""What a player knows of the map and of who holds it. Places are in points."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorts.model.kernel import Table
from sorts.model.places import Point
from sorts.model.unit_types import UnitTypes
from sorts.model.view import ALLY, CLIFF, ENEMY, OBJECT, UNFINISHED
from sorts.spatial.ground import Cell, Cells, Field, Ground, Walks, along, cells_on
from sorts.spatial.influence import influence_map
from sorts.spatial.regions import Regions

_BUILT_ON = 4.0  # the toll of a tile under a building or a patch. It is no wall, as goals often lie on one


@dataclass(frozen=True)
class Route:
    waypoints: list[Point]  # without the start. Straight lines between them cross no known cliff
    length: float
    threat: float  # the worst on the way


def guards(types: UnitTypes, things: Table) -> NDArray[np.bool_]:
    """Which of these OBJECTs are there to fight: soldiers, and finished buildings with a weapon."""
    fights = types.table["armed"] & ~types.table["harvests"]
    chosen: NDArray[np.bool_] = fights[things["type"]] & (things["activity"] != UNFINISHED)
    return chosen


class Atlas:
    """Each map is worked out when it is first asked for. Unknown tiles count as ground."""

    def __init__(self, types: UnitTypes, tile: int, terrain: ArrayLike, known: Table | None = None) -> None:
        self.types, self.tile = types, tile
        self.ground = Ground(np.not_equal(terrain, CLIFF))
        self._regions: Regions | None = None
        self.update(terrain, np.zeros(0, OBJECT) if known is None else known)

    def update(self, terrain: ArrayLike, known: Table) -> None:
        """`terrain` is a view's, and `known` an OBJECT for all that is in sight or remembered."""
        self.terrain, self.known = np.asarray(terrain), known
        self._fields: dict[bool, Field] = {}
        if not np.array_equal(passable := self.terrain != CLIFF, self.ground.passable):
            self.ground, self._regions = Ground(passable), None

    @property
    def regions(self) -> Regions:
        if self._regions is None:
            self._regions = Regions(self.ground)
        return self._regions

    @property
    def threat(self) -> Field:
        """[y, x]: the enemy strength that bears on each tile."""
        return self._field(hostile=True)

    @property
    def support(self) -> Field:
        """The same for own and allied strength. Influence is support less threat."""
        return self._field(hostile=False)

    def guards(self, hostile: bool) -> Table:
        sides = self.known["side"]
        return self.known[guards(self.types, self.known) & (sides == ENEMY if hostile else sides <= ALLY)]

    def tile_of(self, point: Point) -> Cell:
        height, width = self.terrain.shape
        x, y = (max(int(side // self.tile), 0) for side in point)
        return min(x, width - 1), min(y, height - 1)

    def footing(self, point: Point) -> Cell:
        """The nearest tile that is no cliff."""
        return self.ground.nearest(self.tile_of(point))

    def middle(self, cell: Cell) -> Point:
        return (float(cell[0]) + 0.5) * self.tile, (float(cell[1]) + 0.5) * self.tile

    def offsets(self, point: Point) -> NDArray[np.complex128]:
        """[y, x]: from a point to each tile's middle."""
        ys, xs = ((np.arange(size) + 0.5) * self.tile for size in self.terrain.shape)
        return (xs - point[0]) + 1j * (ys[:, None] - point[1])

    def tolls(self, caution: float) -> Field:
        """What each tile costs to cross. `caution` is the tiles of detour that are worth one of unit threat."""
        tolls = 1 + caution * self.threat
        fixed = self.known[self.types.table["speed"][self.known["type"]] == 0]
        for x, y, wide, high in fixed[["x", "y", "half_width", "half_height"]].tolist():
            (left, top), (right, bottom) = (self.tile_of((x + s * wide, y + s * high)) for s in (-0.99, 0.99))
            tolls[top : bottom + 1, left : right + 1] += _BUILT_ON
        return tolls

    def way(self, start: Point, goal: Point) -> Cells | None:
        """Every tile on the shortest walk. Of those that are as short, it takes one near the straight line."""
        offsets, line = self.offsets(start), complex(*goal) - complex(*start)
        astray = np.abs((offsets * line.conjugate()).imag) / max(abs(line), 1) / self.tile
        return self.ground.walks(self.footing(start), 1 + 1e-6 * astray).to(self.footing(goal))

    def route(self, start: Point, goal: Point, caution: float = 1.0) -> Route | None:
        """The safest route, or with no caution the shortest."""
        tolls = self.tolls(caution)
        return self.follow(self.ground.walks(self.footing(start), tolls), tolls, start, goal)

    def follow(self, walks: Walks, tolls: Field, start: Point, goal: Point) -> Route | None:
        """One of the walks from `start`, as a route."""
        last = self.footing(goal)
        if (way := walks.to(last)) is None:
            return None
        corners = self.ground.straighten(way, tolls)
        waypoints = [self.middle(cell) for cell in corners[1:-1].tolist()]
        waypoints.append(goal if last == self.tile_of(goal) else self.middle(last))
        crossed = np.concatenate([corners, *(cells_on(a, b) for a, b in pairwise(corners))])
        length = sum(math.dist(a, b) for a, b in pairwise([start, *waypoints]))
        return Route(waypoints, length, float(along(self.threat, crossed).max()))

    def safe_from(self, start: Point) -> NDArray[np.bool_]:
        """[y, x]: the tiles under no threat that can be reached through none worse than at the start."""
        first = self.footing(start)
        tolls = np.where(self.threat > self.threat[first[1], first[0]], np.inf, 1.0)
        safe: NDArray[np.bool_] = np.isfinite(self.ground.walks(first, tolls).cost) & (self.threat == 0)
        return safe

    def _field(self, hostile: bool) -> Field:
        if hostile not in self._fields:
            self._fields[hostile] = influence_map(
                self.types, self.guards(hostile), self.terrain.shape, self.tile
            )
        return self._fields[hostile]
