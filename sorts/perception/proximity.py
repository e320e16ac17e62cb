"""Gestalt grouping by proximity: points of one class chain together when no farther apart than a radius.

Points fall into square cells whose diagonal is about the radius, so a cell's points belong together and only
neighbouring cells need comparing. The cells live in a hash table, so the extent of the data costs nothing.
A cell is named by its first point. Every link rests on a measured distance: a clash of hashes costs only time.
"""

import math
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorts.model.kernel import kernel

Points = NDArray[np.float64]
Longs = NDArray[np.int64]
Ints = NDArray[np.int32]

NOT_FINITE: Final = -1

# Just under the root of 2, which puts the cell two across and two down out of reach.
_CELLS_PER_RADIUS: Final = 1.414
_BLURRED: Final = 2.0**36  # cell numbers from here on are rounded enough to bring that cell within reach
_ISOLATED: Final = 2.0**60  # and from here on, two different coordinates are never within reach

# A cell's key is linear in its column and row, so a neighbour's key is a fixed step away.
_PER_COLUMN: Final = 0x4F1BBCDCBFA53E0B
_PER_ROW: Final = 0x60BEE2BEE120FC15
_PER_CLASS: Final = 0x2545F4914F6CDD1D
# Half of the neighbours, since each pair of cells need meet only once. The last three are seldom needed.
_NEIGHBOURS: Final = np.array(
    [
        (1, 0),
        (0, 1),
        (1, 1),
        (-1, 1),
        (2, 0),
        (0, 2),
        (2, 1),
        (-2, 1),
        (1, 2),
        (-1, 2),
        (2, 2),
        (-2, 2),
        (0, 0),
    ]
)
_STEPS: Final = _NEIGHBOURS @ np.array([_PER_COLUMN, _PER_ROW])
_USUAL_STEPS: Final = 10


def group(xy: ArrayLike, classes: ArrayLike, radius: float) -> Longs:
    """A group label for each row of `xy`, counting from 0 in order of first appearance.

    Two points of the same class that are no farther apart than `radius` share a group, and this chains.
    """
    points, kinds = np.asarray(xy, np.float64, order="C"), np.asarray(classes)
    if points.shape != (0,) and (points.ndim != 2 or points.shape[1] != 2):
        raise ValueError(f"xy must have the shape (n, 2), not {points.shape}")
    count = len(points)
    if kinds.shape != (count,):
        raise ValueError(f"classes must have the shape ({count},), one for each point, not {kinds.shape}")
    if not radius >= 0:
        raise ValueError(f"radius must be 0 or more, not {radius}")
    if kinds.dtype.kind not in "iub":
        if (kinds != kinds).any():
            raise ValueError("classes must not hold NaN")
        kinds = np.unique(kinds, return_inverse=True)[1]
    labels = np.empty(count, np.int64)
    kinds = np.ascontiguousarray(kinds, np.int64)
    if count and link(points, kinds, float(radius), labels, link_scratch(count)) == NOT_FINITE:
        raise ValueError("xy must be finite, but holds NaN or infinity")
    return labels


def link_scratch(count: int) -> Ints:
    """Working space for `link` on up to this many points."""
    return np.empty(15 * count + 64, np.int32)


@kernel
def link(xy: Points, classes: Longs, radius: float, labels: Longs, scratch: Ints) -> int:
    """Fill `labels` as `group` does, and return the number of groups, or NOT_FINITE."""
    count = len(labels)
    bits = 2
    while 1 << bits < 3 * count:
        bits += 1
    size = 1 << bits
    # `occupied` has 32 bits for each slot of `table`, and dismisses most empty cells without a branch.
    table, occupied, rest = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    parent, following, cells, found = rest[:count], rest[count:], rest[2 * count :], rest[3 * count :]
    keys = labels  # not needed until the end
    for slot in range(size):
        table[slot] = -1
    for slot in range(size):
        occupied[slot] = 0
    shift = np.uint64(59 - bits)
    scale = _CELLS_PER_RADIUS / radius
    reach = radius * radius

    irregular = False
    for i in range(count):
        x, y = xy[i, 0] * scale, xy[i, 1] * scale
        if abs(x) < _BLURRED and abs(y) < _BLURRED:
            column, row = math.floor(x), math.floor(y)
        elif math.isfinite(xy[i, 0]) and math.isfinite(xy[i, 1]):
            column, row = _far_cell(xy[i, 0], scale), _far_cell(xy[i, 1], scale)
            irregular = True
        else:
            return NOT_FINITE
        keys[i] = column * _PER_COLUMN + row * _PER_ROW + (classes[i] ^ classes[i] >> 32) * _PER_CLASS

    filled = 0
    for i in range(count):
        bit = int(np.int64(np.uint64(keys[i]) >> shift))
        slot = bit >> 5
        while table[slot] >= 0:
            cell = table[slot]
            if keys[cell] == keys[i]:
                dx, dy = xy[i, 0] - xy[cell, 0], xy[i, 1] - xy[cell, 1]
                if classes[cell] == classes[i] and dx * dx + dy * dy <= reach:
                    break
                irregular = True  # two cells will share a key
            slot = (slot + 1) & (size - 1)
        cell = table[slot]
        if cell >= 0:
            parent[i], following[i] = cell, following[cell]
            following[cell] = i
        else:
            table[slot] = parent[i] = cells[filled] = i
            following[i] = -1
            occupied[bit >> 5] |= 1 << (bit & 31)
            filled += 1

    for cell in cells[: filled if radius > 0 else 0]:
        near = 0
        for step in range(_USUAL_STEPS):
            bit = int(np.int64(np.uint64(keys[cell] + _STEPS[step]) >> shift))
            found[near] = step
            near += occupied[bit >> 5] >> (bit & 31) & 1
        if irregular:
            for step in range(_USUAL_STEPS, len(_STEPS)):
                found[near] = step
                near += 1
        for k in range(near):
            key = keys[cell] + _STEPS[found[k]]
            slot = int(np.int64(np.uint64(key) >> shift)) >> 5
            while table[slot] >= 0:
                other = table[slot]
                if keys[other] == key and classes[other] == classes[cell]:
                    mine, theirs = _root(parent, cell), _root(parent, other)
                    if mine != theirs and _touch(xy, following, cell, other, reach):
                        parent[max(mine, theirs)] = min(mine, theirs)
                slot = (slot + 1) & (size - 1)

    groups = 0
    for i in range(count):  # a parent always comes before its children
        labels[i] = groups
        labels[i] = labels[parent[i]]
        groups += parent[i] == i
    return groups


@kernel
def _far_cell(coordinate: float, scale: float) -> int:
    """The column or row of a coordinate that may be too many radii from the origin to count them."""
    if abs(coordinate * scale) < _ISOLATED:
        return math.floor(coordinate * scale)
    pattern = int(np.float64(coordinate + 0.0).view(np.int64))  # adding 0.0 turns -0.0 into 0.0
    return pattern ^ pattern >> 32


@kernel
def _root(parent: Ints, point: int) -> int:
    while parent[point] != point:
        parent[point] = parent[parent[point]]
        point = parent[point]
    return point


@kernel
def _touch(xy: Points, following: Ints, cell: int, other: int, reach: float) -> bool:
    """Whether any point of one cell is within reach of any point of the other."""
    left = right = xy[other, 0]
    top = bottom = xy[other, 1]
    j = following[other]
    while j >= 0:
        left, right = min(left, xy[j, 0]), max(right, xy[j, 0])
        top, bottom = min(top, xy[j, 1]), max(bottom, xy[j, 1])
        j = following[j]
    i = cell
    while i >= 0:
        x, y = xy[i, 0], xy[i, 1]
        dx, dy = x - min(max(x, left), right), y - min(max(y, top), bottom)
        j = other if dx * dx + dy * dy <= reach else -1
        while j >= 0:
            dx, dy = x - xy[j, 0], y - xy[j, 1]
            if dx * dx + dy * dy <= reach:
                return True
            j = following[j]
        i = following[i]
    return False
