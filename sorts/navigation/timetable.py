"""Lanes and standing spots booked ahead, tick by tick, so that busy traffic never has to stop or swerve."""

import math
from typing import Final

import numpy as np

from sorts.model.kernel import Record, Table
from sorts.model.view import NOBODY, View
from sorts.navigation.clearance import Points
from sorts.navigation.legs import (
    BEAM,
    GOAL,
    HORIZON,
    MOTION,
    PLACE,
    SEAT,
    find_upsets,
    list_strangers,
    plan_leg,
    take_steps,
)
from sorts.navigation.navigator import Navigator

_SEATS: Final = 64  # planning is quadratic in the seats taken, so the rest must use `Walkers`


def point(x: float, y: float, radius: float) -> Record:
    """A target whose gap from a unit of this radius is the distance from the unit's centre to (x, y)."""
    return {"x": x, "y": y, "half_width": 0, "half_height": 0, "radius": -radius}


class Timetable:
    """Each tick: `upsets`, then any `book` and `cancel`, then `step`. Cancel a unit that dies.

    Units without a booking are strangers: a leg avoids those in sight, and is upset by one that strays onto it.
    """

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._speeds = navigator.setting.types.table["speed"]
        self._moves = self._speeds > 0
        self._all_seats = np.array([(0, 0, NOBODY, 0)] * _SEATS, SEAT)
        self._seats = self._all_seats[:0]
        self._seat_of: dict[int, int] = {}
        self._track = np.zeros((HORIZON, _SEATS, 2))
        self._goal = np.zeros(1, GOAL)
        self._beams = np.zeros((HORIZON, BEAM), PLACE)
        self._traffic = np.zeros(64, MOTION)
        self._motions = np.zeros(0, MOTION)
        self._upset = np.zeros(_SEATS, np.int64)

    def until(self, unit: int) -> int:
        """The tick at which a unit's bookings end, or 0 if it has none."""
        return int(self._seats["until"][self._seat_of[unit]]) if unit in self._seat_of else 0

    def book(
        self,
        view: View,
        unit: int,
        target: Record,
        reach: float,
        via: Points,
        stay: int,
        window: tuple[int, int],
    ) -> int | None:
        """Add a leg by way of `via` to a place within `reach` of the target, and `stay` ticks there.

        Returns the tick of arrival, which is the earliest found in the window, or None.
        """
        fresh = unit not in self._seat_of
        if fresh and not self._take_seat(view, unit):
            return None
        hull = (target["x"], target["y"], target["half_width"], target["half_height"], target["radius"])
        self._goal[0] = (*hull, reach, window[0], stay, window[1])
        arrival = plan_leg(
            self._seats,
            self._track,
            self._seat_of[unit],
            self._goal,
            np.ascontiguousarray(via),
            self._strangers(view),
            view.tick,
            self._navigator.clearance,
            self._navigator.cell,
            self._beams,
            self._traffic,
        )
        if arrival == NOBODY and fresh:
            self.cancel(unit)
        return None if arrival == NOBODY else arrival

    def book_exit(self, view: View, unit: int, steps: int) -> None:
        """Add a few steps back the way it came, so that later bookings cannot shut the unit in."""
        until = self.until(unit)
        x, y = self._track[max(until - 4 * steps, view.tick) % HORIZON, self._seat_of[unit]]
        away = math.dist((x, y), self._track[until % HORIZON, self._seat_of[unit]])
        reach = away - steps * self._seats["speed"][self._seat_of[unit]]
        if reach > 0:
            back = point(x, y, self._seats["radius"][self._seat_of[unit]])
            self.book(view, unit, back, reach, np.zeros((0, 2)), 0, (until, until + 3 * steps))

    def cancel(self, unit: int) -> None:
        if unit in self._seat_of:
            self._seats[self._seat_of.pop(unit)] = (0, 0, NOBODY, 0)

    def upsets(self, view: View) -> list[int]:
        """The units whose bookings have ended or cannot be kept."""
        if not self._seat_of:
            return []
        strangers = self._strangers(view)
        count = find_upsets(
            view.objects, view.rows, self._seats, self._track, strangers, view.tick, self._upset
        )
        return self._upset[:count].tolist() if count else []

    def step(self, view: View, actions: Table) -> None:
        """Write this tick's moves, for the units that have no action yet."""
        if self._seat_of:
            take_steps(view.objects, view.rows, actions, self._seats, self._track, view.tick)

    def _take_seat(self, view: View, unit: int) -> bool:
        seat = min(set(range(len(self._seats) + 1)).difference(self._seat_of.values()))
        if seat == _SEATS:
            return False
        body = view.objects[view.rows[unit]]
        self._seats = self._all_seats[: max(seat + 1, len(self._seats))]
        self._seat_of[unit] = seat
        self._seats[seat] = (body["radius"], self._speeds[body["type"]] - 0.01, unit, view.tick)
        self._track[view.tick % HORIZON, seat] = body["x"], body["y"]
        return True

    def _strangers(self, view: View) -> Table:
        if len(self._motions) < len(view.objects):
            self._motions = np.zeros(2 * len(view.objects), MOTION)
        return self._motions[
            : list_strangers(view.objects, view.rows, self._seats, self._moves, self._motions)
        ]
