"""A* through space and time, for a leg that meets nobody who has booked before.

After Silver, "Cooperative Pathfinding" (2005), but off the grid: a place's successors are strides at a few angles.
"""

import math
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorts.model.geometry import gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import NOBODY
from sorts.navigation.clearance import Field, Points, clearance_at, is_clear
from sorts.navigation.search import whole
from sorts.navigation.steering import time_to_box
from sorts.navigation.traffic import HORIZON, MOTION, SKIN, clashes, covered, list_traffic, touches
from sorts.navigation.walking import beside

GOAL = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "half_width", "half_height", "radius", "reach")),
        *((name, "i8") for name in ("start", "not_before", "latest", "stay")),
        ("greed", "f8"),  # the weight of the time to go; above 1 the search is quicker and the leg longer
        ("grain", "f8"),  # points; nearer places than this count as one
        ("span", "i8"),  # ticks; and so do nearer times, since the first to reach a place can wait there
        ("breadth", "i8"),  # the places that it may go on from at any one tick
        ("effort", "i8"),  # the nodes that it may make; afterwards, those that it did not
        ("number", "i8"),  # of the search
    ]
)
# Until it leaves the heap, a node is an untested stride from its parent.
NODE = np.dtype(
    [(name, "f8") for name in ("x", "y", "vx", "vy")]
    + [(name, "i4") for name in ("tick", "steps", "parent", "waypoint")]
)
ENTRY = np.dtype([("rank", "f4"), ("node", "i4")])

_TURNS: Final = np.radians([0, 7, -7, 16, -16, 32, -32, 56, -56, 90, -90, 140, -140])
_COS: Final = np.cos(_TURNS)
_SIN: Final = np.sin(_TURNS)
_SLIGHT: Final = 5  # so many of the turns are slight, and held for a whole stride
_STRIDE: Final = 4  # ticks
_NODES: Final = 2**14
_SEEN: Final = 8191  # a prime
_MARGIN: Final = (
    0.75  # points kept from fixed things, since the clearance field overrates the room at a corner
)
_PRESS: Final = 0.05  # the weight of being at the right distance, for one that is early
_GRAZE: Final = 1.5  # radii from a spot, within which a line runs through it
_STAND_OFF: Final = 3.0  # steps from the goal at which one that is early waits


class Scratch(NamedTuple):
    nodes: Table
    heap: Table
    seen: NDArray[np.int64]  # a hash table of the places and ticks reached, which forgets on a collision
    traffic: Table  # [ticks after the start, n]
    counts: NDArray[np.int64]  # how many there are on each tick
    tried: NDArray[np.int64]  # and how many places it has gone on from


def new_scratch() -> Scratch:
    return Scratch(
        np.zeros(_NODES, NODE),
        np.zeros(_NODES, ENTRY),
        np.zeros(_SEEN, np.int64),
        np.zeros((HORIZON, 256), MOTION),
        np.zeros(HORIZON, np.int64),
        np.zeros(HORIZON, np.int64),
    )


@kernel
def _push(heap: Table, place: int, node: int, rank: float) -> None:
    while place > 0 and heap[(place - 1) >> 1]["rank"] > rank:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place]["rank"], heap[place]["node"] = rank, node


@kernel
def _pop(heap: Table, size: int) -> int:
    """Take the first entry off the heap, leaving `size` entries."""
    first, place = heap[0]["node"] + 0, whole(0)
    while 2 * place + 1 < size:
        below = 2 * place + 1
        below += below + 1 < size and heap[below + 1]["rank"] < heap[below]["rank"]
        heap[place] = heap[below]
        place = below
    _push(heap, place, heap[size]["node"] + 0, np.float64(heap[size]["rank"]))
    return int(first)


@kernel
def _norm(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@kernel
def _left(x: float, y: float, radius: float, via: Points, waypoint: int, goal: Record) -> float:
    """The distance to go, by way of the waypoints not yet passed."""
    total = 0.0
    for n in range(waypoint, len(via)):
        total += _norm(via[n, 0] - x, via[n, 1] - y)
        x, y = via[n, 0], via[n, 1]
    return float(total + max(gap_at(x, y, radius, goal) - goal["reach"] + SKIN, 0.0))


@kernel
def _grazes(spots: Points, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    """Whether a line is so hemmed in by spots, other than at its ends, that a slight swerve would not do."""
    dx, dy, sides = to_x - x, to_y - y, 0
    wide = (2 * radius + 2 * SKIN) ** 2 * (dx * dx + dy * dy)
    for n in range(len(spots)):
        off_x, off_y = spots[n, 0] - x, spots[n, 1] - y
        if (off_x * dy - off_y * dx) ** 2 > wide:  # far from the whole line
            continue
        at_an_end = min(abs(off_x) + abs(off_y), abs(off_x - dx) + abs(off_y - dy)) < radius
        if not at_an_end and touches(off_x, off_y, dx, dy, 2 * radius + SKIN):
            sides |= 3 if touches(off_x, off_y, dx, dy, _GRAZE * radius) else 1 + (off_x * dy > off_y * dx)
    return sides == 3


@kernel
def passes_spots(spots: Points, way: Points, radius: float) -> bool:
    """A row of NaN parts one way from the next."""
    for n in range(len(way) - 1):
        x, y, to_x, to_y = way[n, 0], way[n, 1], way[n + 1, 0], way[n + 1, 1]
        if not math.isnan(x + to_x) and _grazes(spots, x, y, to_x, to_y, radius):
            return False
    return True


@kernel
def passes(
    clearance: Field, cell: float, spots: Points, x: float, y: float, to_x: float, to_y: float, radius: float
) -> bool:
    """Whether a unit can go straight, past fixed things and others' spots."""
    return not _grazes(spots, x, y, to_x, to_y, radius) and is_clear(
        clearance, cell, x, y, to_x, to_y, radius + _MARGIN
    )


@kernel
def _heading(
    node: Record, radius: float, via: Points, spots: Points, goal: Record, clearance: Field, cell: float
) -> tuple[float, float]:
    """Pass the waypoints that are not needed, and return the direction of the next."""
    x, y, rim = node["x"], node["y"], radius + goal["reach"] - SKIN
    end_x, end_y = (goal["x"], goal["y"]) if goal["radius"] < 0 else beside(x, y, goal, rim)
    n = max(node["waypoint"] - 1, 0)  # a swerve may have put a corner back in the way
    while n < len(via):
        on_x, on_y = (via[n + 1, 0], via[n + 1, 1]) if n + 1 < len(via) else (end_x, end_y)
        off_x, off_y = via[n, 0] - x, via[n, 1] - y
        behind = off_x * (on_x - via[n, 0]) + off_y * (on_y - via[n, 1]) < 0
        cuts_in = via[n, 2] and not behind and off_x * (on_y - y) > off_y * (on_x - x)
        if n < node["waypoint"]:
            if not (behind or is_clear(clearance, cell, x, y, on_x, on_y, radius - _MARGIN)):
                break
        elif abs(off_x) + abs(off_y) > radius and (
            cuts_in or not passes(clearance, cell, spots, x, y, on_x, on_y, radius)
        ):
            break
        n += 1
    node["waypoint"] = n
    to_x, to_y = (via[n, 0], via[n, 1]) if n < len(via) else (end_x, end_y)
    distance = _norm(to_x - x, to_y - y)
    return ((to_x - x) / distance, (to_y - y) / distance) if distance > 1e-6 else (1.0, 0.0)


@kernel
def _branch(
    nodes: Table,
    heap: Table,
    count: int,
    size: int,
    parent: int,
    me: Record,
    goal: Record,
    via: Points,
    spots: Points,
    clearance: Field,
    cell: float,
) -> int:
    """Add the strides from a node, and standing still, unless they would make it late. Returns how many."""
    node, radius, pace = nodes[parent], me["radius"], me["pace"]
    dx, dy = _heading(node, radius, via, spots, goal, clearance, cell)
    x, y, waypoint = node["x"], node["y"], node["waypoint"] + 0
    left = _left(x, y, radius, via, waypoint, goal)
    if node["tick"] + left / pace > goal["latest"] + 1:
        return 0
    far = min(left, _norm(via[waypoint, 0] - x, via[waypoint, 1] - y)) if waypoint < len(via) else left
    long = max(min(_STRIDE, int(far / pace) - 1, node["tick"] - goal["start"]), 1)
    added = 0
    for turn in range(len(_COS) + 1):
        vx, vy, steps = 0.0, 0.0, long if turn < _SLIGHT else 1
        if turn < len(_COS):
            step = min(pace, left) if turn == 0 else pace
            vx, vy = (dx * _COS[turn] - dy * _SIN[turn]) * step, (dy * _COS[turn] + dx * _SIN[turn]) * step
            if turn and 0 < left < pace:  # stop on coming within reach
                to_x, to_y, rim = goal["x"] - x, goal["y"] - y, goal["radius"] + radius + goal["reach"] - SKIN
                share = min(
                    time_to_box(to_x, to_y, goal["half_width"], goal["half_height"], rim, vx, vy), 1.0
                )
                vx, vy = vx * share, vy * share
        new, tick = nodes[count + added], node["tick"] + steps
        to_go = _left(x + vx * steps, y + vy * steps, radius, via, waypoint, goal) / pace
        if tick + to_go > goal["latest"] + 1:
            continue
        new["vx"], new["vy"], new["steps"], new["parent"] = vx, vy, steps, parent
        spare = goal["not_before"] - tick
        rank = max(to_go, spare) * goal["greed"] - spare
        if to_go < spare:  # in good time, so press on to where it can wait
            rank += _PRESS * abs(to_go - min(spare, _STAND_OFF))
        _push(heap, size + added, count + added, rank)
        added += 1
    return added


@kernel
def _is_open(
    x: float, y: float, vx: float, vy: float, me: Record, goal: Record, clearance: Field, cell: float
) -> bool:
    """Whether a step keeps clear of fixed things. The step onto the rim of the goal's reach needs no margin."""
    room, needed = clearance_at(clearance, cell, x, y), me["radius"] + _MARGIN
    if room >= needed + me["pace"]:
        return True
    if abs(gap_at(x + vx, y + vy, me["radius"], goal) - goal["reach"] + SKIN) < SKIN / 2:
        needed = min(needed, clearance_at(clearance, cell, x + vx, y + vy)) if goal["stay"] else needed
    middle = clearance_at(clearance, cell, x + vx / 2, y + vy / 2)
    return bool(
        min(middle, clearance_at(clearance, cell, x + vx, y + vy)) >= min(room, max(needed, me["radius"]))
    )


@kernel
def _key(x: float, y: float, tick: int, waits: bool, goal: Record) -> int:
    time = tick - goal["start"]
    time = HORIZON + time if waits else time // goal["span"]
    place = int(x / goal["grain"]) * 40503 + int(y / goal["grain"])
    return int((place * 1031 + time) << 20 ^ goal["number"])


@kernel
def _first_free(
    x: float, y: float, soonest: int, latest: int, goal: Record, traffic: Table, counts: NDArray[np.int64]
) -> int:
    """The first tick from `soonest` on that starts a whole stay at a place, or one past `latest`."""
    tick = soonest
    while soonest <= latest and tick < soonest + goal["stay"]:
        after = tick - goal["start"]
        if clashes(x, y, 0.0, 0.0, traffic, counts, after) or (
            goal["radius"] < 0 and covered(x, y, traffic, counts, after)
        ):
            soonest = tick + 1
        tick += 1
    return soonest


@kernel
def _lay_track(nodes: Table, last: int, stay: int, track: Points, seat: int) -> None:
    node = nodes[last]
    for tick in range(node["tick"] + stay, nodes[0]["tick"], -1):
        if tick <= nodes[node["parent"]]["tick"]:
            node = nodes[node["parent"]]
        back = max(node["tick"] - tick, 0)
        track[tick % HORIZON, seat, 0] = node["x"] - node["vx"] * back
        track[tick % HORIZON, seat, 1] = node["y"] - node["vy"] * back


@kernel
def plan_leg(
    seats: Table,
    track: Points,
    seat: int,
    goals: Table,
    via: Points,
    strangers: Table,
    spots: Points,
    now: int,
    clearance: Field,
    cell: float,
    scratch: Scratch,
) -> int:
    """Lay a seat's track to within reach of `goals[0]`, and for its stay there. Returns the arrival or NOBODY."""
    nodes, heap, seen, traffic, counts, tried = scratch
    goal, me, node = goals[0], seats[seat], nodes[0]
    start, radius, latest = goal["start"], me["radius"], min(goal["latest"], now + HORIZON - 2 - goal["stay"])
    x, y = track[start % HORIZON, seat, 0], track[start % HORIZON, seat, 1]
    node["x"], node["y"], node["tick"], node["steps"], node["parent"], node["waypoint"] = x, y, start, 0, 0, 0
    soonest = max(goal["not_before"], start + int(_left(x, y, radius, via, len(via), goal) / me["pace"]))
    if soonest > latest:
        return NOBODY
    list_traffic(seats, track, seat, strangers, spots, now, goal, latest, traffic, counts)
    if goal["radius"] < 0 and soonest > start:  # a spot must be free for the step in too
        goal["not_before"] = _first_free(goal["x"], goal["y"], soonest - 1, latest, goal, traffic, counts) + 1
    for tick in range(latest - start + 1):
        tried[tick] = 0
    _push(heap, whole(0), whole(0), 0.0)
    count, size = whole(1), whole(goal["not_before"] <= latest)
    while size and goal["effort"] > 0 and count + len(_COS) < len(nodes):
        size -= 1
        n = _pop(heap, size)
        node = nodes[n]
        parent, vx, vy, steps = nodes[node["parent"]], node["vx"], node["vy"], node["steps"]
        x, y, tick = parent["x"], parent["y"], parent["tick"] + 0
        end, key = tick + steps, _key(x + vx * steps, y + vy * steps, tick + steps, vx == vy == 0, goal)
        # A place beside the goal must not hide the goal itself.
        if end > latest or (
            seen[key % len(seen)] == key and gap_at(x + vx, y + vy, radius, goal) > goal["reach"]
        ):
            continue
        while (
            tick < end
            and _is_open(x, y, vx, vy, me, goal, clearance, cell)
            and not clashes(x, y, vx, vy, traffic, counts, tick - start)
        ):
            x, y, tick = x + vx, y + vy, tick + 1
        if steps and tick == parent["tick"]:
            continue
        node["x"], node["y"], node["tick"], node["waypoint"] = x, y, tick, parent["waypoint"]
        there = gap_at(x, y, radius, goal) <= goal["reach"] - SKIN / 2 and tick >= goal["not_before"]
        if there and _first_free(x, y, tick, tick, goal, traffic, counts) == tick:
            _lay_track(nodes, n, goal["stay"], track, seat)
            me["until"] = tick + goal["stay"]
            return int(tick)
        key = _key(x, y, tick, vx == vy == 0, goal)
        if seen[key % len(seen)] != key and tried[tick - start] < goal["breadth"]:
            tried[tick - start] += 1
            seen[key % len(seen)] = key
            added = _branch(nodes, heap, count, size, n, me, goal, via, spots, clearance, cell)
            count, size, goal["effort"] = count + added, size + added, goal["effort"] - added
    return NOBODY
