"""The mining coordinator.

Each time a worker sets out, it gets the route that should bring its load home soonest, and books its lane and its
standing spot in the timetable. One that cannot be booked goes as an ordinary walker.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from sorts.fsm.hands import Hands
from sorts.fsm.harvest import Harvest
from sorts.middleware.mining_routes import Route, RouteMap
from sorts.middleware.mining_spots import SLACK, way_to
from sorts.navigation.navigator import Point
from sorts.navigation.timetable import Leg, Timetable, spot
from sorts.navigation.walkers import Walkers

_LATER_TRIPS: Final = 10  # over which a move to a better depot must pay off
_WAITING: Final = 20  # a tick in a queue costs far more than a tick on the way, since it stands in the lanes
_JAM: Final = 1.5  # digging times lost on a trip, with as many miners at a depot as it has places
_RATE: Final = 0.2  # the weight of the latest trip in a route's delay
_NOISE: Final = 8  # ticks of delay that traffic gives any route
_OUTLIER: Final = 30  # ticks; a trip that is later than this has met with bad luck
_MEMORY: Final = 2400  # ticks in which an unused route's delay halves, so that it gets another try
_CLOSED: Final = 40  # ticks for which a route that thwarted a worker is left alone
_SLIP: Final = 8  # ticks by which a booked leg may overrun
_DRIFT: Final = 8  # and it may overrun by one tick more in so many
_PROMPT: Final = (
    3  # ticks of overrun while other routes are left to try: waiting would block the depot's door
)
_OTHERS: Final = 4  # routes to try at once, if the best cannot be booked
_SHUT: Final = 4  # ticks for which one that could not be booked is taken to be busy
_BLAME: Final = 20  # and the lateness that it is charged with
_BALKS: Final = 2  # tries at a booking, since a walker upsets booked traffic
_FAR: Final = 150  # ticks of walking beyond which a leg may not fit in the timetable
_NEAR: Final = 8  # and within which one without a booking would only crowd its goal
_CROWD: Final = 32  # trips at once for each depot; more only jam its doors
_THRONG: Final = 24  # the same where soldiers and builders cross the lanes too
_DOORS: Final = 0.25  # unless the hauls are so long that fewer loads than this come in a tick
_ASIDE: Final = 12  # tiles from the depot at which the rest wait
_REST: Final = 96  # ticks before they ask again
_QUEUE: Final = 3  # tiles from a patch at which a walker waits for its turn
_CLAIM: Final = 130  # ticks after a spot's last booking for which traffic keeps off it
_LAST_CALL: Final = 6  # ticks in hand for the game's last delivery


@dataclass
class _Trip:
    route: Route
    turn: int  # the tick from which there is room for it at the patch
    due: float  # when the load should be home, going by the route's length


def _length(way: Sequence[Point]) -> float:
    return sum(map(math.dist, way, way[1:]))


class MiningCoordinator:
    """Start what `harvest` returns with `hands.start`. Call `update` between `hands.begin` and `finish`."""

    def __init__(self, hands: Hands, learning: bool = True) -> None:
        assert isinstance(hands.walkers, Walkers)
        self.hands, self._walkers = hands, hands.walkers
        self.learning = learning
        self.routes = RouteMap(hands.navigator)
        self.timetable = Timetable(hands.walkers)
        self._claims: dict[Route, int] = {}  # when each was last booked, oldest first
        self._crew: dict[int, Harvest] = {}
        self._trips: dict[int, _Trip] = {}
        self._served = Counter[int]()  # how many of the trips are to each depot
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
                if not self.routes.holds(trip.route):
                    self._upset(self._crew[unit])
        for unit in self.timetable.upsets(view):
            self._upset(self._crew[unit])
        while self._loaded or self._empty:
            if self._loaded:
                self._send_home(self._loaded.pop(next(iter(self._loaded))))
            else:
                for unit in sorted(self._empty, key=self._lead):
                    self._send_out(self._empty.pop(unit), _OTHERS)
        self.timetable.step(view, self.hands.actions)

    def want_patch(self, worker: Harvest) -> None:
        self._crew[worker.unit] = self._empty[worker.unit] = worker

    def want_depot(self, worker: Harvest) -> None:
        self._crew[worker.unit] = self._loaded[worker.unit] = worker

    def digging(self, worker: Harvest) -> int:
        tick, trip = self.hands.view.tick, self._trips[worker.unit]
        end = tick + self._dig_time(worker, trip.route, tick)
        if trip.route.turns.get(worker.unit) != (tick, end):
            trip.route.turns[worker.unit] = tick, end
            self.timetable.cancel(worker.unit)
        return end - tick

    def delivered(self, worker: Harvest) -> None:
        if trip := self._end_trip(worker):
            self._learn(trip.route, self.hands.view.tick - trip.due)

    def thwarted(self, worker: Harvest) -> None:
        self.timetable.cancel(worker.unit)
        if trip := self._end_trip(worker):
            self._learn(trip.route, _CLOSED)
            self.routes.forget(trip.route)
            trip.route.closed_until = self.hands.view.tick + _CLOSED

    def dismiss(self, worker: Harvest) -> None:
        self.timetable.release(worker.unit)
        self._end_trip(worker)
        for table in (self._crew, self._empty, self._loaded):
            table.pop(worker.unit, None)

    def _end_trip(self, worker: Harvest) -> _Trip | None:
        if trip := self._trips.pop(worker.unit, None):
            trip.route.turns.pop(worker.unit, None)
            self._served[trip.route.depot] -= 1
        return trip

    def _upset(self, worker: Harvest) -> None:
        self.timetable.cancel(worker.unit)
        if worker.state in ("outbound", "homebound"):
            worker.ask()

    def _learn(self, route: Route, lateness: float) -> None:
        if self.learning:
            route.delay += _RATE * (min(lateness, _OUTLIER) - route.delay)
            route.measured = self.hands.view.tick

    def _lead(self, unit: int) -> float:
        """Those in front book first, or they would be booked in behind those that they stand before."""
        worker = self._empty[unit]
        if len(self._empty) == 1 or not self.routes.depots:
            return 0
        depot = self.routes.nearest_depot(*worker.place)
        route = next(self.routes.choices(depot, worker.kind, worker.patches), None)
        return math.dist(worker.place, route.spot) if route else 0

    def _choose(self, worker: Harvest) -> _Trip | None:
        """The trip that should cost least: the way out, the wait, the way home and what has been learned."""
        here, tick, speed, stay = worker.place, self.hands.view.tick, worker.kind.speed, worker.filling_time
        best, least, steps = None, math.inf, 0.0
        later: float | None = None

        def could_win(length: float) -> bool:
            return (later or 0) + 2 * length / speed - steps <= least

        for gap, depot in self.routes.by_distance(*here):
            steps = gap / speed
            if steps > least:
                break
            later = None
            for route in self.routes.choices(depot, worker.kind, worker.patches, could_win):
                back = route.length / speed
                if later is None:
                    later = _LATER_TRIPS * (2 * back + self._crowding(depot, worker))
                if later + 2 * back - steps > least or later + steps > least:
                    break  # the rest are longer still
                out = (math.dist(here, route.spot) + route.bends) / speed
                cost = out + back + later
                if route.delay > _NOISE:
                    cost += max(route.delay / (1 + (tick - route.measured) / _MEMORY) - _NOISE, 0)
                if cost < least:
                    turn = route.first_turn(tick + out, stay)
                    cost += _WAITING * (turn - tick - out)
                    if cost < least:
                        best, least = (route, int(turn), turn + stay + back), cost
        return best and _Trip(*best)

    def _crowding(self, depot: int, worker: Harvest) -> float:
        """The ticks that one more miner at a depot adds to a round of trips. It spreads them over the bases."""
        if len(self.routes.depots) == 1:
            return 0
        digging = worker.kind.capacity * worker.kind.dig_time
        return _JAM * digging * (self._served[depot] / max(self.routes.places[depot], 1)) ** 2

    def _send_out(self, worker: Harvest, others: int) -> None:
        view, unit, kind = self.hands.view, worker.unit, worker.kind
        self._end_trip(worker)
        trip = self._choose(worker)
        if trip is None:
            self._find_other_work(worker)
            return
        route = trip.route
        if self._is_spare(worker, route.depot):
            self._stand_aside(worker, route)
            return
        self._trips[unit] = trip
        self._served[route.depot] += 1
        way = self.timetable.join(worker.place, route.points[::-1], kind.radius)
        if way is None:
            worker.try_again("no-path")
            return
        steps = math.ceil(_length(way) / kind.speed)
        soonest = view.tick + steps
        turn = max(soonest, trip.turn)
        stay = self._dig_time(worker, route, turn)
        self._claim(route, kind.radius)
        leg = Leg(
            spot(route.spot, kind.radius),
            SLACK,
            self.timetable.lane(way, kind.radius, len(self._crew) > 1),
            stay,
            trip.turn,
            turn + (_PROMPT if others else _SLIP) + steps // _DRIFT,
        )
        arrival = self.timetable.book(view, unit, leg)
        if arrival is not None:
            route.turns[unit] = arrival, arrival + stay
            self.timetable.book_exit(view, unit, route.points[1])
        elif others or self._balk(worker, way):
            route.closed_until = turn + _SHUT
            self._learn(route, _BLAME)
            if others:
                self._send_out(worker, others - 1)
            return
        else:
            self.timetable.release(unit)
            taken = any(end > soonest for _, end in route.turns.values())
            route.turns[unit] = turn, turn + stay
            reach = _QUEUE * self.hands.setting.tile if taken else kind.dig_reach
            self._walkers.approach(view, unit, route.patch, reach, np.array(way)[1:-1])
        worker.head_for("outbound", route.patch, arrival)

    def _is_spare(self, worker: Harvest, depot: int) -> bool:
        crowd, kind = len(self._trips) / len(self.routes.depots), worker.kind
        if crowd < (_CROWD if len(self.hands.setting.teams) == 1 else _THRONG):
            return False
        shortest = next(self.routes.choices(depot, kind, worker.patches))
        return crowd >= _DOORS * (2 * shortest.length / kind.speed + kind.capacity * kind.dig_time)

    def _stand_aside(self, worker: Harvest, route: Route) -> None:
        """Send a spare worker to wait well away from the depot, and not on the side of the patches."""
        depot, tile = complex(*self.routes.hulls[route.depot][:2]), self.hands.setting.tile
        out, field = complex(*worker.place) - depot, complex(*route.spot) - depot
        turn = cmath.phase(out / field)
        self.timetable.release(worker.unit)
        if abs(out) < (_ASIDE - 3) * tile or abs(turn) < 1:
            bearing = cmath.phase(field) + math.copysign(max(abs(turn), math.pi / 2), turn)
            way = cmath.rect(_ASIDE * tile, bearing)
            self.hands.walk(worker.unit, self.hands.on_map(depot + way), 2 * tile)
        worker.rest(_REST)

    def _claim(self, route: Route, radius: float) -> None:
        """Keep traffic off a spot. It takes the place of any that it overlaps, from an earlier laying."""
        tick = self.hands.view.tick
        known = self._claims.pop(route, None) is not None
        self._claims[route] = tick
        if not known or tick - next(iter(self._claims.values())) >= _CLAIM:
            self._claims = {
                other: last
                for other, last in self._claims.items()
                if tick - last < _CLAIM and not 0 < math.dist(other.spot, route.spot) < 2 * radius + SLACK
            }
            self.timetable.spots = np.array([route.spot for route in self._claims])

    def _send_home(self, worker: Harvest) -> None:
        view, unit, kind, trip = self.hands.view, worker.unit, worker.kind, self._trips.get(worker.unit)
        if not self.routes.depots:
            worker.fail("no-depot")
            return
        here = worker.place
        if trip is not None:
            trip.route.turns.pop(unit, None)
        if trip is not None and self.routes.holds(trip.route):
            depot, way = trip.route.depot, self.timetable.join(here, trip.route.points[1:], kind.radius)
        else:
            depot = self.routes.nearest_depot(*here)
            path = way_to(self.hands.navigator, here, self.routes.depots[depot], kind, here)
            way = None if path is None else path.tolist()
        arrival = None
        if way is not None:
            steps = math.ceil(_length(way) / kind.speed)
            leg = Leg(
                self.routes.hulls[depot],
                kind.deliver_reach,
                self.timetable.lane(way, kind.radius, len(self._crew) > 1),
                1,
                view.tick,
                view.tick + steps + _SLIP + steps // _DRIFT,
            )
            arrival = self.timetable.book(view, unit, leg)
            if arrival is not None:
                self.timetable.book_exit(view, unit, way[-2])
        if arrival is None:
            if way is not None and self._balk(worker, way):
                return
            self.timetable.release(unit)
            self._walkers.approach(view, unit, depot, kind.deliver_reach)
        worker.head_for("homebound", depot, arrival)

    def _balk(self, worker: Harvest, way: Sequence[Point]) -> bool:
        """Whether it is to try again shortly, rather than go as a walker."""
        view, steps = self.hands.view, _length(way) / worker.kind.speed
        if worker.balks < _BALKS and steps < _FAR:
            if steps > _NEAR and self.timetable.until(worker.unit) <= view.tick + worker.balks:
                self.timetable.edge(view, worker.unit, way[1])
            worker.balk()
            return True
        return False

    def _find_other_work(self, worker: Harvest) -> None:
        if worker.body["minerals"] or not self.routes.depots:
            self._loaded[worker.unit] = worker
        else:
            worker.fail("no-path" if self.routes.knows(worker.patches) else "no-minerals")

    def _dig_time(self, worker: Harvest, route: Route, start: int) -> int:
        """Until it is full, unless only part of a load can be home before the game ends."""
        each = worker.kind.dig_time
        spare = self.hands.setting.ticks - start - math.ceil(route.length / worker.kind.speed) - _LAST_CALL
        return spare - spare % each if each <= spare < worker.filling_time else worker.filling_time
