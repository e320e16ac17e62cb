"""Local avoidance: the best step in a wanted direction that hits nothing.

Each step is booked, and later units keep clear of both its ends, so steered units do not collide in whatever
order the game moves them.
"""

import math
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table, kernel
from sorts.model.view import AWAY, CLIFF, NOBODY
from sorts.navigation.clearance import Field, clearance_at

BODY = np.dtype([("vx", "f8"), ("vy", "f8"), ("next", "i4"), ("booked", "?")], align=True)
NEAR = np.dtype(
    [(name, "f8") for name in ("x", "y", "half_width", "half_height", "radius", "vx", "vy")]
    + [("row", "i4"), ("booked", "?")],
    align=True,
)

_BUCKET: Final = 32.0  # points
_SKIN: Final = 0.02  # kept between hulls, so that rounding never makes a touch
_LOOK: Final = 6.0  # steps
_TURNS: Final = np.radians([0, 7, 15, 25, 37, 50, 65, 80, 95, 115, 140, 165])
_COS: Final = np.cos(_TURNS)
_SIN: Final = np.sin(_TURNS)

# A step scores the cosine of its turn, adjusted by these.
_CAUTION: Final = 0.7  # lost for an obstacle right ahead, and less for one further off
_KEEP_RIGHT: Final = 0.02  # so that two who meet pick opposite sides
_HABIT: Final = 0.25  # lost for a right-angle change of course, which stops dithering before a wall
_WAIT: Final = -0.9  # the score of standing still


class Space(NamedTuple):
    """What steering needs besides the objects. Get it from `Navigator.space`."""

    clearance: Field
    cell: float
    terrain: NDArray[np.int8]
    tile: int
    buckets: NDArray[np.int32]  # the first row in each; a body's `next` continues the list
    bodies: Table  # for each row, the step that is expected of it
    near: Table  # scratch: one unit's obstacles, relative to it and grown by its radius


def new_space(clearance: Field, cell: float, terrain: NDArray[np.int8], tile: int, rows: int) -> Space:
    buckets = np.empty([int(side * tile / _BUCKET) + 1 for side in terrain.shape], np.int32)
    return Space(clearance, cell, terrain, tile, buckets, np.zeros(rows, BODY), np.zeros(256, NEAR))


@kernel
def index_space(objects: Table, space: Space) -> None:
    """Sort objects into buckets. Those too big for one share the last bucket, which every search reads."""
    buckets, bodies = space.buckets, space.bodies
    rows, columns = buckets.shape
    for j in range(rows):
        for i in range(columns):
            buckets[j, i] = NOBODY
    for row in range(len(objects)):
        thing, body = objects[row], bodies[row]
        body["vx"], body["vy"], body["booked"] = thing["vx"], thing["vy"], False
        if thing["activity"] != AWAY:
            j, i = rows - 1, columns - 1
            if thing["radius"] + max(thing["half_width"], thing["half_height"]) <= _BUCKET / 4:
                j, i = min(int(thing["y"] / _BUCKET), j), min(int(thing["x"] / _BUCKET), i)
            body["next"], buckets[j, i] = buckets[j, i], row


@kernel
def gather(objects: Table, row: int, reach: float, space: Space) -> int:
    """List in `space.near` whatever the unit could meet within `reach`. Returns how many."""
    buckets, bodies, near, terrain, tile = space.buckets, space.bodies, space.near, space.terrain, space.tile
    x, y, radius = objects[row]["x"], objects[row]["y"], objects[row]["radius"] + _SKIN
    rows, columns = buckets.shape
    span = reach + radius + _BUCKET / 2
    left, top = max(int((x - span) / _BUCKET), 0), max(int((y - span) / _BUCKET), 0)
    wide = min(int((x + span) / _BUCKET), columns - 1) - left + 1
    boxes = wide * (min(int((y + span) / _BUCKET), rows - 1) - top + 1)
    count = 0
    for box in range(boxes + 1):
        other = buckets[top + box // wide, left + box % wide] if box < boxes else buckets[-1, -1]
        while other != NOBODY and count < len(near):
            thing, body = objects[other], bodies[other]
            dx = max(abs(thing["x"] - x) - thing["half_width"], 0.0)
            dy = max(abs(thing["y"] - y) - thing["half_height"], 0.0)
            limit = radius + thing["radius"] + reach + 2 * (abs(body["vx"]) + abs(body["vy"]))
            if other != row and dx * dx + dy * dy < limit * limit:
                it = near[count]
                it["x"], it["y"], it["radius"] = thing["x"] - x, thing["y"] - y, thing["radius"] + radius
                it["half_width"], it["half_height"] = thing["half_width"], thing["half_height"]
                it["vx"], it["vy"], it["booked"] = body["vx"], body["vy"], body["booked"]
                it["row"] = other
                count += 1
            other = body["next"]
    span = reach + radius
    if clearance_at(space.clearance, space.cell, x, y) < span + 1:
        for j in range(math.floor((y - span) / tile), int((y + span) / tile) + 1):
            for i in range(math.floor((x - span) / tile), int((x + span) / tile) + 1):
                on_map = 0 <= j < terrain.shape[0] and 0 <= i < terrain.shape[1]
                if (not on_map or terrain[j, i] == CLIFF) and count < len(near):
                    it = near[count]
                    it["x"], it["y"], it["radius"] = (i + 0.5) * tile - x, (j + 0.5) * tile - y, radius
                    it["half_width"], it["half_height"] = tile / 2, tile / 2
                    it["vx"], it["vy"], it["booked"], it["row"] = 0.0, 0.0, False, NOBODY
                    count += 1
    return count


@kernel
def _time_to_circle(x: float, y: float, radius: float, vx: float, vy: float) -> float:
    """When a point that leaves the origin enters a circle. One already inside may only move outward."""
    closing = x * vx + y * vy
    if closing <= 0:
        return math.inf
    outside = x * x + y * y - radius * radius
    root = closing * closing - (vx * vx + vy * vy) * outside
    return math.inf if root <= 0 else max(outside, 0.0) / (closing + math.sqrt(root))


@kernel
def time_to_box(
    x: float, y: float, half_width: float, half_height: float, radius: float, vx: float, vy: float
) -> float:
    """The same for a box with rounded corners: it meets a flat side, or else a corner."""
    time = math.inf
    if x * vx > 0 and abs(x) > half_width:
        at = max(abs(x) - half_width - radius, 0.0) / abs(vx)
        if abs(vy * at - y) <= half_height:
            return at
    if y * vy > 0 and abs(y) > half_height:
        at = max(abs(y) - half_height - radius, 0.0) / abs(vy)
        if abs(vx * at - x) <= half_width:
            return at
    for corner in range(4):
        cx = x + (half_width if corner & 1 else -half_width)
        cy = y + (half_height if corner & 2 else -half_height)
        time = min(time, _time_to_circle(cx, cy, radius, vx, vy))
    return time


@kernel
def _probe(near: Table, count: int, vx: float, vy: float) -> tuple[float, float]:
    """In steps: how far this way is free right now, and how long it stays free if all keep their course."""
    now, later = math.inf, math.inf
    for n in range(count):
        it = near[n]
        x, y, radius = it["x"], it["y"], it["radius"]
        if it["half_width"] > 0:
            time = time_to_box(x, y, it["half_width"], it["half_height"], radius, vx, vy)
        else:
            time = _time_to_circle(x, y, radius, vx, vy)
        now = min(now, time)
        if it["vx"] or it["vy"]:
            if it["booked"]:
                now = min(now, _time_to_circle(x + it["vx"], y + it["vy"], radius, vx, vy))
            time = _time_to_circle(x, y, radius, vx - it["vx"], vy - it["vy"])
        later = min(later, time)
    return now, later


@kernel
def steer(objects: Table, row: int, dx: float, dy: float, step: float, space: Space) -> tuple[float, float]:
    """Where a unit should be after this tick, to get (dx, dy) from where it is, at most `step` at a time.

    The answer is its own position if it had better wait.
    """
    unit = objects[row]
    distance = math.sqrt(dx * dx + dy * dy)
    best, best_x, best_y = _WAIT, 0.0, 0.0
    if distance > 1e-9 and step > 0:
        step = min(step, distance)
        look = min(distance / step, _LOOK)
        count = gather(objects, row, look * step, space)
        near = space.near
        dx, dy = dx / distance, dy / distance
        pace = math.sqrt(unit["vx"] * unit["vx"] + unit["vy"] * unit["vy"])
        for n in range(1, 2 * len(_COS)):
            cos, sin = _COS[n // 2], _SIN[n // 2] * (-1 if n & 1 else 1)
            if cos <= best:
                break
            ux, uy = dx * cos - dy * sin, dy * cos + dx * sin
            now, later = _probe(near, count, ux * step, uy * step)
            share = min(now, 1.0)
            if share < 0.25:
                continue
            score = min(cos, cos * share) - _CAUTION * (
                1 - min(min(later, now if now < 1 else later) / look, 1.0)
            )
            score -= _KEEP_RIGHT * (sin < 0)
            if pace > 0 and (n > 1 or later < look):
                score -= _HABIT * (1 - (ux * unit["vx"] + uy * unit["vy"]) / pace)
            if score > best:
                best, best_x, best_y = score, ux * step * share, uy * step * share
    body = space.bodies[row]
    body["vx"], body["vy"], body["booked"] = best_x, best_y, True
    return unit["x"] + best_x, unit["y"] + best_y
