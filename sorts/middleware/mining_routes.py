"""The routes between mineral patches and depots."""

import math
from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

from sorts.middleware.mining_spots import SpotLayer, centre
from sorts.model.geometry import gap
from sorts.model.kernel import Record
from sorts.model.unit_types import UnitType
from sorts.model.view import NOBODY, OWN, UNFINISHED, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator, length
from sorts.navigation.timetable import Hull, hull

_HANDOVER: Final = 2  # ticks for one worker to leave a spot and the next to step in
_NEAR: Final = 10  # tiles from a depot within which a patch takes its share of the crowd

Trade = tuple[str, frozenset[int] | None]  # a type of worker, and the patches that it may use


class Route:
    """A standing spot beside a patch, the way from it to a depot, and how its trips have gone."""

    def __init__(self, patch: int, depot: int, way: Points) -> None:
        self.patch, self.depot = patch, depot
        self.spot: list[float] = way[0].tolist()
        self.turns: dict[int, tuple[int, int]] = {}  # when each booked worker starts and stops digging
        self.closed_until = 0
        self.delay = 0.0  # how many ticks later than expected its trips have been ending
        self.measured = 0  # the tick of the latest
        self.follow(way)

    def follow(self, way: Points) -> None:
        self.way = way
        self.points: list[list[float]] = way.tolist()
        self.length = length(way)
        self.bends = self.length - math.dist(way[0], way[-1])  # how much longer than a straight line it is

    def first_turn(self, tick: float, stay: int) -> float:
        """The first tick, from `tick` on, at which the spot is free for `stay` ticks."""
        if tick < self.closed_until:
            tick = self.closed_until
        for start, end in sorted(self.turns.values()) if len(self.turns) > 1 else self.turns.values():
            if start < tick + stay + _HANDOVER and tick < end + _HANDOVER:
                tick = end + _HANDOVER
        return tick


class _Field(NamedTuple):
    """One trade's routes to one depot."""

    routes: list[Route]  # those laid so far
    layer: SpotLayer
    ground: int  # the navigator's version when it was begun


class RouteMap:
    """The routes from the known patches to their nearest depots, laid when first needed."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self.depots: dict[int, Record] = {}  # own and finished
        self.hulls: dict[int, Hull] = {}  # theirs
        self.places: dict[int, int] = {}  # for each, how many can dig at once at the patches near it
        self.things: dict[int, Record] = {}
        self._surveyed = navigator.fixed[:0]
        self._rising: list[int] = []  # depots under construction
        self._home: dict[int, int] = {}  # each patch's depot
        self._fields: dict[tuple[int, Trade], _Field] = {}
        self._known: dict[tuple[int, float, float], Route] = {}  # so that one laid again keeps its turns

    def refresh(self, view: View) -> bool:
        """Take in the patches and buildings that have come or gone. Returns whether there were any."""
        fixed, types = self._navigator.fixed, self._navigator.setting.types
        if fixed is self._surveyed and all(_unfinished(view, depot) for depot in self._rising):
            return False
        before, self.things, self._surveyed = self.things, {int(thing["id"]): thing for thing in fixed}, fixed
        own = [n for n, thing in self.things.items() if types[thing["type"]].depot and thing["side"] == OWN]
        self._rising = [depot for depot in own if _unfinished(view, depot)]
        self.depots = {depot: self.things[depot] for depot in own if depot not in self._rising}
        self.hulls = {depot: hull(thing) for depot, thing in self.depots.items()}
        patches = [n for n, thing in self.things.items() if types[thing["type"]].resource and self.depots]
        homes, self._home = self._home, {n: self.nearest_depot(*centre(self.things[n])) for n in patches}
        self.places = dict.fromkeys(self.depots, 0)
        for patch, depot in self._home.items():
            if gap(self.things[patch], self.depots[depot]) < _NEAR * self._navigator.setting.tile:
                self.places[depot] += types[self.things[patch]["type"]].max_diggers
        moved = {home for patch, home in homes.items() - self._home.items()}
        found = sorted(self._home.items() - homes.items())
        new = [self.things[n] for n in self.things.keys() - before.keys()]
        gone = [before[n] for n in before.keys() - self.things.keys()]
        for (depot, (name, allowed)), (routes, layer, _) in list(self._fields.items()):
            more = [
                self.things[n] for n, home in found if home == depot and (allowed is None or n in allowed)
            ]
            if (
                depot in moved
                or not routes
                or any(layer.shortest(patch) < routes[-1].length for patch in more)
                or any(map(layer.is_crossed_by, new))
                or any(_is_round(route, thing) for thing in gone for route in routes)
            ):
                del self._fields[depot, (name, allowed)]
            else:
                layer.add(more)
        return True

    def holds(self, route: Route) -> bool:
        return self._home.get(route.patch) == route.depot

    def forget(self, route: Route) -> None:
        """Have a route and its neighbours laid again, with what is now known of the ground."""
        self._fields = {
            key: field
            for key, field in self._fields.items()
            if route not in field.routes or field.ground == self._navigator.version
        }

    def knows(self, allowed: frozenset[int] | None) -> bool:
        """Whether any of these patches is left, reachable or not."""
        return any(allowed is None or patch in allowed for patch in self._home)

    def nearest_depot(self, x: float, y: float) -> int:
        return self.by_distance(x, y)[0][1]

    def by_distance(self, x: float, y: float) -> list[tuple[float, int]]:
        """How far each depot's wall is, and its id, nearest first."""
        return sorted(
            (math.hypot(max(abs(x - at_x) - wide, 0), max(abs(y - at_y) - high, 0)) - radius, depot)
            for depot, (at_x, at_y, wide, high, radius) in self.hulls.items()
        )

    def choices(
        self,
        depot: int,
        worker: UnitType,
        allowed: frozenset[int] | None,
        wanted: Callable[[float], bool] = lambda length: True,
    ) -> Iterator[Route]:
        """A depot's routes, shortest first. Each is laid only when it is asked for, and if its length is `wanted`."""
        key = depot, (worker.name, allowed)
        if key not in self._fields:
            layer = SpotLayer(self._navigator, self.depots[depot], worker)
            served = (n for n, home in self._home.items() if home == depot)
            layer.add([self.things[n] for n in served if allowed is None or n in allowed])
            self._fields[key] = _Field([], layer, self._navigator.version)
        routes, layer, _ = self._fields[key]
        yield from routes
        for patch, way in layer.lay(wanted):
            route = self._known.setdefault((depot, way[0, 0], way[0, 1]), Route(patch, depot, way))
            route.follow(way)
            routes.append(route)
            yield route


def _is_round(route: Route, thing: Record) -> bool:
    """Whether an object is near enough to a route to have bent it."""
    size = thing["radius"] + thing["half_width"] + thing["half_height"]
    here = centre(thing)
    return bool(math.dist(route.spot, here) + math.dist(route.points[-1], here) < route.length + size)


def _unfinished(view: View, building: int) -> bool:
    return bool(view.rows[building] != NOBODY and view.objects[view.rows[building]]["activity"] == UNFINISHED)
