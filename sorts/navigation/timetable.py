"""Lanes and standing spots booked ahead, tick by tick, so that busy traffic seldom has to stop or swerve."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from sorts.model.kernel import Record, Table
from sorts.model.view import NOBODY, View
from sorts.navigation.clearance import Points
from sorts.navigation.lanes import lay_lane
from sorts.navigation.legs import GOAL, new_scratch, passes, plan_leg
from sorts.navigation.navigator import Point
from sorts.navigation.traffic import HORIZON, MOTION, SEAT, find_upsets, list_strangers, take_steps
from sorts.navigation.walkers import Walkers

_SEATS: Final = 128  # planning is quadratic in the seats taken, so the rest must use `Walkers`
_VACANT: Final = (NOBODY, 0, 0, 0, 0, 0, 0)
_STRAIGHT: Final = np.zeros((0, 3))
_LANE: Final = 2.7  # radii between the middles of two lanes
_KERB: Final = 0.75  # points between a lane and a wall
_EXIT: Final = 4  # steps
_EXIT_TIME: Final = 12  # ticks

# Greed, grain, span, breadth and a share of effort (see `GOAL`), from careful to hasty.
_CAREFUL: Final = ((1.1, 1.5, 2, 60, 8), (1.25, 2.0, 4, 40, 6), (1.6, 3.0, 20, 40, 4))
_SHARE: Final = 25  # nodes for each tick that a leg may take
# Care gains about 2% of the income, which only a race for minerals repays.
_BRISK: Final = ((1.3, 2.0, 4, 20, 3),)
_GLANCE: Final = ((1.6, 2.0, 4, 6, 1),)  # for a few steps
# The care that planning can afford is counted in nodes, not in seconds, so that a seed fixes the game.
_INCOME: Final = 4000  # a tick
_SAVINGS: Final = 150_000


class Hull(NamedTuple):
    x: float
    y: float
    half_width: float
    half_height: float
    radius: float


def hull(thing: Record) -> Hull:
    return Hull(*(float(thing[name]) for name in Hull._fields))


def spot(at: Point, radius: float) -> Hull:
    """A target whose gap from a unit of this radius is the distance from the unit's centre to a point."""
    return Hull(at[0], at[1], 0, 0, -radius)


class Leg(NamedTuple):
    """A way to somewhere within `reach` of a target, and `stay` ticks of standing there."""

    target: Hull
    reach: float
    via: Points
    stay: int
    not_before: int  # the ticks between which to arrive
    latest: int


class Timetable:
    """Each tick: `upsets`, then any bookings, then `step`. Release a unit that dies or gets other work.

    Units without a booking are strangers: a leg avoids those in sight, and is upset by one that strays onto it.
    """

    def __init__(self, walkers: Walkers) -> None:
        self._navigator, self._tally = walkers.navigator, walkers.tally
        self._speeds = np.ascontiguousarray(walkers.navigator.setting.types.table["speed"])
        self._alone = len(walkers.navigator.setting.teams) == 1
        self._all_seats = np.array([_VACANT] * _SEATS, SEAT)
        self._until = self._all_seats["until"]
        self._seats = self._all_seats[:0]
        self._seat_of: dict[int, int] = {}
        self._track = np.zeros((HORIZON, _SEATS, 2))
        self._goal = np.zeros(1, GOAL)
        self._effort = self._goal["effort"]
        self._search = new_scratch()
        self._searches, self._spent = 0, -_SAVINGS
        self._lane = np.zeros((64, 3))
        self.spots: Points = np.zeros((0, 2))  # where units come to stand, which passing traffic keeps off
        self._motions = np.zeros(0, MOTION)
        self._upset = np.zeros(_SEATS, np.int64)

    def until(self, unit: int) -> int:
        """The tick at which a unit's bookings end, or 0 if it has none."""
        return int(self._until[self._seat_of[unit]]) if unit in self._seat_of else 0

    def book(self, view: View, unit: int, leg: Leg) -> int | None:
        """Put a leg from where the unit stands in place of its bookings, which are kept if none is found.

        Returns the earliest tick of arrival found, or None.
        """
        if unit not in self._seat_of and not self._take_seat(view, unit):
            return None
        body = view.objects[view.rows[unit]]
        self._track[view.tick % HORIZON, self._seat_of[unit]] = body["x"], body["y"]
        until, self._until[self._seat_of[unit]] = self.until(unit), view.tick + 1  # no stranger to itself
        arrival = self._plan(view, unit, view.tick, leg)
        if arrival is None:
            self._until[self._seat_of[unit]] = until
        return arrival

    def book_exit(self, view: View, unit: int, toward: Point) -> None:
        """Add a few steps to a unit's bookings, so that later ones cannot shut it in."""
        until = self.until(unit)
        self._plan(view, unit, until, self._few_steps(unit, until, toward))

    def edge(self, view: View, unit: int, toward: Point) -> None:
        """Book a few steps for one that cannot book its whole way. Standing, it would upset the others."""
        if unit in self._seat_of:
            body = view.objects[view.rows[unit]]
            self._track[view.tick % HORIZON, self._seat_of[unit]] = body["x"], body["y"]
            self.book(view, unit, self._few_steps(unit, view.tick, toward))

    def join(self, start: Point, way: Sequence[Point], radius: float) -> Sequence[Point] | None:
        """From `start` to a way's end: by the last of its waypoints that is in sight, or else by a new search."""
        navigator, (x, y) = self._navigator, start
        for n in reversed(range(len(way))):
            if passes(navigator.clearance, navigator.cell, self.spots, x, y, way[n][0], way[n][1], radius):
                return [start, *way[n:]]
        for n in range(len(way)):
            if navigator.clear(start, way[n], radius):
                return [start, *way[n:]]
        path = navigator.path(start, way[-1], radius)
        return None if path is None else path.tolist()

    def lane(self, way: Sequence[Point], radius: float, shared: bool) -> Points:
        """The `via` of a leg along a way, which keeps to one side if it is shared. It holds until the next call."""
        field, cell = self._navigator.clearance, self._navigator.cell
        count = lay_lane(np.array(way), field, cell, radius + _KERB, _LANE * radius * shared, self._lane)
        return self._lane[1 : count - 1]

    def cancel(self, unit: int) -> None:
        """Drop a unit's bookings. It stands, and counts as being on its way."""
        if unit in self._seat_of:
            self._until[self._seat_of[unit]] = 0

    def release(self, unit: int) -> None:
        if unit in self._seat_of:
            self._seats[self._seat_of.pop(unit)] = _VACANT

    def upsets(self, view: View) -> list[int]:
        """The units whose bookings cannot be kept."""
        if not self._seat_of:
            return []
        seats, scratch = self._seats, self._scratch(view)
        count = find_upsets(
            view.objects, view.rows, seats, self._track, self._speeds, view.tick, scratch, self._upset
        )
        return self._upset[:count].tolist() if count else []

    def step(self, view: View, actions: Table) -> None:
        """Write this tick's moves, for the units that have no action yet."""
        if self._seat_of:
            take_steps(view.objects, view.rows, actions, self._seats, self._track, view.tick, self._tally)

    def _few_steps(self, unit: int, start: int, toward: Point) -> Leg:
        seat = self._seat_of[unit]
        _, _, radius, pace, *_ = self._seats[seat].item()
        reach = math.dist(toward, self._track[start % HORIZON, seat].tolist()) - _EXIT * pace - radius
        return Leg(spot(toward, 0), max(reach, 0), _STRAIGHT, 0, start, start + _EXIT_TIME)

    def _plan(self, view: View, unit: int, start: int, leg: Leg) -> int | None:
        seat, scratch = self._seat_of[unit], self._scratch(view)
        strangers = scratch[
            : list_strangers(view.objects, view.rows, self._seats, self._speeds, view.tick, scratch)
        ]
        navigator = self._navigator
        self._spent = max(self._spent, view.tick * _INCOME - _SAVINGS)
        tries = _CAREFUL if self._alone and self._spent <= view.tick * _INCOME else _BRISK
        for *care, share in tries if leg.stay else _GLANCE:
            self._searches += 1
            effort = share * _SHARE * (leg.latest - start)
            self._goal[0] = (
                *leg.target,
                leg.reach,
                start,
                leg.not_before,
                leg.latest,
                leg.stay,
                *care,
                effort,
                self._searches,
            )
            arrival = plan_leg(
                *(self._seats, self._track, seat, self._goal, leg.via, strangers, self.spots),
                *(view.tick, navigator.clearance, navigator.cell, self._search),
            )
            spare = int(self._effort[0])
            self._spent = min(self._spent + effort - spare, view.tick * _INCOME + _SAVINGS)
            if arrival != NOBODY or spare == effort:
                break
        return None if arrival == NOBODY else arrival

    def _take_seat(self, view: View, unit: int) -> bool:
        seat = min(set(range(len(self._seats) + 1)).difference(self._seat_of.values()))
        if seat == _SEATS:
            return False
        body = view.objects[view.rows[unit]]
        self._seats = self._all_seats[: max(seat + 1, len(self._seats))]
        self._seat_of[unit] = seat
        # A hair under top speed, so that the game's rounding never leaves it short.
        self._seats[seat] = (unit, 0, body["radius"], self._speeds[body["type"]] - 0.006, 0, 0, 0)
        return True

    def _scratch(self, view: View) -> Table:
        if len(self._motions) < len(view.objects):
            self._motions = np.zeros(2 * len(view.objects), MOTION)
        return self._motions
