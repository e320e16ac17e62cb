"""Path following with local avoidance, for all of one player's units."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from sorts.model.kernel import Record, Table
from sorts.model.view import NOBODY, Setting, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator, Point, length
from sorts.navigation.walking import LOST, NO_PATH, QUEUING, STUCK, WALK, beside, walk_all

_TRIES: Final = 12  # new plans in a row that bring a unit no nearer, before it gives up
_PACKING: Final = 0.5  # the share of the ground that a crowd covers
_SENIORITY: Final = 1e5  # more than any route is long
_DETOUR: Final = 24  # ticks, beyond the extra that it takes, for which a way round is followed to the letter


class Walkers:
    """Give orders at any time, and call `step` once a tick, after `Navigator.update`.

    A new order replaces the unit's last. Each order that is not replaced or halted ends in one event, unless
    the unit dies.
    """

    def __init__(self, setting: Setting, navigator: Navigator) -> None:
        self.navigator = navigator
        self._speeds = np.ascontiguousarray(setting.types.table["speed"])
        self._walks = np.zeros(64, WALK)  # by id
        self._events = np.zeros((64, 2), np.int32)
        self._points = np.zeros((1024, 2))  # all routes, end to end
        self._used = self._orders = 0
        self.tally = np.zeros(2, np.int64)  # ticks on the way, and stuck
        self._tries: dict[int, tuple[int, float]] = {}  # failed plans, and the shortest route yet
        self._ended: dict[int, int] = {}

    @property
    def walking_ticks(self) -> int:
        return int(self.tally[0])

    @property
    def stuck_ticks(self) -> int:
        """Walking ticks spent within two steps of one place for more than 8 ticks on end."""
        return int(self.tally[1])

    def go(
        self, view: View, ids: Sequence[int], goal: Point, tolerance: float = 4.0, speed: float = 0
    ) -> None:
        """Send units to a point. Those that find others packed around it stop beside them."""
        ids = [int(unit) for unit in ids if view.rows[unit] != NOBODY]
        if not ids:
            return
        units = view.objects.take(view.rows[ids])
        radii, starts = (
            units["radius"].tolist(),
            list(zip(units["x"].tolist(), units["y"].tolist(), strict=True)),
        )
        crowd = math.sqrt(sum(radius * radius for radius in radii) / _PACKING) + max(radii)
        self._orders += 1
        for radius in sorted(set(radii)):
            party = [n for n, own in enumerate(radii) if own == radius]
            routes = self.navigator.paths([starts[n] for n in party], goal, radius)
            for n, route in zip(party, routes, strict=True):
                x, y = goal if route is None else route[-1]
                self._begin(view, ids[n], (x, y, 0, 0, 0), tolerance, crowd, speed, NOBODY)
                self._set_route(ids[n], None if route is None else route[1:])

    def approach(self, view: View, unit: int, target: int, reach: float, via: Points | None = None) -> None:
        """Send a unit toward an object, in sight or remembered, until their hulls are within `reach`.

        Waypoints given as `via` save the search.
        """
        row, fixed = view.rows[target], self.navigator.fixed
        found = view.objects[row : row + 1] if row != NOBODY else fixed.compress(fixed["id"] == target)
        if not len(found) or view.rows[unit] == NOBODY:
            self.halt(unit)
            self._ended[unit] = NO_PATH
            return
        thing = found[0]
        hull = (thing["x"], thing["y"], thing["half_width"], thing["half_height"], thing["radius"])
        walk = self._begin(view, unit, hull, reach, 0, 0, target)
        walk["hull"], walk["chasing"] = True, self._speeds[thing["type"]] > 0
        self._set_route(unit, self._plan(view, unit, around=False) if via is None else via)

    def approach_box(
        self, view: View, unit: int, x: float, y: float, half_width: float, half_height: float, reach: float
    ) -> None:
        """Send a unit to stand outside a footprint that is not there yet, within `reach` of it."""
        self._begin(view, unit, (x, y, half_width, half_height, 0), reach, 0, 0, NOBODY)["hull"] = True
        self._set_route(unit, self._plan(view, unit, around=False))

    def follow(
        self, view: View, unit: int, waypoints: ArrayLike, tolerance: float = 4.0, speed: float = 0
    ) -> None:
        """Send a unit along waypoints to the last one, cutting the corners that it can."""
        route = np.asarray(waypoints, np.float64)
        self._begin(view, unit, (route[-1, 0], route[-1, 1], 0, 0, 0), tolerance, 0, speed, NOBODY)
        self._set_route(unit, route)

    def halt(self, unit: int) -> None:
        """Drop a unit's order. It is only ever sent one step at a time, so it stops by itself."""
        self._ended.pop(unit, None)
        if unit < len(self._walks):
            self._walks["walking"][unit] = False

    def walking(self, unit: int) -> bool:
        return unit in self._ended or (unit < len(self._walks) and bool(self._walks["walking"][unit]))

    def route(self, unit: int) -> Points:
        """The waypoints that a unit has yet to pass, and then its goal."""
        if unit in self._ended or not self.walking(unit):
            return np.zeros((0, 2))
        walk = self._walks[unit]
        return np.concatenate((self._points[walk["next"] : walk["end"]], [(walk["x"], walk["y"])]))

    def step(self, view: View, actions: Table) -> list[tuple[int, int]]:
        """Move the walkers that have no action yet. Returns each (id, ARRIVED | NO_PATH | STUCK)."""
        self._grow(view)
        for dead in view.died.tolist():
            self.halt(dead)
        navigator = self.navigator
        count = walk_all(
            view.objects,
            view.rows,
            actions,
            self._walks,
            self._points,
            navigator.space(view),
            self._speeds,
            navigator.version,
            view.tick,
            self.tally,
            self._events,
        )
        for unit, event in self._events[:count].tolist() if count else ():
            if event >= LOST:
                self._replan(view, unit, event)
            else:
                self._end(unit, event)
        ended = list(self._ended.items())
        self._ended.clear()
        return ended

    def _grow(self, view: View) -> None:
        if len(view.rows) > len(self._walks):
            self._walks = np.concatenate((self._walks, np.zeros(len(view.rows), WALK)), dtype=WALK)
            self._events = np.zeros((len(self._walks), 2), np.int32)

    def _begin(
        self,
        view: View,
        unit: int,
        hull: tuple[float, ...],
        reach: float,
        crowd: float,
        speed: float,
        target: int,
    ) -> Record:
        self._grow(view)
        self._orders += not crowd  # a party shares one
        self._ended.pop(unit, None)
        self._tries.pop(unit, None)
        walk = self._walks[unit]
        top = self._speeds[view.objects["type"][view.rows[unit]]]
        pace = min(speed, top) if speed > 0 else top
        if not walk["walking"]:  # a new order does not excuse the time that a unit has been stuck
            walk["still"] = 0
        walk["x"], walk["y"], walk["half_width"], walk["half_height"], walk["radius"] = hull
        walk["reach"], walk["crowd"], walk["pace"], walk["target"] = reach, crowd, pace, target
        walk["seniority"], walk["version"] = self._orders * _SENIORITY, self.navigator.version
        walk["walking"], walk["hull"], walk["chasing"], walk["detour"] = True, False, False, 0
        return walk

    def _end(self, unit: int, event: int) -> None:
        self._walks["walking"][unit] = False
        self._ended[unit] = event

    def _set_route(self, unit: int, route: Points | None) -> None:
        if route is None:
            self._end(unit, NO_PATH)
            return
        if self._used + len(route) > len(self._points):
            self._compact(len(route))
        walk, end = self._walks[unit], self._used + len(route)
        self._points[self._used : end] = route
        walk["next"], walk["end"], walk["nearest"], walk["idle"] = self._used, end, math.inf, 0
        self._used = end

    def _compact(self, extra: int) -> None:
        """Drop the waypoints that nobody needs any more."""
        walks = [self._walks[unit] for unit in np.flatnonzero(self._walks["walking"])]
        routes = [self._points[walk["next"] : walk["end"]] for walk in walks]
        self._points, self._used = np.zeros((1024 + 4 * (extra + sum(map(len, routes))), 2)), 0
        for walk, route in zip(walks, routes, strict=True):
            walk["next"], walk["end"] = self._used, self._used + len(route)
            self._points[walk["next"] : walk["end"]] = route
            self._used += len(route)

    def _plan(self, view: View, unit: int, around: bool) -> Points | None:
        """The waypoints after the unit's own position. For a hull, they lead to its near side."""
        me, walk = view.objects[view.rows[unit]], self._walks[unit]
        x, y, radius = float(me["x"]), float(me["y"]), float(me["radius"])
        goal = beside(x, y, walk, radius + walk["reach"] / 2) if walk["hull"] else (walk["x"], walk["y"])
        route = self.navigator.path((x, y), goal, radius, view if around else None)
        if route is None:
            return None
        return route[1:-1] if walk["hull"] and tuple(route[-1]) == goal else route[1:]

    def _replan(self, view: View, unit: int, event: int) -> None:
        walk, me = self._walks[unit], view.objects[view.rows[unit]]
        here = [(me["x"], me["y"])]
        left = length(np.concatenate((here, self.route(unit))))
        tries, shortest = self._tries.get(unit, (0, math.inf))
        if walk["diverted"] or left < shortest - 2 * me["radius"]:
            tries, shortest, walk["diverted"] = 0, left, False
        self._tries[unit] = tries + (event != QUEUING), shortest
        if tries >= _TRIES:
            self._end(unit, STUCK)
            return
        route = self._plan(view, unit, around=True) if event != LOST else None
        extra = math.inf if route is None else length(np.concatenate((here, route))) - left
        # Standing units may move or give way, so they are not worth a long way round at the first try.
        if extra < (tries + 1) * 4 * self.navigator.setting.tile:
            walk["detour"] = _DETOUR + max(extra, 0) / walk["pace"]
        else:
            route = self._plan(view, unit, around=False)
            if route is not None and not walk["hull"]:  # the goal may have turned out to be obstructed
                walk["x"], walk["y"] = route[-1]
        self._set_route(unit, route)
