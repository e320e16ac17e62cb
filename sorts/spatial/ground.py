"""Walks over a grid whose cells differ in what they cost to cross. Cells are (x, y)."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

Cell = tuple[int, int]
Cells = NDArray[np.int64]  # a row of x and y for each
Mask = NDArray[np.bool_]  # [y, x], as all grids here
Field = NDArray[np.float64]

_STEPS: Final = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1))
_LENGTHS: Final = np.hypot(*np.transpose(_STEPS))
_SAMPLES: Final = 4  # in each cell along a line
_HAIR: Final = 0.5 / _SAMPLES + 0.01  # so wide a line cannot slip past a corner between two samples
_EDGES: Final = np.array([(x, y) for x in (-_HAIR, _HAIR) for y in (-_HAIR, _HAIR)])


@dataclass(frozen=True)
class Walks:
    """The cheapest walk to every cell."""

    cost: Field  # infinite where there is none
    _previous: NDArray[np.int32]

    def to(self, goal: Cell) -> Cells | None:
        """Every cell on the way, from the start to the goal."""
        if not math.isfinite(self.cost[goal[1], goal[0]]):
            return None
        width = self.cost.shape[1]
        way = [goal[1] * width + goal[0]]
        while (before := self._previous.item(way[-1])) >= 0:
            way.append(before)
        return np.column_stack(np.divmod(way[::-1], width)[::-1])


class Ground:
    """A step goes to any of the eight neighbours, but cuts no corner."""

    def __init__(self, passable: ArrayLike) -> None:
        self.passable: Mask = np.array(passable, np.bool_)
        if self.passable.ndim != 2 or not self.passable.size:
            raise ValueError(f"passable must be a [y, x] grid, not of shape {self.passable.shape}")
        height, width = self.passable.shape
        padded = np.pad(self.passable, 1)

        def free(dx: int, dy: int) -> Mask:
            return padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

        legal = np.stack([self.passable & free(x, y) & free(x, 0) & free(0, y) for x, y in _STEPS], axis=-1)
        self.tails, step = np.nonzero(legal.reshape(-1, len(_STEPS)))  # each step, between flat cell numbers
        self.heads = self.tails + np.array([y * width + x for x, y in _STEPS])[step]
        self._lengths = _LENGTHS[step]
        starts = np.concatenate(([0], legal.sum(axis=-1).cumsum()))
        links = (self._lengths.copy(), self.heads.astype(np.int32), starts.astype(np.int32))
        self._graph = csr_array(links, shape=(height * width, height * width))

    def nearest(self, cell: Cell) -> Cell:
        """The nearest passable cell, or this one if none is."""
        if self.passable[cell[1], cell[0]] or not self.passable.any():
            return cell
        ys, xs = self.passable.nonzero()
        best = np.hypot(xs - cell[0], ys - cell[1]).argmin()
        return int(xs[best]), int(ys[best])

    def walks(self, starts: Cell | Mask, tolls: Field | None = None) -> Walks:
        """From a cell, or the best of many. A step costs its length times the toll where it ends."""
        self._graph.data[:] = self._lengths if tolls is None else self._lengths * tolls.ravel()[self.heads]
        width = self.passable.shape[1]
        first = [starts[1] * width + starts[0]] if isinstance(starts, tuple) else np.flatnonzero(starts)
        cost, previous, _ = dijkstra(self._graph, indices=first, return_predecessors=True, min_only=True)
        return Walks(np.where(self.passable, cost.reshape(self.passable.shape), np.inf), previous)

    def straighten(self, way: Cells, tolls: Field | None = None) -> Cells:
        """A few of a walk's cells, joined by clear straight lines that meet no worse tolls."""
        steps = np.diff(way, axis=0)
        if not len(steps):
            return way
        tolls = np.ones(self.passable.shape) if tolls is None else tolls
        met = along(tolls, way)
        paid = np.concatenate(([0], (np.hypot(*steps.T) * (met[1:] + met[:-1]) / 2).cumsum()))
        turns = [0, *(np.flatnonzero((steps[1:] != steps[:-1]).any(axis=1)) + 1).tolist(), len(steps)]
        kept = [0]
        for turn, after in pairwise(turns[1:]):
            start, end = way[kept[-1]], way[after]
            line = along(tolls, cells_on(start, end))
            dearer = line.mean() * math.dist(start, end) > 1.02 * (paid[after] - paid[kept[-1]])
            if dearer or line.max() > met[kept[-1] : after + 1].max() or not self.clear(start, end):
                kept.append(turn)
        return way[[*kept, len(steps)]]

    def clear(self, start: ArrayLike, end: ArrayLike) -> bool:
        """Whether the line between two cells' centres touches only passable ones."""
        touched = np.rint(_samples(start, end)[:, None] + _EDGES).astype(np.int64).reshape(-1, 2)
        return bool(self.passable[touched[:, 1], touched[:, 0]].all())


def along(field: Field, cells: Cells) -> Field:
    return field[cells[:, 1], cells[:, 0]]


def cells_on(start: ArrayLike, end: ArrayLike) -> Cells:
    """The cells under evenly spaced points of a line, several to a cell."""
    return np.rint(_samples(start, end)).astype(np.int64)


def _samples(start: ArrayLike, end: ArrayLike) -> Field:
    span = np.subtract(end, start)
    count = max(math.ceil(np.abs(span).max() * _SAMPLES), 1)
    points: Field = np.asarray(start) + (np.arange(count + 1) / count)[:, None] * span
    return points
