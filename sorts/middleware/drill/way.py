"""The line that a formation follows. Places are complex numbers, so a turn is a product."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.navigation import Navigator
from sorts.navigation.clearance import Points, stamp
from sorts.navigation.pathfinder import Pathfinder

Floats = NDArray[np.float64]
Places = NDArray[np.complex128]

_BEYOND: Final = 1e5  # the line runs straight on past both ends, where rear ranks stand at first
_BEND: Final = 32.0  # points over which a rank wheels round a corner
_CUTS: Final = 2  # clearance cells to one of a detour's


class Way:
    def __init__(self, points: Points, heading: complex) -> None:
        """`heading` stands in for the direction of a way that has no length."""
        corners = points[:, 0] + 1j * points[:, 1]
        corners = corners[np.append(True, np.abs(np.diff(corners)) > 1e-6)]
        legs = np.diff(corners)
        marks = np.append(0, np.abs(legs).cumsum())
        self.length = float(marks[-1])
        first, last = (legs[n] / abs(legs[n]) if len(legs) else heading for n in (0, -1))
        self._marks = np.concatenate(([-_BEYOND], marks, [self.length + _BEYOND]))
        self._corners = np.concatenate(
            ([corners[0] - _BEYOND * first], corners, [corners[-1] + _BEYOND * last])
        )

    def point(self, mark: float) -> complex:
        return complex(np.interp(mark, self._marks, self._corners))

    def after(self, mark: float) -> Points:
        """The path from so far along it to its end."""
        mark = min(max(mark, 0), self.length)
        rest = np.concatenate(([self.point(mark)], self._corners[1:-1][self._marks[1:-1] >= mark]))
        return np.column_stack((rest.real, rest.imag))

    def at(self, marks: Floats) -> tuple[Places, Places]:
        """The points so far along it, and the headings there."""
        behind, here, ahead = np.interp(np.add.outer((-_BEND, 0, _BEND), marks), self._marks, self._corners)
        chord = ahead - behind + 1e-9
        return here, chord / np.abs(chord)


def elbow_room(navigator: Navigator, points: Places, headings: Places, radius: float, most: float) -> Floats:
    """How far a unit could step to the left and to the right of each point, up to `most`."""
    cell, (rows, columns) = navigator.cell, navigator.clearance.shape
    steps = np.arange(int(most / cell) + 2)
    probes = points[:, None] / cell + np.multiply.outer(np.outer((-1j, 1j), headings), steps)
    ys = np.minimum(np.maximum(probes.imag + 0.5, 0), rows - 1).astype(np.intp)
    xs = np.minimum(np.maximum(probes.real + 0.5, 0), columns - 1).astype(np.intp)
    free = navigator.clearance[ys, xs]
    # Past its ends the way may run through an obstacle, which says nothing of its width.
    blocked = (free < radius) & (free[..., :1] > 0)
    blocked[..., 0], blocked[..., -1] = False, True
    room: Floats = (blocked.argmax(axis=2) - 1) * cell
    return room


def crosses(points: Points, circles: Points) -> bool:
    """Whether a path enters any of these circles, each a row of x, y and radius."""
    corners, centers = points[:, 0] + 1j * points[:, 1], circles[:, :1] + 1j * circles[:, 1:2]
    legs = np.diff(corners) + 1e-9
    nearest = corners[:-1] + legs * ((centers - corners[:-1]) / legs).real.clip(0, 1)
    return bool((np.abs(nearest - centers) < circles[:, 2:]).any())


def detour(navigator: Navigator, start: Points, goal: Points, radius: float, circles: Points) -> Points:
    """A path that keeps out of the circles. It ends as near the goal as that allows."""
    cell, field = navigator.cell * _CUTS, navigator.clearance[::_CUTS, ::_CUTS].copy()
    stamp(field, cell, radius + cell, np.insert(circles, [2, 2], 0, axis=1))
    finder = Pathfinder(field >= radius)
    anywhere = max(field.shape)
    first = finder.nearest(start[0] / cell, start[1] / cell, anywhere)
    last = first and finder.nearest(goal[0] / cell, goal[1] / cell, anywhere, first)
    cells = finder.path(first, last) if first and last else None
    return np.array([start]) if cells is None else np.concatenate(([start], cells * cell))
