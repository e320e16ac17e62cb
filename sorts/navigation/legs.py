"""The kernels behind `Timetable`: a beam search through space and time, and one tick of keeping to its result."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.actions import MOVE, NOTHING
from sorts.model.geometry import gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, DIGGING, NOBODY
from sorts.navigation.clearance import Field, Points, clearance_at, is_clear
from sorts.navigation.steering import time_to_box
from sorts.navigation.walking import beside

HORIZON: Final = 256  # ticks; `track[tick % HORIZON, seat]` is where a unit will be
BEAM: Final = 16

SEAT = np.dtype([("radius", "f8"), ("speed", "f8"), ("unit", "i8"), ("until", "i8")])
PLACE = np.dtype([("x", "f8"), ("y", "f8"), ("score", "f8"), ("parent", "i4"), ("waypoint", "i4")])
MOTION = np.dtype([(name, "f8") for name in ("x", "y", "vx", "vy", "radius")])
GOAL = np.dtype(
    [(name, "f8") for name in ("x", "y", "half_width", "half_height", "radius", "reach")]
    + [("not_before", "i8"), ("stay", "i8"), ("latest", "i8")]
)

_TURNS: Final = np.radians([0, 14, -14, 35, -35, 60, -60, 90, -90, 135, -135])
_COS: Final = np.cos(_TURNS)
_SIN: Final = np.sin(_TURNS)
_OPEN_TURNS: Final = 5  # enough where nothing is near
_SKIN: Final = 0.05  # points kept between units
_MARGIN: Final = 0.75  # and from fixed things, since the clearance field overrates the room at a corner
_DISTINCT: Final = 0.6  # steps; nearer places than this count as one, which keeps the beam wide
_STAND_OFF: Final = 3.0  # steps from the goal at which one that is early waits
_GUESS: Final = 8  # ticks for which a stranger is taken to keep its course
_TRUST: Final = 40  # and after which it is taken to be gone
_WATCH: Final = 5  # ticks ahead at which a stranger on the track is noticed


@kernel
def _touches(x: float, y: float, vx: float, vy: float, apart: float) -> bool:
    """Whether the step (vx, vy) from the origin closes to within `apart` of (x, y)."""
    along = x * vx + y * vy
    if along <= 0:
        return False
    share = min(along / (vx * vx + vy * vy), 1.0)
    x, y = x - vx * share, y - vy * share
    return x * x + y * y < apart * apart


@kernel
def _clash(x: float, y: float, vx: float, vy: float, other: Record) -> bool:
    """Whether two steps could meet, whichever the game takes first. `other` has the sum of the radii."""
    dx, dy, ux, uy, apart = other["x"] - x, other["y"] - y, other["vx"], other["vy"], other["radius"]
    return (
        _touches(dx, dy, vx, vy, apart)
        or _touches(dx + ux, dy + uy, vx, vy, apart)
        or _touches(-dx, -dy, ux, uy, apart)
        or _touches(vx - dx, vy - dy, ux, uy, apart)
    )


@kernel
def _traffic(
    seats: Table,
    track: Points,
    seat: int,
    strangers: Table,
    tick: int,
    now: int,
    place: Record,
    span: float,
    out: Table,
) -> int:
    """List the steps that others take on a tick within `span` of a place. Returns how many."""
    count, radius, ahead = 0, seats[seat]["radius"] + _SKIN, tick - now
    for n in range(len(seats) + (len(strangers) if ahead < _TRUST else 0)):
        if n >= len(seats):
            it = strangers[n - len(seats)]
            x, y = it["x"] + it["vx"] * min(ahead, _GUESS), it["y"] + it["vy"] * min(ahead, _GUESS)
            vx, vy, apart = it["vx"], it["vy"], it["radius"] + radius + (1.0 if it["vx"] or it["vy"] else 0.0)
            if ahead > _GUESS and (vx or vy):
                continue
        elif n != seat and tick < seats[n]["until"]:
            x, y = track[tick % HORIZON, n, 0], track[tick % HORIZON, n, 1]
            vx, vy = track[(tick + 1) % HORIZON, n, 0] - x, track[(tick + 1) % HORIZON, n, 1] - y
            apart = seats[n]["radius"] + radius
        else:
            continue
        limit = span + apart
        if (
            abs(x - place["x"]) < limit + abs(vx)
            and abs(y - place["y"]) < limit + abs(vy)
            and count < len(out)
        ):
            it = out[count]
            it["x"], it["y"], it["vx"], it["vy"], it["radius"] = x, y, vx, vy, apart
            count += 1
    return count


@kernel
def _keep(
    beam: Table, size: int, x: float, y: float, score: float, parent: int, waypoint: int, apart: float
) -> int:
    """Put a place in a beam, which is sorted by score, unless a better one is too near. Returns the new size."""
    at = min(size, BEAM - 1)
    for n in range(size):
        if abs(beam[n]["x"] - x) + abs(beam[n]["y"] - y) < apart:
            if beam[n]["score"] <= score:
                return size
            at = n
            break
    size += at == size
    while at > 0 and beam[at - 1]["score"] > score:
        beam[at] = beam[at - 1]
        at -= 1
    it = beam[at]
    it["x"], it["y"], it["score"], it["parent"], it["waypoint"] = x, y, score, parent, waypoint
    return size


@kernel
def _left(x: float, y: float, radius: float, via: Points, waypoint: int, goal: Record) -> float:
    """The distance to go, by way of the waypoints not yet passed."""
    total = 0.0
    for n in range(waypoint, len(via)):
        total += math.sqrt((via[n, 0] - x) * (via[n, 0] - x) + (via[n, 1] - y) * (via[n, 1] - y))
        x, y = via[n, 0], via[n, 1]
    return float(total + max(gap_at(x, y, radius, goal) - goal["reach"], 0.0))


@kernel
def _heading(
    place: Record, radius: float, via: Points, goal: Record, clearance: Field, cell: float
) -> tuple[float, float]:
    """Pass the waypoints that are not needed, and return the direction of the next."""
    x, y = place["x"], place["y"]
    to_x, to_y = x, y
    for n in range(place["waypoint"], len(via) + 1):
        on_x, on_y = (
            (via[n, 0], via[n, 1]) if n < len(via) else beside(x, y, goal, radius + goal["reach"] / 2)
        )
        near = abs(to_x - x) + abs(to_y - y) < radius
        if not (near or is_clear(clearance, cell, x, y, on_x, on_y, radius + _MARGIN)):
            break
        to_x, to_y, place["waypoint"] = on_x, on_y, n
    distance = math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
    return ((to_x - x) / distance, (to_y - y) / distance) if distance > 1e-9 else (1.0, 0.0)


@kernel
def plan_leg(
    seats: Table,
    track: Points,
    seat: int,
    goals: Table,
    via: Points,
    strangers: Table,
    now: int,
    clearance: Field,
    cell: float,
    beams: Table,
    traffic: Table,
) -> int:
    """Extend a seat's track to within reach of `goals[0]`, and by its stay there. Returns the arrival or NOBODY."""
    goal, me = goals[0], seats[seat]
    radius, speed, start = me["radius"], me["speed"], me["until"]
    first = beams[0, 0]
    first["x"], first["y"], first["waypoint"] = (
        track[start % HORIZON, seat, 0],
        track[start % HORIZON, seat, 1],
        0,
    )
    size, rim = 1, goal["radius"] + radius + goal["reach"] - _SKIN
    for tick in range(start, min(goal["latest"], now + HORIZON - 2 - goal["stay"])):
        beam, following, kept = beams[tick - start], beams[tick - start + 1], 0
        for n in range(size if tick >= goal["not_before"] else 0):
            place = beam[n]
            free = gap_at(place["x"], place["y"], radius, goal) <= goal["reach"] - _SKIN / 2
            for later in range(tick, tick + goal["stay"] if free else tick):
                for k in range(_traffic(seats, track, seat, strangers, later, now, place, 0.0, traffic)):
                    free &= not _clash(place["x"], place["y"], 0.0, 0.0, traffic[k])
                if not free:
                    break
            if free:
                me["until"], back = tick + goal["stay"], n
                for at in range(me["until"], start, -1):
                    place = beams[min(at, tick) - start, back]
                    track[at % HORIZON, seat, 0], track[at % HORIZON, seat, 1] = place["x"], place["y"]
                    back = place["parent"] if at <= tick else back
                return tick
        early = min(goal["not_before"] - tick - 1, _STAND_OFF) * speed
        for n in range(size):
            place = beam[n]
            x, y = place["x"], place["y"]
            dx, dy = _heading(place, radius, via, goal, clearance, cell)
            waypoint = place["waypoint"] + 0
            left = _left(x, y, radius, via, waypoint, goal)
            if kept == BEAM and max(left - speed, early) >= following[BEAM - 1]["score"]:
                continue
            others = _traffic(seats, track, seat, strangers, tick, now, place, speed + 0.0, traffic)
            room = clearance_at(clearance, cell, x, y)
            cramped = room < radius + _MARGIN + speed
            for turn in range(len(_COS) + 1 if others or cramped or early > 0 else _OPEN_TURNS):
                vx = vy = 0.0
                if turn < len(_COS):
                    vx, vy = (
                        (dx * _COS[turn] - dy * _SIN[turn]) * speed,
                        (dy * _COS[turn] + dx * _SIN[turn]) * speed,
                    )
                    if 0 < left < speed:  # stop on coming within reach
                        share = time_to_box(
                            goal["x"] - x, goal["y"] - y, goal["half_width"], goal["half_height"], rim, vx, vy
                        )
                        vx, vy = vx * min(share, 1.0), vy * min(share, 1.0)
                score = _left(x + vx, y + vy, radius, via, waypoint, goal)
                score = max(score, early + (early - score) / 2) if early > 0 else score
                free = kept < BEAM or score < following[BEAM - 1]["score"]
                for k in range(others if free else 0):
                    free = free and not _clash(x, y, vx, vy, traffic[k])
                if free and cramped:
                    middle = clearance_at(clearance, cell, x + vx / 2, y + vy / 2)
                    free = min(middle, clearance_at(clearance, cell, x + vx, y + vy)) >= min(
                        room, radius + _MARGIN
                    )
                if free:
                    kept = _keep(following, kept, x + vx, y + vy, score, n, waypoint, speed * _DISTINCT)
        size = kept
        if not size:
            break
    return NOBODY


@kernel
def list_strangers(
    objects: Table, rows: NDArray[np.int32], seats: Table, moves: NDArray[np.bool_], out: Table
) -> int:
    """List the units that keep to no timetable. Returns how many."""
    for row in range(len(objects)):
        out[row]["radius"] = objects[row]["radius"] * (
            moves[objects[row]["type"]] and objects[row]["activity"] != AWAY
        )
    for seat in seats:
        if seat["unit"] != NOBODY and rows[seat["unit"]] != NOBODY:
            out[rows[seat["unit"]]]["radius"] = 0
    count = 0
    for row in range(len(objects)):
        if out[row]["radius"] > 0:
            thing, it = objects[row], out[count]
            it["x"], it["y"], it["vx"], it["vy"] = thing["x"], thing["y"], thing["vx"], thing["vy"]
            it["radius"] = thing["radius"]
            count += 1
    return count


@kernel
def find_upsets(
    objects: Table,
    rows: NDArray[np.int32],
    seats: Table,
    track: Points,
    strangers: Table,
    now: int,
    upset: NDArray[np.int64],
) -> int:
    """List the units that are off their tracks, at the end of them, or about to run into a stranger."""
    count = 0
    for seat in range(len(seats)):
        me = seats[seat]
        if me["unit"] == NOBODY:
            continue
        unit = objects[rows[me["unit"]]]
        x, y = track[now % HORIZON, seat, 0], track[now % HORIZON, seat, 1]
        off = now >= me["until"] or abs(unit["x"] - x) + abs(unit["y"] - y) > _SKIN / 2
        for it in strangers:
            if abs(it["x"] - x) + abs(it["y"] - y) > 3 * _WATCH * me["speed"] or unit["activity"] == DIGGING:
                continue
            for ahead in range(min(_WATCH, me["until"] - now)):
                at, to = (now + ahead) % HORIZON, (now + ahead + 1) % HORIZON
                dx = it["x"] + it["vx"] * ahead - track[at, seat, 0]
                dy = it["y"] + it["vy"] * ahead - track[at, seat, 1]
                vx, vy = track[to, seat, 0] - track[at, seat, 0], track[to, seat, 1] - track[at, seat, 1]
                off |= _touches(dx, dy, vx, vy, it["radius"] + me["radius"])
        if off:
            upset[count] = me["unit"]
            count += 1
    return count


@kernel
def take_steps(
    objects: Table, rows: NDArray[np.int32], actions: Table, seats: Table, track: Points, now: int
) -> int:
    """Order this tick's steps. Returns how many units move."""
    moving, at, to = 0, now % HORIZON, (now + 1) % HORIZON
    for seat in range(len(seats)):
        x, y = track[to, seat, 0], track[to, seat, 1]
        if now < seats[seat]["until"] and (x != track[at, seat, 0] or y != track[at, seat, 1]):
            row = rows[seats[seat]["unit"]]
            if actions[row]["kind"] == NOTHING and objects[row]["activity"] != DIGGING:
                actions[row]["kind"], actions[row]["x"], actions[row]["y"] = MOVE, x, y
                moving += 1
    return moving
