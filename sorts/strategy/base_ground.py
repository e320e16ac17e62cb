"""Where a building may stand, so that it walls nothing in and blocks no mining.

A building has a lane all round it, as wide as the widest unit needs. A way that the building cuts can follow that
lane round it instead, so all that could be reached before can be reached after. Only a cliff may narrow the lane,
and only if `Ground.cuts_nothing` finds another way round.
"""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.places import Point, distances
from sorts.model.unit_types import UnitType
from sorts.model.view import CLIFF, OBJECT, OWN, UNKNOWN
from sorts.navigation.clearance import stamp
from sorts.navigation.navigator import Navigator, hulls
from sorts.navigation.walking import beside
from sorts.strategy.forecast import HAUL, hauls, own_depots

Points = NDArray[np.float64]

_DIGGING_ROOM: Final = 2  # tiles round a patch; with less, the miners jam
_DETOUR: Final = 3  # tiles beyond a building's lane, within which a way that it cuts must go round


def with_planned(navigator: Navigator, planned: Sequence[tuple[int, float, float]]) -> Table:
    """The known buildings and patches, and own buildings that are ordered but not begun."""
    types, more = navigator.setting.types, np.zeros(len(planned), OBJECT)
    for row, (number, x, y) in zip(more, planned, strict=True):
        row["type"], row["side"], row["x"], row["y"] = number, OWN, x, y
        row["half_width"], row["half_height"] = types[number].width / 2, types[number].height / 2
    fixed: Table = np.concatenate((navigator.fixed, more), dtype=OBJECT)
    return fixed


def widest(navigator: Navigator) -> float:
    """The radius of the widest unit."""
    return max((kind.radius for kind in navigator.setting.types if kind.speed > 0), default=0.0)


def along(way: Points, step: float) -> Points:
    """Points at most `step` apart on a way, with both its ends."""
    gone = np.append(0, np.hypot(*np.diff(way, axis=0).T).cumsum())
    marks = np.linspace(0, gone[-1], math.ceil(gone[-1] / step) + 1)
    return np.column_stack([np.interp(marks, gone, way[:, axis]) for axis in (0, 1)])


def crosses_cliff(navigator: Navigator, starts: Points, ends: Points) -> NDArray[np.bool_]:
    """[start, end]: whether a cliff lies on the straight line."""
    longest = np.abs(starts[:, None] - ends).max(initial=0)
    shares = np.linspace(0, 1, 2 + int(2 * longest / navigator.setting.tile))[:, None, None, None]
    points = starts[:, None] * (1 - shares) + ends * shares
    tiles = np.minimum(
        (points / navigator.setting.tile).astype(int), np.array(navigator.terrain.shape[::-1]) - 1
    )
    return np.asarray((navigator.terrain[tiles[..., 1], tiles[..., 0]] == CLIFF).any(axis=0))


class Ground:
    """The places within `reach` of a point for one type's centre: `free[j, i]` is for `(xs[i], ys[j])`."""

    def __init__(self, navigator: Navigator, fixed: Table, kind: UnitType, near: Point, reach: float) -> None:
        self._navigator, self._fixed = navigator, fixed
        setting = navigator.setting
        self._step = max(round(navigator.cell), 1)  # whole points, as answers to rules are
        self._wide, self._high = kind.width / 2, kind.height / 2
        # The path finder's grid must have a row of points in the lane, wherever that lies.
        self._lane = 2 * widest(navigator) + 2 * navigator.cell
        self.xs = self._axis(near[0], reach, self._wide, setting.width)
        self.ys = self._axis(near[1], reach, self._high, setting.height)
        self.free = ~self._touches(CLIFF, navigator.cell / 2)
        self.roomy = ~self._touches(CLIFF, self._lane)  # where not, ask `cuts_nothing`
        self.explored = ~self._touches(UNKNOWN, self._lane)  # else the fog may hide a cliff in the lane
        for x, y, wide, high, radius in fixed[["x", "y", "half_width", "half_height", "radius"]].tolist():
            self.keep_off(x, y, wide + radius + self._lane, high + radius + self._lane)
        self._keep_off_mining(near, reach)

    def keep_off(self, x: float, y: float, wide: float, high: float) -> None:
        """Rule out the places at which the building would overlap a box of these half sides."""
        if self.free.size:
            rows = self._span(self.ys.item(0), y, high + self._high)
            self.free[rows, self._span(self.xs.item(0), x, wide + self._wide)] = False

    def keep_off_way(self, way: Points, width: float) -> None:
        for x, y in along(way, max(width / 2, self._step)).tolist():
            self.keep_off(x, y, width / 2, width / 2)

    def keep_from_patches(self, gap: float) -> None:
        patches = self._fixed[self._navigator.setting.types.table["resource"][self._fixed["type"]]]
        for x, y, wide, high, radius in patches[["x", "y", "half_width", "half_height", "radius"]].tolist():
            self.keep_off(x, y, wide + radius + gap, high + radius + gap)

    def distances(self, point: Point) -> Points:
        return np.asarray(np.hypot(self.xs - point[0], self.ys[:, None] - point[1]))

    def place(self, index: int) -> tuple[Point, bool]:
        """The point with this flat index, and whether all its ground has been seen."""
        row, column = divmod(index, len(self.xs))
        return (self.xs.item(column), self.ys.item(row)), bool(self.explored[row, column])

    def cuts_nothing(self, index: int) -> bool:
        """Whether units of every size could still get from any side of a building there to any other."""
        if self.roomy.flat[index]:
            return True
        from scipy.ndimage import binary_dilation, label  # slow to import, and seldom needed

        navigator, cell, tile = self._navigator, self._navigator.cell, self._navigator.setting.tile
        (x, y), explored = self.place(index)
        margin = self._lane + _DETOUR * tile
        rows, columns = (
            np.arange(
                max(int((at - half - margin) / cell), 0), min(int((at + half + margin) / cell), size - 1)
            )
            for at, half, size in zip(
                (y, x), (self._high, self._wide), navigator.clearance.shape, strict=True
            )
        )
        before = navigator.clearance[np.ix_(rows, columns)]
        corner = np.array([columns[0] * cell, rows[0] * cell, 0, 0, 0])
        stamp(before, cell, self._lane, hulls(self._fixed[len(navigator.fixed) :]) - corner)  # those ordered
        tiles = navigator.terrain[
            np.ix_((rows * cell // tile).astype(int), (columns * cell // tile).astype(int))
        ]
        if explored:  # the answer is final, so it cannot rely on a way through the fog
            before = before * (tiles != UNKNOWN)
        dx, dy = np.abs(columns * cell - x) - self._wide, np.abs(rows * cell - y) - self._high
        gaps = np.hypot(dx.clip(0), dy.clip(0)[:, None])
        radii = {kind.radius for kind in navigator.setting.types if kind.speed > 0}
        for room in sorted({*radii, *(radius + cell / 4 for radius in radii)}, reverse=True):
            after = (before >= room) & (gaps >= room)
            sides = label(after)[0][after & binary_dilation((before >= room) & ~after)]
            if not len(sides) or sides.min() != sides.max():
                return False
        return True

    def _axis(self, middle: float, reach: float, half: float, size: int) -> Points:
        low, high = max(middle - reach, half + self._lane), min(middle + reach, size - half - self._lane)
        return np.arange(math.ceil(low), math.floor(high) + 1, self._step, dtype=np.float64)

    def _span(self, first: float, middle: float, half: float) -> slice:
        low, high = (middle - half - first) / self._step, (middle + half - first) / self._step
        return slice(max(math.floor(low) + 1, 0), max(math.ceil(high), 0))

    def _touches(self, state: int, margin: float) -> NDArray[np.bool_]:
        """Whether the building or a margin round it would lie on such a tile. It counts them in a summed-area table."""
        tile, terrain = self._navigator.setting.tile, self._navigator.terrain
        sums = np.zeros((terrain.shape[0] + 1, terrain.shape[1] + 1), np.int32)
        sums[1:, 1:] = (terrain == state).cumsum(axis=0).cumsum(axis=1)
        (left, right), (top, bottom) = (
            (((axis - half) // tile).astype(int), np.ceil((axis + half) / tile).astype(int))
            for axis, half in ((self.xs, self._wide + margin), (self.ys, self._high + margin))
        )
        rows = sums[bottom] - sums[top]
        return np.asarray(rows[:, right] > rows[:, left])

    def _keep_off_mining(self, near: Point, reach: float) -> None:
        """Keep clear the ground between each own depot and its patches, and the way round any cliff there."""
        navigator, fixed, setting = self._navigator, self._fixed, self._navigator.setting
        self.keep_from_patches(_DIGGING_ROOM * setting.tile)
        depots = own_depots(setting.types, fixed)
        patches = fixed[setting.types.table["resource"][fixed["type"]]]
        patches = patches[distances(patches, near) < 2 * reach]
        worker = max((kind.radius for kind in setting.types if kind.harvests), default=0.0)
        for n, m in np.argwhere(hauls(depots, patches) <= HAUL * setting.tile).tolist():
            depot, patch = depots[n], patches[m]
            start, end = (float(depot["x"]), float(depot["y"])), (float(patch["x"]), float(patch["y"]))
            first = np.array([*start, depot["half_width"], depot["half_height"]])
            last = np.array([*end, patch["radius"] + 2 * worker, patch["radius"] + 2 * worker])
            for box in np.linspace(first, last, math.ceil(math.dist(start, end) / setting.tile) + 1).tolist():
                self.keep_off(*box)
            if crosses_cliff(navigator, first[None, :2], last[None, :2]).item():
                ends = beside(*end, depot, 2.0 * worker), beside(*start, patch, 2.0 * worker)
                if (way := navigator.path(*ends, worker)) is not None:
                    self.keep_off_way(way, self._lane + 4 * worker)
