"""The most that any player could deliver on a map. docs/mining.md derives it."""

import heapq
import math
from collections.abc import Callable
from typing import Any, Final

import numpy as np
import shapely
from numpy.typing import NDArray

from sorts.games.orts.simulator import Simulator
from sorts.model.kernel import Table
from sorts.model.view import CLIFF

Floats = NDArray[np.float64]

_GRAZE: Final = 0.05  # points; the game tests a step at intervals, so a hull can clip a corner by a hair
_ARC: Final = 3  # chords to a quarter circle


def bound(world: Simulator) -> int:
    """For the first player, in a world that has not yet stepped."""
    objects = world.everything()
    kinds, own = world.types.table[objects["type"]], objects["owner"] == 0
    workers, depots = objects[own & kinds["harvests"]], objects[own & kinds["depot"]]
    patches, room = objects[kinds["resource"]], kinds["max_diggers"][kinds["resource"]]
    carried, ticks = int(workers["minerals"].sum()), world.ticks - 1  # the last tick is for delivering
    makes = any(world.types[number].makes for number in objects["type"][own])
    if makes or kinds["speed"][kinds["resource"] | (own & kinds["depot"])].any():
        dig_time = min((kind.dig_time for kind in world.types if kind.harvests), default=math.inf)
        return carried + int(np.minimum(patches["minerals"], room * ticks // dig_time).sum())
    if not (len(workers) and len(depots) and len(patches)):
        return carried
    crew = kinds[own & kinds["harvests"]]  # a mixed crew is given the best of each figure
    speed, capacity, dig_time = crew["speed"].max(), crew["capacity"].max(), crew["dig_time"].min()
    digging, delivering = ((crew["radius"] + crew[reach]).max() for reach in ("dig_reach", "deliver_reach"))

    def steps(distances: Floats) -> Floats:
        return np.ceil(np.maximum(distances - _GRAZE, 0) / max(speed, 1e-9))

    hauls = steps(_gaps(patches, depots).min(axis=1) - digging - delivering)
    starts = steps(_gaps(patches, workers) + workers["radius"] - digging)
    ground = _Ground(world, crew["radius"].min(), depots, delivering)

    def best() -> Floats:
        """What to take from each patch: the nearest first, until the crew's time is spent."""
        time = np.maximum(ticks + (hauls[:, None] - starts).max(axis=0), 0).sum()
        open_for = np.maximum(ticks - starts.min(axis=1) - hauls, 0)
        amounts = np.minimum(patches["minerals"], room * (open_for // dig_time))
        for n in np.argsort(hauls, kind="stable"):
            cost = dig_time + 2 * hauls[n] / capacity
            amounts[n] = min(amounts[n], max(time, 0) / cost)
            time -= amounts[n] * cost
        return np.asarray(amounts)

    # Straight lines stand in for the paths of the patches that are not worth using even so.
    measured = np.zeros(len(patches), bool)
    while (fresh := (best() > 0) & ~measured).any():
        for n in np.flatnonzero(fresh):
            hauls[n] = steps(np.array(ground.haul(patches[n : n + 1], digging)))
        measured |= fresh
        room, hauls = room * np.isfinite(hauls), np.nan_to_num(hauls, posinf=0)
    return carried + int(best().sum() + 1e-6)


class _Ground:
    """Where a worker's centre can be. Every approximation errs toward more room, and so shorter paths."""

    def __init__(self, world: Simulator, radius: float, depots: Table, reach: float) -> None:
        objects, setting, inset = world.everything(), world.setting(0), max(radius - _GRAZE, 0)
        kinds = world.types.table[objects["type"]]
        lasting = objects["minerals"] > kinds["max_diggers"] * world.ticks
        lasting = np.where(kinds["resource"], lasting, len(set(setting.teams)) == 1)
        fixed = objects[lasting & (kinds["speed"] == 0)]
        y, x = np.argwhere(world.terrain == CLIFF).T * setting.tile
        cliffs = shapely.union_all(shapely.box(x, y, x + setting.tile, y + setting.tile)).simplify(0)
        walls = [
            cliffs.buffer(inset, quad_segs=_ARC),
            *shapely.buffer(_cores(fixed), fixed["radius"] + inset, quad_segs=_ARC),
        ]
        land = shapely.box(inset, inset, setting.width - inset, setting.height - inset)
        self._free = shapely.union_all([land.difference(shapely.union_all(walls)), *_zones(depots, reach)])
        self._depots, self._reach = depots, reach

    def haul(self, patch: Table, reach: float) -> float:
        """No longer than any way from within reach of a patch to within reach of a depot."""
        free = self._free.union(_zones(patch, reach)[0])
        corners = np.unique(shapely.get_coordinates(free), axis=0)
        points = np.concatenate(([(patch["x"][0], patch["y"][0])], corners))
        free = free.buffer(1e-6, quad_segs=1)
        shapely.prepare(free)

        def in_sight(start: Floats, ends: Floats) -> NDArray[np.bool_]:
            lines = shapely.linestrings(np.stack(np.broadcast_arrays(start, ends), axis=1))
            return np.asarray(shapely.covers(free, lines))

        size = math.hypot(patch["half_width"][0], patch["half_height"][0]) + patch["radius"][0]
        lengths = (
            _shortest(points, _nearest(points, depot), in_sight) - depot["radius"] for depot in self._depots
        )
        return float(min(lengths) - size - reach - self._reach)


def _shortest(points: Floats, doors: Floats, in_sight: Callable[[Floats, Floats], Any]) -> float:
    """A* over lines of sight, from the first point to any point's own door."""
    left = np.hypot(*(doors - points).T)
    gone, heap = np.full(len(points), math.inf), [(left[0], 0)]
    gone[0] = 0
    while heap:
        rank, n = heapq.heappop(heap)
        if rank > gone[n] + left[n]:
            continue
        if in_sight(points[n], doors[n : n + 1])[0]:
            return float(rank)
        costs = gone[n] + np.hypot(*(points - points[n]).T)
        better = np.flatnonzero(costs < gone - 1e-9)
        for seen in better[in_sight(points[n], points[better])]:
            gone[seen] = costs[seen]
            heapq.heappush(heap, (gone[seen] + left[seen], seen))
    return math.inf


def _nearest(points: Floats, thing: Any) -> Floats:
    centre, half = np.array([thing["x"], thing["y"]]), np.array([thing["half_width"], thing["half_height"]])
    return np.asarray(points.clip(centre - half, centre + half))


def _gaps(things: Table, others: Table) -> Floats:
    """The gap from each thing's hull to each other's."""
    dx, dy = (
        np.maximum(abs(things[at][:, None] - others[at]) - things[half][:, None] - others[half], 0)
        for at, half in (("x", "half_width"), ("y", "half_height"))
    )
    return np.asarray(np.hypot(dx, dy) - things["radius"][:, None] - others["radius"], np.float64)


def _cores(things: Table) -> Any:
    """Each hull without its radius: a box or a point."""
    x, y, wide, high = (things[name] for name in ("x", "y", "half_width", "half_height"))
    corners = np.stack((x - wide, y - high, x + wide, y + high), axis=1).reshape(-1, 2, 2)
    return shapely.make_valid(shapely.envelope(shapely.multipoints(corners)))


def _zones(things: Table, reach: float) -> Any:
    """Polygons that hold every place within `reach` of each hull."""
    outward = 1 / math.cos(math.pi / (4 * _ARC))
    return shapely.buffer(_cores(things), (things["radius"] + reach) * outward, quad_segs=_ARC)
