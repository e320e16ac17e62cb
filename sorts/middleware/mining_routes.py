"""The ways between mineral patches and depots."""

import math
from itertools import chain, islice
from typing import Final

import numpy as np

from sorts.model.geometry import gap, gap_at
from sorts.model.kernel import Record
from sorts.model.unit_types import UnitType
from sorts.model.view import NOBODY, OWN, UNFINISHED, View
from sorts.navigation.clearance import Points, clearance_at
from sorts.navigation.navigator import Navigator, Point, length
from sorts.navigation.walking import beside

SLACK: Final = 0.15  # points by which a worker may miss its spot
_ELBOW: Final = 0.4  # points between the hulls of two workers on neighbouring spots
_ROOM: Final = 0.8  # and between a worker on its spot and anything fixed
_HANDOVER: Final = 3  # ticks for one worker to leave a spot and the next to step in
_CREW_PER_PATCH: Final = 5
_SPARE_PATCHES: Final = 3  # the nearest as the crow flies need not have the shortest way


class Route:
    """A standing spot beside a patch, the shortest way from it to a depot, and how its trips have gone."""

    def __init__(self, patch: int, depot: int, way: Points) -> None:
        self.patch, self.depot = patch, depot
        self.spot: list[float] = way[0].tolist()
        self.length = length(way)
        self.via = way[1:-1]  # the corners on the way home
        self.entry: list[float] = way[-2].tolist()  # the first place to head for on the way out
        self.inner_length = length(way[:-1])  # from there on
        self.turns: dict[int, tuple[int, int]] = {}  # when each booked worker starts and stops digging
        self.closed_until = 0
        self.delay = 0.0  # how many ticks longer than planned its trips have been taking
        self.measured = 0  # the tick of the latest

    def first_turn(self, tick: int, stay: int) -> int:
        """The first tick, from `tick` on, at which the spot is free for `stay` ticks."""
        for start, end in sorted(self.turns.values()):
            if start < tick + stay + _HANDOVER and tick < end + _HANDOVER:
                tick = end + _HANDOVER
        return tick


class RouteMap:
    """The routes from the known patches to their nearest depots, laid when first needed."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self.depots: dict[int, Record] = {}  # own and finished
        self.things: dict[int, Record] = {}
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
        before, self.things, self._surveyed = self.things, {int(thing["id"]): thing for thing in fixed}, fixed
        own = [n for n, thing in self.things.items() if types[thing["type"]].depot and thing["side"] == OWN]
        self._rising = [depot for depot in own if _unfinished(view, depot)]
        self.depots = {depot: self.things[depot] for depot in own if depot not in self._rising}
        patches = [n for n, thing in self.things.items() if types[thing["type"]].resource and self.depots]
        homes, self._home = self._home, {n: self.nearest_depot(*_centre(self.things[n])) for n in patches}
        self._fields = {depot: [] for depot in self.depots}
        for patch in sorted(patches, key=lambda n: gap(self.things[n], self.depots[self._home[n]])):
            self._fields[self._home[patch]].append(patch)
        changes = [before.get(n, self.things.get(n)) for n in before.keys() ^ self.things.keys()]
        for patch in list(self._laid):
            if self._home.get(patch) != homes[patch] or any(self._beside_lane(it, patch) for it in changes):
                del self._laid[patch]
        self._choices.clear()
        return True

    def holds(self, route: Route) -> bool:
        return any(route in routes for routes in self._laid.get(route.patch, {}).values())

    def knows(self, allowed: frozenset[int] | None) -> bool:
        """Whether any of these patches is left, reachable or not."""
        return any(allowed is None or patch in allowed for patch in self._home)

    def nearest_depot(self, x: float, y: float) -> int:
        return min(self.depots, key=lambda depot: gap_at(x, y, 0.0, self.depots[depot]))

    def choices(self, worker: UnitType, allowed: frozenset[int] | None, crew: int) -> list[Route]:
        """Enough of each depot's nearest routes for a crew, shortest first."""
        key = (worker.name, allowed, crew // _CREW_PER_PATCH + _SPARE_PATCHES)
        if key not in self._choices:
            routes: list[Route] = []
            for patches in self._fields.values():
                laid = (self._routes(worker, n) for n in patches if allowed is None or n in allowed)
                routes += chain.from_iterable(islice(filter(None, laid), key[2]))
            kept = self._choices.setdefault(key, [])
            for route in sorted(routes, key=lambda route: route.length):
                if all(math.dist(route.spot, other.spot) > 2 * (worker.radius + SLACK) for other in kept):
                    kept.append(route)
        return self._choices[key]

    def way_out(self, route: Route, start: Point, worker: UnitType) -> tuple[Points, float]:
        """The corners on the way to a route's patch, and the distance."""
        if self._navigator.clear(start, route.entry, worker.radius):
            return route.via[::-1], math.dist(start, route.entry) + route.inner_length
        way = self._navigator.path(start, route.spot, worker.radius)
        return (route.via[::-1], route.length) if way is None else (way[1:-1], length(way))

    def way_home(
        self, start: Point, depot: int, worker: UnitType, side: Point | None = None
    ) -> Points | None:
        """A path to the part of the depot nearest `side`, cut short at the first waypoint with a clear run in."""
        thing, apart = self.things[depot], worker.radius + worker.deliver_reach
        side = start if side is None else side
        path = self._navigator.path(start, beside(side[0], side[1], thing, apart), worker.radius)
        if path is not None:
            for n, (x, y) in enumerate(path.tolist()):
                door = beside(x, y, thing, apart)
                if self._navigator.clear((x, y), door, worker.radius):
                    return np.concatenate((path[: n + 1], [door]))
        return None

    def _routes(self, worker: UnitType, patch: int) -> list[Route]:
        laid = self._laid.setdefault(patch, {})
        if worker.name not in laid:
            laid[worker.name] = self._lay(worker, patch, self._home[patch])
        return laid[worker.name]

    def _lay(self, worker: UnitType, patch: int, depot: int) -> list[Route]:
        """A route for each digger, from spots shoulder to shoulder on the side that faces the way home."""
        navigator, thing = self._navigator, self.things[patch]
        x, y = _centre(thing)
        apart = worker.radius + max(worker.dig_reach - SLACK, worker.dig_reach / 2)
        way = self._best_way_home(beside(*beside(x, y, self.things[depot], 0.0), thing, apart), depot, worker)
        if way is None:
            return []
        ring = thing["radius"] + apart
        toward = next((point for point in way if math.dist(point, (x, y)) > 2 * ring), way[-1])
        facing = math.atan2(toward[1] - y, toward[0] - x)
        pitch = 2 * math.asin(min((worker.radius + _ELBOW / 2) / ring, 1))
        routes: list[Route] = []
        for n in range(int(2 * math.pi / pitch)):
            angle = facing + pitch * (n // 2 + 0.5) * (-1) ** n
            spot = (x + ring * math.cos(angle), y + ring * math.sin(angle))
            roomy = clearance_at(navigator.clearance, navigator.cell, *spot) >= worker.radius + _ROOM
            if roomy and len(routes) < navigator.setting.types[thing["type"]].max_diggers:
                own = self.way_home(spot, depot, worker, way[-2])
                if own is not None:
                    routes.append(Route(patch, depot, own))
        return routes

    def _best_way_home(self, start: Point, depot: int, worker: UnitType) -> Points | None:
        """Round an obstacle the best side of the depot need not be the nearest, so try its corners too."""
        ways, thing = [self.way_home(start, depot, worker)], self.things[depot]
        if ways[0] is None or len(ways[0]) > 2:
            (x, y), wide, high = _centre(thing), thing["half_width"] + 1, thing["half_height"] + 1
            ways += [
                self.way_home(start, depot, worker, (x + dx, y + dy))
                for dx in (-wide, wide)
                for dy in (-high, high)
            ]
        return min((way for way in ways if way is not None), key=length, default=None)

    def _beside_lane(self, thing: Record, patch: int) -> bool:
        """Whether an object is near enough to the way from a patch to its depot to change the routes."""
        ends, at = (_centre(self.things[patch]), _centre(self.depots[self._home[patch]])), _centre(thing)
        size = thing["radius"] + thing["half_width"] + thing["half_height"] + self._navigator.setting.tile
        return bool(math.dist(at, ends[0]) + math.dist(at, ends[1]) < math.dist(*ends) + 2 * size)


def _centre(thing: Record) -> tuple[float, float]:
    return float(thing["x"]), float(thing["y"])


def _unfinished(view: View, building: int) -> bool:
    return bool(view.rows[building] != NOBODY and view.objects[view.rows[building]]["activity"] == UNFINISHED)
