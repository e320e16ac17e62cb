"""Regions and the chokes between them. Cells are (x, y).

A choke is a saddle of the distance to the nearest wall, much lower than the open ground on both its sides.
The regions are what stays connected when the map is cut along the chokes.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from sorts.spatial.ground import Cell, Cells, Field, Ground, Mask, cells_on

_NARROWING: Final = 0.7  # the most that a choke's clearance may be of the lesser side's
_LEAST_ROOM: Final = 0.25  # of the widest choke: the clearance below which open ground is only a nook
_LEAST_WALL: Final = 0.75  # and the length below which a wall is only a boulder, which is soon walked round
_OPPOSITE: Final = -0.5  # the cosine of the least angle between a choke's two walls
NO_REGION: Final = -1


@dataclass(frozen=True)
class Choke:
    middle: Cell
    ends: tuple[Cell, Cell]  # the wall on each side, which may be just off the map
    width: float  # in cells
    regions: tuple[int, int]  # the same twice, if there is a wide way round it

    def step_on(self, way: Cells) -> int:
        """Which cell of a walk is nearest it."""
        return int(np.hypot(*(way - self.middle).T).argmin())


class Regions:
    """`widest` is the width, in cells, beyond which a gap is no choke."""

    def __init__(self, ground: Ground, widest: float = 8) -> None:
        self._passable = ground.passable
        self._walls = ~np.pad(ground.passable, 1)
        self.clearance: Field = np.asarray(ndimage.distance_transform_edt(~self._walls))[1:-1, 1:-1]
        self._room = _LEAST_ROOM * widest
        walls = np.zeros(self._walls.shape, np.int32)
        ndimage.label(self._walls, np.ones((3, 3)), output=walls)
        spans = [math.hypot(*(side.stop - side.start for side in box)) for box in ndimage.find_objects(walls)]
        long = np.array([0, *spans]) >= _LEAST_WALL * widest
        cuts: dict[Cell, tuple[Cell, Cell]] = {}
        taken = np.zeros(self._walls.shape, np.bool_)
        for x, y in self._saddles(ground, widest):
            ends = None if taken[y : y + 3, x : x + 3].any() else self._ends((x, y))
            if ends and math.dist(*ends) - 1 <= widest and all(long[walls[j + 1, i + 1]] for i, j in ends):
                cuts[x, y] = ends
                for end in ends:
                    line = cells_on((x, y), end) + 1
                    taken[line[:, 1], line[:, 0]] = True
        self.labels = self._label(taken[1:-1, 1:-1])  # [y, x]: the region's number, or NO_REGION on a wall
        self.chokes = [
            Choke(middle, ends, math.dist(*ends) - 1, self._beside(middle)) for middle, ends in cuts.items()
        ]
        self._lines = shapely.linestrings(
            np.reshape([(c.ends[0], c.middle, c.ends[1]) for c in self.chokes], (-1, 3, 2))
        )

    def __len__(self) -> int:
        return int(self.labels.max()) + 1

    def centre(self, region: int) -> Cell:
        """Its most open cell."""
        y, x = divmod(int(np.where(self.labels == region, self.clearance, -1).argmax()), self.labels.shape[1])
        return x, y

    def exits(self, region: int) -> list[Choke]:
        return [choke for choke in self.chokes if choke.regions.count(region) == 1]

    def crossed(self, way: Cells) -> list[Choke]:
        """The chokes on a walk, in order."""
        if len(way) < 2:
            return []
        met = [
            self.chokes[n] for n in np.flatnonzero(shapely.intersects(self._lines, shapely.LineString(way)))
        ]
        return sorted(met, key=lambda choke: choke.step_on(way))

    def _saddles(self, ground: Ground, widest: float) -> Iterator[Cell]:
        """Join the basins of the clearance from the top down, and yield where two high ones meet low."""
        height = self.clearance.ravel()
        # Smoothing breaks ties, so that a corridor is lowest in its middle.
        order = np.argsort(height + 1e-3 * ndimage.uniform_filter(self.clearance, 7).ravel(), kind="stable")
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        best = rank.copy()
        np.maximum.at(best, ground.tails, rank[ground.heads])
        top = order[best]
        while not np.array_equal(top, higher := top[top]):
            top = higher
        border = top[ground.tails] < top[ground.heads]
        tails, heads = ground.tails[border], ground.heads[border]
        passes = np.minimum(rank[tails], rank[heads])
        down = np.argsort(-passes, kind="stable")
        _, firsts = np.unique((top[tails] * len(top) + top[heads])[down], return_index=True)
        chosen = down[np.sort(firsts)]
        pairs = np.column_stack((top[tails[chosen]], top[heads[chosen]], order[passes[chosen]]))
        peaks = {basin: height.item(basin) for basin in np.unique(pairs[:, :2]).tolist()}
        joined = DisjointSet(peaks)
        for one, other, cell in pairs.tolist():
            lesser, greater = sorted((peaks[joined[one]], peaks[joined[other]]))
            narrow = height[cell] <= min(_NARROWING * lesser, widest / 2 + 1)
            if narrow and lesser >= self._room:
                yield cell % self.clearance.shape[1], cell // self.clearance.shape[1]
            joined.merge(one, other)
            peaks[joined[one]] = greater

    def _ends(self, middle: Cell) -> tuple[Cell, Cell] | None:
        """The two walls, on opposite sides of a cell and about as near as any, that are nearest each other."""
        (x, y), reach = middle, self.clearance[middle[1], middle[0]] + 1.5
        left, top = (max(int(side + 1 - reach), 0) for side in middle)
        ys, xs = self._walls[top : int(y + reach) + 2, left : int(x + reach) + 2].nonzero()
        walls = (xs + left - 1 - x) + 1j * (ys + top - 1 - y)
        walls = walls[np.abs(walls) <= reach]
        ways = walls / np.abs(walls)
        spans = np.abs(walls[:, None] - walls) + 0.01 * (np.abs(walls[:, None]) + np.abs(walls))
        spans[(ways[:, None] * ways.conj()).real > _OPPOSITE] = np.inf
        if not np.isfinite(spans.min()):
            return None
        one, other = walls[list(divmod(int(spans.argmin()), len(walls)))]
        return (x + int(one.real), y + int(one.imag)), (x + int(other.real), y + int(other.imag))

    def _label(self, cuts: Mask) -> NDArray[np.int32]:
        labels = np.zeros(cuts.shape, np.int32)
        ndimage.label(self._passable & ~cuts, output=labels)
        # A cut's cells, and any sliver that it parts from the rest, go to a region beside them.
        roomy = np.bincount(labels[self.clearance >= self._room], minlength=labels.max() + 1) > 0
        labels[~roomy[labels]] = 0
        cross = ndimage.generate_binary_structure(2, 1)
        while True:
            grown = ndimage.grey_dilation(labels, footprint=cross)
            fresh = self._passable & (labels == 0) & (grown > 0)
            if not fresh.any():
                break
            labels[fresh] = grown[fresh]
        islands = np.zeros(cuts.shape, np.int32)
        ndimage.label(self._passable & (labels == 0), output=islands)
        labels[islands > 0] = islands[islands > 0] + labels.max()
        numbers = np.cumsum(np.bincount(labels[self._passable], minlength=1) > 0) - 1
        return np.where(self._passable, numbers[labels], NO_REGION).astype(np.int32)

    def _beside(self, middle: Cell) -> tuple[int, int]:
        """The region of a cell, and the nearest other within a few steps."""
        (x, y), own = middle, int(self.labels[middle[1], middle[0]])
        window = np.s_[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3]
        near = self.labels[window]
        others = near[(near != own) & (near != NO_REGION)]
        return own, int(np.bincount(others).argmax()) if len(others) else own
