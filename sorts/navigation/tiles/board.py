"""What it costs to cross each tile, and the cheapest way over them."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table, kernel
from sorts.model.view import CLIFF, ENEMY, MOVING, NEUTRAL, NOBODY, View
from sorts.navigation.navigator import Navigator, Point

Tile = tuple[int, int]
Grid = NDArray[np.int32]

FAR: Final = 2**30
AROUND: Final = ((0, -1), (1, 0), (0, 1), (-1, 0))

# Tolls. What can be cleared away is dear but no wall, so that units go as far as they can.
WALL: Final = 0
FREE: Final = 2
_PASSING: Final = 3
_STANDING: Final = 9
_ENEMY_BUILDING: Final = 20
PATCH: Final = 200


class Board:
    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self.tile = navigator.setting.tile
        self._tolls = np.zeros(navigator.terrain.shape, np.int32)
        self._costs = np.zeros_like(self._tolls)
        self._heap = np.zeros(5 * self._tolls.size + 1, np.int64)
        self._tick = -1
        self._ground = (-1, self._tolls)

    def tile_of(self, x: float, y: float) -> Tile:
        height, width = self._tolls.shape
        return min(int(x / self.tile), width - 1), min(int(y / self.tile), height - 1)

    def tiles_of(self, things: Table) -> Grid:
        return np.asarray(np.column_stack((things["x"], things["y"])) // self.tile, np.int32)

    def middle(self, tile: Tile) -> tuple[float, float]:
        return (tile[0] + 0.5) * self.tile, (tile[1] + 0.5) * self.tile

    def around(self, tile: Tile) -> list[Tile]:
        (height, width), (x, y) = self._tolls.shape, tile
        return [(x + dx, y + dy) for dx, dy in AROUND if 0 <= x + dx < width and 0 <= y + dy < height]

    @property
    def ground(self) -> Grid:
        """Tolls for a map with no units on it, on which all that is fixed is a wall."""
        navigator = self.navigator
        if self._ground[0] != navigator.version:
            tolls = np.where(navigator.terrain == CLIFF, WALL, FREE).astype(np.int32)
            xs, ys = self.tiles_of(navigator.fixed).T
            tolls[ys, xs] = WALL
            self._ground = navigator.version, tolls
        return self._ground[1]

    def tolls(self, view: View) -> Grid:
        """This tick's. All who plan a step share them, and so keep out of each other's way."""
        if self._tick != view.tick:
            assert view.claims is not None
            self._tick = view.tick
            _levy(self.ground, self.navigator.fixed, view.objects, view.claims, self.tile, self._tolls)
        return self._tolls

    def claim(self, view: View, tile: Tile) -> None:
        self.tolls(view)[tile[1], tile[0]] = _PASSING

    def distance(self, start: Point, goal: Point) -> float:
        """The walk between two points over the empty map, either of which may lie on something fixed."""
        steps = self.steps_from(np.array([self.tile_of(start[0], start[1])], np.int32))
        last = self.tile_of(goal[0], goal[1])
        least = min(steps.item(y, x) + ((x, y) != last) for x, y in (last, *self.around(last)))
        return least * self.tile if least < FAR else math.inf

    def steps_from(self, tiles: Grid) -> Grid:
        """For each tile, the steps to the nearest of these over the empty map, or FAR."""
        costs = np.empty_like(self._costs)
        _flood(self.ground, tiles, NOBODY, costs, self._heap)
        return np.where(costs < FAR, costs // FREE, FAR)

    def next_tile(self, view: View, start: Tile, goals: Grid) -> Tile | None:
        """The first tile on the cheapest way to any of the goals. It may be taken."""
        tolls = self.tolls(view)
        x, y = _first_step(tolls, goals, *start, self._costs, self._heap)
        return None if x == NOBODY else (x, y)


@kernel
def _levy(ground: Grid, fixed: Table, objects: Table, claims: Grid, tile: int, tolls: Grid) -> None:
    for y in range(ground.shape[0]):
        for x in range(ground.shape[1]):
            tolls[y, x] = ground[y, x]
            if claims[y, x] != NOBODY:
                tolls[y, x] = _PASSING if objects[claims[y, x]]["activity"] == MOVING else _STANDING
    for thing in objects:
        x, y = int(thing["x"] / tile), int(thing["y"] / tile)
        if ground[y, x] != WALL:
            tolls[y, x] = _PASSING if thing["activity"] == MOVING else _STANDING
    for thing in fixed:
        toll = PATCH if thing["side"] == NEUTRAL else _ENEMY_BUILDING if thing["side"] == ENEMY else WALL
        tolls[int(thing["y"] / tile), int(thing["x"] / tile)] = toll


@kernel
def _flood(tolls: Grid, goals: Grid, last: int, costs: Grid, heap: NDArray[np.int64]) -> None:
    """Dijkstra's search out from the goals, until the tile numbered `last` is settled."""
    height, width = tolls.shape
    for y in range(height):
        for x in range(width):
            costs[y, x] = FAR
    size = 0
    for n in range(len(goals)):
        if costs[goals[n, 1], goals[n, 0]]:
            costs[goals[n, 1], goals[n, 0]] = 0
            size = _push(heap, size, goals[n, 1] * width + goals[n, 0])
    while size:
        cost, number = heap[0] >> 32, heap[0] & 0xFFFFFFFF
        size = _pop(heap, size)
        if number == last:
            return
        for dx, dy in AROUND:
            x, y = number % width + dx, number // width + dy
            if 0 <= x < width and 0 <= y < height and tolls[y, x] != WALL and costs[y, x] == FAR:
                costs[y, x] = cost + tolls[y, x]
                size = _push(heap, size, (cost + tolls[y, x]) << 32 | y * width + x)


@kernel
def _push(heap: NDArray[np.int64], size: int, key: int) -> int:
    n = size
    while n and heap[(n - 1) // 2] > key:
        heap[n], n = heap[(n - 1) // 2], (n - 1) // 2
    heap[n] = key
    return size + 1


@kernel
def _pop(heap: NDArray[np.int64], size: int) -> int:
    size -= 1
    key, n = heap[size], 0
    while 2 * n + 1 < size:
        child = 2 * n + 1 + (2 * n + 2 < size and heap[2 * n + 2] < heap[2 * n + 1])
        if heap[child] >= key:
            break
        heap[n], n = heap[child], child
    heap[n] = key
    return size


@kernel
def _first_step(tolls: Grid, goals: Grid, x0: int, y0: int, costs: Grid, heap: NDArray[np.int64]) -> Tile:
    """Of equal steps it takes the one that keeps nearest the straight line."""
    height, width = tolls.shape
    _flood(tolls, goals, y0 * width + x0, costs, heap)
    best, least = (NOBODY, NOBODY), FAR * 2**20
    for dx, dy in AROUND:
        x, y = x0 + dx, y0 + dy
        if 0 <= x < width and 0 <= y < height and costs[y, x] < FAR:
            straight = 2**20 - 1
            for n in range(len(goals)):
                straight = min(straight, (goals[n, 0] - x) ** 2 + (goals[n, 1] - y) ** 2)
            if costs[y, x] * 2**20 + straight < least:
                best, least = (x, y), costs[y, x] * 2**20 + straight
    return best
