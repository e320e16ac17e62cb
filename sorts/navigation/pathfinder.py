"""Short any-angle paths on a grid."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorts.navigation import grid
from sorts.navigation.search import ENTRY, NODE, pull_string, search

Cell = Sequence[int] | NDArray[np.integer]

MAX_SIDE: Final = 32_000  # jumps are 16-bit


class Pathfinder:
    """Finds paths over `passable[y, x]`. Cells are (x, y)."""

    def __init__(self, passable: ArrayLike) -> None:
        shape = np.shape(passable)
        if len(shape) != 2 or max(shape) > MAX_SIDE:
            raise ValueError(f"passable must be a [y, x] grid of at most {MAX_SIDE} a side, not {shape}")
        self.height, self.width = shape
        self._stride = self.width + 2
        cells = self._stride * (self.height + 2)
        self._free = np.zeros(cells, np.bool_)
        self._stale = np.zeros((2, max(shape) + 2), np.bool_)
        self._jumps = np.zeros((cells, 4), np.int16)
        self._links = np.zeros(cells, np.int32)
        self._nodes = np.zeros(cells, NODE)
        self._heap = np.empty(cells, ENTRY)
        self._corners = np.empty((cells, 2), np.int32)
        self._searches = 0
        self.update(passable)

    def update(self, passable: ArrayLike) -> None:
        """Take a new state of the same grid. Only the rows and columns near a change are measured again."""
        passable = np.asarray(passable, np.bool_)
        if passable.shape != (self.height, self.width):
            raise ValueError(f"passable must keep the shape {self.height, self.width}, not {passable.shape}")
        grid.take_in(np.ascontiguousarray(passable), self._free, self._jumps, self._links, self._stale)

    def path(self, start: Cell, goal: Cell) -> NDArray[np.int64] | None:
        """Waypoints from `start` to `goal`, joined by clear straight lines.

        None if there is no way, which includes an end that is blocked or off the grid.
        """
        first, last = self._number(start), self._number(goal)
        free, stride, nodes = self._free, self._stride, self._nodes
        if not (free[first] and free[last]) or grid.region(self._links, first) != grid.region(
            self._links, last
        ):
            return None
        self._searches += 1
        search(free, stride, self._jumps, nodes, self._heap, self._searches, first, last)
        count = pull_string(free, stride, nodes, first, last, self._corners)
        return self._corners[count - 1 :: -1].astype(np.int64)

    def nearest(
        self, x: float, y: float, limit: int, joined_to: Cell | None = None
    ) -> tuple[int, int] | None:
        """The passable cell nearest (x, y), within `limit` cells, with a path to `joined_to` if given."""
        other = grid.NOWHERE if joined_to is None else self._number(joined_to)
        cell = grid.nearest_free(self._free, self._stride, self._links, x + 1.0, y + 1.0, limit, other)
        return None if cell == grid.NOWHERE else (cell % self._stride - 1, cell // self._stride - 1)

    def _number(self, cell: Cell) -> int:
        """A cell's place in the bordered grid. Whatever is off the grid maps to the border."""
        x, y = int(cell[0]), int(cell[1])
        return (y + 1) * self._stride + x + 1 if 0 <= x < self.width and 0 <= y < self.height else 0
