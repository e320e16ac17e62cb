"""The kernels that keep a `Timetable`: who will be where, who is off course, and this tick's steps."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.actions import MOVE, NOTHING
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, DIGGING, NOBODY
from sorts.navigation.clearance import Points
from sorts.navigation.walking import stuck_ticks

HORIZON: Final = 256  # ticks; `track[tick % HORIZON, seat]` is where a unit will be
SKIN: Final = 0.05  # points kept between units

SEAT = np.dtype(
    [
        ("unit", "i8"),
        ("until", "i8"),  # the tick at which its track ends; from then on it is a stranger who stands
        ("radius", "f8"),
        ("pace", "f8"),
        ("anchor_x", "f8"),  # where it was `still` ticks ago
        ("anchor_y", "f8"),
        ("still", "i8"),
    ]
)
MOTION = np.dtype([(name, "f8") for name in ("x", "y", "vx", "vy", "radius", "booked")])

_GUESS: Final = 12  # ticks for which a stranger is taken to keep its course
_TRUST: Final = 40  # and for which one that stands is taken to stay
_BERTH: Final = 1.0  # points of extra room for a stranger that moves
_WATCH: Final = 7  # ticks ahead at which a stranger on the track is noticed


@kernel
def touches(x: float, y: float, vx: float, vy: float, apart: float) -> bool:
    """Whether the step (vx, vy) from the origin closes to within `apart` of (x, y)."""
    along = x * vx + y * vy
    if along <= 0:
        return False
    share = min(along / (vx * vx + vy * vy), 1.0)
    x, y = x - vx * share, y - vy * share
    return x * x + y * y < apart * apart


@kernel
def clashes(
    x: float, y: float, vx: float, vy: float, traffic: Table, counts: NDArray[np.int64], tick: int
) -> bool:
    """Whether a step could meet one of those listed, whichever the game takes first."""
    for n in range(counts[tick]):
        it = traffic[tick, n]
        dx, dy, ux, uy, apart = it["x"] - x, it["y"] - y, it["vx"], it["vy"], it["radius"]
        if max(abs(dx) - abs(vx) - abs(ux), abs(dy) - abs(vy) - abs(uy)) < apart and (
            touches(dx, dy, vx, vy, apart)
            or touches(dx + ux, dy + uy, vx, vy, apart)
            or (it["booked"] and touches(-dx, -dy, ux, uy, apart))
            or (it["booked"] and touches(vx - dx, vy - dy, ux, uy, apart))
        ):
            return True
    return False


@kernel
def covered(x: float, y: float, traffic: Table, counts: NDArray[np.int64], tick: int) -> bool:
    """Whether one of those listed stands on a place."""
    for n in range(counts[tick]):
        it = traffic[tick, n]
        if (
            it["vx"] == it["vy"] == 0
            and (it["x"] - x) ** 2 + (it["y"] - y) ** 2 < (it["radius"] - 2 * SKIN) ** 2
        ):
            return True
    return False


@kernel
def list_traffic(
    seats: Table,
    track: Points,
    seat: int,
    strangers: Table,
    spots: Points,
    now: int,
    goal: Record,
    latest: int,
    traffic: Table,
    counts: NDArray[np.int64],
) -> None:
    """For each tick of a leg, list the steps of others near its way, with the radii summed."""
    start, end, radius, pace = (
        goal["start"],
        latest + goal["stay"] + 1,
        seats[seat]["radius"],
        seats[seat]["pace"],
    )
    from_x, from_y = track[start % HORIZON, seat, 0], track[start % HORIZON, seat, 1]
    for tick in range(end - start):
        counts[tick] = 0
    for n in range(-len(spots), len(seats) + len(strangers)):
        x, y, vx, vy, size, speed, tick, last = 0.0, 0.0, 0.0, 0.0, radius, 0.0, start, end
        if n < 0:
            x, y = spots[n, 0], spots[n, 1]
            if (x == goal["x"] and y == goal["y"]) or abs(x - from_x) + abs(y - from_y) < 2 * radius:
                continue
        elif n < len(seats):
            size, speed, last = (
                seats[n]["radius"],
                seats[n]["pace"],
                min(end, seats[n]["until"]) * (n != seat),
            )
        else:
            it = strangers[n - len(seats)]
            vx, vy, speed = it["vx"], it["vy"], max(abs(it["vx"]), abs(it["vy"]))
            size = it["radius"] + (_BERTH if speed else 0.0)
            last = min(end, now + (_GUESS + 1 if speed else _TRUST))
        while tick < last:
            if n >= len(seats):
                it = strangers[n - len(seats)]
                x, y = it["x"] + vx * (tick - now), it["y"] + vy * (tick - now)
            elif n >= 0:
                x, y = track[tick % HORIZON, n, 0], track[tick % HORIZON, n, 1]
                vx, vy = track[(tick + 1) % HORIZON, n, 0] - x, track[(tick + 1) % HORIZON, n, 1] - y
            reach = (tick - start + 1) * pace + radius + SKIN
            left = (max(latest - tick, 0) + 2) * pace + 2 * radius + goal["radius"] + goal["reach"]
            dx, dy = abs(x - goal["x"]) - goal["half_width"], abs(y - goal["y"]) - goal["half_height"]
            too_soon = max(abs(x - from_x) - abs(vx), abs(y - from_y) - abs(vy)) - reach - size
            too_late = max(dx - abs(vx), dy - abs(vy)) - left - size
            if max(too_soon, too_late) >= 0:  # pass over the ticks that it would need to come near
                tick += max(int(max(too_soon / (speed + pace), too_late / (speed + 1e-3))) - 1, 1)
                continue
            if counts[tick - start] < traffic.shape[1]:
                it = traffic[tick - start, counts[tick - start]]
                it["x"], it["y"], it["vx"], it["vy"], it["radius"] = x, y, vx, vy, size + radius + SKIN
                it["booked"] = n < len(seats)
                counts[tick - start] += 1
            tick += 1


@kernel
def list_strangers(
    objects: Table, rows: NDArray[np.int32], seats: Table, speeds: Points, now: int, out: Table
) -> int:
    """List the units that have no track. Returns how many."""
    for row in range(len(objects)):
        thing, it = objects[row], out[row]
        it["x"], it["y"], it["vx"], it["vy"] = thing["x"], thing["y"], thing["vx"], thing["vy"]
        it["radius"] = thing["radius"] if speeds[thing["type"]] > 0 and thing["activity"] != AWAY else 0.0
    for seat in seats:
        if seat["unit"] != NOBODY:
            it = out[rows[seat["unit"]]]
            it["vx"], it["vy"], it["radius"] = 0.0, 0.0, it["radius"] * (seat["until"] <= now)
    count = 0
    for row in range(len(objects)):
        if out[row]["radius"] > 0:
            out[count] = out[row]
            count += 1
    return count


@kernel
def _runs_into(me: Record, track: Points, seat: int, now: int, stranger: Record) -> bool:
    for tick in range(now, min(now + _WATCH, me["until"])):
        x, y = track[tick % HORIZON, seat, 0], track[tick % HORIZON, seat, 1]
        dx, dy = (
            stranger["x"] + stranger["vx"] * (tick - now) - x,
            stranger["y"] + stranger["vy"] * (tick - now) - y,
        )
        vx, vy = track[(tick + 1) % HORIZON, seat, 0] - x, track[(tick + 1) % HORIZON, seat, 1] - y
        if touches(dx, dy, vx, vy, stranger["radius"] + me["radius"]):
            return True
    return False


@kernel
def find_upsets(
    objects: Table,
    rows: NDArray[np.int32],
    seats: Table,
    track: Points,
    speeds: Points,
    now: int,
    strangers: Table,
    upset: NDArray[np.int64],
) -> int:
    """List the units that are off their tracks, or about to run into a stranger. Returns how many."""
    count, present = 0, list_strangers(objects, rows, seats, speeds, now, strangers)
    for seat in range(len(seats)):
        me = seats[seat]
        if me["until"] <= now:
            continue
        unit = objects[rows[me["unit"]]]
        x, y = track[now % HORIZON, seat, 0], track[now % HORIZON, seat, 1]
        off = abs(unit["x"] - x) + abs(unit["y"] - y) > SKIN / 2
        for n in range(0 if unit["activity"] == DIGGING else present):
            it = strangers[n]
            if abs(it["x"] - x) + abs(it["y"] - y) < 3 * _WATCH * me["pace"] + it["radius"]:
                off = off or _runs_into(me, track, seat, now, it)
        if off:
            upset[count] = me["unit"]
            count += 1
    return count


@kernel
def take_steps(
    objects: Table,
    rows: NDArray[np.int32],
    actions: Table,
    seats: Table,
    track: Points,
    now: int,
    tally: NDArray[np.int64],
) -> None:
    """Order this tick's steps, and count the time on the way and stuck as `walk_all` does."""
    at, to = now % HORIZON, (now + 1) % HORIZON
    for seat in range(len(seats)):
        me = seats[seat]
        if me["unit"] == NOBODY:
            continue
        unit, action = objects[rows[me["unit"]]], actions[rows[me["unit"]]]
        x, y = track[to, seat, 0], track[to, seat, 1]
        moves = now < me["until"] and (x != track[at, seat, 0] or y != track[at, seat, 1])
        if action["kind"] != NOTHING or (unit["activity"] == DIGGING and not moves):
            me["still"] = 0
            continue
        if moves:
            action["kind"], action["x"], action["y"] = MOVE, x, y
        tally[0] += 1
        tally[1] += stuck_ticks(unit, me)
