"""A flow field: the walking distance from everywhere to the nearest goal, which a whole army can share."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Record, kernel
from sorts.navigation.clearance import Field, Points, is_clear
from sorts.navigation.navigator import Navigator
from sorts.navigation.steering import Space

_STRIDE: Final = 2  # of the navigator's cells to one of ours; a corridor one tile wide keeps its middle
_FAR: Final = 1e9
_LOOK: Final = 5  # cells


@kernel
def _flood(
    clearance: Field, radius: float, goals: NDArray[np.int64], distance: Field, queue: NDArray[np.int32]
) -> None:
    """Spread through open ground first. Obstacles are entered only from a goal that lies in one."""
    rows, columns = distance.shape
    for j in range(rows):
        for i in range(columns):
            distance[j, i] = _FAR
    mask, head, tail = len(queue) - 1, 0, 0
    for n in range(len(goals)):
        distance[goals[n, 1], goals[n, 0]] = 0
        queue[tail & mask] = goals[n, 1] << 16 | goals[n, 0]
        tail += 1
    while head < tail:
        j, i = queue[head & mask] >> 16, queue[head & mask] & 0xFFFF
        head += 1
        here, room = distance[j, i], clearance[j * _STRIDE, i * _STRIDE]
        for v in range(max(j - 1, 1), min(j + 2, rows - 1)):
            for u in range(max(i - 1, 1), min(i + 2, columns - 1)):
                through = here + np.float32(1.0 if u == i or v == j else 1.4140625)
                if through < distance[v, u] and clearance[v * _STRIDE, u * _STRIDE] >= min(room, radius):
                    if distance[v, u] == _FAR or through < distance[v, u] - 1:
                        queue[tail & mask] = v << 16 | u
                        tail += 1
                    distance[v, u] = through


@kernel
def downhill(distance: Field, unit: Record, space: Space) -> tuple[float, float, float]:
    """The offset to the furthest point in sight on a unit's way, and the distance that it has left to walk."""
    cell, x, y = space.cell * _STRIDE, unit["x"], unit["y"]
    rows, columns = distance.shape
    j, i = int(y / cell + 0.5), int(x / cell + 0.5)
    dx, dy, left = 0.0, 0.0, math.inf
    for look in range(_LOOK):
        lowest, next_j, next_i = _FAR, j, i
        for v in range(max(j - 1, 0), min(j + 2, rows)):
            for u in range(max(i - 1, 0), min(i + 2, columns)):
                height = distance[v, u] + (0.4 if u != i and v != j else 0.0)
                if height < lowest and space.clearance[v * _STRIDE, u * _STRIDE] >= unit["radius"]:
                    lowest, next_j, next_i = height, v, u
        j, i = next_j, next_i
        if lowest == _FAR:
            break
        if look == 0:
            left = lowest * cell + cell
        elif not is_clear(space.clearance, space.cell, x, y, i * cell, j * cell, unit["radius"]):
            break
        dx, dy = i * cell - x, j * cell - y
    return dx, dy, left


class Flow:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self.distance = np.full(navigator.clearance[::_STRIDE, ::_STRIDE].shape, _FAR, np.float32)
        self._queue = np.zeros(2 << self.distance.size.bit_length(), np.int32)
        self._known: object = None

    def lead_to(self, goals: Points, radius: float) -> None:
        navigator = self._navigator
        cells = np.rint(goals / (navigator.cell * _STRIDE)).astype(np.int64, order="C")
        cells = np.minimum(np.maximum(cells, 1), np.array(self.distance.shape[::-1]) - 2)
        known = (cells.tobytes(), radius, navigator.version)
        if known != self._known:
            self._known = known
            _flood(navigator.clearance, radius, cells, self.distance, self._queue)
