"""Walking in ranks. The front moves along its way as fast as the latest unit can keep its place."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from sorts.fsm.hands import Hands
from sorts.middleware.drill.formation import Formation
from sorts.middleware.drill.ranks import lay_out
from sorts.middleware.drill.way import Floats, Places, Way, crosses, detour, elbow_room
from sorts.model.kernel import Table
from sorts.model.places import Point
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import length

MOST: Final = 128  # units that hold places in a wing; the rest follow behind

_LEAD: Final = 22  # ticks of walking by which the places run ahead of their units
_CREEP: Final = 0.25  # of its pace, which the front keeps up while the late are catching up
_HALT: Final = 48  # ticks for which it may stand so that those who are hemmed in can get by
_CLOSED_UP: Final = 1.12  # the spacing in a narrow place
_STRAGGLING: Final = 160.0  # points beyond the ranks, past which a unit is not waited for
_FORESIGHT: Final = 32.0  # points before a narrow place at which the ranks close up
_STATION: Final = 12.0  # points between measures of the way's width
_REPLAN: Final = 32  # ticks between looks at whether the way still holds
_SETTLE: Final = 24  # ticks at the goal in which nobody gets nearer, after which the ranks will do


class Wing:
    """The units that share one path."""

    def __init__(self, hands: Hands, formation: Formation, stops: Sequence[Point], tolerance: float) -> None:
        self.hands = hands
        self.formation = formation
        self.stops = list(stops)  # still to be passed, before the goal
        self.tolerance = tolerance
        self.arrived = False
        self._way: Way | None = None
        self._goal: Point = (-1, -1)
        self._marks: list[float] = []  # how far along the way each stop is
        self._short = False  # the way ends short of the goal, for danger
        self._heading: complex | None = None  # at the way's end
        self._front = 0.0  # how far along the way the first rank's places are
        self._depth = 0.0
        self._pace = 1.0
        self._checked = self._gained = 0
        self._late, self._halted = math.inf, 0
        self._overtaking: set[int] = set()
        self._off = math.inf  # the least yet of the units' summed distances from their last places

    @property
    def ticks_left(self) -> float:
        return 0 if self._way is None else max(self._way.length - self._front, 0) / self._pace

    def break_ranks(self) -> None:
        self._way, self.arrived = None, False

    def lead(self, units: Table, goal: Point, ticks: int, haste: float, dangers: Points) -> bool:
        """Send the units on for so many ticks, at this share of their pace. Returns False if there is no way.

        `dangers` are circles to keep out of, each a row of x, y and radius.
        """
        spots, radius = units["x"] + 1j * units["y"], float(units["radius"].max())
        if self._is_stale(goal, radius, dangers) and not self._plan(units, spots, goal, dangers):
            return False
        assert self._way is not None
        if self.arrived:
            return True
        middle = self._way.point(self._front - self._depth / 2)
        apart = np.abs(spots - middle)
        order = np.argsort(apart, kind="stable")
        reach = self._depth / 2 + _STRAGGLING
        count = min(int(np.count_nonzero(apart <= apart[order[len(order) // 3]] + reach)), MOST)
        moving = self.ticks_left > 0
        off = self._dress(units[order[:count]], spots[order[:count]], ticks, haste)
        coming = self._fetch(units["id"][order[count:]].tolist(), apart[order[count:]], middle, reach)
        while self._marks and self._marks[0] <= self._front:
            del self._marks[0], self.stops[0]
        tick = self.hands.view.tick
        if moving or coming:
            self._off, self._gained = math.inf, tick
        elif off.sum() < self._off - radius:
            self._off, self._gained = off.sum(), tick
        settled = tick >= self._gained + _SETTLE or (self._off < math.inf and off.max() <= radius)
        self.arrived = bool(settled and not self._short)
        return True

    def _is_stale(self, goal: Point, radius: float, dangers: Points) -> bool:
        tick, navigator = self.hands.view.tick, self.hands.navigator
        if self._way is None or goal != self._goal:
            return True
        due = tick >= self._checked + _REPLAN
        if not due and not len(dangers):
            return False
        rest = self._way.after(self._front - self._depth - _LEAD * self._pace)
        if len(dangers) and crosses(rest, dangers * (1, 1, 0.9)):
            return True
        if not due:
            return False
        self._checked = tick
        return self._short or not all(navigator.clear(a, b, radius / 2) for a, b in pairwise(rest))

    def _plan(self, units: Table, spots: Places, goal: Point, dangers: Points) -> bool:
        navigator, radius = self.hands.navigator, float(units["radius"].max())
        corners, stops, marks = np.array([self._start(spots, radius)]), [], []
        for number, stop in enumerate((*self.stops, goal)):
            leg = navigator.path(corners[-1], stop, radius)
            if leg is None and number == len(self.stops):
                return False
            if leg is None:  # a stop that cannot be reached is passed over
                continue
            end = leg[-1]
            if len(dangers) and crosses(leg, dangers):
                leg = detour(navigator, corners[-1], end, radius, dangers)
            self._short = math.dist(leg[-1], end) > navigator.setting.tile
            corners = np.concatenate((corners, leg[1:]))
            stops.append(stop)
            marks.append(length(corners))
        self.stops, self._marks = stops[:-1], marks[:-1]
        self._goal, self._checked, self._off = goal, self.hands.view.tick, math.inf
        if self._way is None:
            self._depth = float(self._lay_out(units[:MOST], math.inf)[1][:, 0].max())
        # So short a way has no direction to speak of, and the ranks would turn on the spot.
        there = marks[-1] <= self.tolerance + self._depth / 2 and not self._short
        self.arrived = there and self._heading is None
        self._way = Way(corners[-1:] if there else corners, self._heading or 1)
        self._heading = complex(self._way.at(np.array([self._way.length]))[1][0])
        self._front = min(self._depth / 2, self._way.length)
        return True

    def _start(self, spots: Places, radius: float) -> Point:
        """The middle of the main body, or the unit nearest to that if an obstacle stands between."""
        apart = np.abs(spots - complex(np.median(spots.real), np.median(spots.imag)))
        nearest = spots[apart.argmin()]
        center = spots[np.abs(spots - nearest) <= self._depth / 2 + _STRAGGLING].mean()
        there, here = (center.real, center.imag), (nearest.real, nearest.imag)
        return there if self.hands.navigator.clear(here, there, radius) else here

    def _lay_out(self, units: Table, room: float) -> tuple[list[NDArray[np.intp]], Floats]:
        """Each class's rows of `units`, from the front, and the places for them all in that order."""
        setting = self.hands.setting
        classes: dict[tuple[float, ...], NDArray[np.bool_]] = {}
        for number in set(units["type"].tolist()):
            key = self.formation.precedence(setting.types[number])
            classes[key] = classes.get(key, False) | (units["type"] == number)
        rows = [np.flatnonzero(classes[key]) for key in sorted(classes)]
        spacing = self.formation.spacing if room == math.inf else _CLOSED_UP
        pitches = [2 * float(units["radius"][its].max()) * spacing for its in rows]
        if setting.grid:
            pitches = [setting.tile * round(pitch / setting.tile) for pitch in pitches]
        return rows, lay_out(self.formation, [len(its) for its in rows], pitches, room)

    def _dress(self, units: Table, spots: Places, ticks: int, haste: float) -> Floats:
        """Move the front on, and send each unit to its place. Returns their distances from those."""
        hands, way, radius = self.hands, self._way, float(units["radius"].max())
        assert way is not None
        speeds = hands.setting.types.table["speed"][units["type"]]
        self._pace = float(speeds.min())
        rows, layout = self._lay_out(units, math.inf)
        depth, width = layout[:, 0].max(), 2 * layout[:, 2].max()
        # The ranks stay narrow until the last unit is through. At the goal, only the room there counts.
        first = self._front - (max(self._depth, depth) + _LEAD * self._pace if self.ticks_left else depth)
        last = min(self._front + _FORESIGHT + _LEAD * self._pace / 2, way.length)
        stations = np.arange(first, last + _STATION, _STATION).clip(None, last)
        room = elbow_room(hands.navigator, *way.at(stations), radius, width + 3 * radius)
        if (narrowest := float(room.sum(axis=0).min())) < width:
            rows, layout = self._lay_out(units, narrowest)
        self._depth = float(layout[:, 0].max())

        def places(layout: Floats) -> tuple[Places, Places]:
            back, aside, half = layout.T
            points, headings = way.at(self._front - back)
            station = ((self._front - back - first) / _STATION + 0.5).astype(np.intp)
            left, right = room.take(station, axis=1, mode="clip")
            shifted = aside + np.minimum(np.maximum(half - left, 0), right - half)
            return points + 1j * headings * np.minimum(np.maximum(shifted, -left), right), headings

        targets, headings = places(layout)
        chosen, begun = np.empty(len(units), np.intp), 0
        for its in rows:
            costs = np.abs(spots[its, None] - targets[begun : begun + len(its)]) ** 2
            chosen[its] = begun + linear_sum_assignment(costs)[1]
            begun += len(its)
        ids = units["id"].tolist()
        lateness = np.abs(_onward(targets[chosen] - spots, headings[chosen])) / speeds
        if self._halted > _HALT:  # those that cannot get through count as in place anywhere in the ranks
            anywhere = np.abs(spots[:, None] - targets).min(axis=1) / speeds
            lateness = np.where([unit in self._overtaking for unit in ids], anywhere, lateness)
        hemmed_in = self._find_hemmed_in(lateness, ticks)
        if len(rows) > 1 and hemmed_in.any():
            misplaced = _behind_later_classes(rows, (spots / headings[0]).real)
            self._overtaking.update(np.compress(hemmed_in & misplaced, ids).tolist())
        stride = min(
            self._stride(float(lateness.max()), bool(hemmed_in.any()), ticks),
            _LEAD if haste >= 1 else haste * ticks,
        )
        # Slack is for the late only. A longer lead for all would cut corners.
        stride = min(stride, max(_LEAD - (lateness * speeds).min() / self._pace, 0))
        self._front = min(self._front + stride * self._pace, way.length)
        targets, headings = places(layout[chosen])
        steps = _onward(targets - spots, headings) if self.ticks_left else targets - spots
        off = np.abs(steps)
        self._late = float((off / speeds).max())
        latest = (
            min(self._late - self.formation.slack, _LEAD)
            if self._overtaking
            else self._late - self.formation.slack
        )
        paces = off / max(latest, off.min() / self._pace, ticks / 2)
        if self._overtaking:
            flank = layout[:, 2].max() + 3 * radius if narrowest >= width + 3 * radius else 0
            self._overtake(ids, steps, headings, layout[chosen, 1], flank, paces)
        ends = spots + steps
        for row in np.argsort(chosen).tolist():  # the front first, which gives it the right of way
            end, here = complex(ends[row]), complex(spots[row])
            hands.stride(ids[row], (here.real, here.imag), (end.real, end.imag), paces[row])
        return off

    def _find_hemmed_in(self, lateness: Floats, ticks: int) -> NDArray[np.bool_]:
        """Those that hold the front back, if the latest has hardly gained since it was last sent on."""
        allowed = _LEAD + self.formation.slack
        found: NDArray[np.bool_] = (lateness > allowed - ticks) & (
            lateness.max() > max(allowed, self._late) - ticks / 2
        )
        return found

    def _stride(self, late: float, hemmed_in: bool, ticks: int) -> float:
        """How many ticks of walking the front may go on by, with the latest unit so many from its place."""
        allowed = _LEAD + self.formation.slack
        self._halted = self._halted + ticks if hemmed_in or self._overtaking else 0
        if not hemmed_in:
            return float(max(allowed - late, _CREEP * ticks))
        return 0 if self._halted <= _HALT else ticks

    def _overtake(
        self, ids: list[int], steps: Places, headings: Places, asides: Floats, flank: float, paces: Floats
    ) -> None:
        """Turn the steps of the hemmed in to a lane beside the ranks, until they are level with their own."""
        local = steps / headings
        level = np.median(local.real) + self.hands.setting.tile
        self._overtaking &= set(np.compress(local.real > level, ids).tolist())
        for row in [row for row, unit in enumerate(ids) if unit in self._overtaking]:
            aside = asides[row] - local[row].imag  # where it is now
            across = math.copysign(flank, aside) - aside if flank else local[row].imag
            forward = (
                local[row].real if abs(across) < self.hands.setting.tile / 2 or not flank else abs(across) / 2
            )
            steps[row], paces[row] = complex(forward, across) * headings[row], 0

    def _fetch(self, units: list[int], apart: Floats, middle: complex, reach: float) -> bool:
        """Send those without a place after the rest. Returns whether any is still far off."""
        hands, due = self.hands, self.hands.view.tick == self._checked
        far = [unit for unit, distance in zip(units, apart.tolist(), strict=True) if distance > reach]
        room = max(reach / 2, 3 * math.sqrt(len(units)) * hands.setting.tile / 4)
        for unit in far:
            if due or not hands.walkers.walking(unit):
                hands.walk(unit, hands.on_map(middle), room)
        return bool(len(far) and apart.max() > room + reach)


def _behind_later_classes(rows: list[NDArray[np.intp]], progress: Floats) -> NDArray[np.bool_]:
    behind, foremost = np.zeros(len(progress), np.bool_), -math.inf
    for its in reversed(rows):
        behind[its] = progress[its] < foremost
        foremost = max(foremost, progress[its].max())
    return behind


def _onward(steps: Places, headings: Places) -> Places:
    """A unit that is ahead of its place only moves across, and waits."""
    local = steps / headings
    onward: Places = (np.maximum(local.real, 0) + 1j * local.imag) * headings
    return onward
