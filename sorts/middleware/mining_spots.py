"""Where diggers stand, and their ways home round each other."""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Final

import numpy as np

from sorts.model.geometry import gap
from sorts.model.kernel import Record
from sorts.model.unit_types import UnitType
from sorts.navigation.clearance import Points, clearance_at, stamp
from sorts.navigation.legs import passes, passes_spots
from sorts.navigation.navigator import Navigator, Point, length
from sorts.navigation.pathfinder import Pathfinder
from sorts.navigation.walking import beside

SLACK: Final = 0.08  # points by which a worker may miss its spot
_ELBOW: Final = 0.7  # points between the hulls of two workers on neighbouring spots
_ROOM: Final = 0.8  # and between a worker on its spot and anything fixed
_WINDOW: Final = 24  # cells to each side of a spot, in which to look for a way round the others
_BERTH: Final = 2  # radii from a way, within which a new object has it laid again
_PATCH: Final = -1  # stands in the queue for all of a patch's spots


def centre(thing: Record) -> tuple[float, float]:
    return float(thing["x"]), float(thing["y"])


def way_to(navigator: Navigator, start: Point, depot: Record, worker: UnitType, side: Point) -> Points | None:
    """A path to the part of a depot nearest `side`, cut short at the first waypoint with a clear run in."""
    apart = worker.radius + worker.deliver_reach
    path = navigator.path(start, beside(side[0], side[1], depot, apart), worker.radius)
    if path is not None:
        for n, (x, y) in enumerate(path.tolist()):
            door = beside(x, y, depot, apart)
            if navigator.clear((x, y), door, worker.radius):
                return np.concatenate((path[: n + 1], [door]))
    return None


class SpotLayer:
    """Picks the spots for one depot, shortest way home first. None stands in the way of one picked before."""

    def __init__(self, navigator: Navigator, depot: Record, worker: UnitType) -> None:
        self._navigator, self._depot, self._worker = navigator, depot, worker
        self._apart = worker.radius + max(worker.dig_reach - SLACK, worker.dig_reach / 2)
        self._spots = np.zeros((0, 2))
        self._lines = np.zeros((0, 2))  # the ways laid, each followed by a row of NaN
        self._patches: list[Record] = []
        # A guess that is too low holds a spot's place until its turn: its length, its patch, and which spot.
        self._queue: list[tuple[float, int, int]] = []
        self._rings: dict[int, list[tuple[Point, Points]]] = {}
        self._found: dict[tuple[int, int], Points] = {}  # the ways of spots that went back into the queue
        self._diggers = Counter[int]()
        self._window: Pathfinder | None = None

    def add(self, patches: Sequence[Record]) -> None:
        for patch in patches:
            heapq.heappush(self._queue, (self.shortest(patch), len(self._patches), _PATCH))
            self._patches.append(patch)

    def shortest(self, patch: Record) -> float:
        """No way home from a patch is shorter than this."""
        return gap(patch, self._depot) - self._apart - self._worker.radius - self._worker.deliver_reach

    def is_crossed_by(self, thing: Record) -> bool:
        """Whether a new object stands on a way, or on the lane beside it."""
        starts, spans = self._lines[:-1] - centre(thing), np.diff(self._lines, axis=0)
        shares = (-(starts * spans).sum(1) / ((spans * spans).sum(1) + 1e-9)).clip(0, 1)
        size = thing["radius"] + math.hypot(thing["half_width"], thing["half_height"])
        return bool(
            (np.hypot(*(starts + spans * shares[:, None]).T) < size + _BERTH * self._worker.radius).any()
        )

    def lay(self, wanted: Callable[[float], bool]) -> Iterator[tuple[int, Points]]:
        """The patch and the way home of each spot not laid yet, for as long as a way of its length is `wanted`."""
        queue, rings, diggers = self._queue, self._rings, self._diggers
        while queue and wanted(queue[0][0]):
            _, n, place = heapq.heappop(queue)
            patch = self._patches[n]
            if place == _PATCH:
                rings[n] = self._ring(patch)
                for place, (spot, best) in enumerate(rings[n]):
                    heapq.heappush(queue, (math.dist(spot, best[1]) + length(best[1:]), n, place))
            elif diggers[n] < self._navigator.setting.types[patch["type"]].max_diggers:
                way = self._way_home(*rings[n][place], self._found.pop((n, place), None))
                if way is not None and queue and length(way) > queue[0][0] + self._worker.radius:
                    heapq.heappush(queue, (length(way), n, place))
                    self._found[n, place] = way
                elif way is not None:
                    diggers[n] += 1
                    self._spots = np.concatenate((self._spots, way[:1]))
                    self._lines = np.concatenate((self._lines, way, [(math.nan, math.nan)]))
                    yield int(patch["id"]), way

    def _ring(self, patch: Record) -> list[tuple[Point, Points]]:
        """Spots shoulder to shoulder round a patch, from the side that faces home, each with the patch's best way."""
        best = self._best_way(patch)
        if best is None:
            return []
        (x, y), navigator = centre(patch), self._navigator
        ring = patch["radius"] + math.hypot(patch["half_width"], patch["half_height"]) + self._apart
        facing = math.atan2(best[0, 1] - y, best[0, 0] - x)
        pitch = 2 * math.asin(min((self._worker.radius + _ELBOW / 2) / ring, 1))
        angles = (facing + pitch * (n // 2 + 0.5) * (-1) ** n for n in range(int(2 * math.pi / pitch)))
        spots = (beside(x + ring * math.cos(a), y + ring * math.sin(a), patch, self._apart) for a in angles)
        room = min(self._worker.radius + _ROOM, self._apart - SLACK)
        return [
            (spot, best) for spot in spots if clearance_at(navigator.clearance, navigator.cell, *spot) >= room
        ]

    def _best_way(self, patch: Record) -> Points | None:
        """Round an obstacle the best sides of the patch and the depot need not face each other, so try several."""
        navigator, depot, worker = self._navigator, self._depot, self._worker
        facing = beside(*beside(*centre(patch), depot, 0.0), patch, self._apart)
        ways = [way_to(navigator, facing, depot, worker, facing)]
        if ways[0] is None or len(ways[0]) > 2:
            (x, y), wide, high = centre(depot), depot["half_width"] + 1, depot["half_height"] + 1
            corners = [(x + dx, y + dy) for dx in (-wide, wide) for dy in (-high, high)]
            ways += [way_to(navigator, facing, depot, worker, corner) for corner in corners]
        return min(
            (self._from_best_side(way, patch) for way in ways if way is not None), key=length, default=None
        )

    def _from_best_side(self, way: Points, patch: Record) -> Points:
        """The way from the last waypoint that has a clear run to the patch."""
        for n in reversed(range(1, len(way))):
            spot = beside(way[n, 0], way[n, 1], patch, self._apart)
            if self._navigator.clear(way[n], spot, self._worker.radius):
                return np.concatenate(([spot], way[n:]))
        return way

    def _way_home(self, spot: Point, best: Points, earlier: Points | None) -> Points | None:
        radius, here = self._worker.radius, np.array([spot])
        if len(self._spots) and np.hypot(*(self._spots - here).T).min() < 2 * (radius + SLACK):
            return None
        if not passes_spots(here, self._lines, radius):
            return None
        if earlier is not None and passes_spots(self._spots, earlier, radius):
            return earlier
        way = way_to(self._navigator, spot, self._depot, self._worker, best[-2] if len(best) > 2 else spot)
        return way if way is None or passes_spots(self._spots, way, radius) else self._round_others(way)

    def _round_others(self, way: Points) -> Points | None:
        """Search a window about the way's start, with the diggers in it, for a place further along the way."""
        navigator, radius, cell = self._navigator, self._worker.radius, self._navigator.cell
        points = way.tolist()
        left, top = (max(int(at / cell) - _WINDOW, 0) for at in points[0])
        corner = np.array([left, top]) * cell
        field = navigator.clearance[top : top + 2 * _WINDOW, left : left + 2 * _WINDOW].copy()
        hulls = np.zeros((len(self._spots), 5))
        hulls[:, :2], hulls[:, 4] = self._spots - corner, radius
        stamp(field, cell, radius + cell, hulls)
        finder = self._window
        if finder is not None and field.shape == (finder.height, finder.width):
            finder.update(field >= radius + _ROOM)
        else:
            finder = self._window = Pathfinder(field >= radius + _ROOM)
        along = list(accumulate(map(math.dist, points, points[1:]), initial=0.0))
        far = min(along[-1], (_WINDOW - 4) * cell)
        x, y = ((np.interp(far, along, way[:, axis]) - corner[axis]) / cell for axis in (0, 1))
        start, last = (way[0] - corner) / cell, finder.nearest(x, y, 2)
        first = last and finder.nearest(start[0], start[1], 1, last)
        cells = finder.path(first, last) if first and last else None
        if cells is None:
            return None
        return self._pulled(np.concatenate((way[:1], cells * cell + corner, way[bisect_left(along, far) :])))

    def _pulled(self, way: Points) -> Points | None:
        """Without needless waypoints. None if it cannot get from its spot to the others."""
        navigator, radius = self._navigator, self._worker.radius
        points, kept = way.tolist(), [way[0].tolist()]
        while points:
            x, y = kept[-1]
            onward = [*points[1:], beside(x, y, self._depot, radius + self._worker.deliver_reach)]
            for n in reversed(range(len(onward))):
                to_x, to_y = onward[n]
                if passes(navigator.clearance, navigator.cell, self._spots, x, y, to_x, to_y, radius):
                    break
            else:
                if len(kept) == 1:
                    return None
            kept.append(onward[n])
            points = points[n + 1 :] if n < len(onward) - 2 else []
        return np.array(kept)
