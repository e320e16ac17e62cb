"""The clearance field: `clearance[j, i]` is the distance from the point (i * cell, j * cell) to the nearest
fixed obstacle or map edge, up to a cap."""

import math

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import kernel

Field = NDArray[np.float32]
Points = NDArray[np.float64]


@kernel
def stamp(clearance: Field, cell: float, cap: float, hulls: Points) -> None:
    """Add obstacles, each a row of x, y, half width, half height and radius."""
    rows, columns = clearance.shape
    for n in range(len(hulls)):
        x, y, half_width, half_height, radius = (
            hulls[n, 0],
            hulls[n, 1],
            hulls[n, 2],
            hulls[n, 3],
            hulls[n, 4],
        )
        wide, high = half_width + radius + cap, half_height + radius + cap
        for j in range(max(int((y - high) / cell), 0), min(int((y + high) / cell) + 1, rows)):
            dy = max(abs(j * cell - y) - half_height, 0.0)
            for i in range(max(int((x - wide) / cell), 0), min(int((x + wide) / cell) + 1, columns)):
                dx = max(abs(i * cell - x) - half_width, 0.0)
                clearance[j, i] = min(clearance[j, i], max(math.sqrt(dx * dx + dy * dy) - radius, 0.0))


@kernel
def clearance_at(clearance: Field, cell: float, x: float, y: float) -> float:
    """The field between its points: exact beside a straight wall, and 0 off the map."""
    u, v = x / cell, y / cell
    if not (0 <= u < clearance.shape[1] - 1 and 0 <= v < clearance.shape[0] - 1):
        return 0.0
    i, j = int(u), int(v)
    u, v = u - i, v - j
    above = clearance[j, i] * (1 - u) + clearance[j, i + 1] * u
    below = clearance[j + 1, i] * (1 - u) + clearance[j + 1, i + 1] * u
    return float(above * (1 - v) + below * v)


@kernel
def is_clear(
    clearance: Field, cell: float, x0: float, y0: float, x1: float, y1: float, radius: float
) -> bool:
    """Whether a circle can slide between two points. One that starts too near a wall may leave it."""
    length = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))
    room = clearance_at(clearance, cell, x0, y0)
    needed, gone = max(min(radius, room - 1e-3), 1e-3), 0.0
    while gone < length:
        gone = min(gone + max(room - radius, cell / 2), length)
        room = clearance_at(clearance, cell, x0 + (x1 - x0) * gone / length, y0 + (y1 - y0) * gone / length)
        if room < needed:
            return False
        needed = max(needed, min(radius, room - 1e-3))
    return True


@kernel
def last_in_sight(clearance: Field, cell: float, x: float, y: float, route: Points, radius: float) -> int:
    """The latest waypoint that a circle at (x, y) can reach in a straight line, or -1."""
    for n in range(len(route) - 1, -1, -1):
        if is_clear(clearance, cell, x, y, route[n, 0], route[n, 1], radius):
            return n
    return -1
