"""The kernel behind `Walkers`: one tick of path following for every unit that has a route."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.actions import MOVE, NOTHING, STOP
from sorts.model.geometry import gap
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, IDLE, MOVING, NOBODY, OWN
from sorts.navigation.clearance import Field, Points, is_clear
from sorts.navigation.steering import Space, gather, steer

# How a walk ends.
ARRIVED: Final = 1
NO_PATH: Final = 2
STUCK: Final = 3
# What the kernel asks of `Walkers`.
LOST: Final = 4  # the route is out of sight or blocked: plan again
STALLED: Final = 5  # plan a way round the units that stand in it
QUEUING: Final = 6  # the same, but it waits for a friend with the right of way, so it must not give up

WALK = np.dtype(
    [
        ("x", "f8"),  # the goal, as a hull like an object's; a point has no size
        ("y", "f8"),
        ("half_width", "f8"),
        ("half_height", "f8"),
        ("radius", "f8"),
        ("reach", "f8"),  # how near is there
        ("crowd", "f8"),  # the radius that its party fills when packed; 0 if only the goal itself will do
        ("pace", "f8"),
        ("nearest", "f8"),  # the least distance yet to the waypoint
        ("anchor_x", "f8"),  # where it was `still` ticks ago
        ("anchor_y", "f8"),
        ("seniority", "f8"),  # grows with each order given; older orders have the right of way
        ("rank", "f8"),  # seniority, then distance left; the lower has the right of way
        ("shove_x", "f8"),  # the way that it has been asked to make room
        ("shove_y", "f8"),
        ("shoved", "i4"),  # for how many more ticks; meanwhile it has the asker's rank
        ("target", "i4"),  # the id whose hull is the goal, or NOBODY
        ("next", "i4"),  # its route is points[next:end]
        ("end", "i4"),
        ("idle", "i4"),  # ticks since `nearest` fell
        ("still", "i4"),
        ("version", "i4"),  # of the map that the route was last checked on
        ("detour", "i4"),  # ticks for which it must not cut corners
        ("walking", "?"),
        ("hull", "?"),  # the goal is something to stand beside
        ("chasing", "?"),  # the target can move
        ("diverted", "?"),  # something else has moved it since it was last planned for
    ],
    align=True,
)

_STILL: Final = 8  # a unit is stuck if it stays within two steps of one place for longer than this
_SETTLE: Final = 6  # ticks without progress after which the edge of a crowd will do
_PUSH: Final = 2  # and after which friends are asked to make room
_SHOVE: Final = 4  # for this long
_STALL: Final = 16  # and after which it needs another route


@kernel
def beside(x: float, y: float, hull: Record, apart: float) -> tuple[float, float]:
    """The point nearest (x, y) that lies `apart` outside a hull."""
    dx, dy = x - hull["x"], y - hull["y"]
    out_x, out_y = abs(dx) - hull["half_width"], abs(dy) - hull["half_height"]
    if out_x <= 0 and out_y <= out_x:
        ux, uy, out = 1.0, 0.0, out_x
    elif out_x <= 0:
        ux, uy, out = 0.0, 1.0, out_y
    else:
        out = math.sqrt(out_x * out_x + max(out_y, 0.0) * max(out_y, 0.0))
        ux, uy = out_x / out, max(out_y, 0.0) / out
    move = hull["radius"] + apart - out
    return x + math.copysign(ux, dx) * move, y + math.copysign(uy, dy) * move


@kernel
def _aim(unit: Record, walk: Record, points: Points, n: int) -> tuple[float, float]:
    """Waypoint `n`. Past the last one comes the goal, or the nearest point that has it within reach."""
    if n < walk["end"]:
        return points[n, 0], points[n, 1]
    if not walk["hull"]:
        return walk["x"], walk["y"]
    return beside(unit["x"], unit["y"], walk, unit["radius"] + max(walk["reach"] - 0.1, walk["reach"] / 2))


@kernel
def _route_holds(
    unit: Record, walk: Record, points: Points, clearance: Field, cell: float, legs: int
) -> bool:
    """Whether its next legs are passable. Steering slides past a graze, so only a real obstacle counts."""
    x, y = unit["x"], unit["y"]
    for n in range(walk["next"], min(walk["next"] + legs, walk["end"] + 1)):
        to_x, to_y = _aim(unit, walk, points, n)
        if n == walk["end"] and n > walk["next"]:  # which side to stand on depends on where it comes from
            break
        if not is_clear(
            clearance, cell, x, y, to_x, to_y, max(unit["radius"] - cell * 0.75, unit["radius"] / 2)
        ):
            return False
        x, y = to_x, to_y
    return True


@kernel
def _has_arrived(objects: Table, row: int, walks: Table, space: Space) -> bool:
    unit = objects[row]
    walk = walks[unit["id"]]
    if walk["hull"]:
        return bool(-1e-6 <= gap(unit, walk) <= walk["reach"])
    dx, dy = walk["x"] - unit["x"], walk["y"] - unit["y"]
    off = math.sqrt(dx * dx + dy * dy) - walk["reach"]
    if off <= 1e-6:
        return True
    if walk["crowd"] == 0 or (off > walk["crowd"] and (walk["idle"] < _SETTLE or off > 3 * walk["crowd"])):
        return False
    for n in range(gather(objects, row, walk["pace"], space)):
        it = space.near[n]
        if it["row"] != NOBODY and it["x"] * dx + it["y"] * dy > 0 and not (it["vx"] or it["vy"]):
            other = walks[objects[it["row"]]["id"]]
            # Where the ground is narrow, a party reaches further back than its circle.
            party = (
                abs(other["x"] - walk["x"]) + abs(other["y"] - walk["y"]) <= walk["reach"] + unit["radius"]
            )
            if not other["walking"] and it["half_width"] == 0 and (party or off <= walk["crowd"]):
                return True
    return False


@kernel
def _ask_for_room(
    objects: Table, row: int, dx: float, dy: float, pace: float, walks: Table, space: Space
) -> bool:
    """Shove the friends ahead that rank lower, and they pass it on. Returns whether one ranks higher."""
    walk = walks[objects[row]["id"]]
    rank, target, outranked = walk["rank"], walk["target"] if walk["walking"] else NOBODY, False
    length = math.sqrt(dx * dx + dy * dy) + 1e-9
    dx, dy = dx / length, dy / length
    for n in range(gather(objects, row, pace, space)):
        it = space.near[n]
        if it["row"] == NOBODY or objects[it["row"]]["side"] != OWN or it["half_width"] > 0:
            continue
        friend = objects[it["row"]]
        other = walks[friend["id"]]
        ahead, aside = it["x"] * dx + it["y"] * dy, it["y"] * dx - it["x"] * dy
        if (other["walking"] or other["shoved"]) and other["rank"] <= rank:
            outranked |= other["rank"] < rank
        elif (
            ahead > 0
            and abs(aside) < it["radius"]
            and friend["activity"] <= MOVING
            and friend["id"] != target
        ):
            side = math.copysign(1.0, aside)
            other["shove_x"], other["shove_y"] = 0.7 * dx - side * dy, 0.7 * dy + side * dx
            other["shoved"], other["rank"] = _SHOVE, rank
    return outranked


@kernel
def _make_room(objects: Table, row: int, pace: float, walks: Table, space: Space) -> tuple[float, float]:
    unit = objects[row]
    walk = walks[unit["id"]]
    dx, dy = walk["shove_x"] * pace, walk["shove_y"] * pace
    x, y = steer(objects, row, dx, dy, pace, space)
    if (x - unit["x"]) * dx + (y - unit["y"]) * dy < pace * pace / 2:
        _ask_for_room(objects, row, x - unit["x"] + dx, y - unit["y"] + dy, pace, walks, space)
    walk["shoved"] -= 1
    return x, y


@kernel
def _advance(
    unit: Record, walk: Record, points: Points, clearance: Field, cell: float
) -> tuple[float, float]:
    """Pass the waypoints that are reached or not needed, note progress, and return the way to the next."""
    x, y = unit["x"], unit["y"]
    to_x, to_y = _aim(unit, walk, points, walk["next"] + 0)
    distance = math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
    while walk["next"] < walk["end"]:
        on_x, on_y = _aim(unit, walk, points, walk["next"] + 1)
        if distance > (unit["radius"] if walk["detour"] else walk["pace"]) and (
            walk["detour"] or not is_clear(clearance, cell, x, y, on_x, on_y, unit["radius"])
        ):
            break
        to_x, to_y = on_x, on_y
        distance = math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
        walk["next"] += 1
        walk["nearest"] = math.inf
    walk["idle"] += 1
    if distance < walk["nearest"] - walk["pace"] / 2:
        walk["nearest"], walk["idle"] = distance, 0
    walk["detour"] = max(walk["detour"] - 1, 0)
    if not walk["shoved"]:
        walk["rank"] = walk["seniority"] + distance
        for n in range(walk["next"] + 1, walk["end"]):
            walk["rank"] += abs(points[n, 0] - points[n - 1, 0]) + abs(points[n, 1] - points[n - 1, 1])
    return to_x - x, to_y - y


@kernel
def stuck_ticks(unit: Record, walk: Record) -> int:
    """How many ticks this one shows to have been spent stuck, whether standing or dithering."""
    dx, dy = unit["x"] - walk["anchor_x"], unit["y"] - walk["anchor_y"]
    if dx * dx + dy * dy > 4 * walk["pace"] * walk["pace"]:
        walk["anchor_x"], walk["anchor_y"], walk["still"] = unit["x"], unit["y"], 0
    walk["still"] += 1
    return 0 if walk["still"] <= _STILL else walk["still"] if walk["still"] == _STILL + 1 else 1


@kernel
def _order(action: Record, unit: Record, x: float, y: float) -> None:
    if x != unit["x"] or y != unit["y"]:
        action["kind"], action["x"], action["y"], action["speed"] = MOVE, x, y, 0.0
    elif unit["activity"] == MOVING:
        action["kind"] = STOP


@kernel
def walk_all(
    objects: Table,
    rows: NDArray[np.int32],
    actions: Table,
    walks: Table,
    points: Points,
    space: Space,
    speeds: Points,
    version: int,
    tick: int,
    tally: NDArray[np.int64],
    events: NDArray[np.int32],
) -> int:
    """Write a step for each walker. Returns how many (id, event) rows it has put in `events`."""
    clearance, cell, count = space.clearance, space.cell, 0
    for row in range(len(objects)):
        unit = objects[row]
        walk = walks[unit["id"]]
        if not (walk["walking"] or walk["shoved"]):
            continue
        if actions[row]["kind"] != NOTHING or unit["activity"] == AWAY:
            walk["nearest"], walk["idle"], walk["still"], walk["shoved"] = math.inf, 0, 0, 0
            walk["diverted"] = True
            continue
        if not walk["walking"]:
            if unit["activity"] == IDLE:
                x, y = _make_room(objects, row, speeds[unit["type"]], walks, space)
                _order(actions[row], unit, x, y)
            else:
                walk["shoved"] = 0
            continue
        event = 0
        if walk["target"] != NOBODY and rows[walk["target"]] != NOBODY:
            target = objects[rows[walk["target"]]]
            if target["x"] != walk["x"] or target["y"] != walk["y"]:
                walk["x"], walk["y"] = target["x"], target["y"]
                walk["nearest"] += math.sqrt(target["vx"] * target["vx"] + target["vy"] * target["vy"])
        elif walk["target"] != NOBODY and (walk["chasing"] or gap(unit, walk) <= walk["reach"]):
            event = NO_PATH
        if not event and _has_arrived(objects, row, walks, space):
            event = ARRIVED
        if event:
            _order(actions[row], unit, unit["x"], unit["y"])
        else:
            dx, dy = _advance(unit, walk, points, clearance, cell)
            queuing = walk["shoved"] > 0
            if queuing:
                x, y = _make_room(objects, row, walk["pace"], walks, space)
            else:
                x, y = steer(objects, row, dx, dy, walk["pace"], space)
                if walk["idle"] >= _PUSH:
                    queuing = _ask_for_room(objects, row, dx, dy, walk["pace"], walks, space)
            _order(actions[row], unit, x, y)
            tally[0] += 1
            tally[1] += stuck_ticks(unit, walk)
            legs = walk["end"] + 1 if walk["version"] != version else int((tick + row) % 8 == 0)
            if not _route_holds(unit, walk, points, clearance, cell, legs):
                event = LOST
                walk["diverted"] |= walk["version"] != version or walk["chasing"] or queuing
            elif walk["idle"] >= (4 * _STALL if queuing else _STALL):
                event = QUEUING if queuing else STALLED
            walk["version"] = version
        if event:
            events[count, 0], events[count, 1] = unit["id"], event
            count += 1
    return count
