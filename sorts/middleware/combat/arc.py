"""The firing arc: a post for each fighter on the curve at full range from the enemy, so that all can shoot."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from sorts.model.geometry import gap, gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.navigation.clearance import clearance_at
from sorts.navigation.steering import Space

Floats = NDArray[np.float64]

MOST: Final = 96  # on either side; the rest of a larger army follow behind


def assign_posts(
    ours: Table, theirs: Table, weapon: Record, tactic: Record, space: Space
) -> tuple[Table, Floats]:
    """Those of some like fighters that get a post, and their posts.

    The least sum of squared distances keeps their ways from crossing, and lets a whole line shift to make room.
    """
    if max(len(ours), len(theirs)) > MOST:
        apart = np.hypot(ours["x"][:, None] - theirs["x"], ours["y"][:, None] - theirs["y"])
        ours, theirs = ours[apart.min(axis=1).argsort()[:MOST]], theirs[apart.min(axis=0).argsort()[:MOST]]
    posts = np.empty((4 * MOST, 2))
    posts = posts[: _lay_posts(theirs, weapon, tactic, space, posts)]
    costs = (ours["x"][:, None] - posts[:, 0]) ** 2 + (ours["y"][:, None] - posts[:, 1]) ** 2
    fighters, chosen = linear_sum_assignment(costs)
    return ours.take(fighters), posts[chosen]


@kernel
def find_front(types: Table, ours: Table, foes: Table, steps: float, front: NDArray[np.bool_]) -> None:
    """Add to `front` the enemy soldiers that any of ours could be fighting within so many steps."""
    for n in range(len(foes)):
        kind = types[foes[n]["type"]]
        for unit in ours:
            if front[n] or not kind["soldier"]:
                break
            own = types[unit["type"]]
            front[n] = gap(unit, foes[n]) < max(own["range"], kind["range"]) + steps * own["speed"]


@kernel
def _lay_posts(foes: Table, weapon: Record, tactic: Record, space: Space, posts: Floats) -> int:
    """Walk a ring round each enemy, and keep the free places that are no nearer to another. Returns how many."""
    radius, count = weapon["radius"], 0
    pitch = tactic["pitch"] * radius
    rows, columns = space.terrain.shape
    for foe in foes:
        wall = min(foe["half_width"], foe["half_height"])
        reach = 0.8 * weapon["range"] if wall > 0 else weapon["range"] + tactic["standoff"] * weapon["speed"]
        ring = reach + radius + foe["radius"] + wall
        points = int(2 * math.tau * ring / pitch) + 1
        turn_x, turn_y, dx, dy, blocker = (
            math.cos(math.tau / points),
            math.sin(math.tau / points),
            ring,
            0.0,
            0,
        )
        for _ in range(points):
            dx, dy = dx * turn_x - dy * turn_y, dy * turn_x + dx * turn_y
            x, y = foe["x"] + dx, foe["y"] + dy
            free = count < len(posts) and 0 < x < columns * space.tile and 0 < y < rows * space.tile
            least = gap_at(x, y, radius, foe) - 0.5
            for n in range(len(foes) * free):
                other = (blocker + n) % len(
                    foes
                )  # what covered the last point will most likely cover this one
                if gap_at(x, y, radius, foes[other]) < least:
                    free, blocker = False, other
                    break
            free = free and clearance_at(space.clearance, space.cell, x, y) > radius + 1
            for n in range(count * free):
                free &= (posts[n, 0] - x) ** 2 + (posts[n, 1] - y) ** 2 >= 0.95 * pitch * pitch
            if free:
                posts[count, 0], posts[count, 1] = x, y
                count += 1
    return count
