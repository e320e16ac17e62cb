"""The mining coordinator.

Each time a worker sets out, it books the turn at a standing spot that brings its load home soonest.
"""

import math
from typing import Final

import numpy as np

from sorts.fsm.hands import Hands
from sorts.fsm.harvest import Harvest, Route
from sorts.middleware.mining_routes import RouteMap
from sorts.navigation.navigator import length

_HANDOVER: Final = 3  # ticks for one worker to leave a spot and the next to step in
_HORIZON: Final = 10  # trips over which a move to a better depot must pay off
_RATE: Final = 0.25  # the weight of the latest trip in a route's delay
_MEMORY: Final = 600  # ticks in which an unused route's delay halves, so that it gets another try
_CLOSED: Final = 40  # ticks for which a spot that a worker could not get to is left alone
_SLOW: Final = 0.5


class MiningCoordinator:
    """Start what `harvest` returns with `hands.start`, and call `update` between `hands.begin` and `finish`."""

    def __init__(self, hands: Hands, learning: bool = True) -> None:
        self.hands = hands
        self.learning = learning
        self.routes = RouteMap(hands.navigator)
        self._crew: dict[int, Harvest] = {}
        self._asking: dict[int, Harvest] = {}
        self._loaded: dict[int, Harvest] = {}
        self._due: dict[int, float] = {}  # when each worker's load should be home, by the length of its route

    def harvest(self, unit_id: int, patches: list[int] | None = None) -> Harvest:
        """A behaviour that mines for good, at any patch or only at those with the given ids."""
        return Harvest(self.hands, unit_id, self, None if patches is None else frozenset(map(int, patches)))

    def update(self) -> None:
        if self._crew and self.routes.refresh(self.hands.view):
            for worker in list(self._crew.values()):
                if worker.state == "outbound" and not self.routes.holds(worker.route):
                    worker.ask()
        if self._asking:
            self._assign_spots()
        while self._loaded:
            self._send_home(self._loaded.popitem()[1])

    def want_spot(self, worker: Harvest) -> None:
        self._release(worker)
        self._due.pop(worker.unit, None)
        self._crew[worker.unit] = self._asking[worker.unit] = worker

    def want_depot(self, worker: Harvest) -> None:
        self._release(worker)
        self._crew[worker.unit] = self._loaded[worker.unit] = worker

    def digging(self, worker: Harvest) -> None:
        assert worker.route is not None
        tick = self.hands.view.tick
        worker.route.turns[worker.unit] = (tick, tick + _stay(worker))

    def delivered(self, worker: Harvest) -> None:
        if worker.unit in self._due:
            self._learn(worker.route, self.hands.view.tick - self._due[worker.unit])

    def thwarted(self, worker: Harvest) -> None:
        if worker.route is not None:
            worker.route.closed_until = self.hands.view.tick + _CLOSED
            self._learn(worker.route, _CLOSED)
        self._release(worker)
        self._due.pop(worker.unit, None)
        worker.route = None

    def dismiss(self, worker: Harvest) -> None:
        self._release(worker)
        for table in (self._crew, self._asking, self._loaded, self._due):
            table.pop(worker.unit, None)

    def _release(self, worker: Harvest) -> None:
        if worker.route is not None:
            worker.route.turns.pop(worker.unit, None)

    def _learn(self, route: Route | None, lateness: float) -> None:
        if self.learning and route is not None:
            delay = self._delay(route)
            route.delay, route.measured = delay + _RATE * (lateness - delay), self.hands.view.tick

    def _delay(self, route: Route) -> float:
        return route.delay / (1 + (self.hands.view.tick - route.measured) / _MEMORY)

    def _assign_spots(self) -> None:
        """Match workers to spots for the least total time, in rounds if there are more workers than spots."""
        from scipy.optimize import linear_sum_assignment

        while self._asking:
            first = next(iter(self._asking.values()))
            party = [w for w in self._asking.values() if (w.kind, w.patches) == (first.kind, first.patches)]
            routes = self.routes.choices(first.kind, first.patches, len(self._crew))
            if not routes:
                for worker in party:
                    self._find_other_work(worker)
                continue
            costs = [self._costs(worker, routes) for worker in party]
            for n, choice in zip(*linear_sum_assignment(costs), strict=True):
                del self._asking[party[n].unit]
                self._send_out(party[n], routes[choice])

    def _find_other_work(self, worker: Harvest) -> None:
        del self._asking[worker.unit]
        if worker.body["minerals"] or not self.routes.depots:
            self._loaded[worker.unit] = worker
        else:
            worker.fail("no-minerals")

    def _costs(self, worker: Harvest, routes: list[Route]) -> list[float]:
        """For each route, the tick at which the worker would be home again, with the handicaps added."""
        body, tick, speed, stay = worker.body, self.hands.view.tick, worker.kind.speed, _stay(worker)
        here = float(body["x"]), float(body["y"])
        shortest: dict[int, float] = {}
        costs = []
        for route in routes:
            # Its way out is the route's own, but for the first leg.
            arrival = tick + math.ceil((math.dist(here, route.entry) + route.inner_length) / speed)
            turn = _first_turn(route, max(arrival, route.closed_until), stay)
            later_trips = _HORIZON * 2 * shortest.setdefault(route.depot, route.length) / speed
            costs.append(
                turn
                + math.ceil(route.length / speed)
                + route.length * 1e-3
                + self._delay(route)
                + later_trips
            )
        return costs

    def _send_out(self, worker: Harvest, route: Route) -> None:
        navigator, tick, kind, body = self.hands.navigator, self.hands.view.tick, worker.kind, worker.body
        here = float(body["x"]), float(body["y"])
        way = np.concatenate(([here], route.waypoints[-2::-1]))
        if not navigator.clear(here, route.entry, kind.radius):
            found = navigator.path(here, route.waypoints[0], kind.radius)
            way = way if found is None else np.concatenate((found[:-1], route.waypoints[:1]))
        distance, stay = length(way), _stay(worker)
        arrival = tick + math.ceil(distance / kind.speed)
        turn = _first_turn(route, arrival, stay)
        route.turns[worker.unit] = (turn, turn + stay)
        self._due[worker.unit] = turn + stay - _HANDOVER + math.ceil(route.length / kind.speed) + 1
        # One that came early would stand in the way of the one that leaves.
        speed = max(distance / (turn - tick), kind.speed * _SLOW) if turn > arrival else 0
        worker.go_dig(route, way[1:], turn, speed)

    def _send_home(self, worker: Harvest) -> None:
        route, body = worker.route, worker.body
        here = float(body["x"]), float(body["y"])
        if route is not None and self.routes.holds(route) and math.dist(here, route.waypoints[0]) < 16:
            worker.go_deliver(route.depot, route.waypoints[1:-1])
        elif self.routes.depots:
            worker.go_deliver(self.routes.nearest_depot(*here))
        else:
            worker.fail("no-depot")


def _stay(worker: Harvest) -> int:
    return worker.kind.capacity * worker.kind.dig_time + _HANDOVER


def _first_turn(route: Route, tick: int, stay: int) -> int:
    """The first tick, from `tick` on, at which the spot is free for long enough."""
    for start, end in sorted(route.turns.values()):
        if start < tick + stay and tick < end:
            tick = end
    return tick
