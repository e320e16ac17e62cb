"""Straight-line motion, which ends where a hull would enter another, a cliff or the map's edge."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.games.orts.state import ONE, Ints
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, CLIFF, IDLE, NOBODY

Terrain = NDArray[np.int8]

CELL: Final = 32 * ONE
_PROBE: Final = ONE // 2  # a step is tested at points this far apart, so that nothing is jumped or cut


@kernel
def chain(bodies: Table, number: int, cells: Ints) -> None:
    """Enter a body in its cell. Buildings share the last cell, which every search reads."""
    body = bodies[number]
    j, i = cells.shape[0] - 1, cells.shape[1] - 1
    if body["half_width"] == 0:
        j, i = body["y"] // CELL, body["x"] // CELL
    body["next"], cells[j, i] = cells[j, i], number


@kernel
def index_bodies(world: Record, bodies: Table, cells: Ints) -> None:
    for j in range(cells.shape[0]):
        for i in range(cells.shape[1]):
            cells[j, i] = NOBODY
    for number in range(world["count"]):
        if bodies[number]["alive"] and bodies[number]["activity"] != AWAY:
            chain(bodies, number, cells)


@kernel
def obstacles(world: Record, bodies: Table, number: int, reach: int, cells: Ints, near: Ints) -> int:
    """List the other bodies whose boxes come within `reach` of this one's. Returns how many."""
    body = bodies[number]
    x, y = body["x"], body["y"]
    across, down = body["radius"] + body["half_width"] + reach, body["radius"] + body["half_height"] + reach
    left, top = max(x - across - world["bulk"], 0) // CELL, max(y - down - world["bulk"], 0) // CELL
    wide = min((x + across + world["bulk"]) // CELL, cells.shape[1] - 2) - left + 1
    boxes = wide * (min((y + down + world["bulk"]) // CELL, cells.shape[0] - 2) - top + 1)
    count = 0
    j, i = top, left
    for box in range(boxes + 1):
        other = cells[j, i] if box < boxes else cells[-1, -1]
        j, i = (j, i + 1) if i + 1 < left + wide else (j + 1, left)
        while other != NOBODY:
            it = bodies[other]
            close = abs(it["x"] - x) < across + it["radius"] + it["half_width"]
            close &= abs(it["y"] - y) < down + it["radius"] + it["half_height"]
            if close and other != number and it["alive"] and it["activity"] != AWAY:
                near[count] = other
                count += 1
            other = it["next"]
    return count


@kernel
def _overlap(dx: int, dy: int, radius: int) -> bool:
    """Whether two rounded boxes overlap, given the gaps between their boxes and the sum of their radii."""
    if dx < 0 and dy < 0:
        return True
    dx, dy = max(dx, 0), max(dy, 0)
    return dx * dx + dy * dy < radius * radius


@kernel
def fits(
    world: Record, bodies: Table, number: int, x: int, y: int, terrain: Terrain, near: Ints, count: int
) -> bool:
    """Whether a body could stand at a point, among the first `count` of `near`."""
    body, tile = bodies[number], world["tile"]
    radius, half_width, half_height = body["radius"], body["half_width"], body["half_height"]
    across, down = radius + half_width, radius + half_height
    if x < across or y < down or x + across > world["width"] or y + down > world["height"]:
        return False
    for n in range(count):
        it = bodies[near[n]]
        dx, dy = (
            abs(it["x"] - x) - half_width - it["half_width"],
            abs(it["y"] - y) - half_height - it["half_height"],
        )
        if _overlap(dx, dy, radius + it["radius"]):
            return False
    # Dividing floats is as exact here, and quicker.
    for j in range(int((y - down) / tile), int((y + down - 1) / tile) + 1):
        for i in range(int((x - across) / tile), int((x + across - 1) / tile) + 1):
            if terrain[j, i] == CLIFF:
                dx = abs(i * tile + tile // 2 - x) - half_width - tile // 2
                if _overlap(dx, abs(j * tile + tile // 2 - y) - half_height - tile // 2, radius + 0):
                    return False
    return True


@kernel
def _in_the_open(world: Record, body: Record, reach: int, terrain: Terrain) -> bool:
    """Whether no cliff and no edge of the map comes within `reach` of a body's box."""
    x, y, tile = body["x"], body["y"], world["tile"]
    reach += body["radius"] + max(body["half_width"], body["half_height"])
    if min(x, y, world["width"] - x, world["height"] - y) <= reach:
        return False
    for j in range(int((y - reach) / tile), int((y + reach) / tile) + 1):
        for i in range(int((x - reach) / tile), int((x + reach) / tile) + 1):
            if terrain[j, i] == CLIFF:
                return False
    return True


@kernel
def _on_the_way(bodies: Table, body: Record, dx: int, dy: int, near: Ints, count: int) -> int:
    """Keep in `near` those that a step might touch: all but those that it clearly passes."""
    bulk = body["radius"] + body["half_width"] + body["half_height"] + 2  # a probe is rounded by under 2
    kept, squared = 0, max(dx * dx + dy * dy, 1)
    for n in range(count):
        it, near[kept] = bodies[near[n]], near[n]
        x, y = it["x"] - body["x"], it["y"] - body["y"]
        share = min(max((x * dx + y * dy) / squared, 0.0), 1.0)
        apart = it["radius"] + it["half_width"] + it["half_height"] + bulk
        kept += (x - dx * share) ** 2 + (y - dy * share) ** 2 < apart * apart
    return kept


@kernel
def advance(world: Record, bodies: Table, number: int, terrain: Terrain, cells: Ints, near: Ints) -> None:
    """Move a body one tick toward its goal. An obstacle stops it at contact, until it is ordered again."""
    body = bodies[number]
    x, y = body["x"], body["y"]
    dx, dy = body["goal_x"] - x, body["goal_y"] - y
    length = math.sqrt(dx * dx + dy * dy)
    if length <= body["pace"]:
        body["activity"] = IDLE
    else:
        dx, dy = int(dx * body["pace"] / length), int(dy * body["pace"] / length)
    count = obstacles(world, bodies, number, body["pace"] + 1, cells, near)
    parts = 16 * (int(min(length, body["pace"])) // _PROBE + 1)
    count = _on_the_way(bodies, body, dx, dy, near, count)
    done, stride = parts * (not count and _in_the_open(world, body, body["pace"] + 1, terrain)), 16
    while done < parts and stride:
        share = (done + stride) / parts
        if fits(world, bodies, number, x + int(dx * share), y + int(dy * share), terrain, near, count):
            done += stride
            stride //= 1 + body["blocked"]
        else:
            body["blocked"], body["activity"] = True, IDLE
            stride //= 2
    body["vx"], body["vy"] = int(dx * (done / parts)), int(dy * (done / parts))
    body["x"], body["y"] = x + body["vx"], y + body["vy"]


@kernel
def emerge(
    world: Record, bodies: Table, number: int, host: int, terrain: Terrain, cells: Ints, near: Ints
) -> bool:
    """Stand a body in a free place beside a building, on the side facing the map's middle if it can."""
    body, building = bodies[number], bodies[host]
    pitch = 2 * body["radius"] + ONE
    count = obstacles(world, bodies, host, 5 * pitch, cells, near)
    for ring in range(4):
        out = building["radius"] + pitch // 2 + ring * pitch
        across, down = building["half_width"] + out, building["half_height"] + out
        best = math.inf
        for side in range(4):
            along = across if side & 1 else down
            for offset in range(-along, along + 1, pitch // 2):
                sign = (side & 2) - 1
                x = building["x"] + (offset if side & 1 else sign * across)
                y = building["y"] + (sign * down if side & 1 else offset)
                far = (x - world["width"] / 2) ** 2 + (y - world["height"] / 2) ** 2
                if far < best and fits(world, bodies, number, x, y, terrain, near, count):
                    best, body["x"], body["y"] = far, x, y
        if best < math.inf:
            body["activity"] = IDLE
            return True
    return False
