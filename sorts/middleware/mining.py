"""The mining coordinator.

Each time a worker sets out, it gets the turn at a patch that brings its load home soonest, and books its lane
out, its standing spot and its lane home in the timetable. One that cannot be booked goes as an ordinary walker.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

import numpy as np

from sorts.fsm.hands import Hands
from sorts.fsm.harvest import Harvest
from sorts.middleware.mining_routes import SLACK, Route, RouteMap
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import length
from sorts.navigation.timetable import Timetable, point

_HORIZON: Final = 10  # trips over which a move to a better depot must pay off
_RATE: Final = 0.25  # the weight of the latest trip in a route's delay
_MEMORY: Final = 600  # ticks in which an unused route's delay halves, so that it gets another try
_CLOSED: Final = 40  # ticks for which a route that thwarted a worker is left alone
_SLIP: Final = 30  # ticks by which a booked leg may overrun
_EXIT = 5
_BALKS = 6
_TURNABOUT: Final = 1  # ticks booked at the depot: one to deliver, and the rest to get clear
_QUEUE: Final = 3  # tiles from a patch at which a walker waits for its turn


@dataclass
class _Trip:
    route: Route
    due: int  # when the load should be home, going by the route's length
    home: int | None  # when the timetable has it home


class MiningCoordinator:
    """Start what `harvest` returns with `hands.start`. Call `update` between `hands.begin` and `finish`."""

    def __init__(self, hands: Hands, learning: bool = True) -> None:
        self.hands = hands
        self.learning = learning
        self.routes = RouteMap(hands.navigator)
        self.timetable = Timetable(hands.navigator)
        self._crew: dict[int, Harvest] = {}
        self._trips: dict[int, _Trip] = {}
        self._empty: dict[int, Harvest] = {}  # those that want a patch
        self._loaded: dict[int, Harvest] = {}  # and those that want a depot

    def harvest(self, unit_id: int, patches: Iterable[int] | None = None) -> Harvest:
        """A behaviour that mines for good, at any patch or only at those with the given ids."""
        return Harvest(self.hands, unit_id, self, None if patches is None else frozenset(map(int, patches)))

    def update(self) -> None:
        if not self._crew:
            return
        view = self.hands.view
        if self.routes.refresh(view):
            for unit, trip in list(self._trips.items()):
                if self._crew[unit].state == "outbound" and not self.routes.holds(trip.route):
                    self._crew[unit].ask()
        for unit in self.timetable.upsets(view):
            self._drop_bookings(unit)
            if self._crew[unit].state in ("outbound", "homebound"):
                self._crew[unit].ask()
        if self._empty:
            self._assign_patches()
        while self._loaded:
            self._send_home(self._loaded.popitem()[1])
        self.timetable.step(view, self.hands.actions)

    def want_patch(self, worker: Harvest) -> None:
        self.dismiss(worker)
        self._crew[worker.unit] = self._empty[worker.unit] = worker

    def want_depot(self, worker: Harvest) -> None:
        self._crew[worker.unit] = self._loaded[worker.unit] = worker

    def digging(self, worker: Harvest) -> None:
        tick = self.hands.view.tick
        self._trips[worker.unit].route.turns[worker.unit] = (tick, tick + _dig_time(worker))

    def delivered(self, worker: Harvest) -> None:
        if trip := self._trips.get(worker.unit):
            self._learn(trip.route, self.hands.view.tick - trip.due)

    def thwarted(self, worker: Harvest) -> None:
        if trip := self._trips.get(worker.unit):
            trip.route.closed_until = self.hands.view.tick + _CLOSED
            self._learn(trip.route, _CLOSED)
        self.dismiss(worker)

    def dismiss(self, worker: Harvest) -> None:
        self.timetable.cancel(worker.unit)
        if trip := self._trips.pop(worker.unit, None):
            trip.route.turns.pop(worker.unit, None)
        for table in (self._crew, self._empty, self._loaded):
            table.pop(worker.unit, None)

    def _drop_bookings(self, unit: int) -> None:
        self.timetable.cancel(unit)
        if trip := self._trips.get(unit):
            trip.home = None

    def _learn(self, route: Route, lateness: float) -> None:
        if self.learning:
            delay = self._delay(route)
            route.delay, route.measured = delay + _RATE * (lateness - delay), self.hands.view.tick

    def _delay(self, route: Route) -> float:
        return route.delay / (1 + (self.hands.view.tick - route.measured) / _MEMORY)

    def _assign_patches(self) -> None:
        """Match workers to routes for the least total time, in rounds if there are more workers."""
        from scipy.optimize import linear_sum_assignment

        while self._empty:
            first = next(iter(self._empty.values()))
            party = [w for w in self._empty.values() if w.kind is first.kind and w.patches == first.patches]
            routes = self.routes.choices(first.kind, first.patches, len(self._crew))
            if not routes:
                self._find_other_work(first)
                continue
            costs = np.array([self._costs(worker, routes) for worker in party])
            # Only as many as gain nothing by waiting for the next round, in which the best routes come up again.
            workers, choices = linear_sum_assignment(costs)
            for n, choice in zip(workers.tolist(), choices.tolist(), strict=True):
                if costs[n, choice] <= costs[workers, choices].min() + _dig_time(first) / 4:
                    del self._empty[party[n].unit]
                    self._send_out(party[n], routes[choice])

    def _find_other_work(self, worker: Harvest) -> None:
        del self._empty[worker.unit]
        if worker.body["minerals"] or not self.routes.depots:
            self._loaded[worker.unit] = worker
        else:
            worker.fail("no-path" if self.routes.knows(worker.patches) else "no-minerals")

    def _costs(self, worker: Harvest, routes: list[Route]) -> list[float]:
        """For each route, the tick at which the worker's digging could start, plus the way home."""
        here, tick, speed, stay = _place(worker), self.hands.view.tick, worker.kind.speed, _dig_time(worker)
        shortest: dict[int, float] = {}
        costs = []
        for route in routes:
            arrival = tick + (math.dist(here, route.entry) + route.inner_length) / speed
            turn = max(arrival, route.first_turn(max(math.ceil(arrival), route.closed_until), stay) - 0.5)
            later_trips = _HORIZON * 2 * shortest.setdefault(route.depot, route.length)
            costs.append(turn + (route.length + later_trips) / speed + self._delay(route))
        return costs

    def _send_out(self, worker: Harvest, route: Route) -> None:
        view, unit, kind, stay = self.hands.view, worker.unit, worker.kind, _dig_time(worker)
        via, distance = self.routes.way_out(route, _place(worker), kind)
        soonest = view.tick + math.ceil(distance / kind.speed)
        turn = route.first_turn(soonest, stay)
        trip = _Trip(route, turn + stay + math.ceil(route.length / kind.speed) + 1, None)
        spot = point(*route.spot, kind.radius)
        arrival = self.timetable.book(view, unit, spot, SLACK, via, stay, (turn - 2, turn + _SLIP))
        turn = turn if arrival is None else arrival
        if arrival is None and self._balk(worker):
            return
        self._trips[unit], route.turns[unit] = trip, (turn, turn + stay)
        if arrival is None:
            reach = kind.dig_reach if turn <= soonest else _QUEUE * self.hands.setting.tile
            self.hands.walkers.approach(view, unit, route.patch, reach, via)
        else:
            trip.home = self._book_home(worker, route.depot, route.via, route.length)
        worker.head_for("outbound", route.patch, arrival)

    def _balk(self, worker: Harvest) -> bool:
        """A walker among booked traffic upsets it all, so first stand and try again."""
        worker.balks += 1
        if worker.balks > _BALKS:
            return False
        worker.pause()
        return True

    def _book_home(self, worker: Harvest, depot: int, via: Points, distance: float) -> int | None:
        view, kind = self.hands.view, worker.kind
        start = max(self.timetable.until(worker.unit), view.tick)
        window = (start, start + int(distance / kind.speed) + _SLIP)
        thing = self.routes.things[depot]
        arrival = self.timetable.book(view, worker.unit, thing, kind.deliver_reach, via, _TURNABOUT, window)
        if arrival is not None:
            self.timetable.book_exit(view, worker.unit, _EXIT)
        return arrival

    def _send_home(self, worker: Harvest) -> None:
        view, unit, trip = self.hands.view, worker.unit, self._trips.get(worker.unit)
        if not self.routes.depots:
            worker.fail("no-depot")
            return
        on_route = trip is not None and self.routes.holds(trip.route)
        if trip is not None:
            _, end = trip.route.turns.pop(unit, (0, 0))
            if on_route and trip.home is not None and end == view.tick:
                worker.head_for("homebound", trip.route.depot, trip.home)
                return
        self._drop_bookings(unit)
        depot = self.routes.nearest_depot(*_place(worker))
        way = self.routes.way_home(_place(worker), depot, worker.kind)
        arrival = None if way is None else self._book_home(worker, depot, way[1:-1], length(way))
        if arrival is None and self._balk(worker):
            return
        if arrival is None:
            self.hands.walkers.approach(view, unit, depot, worker.kind.deliver_reach)
        worker.head_for("homebound", depot, arrival)


def _place(worker: Harvest) -> tuple[float, float]:
    body = worker.body
    return float(body["x"]), float(body["y"])


def _dig_time(worker: Harvest) -> int:
    return (worker.kind.capacity - int(worker.body["minerals"])) * worker.kind.dig_time
