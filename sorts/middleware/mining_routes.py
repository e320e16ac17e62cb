"""The ways between standing spots beside a mineral patch and a depot."""

import math
from itertools import chain, islice
from typing import Final

import numpy as np

from sorts.fsm.harvest import SLACK, Route
from sorts.model.geometry import gap, gap_at
from sorts.model.kernel import Record
from sorts.model.unit_types import UnitType
from sorts.model.view import NOBODY, OWN, UNFINISHED, View
from sorts.navigation.clearance import Points, clearance_at
from sorts.navigation.navigator import Navigator, Point, length
from sorts.navigation.walking import beside

_CREW_PER_PATCH: Final = 5
_SPARE_PATCHES: Final = 3  # the nearest as the crow flies need not have the shortest way
_ELBOW: Final = 0.4  # points between the hulls of two workers on neighbouring spots


class RouteMap:
    """The routes from the known patches to their nearest depots, laid when first needed."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self.depots: dict[int, Record] = {}  # own and finished
        self._fixed: dict[int, Record] = {}
        self._surveyed = navigator.fixed[:0]
        self._rising: list[int] = []  # depots under construction
        self._fields: dict[int, list[int]] = {}  # the patches that each depot serves, nearest first
        self._home: dict[int, int] = {}
        self._laid: dict[int, dict[str, list[Route]]] = {}  # by patch and type of worker
        self._choices: dict[tuple[str, frozenset[int] | None, int], list[Route]] = {}

    def refresh(self, view: View) -> bool:
        """Take in the patches and buildings that have come or gone. Returns whether there were any."""
        fixed, types = self._navigator.fixed, self._navigator.setting.types
        if fixed is self._surveyed and all(_unfinished(view, depot) for depot in self._rising):
            return False
        before, self._fixed, self._surveyed = self._fixed, {int(thing["id"]): thing for thing in fixed}, fixed
        own = [n for n, thing in self._fixed.items() if types[thing["type"]].depot and thing["side"] == OWN]
        self._rising = [depot for depot in own if _unfinished(view, depot)]
        self.depots = {depot: self._fixed[depot] for depot in own if depot not in self._rising}
        patches = [n for n, thing in self._fixed.items() if types[thing["type"]].resource and self.depots]
        homes, self._home = self._home, {n: self.nearest_depot(*_centre(self._fixed[n])) for n in patches}
        self._fields = {depot: [] for depot in self.depots}
        for patch in sorted(patches, key=lambda n: gap(self._fixed[n], self.depots[self._home[n]])):
            self._fields[self._home[patch]].append(patch)
        changes = [before.get(n, self._fixed.get(n)) for n in before.keys() ^ self._fixed.keys()]
        for patch in list(self._laid):
            if self._home.get(patch) != homes[patch] or any(self._beside_lane(it, patch) for it in changes):
                del self._laid[patch]
        self._choices.clear()
        return True

    def holds(self, route: Route | None) -> bool:
        return route is not None and any(
            route in routes for routes in self._laid.get(route.patch, {}).values()
        )

    def nearest_depot(self, x: float, y: float) -> int:
        return min(self.depots, key=lambda depot: gap_at(x, y, 0.0, self.depots[depot]))

    def choices(self, worker: UnitType, allowed: frozenset[int] | None, crew: int) -> list[Route]:
        """Enough of each depot's nearest routes for a crew, shortest first, with no two spots overlapping."""
        key = (worker.name, allowed, crew // _CREW_PER_PATCH + _SPARE_PATCHES)
        if key not in self._choices:
            routes: list[Route] = []
            for patches in self._fields.values():
                laid = (
                    self._routes(worker, patch) for patch in patches if allowed is None or patch in allowed
                )
                routes += chain.from_iterable(islice(filter(None, laid), key[2]))
            kept = self._choices.setdefault(key, [])
            for route in sorted(routes, key=lambda route: route.length):
                if all(math.dist(route.spot, other.spot) > 2 * worker.radius for other in kept):
                    kept.append(route)
        return self._choices[key]

    def _routes(self, worker: UnitType, patch: int) -> list[Route]:
        laid = self._laid.setdefault(patch, {})
        if worker.name not in laid:
            laid[worker.name] = _lay_routes(
                self._navigator, worker, self._fixed[patch], self.depots[self._home[patch]]
            )
        return laid[worker.name]

    def _beside_lane(self, thing: Record, patch: int) -> bool:
        """Whether an object is near enough to the way from a patch to its depot to change the routes."""
        ends, at = (_centre(self._fixed[patch]), _centre(self.depots[self._home[patch]])), _centre(thing)
        size = thing["radius"] + thing["half_width"] + thing["half_height"] + self._navigator.setting.tile
        return bool(math.dist(at, ends[0]) + math.dist(at, ends[1]) < math.dist(*ends) + 2 * size)


def _centre(thing: Record) -> tuple[float, float]:
    return float(thing["x"]), float(thing["y"])


def _unfinished(view: View, building: int) -> bool:
    return bool(view.rows[building] != NOBODY and view.objects[view.rows[building]]["activity"] == UNFINISHED)


def _lay_routes(navigator: Navigator, worker: UnitType, patch: Record, depot: Record) -> list[Route]:
    """A route for each digger, from spots shoulder to shoulder on the side that faces the way home."""
    x, y = _centre(patch)
    ring = patch["radius"] + worker.radius + max(worker.dig_reach - 2 * SLACK, worker.dig_reach / 2)
    front = beside(depot["x"], depot["y"], patch, ring - patch["radius"])
    way = _shortest_way(navigator, worker, front, depot)
    if way is None:
        return []
    toward = next((point for point in way if math.dist(point, (x, y)) > 2 * ring), way[-1])
    facing = math.atan2(toward[1] - y, toward[0] - x)
    apart = 2 * math.asin(min((worker.radius + _ELBOW / 2) / ring, 1))
    routes: list[Route] = []
    for n in range(int(2 * math.pi / apart)):
        angle = facing + apart * (n // 2 + 0.5) * (-1) ** n
        spot = (x + ring * math.cos(angle), y + ring * math.sin(angle))
        if (
            len(routes) < navigator.setting.types[patch["type"]].max_diggers
            and clearance_at(navigator.clearance, navigator.cell, *spot) >= worker.radius + _ELBOW
        ):
            path = _way(navigator, worker, spot, depot, way[-2])
            if path is not None:
                routes.append(Route(int(patch["id"]), int(depot["id"]), path))
    return routes


def _shortest_way(
    navigator: Navigator, worker: UnitType, start: tuple[float, float], depot: Record
) -> Points | None:
    """Round an obstacle, the best side of the depot need not be the nearest, so try its corners too."""
    direct = _way(navigator, worker, start, depot, start)
    if direct is not None and len(direct) == 2:
        return direct
    corners = [
        (depot["x"] + dx * (depot["half_width"] + 1), depot["y"] + dy * (depot["half_height"] + 1))
        for dx in (-1, 1)
        for dy in (-1, 1)
    ]
    ways = [direct, *(_way(navigator, worker, start, depot, corner) for corner in corners)]
    return min((way for way in ways if way is not None), key=length, default=None)


def _way(navigator: Navigator, worker: UnitType, start: Point, depot: Record, side: Point) -> Points | None:
    """A path to the part of the depot nearest `side`, cut short at the first waypoint with a clear run in."""
    apart = worker.radius + worker.deliver_reach
    path = navigator.path(start, beside(side[0], side[1], depot, apart), worker.radius)
    if path is not None:
        for n, (x, y) in enumerate(path.tolist()):
            door = beside(x, y, depot, apart)
            if navigator.clear((x, y), door, worker.radius):
                return np.concatenate((path[: n + 1], [door]))
    return None
